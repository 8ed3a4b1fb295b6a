"""The training rows that reach a node, kept in the order of every column."""

from typing import NamedTuple

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints

# A key holds a value's rank above a case's position, so that one sequential read gives both.
RANK_SHIFT = 32
POSITION_MASK = (1 << RANK_SHIFT) - 1
MISSING_RANK = (1 << 31) - 1

# A smaller piece of a row is not divided again, or missing values would multiply without bound.
SMALLEST_DIVISIBLE = 0.01


class Cases(NamedTuple):
    """Rows, or pieces of rows. Only the first `size` entries of each array count."""

    size: int
    rows: Ints
    labels: Ints
    weights: Floats
    keys: Ints  # columns × cases; each column ascending, with missing values last


def sorted_keys(values: Floats) -> Ints:
    """`Cases.keys` for all rows."""
    columns = np.where(np.isnan(values.T), np.inf, values.T)  # NaN would slow NumPy's sort
    keys = columns.argsort(axis=1)
    add_ranks(keys, np.ascontiguousarray(columns))
    return keys


@kernel
def add_ranks(keys: Ints, columns: Floats) -> None:
    """Turn the positions that sort each column into keys."""
    for column in range(len(keys)):
        rank, previous = 0, -np.inf
        for i in range(keys.shape[1]):
            value = columns[column, keys[column, i]]
            rank += value != previous
            previous = value
            keys[column, i] |= (MISSING_RANK if value == np.inf else rank) << RANK_SHIFT


@subroutine
def branch_cases(
    cases: Cases, branches: Ints, branch: int, share: float, is_largest: bool, row_weights: Floats
) -> Cases:
    """The cases of one branch, with its share of those whose branch is unknown (negative).

    The largest branch takes over the parent's memory, so it must be asked for last.
    """
    _, rows, labels, weights, keys = cases
    if not is_largest:
        room = 1
        for case in range(cases.size):
            room += branches[case] == branch or branches[case] < 0
        rows, labels, weights = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
        keys = np.empty((len(keys), room), np.int64)

    moved_to = np.empty(cases.size, np.int32)
    size = 0
    for case in range(cases.size):
        weight, taken = cases.weights[case], branches[case] == branch
        if branches[case] < 0:
            divisible = weight >= SMALLEST_DIVISIBLE * row_weights[cases.rows[case]]
            taken = divisible or is_largest
            weight *= share if divisible else 1.0
        rows[size], labels[size], weights[size] = cases.rows[case], cases.labels[case], weight
        moved_to[case] = size if taken else -1
        size += taken

    for column in range(len(keys)):
        source, target = cases.keys[column], keys[column]
        kept = np.uint64(0)
        for i in range(cases.size):
            key = source[i]
            position = moved_to[key & POSITION_MASK]
            target[kept] = (key & ~POSITION_MASK) | position  # cheaper to overwrite than to test
            kept += np.uint64(position >= 0)
    return Cases(size, rows, labels, weights, keys)


@kernel
def count_values(keys: Ints) -> int:
    """The number of distinct values among one column's keys."""
    values = 1
    for i in range(len(keys) - 1):
        values += keys[i] >> RANK_SHIFT != keys[i + 1] >> RANK_SHIFT
    return values
