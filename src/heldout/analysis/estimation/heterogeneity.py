"""Whether one metric of one model differs between segments, and what to expect in a new one."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import special

from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.measures import Measure
from heldout.common.vectors import Floats
from heldout.inference import meta_analysis, of_tables
from heldout.metrics.metric import Metric
from heldout.metrics.of_probabilities import predicted_risk
from heldout.records.predictions import BASELINE
from heldout.records.results import Heterogeneity

FEWEST_POOLED = 5
_FEW_EVENTS = 20
_FEWEST_FOR_A_SLOPE = 4
_OF_COUNTS = ("share", "events")  # the rules whose variances follow from counts, however small
# The variance of the log of a count of 0, taken as a half, that squares a test with its interval.
_AT_AN_END = 1.0

Scale = Literal["logit", "log", "plain"]


def heterogeneity(measure: Measure, layout: Layout, level: float) -> list[Heterogeneity]:
    """One record, or none where there is no overall metric of a model in two segments."""
    metric = measure.metric
    if layout.by is None or measure.code is not None or measure.model == BASELINE:
        return []
    if metric.declared.raised_by_noise:  # small segments would differ from large ones by that alone
        return []
    scale, variance = _scale_of(metric), _variance(measure, layout)
    shares, sizes = _as_shares(measure, variance, scale)
    values, variances = _transformed(measure, variance, scale, shares, sizes)
    tested = np.where(variance > 0, variances, _AT_AN_END)
    df, classes = measure.basis.spread.df, measure.basis.class_sizes
    events = classes.min(axis=-1) if classes.shape[-1] == 2 else np.full(len(df), np.inf)
    few = (events < _FEW_EVENTS) & np.isfinite(measure.value)
    if metric.declared.needs_variety:  # a slope needs several events to show its own variance
        values = np.where(events < _FEWEST_FOR_A_SLOPE, np.nan, values)
    elif few.any() and metric.rule not in _OF_COUNTS:
        values, variances = np.where(few, _steadied(measure, variance, scale), [values, variances])
        tested, df = np.where(few, variances, tested), np.where(few, events.sum(), df)
    used = np.isfinite(values) & np.isfinite(variances) & (variances > 0) & ~measure.known
    if metric.declared.of_truth or (count := int(used.sum())) < 2:
        return []
    values, variances = values[used], variances[used]
    if metric.rule == "share" and scale == "logit":
        p = meta_analysis.pearson_p(shares[used], sizes[used])
    else:
        p = meta_analysis.welch_p(values, (tested * _echo(metric, layout))[used], df[used])
    found = Heterogeneity(measure.model, metric.name, layout.by.name, p, count, scale)
    if count < FEWEST_POOLED:
        return [found]
    rates, are_shares = measure.value[used], scale == "logit"
    if metric.rule in _OF_COUNTS and np.ptp(rates):  # all at one end would have no finite mean
        sizes = _sizes_of_counts(measure, variance, are_shares)[used]
        summary = meta_analysis.of_counts(rates, sizes, level, are_shares=are_shares)
    else:
        summary = meta_analysis.random_effects(values, variances, level)
    steps = np.array([0, -summary.margin, summary.margin, -summary.reach, summary.reach])
    figures = _restored(summary.mean + steps, metric, scale).tolist()
    names = ("pooled", "low", "high", "prediction_low", "prediction_high")
    return [replace(found, tau=summary.tau, **dict(zip(names, figures, strict=True)))]


def _scale_of(metric: Metric) -> Scale:
    if np.isfinite(metric.high - metric.low):
        return "logit"
    return "log" if metric.low == 0 else "plain"


def _row_shares(layout: Layout) -> Floats:
    return np.asarray(layout.segments.sizes / layout.segments.sizes.sum())


def _is_one_fold_each(layout: Layout) -> bool:
    """As when one centre is left out at a time."""
    return layout.design is not None and len(layout.folds) == len(layout.repeats)


def _variance(measure: Measure, layout: Layout) -> Floats:
    """The noise that is a segment's own. What its training sets add, it mostly shares."""
    one_set, resampling = measure.basis.spread.one_set, layout.structure.resampling
    if resampling is None:
        return one_set
    own = 0.0 if _is_one_fold_each(layout) else _row_shares(layout)
    share, factor = resampling.tested_share, 1 + (resampling.training_factor - 1) * own
    return np.asarray(one_set * (share * factor + (1 - share) / layout.repeat_counts))


def _steadied(measure: Measure, variance: Floats, scale: Scale) -> tuple[Floats, Floats]:
    """For segments of few events: the value on the scale's tangent at the mean, and its variance.

    Their own variances move with their values, by luck, which would bias the weights and the test.
    So all share one variance a row, or an event. An AUC's is at least about Hanley and McNeil's.
    """
    metric, value, sizes = measure.metric, measure.value, measure.basis.class_sizes
    is_auc, known = metric.rule == "auc", np.isfinite(value)
    of_events = is_auc or metric.needs in ("labels", "scores")
    worth = 1 / (1 / sizes).sum(axis=-1) if of_events else sizes.sum(axis=-1)
    known &= worth > 0
    mean = value[known] @ worth[known] / worth[known].sum()
    df = np.where(known, (sizes.min(axis=-1) if of_events else worth) - 1, 0).clip(0)
    each = np.fmax(np.nansum(df * variance * worth) / df.sum(), is_auc * mean * (1 - mean) / 3)
    centre, step = mean, 1.0  # a step of 1 on the scale, in the metric's units
    if scale == "log":
        centre, step = np.log(mean), mean
    elif scale == "logit":
        below, above = mean - metric.low, metric.high - mean
        centre, step = np.log(below / above), below * above / (below + above)
    return centre + (value - mean) / step, each / worth / step**2


def _sizes_of_counts(measure: Measure, variance: Floats, are_shares: bool) -> Floats:
    """The rows of each share, or the events expected, over how much more than a count it varies.

    Small counts cannot each show that factor, so they share one.
    """
    rates, basis = measure.value, measure.basis
    if are_shares:
        sizes = of_tables.effective_rows(basis)
    else:
        sizes = basis.ledger().tally().mean(predicted_risk) * basis.class_sizes.sum(-1)
    plain, found = sizes * rates * (1 - are_shares * rates), variance * sizes**2
    own, known = (plain >= _FEW_EVENTS) & (found > 0), np.isfinite(plain + found)
    shared = (found[known & ~own].sum() + 1) / (plain[known & ~own].sum() + 1)
    return np.asarray(sizes / np.where(own, found / plain, shared))


def _echo(metric: Metric, layout: Layout) -> Floats:
    """A centre that runs high is judged by a model of the others, which therefore run low.

    That stretches chance differences in calibration, whose metrics have no direction.
    """
    is_cv = layout.design is not None and layout.design.kind == "cv"
    stretched = metric.direction is None and is_cv and _is_one_fold_each(layout)
    return np.asarray((1 - stretched * _row_shares(layout)) ** -2.0)


def _as_shares(measure: Measure, variance: Floats, scale: Scale) -> tuple[Floats, Floats]:
    """Each value's place in its range, and the rows that would give a share so much variance.

    At an end of the range there is no variance, so the rows are read from the interval.
    """
    metric, interval, z = measure.metric, measure.interval, measure.basis.z
    span = metric.high - metric.low if scale == "logit" else 1.0
    shares, width = (measure.value - metric.low) / span, (interval.high - interval.low) / span
    if scale != "logit":
        return shares, z**2 / width
    at_end = shares * (1 - shares) < 1e-12
    inside = shares * (1 - shares) * span**2 / variance
    return shares, np.where(at_end, z**2 * (1 / width - 1), inside)


def _transformed(
    measure: Measure, variance: Floats, scale: Scale, shares: Floats, sizes: Floats
) -> tuple[Floats, Floats]:
    """A count of 0 is taken as a half: to drop that segment would hide the most extreme one."""
    value = measure.value
    if scale == "plain":
        return value, variance
    if scale == "log":
        logs = np.log(np.where(value > 0, value, 0.5 / sizes))
        return logs, np.where(value > 0, variance / value**2, 2.0)
    half = 0.5 * (shares * (1 - shares) < 1e-12)
    hits, misses = shares * sizes + half, (1 - shares) * sizes + half
    return np.log(hits / misses), 1 / hits + 1 / misses


def _restored(values: Floats, metric: Metric, scale: Scale) -> Floats:
    if scale == "logit":
        return np.asarray(metric.low + (metric.high - metric.low) * special.expit(values))
    return np.asarray(np.exp(values) if scale == "log" else values.clip(metric.low, metric.high))
