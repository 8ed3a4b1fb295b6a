"""Wording that messages share."""

import shlex
from collections.abc import Iterable, Sequence
from typing import SupportsInt


def first_few(names: Iterable[str], most: int = 5) -> str:
    """The first names, and how many more there are."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def where(columns: Sequence[str], segment: str) -> str:
    """`where sex is f`. Among several columns a segment names its own: `where sex=f`."""
    if len(columns) > 1:
        return f"where {segment}"
    # Segments that were given as a bare vector have only the argument's name.
    return f"where {columns[0] if columns and columns[0] != 'by' else 'segment'} is {segment}"


def repeated_option(option: str, values: Iterable[str]) -> str:
    """`--keep a --keep 'b c'`, ready to paste into a shell."""
    return " ".join(
        f"{option}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}" for value in values
    )


def counted(count: SupportsInt, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{int(count):,} {noun}{'s' * (int(count) != 1)}"


def roughly(value: float) -> str:
    """Three digits, with no exponent on a large amount: `0.205`, `451,000`."""
    text = f"{value:.3g}"
    return f"{float(text):,.0f}" if 1000 <= abs(float(text)) < 1e15 else text


def every_digit(threshold: float) -> str:
    """Text that `--threshold` reads back as the very same number."""
    return repr(float(threshold)).removesuffix(".0")
