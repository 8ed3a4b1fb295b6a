"""The record of what was really done, taken from the work itself and not from what was asked."""

from collections.abc import Iterable, Sequence
from math import isnan

from heldout.analysis.estimation import notes
from heldout.analysis.estimation.assessment import Assessment
from heldout.metrics.metric import Metric
from heldout.outcomes import outcome_of
from heldout.records.predictions import Predictions
from heldout.records.results import Cut, Difference, Finding, Procedure, Results

# The codes of the findings that left rows out.
_DROPPING = ("missing_truth", "missing_prediction", "zero_weight", "shared_test_rows")
_OF_A_TEST = ("sensitivity", "specificity", "precision", "npv")
_MOST_TESTS = 3


def record(
    results: Results,
    predictions: Predictions,
    overall: Assessment,
    metrics: Sequence[Metric],
    cuts: tuple[Cut, ...],
) -> Procedure:
    """`overall` is the assessment that the ranking rests on."""
    settings, design, layout = results.settings, predictions.design, overall.panel.layout
    suffix = notes.allowing_for(layout)
    intervals = _by_method(
        (each.method.removesuffix(suffix), each.metric)
        for each in results.overall_estimates
        if each.method
    )
    compared = _compared(results)
    paired = _paired(results, cuts)
    shown = (*compared, *paired)
    tested = [d for d in results.differences if d.segment is None and d.metric in shown]
    ranged = {metric for served in intervals.values() for metric in served}
    return Procedure(
        dropped=_dropped(predictions.findings),
        estimator=design.estimator if design.is_blended else None,
        split_seed=design.seed,
        seed=settings.seed,
        cuts=cuts,
        prevalence=settings.prevalence,
        restated=tuple(metric.name for metric in metrics if metric.prevalence is not None),
        level=settings.level,
        intervals=intervals,
        allowances=notes.allowances(layout) if intervals else (),
        widened=tuple(name for name in results.metrics if name in overall.widened & ranged),
        resamples=overall.resamples,
        compared=compared,
        paired=paired,
        tests=_by_method((each.test, each.metric) for each in tested if each.test),
        pairs=_pairs(overall.differences, results.verdict.metric),
    )


def _dropped(findings: Sequence[Finding]) -> dict[str, int | None]:
    """A test file has findings of its own."""
    dropped: dict[str, int | None] = {}
    for each in findings:
        if each.code in _DROPPING:
            dropped[each.code] = each.rows and each.rows + (dropped.get(each.code) or 0)
    return dropped


def _compared(results: Results) -> tuple[str, ...]:
    """The ranking metric, then those that the user named or that the verdict brings up."""
    verdict = results.verdict
    others = results.metrics if results.settings.metrics else (d.metric for d in verdict.trade_offs)
    present = {each.metric for each in results.differences}
    return tuple(name for name in dict.fromkeys([verdict.metric, *others]) if name in present)


def _paired(results: Results, cuts: Sequence[Cut]) -> tuple[str, ...]:
    """A few given two-class tests, unless all are probabilities cut at the default."""
    if results.scheme or results.settings.metrics or not outcome_of(results).takes_threshold:
        return ()
    by_default = sum(cut.how == "default" for cut in cuts)
    if not by_default < len(results.models) <= _MOST_TESTS:
        return ()
    present = {each.metric for each in results.differences}
    return tuple(name for name in _OF_A_TEST if name in present)


def _by_method(uses: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    served: dict[str, list[str]] = {}
    for method, metric in dict.fromkeys(uses):
        served.setdefault(method, []).append(metric)
    return {method: tuple(metrics) for method, metrics in served.items()}


def _pairs(differences: Sequence[Difference], metric: str) -> int:
    return sum(each.metric == metric and not isnan(each.p) for each in differences)
