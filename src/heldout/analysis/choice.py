"""Checks the settings, and chooses the metrics to report and the one to rank by."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import get_args

import numpy as np

from heldout.analysis.panel import Panel
from heldout.analysis.thresholds import ThresholdRule, parse_threshold
from heldout.errors import InputError
from heldout.metrics import registry
from heldout.metrics.metric import Metric, Rule
from heldout.predictions import Predictions, Target
from heldout.results import IntervalKind, Settings

FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 100_000

_RANKING_DEFAULTS = {
    "binary": ("auc", "accuracy", "brier"),
    "multiclass": ("accuracy",),
    "regression": ("rmse",),
}
_REMEDIES = {
    "labels": "predicted classes, and a marker has none until --threshold gives it a cut",
    "scores": "scores; name a column of them with --score",
    "probabilities": "probabilities, from 0 to 1; a marker or a label is never squashed into one",
}


def check_share(option: str, share: object, example: float) -> None:
    if not (isinstance(share, Real) and 0 < float(share) < 1):
        raise InputError(f"{option} must lie between 0 and 1, as in {example}, not {share!r}.")


def check_settings(settings: Settings) -> None:
    """Refuse what is wrong whatever the data is."""
    for name in settings.metrics:
        registry.find(name)
    parse_threshold(settings.threshold)
    check_share("--level", settings.level, 0.95)
    if settings.prevalence is not None:
        check_share("--prevalence", settings.prevalence, 0.05)
    if settings.interval not in get_args(IntervalKind):
        kinds = ", ".join(get_args(IntervalKind))
        raise InputError(f"--interval must be one of {kinds}, not {settings.interval!r}.")
    resamples, seed = settings.resamples, settings.seed
    if not (isinstance(resamples, Integral) and FEWEST_RESAMPLES <= resamples <= MOST_RESAMPLES):
        raise InputError(
            f"--resamples must be a whole number from {FEWEST_RESAMPLES} to the limit of "
            f"{MOST_RESAMPLES:,}, not {resamples!r}."
        )
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(f"--seed must be a whole number from 0 to {2**32 - 1:,}, not {seed!r}.")


def check_applicable(settings: Settings, target: Target) -> None:
    """Refuse what does not suit this target."""
    kind = "numbers" if target.task == "regression" else f"{len(target.classes):,} classes"
    for name in settings.metrics:
        metric = registry.find(name)
        if not registry.applies(metric, target.task):
            raise InputError(
                f"The metric {metric.name} does not apply to {target.name!r}, which is read as "
                f"{kind}. Choose another --metric, or set --task."
            )
        if metric.average and target.task == "binary":
            raise InputError(
                f"{metric.name} averages over more than two classes, and {target.name!r} has two. "
                f"Ask for {registry.unaveraged(metric).name} or balanced_accuracy."
            )
        if metric.name == "auc_hand_till" and target.task == "binary":
            raise InputError("With two classes, auc_hand_till is the AUC. Ask for --metric auc.")
    given = {"--threshold": settings.threshold, "--prevalence": settings.prevalence}
    for option, value in given.items():
        if value is not None and target.task != "binary":
            raise InputError(
                f"{option} needs two classes, but {target.name!r} is read as {kind}. Leave it out."
            )


def choose_metrics(settings: Settings, predictions: Predictions, panel: Panel) -> list[Metric]:
    """The metrics to report, in order. With many classes, a two-class one brings its averages."""
    target = predictions.target
    if settings.metrics:
        metrics = [registry.find(name) for name in settings.metrics]
        for metric in metrics:
            if not panel.models(metric):
                raise InputError(f"The metric {metric.name} needs {_REMEDIES[metric.needs]}.")
    else:
        metrics = [
            registry.find(metric.name)
            for metric in registry.DECLARED
            if registry.applies(metric, target.task)
            and panel.models(metric)
            and not (metric.many_class and target.task == "binary")
        ]
    if (
        isinstance(parse_threshold(settings.threshold), ThresholdRule)
        and not predictions.validation
    ):
        metrics = [
            replace(metric, picks_threshold=metric.needs == "labels" and not metric.of_truth)
            for metric in metrics
        ]
    expanded = (each for metric in metrics for each in _expanded(metric, settings, target))
    return list({metric.name: metric for metric in expanded}.values())


def _expanded(metric: Metric, settings: Settings, target: Target) -> Iterator[Metric]:
    if target.task == "multiclass" and metric.many_class_high:
        metric = replace(metric, high=metric.many_class_high)
    if metric.restated and settings.prevalence is not None:
        metric = _restated(metric, settings.prevalence)
    yield metric
    if target.task == "multiclass" and metric.per_class:
        yield from (registry.averaged(metric, average) for average in registry.AVERAGES)


def _restated(metric: Metric, prevalence: float) -> Metric:
    rule: Rule = "padded_log" if metric.rule == "odds" else "padded_logit"
    return replace(
        metric, prevalence=prevalence, rule="known" if metric.of_truth else rule, classic=None
    )


def choose_ranking(
    settings: Settings, target: Target, panel: Panel, metrics: list[Metric]
) -> Metric:
    """The first metric asked for that can rank the models here, else the task's own default."""
    defaults = [registry.find(name) for name in _RANKING_DEFAULTS[target.task]]
    # A default that leaves some models out is a last resort.
    defaults.sort(key=lambda metric: -len(panel.models(metric)))
    candidates = [
        metric
        for metric in (*(metrics if settings.metrics else ()), *defaults)
        if metric.direction and (not metric.per_class or target.task == "binary")
    ]
    for metric in candidates:
        suited = panel.suited_to(metric)
        if any(not np.isnan(suited.value(model, metric)[0]) for model in panel.models(metric)):
            return metric
    return candidates[0]
