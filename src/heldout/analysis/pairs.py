"""Every pair of models on one metric: the difference, its test and the verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from heldout.analysis.measures import Measure
from heldout.analysis.panel import Panel
from heldout.inference import contrasts
from heldout.inference.contrasts import Contrast
from heldout.results import Difference, IntervalKind, Outcome
from heldout.vectors import Bools, Floats

_BY_MCNEMAR = ("accuracy", "error_rate")
_UNSEEN_ROWS = 1.0  # set by the coverage study


def differences(
    measures: Sequence[Measure], panel: Panel, kind: IntervalKind, level: float
) -> Iterator[Difference]:
    """p is adjusted by Holm's method for the pairs and, like the intervals, for the segments."""
    pairs = list(combinations(measures, 2))
    if not pairs:
        return
    metric, names = measures[0].metric, panel.layout.segment_names
    tests = [_test(one, other, panel, kind) for one, other in pairs]
    adjusted = np.minimum(contrasts.holm(np.array([p for _, p in tests])) * len(names), 1)
    widest = metric.high - metric.low
    for (one, other), (contrast, p), p_adjusted in zip(pairs, tests, adjusted, strict=True):
        interval = contrast.interval(one.basis.level)
        bounds = np.array([interval.low, interval.high]).clip(-widest, widest)
        columns = (contrast.value, *bounds, p, p_adjusted)
        for name, value, low, high, raw, holm in zip(
            names, *(column.tolist() for column in columns), strict=True
        ):
            verdict: Outcome = "undecided"
            if holm < 1 - level:
                verdict = "better" if (value > 0) == (metric.direction == "higher") else "worse"
            note = None
            if not np.isfinite(value):
                note = "Undefined: the metric is undefined or infinite for one of the two."
            elif np.isnan(low):
                note = "No interval: there are too few rows, groups or members of a class."
            yield Difference(
                one.model, other.model, metric.name, value, low, high, raw, holm,
                None if np.isnan(raw) else contrast.test, verdict, note, name,
            )  # fmt: skip


def _test(
    one: Measure, other: Measure, panel: Panel, kind: IntervalKind
) -> tuple[Contrast, Floats]:
    metric, structure = one.metric, panel.layout.structure
    contrast = contrasts.contrast(metric, one.evidence, other.evidence, structure, kind)
    shift, lean = one.shift - other.shift, one.lean - other.lean
    contrast = replace(
        contrast,
        value=contrast.value + shift,
        error=_padded_error(one, other, contrast, kind),
        slack_below=np.maximum(shift, 0) + np.maximum(-lean, 0),
        slack_above=np.maximum(-shift, 0) + np.maximum(lean, 0),
    )
    contrast = replace(contrast, error=np.where(_testable(one, contrast), contrast.error, np.nan))
    if kind == "classic" and structure.resampling is None and metric.name in _BY_MCNEMAR:
        right = [panel.said[each.model]["labels"] == panel.layout.truth for each in (one, other)]
        copies = 1.0 if panel.layout.copies is None else panel.layout.copies
        alone = (panel.layout.segments.sum((a & ~b) * copies) for a, b in (right, right[::-1]))
        return replace(contrast, test="exact McNemar"), contrasts.mcnemar(*alone)
    return contrast, contrast.p()


def _padded_error(one: Measure, other: Measure, contrast: Contrast, kind: IntervalKind) -> Floats:
    """Allow for rows on which the models would disagree, but which the sample happens to lack.

    That is worth about one such row, and so fades as the classes grow.
    """
    apart = contrasts.independent_error(one.interval, other.interval, one.basis.level)
    sizes = np.sort(one.basis.class_steps)[:, -2:].min(-1)
    groups = one.basis.structure.groups
    rows = sizes if groups is None else sizes / groups.typical_size
    padding = apart * np.sqrt(np.minimum(_UNSEEN_ROWS / rows, 1))
    in_steps = kind == "auto" and one.metric.needs in ("labels", "scores")
    error = (
        np.hypot(contrast.error, np.nan_to_num(padding, posinf=0)) if in_steps else contrast.error
    )
    # Models that agree on all n rows may still disagree on a few in n.
    coarse = (one.metric.needs == "labels") | (one.basis.spread.one_set == 0)
    agreeing = np.fmax(padding, coarse * np.minimum(apart, 1 / rows))
    return np.where(contrast.error > 0, error, np.where(contrast.value == 0, agreeing, apart))


def _testable(one: Measure, contrast: Contrast) -> Bools:
    """One group, or one row of a class, says nothing of how a difference varies."""
    testable: Bools = (one.basis.spread.units > 1) & np.isfinite(contrast.value)
    if one.metric.needs == "scores" and not one.metric.average:
        return testable & (np.sort(one.basis.class_sizes)[:, -2] > 1)
    return testable
