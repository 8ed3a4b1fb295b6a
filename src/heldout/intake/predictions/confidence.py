"""A score that is the probability of the predicted label, whichever class that is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.common.errors import InputError
from heldout.common.labels import evident_positive
from heldout.common.probabilities import ARITHMETIC_SLACK
from heldout.common.vectors import Floats
from heldout.intake.predictions.confidence_search import Spare, is_in_percent, labels_beside
from heldout.intake.predictions.named_models import Given
from heldout.intake.predictions.scores import EVERY_ROW
from heldout.intake.rows import finite_numbers
from heldout.outcomes import outcome_of
from heldout.outcomes.truth import Labels
from heldout.outcomes.truth.classes import same_class
from heldout.records.predictions import Output, Target
from heldout.records.results import Finding
from heldout.tables import Column


def sorted_out(
    scored: Sequence[Given],
    labelled: Sequence[Given],
    truth: Labels,
    classes: Sequence[str],
    asked: object,
    spare: Spare | None,
    findings: list[Finding],
) -> tuple[list[Given], list[Given], dict[str, Column]]:
    """The true scores, the labels, and the confidences in those by model.

    `asked` is the user's positive class, and `spare` gives the table's other columns. Without
    `spare`, no score is taken for a confidence.
    """
    declared = [item for item in scored if item.is_confidence]
    if declared and len(declared) != len(labelled):
        raise InputError(
            "--confidence is the probability of a predicted label, so give one for each "
            "--predicted, in the same order."
        )
    if declared:
        by_model = {item.model: item for item in declared}
        confidences = {
            item.model_name: by_model.get(item.model or "", own).column
            for item, own in zip(labelled, declared, strict=True)
        }
        return [item for item in scored if not item.is_confidence], list(labelled), confidences
    scores, labels, confidences = [], list(labelled), {}
    for item in scored:
        is_single = len(item.columns) == 1 and not item.is_pattern
        given = [each.column for each in labelled]
        if not (spare and is_single) or not (
            found := labels_beside(item, truth, classes, _positive(asked, classes), given, spare)
        ):
            scores.append(item)
            continue
        if not (own := next((each for each in labelled if each.column is found), None)):
            labels.append(own := Given(item.model_name, columns={found.name: found}))
        confidences[own.model_name] = item.column
        message = (
            f"Column {item.column.name!r} is read as the confidence in the label that "
            f"{found.name!r} predicts. Pass --confidence none if it is an ordinary score."
        )
        findings.append(Finding("confidence", message, "note"))
    return scores, labels, confidences


def _positive(asked: object, classes: Sequence[str]) -> int | None:
    if asked is None:
        return evident_positive(classes)
    label = same_class(asked, classes)
    return None if label is None else classes.index(label)


def confidences_in(column: Column) -> Floats:
    values = finite_numbers(column, EVERY_ROW).astype(np.float64)
    if is_in_percent(values):
        values /= 100
    if (outside := (values < -ARITHMETIC_SLACK) | (values > 1 + ARITHMETIC_SLACK)).any():
        raise column.error(outside, "A confidence is a probability, from 0 to 1 or in percent.")
    return values


def with_confidence(
    output: Output, column: Column, target: Target, findings: list[Finding]
) -> Output:
    """Of two classes, the one that was not predicted has the rest of the probability."""
    values = confidences_in(column)
    if not outcome_of(target).has_one_risk:
        message = (
            f"Column {column.name!r} says nothing of the classes that were not predicted, so only "
            "the labels are assessed. AUC and calibration need a probability for each class."
        )
        findings.append(Finding("confidence", message, "note"))
        return output
    # Rounded, so that 1 - 0.9 ties with a confidence of 0.1.
    scores = np.where(output.labels == target.positive, values, (1 - values).round(15))
    return replace(output, scores=scores.clip(0, 1), is_probability=True)
