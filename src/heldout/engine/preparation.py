"""Imputing, encoding and scaling, learnt from one split's training rows for all learners."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from heldout.common.vectors import Array, Bools, Floats, Ints
from heldout.engine.estimators.adapting import as_frame, frame_of, has_pandas, safe_names
from heldout.engine.estimators.boosters import REFUSED_IN_NAMES
from heldout.engine.fit_data import Category, FitData
from heldout.learners.inputs import Form, Matrix, Term

MOST_LEVELS = 100
_FEWEST_LEVELS = 10
_INDICATOR_CELLS = 100_000_000
# A matrix is sparse beyond this many 0/1 columns, if it has this many for each cell that is not 0.
_FEWEST_SPARSE = 500
_SPARSITY = 4
# scikit-learn's trees never part values within 1e-7, so they get a spread of about 2 to this power.
_TREE_SPREAD_BITS = 50


def level_limit(table: FitData) -> int:
    """How many levels of a category stay apart, so that its 0/1 columns fit in memory."""
    affordable = _INDICATOR_CELLS // max(1, table.size * len(table.categories))
    return min(MOST_LEVELS, max(_FEWEST_LEVELS, affordable))


@dataclass(frozen=True)
class _Levels:
    """A category's levels in the training rows, commonest first. Each has a slot."""

    category: Category
    kept: Ints
    pooled: bool  # rarer levels share one more slot
    slot: Ints  # of each code; -1 for a level that the training rows lack, and for one more

    @classmethod
    def learn(cls, category: Category, train: Ints, limit: int) -> "_Levels":
        counts = np.bincount(category.codes[train], minlength=len(category.levels) + 1)
        seen = np.count_nonzero(counts)
        kept = np.argsort(-counts, kind="stable")[: min(seen, limit)]
        pooled = bool(seen > limit)
        slot = np.full(len(counts) + 1, limit if pooled else -1)
        slot[kept] = np.arange(len(kept))
        return cls(category, kept, pooled, slot)

    @property
    def count(self) -> int:
        return len(self.kept) + self.pooled

    def first_shown(self, form: Matrix) -> int:
        """1 where the commonest level needs no column of its own."""
        return int(self.count == 2 or (form.categories == "contrasts"))

    def width(self, form: Matrix) -> int:
        return 1 if form.categories == "codes" else self.count - self.first_shown(form)

    def cells(self, form: Matrix, rows: Ints) -> tuple[Ints | int, Array]:
        """For each row, the one of this category's columns that may not be 0, and its value."""
        codes = self.category.codes.take(rows)
        if form.categories == "codes":
            return 0, np.maximum(self.slot, 0.0).take(codes)
        column = self.slot - self.first_shown(form)
        return np.maximum(column, 0).take(codes), (1.0 * (column >= 0)).take(codes)

    def terms(self, form: Matrix) -> list[Term]:
        name, known = self.category.name, (*self.category.levels, "missing")
        levels = [known[code] for code in self.kept] + ["a rarer level"] * self.pooled
        if form.categories == "codes":
            return [Term(name, levels=tuple(levels))]
        first = self.first_shown(form)
        against = levels[0] if first else None
        otherwise = against if self.count == 2 else None
        return [
            Term(name, level=level, otherwise=otherwise, against=against)
            for level in levels[first:]
        ]


@dataclass(frozen=True)
class _Numbers:
    """What the training rows say of each numeric column."""

    median: Floats  # learnt only for columns with gaps
    centre: Floats
    scale: Floats
    nearest_zero: Floats  # of the range of the values
    varies: Bools
    has_gaps: Bools

    @classmethod
    def learn(cls, table: FitData, train: Ints) -> "_Numbers":
        values = table.numbers.take(train, axis=0)
        median, has_gaps = np.zeros(values.shape[1]), np.zeros(values.shape[1], dtype=bool)
        for position in np.flatnonzero(table.has_gaps):
            column = values[:, position]
            missing = np.isnan(column)
            if not missing.all():
                median[position], has_gaps[position] = np.median(column[~missing]), missing.any()
            column[missing] = median[position]
        by_column = np.asfortranarray(values)  # along which the extremes are far quicker to find
        low, high, centre = by_column.min(axis=0), by_column.max(axis=0), values.mean(axis=0)
        varies = low < high
        values -= centre
        spread = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
        scale = np.where(varies & (spread > 0), spread, 1.0)
        return cls(median, centre, scale, np.clip(0.0, low, high), varies, has_gaps)

    def units(self, form: Matrix) -> tuple[Floats, Floats]:
        """What to subtract from each column, and what then to divide it by."""
        if not form.scale:
            return np.zeros_like(self.centre), np.ones_like(self.scale)
        if not form.single_precision:
            return self.centre, self.scale
        # Raw values would merge 1e9 with 1e9 + 1, and one outlier in the mean would merge the rest.
        return self.nearest_zero, np.ldexp(1.0, np.frexp(self.scale)[1] - _TREE_SPREAD_BITS)


class Preparation:
    """Gives any rows in any form, using only what it learnt from `train`."""

    def __init__(self, table: FitData, train: Ints) -> None:
        self.table = table
        self.train = train

    def on(self, table: FitData) -> "Preparation":
        """What was learnt here, for the rows of a table that `FitData.with_rows` made."""
        other = Preparation(table, self.train)
        other._numbers = self._numbers
        other._levels = [
            replace(levels, category=category)
            for levels, category in zip(self._levels, table.categories, strict=True)
        ]
        return other

    def without_rows(self) -> "Preparation":
        table, features = self.table, self.table.features
        assert features is not None
        return self.on(table.with_rows(features.clear()))

    def columns(self, form: Form, rows: Ints) -> Any:
        """A fresh copy, which a learner is free to overwrite."""
        if form == "nothing":
            return np.empty((len(rows), 0))
        if form == "pairwise":
            return self.table.original[np.ix_(rows, self.train)]
        if isinstance(form, str):
            return take(getattr(self.table, form), rows)
        matrix = self._matrix(form, rows)
        if not form.named:
            return matrix
        numbers = self.table.number_names
        names = [*numbers, *(f"level column {at}" for at in range(len(numbers), matrix.shape[1]))]
        columns = dict(zip(safe_names(names, REFUSED_IN_NAMES), matrix.T, strict=True))
        return frame_of(columns, in_pandas=has_pandas())

    def _matrix(self, form: Matrix, rows: Ints) -> Any:
        learnt, values = self._numbers, self.table.numbers.take(rows, axis=0)
        gaps = np.isnan(values[:, learnt.has_gaps & (form.categories == "contrasts")])
        values = self._in_units(values, form)
        if not (self._levels or gaps.size):
            return values
        start, widths = values.shape[1], self.level_widths(form)
        if form.sparse and sum(widths) > max(_FEWEST_SPARSE, _SPARSITY * (start + len(widths))):
            return hstack([csr_array(values), self._indicators(form, rows), csr_array(gaps)], "csr")
        matrix = np.zeros((len(rows), start + sum(widths) + gaps.shape[1]))
        matrix[:, :start], matrix[:, start + sum(widths) :] = values, gaps
        flat, row_starts = matrix.reshape(-1), np.arange(len(rows)) * matrix.shape[1]
        for levels, width in zip(self._levels, widths, strict=True):
            if width:
                column, value = levels.cells(form, rows)
                flat[start:][row_starts + column] = value
                start += width
        return matrix

    def _indicators(self, form: Matrix, rows: Ints) -> Any:
        widths = self.level_widths(form)
        columns = np.empty((len(widths), len(rows)), dtype=np.int32)
        values = np.empty(columns.shape)
        for at, levels in enumerate(self._levels):
            columns[at], values[at] = levels.cells(form, rows)
        columns += np.cumsum([0, *widths[:-1]], dtype=np.int32)[:, None]
        kept = values.T != 0
        starts = np.append(0, np.cumsum(kept.sum(axis=1))).astype(np.int32)
        cells = (values.T[kept], columns.T[kept], starts)
        return csr_array(cells, shape=(len(rows), sum(widths)))

    def level_widths(self, form: Form) -> tuple[int, ...]:
        """How many columns each category gets."""
        return tuple(one.width(form) for one in self._levels) if isinstance(form, Matrix) else ()

    def _in_units(self, values: Floats, form: Matrix) -> Floats:
        """The numeric columns that are of use, filled and scaled in place."""
        learnt, used = self._numbers, self._used(form)
        if form.fill and self.table.has_gaps.any():
            np.copyto(values, learnt.median, where=np.isnan(values))
        if form.scale:
            centre, scale = learnt.units(form)
            values -= centre
            values /= scale
        return values if used.all() else values[:, used]

    def numeric_width(self, form: Form) -> int:
        return int(self._used(form).sum()) if isinstance(form, Matrix) else 0

    def terms(self, form: Form) -> list[Term]:
        """What each prepared column means."""
        if form in ("nothing", "pairwise"):
            return []
        if isinstance(form, str):
            return [Term(name) for name in _column_names(getattr(self.table, form))]
        names, learnt = self.table.number_names, self._numbers
        centre, scale = learnt.units(form)
        terms = [
            Term(
                names[at],
                centre=float(centre[at]),
                scale=float(scale[at]),
                has_gaps=bool(learnt.has_gaps[at]) and not form.fill,
                imputed=float(learnt.median[at]) if learnt.has_gaps[at] and form.fill else None,
            )
            for at in np.flatnonzero(self._used(form))
        ]
        terms += [term for levels in self._levels for term in levels.terms(form)]
        if form.categories == "contrasts":
            gappy = np.flatnonzero(learnt.has_gaps)
            terms += [Term(names[at], level="missing") for at in gappy]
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


def take(data: Any, rows: Ints) -> Any:
    if hasattr(data, "iloc"):
        return data.take(rows)
    return data[rows] if (frame := as_frame(data)) is None else frame[rows].to_native()


def _column_names(data: Any) -> list[str]:
    if (frame := as_frame(data)) is not None:
        return [str(name) for name in frame.columns]
    return [f"x{position}" for position in range(data.shape[1])]
