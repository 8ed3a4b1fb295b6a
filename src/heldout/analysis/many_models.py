"""Keeps the cost of many models in bounds: their pairs, and their figures in many segments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from heldout.common.errors import InputError
from heldout.metrics.metric import Metric
from heldout.metrics.registry import OF_CALIBRATION
from heldout.outcomes import outcome_of
from heldout.records.predictions import MOST_MODELS, Predictions
from heldout.records.results import Finding

MOST_PAIRS = 2_000_000  # in all the segments together
MOST_IN_EVERY_METRIC = 50
MOST_PAIRS_LISTED = 10_000  # in all the segments together
MOST_IN_FULL = 10_000  # models times segments
_FEW = 3  # so few have no more pairs than models


def _sizes(predictions: Predictions) -> tuple[int, int, int]:
    """The models, the segments, and the pairs in all of those."""
    models = len(predictions.test.outputs)
    segments = sum(len(by.labels) for by in predictions.rows.by)
    return models, segments, models * (models - 1) // 2 * segments


def check_size(predictions: Predictions) -> None:
    models, segments, pairs = _sizes(predictions)
    if models > MOST_MODELS:
        raise InputError(
            f"There are {models:,} models, and the limit is {MOST_MODELS:,}. Score fewer at a time."
        )
    if pairs > MOST_PAIRS:
        raise InputError(
            f"{models:,} models in {segments:,} segments pass the limit of {MOST_PAIRS:,} pairs. "
            "Score fewer models, or give a coarser --by."
        )


def crowds_pairs(predictions: Predictions) -> bool:
    return len(predictions.test.outputs) > MOST_IN_EVERY_METRIC


def crowds_segments(predictions: Predictions) -> bool:
    """Whether the segments have too many pairs to list them all."""
    models, _, pairs = _sizes(predictions)
    return models > _FEW and pairs > MOST_PAIRS_LISTED


def of_segments(
    predictions: Predictions, metrics: Sequence[Metric], ranked_by: Metric
) -> list[Metric]:
    """Of the default metrics, those that the segments get: all, or else the main ones."""
    models, segments, _ = _sizes(predictions)
    kept = sparing_pairs(metrics, ranked_by) if crowds_segments(predictions) else list(metrics)
    if models * segments <= MOST_IN_FULL:
        return kept
    main = {ranked_by.name, *outcome_of(predictions.target).headline_metrics, *OF_CALIBRATION}
    return [metric for metric in kept if metric.name in main]


def sparing_pairs(metrics: Sequence[Metric], ranked_by: Metric) -> list[Metric]:
    """The metrics, with pairs to be compared only in those that the verdict reads."""
    trades = ranked_by.needs == "labels"  # better scores can be cut to match any rival's errors
    return [
        metric
        if metric.name == ranked_by.name or (trades and metric.declared.kind_of_error)
        else replace(metric, in_pairs=False)
        for metric in metrics
    ]


def findings(
    predictions: Predictions, metrics: Sequence[Metric], in_segments: Sequence[Metric]
) -> Iterator[Finding]:
    def spared(metrics: Sequence[Metric]) -> str:
        compared = ", ".join(metric.label for metric in metrics if metric.in_pairs)
        return compared * any(metric.direction and not metric.in_pairs for metric in metrics)

    if only := spared(metrics):
        yield Finding(
            "many_models",
            f"Of more than {MOST_IN_EVERY_METRIC} models, pairs are compared only in {only}. "
            "Name any other with --metric.",
            "note",
        )
    if len(in_segments) < len(metrics):
        yield Finding(
            "many_segments",
            f"Models times segments come to over {MOST_IN_FULL:,}, so segments get only "
            f"{', '.join(metric.label for metric in in_segments)}. Name any other with --metric.",
            "note",
        )
    if crowds_segments(predictions):
        only = spared(in_segments)
        yield Finding(
            "many_pairs",
            f"The segments have over {MOST_PAIRS_LISTED:,} pairs of models, so they list only "
            f"those of the first model{only and f', in {only}'}. The p-values allow for all the "
            "pairs, and --require can ask for any.",
            "note",
        )
