"""Checks the numbers that a model gave, and tells probabilities from other markers."""

from collections.abc import Sequence

import numpy as np

from heldout.common.probabilities import ARITHMETIC_SLACK, near_one
from heldout.common.vectors import Floats, are_zeros_and_ones
from heldout.intake.rows import finite_numbers
from heldout.records.predictions import Output
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.numbers import numbers

AS_LABELS = "If it holds predicted labels, pass it as --predicted."
EVERY_ROW = (
    "Every row with a truth needs a finite prediction, so that models are compared on the same "
    "rows. Fill these in, or leave their rows out with --drop-missing."
)


def vector_output(column: Column, findings: list[Finding], *, of_negative: bool = False) -> Output:
    """Two classes, from the score of the positive class or the probability of the negative."""
    values = numbers(column, AS_LABELS)
    low, high = float(values.min()), float(values.max())
    if not (np.isfinite(low) and np.isfinite(high)):
        raise column.error(~np.isfinite(values), EVERY_ROW)
    is_probability = low >= -ARITHMETIC_SLACK and high <= 1 + ARITHMETIC_SLACK
    if is_probability and (low < 0 or high > 1):
        values = values.clip(0, 1)
    if (low, high) == (0, 1) and are_zeros_and_ones(values):
        message = (
            f"Column {column.name!r} holds only 0 and 1, so its AUC is that of one threshold. "
            f"{AS_LABELS} The model's probabilities would tell more."
        )
        findings.append(Finding("labels_as_scores", message, "note"))
    if not of_negative:
        return Output(values, is_probability=is_probability)
    how = "one minus it" if is_probability else "it with its sign reversed"
    message = f"Column {column.name!r} is named after the negative class, so the score is {how}."
    findings.append(Finding("negative_score", message, "note"))
    return Output(int(is_probability) - values.astype(np.float64), is_probability=is_probability)


def class_output(
    columns: Sequence[Column], positive: int | None, findings: list[Finding]
) -> Output:
    """From a column for each class, in the order of the classes."""
    vectors = [finite_numbers(column, EVERY_ROW) for column in columns]
    totals = _totals(vectors)
    adds_up = near_one(totals, len(vectors))
    outside = [(values < -ARITHMETIC_SLACK) | (values > 1 + ARITHMETIC_SLACK) for values in vectors]
    # Logits and margins have negative values; percentages and votes are probabilities gone wrong.
    is_marker = np.any(outside, axis=0).mean() > 0.5 and min(v.min() for v in vectors) < 0
    if not is_marker:
        for column, wrong in zip(columns, outside, strict=True):
            if wrong.any():
                raise column.error(wrong, "Class probabilities must lie from 0 to 1, and sum to 1.")
        if not adds_up.all():
            raise columns[0].error(
                ~adds_up,
                f"The class probabilities of that row sum to {totals[~adds_up][0]:.4g}, not 1. "
                "Correct them, or list every class with --classes if one's column was left out.",
            )
    if positive is None:
        matrix = np.column_stack(vectors)
        return Output(matrix if is_marker else matrix.clip(0, 1, out=matrix), None, not is_marker)
    if is_marker:
        # Of two logits, only the difference ranks the rows.
        return Output(vectors[positive].astype(np.float64) - vectors[1 - positive])
    return vector_output(columns[positive], findings)


def mostly_sum_to_one(columns: Sequence[Column]) -> bool:
    totals = _totals([numbers(column) for column in columns])
    return bool(near_one(totals, len(columns)).mean() > 0.5)


def _totals(vectors: Sequence[Floats]) -> Floats:
    totals = np.zeros(len(vectors[0]))
    with np.errstate(invalid="ignore", over="ignore"):
        for values in vectors:
            totals += values
    return totals
