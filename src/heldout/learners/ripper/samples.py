"""Weighted sets of rows, as seen from the class that rules are being learnt for."""

from typing import NamedTuple

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.ripper.ranked_table import Conditions, RankedTable, as_matrix


class Sample(NamedTuple):
    """Rows of a table, positives first. Negatives, the other classes, have negated weights."""

    rows: Ints
    weights: Floats
    positive: float  # the total weight of each side
    negative: float

    def where(self, table: RankedTable, conditions: Conditions) -> "Sample":
        """The rows that meet all the conditions."""
        if not conditions:
            return self
        rows, weights, totals = _narrow(self.rows, self.weights, table.ranks, as_matrix(conditions))
        return Sample(rows, weights, *totals[-1].tolist())

    def totals_along(self, table: RankedTable, conditions: Conditions) -> list[list[float]]:
        """The positive and negative weight that meets the first condition, the first two..."""
        _, _, totals = _narrow(self.rows, self.weights, table.ranks, as_matrix(conditions))
        along: list[list[float]] = totals.tolist()
        return along

    def unmarked(self, marks: Ints) -> "Sample":
        """The rows whose mark is zero. Every row of the table has a mark."""
        rows, weights = np.empty_like(self.rows), np.empty_like(self.weights)
        n, positive, negative = select(self.rows, self.weights, marks, 0, 0, rows, weights)
        return Sample(rows[:n], weights[:n], positive, negative)


def one_against_rest(table: RankedTable, rows: Ints, label: int) -> Sample:
    """The given rows, with those of one class as the positives."""
    is_positive = table.labels[rows] == label
    positives, negatives = rows[is_positive], rows[~is_positive]
    for_class, against = table.weights[positives], table.weights[negatives]
    return Sample(
        np.concatenate([positives, negatives]).astype(np.uint32),
        np.concatenate([for_class, -against]),
        float(for_class.sum()),
        float(against.sum()),
    )


@kernel
def select(
    rows: Ints, weights: Floats, marks: Ints, low: int, high: int, to_rows: Ints, to_weights: Floats
) -> tuple[int, float, float]:
    """Copy the rows marked from `low` to `high`, in place if wished. Their number and totals."""
    n = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        # Writing every row and advancing only past a match avoids a branch that is hard to predict.
        to_rows[n], to_weights[n] = row, weights[i]
        n += np.uint64((low <= marks[row]) & (marks[row] <= high))
    positive, negative = side_totals(to_weights[:n])
    return int(np.int64(n)), positive, negative


@subroutine
def side_totals(weights: Floats) -> tuple[float, float]:
    """The weight of the positives and that of the negatives."""
    positive = negative = 0.0
    for weight in weights:
        positive += max(weight, 0.0)
        negative -= min(weight, 0.0)
    return positive, negative


@kernel
def _narrow(
    rows: Ints, weights: Floats, ranks: Ints, conditions: Ints
) -> tuple[Ints, Floats, Floats]:
    to_rows, to_weights = np.empty(len(rows), np.uint32), np.empty(len(rows), np.float64)
    totals = np.zeros((len(conditions), 2))
    for step in range(len(conditions)):
        column, low, high = conditions[step, 0], conditions[step, 1], conditions[step, 2]
        n, totals[step, 0], totals[step, 1] = select(
            rows, weights, ranks[column], low, high, to_rows, to_weights
        )
        rows, weights = to_rows[:n], to_weights[:n]
    return rows, weights, totals
