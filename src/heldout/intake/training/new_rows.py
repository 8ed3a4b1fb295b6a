"""Reading further rows as the training table was read, for a fitted model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.labels import label_key
from heldout.intake.training.features import Kind, typed_as
from heldout.intake.training.offered import Sorted
from heldout.intake.training.original import columns_of, in_library_of, original_rows
from heldout.tables import Column, Notation, Table, open_table
from heldout.tables.categories import coded
from heldout.tables.column import MISSING_WORDS, listing

Levels = Mapping[str, Sequence[str]]


@dataclass(frozen=True, repr=False, eq=False)
class RowReader:
    """What was decided about each column. It holds no rows."""

    notation: Notation
    kinds: Mapping[str, Kind]  # of each feature
    own: tuple[str, ...]  # the columns of the original
    as_typed: frozenset[str]  # those that a file's original holds as features
    like: Any  # the original with no rows, or None for a file
    width: int  # of the training table
    withheld: Mapping[str, int]  # as in `Dataset`

    @classmethod
    def of(
        cls,
        table: Table,
        columns: Sorted,
        own: Sequence[str],
        original: Any,
        withheld: Mapping[str, int],
    ) -> "RowReader":
        kinds = columns.kinds
        as_typed = frozenset(kinds.keys() - columns.kept_as.keys())
        like = None if table.native is None else _without_rows(original)
        return cls(table.notation, kinds, tuple(own), as_typed, like, len(table.names), withheld)

    def without(self, withheld: Collection[str]) -> "RowReader":
        """For an original that lacks these columns."""
        kept = [position for position, name in enumerate(self.own) if name not in withheld]
        like = None if self.like is None else columns_of(self.like, kept)
        return replace(self, own=tuple(self.own[position] for position in kept), like=like)

    def features(self, data: Any, levels: Levels) -> pl.DataFrame:
        """`levels` gives the spellings that the model knows."""
        return pl.DataFrame(self._typed(self._read(self._open(data), self.kinds), levels))

    def original(self, data: Any, levels: Levels) -> Any:
        table = self._open(data)
        columns = self._read(table, self.own)
        if self.like is not None and type(table.native) is type(self.like):
            return original_rows([table], self.own, columns, {}, None)
        typed = self._typed({n: columns[n] for n in self.own if n in self.as_typed}, levels)
        frame = original_rows([replace(table, native=None)], self.own, columns, typed, None)
        return frame if self.like is None else _like(self.like, frame)

    def __repr__(self) -> str:
        return f"<{listing(self.kinds, 4)}>"

    def _open(self, data: Any) -> Table:
        table = open_table(data, self.notation, wanted=next(iter(self.kinds), None))
        by_position = hasattr(table.native, "shape") and not hasattr(table.native, "columns")
        if by_position and len(table.names) != self.width:
            raise InputError(
                f"The matrix has {len(table.names)} columns, but the model was fitted on a table "
                f"of {self.width}. Give it the same columns in the same order."
            )
        return table

    def _read(self, table: Table, names: Iterable[str]) -> dict[str, Column]:
        return table.read_as(names, "the model was fitted on")

    def _typed(self, columns: Mapping[str, Column], levels: Levels) -> dict[str, pl.Series]:
        return {
            name: _spelt(column, levels[name])
            if self.kinds[name] == "category" and name in levels
            else typed_as(column, self.kinds[name])
            for name, column in columns.items()
        }


def _without_rows(original: Any) -> Any:
    """A copy, since a slice may keep all the rows alive."""
    if hasattr(original, "iloc"):
        return original.iloc[:0].copy()
    return (
        original.schema.empty_table()
        if hasattr(original, "column_names")
        else original[np.arange(0)]
    )


def _spelt(column: Column, levels: Sequence[str]) -> pl.Series:
    """A few rows cannot show whether NA is a level, or how Yes is usually spelt. Training did."""
    known, found = {label_key(level): level for level in levels}, coded(column)
    labels = [
        known.get(label_key(label), None if label in MISSING_WORDS else label)
        for label in found.labels
    ]
    return pl.Series([*labels, None], dtype=pl.String).gather(found.codes)


def _like(like: Any, frame: pl.DataFrame) -> Any:
    """A frame in the library that the model was fitted on, with its names and special types."""
    if not hasattr(like, "dtypes"):
        return in_library_of(like, frame, None)
    flags = [n for n, kind in zip(frame.columns, like.dtypes, strict=True) if _is_flag(kind)]
    frame = frame.with_columns(pl.col(flags).cast(pl.String).str.to_lowercase() == "true")
    made = in_library_of(like, frame, None)
    made.columns = like.columns
    for name, kind in like.dtypes.items() if hasattr(like, "iloc") else ():
        if kind.name == "category":
            level_of = {label_key(level): level for level in kind.categories}
            made[name] = made[name].map(label_key).map(level_of).astype(kind)
    return made


def _is_flag(kind: Any) -> bool:
    return str(kind).lower() in ("bool", "boolean")
