"""Loops over scores in falling order.

A level is a set of rows that no threshold of interest separates. `counts` is `[level, class]`, with
the negatives in column 0, and pool `p` holds the levels from `bounds[p]` up to `bounds[p + 1]`.
"""

from heldout.compiled import lazy_kernel
from heldout.vectors import Array, Floats, Ints


@lazy_kernel
def separate_classes(truth: Array, scores: Floats, bounds: Ints, out: Floats, cuts: Ints) -> None:
    """Copy each pool's negatives to the front of its place in `out`, and its positives behind."""
    for pool in range(len(cuts)):
        front, back = bounds[pool], bounds[pool + 1] - 1
        for entry in range(bounds[pool], bounds[pool + 1]):
            # Writing to both ends avoids a branch that no processor can predict.
            out[front] = out[back] = scores[entry]
            front += 1 - truth[entry]
            back -= truth[entry]
        cuts[pool] = front


@lazy_kernel
def merge_levels(
    ordered: Floats,
    bounds: Ints,
    cuts: Ints,
    every_score: bool,
    counts: Ints,
    thresholds: Floats,
    level_bounds: Ints,
) -> None:
    """Merge the sorted classes. Unless `every_score`, a run of negatives alone is one level."""
    level = 0
    for pool in range(len(cuts)):
        first, cut = bounds[pool], cuts[pool]
        negative, positive = cut, bounds[pool + 1]
        while negative > first or positive > cut:
            negatives, positives = negative, positive
            if positive > cut and (
                negative == first or ordered[positive - 1] >= ordered[negative - 1]
            ):
                score = ordered[positive - 1]
                while positive > cut and ordered[positive - 1] == score:
                    positive -= 1
            else:
                while (
                    not every_score
                    and negative > first + 1
                    and (positive == cut or ordered[negative - 2] > ordered[positive - 1])
                ):
                    negative -= 1
                score = ordered[negative - 1]
            while negative > first and ordered[negative - 1] == score:
                negative -= 1
            counts[level, 0], counts[level, 1] = negatives - negative, positives - positive
            thresholds[level] = score
            level += 1
        level_bounds[pool + 1] = level


@lazy_kernel
def class_totals(counts: Array, bounds: Ints, out: Floats) -> None:
    for replicate in range(len(counts)):
        for pool in range(len(bounds) - 1):
            negatives = positives = 0.0
            for level in range(bounds[pool], bounds[pool + 1]):
                negatives += counts[replicate, level, 0]
                positives += counts[replicate, level, 1]
            out[replicate, pool, 0], out[replicate, pool, 1] = negatives, positives


@lazy_kernel
def roc_areas(counts: Array, bounds: Ints, limits: Floats, out: Floats) -> None:
    """The area under true against false positives, in counts, up to a limit on the false ones."""
    for replicate in range(len(counts)):
        for pool in range(len(bounds) - 1):
            area, tp, room = 0.0, 0.0, limits[replicate, pool]
            for level in range(bounds[pool], bounds[pool + 1]):
                negatives, positives = counts[replicate, level, 0], counts[replicate, level, 1]
                if negatives > room:
                    area += room * (tp + positives * (room / negatives) / 2)
                    break
                area += negatives * (tp + positives / 2)
                tp += positives
                room -= negatives
            out[replicate, pool] = area


@lazy_kernel
def roc_area_losses(
    counts: Array, bounds: Ints, steps: Floats, limits: Floats, areas: Floats, out: Floats
) -> None:
    """The area lost when its pool's step of weight leaves each cell.

    A negative that leaves also lowers the limit. `limits` and `areas` have three rows: as things
    are, at that lower limit, and a step beyond the lower limit.
    """
    for pool in range(len(bounds) - 1):
        tp = fp = before = 0.0
        limit, lower, step = limits[0, pool], limits[1, pool], steps[pool]
        for level in range(bounds[pool], bounds[pool + 1]):
            negatives, positives = counts[level, 0], counts[level, 1]
            room = max(limit - fp, 0.0)
            covered = room - negatives / 2 if room >= negatives else room * room / negatives / 2
            out[level, 1] = step * covered
            room = lower - fp
            if room <= 0:
                left = areas[1, pool]
            elif room >= negatives - step:
                left = areas[2, pool] - step * (tp + positives / 2)
            else:
                left = before + room * (tp + positives * room / (negatives - step) / 2)
            out[level, 0] = areas[0, pool] - left
            before += negatives * (tp + positives / 2)
            tp += positives
            fp += negatives


@lazy_kernel
def precision_sums(counts: Array, bounds: Ints, out: Floats) -> None:
    """The sum over the positives of the precision at their own score."""
    for replicate in range(len(counts)):
        for pool in range(len(bounds) - 1):
            total = tp = fp = 0.0
            for level in range(bounds[pool], bounds[pool + 1]):
                fp += counts[replicate, level, 0]
                tp += counts[replicate, level, 1]
                if tp > 0:
                    total += counts[replicate, level, 1] * tp / (tp + fp)
            out[replicate, pool] = total


@lazy_kernel
def precision_sum_losses(
    counts: Array, bounds: Ints, steps: Floats, totals: Floats, out: Floats
) -> None:
    """What that sum loses when its pool's step of weight leaves each cell."""
    for pool in range(len(bounds) - 1):
        fp, tp, step = totals[pool, 0], totals[pool, 1], steps[pool]
        without_negative = without_positive = 0.0
        for level in range(bounds[pool + 1] - 1, bounds[pool] - 1, -1):
            negatives, positives = counts[level, 0], counts[level, 1]
            own = 1.0
            if positives > 0 and tp + fp > step * 1.000001:
                share = step * positives / ((tp + fp) * (tp + fp - step))
                without_negative -= share * tp
                without_positive += share * fp
                own = (tp - step) / (tp + fp - step)
            out[level, 0], out[level, 1] = without_negative, without_positive + step * own
            tp -= positives
            fp -= negatives
