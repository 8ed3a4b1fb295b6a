"""The ROC area of two plain vectors, by a ledger's own loops but with none of its records.

On a thousand rows, making those records takes several times as long as the work.
"""

from typing import Any, NamedTuple

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Array, Floats
from heldout.tallies import ranking_kernels
from heldout.tallies.levels import by_sorting
from heldout.tallies.threads import MANY_ENTRIES

_SCORES = frozenset(map(np.dtype, "fd"))
_TRUTHS = frozenset(map(np.dtype, "?bBhilq")) | _SCORES

_separate_classes, _merge, _roc_areas = (
    subroutine(vars(loop)["__wrapped__"])
    for loop in (by_sorting.separate_classes, by_sorting.merge, ranking_kernels.roc_areas)
)


class PlainArea(NamedTuple):
    """As much of a `Ranking` as the AUC reads."""

    pairs_in_order: float
    negatives: int
    positives: int

    def area(self) -> float:
        return self.pairs_in_order


def plain_area(truth: Any, scores: Any) -> PlainArea | None:
    """None unless these are short NumPy vectors, of both 0 and 1 and of finite scores."""
    if not (type(truth) is type(scores) is np.ndarray and truth.ndim == scores.ndim == 1):
        return None
    rows = len(truth)
    if not (rows == len(scores) < MANY_ENTRIES):
        return None
    if truth.dtype not in _TRUTHS or scores.dtype not in _SCORES:
        return None
    negated = np.empty(rows)
    cut = _checked_and_separated(truth, scores, negated)
    if not 0 < cut < rows:
        return None
    negated[:cut].sort()
    negated[cut:].sort()
    return PlainArea(_area(negated, cut), cut, rows - cut)


@kernel
def _checked_and_separated(truth: Array, scores: Floats, negated: Floats) -> int:
    """The number of negatives, or 0 if a label or a score is not plain."""
    plain = True
    for row in range(len(truth)):
        plain &= ((truth[row] == 0) | (truth[row] == 1)) & (abs(scores[row]) < np.inf)
    if not plain:
        return 0
    bounds = np.empty(3, np.uint64)
    bounds[0], bounds[1] = 0, len(truth)
    _separate_classes(truth, scores, bounds, negated, bounds[2:])
    return int(np.int64(bounds[2]))


@kernel
def _area(negated: Floats, cut: int) -> float:
    rows = len(negated)
    bounds, levels, limit = np.empty(3, np.uint64), np.empty(2, np.intp), np.empty((1, 1))
    bounds[0], bounds[1], bounds[2], levels[0], limit[0, 0] = 0, rows, cut, 0, cut
    sizes, area = np.empty((1, rows, 2), np.int32), np.empty((1, 1))
    _merge(negated, bounds, bounds[2:], sizes[0], np.empty(rows), levels)
    _roc_areas(sizes, levels, limit, area)
    return float(area[0, 0])
