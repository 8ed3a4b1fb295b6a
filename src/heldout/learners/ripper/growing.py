"""Growing one rule by FOIL's information gain."""

import math

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.ripper.ranked_table import MISSING, UNBOUNDED, Conditions, RankedTable
from heldout.learners.ripper.samples import Sample, select

_NO_GAIN = 1e-9  # anything less is rounding error
_LONGEST = 256  # conditions added at one go; pruning keeps far fewer


def grow(
    table: RankedTable, sample: Sample, min_cases: float, most: int = _LONGEST, floor: float = 0.0
) -> Conditions:
    """Add the best condition, again and again, until no negatives are left or none helps.

    Gain is measured from the precision so far, or from `floor` if that is higher.
    """
    rows, weights, positive, negative = sample
    added = np.empty((most, 3), dtype=np.int64)
    n_added = _grow(table, rows.copy(), weights.copy(), positive, negative, min_cases, floor, added)
    return tuple((column, low, high) for column, low, high in added[:n_added].tolist())


@kernel
def _grow(
    table: RankedTable,
    rows: Ints,
    weights: Floats,
    positive: float,
    negative: float,
    min_cases: float,
    floor: float,
    added: Ints,
) -> int:
    """Fill `added` with conditions and count them. Overwrites the rows and weights."""
    for step in range(len(added)):
        if negative == 0 or positive < min_cases:
            return step
        precision = max(positive / (positive + negative), floor)
        tally = _tally_bins(table, rows, weights)
        column, below, above = _best_column(table, tally, precision, min_cases)
        if column < 0:
            return step
        low = high = table.first_rank[below]
        if not table.categorical[column]:
            first, stop = low, table.first_rank[above + 1]
            tally = _tally_ranks(table.ranks[column], first, stop, rows, weights)
            gain, below, above, keeps_low = _best_cut(tally, precision, min_cases, 0.0)
            if gain == 0:  # weights added in another order fell just short of min_cases
                return step
            cut = first - 1 + (below + above - 1) // 2  # halfway across the ranks with no rows
            low, high = (0, cut) if keeps_low else (cut + 1, UNBOUNDED)
        added[step, 0], added[step, 1], added[step, 2] = column, low, high
        n, positive, negative = select(rows, weights, table.ranks[column], low, high, rows, weights)
        rows, weights = rows[:n], weights[:n]
    return len(added)


@subroutine
def _tally_bins(table: RankedTable, rows: Ints, weights: Floats) -> Floats:
    """The positive and the negative weight in every bin of every column."""
    bins, tally = table.bins, np.zeros((len(table.first_rank), 2))
    for i in range(len(rows)):
        row, side, weight = rows[i], np.uint8(weights[i] < 0), abs(weights[i])
        for column in range(bins.shape[1]):
            tally[bins[row, column], side] += weight
    return tally


@subroutine
def _tally_ranks(ranks: Ints, first: int, stop: int, rows: Ints, weights: Floats) -> Floats:
    """The same for each rank in a range, with one cell at either end for all those beyond."""
    tally = np.zeros((stop - first + 2, 2))
    for i in range(len(rows)):
        rank = ranks[rows[i]]
        if rank != MISSING:
            cell = min(max(rank, first - 1), stop) - first + 1
            tally[cell, np.uint8(weights[i] < 0)] += abs(weights[i])
    return tally


@subroutine
def _best_column(
    table: RankedTable, tally: Floats, precision: float, min_cases: float
) -> tuple[int, int, int]:
    """The column, or -1, and the bins on either side of its cut, or twice that of its category."""
    best_gain, best = _NO_GAIN, (-1, 0, 0)
    for column in range(len(table.categorical)):
        start, stop = table.first_bin[column], table.first_bin[column + 1] - 1
        if table.categorical[column]:
            for cell in range(start, stop):
                gain = _gain(tally[cell, 0], tally[cell, 1], precision, min_cases, best_gain)
                if gain > best_gain:
                    best_gain, best = gain, (column, cell, cell)
        else:
            gain, below, above, _ = _best_cut(tally[start:stop], precision, min_cases, best_gain)
            if gain > best_gain:
                best_gain, best = gain, (column, start + below, start + above)
    return best


@subroutine
def _best_cut(
    tally: Floats, precision: float, min_cases: float, to_beat: float
) -> tuple[float, int, int, bool]:
    """The gain, the occupied cells on either side of the cut, and whether to keep the low side."""
    all_positive = all_negative = 0.0
    for cell in range(len(tally)):
        all_positive += tally[cell, 0]
        all_negative += tally[cell, 1]
    best = (to_beat, 0, 0, False)
    positive = negative = 0.0
    previous = -1
    for cell in range(len(tally)):
        if tally[cell, 0] + tally[cell, 1] == 0:
            continue
        if previous >= 0:
            low = _gain(positive, negative, precision, min_cases, best[0])
            high = _gain(
                all_positive - positive, all_negative - negative, precision, min_cases, best[0]
            )
            if low > best[0] or high > best[0]:
                best = (max(low, high), previous, cell, low >= high)
        positive += tally[cell, 0]
        negative += tally[cell, 1]
        previous = cell
    return best


@subroutine
def _gain(
    positive: float, negative: float, before: float, min_cases: float, to_beat: float
) -> float:
    """FOIL's gain, p × log(precision after / precision before), or 0 if it cannot be the best."""
    expected = before * (positive + negative)
    # As log(x) <= x - 1, most candidates are ruled out without a logarithm.
    if positive < min_cases or positive * (positive - expected) <= to_beat * expected:
        return 0.0
    return positive * math.log(positive / expected)
