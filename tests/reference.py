"""Finds reference files: those that ship with the tests, else those beside the repository."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
HEART = ROOT / "examples" / "heart.csv"


def reference(name):
    """The path of a file such as `data/credit.csv`. Skips the test when it is not to be had."""
    if name == "data/heart.csv":
        return HEART
    for folder in (ROOT / "tests" / "data", ROOT.parent / "shared" / "reference"):
        if (folder / name).exists():
            return folder / name
    return pytest.skip(f"{name} is not MIT-licensed, so it is read from ../shared/reference")
