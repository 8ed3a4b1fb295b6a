"""Whether the column to be predicted holds classes or numbers."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

import numpy as np
import polars as pl

from heldout.common.labels import is_number
from heldout.common.vectors import Floats
from heldout.outcomes.truth.base import Declared, Truth
from heldout.outcomes.truth.classes import settled_labels
from heldout.outcomes.truth.labels import Labels
from heldout.outcomes.truth.padding import padding_finding, padding_label, without_padding
from heldout.outcomes.truth.quantities import Quantities
from heldout.records.results import Finding
from heldout.tables import Column, limits
from heldout.tables.categories import Coded, coded, has_more_values
from heldout.tables.column import spells_missing
from heldout.tables.numbers import numbers, numbers_unless_words

FEW_CLASSES = 20
Evidence = Literal["classes", "numbers"] | None
CLASS_LIMIT = (
    limits.CLASSES,
    "classes",
    "If it is an identifier, name another column; if a quantity, pass --task regression.",
)


def read_truth(
    column: Column,
    declared: Declared,
    findings: list[Finding],
    evidence: Callable[[Sequence[str]], Evidence] = lambda labels: None,
    have_columns: Callable[[Sequence[str]], Collection[str]] = lambda labels: (),
) -> Truth:
    """`evidence` says what the predictions make of some whole-number labels, and `have_columns`
    which labels have a probability column of their own."""
    if declared.task == "regression":
        return _quantities(column, numbers(column))
    is_known = declared.task or declared.names_classes or column.categorical
    if not is_known and is_numeric(column):
        labels = _few_whole_values(column)
        if labels is None or not _are_classes(labels, evidence(labels.labels)):
            findings.append(_task_note(column, "a quantity (regression)", "classification"))
            if labels and (padding := padding_label(labels.labels)) and int(padding) < 0:
                findings.append(padding_finding(column, labels, padding, dropped=False))
            return _quantities(column, numbers(column))
        if len(labels.labels) > 2 or not set(labels.labels) <= {"-1", "0", "1"}:
            findings.append(_task_note(column, f"{len(labels.labels)} classes", "regression"))
    else:
        labels = coded(column, CLASS_LIMIT)
    listed = declared.listed_classes()
    if listed is None and (padding := padding_label(labels.labels)):
        scored = have_columns(labels.labels)
        if padding not in scored:
            # A model that gives probabilities shows which classes it knows.
            dropped = bool(scored) or (
                len(labels.labels) == 3 and evidence(labels.labels) == "classes"
            )
            findings.append(padding_finding(column, labels, padding, dropped=dropped))
            labels = without_padding(labels, padding) if dropped else labels
    settled = settled_labels(column, labels, listed, have_columns(labels.labels))
    if listed is None and 1 in settled.counts and all(map(is_number, settled.labels)):
        refuse_total(column, np.array([*map(float, settled.labels), np.nan])[settled.codes])
    return Labels(column, settled)


def is_numeric(column: Column) -> bool:
    if not column.holds_text:
        return column.cells.dtype.is_numeric() or column.cells.dtype == pl.Duration
    if column.cells.head(1000).n_unique() <= FEW_CLASSES:
        # Labels repeat, so their distinct cells nearly always settle it.
        distinct = column.distinct_text()
        plain = distinct.str.contains(r"^-?\d+$")
        if plain.all() or not distinct.str.contains(r"\d").any():
            return bool(plain.any())
    remedy = "If it is a class, pass --task classification."
    return numbers_unless_words(column, remedy) is not None


def _few_whole_values(column: Column) -> Coded | None:
    if has_more_values(column, limits.CLASSES):
        return None
    found = coded(column)
    found = found.renamed([None if spells_missing(label) else label for label in found.labels])
    whole = found.labels and all(label.removeprefix("-").isdecimal() for label in found.labels)
    return found if whole else None


def _are_classes(found: Coded, evidence: Evidence) -> bool:
    if evidence is not None:
        return evidence == "classes"
    found = without_padding(found, padding_label(found.labels))
    distinct, values = len(found.labels), list(map(float, found.labels))
    numbered = min(values) in (0, 1) and max(values) - min(values) == distinct - 1
    repeated = 2 * distinct <= sum(found.counts)
    return distinct <= 2 or (distinct <= FEW_CLASSES and (numbered or repeated))


def _quantities(column: Column, values: Floats) -> Truth:
    if np.isinf(values).any():
        raise column.error(np.isinf(values), "A true value must be finite. Correct or empty it.")
    values = np.asarray(values, np.float64)
    refuse_total(column, values)
    return Quantities(column, values)


def refuse_total(column: Column, values: Floats) -> None:
    """A totals row with no label shows in its last value: the sum of all the others."""
    if column.holds_text and len(values) > 10:
        others = values[:-1][~np.isnan(values[:-1])]
        dwarfs = abs(values[-1]) > 3 * np.abs(others).max(initial=0) > 0
        if dwarfs and np.isclose(values[-1], others.sum(), rtol=1e-4):
            raise column.error(
                np.arange(len(values)) == len(values) - 1,
                "That is the sum of the rows above, like a row of totals. Delete that row.",
            )


def _task_note(column: Column, taken_as: str, other_task: str) -> Finding:
    message = f"Column {column.name!r} is read as {taken_as}. --task {other_task} overrides that."
    return Finding("task", message, "note")
