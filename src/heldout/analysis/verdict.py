"""Which model ranks first, which it really beats, and what to expect of it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis.baseline import gaps_to_baseline
from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.measures import Measure
from heldout.common.vectors import Array, Floats
from heldout.inference.selection import expected_of_winner
from heldout.metrics.metric import Metric
from heldout.records.predictions import BASELINE
from heldout.records.results import Difference, Estimate, ModelCard, Reading, Settings, Verdict

_BLOCK = 4096
_KINDS_OF_ERROR = 2  # missed positives and false alarms


def rank(
    estimates: Sequence[Estimate], metric: Metric, *, fair: bool, given: bool
) -> tuple[str, ...]:
    """Best first. A learner that only ties with the baseline does not rank above it.

    The baseline comes last where the metric is not `fair` between it and a learner.
    Of `given` risks that tie, as a risk and a third of it do in AUC, the truer comes first.
    """
    defined = [
        estimate
        for estimate in estimates
        if estimate.metric == metric.name and not math.isnan(estimate.value)
    ]
    brier = {e.model: e.value for e in estimates if e.metric == "brier" and e.class_ is None}
    if given and all(math.isfinite(brier.get(each.model, math.nan)) for each in defined):
        defined.sort(key=lambda each: brier[each.model])
    defined.sort(key=lambda each: (-metric.sign * each.value, each.model != BASELINE))
    if not fair:
        defined.sort(key=lambda each: each.model == BASELINE)
    return tuple(estimate.model for estimate in defined)


def read_auc(auc: Estimate) -> Reading:
    if auc.low <= 0.5 <= auc.high and auc.low < auc.high:
        return "not clearly different from chance"
    if auc.value >= 0.7:
        return "very good" if auc.value >= 0.8 else "reasonable"
    if auc.value == 0.5:
        return "chance-level"
    return "poor" if auc.value > 0.5 else "worse than chance"


def decide(
    metric: Metric,
    reported: Sequence[Metric],
    ranking: tuple[str, ...],
    differences: Sequence[Difference],
    estimates: Sequence[Estimate],
    models: Sequence[ModelCard],
    expected: Estimate | None,
    settings: Settings,
    stand_in: tuple[Metric, Sequence[Difference]] | None,
) -> Verdict:
    """`differences` must have the higher ranked model first.

    `stand_in` is the metric that judges the baseline where `metric` cannot, with its differences.
    """
    if not ranking:
        return Verdict(metric.name, ranking)
    first = ranking[0]
    own = [each for each in differences if each.model == first and each.segment is None]
    beaten = {d.versus for d in own if (d.metric, d.verdict) == (metric.name, "better")}
    rivals = [model for model in ranking[1:] if not (stand_in and model == BASELINE)]
    undecided = tuple(model for model in rivals if model not in beaten)
    judge, judged = stand_in or (metric, differences)
    against_baseline = gaps_to_baseline(judged, judge.name)
    ahead = any((d.model, d.verdict) == (first, "better") for d in against_baseline)
    alone = len(ranking) == 1 and not stand_in
    wins = not alone and (ahead or not (stand_in or BASELINE in ranking))
    sizes = {card.model: card.size for card in models}
    sized = [(sizes[m], m) for m in (first, *undecided) if m != BASELINE and sizes.get(m)]
    graded = {each.name for each in reported if each.declared.graded and not each.average}
    errors = {each.name for each in reported if each.declared.kind_of_error and not each.average}
    aucs = [
        each
        for each in estimates
        if (each.model, each.class_, each.segment) == (first, None, None)
        and each.metric in graded
        and not math.isnan(each.value)
    ]
    return Verdict(
        metric.name,
        ranking,
        beats=tuple(model for model in ranking if model in beaten),
        undecided=undecided,
        smallest=min(sized, key=lambda pair: pair[0] or 0)[1] if sized else None,
        reading=read_auc(aucs[0]) if aucs else None,
        expected=_as_sure_as(expected, estimates) if expected and expected.model == first else None,
        winner=first if wins else None,
        trade_offs=_trade_offs(metric, errors, own, rivals, settings)
        if wins or settings.metrics
        else (),
        against_baseline=against_baseline,
        baseline_judged_by=judge.label if stand_in else None,
    )


def _as_sure_as(expected: Estimate, estimates: Sequence[Estimate]) -> Estimate:
    """Its interval is built on the model's own, so it is approximate where that is."""
    key = (expected.model, expected.metric)
    doubted = any(each.approximate for each in estimates if (each.model, each.metric) == key)
    return replace(expected, approximate=doubted)


def _trade_offs(
    metric: Metric,
    errors: set[str],
    own: Sequence[Difference],
    rivals: Sequence[str],
    settings: Settings,
) -> tuple[Difference, ...]:
    """The first's clear differences from each rival that it does not simply beat.

    They are sought in the metrics that the user named, or else in the kinds of `errors`.
    """
    named, bar = bool(settings.metrics), (1 - settings.level) / _KINDS_OF_ERROR
    clear = [
        each
        for each in own
        if each.verdict != "undecided"
        if named or each.metric == metric.name or (each.metric in errors and each.p_adjusted < bar)
    ]
    found: list[Difference] = []
    for rival in rivals:
        gaps = [each for each in clear if each.versus == rival]
        beaten = any((d.metric, d.verdict) == (metric.name, "better") for d in gaps)
        # Better scores can be cut to match a rival's errors, so those were not traded away.
        traded = any(d.verdict == "worse" for d in gaps) and (named or metric.needs == "labels")
        if traded or not beaten:
            found += gaps
    return tuple(found)


def _products(vectors: Sequence[Array]) -> Floats:
    """The dot product of every two, without a copy of them all."""
    products = np.zeros((len(vectors), len(vectors)))
    for start in range(0, len(vectors[0]), _BLOCK):
        block = np.array([each[start : start + _BLOCK] for each in vectors])
        products += block @ block.T
    return products


def expected_of_first(measures: Sequence[Measure], layout: Layout, seed: int) -> Estimate | None:
    """The winner's estimate, less what picking it from several added."""
    rivals = [each for each in measures if each.model != BASELINE and np.isfinite(each.value[0])]
    if len(rivals) < 2:
        return None
    metric, sign = rivals[0].metric, rivals[0].metric.sign
    unit = layout.row if layout.group is None else layout.group
    effects: list[Array] = [each.evidence.influence.values for each in rivals]
    if unit is not None:
        effects = [np.bincount(unit, values) for values in effects]
    elif layout.copies is not None:
        effects = [values * np.sqrt(layout.copies) for values in effects]
    covariance = _products(effects)
    # Entries show how the models err together; how much they err is the intervals' matter.
    scale = np.sqrt([each.basis.spread.variance[0] for each in rivals] / covariance.diagonal())
    covariance *= np.nan_to_num(np.outer(scale, scale), posinf=0)
    values = sign * np.array([each.value[0] for each in rivals])
    first = rivals[int(values.argmax())]
    luck = sign * max(values.max() - expected_of_winner(values, covariance, seed), 0.0)
    bounds = first.bounds()
    low, high = bounds.low[0] - max(luck, 0), bounds.high[0] - min(luck, 0)
    value, low, high = np.clip([first.value[0] - luck, low, high], metric.low, metric.high).tolist()
    method = "bootstrap bias correction for the choice of model, to first order"
    return Estimate(first.model, metric.name, value, low, high, method)
