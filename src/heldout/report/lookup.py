"""Questions that every kind of report asks of the results."""

from collections.abc import Iterable, Mapping
from math import inf, isnan

from heldout.outcomes import outcome_of
from heldout.records.predictions import BASELINE
from heldout.records.results import Cut, Difference, Estimate, Rank, Results, without_segments

_PER_CLASS_SHORT_SET = ("sensitivity", "precision", "f1", "specificity", "auc")
_OF_RISKS = ("auc", "oe_ratio", "calibration_slope", "brier_scaled", "average_precision")

MOST_LEADERS = 10  # as many as have a colour of their own

# From so many models on, a report gives ranges of ranks. Fitted models' table has less room.
_LEADERBOARD, _FITTED_LEADERBOARD = 5, 8


def overall(estimates: tuple[Estimate, ...]) -> dict[tuple[str, str], Estimate]:
    """By model and metric, the estimates that are for no one class or segment."""
    return {(e.model, e.metric): e for e in without_segments(estimates) if e.class_ is None}


def ranked_estimates(results: Results) -> dict[tuple[str, str], Estimate]:
    """The overall estimates that the ranking rests on."""
    return overall(results.validation or results.estimates)


def scored_models(results: Results) -> list[str]:
    """The models that have held-out estimates, best first."""
    scored = {estimate.model for estimate in results.overall_estimates}
    return [card.model for card in results.models if card.model in scored]


def contenders(results: Results) -> list[str]:
    """The scored models without the baseline, unless it is the only one."""
    models = scored_models(results)
    return [model for model in models if model != BASELINE] or models


def leaders(results: Results) -> list[str]:
    """The contenders that get a curve, a matrix or a column of their own."""
    return contenders(results)[:MOST_LEADERS]


def leaderboard(results: Results) -> tuple[Rank, ...]:
    """The ranges of ranks, where there are too many models to take in pair by pair."""
    fewest = _FITTED_LEADERBOARD if results.scheme else _LEADERBOARD
    return results.ranks if len(results.ranks) >= fewest else ()


def overall_metrics(results: Results) -> list[str]:
    present = {metric for _, metric in overall(results.estimates)}
    return [metric for metric in results.metrics if metric in present]


def short_set(results: Results, most: int) -> list[str]:
    """The ranking metric and a few usual ones, or all that the user asked for."""
    first = results.verdict.metric
    others = [metric for metric in overall_metrics(results) if metric != first]
    if not results.settings.metrics:
        defined = {e.metric for e in overall(results.estimates).values() if not isnan(e.value)}
        outcome = outcome_of(results)
        headline = outcome.headline(_headline(results), results)
        usual = [m for m in headline if m in others and m in defined]
        others = usual[: most - 1]
    return [first, *others] if first in results.metrics else others


def _headline(results: Results) -> tuple[str, ...]:
    if results.procedure.paired:
        return "auc", *results.procedure.paired
    updated = any(card.recalibrates for card in results.models)
    if updated or results.verdict.idle_threshold:
        return _OF_RISKS
    return outcome_of(results).headline_metrics


def per_class_metrics(results: Results, *, short: bool) -> list[str]:
    present = {e.metric for e in results.overall_estimates if e.class_ is not None}
    shown = _PER_CLASS_SHORT_SET if short and not results.settings.metrics else results.metrics
    return [metric for metric in shown if metric in present]


def worst_first(
    results: Results, names: Iterable[str], estimates: Mapping[str | None, Estimate]
) -> list[str]:
    """Segments or classes in the order of their estimates. Those without a value come last."""
    merit = {
        name: -e.value if results.metrics[e.metric].direction == "lower" else e.value
        for name, e in estimates.items()
        if not isnan(e.value)
    }
    return sorted(names, key=lambda name: merit.get(name, inf))


def order_of(results: Results, metric: str) -> str:
    """What to call that order. Where an ideal lies between, neither end is the worst."""
    return "worst first" if results.metrics[metric].direction else "lowest first"


def overall_differences(results: Results, metric: str) -> list[Difference]:
    return [d for d in results.differences if d.metric == metric and d.segment is None]


def differences_from(results: Results, model: str) -> dict[str, Difference]:
    """By rival, `model` minus that rival in the ranking metric."""
    pairs = overall_differences(results, results.verdict.metric)
    own = (d if d.model == model else d.reversed() for d in pairs if model in (d.model, d.versus))
    return {d.versus: d for d in own}


def cut_of(results: Results, model: str) -> Cut | None:
    return next((cut for cut in results.procedure.cuts if cut.model == model), None)


def positive_share(results: Results, *, tested: bool = False) -> float | None:
    if results.positive is None:
        return None
    counts = results.tested_class_counts if tested else results.class_counts
    return counts[results.classes.index(results.positive)] / sum(counts)
