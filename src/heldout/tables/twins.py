"""Finds equal rows by hashes of their cells, which add up to a hash of the row."""

import polars as pl

from heldout.common.vectors import Array, Bools


def hashed(column: pl.Series, position: int) -> Array:
    """Bits for each value, unlike those of the same value in another column."""
    return column.hash(position).hash(position + 1).to_numpy()


def has_twin(hashes: Array) -> Bools:
    return pl.Series(hashes).is_duplicated().to_numpy()
