"""Refuses settings that are wrong, or that do not suit the target."""

from collections.abc import Iterable, Sequence
from typing import get_args

from heldout.common.errors import InputError
from heldout.common.keywords import check_count, check_share
from heldout.common.phrases import first_few
from heldout.metrics import asking
from heldout.metrics.metric import Metric
from heldout.outcomes import outcome_of
from heldout.records.predictions import Target
from heldout.records.results import IntervalKind, Settings

FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 100_000


def check_settings(settings: Settings) -> None:
    """Refuse what is wrong whatever the data is."""
    _ = settings.thresholds  # parsing refuses what it cannot read
    check_share("--level", settings.level, 0.95)
    if settings.prevalence is not None:
        check_share("--prevalence", settings.prevalence, 0.05)
    if settings.interval not in get_args(IntervalKind):
        kinds = ", ".join(get_args(IntervalKind))
        raise InputError(f"--interval must be one of {kinds}, not {settings.interval!r}.")
    check_count("--resamples", settings.resamples, FEWEST_RESAMPLES, MOST_RESAMPLES)
    check_count("--seed", settings.seed, 0, 2**32 - 1)


def check_named_models(settings: Settings, scored: Iterable[str]) -> None:
    """`scored` holds the models that have scores to cut."""
    scored = list(scored)
    for model in settings.threshold_by_model:
        if model is not None and model not in scored:
            raise InputError(
                f"--threshold names {model!r}, but the models with scores are: "
                f"{first_few(scored, 20) or 'none'}. Write MODEL=RULE, or a floor as in "
                "'sensitivity>=0.9'."
            )


def metrics_named(settings: Settings) -> tuple[Metric, ...]:
    """The settings record only the names. From here on the metrics travel as objects."""
    return asking.resolve(settings.metrics, settings)


def check_applicable(settings: Settings, target: Target, asked: Sequence[Metric]) -> None:
    """Refuse what does not suit this target."""
    outcome = outcome_of(target)
    for metric in map(outcome.computed_as, asked):
        outcome.check_metric(metric)
        if metric.declared.own and settings.prevalence is not None:
            raise InputError(
                f"--prevalence cannot restate the metric {metric.name}, which is not built in. "
                "Leave one of them out, or reweight the classes with --weight."
            )
    unsuited = {
        "--threshold": settings.threshold is not None and not outcome.takes_threshold,
        "--cuts": bool(settings.cuts) and not outcome.takes_prevalence,
        "--prevalence": settings.prevalence is not None and not outcome.takes_prevalence,
    }
    for option, is_unsuited in unsuited.items():
        if is_unsuited:
            raise outcome.needs_two_classes(option)
