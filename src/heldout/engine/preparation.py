"""Imputing, encoding and scaling, learnt from one split's training rows for all learners."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np

from heldout.engine.table import Category, Table
from heldout.learners.inputs import Form, Matrix, Term
from heldout.vectors import Bools, Floats, Ints

MOST_LEVELS = 100
_FEWEST_LEVELS = 10
_INDICATOR_CELLS = 100_000_000


def level_limit(table: Table) -> int:
    """How many levels of a category stay apart, so that its 0/1 columns fit in memory."""
    affordable = _INDICATOR_CELLS // max(1, table.size * len(table.categories))
    return min(MOST_LEVELS, max(_FEWEST_LEVELS, affordable))


@dataclass(frozen=True)
class _Levels:
    """A category's levels in the training rows, commonest first. Each has a slot."""

    category: Category
    kept: Ints
    pooled: bool  # rarer levels share one more slot
    slot: Ints  # of each code; -1 for a level that the training rows lack

    @classmethod
    def learn(cls, category: Category, train: Ints, limit: int) -> "_Levels":
        counts = np.bincount(category.codes[train], minlength=len(category.levels) + 1)
        seen = np.count_nonzero(counts)
        kept = np.argsort(-counts, kind="stable")[: min(seen, limit)]
        pooled = bool(seen > limit)
        slot = np.full(len(counts), limit if pooled else -1)
        slot[kept] = np.arange(len(kept))
        return cls(category, kept, pooled, slot)

    @property
    def count(self) -> int:
        return len(self.kept) + self.pooled

    def first_shown(self, form: Matrix) -> int:
        """1 where the commonest level needs no column of its own."""
        return int(self.count == 2 or (form.categories == "contrasts"))

    def columns(self, form: Matrix, rows: Ints) -> Any:
        slots = self.slot[self.category.codes[rows]][:, None]
        if form.categories == "codes":
            return np.maximum(slots, 0)
        return slots == np.arange(self.first_shown(form), self.count)

    def terms(self, form: Matrix) -> list[Term]:
        name, known = self.category.name, (*self.category.levels, "missing")
        levels = [known[code] for code in self.kept] + ["a rarer level"] * self.pooled
        if form.categories == "codes":
            return [Term(name, levels=tuple(levels))]
        first = self.first_shown(form)
        otherwise = levels[0] if first else None
        return [Term(name, level=level, otherwise=otherwise) for level in levels[first:]]


@dataclass(frozen=True)
class _Numbers:
    """What the training rows say of each numeric column."""

    median: Floats  # learnt only for columns with gaps
    centre: Floats
    scale: Floats
    varies: Bools
    has_gaps: Bools

    @classmethod
    def learn(cls, table: Table, train: Ints) -> "_Numbers":
        values = table.numbers[train]
        median, has_gaps = np.zeros(values.shape[1]), np.zeros(values.shape[1], dtype=bool)
        for position in np.flatnonzero(table.has_gaps):
            column = values[:, position]
            missing = np.isnan(column)
            if not missing.all():
                median[position], has_gaps[position] = np.median(column[~missing]), missing.any()
            column[missing] = median[position]
        varies = np.asarray((values != values[0]).any(axis=0))
        centre = values.mean(axis=0)
        values -= centre
        spread = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
        return cls(median, centre, np.where(varies & (spread > 0), spread, 1.0), varies, has_gaps)


class Preparation:
    """Gives any rows in any form, using only what it learnt from `train`."""

    def __init__(self, table: Table, train: Ints) -> None:
        self.table = table
        self.train = train

    def columns(self, form: Form, rows: Ints) -> Any:
        """A fresh copy, which a learner is free to overwrite."""
        if form == "nothing":
            return np.empty((len(rows), 0))
        if isinstance(form, str):
            return _take(getattr(self.table, form), rows)
        learnt, used = self._numbers, self._used(form)
        values = self.table.numbers[rows]
        blocks = [levels.columns(form, rows) for levels in self._levels]
        if form.categories == "contrasts":
            blocks.append(np.isnan(values[:, learnt.has_gaps]))
        if form.fill and self.table.has_gaps.any():
            np.copyto(values, learnt.median, where=np.isnan(values))
        if form.scale:
            values -= learnt.centre
            values /= learnt.scale
        values = values if used.all() else values[:, used]
        return np.concatenate([values, *blocks], axis=1) if blocks else values

    def numeric_width(self, form: Form) -> int:
        return int(self._used(form).sum()) if isinstance(form, Matrix) else 0

    def terms(self, form: Form) -> list[Term]:
        """What each prepared column means."""
        if form == "nothing":
            return []
        if isinstance(form, str):
            return [Term(name) for name in _column_names(getattr(self.table, form))]
        names, learnt = self.table.number_names, self._numbers
        terms = [
            Term(
                names[at],
                centre=float(learnt.centre[at]) if form.scale else 0.0,
                scale=float(learnt.scale[at]) if form.scale else 1.0,
                has_gaps=bool(learnt.has_gaps[at]) and not form.fill,
            )
            for at in np.flatnonzero(self._used(form))
        ]
        terms += [term for levels in self._levels for term in levels.terms(form)]
        if form.categories == "contrasts":
            gappy = np.flatnonzero(learnt.has_gaps)
            terms += [Term(names[at], level="missing", otherwise="its median") for at in gappy]
        return terms

    def _used(self, form: Matrix) -> Bools:
        """A column with no spread cannot be scaled, though its gaps may still tell a tree."""
        learnt = self._numbers
        if not form.scale:
            return np.ones_like(learnt.varies)
        return learnt.varies if form.fill else learnt.varies | learnt.has_gaps

    @cached_property
    def _numbers(self) -> _Numbers:
        return _Numbers.learn(self.table, self.train)

    @cached_property
    def _levels(self) -> list[_Levels]:
        limit = level_limit(self.table)
        return [_Levels.learn(category, self.train, limit) for category in self.table.categories]


def _take(data: Any, rows: Ints) -> Any:
    if hasattr(data, "iloc"):
        return data.take(rows)
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    return frame[rows].to_native() if isinstance(frame, nw.DataFrame) else data[rows]


def _column_names(data: Any) -> list[str]:
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return [str(name) for name in frame.columns]
    return [f"x{position}" for position in range(data.shape[1])]
