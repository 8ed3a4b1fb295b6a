"""What the first-order jackknife misses of a mean over classes, when some classes are small.

It measures each row against its own class's value, which that row helped to set. So it loses one
row's worth of variance in every class: all of it, where each row is a class of its own.
"""

from dataclasses import replace

import numpy as np

from heldout.analysis.estimation.layout import Layout
from heldout.common.vectors import Floats
from heldout.inference import constants
from heldout.inference.basis import Basis, Interval
from heldout.inference.spread import Evidence


def has_small_classes(layout: Layout) -> bool:
    rows = layout.class_rows
    return layout.classes > 2 and bool(((rows > 0) & (rows < constants.AMPLE_CLASS_ROWS)).any())


def restored(evidence: Evidence, layout: Layout, values: Floats, shares: Floats) -> Evidence:
    """With the lost variance. The classes' `values` and `shares` are `[class, segment]`."""
    rows, cell = layout.class_rows, layout.class_cell
    alone = rows < 1.5  # the mean of the repeats need not be whole
    # Leaving out a class's only row takes the class out of the mean.
    dropped = (shares / (1 - shares) * (values - evidence.value) / layout.repeat_counts).T
    dropped = np.where(alone & np.isfinite(dropped), dropped, 0)
    scale = np.where(alone | (rows >= constants.AMPLE_CLASS_ROWS), 1, np.sqrt(rows / (rows - 1)))
    influence = evidence.influence.values * scale.take(cell) + dropped.take(cell)
    return replace(evidence, influence=replace(evidence.influence, values=influence))


def widened(interval: Interval, basis: Basis, values: Floats, shares: Floats) -> Interval:
    """To the restored variance of `basis`, but by no more than a row of each class could add."""
    metric, value = basis.metric, basis.value
    steps = shares / np.maximum(basis.class_sizes.T, 1)
    down, up = (np.nansum(steps * room, 0) for room in (values - metric.low, metric.high - values))
    reach = basis.z * np.sqrt(basis.spread.variance)
    low = np.clip(value - reach, interval.low - down, interval.low)
    high = np.clip(value + reach, interval.high, interval.high + up)
    return Interval(low, high, interval.method)
