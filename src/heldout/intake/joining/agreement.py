"""Whether two files say the same in a column that both have."""

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.phrases import counted
from heldout.common.vectors import Bools
from heldout.tables import Column
from heldout.tables.column import MISSING_WORDS, blanked, listing, quoted
from heldout.tables.numbers import numbers

_EARLY_ROWS = 1_000
_TRUTH_VALUES = {"true": "1", "false": "0"}


def agree(one: Column, other: Column) -> bool:
    if one.is_nested or other.is_nested:
        return one.cells.dtype == other.cells.dtype and one.cells.equals(other.cells)
    early = one.head(_EARLY_ROWS), other.head(_EARLY_ROWS)
    return not (_differing(*early).any() or _differing(one, other).any())


def disagreement(one: Column, other: Column, ids: Column) -> InputError:
    rows = np.flatnonzero(_differing(one, other))
    at = int(rows[0])
    first, second = (
        "nothing" if (cell := each.cells[at]) is None else quoted(cell) for each in (one, other)
    )
    return InputError(
        f"The files disagree on column {one.name!r} for {counted(len(rows), 'id')}, such as "
        f"{listing(ids.cells.gather(rows[:3]))}: {one.locate(at)} has {first}, and "
        f"{other.locate(at)} has {second}. Correct them, or keep the column in one file."
    )


def _differing(one: Column, other: Column) -> Bools:
    """Spellings of one label are the same, and so are numbers that were saved less precisely."""
    if one.cells.dtype == other.cells.dtype and one.cells.equals(other.cells):
        return np.zeros(len(one), bool)
    differs: Bools = one.text().ne_missing(other.text()).to_numpy(writable=True)
    if not differs.any():
        return differs
    parts = [one.only(differs.copy()), other.only(differs.copy())]
    try:
        first, second = map(numbers, parts)
    except InputError:
        differs[differs] = _keys(parts[0]).ne_missing(_keys(parts[1])).to_numpy()
    else:
        slack = np.where((first % 1 == 0) & (second % 1 == 0), 0, 1e-6)
        differs[differs] = ~np.isclose(first, second, rtol=slack, atol=0, equal_nan=True)
    return differs


def _keys(column: Column) -> pl.Series:
    keys = column.label_keys()
    return blanked(keys, keys.is_in(MISSING_WORDS)).replace(_TRUTH_VALUES)
