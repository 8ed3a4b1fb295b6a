"""Turns measures into estimates, each with what must be said beside it."""

from functools import lru_cache
from itertools import repeat

import numpy as np

from heldout.analysis.estimation.caveats import doubts
from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.measures import Measure
from heldout.analysis.estimation.panel import Panel
from heldout.common.vectors import Array
from heldout.records.bulk import in_bulk
from heldout.records.results import Estimate

CLIPPED = "Clipped at 2^-52"
_FALLS_SHORT = "Undefined: the follow-up of these rows ends before the horizon."


def estimates(measure: Measure, panel: Panel, classes: tuple[str, ...]) -> list[Estimate]:
    """Made by column, for segments times models times metrics can come to a million."""
    metric, layout, value = measure.metric, panel.layout, measure.value
    bounds, suffix = measure.bounds(), allowing_for(layout)
    bounded = ~np.isnan(bounds.low)
    known = ~bounded & (measure.known | (metric.rule == "known"))
    doubted = np.where(bounded, doubts(measure, layout), "")
    cases = (np.isinf(value), _remarks(measure, panel), doubted, ~bounded & ~known)
    notes = list(map(_note, *(each.tolist() for each in cases)))
    if undefined := np.flatnonzero(np.isnan(value)).tolist():
        reason = _undefined(measure, panel)
        for segment in undefined:
            notes[segment] = _FALLS_SHORT if layout.falls_short[segment] else reason
    methods = np.broadcast_to(np.asarray(bounds.method, object), len(value)).copy()
    methods[~bounded] = None
    in_full = {method: method and method + suffix for method in set(methods)}
    return in_bulk(
        Estimate,
        len(value),
        model=repeat(measure.model),
        metric=repeat(metric.name),
        value=value.tolist(),
        low=bounds.low.tolist(),
        high=bounds.high.tolist(),
        method=map(in_full.get, methods.tolist()),
        note=notes,
        class_=repeat(None if measure.code is None else classes[measure.code]),
        segment=layout.segment_names,
        approximate=(doubted != "").tolist(),
        known=known.tolist(),
    )


@lru_cache(maxsize=256)
def _note(infinite: bool, remarks: str, doubt: str, no_spread: bool) -> str | None:
    parts = (
        "Infinite: a count that it divides by is zero." * infinite,
        remarks.strip(),
        doubt and f"The interval may be too narrow: {doubt}.",
        "No interval: these rows show no spread to measure it by." * no_spread,
    )
    return " ".join(filter(None, parts)) or None


def allowances(layout: Layout) -> tuple[str, ...]:
    allowed = {
        "groups": layout.group is not None,
        "weights": layout.is_weighted,
        "censoring": layout.follow_up is not None,
        "resampling": layout.design is not None and not layout.design.seeds,
        "seeds": layout.design is not None and bool(layout.design.seeds),
        f"{len(layout.segments):,} segments": len(layout.segments) > 1,
    }
    return tuple(what for what, applies in allowed.items() if applies)


def allowing_for(layout: Layout) -> str:
    """What follows the name of an interval's method."""
    listed = " and ".join(allowances(layout))
    return f", allowing for {listed}" if listed else ""


def _undefined(measure: Measure, panel: Panel) -> str:
    metric = measure.metric
    if refusal := panel.refusal(measure.model, metric):
        return f"Undefined: {refusal}."
    where = "for at least one class, " if metric.average else ""
    if panel.layout.design is not None and metric.pooling == "split":
        where += "in every split, "
    if panel.layout.design is not None and panel.layout.design.is_blended:
        where += "on the training or the held-out rows, "
    return f"Undefined: {where}{metric.undefined}."


def _remarks(measure: Measure, panel: Panel) -> Array:
    """For each segment, what qualifies a value that is defined."""
    metric, layout = measure.metric, panel.layout
    of_all = []
    if metric.prevalence is not None:
        given = "Given, not estimated" if metric.declared.of_truth else "Restated"
        of_all.append(f"{given}: at a prevalence of {metric.prevalence:g}.")
    of_all += filter(None, (metric.declared.remark, panel.remark_on(measure.model, metric)))
    if metric.pooling == "split" and layout.one_group_a_fold:
        of_all.append("Each fold is one group, so this is the mean within groups.")
    remarks = np.array([" ".join(of_all)] * len(layout.segments), object)
    if is_clipped := metric.declared.clipped:
        forecasts = panel.forecasts[measure.model][metric.needs]
        clipped = layout.segments.totals(
            lambda block: [is_clipped(layout.truth[block.entries], forecasts[block.entries])]
        )[0]
        for segment in np.flatnonzero(clipped):
            remarks[segment] += (
                f" {CLIPPED}: {clipped[segment]:,.0f} of the predictions gave the true class "
                "a smaller probability, so the value reflects the clipping."
            )
    if layout.design is not None and not metric.average:
        pools = panel.segments_of(metric)
        skipped = pools.sum(np.isnan(panel.by_pool(measure.model, metric, measure.code)))
        for segment in np.flatnonzero(skipped):
            remarks[segment] += (
                f" It leaves out {skipped[segment]:.0f} of {pools.sizes[segment]} "
                f"{metric.pooling}s, in which {metric.undefined}."
            )
    return remarks
