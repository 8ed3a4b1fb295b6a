"""Counts of true against predicted classes."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Floats
from heldout.tallies.ledger import Formula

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
        tables = len(self.margins)
        flat = self.margins.reshape(tables, -1).T  # the batch lies innermost, where NumPy is quick
        elements, chunk = len(flat), max(1, _GRADIENT_ELEMENTS // flat.size)
        for start in range(0, elements, chunk):
            moved = np.arange(start, min(start + chunk, elements))
            nudged = flat.astype(complex)[:, None].repeat(len(moved), axis=1)
            nudged.imag[moved, moved - start] = _STEP * self.total
            yield Confusion(nudged.reshape(4, -1, len(moved), tables).transpose(3, 2, 0, 1))
