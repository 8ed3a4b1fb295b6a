"""Counts of true against predicted classes."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from heldout.compiled import lazy_kernel
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Formula, Influence, Ledger, jackknifed, leave_out
from heldout.vectors import Array, Floats, Ints

DEFAULT_THRESHOLD = 0.5
_GRADIENT_ELEMENTS = 1 << 20
_STEP = 1e-30  # imaginary, as a share of a table's total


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
        slopes = np.concatenate([formula(each).imag for each in self._nudged()], axis=1)
        slopes /= _STEP * self.total[:, None]
        hits, missed, mistaken, apart = slopes.reshape(tables, 4, classes).swapaxes(0, 1)
        distance = np.abs(np.arange(classes)[:, None] - np.arange(classes))
        errors = missed[:, :, None] + mistaken[:, None, :] + apart[:, distance]
        by_cell: Floats = np.where(distance == 0, hits[:, :, None], errors)
        return by_cell

    def _nudged(self) -> Iterator["Confusion"]:
        """The tables once for each of their margins' elements, with that one nudged."""
        flat = self.margins.reshape(len(self.margins), 1, -1)
        elements, chunk = flat.shape[-1], max(1, _GRADIENT_ELEMENTS // flat.size)
        for start in range(0, elements, chunk):
            moved = np.arange(start, min(start + chunk, elements))
            nudged = flat.astype(complex).repeat(len(moved), axis=1)
            nudged.imag[:, moved - start, moved] = _STEP * self.total[:, None]
            yield Confusion(nudged.reshape(len(flat), len(moved), 4, -1))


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

    @cached_property
    def _cell(self) -> Ints:
        """Each entry's place in the flat tables, in the smallest type that holds it."""
        sample, pools = self.sample, self.sample.pools
        cell = sample.truth.astype(np.min_scalar_type(len(pools) * sample.classes**2))
        cell *= sample.classes
        cell += sample.prediction.astype(cell.dtype)
        cell += pools.spread(np.arange(len(pools), dtype=cell.dtype) * sample.classes**2)
        return cell

    def _table(self, mass: Floats | None) -> Floats:
        shape = (len(self.sample.pools), self.sample.classes, self.sample.classes)
        counts = np.bincount(self._cell, mass, math.prod(shape))
        return counts.reshape(shape).astype(np.float64, copy=False)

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
        counts = count_draws(self._cell, self.counts.size, self.sample.mass, draws)
        return Confusion.of(counts.reshape(-1, *self.counts.shape))

    def changes(self, formula: Formula) -> Floats:
        sample, gradient = self.sample, self._confusion.gradient(formula)
        return sample.pools.collect(
            lambda block: leave_out(sample, block, gradient.take(self._cell[block.entries]))
        )

    def influence(self, formula: Formula, paired: bool = True, by_class: bool = False) -> Influence:
        """Without weights the entries of a cell are alike, so each cell is worked out once."""
        sample = self.sample
        if sample.weight is not None:
            return super().influence(formula)
        total = sample.pool_mass[:, None, None]
        changes = self._confusion.gradient(formula) * (total / (total - 1))
        cells = Pools(np.arange(len(changes) + 1) * sample.classes**2)
        by_cell = jackknifed(Influence(changes.reshape(-1), cells, self.counts.reshape(-1)))
        return Influence(by_cell.values.take(self._cell), sample.pools, sample.copies)
