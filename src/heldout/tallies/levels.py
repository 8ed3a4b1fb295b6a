"""Groups the scores of two classes into levels, highest first: by counting, or else by sorting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from heldout.compiled import lazy_kernel
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Sample
from heldout.tallies.threads import side_by_side
from heldout.vectors import Array, Floats, Ints

_MANY_ENTRIES = 1 << 17  # from here on, threads and a hash table repay their setting up
_WINDOW = 4
_SLOT_BITS = 16
_FREE = -1  # the bits of a NaN, which no score is
_SCATTER = 0x5851F42D4C957F2D  # odd, and with no pattern that the bits of scores could share


@dataclass(frozen=True)
class Levels:
    """A level is a set of entries that no threshold of interest separates."""

    pools: Pools  # as runs of levels
    thresholds: Floats  # the lowest score of each level
    sizes: Ints  # [level, class]
    class_sizes: Ints  # [pool, class]
    of_entries: Callable[[], Ints]  # each entry's level, which is dear and seldom needed


def find_levels(sample: Sample, every_score: bool) -> Levels:
    """A run of negatives alone may be one level, unless one small pool needs `every_score`."""
    large = len(sample.truth) >= _MANY_ENTRIES
    counted = _by_counting(sample) if (large or every_score) and len(sample.pools) == 1 else None
    return counted or _by_sorting(sample, threaded=large)


def _by_counting(sample: Sample) -> Levels | None:
    """None if the scores take too many values, which shows within the first few thousand rows."""
    scores = sample.prediction
    bits, slots = scores.view(f"i{scores.itemsize}"), np.empty(len(scores), dtype=np.uint16)
    keys = np.full((2, 4 << min(len(scores).bit_length(), _SLOT_BITS - 2)), _FREE, dtype=bits.dtype)
    counts = np.zeros((*keys.shape, 2), dtype=np.int32)
    truths, bit_halves, slot_halves = (np.array_split(v, 2) for v in (sample.truth, bits, slots))
    if not all(side_by_side(_count_scores, truths, bit_halves, keys, counts, slot_halves)):
        return None
    used = keys != _FREE
    negated, level = np.unique(-keys[used].view(scores.dtype), return_inverse=True)
    sizes = np.zeros((len(negated), 2), dtype=np.int32)
    np.add.at(sizes, level, counts[used])

    def of_entries() -> Ints:
        by_slot = np.zeros(keys.shape, dtype=np.uint32)
        by_slot[used] = level
        return np.concatenate([by_slot[half][own] for half, own in enumerate(slot_halves)])

    return Levels(Pools.single(len(sizes)), -negated, sizes, sizes.sum(0)[None], of_entries)


@lazy_kernel
def _count_scores(truth: Array, bits: Ints, keys: Ints, counts: Ints, slots: Ints) -> bool:
    """Give each score a slot of a hash table and count its classes, until a quarter are taken."""
    # The masks also show Numba that no index is negative, which spares it a check.
    room, last = len(keys) // 4, (len(keys) - 1) & ((1 << _SLOT_BITS) - 1)
    for entry in range(len(bits)):
        key = bits[entry]
        slot = np.int64(key) * _SCATTER >> (64 - _SLOT_BITS) & last
        while keys[slot] != key:
            if keys[slot] != _FREE:
                slot = (slot + 1) & last
            elif room:
                keys[slot], room = key, room - 1
            else:
                return False
        counts[slot, truth[entry] & 1] += 1
        slots[entry] = slot
    return True


def _by_sorting(sample: Sample, threaded: bool) -> Levels:
    """Sorting each class's scores and merging them is several times quicker than an argsort."""
    scores, bounds = sample.prediction, sample.pools.bounds
    ordered, class_sizes = np.empty_like(scores), np.empty((len(bounds) - 1, 2), dtype=np.intp)
    _separate_classes(sample.truth, scores, bounds, ordered, class_sizes)
    runs = [ordered[a:b] for a, b in pairwise([0, *class_sizes.cumsum().tolist()])]
    if threaded:
        side_by_side(_sort_each, [runs[::2], runs[1::2]])
    else:
        _sort_each(runs)
    sizes, thresholds = np.empty((len(scores), 2), dtype=np.int32), np.empty_like(scores)
    level_bounds = np.zeros(len(bounds), dtype=np.intp)
    _merge(ordered, bounds, class_sizes, sizes, thresholds, level_bounds)
    sizes, thresholds = sizes[: level_bounds[-1]], thresholds[: level_bounds[-1]]
    of_entries = partial(_levels_by_argsort, sample, sizes)
    return Levels(Pools(level_bounds), thresholds, sizes, class_sizes, of_entries)


def _sort_each(runs: list[Floats]) -> None:
    for run in runs:
        run.sort()


def _levels_by_argsort(sample: Sample, sizes: Ints) -> Ints:
    pools, falling = sample.pools, np.arange(len(sizes), dtype=np.uint32)
    level = np.empty(len(sample.truth), dtype=np.uint32)
    level[pools.argsort(-sample.prediction)] = falling.repeat(sizes[:, 0] + sizes[:, 1])
    return level


@lazy_kernel
def _separate_classes(
    truth: Array, scores: Floats, bounds: Ints, out: Floats, class_sizes: Ints
) -> None:
    """Copy each pool's negatives to the front of its place in `out`, and its positives behind."""
    for pool in range(len(class_sizes)):
        front, back = bounds[pool], bounds[pool + 1] - 1
        for entry in range(bounds[pool], bounds[pool + 1]):
            # Writing to both ends avoids a branch that no processor can predict.
            out[front] = out[back] = scores[entry]
            front += 1 - truth[entry]
            back -= truth[entry]
        class_sizes[pool, 0], class_sizes[pool, 1] = front - bounds[pool], bounds[pool + 1] - front


@lazy_kernel
def _merge(
    ordered: Floats,
    bounds: Ints,
    class_sizes: Ints,
    sizes: Ints,
    thresholds: Floats,
    level_bounds: Ints,
) -> None:
    """Each score of a positive is a level, and so is each run of negatives between two such."""
    level = 0
    for pool in range(len(class_sizes)):
        first, cut = bounds[pool], bounds[pool] + class_sizes[pool, 0]
        negatives, positives = ordered[first:cut][::-1], ordered[cut : bounds[pool + 1]][::-1]
        negative = positive = 0
        while positive < len(positives):
            score, run = positives[positive], negative
            # Counting a few at a time spares most of the branches that cannot be predicted.
            above = _WINDOW
            while above == _WINDOW and negative + _WINDOW <= len(negatives):
                above = 0
                for ahead in range(_WINDOW):
                    above += int(negatives[negative + ahead] > score)
                negative += above
            while negative < len(negatives) and negatives[negative] > score:
                negative += 1
            sizes[level, 0], sizes[level, 1] = negative - run, 0
            thresholds[level] = ordered[cut - negative]
            level += int(negative > run)

            before = negative, positive
            while negative < len(negatives) and negatives[negative] == score:
                negative += 1
            positive += 1
            while positive < len(positives) and positives[positive] == score:
                positive += 1
            sizes[level, 0], sizes[level, 1] = negative - before[0], positive - before[1]
            thresholds[level] = score
            level += 1
        if negative < len(negatives):
            sizes[level, 0], sizes[level, 1] = len(negatives) - negative, 0
            thresholds[level] = ordered[first]
            level += 1
        level_bounds[pool + 1] = level
