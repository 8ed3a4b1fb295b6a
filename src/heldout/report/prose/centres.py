"""Differences between segments, and what to expect in a new one, in words."""

from collections.abc import Iterator
from math import isnan

from heldout.metrics.registry import OF_CALIBRATION
from heldout.records.results import Estimate, Heterogeneity, Results
from heldout.records.small_segments import extremes
from heldout.report import digits, lookup
from heldout.report.prose import wording
from heldout.report.text import listed

_MOST_MODELS = 4
_CLEARLY = 0.005  # over all the columns
_LARGE_RATIO = 1.3  # of the highest O/E ratio to the lowest


def unit(by: str) -> str:
    """Segments that were given as a bare vector have only the argument's name."""
    return "segment" if by == "by" else by


def shown(results: Results, by: str) -> list[Heterogeneity]:
    """The leading models' records, in the metrics that were named or that a validation reports."""
    named = lookup.short_set(results, 1)
    metrics = list(dict.fromkeys([*named, *(() if results.settings.metrics else OF_CALIBRATION)]))
    found = {(one.model, one.metric): one for one in results.heterogeneity if one.by == by}
    keys = ((m, metric) for m in lookup.contenders(results)[:_MOST_MODELS] for metric in metrics)
    return [found[key] for key in keys if key in found]


def figures(one: Heterogeneity) -> tuple[str, str, str]:
    """The pooled value, its interval and the prediction interval."""
    pooled = Estimate(one.model, one.metric, one.pooled, one.low, one.high)
    new = Estimate(one.model, one.metric, one.pooled, one.prediction_low, one.prediction_high)
    return *digits.value_and_interval(pooled), digits.value_and_interval(new)[1]


def tests(results: Results, metric: str) -> Iterator[str]:
    """A sentence for each `--by` column, to stand under the table of segments."""
    models = lookup.contenders(results)
    for by in results.by_columns:
        own = {h.model: h for h in results.heterogeneity if (h.by, h.metric) == (by, metric)}
        said = [
            digits.p_stated(own[model].p) + f" for {model}" * (len(models) > 1)
            for model in models[:_MOST_MODELS]
            if model in own
        ]
        if said:
            yield f"Test of no difference by {unit(by)}: {listed(said)}."


def in_verdict(results: Results) -> Iterator[str]:
    """Only where whole segments were held out, or scored as given, is a new one like these."""
    verdict = results.verdict
    for one in results.heterogeneity:
        is_leading = (one.model,) == verdict.ranking[:1] and one.metric == verdict.metric
        if is_leading and one.unseen and not (isnan(one.pooled) or results.doubts):
            yield (
                f"In a new {unit(one.by)} like these {one.segments:,}, the "
                f"{wording.label(results, one.metric)} of {wording.in_prose(one.model)} may be "
                f"{figures(one)[2]} ({digits.level(results.settings.level)} prediction interval)."
            )
    yield from _uneven_calibration(results)


def _uneven_calibration(results: Results) -> Iterator[str]:
    """An overall O/E ratio near 1 can hide risks that are too high here and too low there."""
    for one in results.heterogeneity:
        is_leading = (one.model,) == results.verdict.ranking[:1] and one.metric == "oe_ratio"
        if results.doubts or not (is_leading and one.p * len(results.by_columns) < _CLEARLY):
            continue
        least, most = (e.value for e in extremes(results, one))
        if most < _LARGE_RATIO * least:
            continue
        new = one.unseen and not isnan(one.pooled)
        yield (
            f"The calibration of {wording.in_prose(one.model)} differs by {unit(one.by)}: the O/E "
            f"ratio runs from {least:.2f} to {most:.2f} ({digits.p_stated(one.p)})"
            + (f", and in a new one may be {figures(one)[2]}." if new else ".")
        )


def in_methods(results: Results) -> Iterator[str]:
    if results.heterogeneity:
        yield (
            "Differences between segments were tested by Cochran's Q with Welch's correction, or "
            "for proportions by Pearson's chi-squared test."
        )
    if any(not isnan(one.pooled) for one in results.heterogeneity):
        yield (
            "Segments were pooled by random-effects meta-analysis (REML; bounded statistics on the "
            "logit scale and positive ones on the log scale; any proportions and O/E ratios by "
            "penalised quasi-likelihood), with Knapp-Hartung intervals and Higgins's prediction "
            "intervals, in which the variance between segments was at least its standard error "
            "under homogeneity."
        )
