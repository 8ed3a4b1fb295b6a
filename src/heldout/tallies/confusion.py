"""Counts of true against predicted classes."""

from functools import cached_property

import numpy as np

from heldout.compiled import lazy_kernel
from heldout.tallies.pools import Block
from heldout.tallies.sample import Formula, Ledger, leave_out
from heldout.vectors import Array, Floats, Ints

DEFAULT_THRESHOLD = 0.5
_GRADIENT_ELEMENTS = 1 << 20


def at_or_above(scores: Floats, threshold: Floats | float) -> Array:
    """Compared in the scores' own precision, so a float32 0.7 is not below a threshold of 0.7."""
    return (scores >= np.asarray(threshold, dtype=scores.dtype)).view(np.int8)


class Confusion:
    """A batch of K×K tables, held as the four K-vectors that every formula is written in.

    Formulas must be analytic in the counts, for `gradient` feeds them complex numbers.
    """

    def __init__(self, margins: Array) -> None:
        self.margins = margins
        self.hits = margins[..., 0, :]
        self.missed = margins[..., 1, :]  # rows of each class that were called another
        self.mistaken = margins[..., 2, :]  # rows wrongly called each class
        self.apart = margins[..., 3, :]  # errors by how many classes they are off
        self.tn, self.tp = self.hits[..., 0], self.hits[..., -1]
        self.fp, self.fn = self.missed[..., 0], self.missed[..., -1]

    @classmethod
    def of(cls, counts: Array) -> "Confusion":
        """From `[..., true class, predicted class]`."""
        classes = counts.shape[-1]
        if classes == 2:
            tn, fp, fn, tp = (counts[..., i, j] * 1.0 for i in (0, 1) for j in (0, 1))
            return cls.binary(tp, fp, fn, tn)
        margins = np.zeros((*counts.shape[:-2], 4, classes))
        errors = counts * (1 - np.eye(classes))
        margins[..., 0, :] = counts.diagonal(0, -2, -1)
        margins[..., 1, :] = errors.sum(-1)
        margins[..., 2, :] = errors.sum(-2)
        for steps in range(1, classes):
            margins[..., 3, steps] = errors.trace(steps, -2, -1) + errors.trace(-steps, -2, -1)
        return cls(margins)

    @classmethod
    def binary(cls, tp: Array, fp: Array, fn: Array, tn: Array) -> "Confusion":
        margins = np.array([[tn, tp], [fp, fn], [fn, fp], [0 * fp, fp + fn]])
        return cls(margins.transpose(*range(2, margins.ndim), 0, 1))

    @cached_property
    def actual(self) -> Array:
        return self.hits + self.missed

    @cached_property
    def predicted(self) -> Array:
        return self.hits + self.mistaken

    @cached_property
    def total(self) -> Array:
        total: Array = self.actual.sum(-1)
        return total

    def at_prevalence(self, prevalence: float) -> "Confusion":
        """The same two-class test in a population with another share of positives."""
        positive = prevalence / (self.tp + self.fn)
        negative = (1 - prevalence) / (self.tn + self.fp)
        return Confusion.binary(
            self.tp * positive, self.fp * negative, self.fn * positive, self.tn * negative
        )

    def gradient(self, formula: Formula) -> Floats:
        """The derivative by each cell of a batch of tables, exact by the complex-step method."""
        tables, _, classes = self.margins.shape
        step = 1e-30 * self.total[:, None]
        directions = np.eye(4 * classes, dtype=bool).reshape(-1, 4, classes)
        chunk = max(1, _GRADIENT_ELEMENTS // self.margins.size)
        slopes = np.empty((tables, 4 * classes))
        for start in range(0, 4 * classes, chunk):
            nudge = 1j * step[..., None, None] * directions[start : start + chunk]
            nudged = Confusion(self.margins[:, None] + nudge)
            slopes[:, start : start + chunk] = formula(nudged).imag / step
        hits, missed, mistaken, apart = slopes.reshape(tables, 4, classes).swapaxes(0, 1)
        distance = class_distances(classes)
        errors = missed[:, :, None] + mistaken[:, None, :] + apart[:, distance]
        return np.where(distance == 0, hits[:, :, None], errors)


def class_distances(classes: int) -> Ints:
    codes = np.arange(classes)
    distances: Ints = np.abs(codes[:, None] - codes)
    return distances


@lazy_kernel
def add_draws(cell: Ints, mass: Floats, draws: Array, counts: Array) -> None:
    """Add each replicate's entries to its row of cells. An empty `mass` weighs each entry 1."""
    for replicate in range(len(draws)):
        drawn, row = draws[replicate], counts[replicate]
        if len(mass):
            for entry in range(len(cell)):
                row[cell[entry]] += drawn[entry] * mass[entry]
        else:
            for entry in range(len(cell)):
                row[cell[entry]] += drawn[entry]


def count_draws(cell: Ints, cells: int, mass: Floats | None, draws: Array) -> Array:
    whole = mass is None and draws.dtype.kind != "f"  # and then half the size, to fit the cache
    counts = np.zeros((len(draws), cells), dtype=np.int32 if whole else np.float64)
    add_draws(cell, np.empty(0) if mass is None else mass, np.ascontiguousarray(draws), counts)
    return counts


class ConfusionLedger(Ledger):
    """Each entry is filed under its cell of its pool's table."""

    resamples = True

    def _cell(self, block: Block) -> Ints:
        sample = self.sample
        truth = sample.truth[block.entries].astype(np.intp)
        cell: Ints = truth * sample.classes + sample.prediction[block.entries]
        return cell

    def _table(self, mass: Floats | None) -> Floats:
        classes = self.sample.classes
        return self.sample.count(self._cell, classes**2, mass).reshape(-1, classes, classes)

    @cached_property
    def counts(self) -> Floats:
        return self._table(self.sample.mass)

    @cached_property
    def squared_weights(self) -> Floats:
        """Each cell's sum of squared weights: the variance of its count."""
        return self.counts if self.sample.weight is None else self._table(self.sample.squared_mass)

    @cached_property
    def _confusion(self) -> Confusion:
        return Confusion.of(self.counts)

    def tally(self, draws: Array | None = None) -> Confusion:
        if draws is None:
            return self._confusion
        pools = self.sample.pools
        everything = Block(slice(None), slice(None), pools)
        cell = self._cell(everything) + pools.offsets(self.sample.classes**2)
        counts = count_draws(cell, self.counts.size, self.sample.mass, draws)
        return Confusion.of(counts.reshape(-1, *self.counts.shape))

    def changes(self, formula: Formula) -> Floats:
        gradient = self._confusion.gradient(formula)

        def change(block: Block) -> Floats:
            cell = self._cell(block) + block.pools.offsets(self.sample.classes**2)
            return leave_out(self.sample, block, gradient[block.span].take(cell))

        return self.sample.pools.collect(change)
