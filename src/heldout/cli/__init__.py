"""The command line: options in, exit status out."""

from heldout.cli.program import main

__all__ = ["main"]
