"""Every pair of models on one metric: the difference, its test and the verdict."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TypeAlias

import numpy as np

from heldout.analysis.measures import Measure
from heldout.analysis.panel import Panel
from heldout.analysis.slack import slack
from heldout.inference import contrasts
from heldout.inference.basis import runner_up
from heldout.inference.contrasts import Contrast
from heldout.results import Difference, IntervalKind, Outcome
from heldout.vectors import Array, Bools, Floats

Pairs: TypeAlias = Sequence[tuple[Measure, Measure]]

_BATCH_ENTRIES = 1 << 16  # small inputs take many pairs at once, to share NumPy's cost a call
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
    size = max(1, _BATCH_ENTRIES // len(panel.layout.truth))
    tests = [
        _test(pairs[start : start + size], panel, kind) for start in range(0, len(pairs), size)
    ]
    level_each, widest = measures[0].basis.level, metric.high - metric.low
    intervals = [contrast.interval(level_each) for contrast, _ in tests]
    values = np.concatenate([contrast.value for contrast, _ in tests])
    bounds = np.concatenate([(each.low, each.high) for each in intervals], axis=1)
    p = np.concatenate([p for _, p in tests])
    adjusted = np.minimum(contrasts.holm(p) * len(names), 1)
    table = np.stack([values, *bounds.clip(-widest, widest), p, adjusted], axis=-1)
    test = tests[0][0].test
    for (one, other), rows in zip(pairs, table.tolist(), strict=True):
        for name, (value, low, high, raw, holm) in zip(names, rows, strict=True):
            verdict: Outcome = "undecided"
            if holm < 1 - level:
                verdict = "better" if (value > 0) == (metric.direction == "higher") else "worse"
            note = None
            if not math.isfinite(value):
                note = "Undefined: the metric is undefined or infinite for one of the two."
            elif math.isnan(low):
                note = "No interval: there are too few rows, groups or members of a class."
            yield Difference(
                one.model, other.model, metric.name, value, low, high, raw, holm,
                None if math.isnan(raw) else test, verdict, note, name,
            )  # fmt: skip


def _sides(pairs: Pairs, figure: Callable[[Measure], Array]) -> Array:
    """A figure of both models of each pair, as `[side, pair, segment]`."""
    return np.array([[figure(measure) for measure in side] for side in zip(*pairs, strict=True)])


def _test(pairs: Pairs, panel: Panel, kind: IntervalKind) -> tuple[Contrast, Floats]:
    metric, structure = pairs[0][0].metric, panel.layout.structure
    evidence = [(one.evidence, other.evidence) for one, other in pairs]
    contrast = contrasts.contrast(metric, evidence, structure, kind)
    shift = np.array([np.atleast_1d(one.shift - other.shift) for one, other in pairs])
    below, above = slack(shift, np.array([one.lean - other.lean for one, other in pairs]))
    value, error = contrast.value + shift, _padded_error(pairs, contrast, kind)
    contrast = replace(
        contrast,
        value=value,
        error=np.where(_testable(pairs[0][0]) & np.isfinite(value), error, np.nan),
        slack_below=below,
        slack_above=above,
    )
    if kind == "classic" and structure.resampling is None and metric.name in _BY_MCNEMAR:
        right = _sides(pairs, lambda each: panel.said[each.model]["labels"] == panel.layout.truth)
        copies = 1.0 if panel.layout.copies is None else panel.layout.copies
        alone = panel.layout.segments.sum((right & ~right[::-1]) * copies)
        return replace(contrast, test="exact McNemar"), contrasts.mcnemar(*alone)
    return contrast, contrast.p()


def _padded_error(pairs: Pairs, contrast: Contrast, kind: IntervalKind) -> Floats:
    """Allow for rows on which the models would disagree, but which the sample happens to lack.

    That is worth about one such row, and so fades as the classes grow.
    """
    basis = pairs[0][0].basis  # for the classes and groups, which all models share
    one, other = _sides(pairs, lambda each: each.interval.high - each.interval.low)
    apart = contrasts.independent_error(one, other, basis.level)
    sizes = runner_up(basis.class_steps)
    groups = basis.structure.groups
    rows = sizes if groups is None else sizes / groups.typical_size
    padding = apart * np.sqrt(np.minimum(_UNSEEN_ROWS / rows, 1))
    in_steps = kind == "auto" and basis.metric.needs in ("labels", "scores")
    error = (
        np.hypot(contrast.error, np.nan_to_num(padding, posinf=0)) if in_steps else contrast.error
    )
    # Models that agree on all n rows may still disagree on a few in n.
    spread = np.array([first.basis.spread.one_set for first, _ in pairs])
    coarse = (basis.metric.needs == "labels") | (spread == 0)
    agreeing = np.fmax(padding, coarse * np.minimum(apart, 1 / rows))
    return np.where(contrast.error > 0, error, np.where(contrast.value == 0, agreeing, apart))


def _testable(measure: Measure) -> Bools:
    """One group, or one row of a class, says nothing of how a difference varies."""
    testable: Bools = measure.basis.spread.units > 1
    if measure.metric.needs == "scores" and not measure.metric.average:
        return testable & (runner_up(measure.basis.class_sizes) > 1)
    return testable
