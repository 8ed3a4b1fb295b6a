"""Wording that messages share."""

from collections.abc import Iterable
from typing import SupportsInt


def first_few(names: Iterable[str], most: int = 5) -> str:
    """The first names, and how many more there are."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(count: SupportsInt, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{int(count):,} {noun}{'s' * (int(count) != 1)}"
