"""Sorts the many forms of `scores` and `predicted` into named models and their columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from heldout.common.class_columns import PLACEHOLDER, ClassSet, set_from_pattern
from heldout.common.errors import InputError
from heldout.intake.predictions.vectors import labelled_parts, vector_parts
from heldout.intake.roles import find_name, is_name, own_name, separate_names
from heldout.tables import Column, Notation, Table, column_from, open_table
from heldout.tables.series import as_array, is_frame

UNNAMED = "model"


@dataclass(frozen=True)
class Given:
    """One item of `scores` or `predicted`, in the form that the user gave it."""

    model: str | None  # the name that the user chose, if any
    name: str | None = None  # a column of the table, or a pattern for several
    vector: Any = None
    columns: dict[str, Column] = field(default_factory=dict)  # several: of a frame or a matrix
    by_position: bool = False  # the columns are a matrix's, in the order of the classes
    order: tuple[str, ...] = ()  # the class at each position, if the table shows it
    is_confidence: bool = False  # the probability of a predicted label, not of one class

    @property
    def is_pattern(self) -> bool:
        return PLACEHOLDER in (self.name or "")

    def table_names(self, table: Table | None) -> list[str]:
        """The columns of the table that this may need."""
        if self.name is None or table is None:
            return []
        if not self.is_pattern:
            return [self.name]
        return list(filter(ClassSet.of(self.name).label_in, table.names))

    def with_columns(self, table: Table | None, by_name: Mapping[str, Column]) -> "Given":
        if self.name is None:
            return self
        return replace(self, columns={name: by_name[name] for name in self.table_names(table)})

    def unpacked(self) -> "Given":
        """With a column of probability vectors as a column for each class."""
        if len(self.columns) != 1:
            return self
        if parts := labelled_parts(self.column):
            return replace(self, model=self.model_name, columns=parts)
        parts = vector_parts(self.column)
        return replace(self, columns=parts, by_position=len(parts) > 1) if parts else self

    def pattern_set(self, classes: Sequence[str]) -> ClassSet:
        return set_from_pattern(self.name or "", self.columns, classes)

    @property
    def column(self) -> Column:
        return next(iter(self.columns.values()))

    @property
    def model_name(self) -> str:
        return self.model or self.name or own_name(self.vector) or UNNAMED


def itemised(value: Any, role: str, table: Table | None, notation: Notation) -> list[Given]:
    """`value` is a name, a vector, a matrix, a frame, or a list or dict of those."""
    if value is None:
        return []
    if isinstance(value, Mapping):
        pairs: list[tuple[str | None, Any]] = [(str(key), item) for key, item in value.items()]
    elif isinstance(value, list | tuple) and _are_names(value, role, table):
        names = value if table is None else separate_names(table, value)
        pairs = [(None, name) for name in dict.fromkeys(names)]
    else:
        pairs = [(None, value)]
    return [_item(model, item, role, table, notation) for model, item in pairs]


def _are_names(values: Sequence[Any], role: str, table: Table | None) -> bool:
    """A list of text is names, unless it is predicted labels: one a row, so none is a column."""
    if not values or table is None or not all(isinstance(value, str) for value in values):
        return not values
    return role == "scores" or len(set(values)) == len(values)


def _item(
    model: str | None, item: Any, role: str, table: Table | None, notation: Notation
) -> Given:
    if is_name(item):
        is_pattern = role == "scores" and table is not None and PLACEHOLDER in str(item)
        return Given(model, item if is_pattern else find_name(table, item, role))
    called = model or role
    if is_frame(item) or isinstance(item, Mapping):
        frame = open_table(item, notation, name=called)
        columns = frame.read(name for name in frame.names if not frame.holds_row_names(name))
        vector = item if hasattr(item, "iloc") else next(iter(columns.values())).cells
        return Given(model, vector=vector, columns=columns)
    is_vector = hasattr(item, "null_count") or hasattr(item, "iloc")
    if is_vector or (isinstance(item, list | tuple) and not np.ndim(item[0] if item else 0)):
        matrix = None
    else:
        matrix = as_array(item, called)
    if matrix is None or matrix.ndim != 2 or matrix.shape[1] == 1:
        column = column_from(item, own_name(item) or called, notation)
        return Given(model, vector=item, columns={column.name: column})
    if role == "predicted":
        raise InputError(
            f"{called} has {matrix.shape[1]} columns, but predicted takes one label or number a "
            "row. Pass class probabilities as scores, and several models as a dict by name."
        )
    columns = {
        str(at): column_from(matrix[:, at], f"{called}[:, {at}]", notation)
        for at in range(matrix.shape[1])
    }
    return Given(model, vector=matrix, columns=columns, by_position=True)


def one_for_each_column(given: Given) -> list[Given]:
    """A frame whose columns are not classes holds a model in each."""
    if len(given.columns) == 1:
        return [given]
    return [Given(None, name, columns={name: column}) for name, column in given.columns.items()]
