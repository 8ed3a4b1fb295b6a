"""Tells whether a score is really a confidence, and in which column's labels."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from heldout.common.class_columns import class_sets
from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.common.probabilities import ARITHMETIC_SLACK
from heldout.common.vectors import Array, Floats, Ints
from heldout.intake.predictions.class_outputs import class_codes_in
from heldout.intake.predictions.named_models import Given
from heldout.intake.predictions.scores import AS_LABELS
from heldout.outcomes.truth import Labels
from heldout.tables import Column
from heldout.tables.categories import has_more_values, identities
from heldout.tables.column import listing
from heldout.tables.numbers import numbers

_PREDICTION = re.compile(r"pred|label|y_?hat", re.IGNORECASE)
_ROUNDING = 0.005
# In standard errors.
_CLEAR = 3.0
_SUGGESTIVE = 1.5
_LOWEST_THRESHOLD = 0.02
_FEWEST_OF_A_LABEL = 5

# Gives the table's other columns whose names pass a test.
Spare: TypeAlias = Callable[[Callable[[str], object]], Iterable[Column]]


@dataclass(frozen=True)
class _Candidate:
    column: Column
    is_named: bool  # as a prediction, by the user or by its heading
    is_sure: bool


def is_in_percent(confidences: Floats) -> bool:
    return bool(confidences.min() > 1 + ARITHMETIC_SLACK and confidences.max() <= 100)


def labels_beside(
    item: Given,
    truth: Labels,
    classes: Sequence[str],
    positive: int | None,
    given: Sequence[Column],
    spare: Spare,
) -> Column | None:
    """The predicted labels that a score is the confidence in, if it is one. Asks when unsure."""
    scores = numbers(item.column, AS_LABELS)
    if in_percent := is_in_percent(scores):
        scores = scores / 100
    # The likeliest of k classes has a probability of 1/k or more.
    of_likeliest = scores.min() >= 1 / len(classes) - _ROUNDING
    may_be_cut = len(classes) == 2 and scores.min() >= _LOWEST_THRESHOLD
    if not ((of_likeliest or may_be_cut) and scores.max() <= 1 + ARITHMETIC_SLACK):
        return None
    if class_sets([item.column.name], classes):
        return None
    codes = truth.found.in_order(classes)
    columns = [(each, True) for each in given] + [
        (each, bool(_PREDICTION.search(each.name)))
        for each in spare(bool if of_likeliest else _PREDICTION.search)
        if all(each.name != other.name for other in given)
    ]
    found = [
        candidate
        for column, is_named in columns
        if not (column.is_nested or has_more_values(column, 2 * len(classes)))
        if of_likeliest or _is_cut_elsewhere(scores, identities(column))
        # Many a marker lies from 50 to 100, so there a column's name alone is no evidence.
        if (is_named and len(classes) == 2) or not in_percent
        if (
            candidate := _judged(
                column, is_named and not in_percent, scores, codes, classes, positive
            )
        )
    ]
    if not found:
        return None
    name = item.name or item.column.name

    def rank(each: _Candidate) -> tuple[bool, int, bool]:
        """Of `a_label` and `b_label`, the first goes with `a_score`."""
        words, own = (set(re.split(r"[\W_]+", text)) for text in (each.column.name, name))
        return each.is_named, len(words & own), each.is_sure

    highest = max(map(rank, found))
    best = [each for each in found if rank(each) == highest]
    if len(best) == 1 and best[0].is_sure:
        return best[0].column
    raise InputError(
        f"Column {name!r} may be the confidence in the labels "
        f"of {listing(each.column.name for each in best)}. If so, pass "
        f"{repeated_option('--predicted', [best[0].column.name])} "
        f"{repeated_option('--confidence', [name])} in place of --score. If it is the score of one "
        "class, add --confidence none."
    )


def _judged(
    column: Column,
    is_named: bool,
    scores: Floats,
    truth: Ints,
    classes: Sequence[str],
    positive: int | None,
) -> _Candidate | None:
    """None if the column is no prediction, or if the score is clearly no confidence in it."""
    codes = class_codes_in(column, classes)
    labels, are_classes = identities(column) if codes is None else codes, codes is not None
    groups = [labels == code for code in np.unique(labels)]
    right = labels == truth
    may_copy_truth = bool(right.all())
    if len(classes) > 2:
        is_prediction = are_classes and (is_named or _agreement(labels, truth) > _CLEAR)
        return _Candidate(column, is_named, not may_copy_truth) if is_prediction else None
    if len(groups) == 1:  # where every label is positive, the two readings are the same
        if not (are_classes and is_named) or positive in (None, labels[0]):
            return None
    elif _is_cut(scores, groups):
        return None
    if not are_classes:
        # Without knowing which label is which class, a confidence shows in opposite slopes.
        rises = [_rise(scores[rows], truth[rows]) for rows in groups]
        is_one_way = min(rises) > _SUGGESTIVE or max(rises) < -_SUGGESTIVE
        is_prediction = is_named and len(groups) == 2 and abs(_rise(groups[0], truth)) > _CLEAR
        return _Candidate(column, True, False) if is_prediction and not is_one_way else None
    # A confidence rises with being right under both labels. A class's score falls under one.
    weakest = min(_rise(scores[rows], right[rows]) for rows in groups)
    if is_named:
        is_sure = weakest > -_SUGGESTIVE and not may_copy_truth
        return _Candidate(column, True, is_sure) if weakest > -_CLEAR else None
    if weakest <= 0 or _agreement(labels, truth) < _CLEAR:
        return None
    return _Candidate(column, False, weakest > _SUGGESTIVE)


def _is_cut(scores: Floats, groups: Sequence[Array]) -> bool:
    """Whether the labels are those that a threshold on the scores gives."""
    one, other = scores[groups[0]], scores[groups[1]]
    return bool(np.ptp(scores) > 0 and (one.max() <= other.min() or other.max() <= one.min()))


def _is_cut_elsewhere(scores: Floats, labels: Ints) -> bool:
    """With a threshold t, the confidence in one label starts at t, and in the other at 1 - t."""
    codes, sizes = np.unique(labels, return_counts=True)
    if len(codes) != 2 or sizes.min() < _FEWEST_OF_A_LABEL:
        return False
    return bool(sum(scores[labels == code].min() for code in codes) >= 1 - 2 * _ROUNDING)


def _rise(values: Array, outcome: Array) -> float:
    """A correlation, in its standard errors. 0 if either never varies."""
    if values.min() == values.max() or outcome.min() == outcome.max():
        return 0.0
    return float(np.corrcoef(values, outcome)[0, 1] * np.sqrt(len(values)))


def _agreement(labels: Ints, truth: Ints) -> float:
    """How far the labels are right beyond chance, in standard errors."""
    size = int(max(labels.max(), truth.max())) + 1
    shares = [np.bincount(codes, minlength=size) / len(codes) for codes in (labels, truth)]
    chance = float(shares[0] @ shares[1])
    error = np.sqrt(chance * (1 - chance) / len(truth))
    return float((np.mean(labels == truth) - chance) / error) if error else 0.0
