"""Saved runs: predictions, splits and settings in one Parquet file."""

from heldout.saved.reading import is_run, read_run
from heldout.saved.writing import write_run

__all__ = ["is_run", "read_run", "write_run"]
