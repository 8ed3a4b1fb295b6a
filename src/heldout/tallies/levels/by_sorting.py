"""Levels from sorting each class's scores and merging them, which far outruns an argsort.

The loops index with unsigned numbers, which spares Numba a check for negative ones.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from heldout.common.compiled import lazy_kernel
from heldout.common.vectors import Array, Floats, Ints
from heldout.tallies.levels.record import Levels
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Sample
from heldout.tallies.threads import MANY_ENTRIES, side_by_side

_ONE, _WINDOW = np.uint64(1), np.uint64(6)
_WORTH_SEARCHING = 30_000  # entries; fewer would not repay loading Numba
_BATCH = 512
_FEW_LEVELS = 8192  # of a pool, so that they stay in cache


def levels_by_sorting(sample: Sample) -> Levels:
    scores, bounds = sample.prediction, sample.pools.bounds.astype(np.uint64)
    negated, cuts = np.empty_like(scores), np.empty_like(bounds[1:])
    separate_classes(sample.truth, scores, bounds, negated, cuts)
    edges = np.empty(2 * len(cuts) + 1, dtype=np.intp)
    edges[::2], edges[1::2] = bounds, cuts
    runs = [negated[start:stop] for start, stop in pairwise(edges.tolist())]
    if len(scores) >= MANY_ENTRIES:
        side_by_side(_sort_each, [runs[::2], runs[1::2]])
    else:
        _sort_each(runs)
    sizes, thresholds = np.empty((len(scores), 2), dtype=np.int32), np.empty_like(scores)
    level_bounds = np.zeros(len(bounds), dtype=np.intp)
    merge(negated, bounds, cuts, sizes, thresholds, level_bounds)
    sizes, thresholds = sizes[: level_bounds[-1]], thresholds[: level_bounds[-1]]
    class_sizes = (edges[1:] - edges[:-1]).reshape(-1, 2)
    of_entries = partial(_levels_by_argsort, sample, sizes)
    if len(scores) >= _WORTH_SEARCHING and len(sizes) <= _FEW_LEVELS * len(cuts):
        of_entries = partial(_levels_by_search, sample, thresholds, level_bounds)
    return Levels(Pools(level_bounds), thresholds, sizes, class_sizes, of_entries)


def _sort_each(runs: list[Floats]) -> None:
    for run in runs:
        run.sort()


def _levels_by_argsort(sample: Sample, sizes: Ints) -> Ints:
    pools, falling = sample.pools, np.arange(len(sizes), dtype=np.uint32)
    level = np.empty(len(sample.truth), dtype=np.uint32)
    level[pools.argsort(-sample.prediction)] = falling.repeat(sizes[:, 0] + sizes[:, 1])
    return level


def _levels_by_search(sample: Sample, thresholds: Floats, level_bounds: Ints) -> Ints:
    level = np.empty(len(sample.truth), dtype=np.uint32)
    _search(sample.prediction, sample.pools.bounds, thresholds, level_bounds, level)
    return level


@partial(lazy_kernel, steps=_FEW_LEVELS.bit_length())
def _search(
    scores: Floats, bounds: Ints, thresholds: Floats, level_bounds: Ints, out: Ints
) -> None:
    """Bisect for a batch of entries in step, with no branch, so that their loads overlap."""
    for pool in range(len(bounds) - 1):
        for start in range(bounds[pool], bounds[pool + 1], _BATCH):
            stop = min(start + _BATCH, bounds[pool + 1])
            own, level = scores[start:stop], out[start:stop]
            for entry in range(len(own)):
                level[entry] = level_bounds[pool]
            left = level_bounds[pool + 1] - level_bounds[pool]
            while left > 1:
                half = np.uint64(left // 2)
                for entry in range(len(own)):
                    above = thresholds[level[entry] + half - _ONE] > own[entry]
                    level[entry] += half * np.uint64(above)
                left -= left // 2


@lazy_kernel
def separate_classes(
    truth: Array, scores: Floats, bounds: Ints, negated: Floats, cuts: Ints
) -> None:
    """Put each pool's negatives before its cut and its positives behind, with their signs turned,
    so that a sort brings the highest score first."""
    for pool in range(len(cuts)):
        front, end = bounds[pool], bounds[pool + 1]
        for entry in range(front, end):
            # Writing to both ends avoids a branch that no processor can predict.
            negated[front] = negated[end - _ONE] = -scores[entry]
            positive = np.uint64(truth[entry])
            front += _ONE - positive
            end -= positive
        cuts[pool] = front


@lazy_kernel
def merge(
    negated: Floats, bounds: Ints, cuts: Ints, sizes: Ints, thresholds: Floats, level_bounds: Ints
) -> None:
    """Each score of a positive is a level, and so is each run of negatives between two such."""
    level = np.uint64(0)
    for pool in range(len(cuts)):
        negative, cut, end = bounds[pool], cuts[pool], bounds[pool + 1]
        positive = cut
        while positive < end:
            score, run = negated[positive], negative
            # Counting a few at a time spares most of the branches that cannot be predicted.
            above = _WINDOW
            while above == _WINDOW and negative + _WINDOW <= cut:
                above = np.uint64(0)
                for ahead in range(_WINDOW):
                    above += np.uint64(negated[negative + ahead] < score)
                negative += above
            if above == _WINDOW:
                while negative < cut and negated[negative] < score:
                    negative += _ONE
            has_run = np.uint64(negative > run)
            sizes[level, 0], sizes[level, 1] = negative - run, 0
            thresholds[level] = -negated[negative - has_run]
            level += has_run

            before = negative, positive
            while negative < cut and negated[negative] == score:
                negative += _ONE
            positive += _ONE
            while positive < end and negated[positive] == score:
                positive += _ONE
            sizes[level, 0], sizes[level, 1] = negative - before[0], positive - before[1]
            thresholds[level] = -score
            level += _ONE
        if negative < cut:
            sizes[level, 0], sizes[level, 1] = cut - negative, 0
            thresholds[level] = -negated[cut - _ONE]
            level += _ONE
        level_bounds[pool + 1] = level
