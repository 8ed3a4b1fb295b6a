"""Adds to the results what only figures need."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.analysis.curves.of_risks import decision_curves, smooth_calibration
from heldout.analysis.curves.risk_groups import kaplan_meier_curves
from heldout.analysis.curves.steps import slider_steps
from heldout.analysis.curves.tracing import MOST_POINTS, Tracer, numbers, tables_at
from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.panel import Panel, class_codes
from heldout.analysis.prevalence import restated
from heldout.analysis.thresholds.decisions import Decisions
from heldout.analysis.thresholds.units import with_own_charts
from heldout.inference.basis import normal_quantile
from heldout.metrics.registry import AUC, find
from heldout.outcomes import outcome_of
from heldout.records.curves import Curve, OperatingPoints
from heldout.records.predictions import Predictions
from heldout.records.results import Results
from heldout.tallies.confusion import Confusion

_SLIDER_METRICS = tuple(map(find, ("sensitivity", "specificity", "precision", "npv")))
_AREAS = {"roc": AUC, "precision_recall": find("average_precision")}
_SCATTER_POINTS = 2000
_FEWEST_POINTS = 60


@np.errstate(all="ignore")
def with_charts(results: Results, predictions: Predictions) -> Results:
    decisions = Decisions(predictions, results.settings)
    forecasts = decisions.forecasts(predictions.test)
    shown = dict.fromkeys(estimate.model for estimate in results.overall_estimates)
    panel = Panel(Layout.of(predictions, predictions.test), {m: forecasts[m] for m in shown})
    outcome, scored = outcome_of(results), panel.models(AUC)
    curves = list(_scatters(panel, results.settings.seed)) if "predicted" in outcome.curves else []
    if "roc" in outcome.curves:
        curves += [curve for model in scored for curve in _curves(panel, model, results)]
    treat_all = [curve for curve in curves if curve.model is None][:1]
    points = (
        _operating_points(panel, model, decisions.thresholds.get(model), results)
        for model in (scored if outcome.takes_threshold else ())
    )
    charted = replace(
        results,
        curves=(*(curve for curve in curves if curve.model is not None), *treat_all),
        operating_points=tuple(points),
    )
    return with_own_charts(charted)


def _scatters(panel: Panel, seed: int) -> Iterator[Curve]:
    layout = panel.layout
    entries = int(layout.repeats.bounds[1])
    picked = np.random.default_rng(seed).choice(entries, min(entries, _SCATTER_POINTS), False)
    picked.sort()
    for model, forecasts in panel.forecasts.items():
        yield Curve(
            model, "predicted", numbers(layout.truth[picked]), numbers(forecasts["values"][picked])
        )


def _curves(panel: Panel, model: str, results: Results) -> Iterator[Curve]:
    layout, forecasts, kinds = panel.layout, panel.forecasts[model], outcome_of(results).curves
    z = None if results.settings.interval == "none" else normal_quantile(results.settings.level)
    codes = class_codes(AUC, layout.classes)
    for code in codes:
        sample = layout.sample(forecasts["scores"], "split")
        inflation = 1.0
        if layout.design is not None or layout.group is not None:
            evidence = panel.evidence(model, AUC, code, paired=True)
            inflation = layout.structure.spread(evidence, AUC).inflation[0]
            panel.release()
        tracer = Tracer(
            model,
            sample if code is None else sample.against_rest(code),
            layout.classes_seen(code)[0][0] / inflation,
            z,
            max(MOST_POINTS // len(codes) * min(len(codes), 4), _FEWEST_POINTS),
            None if code is None else results.classes[code],
            results.settings.prevalence,
        )
        if not panel.refusal(model, AUC):
            for curve in tracer.ranking_curves():
                if results.procedure.estimator and curve.kind in _AREAS:
                    area = restated(_AREAS[curve.kind], tracer.prevalence)
                    curve = replace(curve, area=float(panel.value(model, area, code)[0]))
                yield curve
        # One class alone says nothing of a population that has both.
        mixed = tracer.prevalence is None or bool(layout.class_mass.all())
        of_risks = "probabilities" in forecasts and mixed
        if of_risks and "calibration" in kinds:
            yield tracer.calibration()
        if of_risks and "decision" in kinds:
            yield from smooth_calibration(tracer)
            yield from decision_curves(tracer)
        if "kaplan_meier" in kinds and not panel.is_blind(model, "scores"):
            yield from kaplan_meier_curves(layout, model, forecasts["scores"])
        if "scores" in kinds:
            assert results.positive is not None
            (negative,) = (label for label in results.classes if label != results.positive)
            yield from tracer.score_distributions(
                (negative, results.positive), "probabilities" in forecasts
            )


def _operating_points(
    panel: Panel, model: str, in_use: float | None, results: Results
) -> OperatingPoints:
    layout, forecasts = panel.layout, panel.forecasts[model]
    sample = layout.sample(forecasts["scores"], "repeat")
    thresholds = slider_steps(sample, of_risks="probabilities" in forecasts)
    for cut in results.procedure.cuts:  # a rule's threshold is there with fewer digits
        if cut.model == model and cut.threshold is not None:
            in_use = 0.0 - cut.threshold if cut.lower else cut.threshold
    if in_use is None or not np.isfinite(in_use):
        in_use = float(thresholds[len(thresholds) // 2])
    thresholds = np.union1d(thresholds, in_use)
    tables = tables_at(sample, thresholds)
    metrics = {}
    for metric in _SLIDER_METRICS:
        values = restated(metric, results.settings.prevalence).formula(tables)
        metrics[metric.name] = numbers(np.nansum(values, 0) / (~np.isnan(values)).sum(0))
    mean = Confusion(tables.margins.mean(0))
    tp, fp, fn, tn = (numbers(cell) for cell in (mean.tp, mean.fp, mean.fn, mean.tn))
    start = int(thresholds.searchsorted(in_use))
    return OperatingPoints(model, numbers(thresholds), tp, fp, fn, tn, metrics, start)
