"""Types the columns that learners get, and leaves out those that would mislead them."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from heldout.common.phrases import repeated_option
from heldout.common.vectors import Floats
from heldout.intake.subjects import is_identifier_name, is_subject_name, repeats_subjects
from heldout.tables import Column, limits
from heldout.tables.categories import Coded, coded
from heldout.tables.dates import days, holds_dates
from heldout.tables.numbers import numbers, numbers_unless_words

Kind: TypeAlias = Literal["number", "category", "days"]
_MOSTLY_DISTINCT = 0.9
_FEWEST_TO_JUDGE = 10
_DATE_NAME = re.compile(r"(.*[\W_])?(date|datetime|timestamp)([\W_].*)?", re.IGNORECASE)
_RARE = 0.05


@dataclass(frozen=True)
class LeftOut:
    """Why a column is no feature."""

    code: str
    reason: str
    remedy: str = ""
    for_pipelines: bool = True  # it names no row, so a user's pipeline may still take it


ROW_NUMBER = LeftOut(
    "row_number", "row numbers or row names", "--keep keeps it.", for_pipelines=False
)
IDENTIFIER = LeftOut("identifier", "an identifier", "--keep keeps it.", for_pipelines=False)
ASIDE = LeftOut(
    "set_aside", "marked by the file as no feature", "--keep keeps it.", for_pipelines=False
)
FREE_TEXT = LeftOut("free_text", "free text", "To use its words, pass a pipeline that reads text.")
DATE = LeftOut("date", "dates or times", "To test on later rows than were trained on, use --time.")
CONSTANT = LeftOut("constant", "the same in every row")
EMPTY = LeftOut("constant", "empty")
NESTED = LeftOut("nested", "lists or other objects")


def typed_feature(column: Column, *, categorical: bool) -> pl.Series:
    """Float64 or String, with null for a missing value."""
    if categorical or column.cells.dtype == pl.Boolean:
        return _categories(column)
    option = repeated_option("--categorical", [column.name])
    remedy = f"If the column holds categories, pass {option}."
    values = numbers_unless_words(column, remedy)
    return _categories(column) if values is None else _measurements(column, values)


def typed_as(column: Column, kind: Kind) -> pl.Series:
    """A column of further rows, with the type that it has in training."""
    if kind == "days":
        return days(column)
    return _categories(column) if kind == "category" else _measurements(column, numbers(column))


def is_dated(column: Column) -> bool:
    """Text that is plainly numbers is not."""
    return not (column.holds_text and column.starts_with_numbers) and holds_dates(column)


def unfit_by_kind(column: Column) -> LeftOut | None:
    """What shows before the column is typed."""
    if column.is_nested:
        return NESTED
    if is_dated(column):
        return DATE
    if is_identifier_name(column.name):
        text = column.text().drop_nulls()
        if not column.early_fractions().any() and len(text) > 3 and _is_mostly_distinct(text):
            return IDENTIFIER
        if is_subject_name(column.name) and repeats_subjects(column):
            return IDENTIFIER
    if not column.holds_text or column.starts_with_numbers or column.categorical:
        return None
    head = column.cells.head(1000).cast(pl.String).drop_nulls()
    if len(head) < _FEWEST_TO_JUDGE or not head.str.contains(r"\p{L}.*\p{L}|^\s*\p{L}").mean():
        return None
    text = column.text().drop_nulls()
    if 2 * text.n_unique() < len(text):  # plainly categories, so spare the search of every cell
        return None
    is_word = text.str.contains(r"\p{L}") & text.cast(pl.Float64, strict=False).is_null()
    words = text.filter(is_word)
    if 2 * len(words) < len(text) or 2 * words.n_unique() < max(len(text), _FEWEST_TO_JUDGE):
        return None
    if 2 * words.str.contains(r"\S+\s+\S+\s+\S").sum() > len(words):
        return FREE_TEXT
    return IDENTIFIER if _is_mostly_distinct(text) else None


def unfit_by_values(name: str, values: pl.Series) -> LeftOut | None:
    """What shows in a typed column. A box that is either ticked or left empty is no constant."""
    if values.null_count() == len(values):
        return EMPTY
    if values.min() == values.max() and values.null_count() < _RARE * len(values):
        return CONSTANT
    if values.dtype == pl.Float64 and _DATE_NAME.fullmatch(name):
        # A spreadsheet's day number, a date without its hyphens, or time since 1970.
        spans = ((10_000, 60_000), (19000101, 21001231), (1e8, 5e18))
        return DATE if any(values.is_between(*span).all() for span in spans) else None
    return None


def _is_mostly_distinct(text: pl.Series) -> bool:
    return text.n_unique() >= _MOSTLY_DISTINCT * len(text)


def _categories(column: Column) -> pl.Series:
    limit = limits.CATEGORIES, "categories", "Merge the rare ones, or leave it out with --ignore."
    found: Coded = coded(column, limit).without_missing_words()
    return pl.Series([*found.labels, None], dtype=pl.String).gather(found.codes)


def _measurements(column: Column, values: Floats) -> pl.Series:
    if np.isinf(values).any():
        raise column.error(
            np.isinf(values),
            "Learners need finite numbers. Correct it, or pass --missing inf to skip such values.",
        )
    return pl.Series(np.asarray(values, np.float64), nan_to_null=True)
