"""The choice of a node's test, by gain ratio."""

import numpy as np

from heldout.common.compiled import subroutine
from heldout.common.vectors import Ints
from heldout.learners.c50.cases import MISSING_RANK, POSITION_MASK, RANK_SHIFT, Cases
from heldout.learners.c50.entropy import TOLERANCE, xlogx
from heldout.learners.c50.grouping import best_grouping
from heldout.learners.c50.thresholds import SCRATCH_ROWS, best_cut

# Each side of a cut needs this share of the cases per class, up to a limit (Quinlan 1993).
_SIDE_SHARE, _SIDE_LIMIT = 0.1, 25.0
# With less weight than this outside its largest class, a node is as good as pure.
_FEWEST_ERRORS = 0.5


@subroutine
def choose_test(
    cases: Cases, n_categories: Ints, n_classes: int, min_cases: float, groupings: Ints
) -> tuple[int, int, float, float]:
    """The column to test, or -1; its cases on the left (numbers) or its branches (categories);
    its gain; and the weight of the node.

    The test with the highest gain ratio wins, among those of at least average gain.
    """
    size, _, labels, weights, keys = cases
    totals, node_weight, largest = np.zeros(n_classes), 0.0, 0.0
    for case in range(size):
        totals[labels[case]] += weights[case]
    for weight in totals:
        node_weight += weight
        largest = max(largest, weight)
    tolerance = TOLERANCE * node_weight
    if node_weight < 2 * min_cases - tolerance or node_weight - largest < _FEWEST_ERRORS:
        return -1, 0, 0.0, node_weight

    known_totals, scratch = np.empty(n_classes), np.empty((SCRATCH_ROWS, n_classes))
    gains, ratios, shapes = np.zeros(len(keys)), np.zeros(len(keys)), np.empty(len(keys), np.int64)
    gain_sum = 0.0
    for column in range(len(keys)):
        for label in range(n_classes):
            known_totals[label] = totals[label]
        known, missing_weight = size, 0.0
        while known and keys[column, known - 1] >> RANK_SHIFT == MISSING_RANK:
            known -= 1
            case = keys[column, known] & POSITION_MASK
            known_totals[labels[case]] -= weights[case]
            missing_weight += weights[case]
        known_keys = keys[column, :known]
        if not known or known_keys[0] >> RANK_SHIFT == known_keys[-1] >> RANK_SHIFT:
            continue
        if n_categories[column]:
            gain, sides, shapes[column] = best_grouping(
                known_keys,
                labels,
                weights,
                known_totals,
                min_cases - tolerance,
                node_weight,
                groupings[column],
            )
        else:
            side = min(_SIDE_SHARE * (node_weight - missing_weight) / n_classes, _SIDE_LIMIT)
            gain, sides, shapes[column] = best_cut(
                known_keys, labels, weights, known_totals, max(side, min_cases) - tolerance, scratch
            )
        if gain > tolerance:
            gains[column] = gain
            ratios[column] = gain / (xlogx(node_weight) - xlogx(missing_weight) - sides)
            gain_sum += gain

    best, best_ratio = -1, 0.0
    for column in range(len(keys)):
        if (gains[column] + tolerance) * len(keys) >= gain_sum and ratios[column] > best_ratio:
            best, best_ratio = column, ratios[column] + TOLERANCE
    return best, shapes[best], gains[best], node_weight
