"""A ledger for a function that is known only by calling it on some of the rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Protocol

import numpy as np

from heldout.common.vectors import Array, Floats
from heldout.tallies.halves import changes_by_halves
from heldout.tallies.ledger import Formula, Influence, Ledger, jackknifed
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Sample

_MOST_CELLS = 256  # of a confusion table, each of which costs a call
_MANY_ENTRIES = 20_000


class Called(Protocol):
    @property
    def of_labels(self) -> bool: ...

    @property
    def by_split(self) -> bool: ...

    @property
    def bounds(self) -> tuple[float, float]:
        """The range that the function seems to keep to. It shapes intervals, and clips no value."""

    def value(self, sample: Sample) -> float:
        """Of a sample with one pool. NaN where the function has none."""


class CallsLedger(Ledger):
    """The tally is each pool's value itself."""

    resamples = True
    called: ClassVar[Called]

    @cached_property
    def _spans(self) -> list[slice]:
        return [slice(*span) for span in pairwise(self.sample.pools.bounds.tolist())]

    @cached_property
    def _copies(self) -> Floats:
        copies = self.sample.copies
        return np.ones(len(self.sample.truth)) if copies is None else copies

    def _value_of(self, span: slice) -> Callable[[Array], float]:
        """A pool's value as a function of how often each of its entries counts."""
        sample = self.sample
        truth, weight = sample.truth[span], None if sample.weight is None else sample.weight[span]
        pool = replace(
            sample,
            truth=truth,
            prediction=sample.prediction[span],
            pools=Pools.single(len(truth)),
            weight=weight,
        )
        return lambda copies: self.called.value(replace(pool, copies=copies))

    @cached_property
    def _values(self) -> Floats:
        return self._under(self._copies)

    def _under(self, copies: Array) -> Floats:
        return np.array([self._value_of(span)(copies[span]) for span in self._spans])

    def tally(self, draws: Array | None = None) -> Floats:
        if draws is None:
            return self._values
        return np.array([self._under(drawn * self._copies) for drawn in draws])

    def influence(self, formula: Formula, paired: bool = True, by_class: bool = False) -> Influence:
        sample = self.sample
        changes = Influence(np.zeros(len(sample.truth)), sample.pools, sample.copies)
        if self.called.of_labels:
            cell = sample.truth.astype(np.intp) * sample.classes + sample.prediction
            if len(np.unique(cell)) <= _MOST_CELLS:
                for span, value in zip(self._spans, self._values, strict=True):
                    changes.values[span] = self._by_cell(span, value, cell[span])
                return jackknifed(changes)
        folds = sample.folds or sample.pools
        fold = folds.numbers()
        for span, value in zip(self._spans, self._values, strict=True):
            if np.isfinite(value):
                group = None if sample.group is None else sample.group[span]
                changes.values[span] = changes_by_halves(
                    self._value_of(span), self._copies[span], group, fold[span], self._halves
                )
        return changes

    def _by_cell(self, span: slice, value: float, cell: Array) -> Floats:
        """Rows of one cell of the confusion table differ only in weight, so one speaks for all."""
        sample, value_of = self.sample, self._value_of(span)
        weight = np.ones(len(cell)) if sample.weight is None else sample.weight[span]
        changes = np.empty(len(cell))
        for each in np.unique(cell):
            entries = np.flatnonzero(cell == each)
            heaviest, copies = entries[weight[entries].argmax()], self._copies[span].copy()
            copies[heaviest] -= 1
            changes[entries] = (value - value_of(copies)) * weight[entries] / weight[heaviest]
        return changes

    def with_empty_cells_filled(self, rows: Floats) -> Floats:
        """As `[cell, pool]`: how far so many rows would move the value in each empty cell of four.

        No row that is left out can show what a kind of row that never occurred would do.
        """
        sample, moves = self.sample, np.zeros((4, len(self._spans)))
        for pool, span in enumerate(self._spans):
            truth, weight = sample.truth[span], sample.weight
            cell = truth.astype(np.intp) * 2 + sample.prediction[span]
            for empty in np.flatnonzero(np.bincount(cell, minlength=4) == 0):
                if not (alike := truth == empty // 2).any():
                    continue
                filled = Sample(
                    np.append(truth, empty // 2),
                    np.append(sample.prediction[span], empty % 2),
                    sample.classes,
                    Pools.single(len(truth) + 1),
                    None if weight is None else np.append(weight[span], weight[span][alike].mean()),
                    np.append(self._copies[span], rows[pool]),
                    sample.weight_unit,
                )
                moves[empty, pool] = self.called.value(filled) - self._values[pool]
        return np.where(np.isfinite(moves), moves, 0.0)

    @property
    def _halves(self) -> int:
        """For each pool. Splits share the work of measuring one variance, so each needs fewer."""
        sample = self.sample
        if sample.folds is not None:
            return 16 if self.called.by_split and len(sample.pools) >= 20 else 64
        return 256 if len(sample.pools) == 1 and len(sample.truth) <= _MANY_ENTRIES else 128
