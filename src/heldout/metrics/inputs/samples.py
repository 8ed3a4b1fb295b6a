"""From a call's arguments to the sample that its metric needs."""

import math
from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.probabilities import near_one
from heldout.common.vectors import Array, Floats, check_paired
from heldout.metrics.inputs.arrays import (
    as_numbers,
    as_vector,
    check_finite,
    code_labels,
    finite_numbers,
)
from heldout.metrics.inputs.call_classes import Classes, of_labels, of_scores
from heldout.metrics.metric import Metric
from heldout.tallies.confusion import DEFAULT_THRESHOLD, at_or_above
from heldout.tallies.pools import Pools
from heldout.tallies.ranking_ledger import RankingLedger
from heldout.tallies.sample import Sample, unit_of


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
    truth, prediction = as_vector(truth, "truth"), as_vector(prediction, "prediction")
    if truth.ndim != 1 or prediction.ndim > 2 or not len(truth):
        raise InputError(f"truth must be a vector with some rows, not of shape {truth.shape}.")
    if not (threshold is None or (isinstance(threshold, Real) and math.isfinite(threshold))):
        raise InputError(
            f"threshold= must be a number, not {threshold!r}. heldout.score takes rules."
        )
    if metric.needs == "values":
        if prediction.ndim != 1:
            raise InputError(f"{metric.name} needs one predicted number a row.")
        truth = finite_numbers(truth, "truth").astype(float, copy=False)
        return _weighted(truth, finite_numbers(prediction, "prediction"), 0, weight)
    true = code_labels(truth, "truth")
    if metric.needs == "labels" and threshold is None and not _are_scores(prediction):
        predicted = code_labels(prediction, "prediction")
        found, true, predicted = of_labels(metric, true, predicted, positive, classes)
        return _weighted(found.recoded(true), found.recoded(predicted), found.count, weight)
    found = of_scores(metric, true, prediction.shape, columns, positive, classes)
    is_one_ranking = metric.ledger is RankingLedger and not metric.average and prediction.ndim == 1
    if is_one_ranking and weight is None:
        # Ranking finds the distinct scores anyway, and checking those spares a pass over all.
        scores = _as_needed(metric, as_numbers(prediction, "prediction"), found, threshold)
        check = partial(check_finite, scores, "prediction")
        return Sample(found.recoded(true), scores, 2, Pools.single(len(scores)), check=check)
    needed = _as_needed(metric, finite_numbers(prediction, "prediction"), found, threshold)
    return _weighted(found.recoded(true), needed, found.count, weight)


def _weighted(truth: Array, prediction: Array, classes: int, weight: Any) -> Sample:
    """The sample, without its rows of weight zero."""
    if weight is not None:
        weight = finite_numbers(as_vector(weight, "weight"), "weight").astype(float, copy=False)
        if weight.ndim != 1 or weight.min() < 0 or weight.max() == 0:
            raise InputError("weight must be a vector of numbers from 0 up, not all zero.")
        if weight.min() == 0:
            truth, prediction, weight = (each[weight > 0] for each in (truth, prediction, weight))
        weight = weight / unit_of(weight)
    return Sample(truth, prediction, classes, Pools.single(len(truth)), weight)


def _are_scores(prediction: Array) -> bool:
    if prediction.ndim == 2:
        return True
    return prediction.dtype.kind == "f" and bool((prediction != np.rint(prediction)).any())


def _as_needed(metric: Metric, scores: Floats, classes: Classes, threshold: float | None) -> Array:
    """The labels that the scores imply, or the scores of the classes that the metric is about."""
    names, event = classes.names, classes.event
    if scores.ndim == 1 and event is None:
        raise InputError(f"truth has {len(names)} classes, so prediction needs a column for each.")
    if metric.needs == "probabilities" or (metric.needs == "labels" and threshold is None):
        _check_probabilities(scores, metric)
    if metric.needs == "labels" and len(names) > 2:
        if threshold is not None:
            raise InputError(f"threshold= needs two classes, but truth has {len(names)}.")
        return classes.recoded((scores.argmax(1), names))
    if scores.ndim == 2 and (event is not None or len(names) == 2):
        scores = np.ascontiguousarray(scores[:, 1 if event is None else names.index(event)])
    if metric.needs == "labels":
        return at_or_above(scores, DEFAULT_THRESHOLD if threshold is None else threshold)
    return np.stack([1 - scores, scores], axis=1) if metric.average and scores.ndim == 1 else scores


def _check_probabilities(scores: Floats, metric: Metric) -> None:
    if metric.needs == "labels" and scores.ndim == 2 and scores.shape[1] > 2:
        return  # the highest score wins on any scale
    if scores.min() < 0 or scores.max() > 1:
        remedy = "Give threshold= to cut a marker." if metric.needs == "labels" else ""
        raise InputError(
            f"{metric.name} needs probabilities, but prediction runs from {scores.min():g} to "
            f"{scores.max():g}. {remedy}".strip()
        )
    if scores.ndim == 2 and not near_one(scores.sum(1), scores.shape[1]).all():
        raise InputError("Each row of class probabilities must sum to 1, beyond rounding.")
