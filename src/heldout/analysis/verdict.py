"""Which model ranks first, which it really beats, and what to expect of it."""

import math
from collections.abc import Sequence

import numpy as np

from heldout.analysis.layout import Layout
from heldout.analysis.measures import Measure
from heldout.inference.selection import expected_of_winner
from heldout.metrics.metric import Metric
from heldout.predictions import BASELINE
from heldout.results import Difference, Estimate, ModelCard, Verdict
from heldout.vectors import Array


def _sign(metric: Metric) -> int:
    return -1 if metric.direction == "lower" else 1


def rank(estimates: Sequence[Estimate], metric: Metric) -> tuple[str, ...]:
    """Best first. A learner that only ties with the baseline does not rank above it."""
    defined = [
        estimate
        for estimate in estimates
        if estimate.metric == metric.name and not math.isnan(estimate.value)
    ]
    defined.sort(key=lambda each: (-_sign(metric) * each.value, each.model != BASELINE))
    return tuple(estimate.model for estimate in defined)


def read_auc(auc: float) -> str:
    if auc >= 0.8:
        return "very good"
    if auc >= 0.7:
        return "reasonable"
    return "poor" if auc > 0.5 else "chance-level" if auc == 0.5 else "worse than chance"


def decide(
    metric: Metric,
    ranking: tuple[str, ...],
    differences: Sequence[Difference],
    estimates: Sequence[Estimate],
    models: Sequence[ModelCard],
    expected: Estimate | None,
) -> Verdict:
    """`differences` must have the higher ranked model first."""
    if not ranking:
        return Verdict(metric.name, ranking)
    first = ranking[0]
    beaten = {
        each.versus
        for each in differences
        if (each.metric, each.segment, each.model, each.verdict)
        == (metric.name, None, first, "better")
    }
    undecided = tuple(model for model in ranking[1:] if model not in beaten)
    sizes = {card.model: card.size for card in models}
    sized = [(sizes[m], m) for m in (first, *undecided) if m != BASELINE and sizes.get(m)]
    aucs = [
        each.value
        for each in estimates
        if (each.model, each.metric, each.class_, each.segment) == (first, "auc", None, None)
        and not math.isnan(each.value)
    ]
    return Verdict(
        metric.name,
        ranking,
        beats=tuple(model for model in ranking if model in beaten),
        undecided=undecided,
        smallest=min(sized, key=lambda pair: pair[0] or 0)[1] if sized else None,
        reading=read_auc(aucs[0]) if aucs else None,
        expected=expected if expected and expected.model == first else None,
    )


def expected_of_first(measures: Sequence[Measure], layout: Layout, seed: int) -> Estimate | None:
    """The winner's estimate, less what picking it from several added."""
    rivals = [each for each in measures if each.model != BASELINE and np.isfinite(each.value[0])]
    if len(rivals) < 2:
        return None
    metric, sign = rivals[0].metric, _sign(rivals[0].metric)
    unit = layout.row if layout.group is None else layout.group
    effects: list[Array] = [each.evidence.influence.values for each in rivals]
    if unit is not None:
        effects = [np.bincount(unit, values) for values in effects]
    elif layout.copies is not None:
        effects = [values * np.sqrt(layout.copies) for values in effects]
    covariance = np.array([[np.einsum("i,i", a, b) for b in effects] for a in effects])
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
