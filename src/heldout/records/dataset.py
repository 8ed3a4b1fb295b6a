"""A table whose columns have their roles, ready for learners."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from heldout.common.vectors import Ints
from heldout.records.predictions import Rows, Target
from heldout.records.results import Finding


@dataclass(frozen=True)
class RawColumn:
    """A column that is no feature of ours, but that a user's pipeline may take."""

    name: str
    code: str  # of the finding that reports it as left out
    kind: str  # in words, as in "free text"
    position: int  # in `Dataset.original`
    values: pl.Series | None = None  # days as Float64, or text


@dataclass(frozen=True)
class TimeOrder:
    """A date column along which the outcome follows its neighbours."""

    name: str
    correlation: float
    ranks: Ints | None  # as `Dataset.time`; None if some dates are missing or ambiguous


@dataclass(frozen=True)
class Dependence:
    """What the values show of how the rows depend on each other."""

    grouped_by: Literal["option", "name", "values"] = "option"  # what told the groups, if any
    told_by: str | None = None  # the column whose values, or parts of them, name the subjects
    subject_column: str | None = None  # the same, if it would otherwise have been a feature
    copies: Ints | None = None  # a code for each distinct row, where copies are beyond chance
    time_order: TimeOrder | None = None

    def explains(self, name: str) -> bool:
        """Whether it is known why this column would predict the outcome."""
        return name == self.told_by or (
            self.time_order is not None and name == self.time_order.name
        )


@dataclass(frozen=True)
class Dataset:
    """Features and truth. Rows from an external test file come last in every field."""

    target: Target
    rows: Rows
    features: pl.DataFrame  # Float64 (finite) or String columns; a missing value is null
    # For a user's own pipeline: the same rows, untouched, in the user's frame library or as their
    # array. It holds the features and the `raw` columns, and no others.
    original: Any
    time: Ints | None = None  # the rank of each row's instant; equal instants have equal ranks
    fold: Ints | None = None  # codes from 0
    time_name: str | None = None
    fold_name: str | None = None
    meant: frozenset[str] = frozenset()  # the features named by --keep, which nothing may question
    feature_sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of --features
    raw: tuple[RawColumn, ...] = ()
    # The columns that name rows, and the positions that they would have had in `original`.
    withheld: Mapping[str, int] = field(default_factory=dict)
    layout: tuple[str, ...] = ()  # all the columns of the user's table but the outcome's
    dependence: Dependence = field(default_factory=Dependence)
    is_independent: bool = False  # the user said so, with --group none
    labels: tuple[Any, ...] = ()  # the classes as they stand in the user's own vector, if any
    reader: Any = None  # reads further rows in the same way: see intake/training/new_rows.py
    locate: Callable[[int], str] | None = None  # a row's place in its file, under --diagnose
    external_rows: int = 0
    findings: tuple[Finding, ...] = ()
    source: str = ""
    external_source: str = ""

    @property
    def sources(self) -> str:
        """Where all the rows are from. Empty unless the training rows are from a file."""
        if not (self.source and self.external_rows):
            return self.source
        return f"{self.source} and {self.external_source or 'the test rows'}"
