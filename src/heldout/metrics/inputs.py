"""Reads the two vectors of a direct call into a sample, as cheaply as their types allow."""

import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from heldout.errors import InputError
from heldout.labels import (
    MOST_CLASSES,
    NEGATIVE_LABELS,
    class_order,
    evident_positive,
    is_number,
    label_key,
)
from heldout.metrics.metric import Metric
from heldout.tallies.confusion import DEFAULT_THRESHOLD, at_or_above
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Sample
from heldout.vectors import Array, Floats, check_paired

_ROUNDING_OF_A_CLASS = 0.005  # of a probability written with two decimals


def read_sample(
    metric: Metric,
    truth: Any,
    prediction: Any,
    weight: Any,
    positive: Any,
    classes: Sequence[Any] | None,
    threshold: float | None,
) -> Sample:
    given = {"truth": truth, "prediction": prediction, "weight": weight}
    try:
        check_paired({name: vector for name, vector in given.items() if vector is not None})
    except TypeError:
        raise InputError("truth, prediction and weight must each have one value a row.") from None
    columns = getattr(prediction, "columns", None)
    truth, prediction = _vector(truth), _vector(prediction)
    if truth.ndim != 1 or prediction.ndim > 2 or not len(truth):
        raise InputError(f"truth must be a vector with some rows, not of shape {truth.shape}.")
    if not (threshold is None or (isinstance(threshold, Real) and math.isfinite(threshold))):
        raise InputError(
            f"threshold= must be a number, not {threshold!r}. heldout.score takes rules."
        )
    if metric.needs == "values":
        if prediction.ndim != 1:
            raise InputError(f"{metric.name} needs one predicted number a row.")
        truth, prediction = (
            _numbers(truth, "truth").astype(float),
            _numbers(prediction, "prediction"),
        )
        count = 0
    else:
        truth, prediction, count = _classified(
            metric, truth, prediction, positive, classes, threshold, columns
        )
    if weight is not None:
        weight = _numbers(_vector(weight), "weight").astype(np.float64, copy=False)
        if weight.ndim != 1 or weight.min() < 0 or weight.max() == 0:
            raise InputError("weight must be a vector of numbers from 0 up, not all zero.")
        if weight.min() == 0:
            truth, prediction, weight = (each[weight > 0] for each in (truth, prediction, weight))
    return Sample(truth, prediction, count, Pools.single(len(truth)), weight)


def _vector(values: Any) -> Array:
    array = np.asarray(values)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _numbers(values: Array, name: str) -> Floats:
    try:
        numbers = values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, with none missing.") from None
    finite = np.isfinite(numbers)
    if not finite.all():
        rows = np.unique(np.nonzero(~finite)[0])[:5].tolist()
        raise InputError(f"{name} is missing or infinite at positions {rows}. Mend or drop those.")
    return np.ascontiguousarray(numbers)


def _coded(labels: Array, name: str) -> tuple[Array, list[str]]:
    """Codes, and the label that each stands for, sorted as scikit-learn sorts them."""
    if labels.dtype.kind == "b":
        return np.ascontiguousarray(labels).view(np.int8), ["false", "true"]
    if labels.dtype.kind in "iu" and 0 <= np.bitwise_or.reduce(labels) <= 1:
        return np.ascontiguousarray(labels, dtype=np.int8), ["0", "1"]
    if labels.dtype.kind == "f" and ((ones := labels == 1) | (labels == 0)).all():
        return ones.view(np.int8), ["0", "1"]
    codes: Array
    if labels.dtype.kind == "O":
        seen: dict[Any, int] = {}
        codes = np.fromiter((seen.setdefault(label, len(seen)) for label in labels), np.intp)
        distinct = sorted(seen, key=float if all(isinstance(x, Real) for x in seen) else str)
        codes = np.argsort([seen[label] for label in distinct])[codes]
    else:
        ordered = np.unique(labels)
        codes, distinct = ordered.searchsorted(labels), ordered.tolist()
    if len(distinct) > MOST_CLASSES:
        raise InputError(
            f"{name} has {len(distinct):,} classes, past the limit of {MOST_CLASSES:,}."
        )
    if any(not isinstance(each, str) and str(each) in ("None", "nan", "<NA>") for each in distinct):
        raise InputError(f"{name} has missing labels. Drop those rows, or use heldout.score.")
    return codes, [label_key(label) for label in distinct]


def _classified(
    metric: Metric,
    truth: Array,
    prediction: Array,
    positive: Any,
    classes: Sequence[Any] | None,
    threshold: float | None,
    columns: Any,
) -> tuple[Array, Array, int]:
    coded = [_coded(truth, "truth")]
    as_labels = metric.needs == "labels" and threshold is None and not _are_scores(prediction)
    if as_labels:
        coded.append(_coded(prediction, "prediction"))
        coded = _reconciled(coded)
    if classes is None and prediction.ndim == 2:
        classes = _column_classes(columns, list(dict.fromkeys(coded[0][1])))
    names = _class_names(coded, classes)
    if as_labels and classes is None:
        _check_are_labels(*(own for _, own in coded))
    if prediction.ndim == 2 and prediction.shape[1] != len(names):
        raise InputError(
            f"prediction has {prediction.shape[1]} columns, but truth has {len(names)} classes. "
            "List the columns' classes in classes=."
        )
    if metric.many_class and metric.needs == "scores" and len(names) <= 2:
        raise InputError(f"With two classes, {metric.name} is the AUC. Use heldout.metrics.auc.")
    needs_positive = (metric.two_class and not metric.average) or (
        prediction.ndim == 1 and not as_labels
    )
    event = _positive(names, positive, required=needs_positive and len(names) <= 2)
    if positive is None and prediction.ndim == 1 and not as_labels and len(names) == 2:
        _check_sorts_last(event, coded[0][1])
    binary = event is not None and (len(names) <= 2 or (metric.two_class and not metric.average))
    place = {name: int(name == event) if binary else code for code, name in enumerate(names)}
    truth, *labels = (_recoded(codes, [place[name] for name in own]) for codes, own in coded)
    count = 2 if binary else max(len(names), 2)
    if as_labels:
        return truth, labels[0], count
    scores = _numbers(prediction, "prediction")
    if scores.ndim == 1 and not binary:
        raise InputError(f"truth has {len(names)} classes, so prediction needs a column for each.")
    if metric.needs == "probabilities" or (metric.needs == "labels" and threshold is None):
        _check_probabilities(scores, metric)
    if metric.needs == "labels" and len(names) > 2:
        if threshold is not None:
            raise InputError(f"threshold= needs two classes, but truth has {len(names)}.")
        return truth, _recoded(scores.argmax(1), list(place.values())), count
    if scores.ndim == 2 and (binary or len(names) == 2):
        scores = np.ascontiguousarray(scores[:, 1 if event is None else names.index(event)])
    if metric.needs == "labels":
        cut = DEFAULT_THRESHOLD if threshold is None else threshold
        return truth, at_or_above(scores, cut), count
    if metric.average and scores.ndim == 1:
        scores = np.stack([1 - scores, scores], axis=1)
    return truth, scores, count


def _are_scores(prediction: Array) -> bool:
    if prediction.ndim == 2:
        return True
    return prediction.dtype.kind == "f" and bool((prediction != np.rint(prediction)).any())


def _reconciled(coded: list[tuple[Array, list[str]]]) -> list[tuple[Array, list[str]]]:
    """`p > 0.5` predicts the labels 0 and 1, and a vector of ones among 1 and 2 brings no 0."""
    (truth, names), (prediction, predicted) = coded
    if {tuple(names), tuple(predicted)} <= {("0", "1"), ("false", "true")}:
        return [(truth, names), (prediction, names)]
    return [
        (codes - codes, [own[codes[0]]]) if codes.min() == codes.max() else (codes, own)
        for codes, own in coded
    ]


def _check_are_labels(true: list[str], predicted: list[str]) -> None:
    """A rating from 1 to 5 must not pass for predictions of the classes 0 and 1."""
    strays = [label for label in predicted if label not in true]
    rating = len(true) <= 2 and len(strays) > 1 and all(map(is_number, strays))
    if rating or (len(strays) == len(predicted) and len({*true, *predicted}) > 2):
        raise InputError(
            f"prediction has labels that truth lacks: {', '.join(strays[:5])}. If they are scores, "
            "give threshold=; if they are classes, list all the classes in classes=."
        )


def _check_sorts_last(event: str | None, labels: list[str]) -> None:
    if event != labels[-1]:
        raise InputError(
            f"{event!r} looks positive, but scikit-learn gives the scores of {labels[-1]!r}, which "
            "sorts last. Say whose they are with positive=, or in make_scorer with pos_label=."
        )


def _column_classes(columns: Any, labels: list[str]) -> list[str]:
    """Columns named as `yes` or `p_yes` are those classes'; others are in the labels' order."""
    names = [] if columns is None else [str(column) for column in columns]
    for pattern in ("", r"^[^\W_]*[\W_]+", r"^.*[\W_]"):
        named = [label_key(re.sub(pattern, "", name)) for name in names]
        if set(labels) <= set(named):
            return named
    return labels


def _class_names(coded: list[tuple[Array, list[str]]], classes: Sequence[Any] | None) -> list[str]:
    seen = {name for _, names in coded for name in names}
    if classes is None:
        return class_order(seen)
    names = [label_key(label) for label in classes]
    if stray := sorted(seen - set(names)):
        raise InputError(f"classes= does not list {', '.join(stray)}. List every class.")
    return names


def _positive(names: list[str], positive: Any, required: bool) -> str | None:
    if positive is not None:
        label = label_key(positive)
        twin = {"1": "true", "0": "false", "true": "1", "false": "0"}.get(label)
        if label in names or twin in names:
            return label if label in names else twin
        if len(names) == 1 and names[0].lower() != label.lower():
            return label
        raise InputError(f"positive={positive!r} is not among the labels: {', '.join(names)}.")
    if not required:
        return None
    if (found := evident_positive(names)) is not None:
        return names[found]
    if len(names) == 1 and names[0].lower() in NEGATIVE_LABELS:
        return "positive"
    raise InputError(f"Which of {', '.join(names)} is the positive class? Say so with positive=.")


def _recoded(codes: Array, places: list[int]) -> Array:
    if places == [0, 1] and codes.dtype == np.int8:
        return codes
    return np.array(places, dtype=np.int8 if max(places) < 128 else np.int16)[codes]


def _check_probabilities(scores: Floats, metric: Metric) -> None:
    if metric.needs == "labels" and scores.ndim == 2 and scores.shape[1] > 2:
        return  # the highest score wins on any scale
    if scores.min() < 0 or scores.max() > 1:
        remedy = "Give threshold= to cut a marker." if metric.needs == "labels" else ""
        raise InputError(
            f"{metric.name} needs probabilities, but prediction runs from {scores.min():g} to "
            f"{scores.max():g}. {remedy}".strip()
        )
    if (
        scores.ndim == 2
        and np.abs(scores.sum(1) - 1).max() > _ROUNDING_OF_A_CLASS * scores.shape[1]
    ):
        raise InputError("Each row of class probabilities must sum to 1, beyond rounding.")
