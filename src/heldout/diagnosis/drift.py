"""The ranking metric period by period, and whether it declines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan

import numpy as np
from scipy import special

from heldout.analysis.gate.parsing import GateRule
from heldout.common.vectors import Floats
from heldout.diagnosis import periods
from heldout.diagnosis.gauge import Gauge, figures, standard_errors
from heldout.inference import constants
from heldout.metrics.metric import Metric
from heldout.records.drift import Drift, Period
from heldout.records.predictions import Predictions
from heldout.records.results import Finding, Requirement, Results


@np.errstate(all="ignore")
def with_drift(results: Results, predictions: Predictions, ranked_by: Metric) -> Results:
    """Results that hold the leading models' periods, if the rows are in time."""
    in_time = predictions.design.kind == "time" or predictions.rows.time is not None
    if not (in_time and results.verdict.ranking):
        return results
    drifts = tuple(_drifts(Gauge.of(predictions, results, ranked_by).leading()))
    declined = [drift.model for drift in drifts if drift.declines]
    label = results.metrics[results.verdict.metric].label
    doubts = len(results.doubts)
    found = [_finding(model, label) for model in declined]
    verdict = results.verdict
    if verdict.ranking[0] in declined:  # the mean of the periods is not what to expect next
        verdict = replace(verdict, expected=None)
    findings = (*results.findings[:doubts], *found, *results.findings[doubts:])
    return replace(results, drift=drifts, findings=findings, verdict=verdict)


@np.errstate(all="ignore")
def judged_lately(
    judged: Sequence[Requirement], rule: GateRule, predictions: Predictions, results: Results
) -> Sequence[Requirement]:
    """A rule about a model that declines in its metric must hold in the latest period too."""
    overall = judged[0]
    about_one = rule.versus is None and overall.rule == rule.text and rule.metric.direction
    if overall.status != "holds" or not about_one:
        return judged
    for drift in _drifts(Gauge.of(predictions, results, rule.metric).only([str(rule.model)])):
        latest = drift.latest
        holds = latest.low >= rule.bound if rule.at_least else latest.high <= rule.bound
        if drift.declines and not holds:
            note = f"it declines with time, and is not shown to hold in {latest.label}"
            return [replace(overall, status="undecided", note=note), *judged[1:]]
    return judged


def _drifts(gauge: Gauge) -> Iterator[Drift]:
    predictions, inflation = gauge.predictions, 1.0
    if predictions.design.kind == "time":
        if (period := predictions.test.split) is None:
            return
        gauge, inflation = gauge.at(), constants.FORWARD_FACTOR  # each period has its own fit
    elif predictions.rows.time is not None and not predictions.design.has_fits:
        period = periods.cut(predictions.rows.time)
    else:
        return
    rows = gauge.predictions.rows
    labels, sizes = periods.labels(rows, period), np.bincount(period, rows.copies)
    panel, bare = gauge.panel(period), gauge.settings.interval == "none"
    for model in gauge.models:
        measure = gauge.measure(panel, model)
        if np.isnan(measure.value).all():
            continue
        errors = standard_errors(measure) * np.sqrt(inflation)
        p, is_worse = _change(gauge.metric.sign * measure.value, errors, sizes * 1.0)
        p = float(np.minimum(p * len(gauge.models), 1))
        found = [
            Period(label, int(size), value, *((nan, nan) if bare else bounds))
            for label, size, (value, *bounds) in zip(labels, sizes, figures(measure), strict=True)
        ]
        yield Drift(model, gauge.metric.name, tuple(found), p, is_worse and p < gauge.alpha)


def _change(merit: Floats, errors: Floats, sizes: Floats) -> tuple[float, bool]:
    """The p of a trend or a last step, and whether the change leaves the latest period worse.

    Periods count by their rows. By their precision, those that did well by luck would count more.
    """
    known = np.isfinite(merit) & (errors > 0) & np.isfinite(errors)
    if known.sum() < 2:
        return nan, False
    place, merit, errors, sizes = np.flatnonzero(known), merit[known], errors[known], sizes[known]
    shapes = np.array([place, place == place[-1]][: len(place) - 1], dtype=float)
    contrasts = sizes * (shapes - np.average(shapes, axis=1, weights=sizes)[:, None])
    z = contrasts @ merit / np.sqrt(contrasts**2 @ errors**2)
    clearest = z[np.abs(z).argmax()]
    return 2 * len(z) * float(special.ndtr(-abs(clearest))), bool(clearest < 0 and z[-1] < 0)


def _finding(model: str, label: str) -> Finding:
    message = (
        f"The {label} of {model} gets worse with time, so its figure over all periods flatters "
        "it. Go by the latest period, and look for what changed in the data or in its outcome."
    )
    return Finding("drift", message, model=model)
