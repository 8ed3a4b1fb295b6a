"""A result for each item and model, with no truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.labels import NEGATIVE_LABELS, POSITIVE_LABELS
from heldout.common.phrases import counted, repeated_option
from heldout.common.vectors import Bools, Floats
from heldout.intake.origin import with_origin
from heldout.intake.predictions.frequencies import counted_rows
from heldout.intake.predictions.gaps import predicted_rows
from heldout.intake.predictions.long_format import is_long
from heldout.intake.predictions.named_models import Given, itemised, one_for_each_column
from heldout.intake.predictions.scored_subjects import with_named_subject
from heldout.intake.predictions.shaping import scoring_roles, shaped
from heldout.intake.reading import Reading
from heldout.intake.roles import file_name
from heldout.intake.rows import described_rows, kept_of, weighty_rows
from heldout.outcomes.truth.detection import refuse_total
from heldout.records.options.shaping import Shape
from heldout.records.predictions import Entries, Output, Predictions, Target
from heldout.records.results import Finding, ModelCard
from heldout.tables import Column, Notation, Table, open_table
from heldout.tables.categories import Coded, coded, has_more_values
from heldout.tables.column import listing
from heldout.tables.numbers import numbers

_PASSES = {*POSITIVE_LABELS, "pass", "passed", "correct", "right", "success", "ok", "y", "t"}
_FAILURES = {*NEGATIVE_LABELS, "fail", "failed", "incorrect", "wrong", "failure", "n", "f"} - {"-1"}
_RESULTS = dict.fromkeys(_PASSES, 1.0) | dict.fromkeys(_FAILURES, 0.0)
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0}  # correct, partly, incorrect, no answer
_EVERY_ITEM = (
    "Every model needs a value for every item, so that all are compared on the same items. "
    "Fill these in with what a failure is worth, or leave their rows out with --drop-missing."
)


def load_values(data: Any, values: Any, lower: Any, reading: Reading, shape: Shape) -> Predictions:
    """`lower` is True, or names the values that are better when lower: all of them or none."""
    if values is None and lower is True:
        raise InputError("lower=True says that the values are better when lower. Pass values too.")
    table = None if data is None else open_table(data, reading.notation)
    roles = scoring_roles(table, reading, shape, truth=None)
    given = itemised(lower if values is None else values, "values", table, reading.notation)
    names = [name for item in given for name in item.table_names(table)]
    subjects = roles.subject_names(taken=names)
    vectors = {item.model or "values": item.vector for item in given if item.vector is not None}
    by_role, by_name = roles.read([*names, *subjects], vectors)
    given = [
        one for item in given for one in one_for_each_column(item.with_columns(table, by_name))
    ]
    models = [item.model_name for item in given]
    if not models or len(set(models)) < len(models):
        raise InputError(f"--value needs each model once, not {listing(models) or 'none'}.")
    is_lower = values is None or _is_lower(given, lower, table, reading.notation)

    findings: list[Finding] = []
    results = [_results(item.column) for item in given]
    columns, items = [item.column for item in given], by_role["id"] if is_long(by_role) else None
    whole = predicted_rows(None, columns, (), items, findings) if shape.drop_missing else None
    checked = results if whole is None else [np.where(whole, each, 0) for each in results]
    blank = _blank_items(columns, checked, findings)
    kept = ~blank if whole is None and blank is not None else whole
    kept = weighty_rows(kept, by_role.get("weight"), findings)
    kept = counted_rows(kept, by_role.get("count"))
    by_role = kept_of(by_role, kept)
    named = (by_name[name].only(kept) for name in subjects)
    by_role = with_named_subject(by_role, named, roles, findings)
    results = results if kept is None else [each[kept] for each in results]
    predictions = Predictions(
        Target("", "values", lower=is_lower),
        described_rows(np.zeros(len(results[0])), by_role),
        Entries(dict(zip(models, map(Output, results), strict=True))),
        models=tuple(map(ModelCard, models)),
        findings=tuple(findings),
        source=file_name(data, table),
    )
    if reading.diagnose:
        predictions = with_origin(predictions, roles, names, kept, given[0].column)
    return shaped(predictions, by_role, table, averaged=True)


def _is_lower(given: Sequence[Given], lower: Any, table: Table | None, notation: Notation) -> bool:
    if lower is None or isinstance(lower, bool):
        return bool(lower)
    models = [item.model_name for item in given]
    asked = [lower] if isinstance(lower, str) else list(lower)
    named = {name for name in asked if name in models}
    if others := [name for name in asked if name not in models]:
        if table is None:
            raise InputError(
                f"lower names {listing(others)}, but the values are {listing(models)}."
            )
        columns = {item.name for item in itemised(others, "lower", table, notation)}
        if strays := columns - {item.name for item in given}:
            raise InputError(
                f"--lower names {listing(strays)}, which --value does not. Add "
                f"{repeated_option('--value', map(str, strays))}, or drop it from --lower."
            )
        named |= {item.model_name for item in given if item.name in columns}
    if named and (rest := [model for model in models if model not in named]):
        raise InputError(
            "The values of one run measure one thing, so all are better when lower or none is. "
            f"Add {repeated_option('--lower', rest)}, or score each kind of value in its own run."
        )
    return bool(named)


def _results(column: Column) -> Floats:
    """Numbers, with 1 and 0 for words such as pass and fail. NaN stands for a missing one."""
    if column.holds_text and not has_more_values(column, len(_RESULTS)):
        found = coded(column).without_missing_words()
        words = [label.lower() for label in found.labels]
        scale = _GRADES if {"c", "i"} & set(words) else _RESULTS
        if all(word in scale for word in words):
            return np.array([*(scale[word] for word in words), np.nan])[found.codes]
        _refuse_stray_words(column, found)
    values = np.asarray(numbers(column), np.float64)
    refuse_total(column, values)
    return values


def _refuse_stray_words(column: Column, found: Coded) -> None:
    """Where most rows hold the words of a scale, the others are at fault."""
    for scale in (_RESULTS, _GRADES):
        usual = [label for label in found.labels if label.lower() in scale and label.isalpha()]
        if usual and found.rows_of(*usual).mean() > 0.5:
            strays = [label for label in found.labels if label.lower() not in scale]
            raise column.error(
                found.rows_of(*strays),
                f"Most rows hold {listing(usual)}. Correct it, or give every row as a number.",
            )


def _blank_items(
    columns: Sequence[Column], results: Sequence[Floats], findings: list[Finding]
) -> Bools | None:
    """The rows that no model has a value for. Dropping other gaps would hide a model's failures."""
    if all(np.isfinite(values).all() for values in results):
        return None
    blank: Bools = np.logical_and.reduce(np.isnan(results))
    if blank.all():
        raise columns[0].error(blank, "No row has a value. Name another column.")
    for column, values in zip(columns, results, strict=True):
        if np.isinf(values).any():
            raise column.error(np.isinf(values), "A value must be finite. Correct it.")
        if (gaps := np.isnan(values) & ~blank).any():
            raise column.error(gaps, _EVERY_ITEM)
    count, first = int(blank.sum()), columns[0].locate(int(blank.argmax()))
    message = (
        f"Dropped {counted(count, 'row')} with no value; the first is at {first}. "
        "If those are failures, fill them in."
    )
    findings.append(Finding("missing_truth", message, rows=count))
    return blank
