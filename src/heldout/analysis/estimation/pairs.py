"""Every pair of models on one metric: the difference, its test and the verdict."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from heldout.analysis.estimation.bias import slack
from heldout.analysis.estimation.measures import Measure
from heldout.analysis.estimation.panel import Panel
from heldout.common.vectors import Array, Bools, Floats, Ints
from heldout.inference import constants, contrasts
from heldout.inference.basis import runner_up
from heldout.inference.contrasts import Contrast
from heldout.inference.of_tables import effective_rows
from heldout.records.results import Difference, IntervalKind, Judgement
from heldout.tallies.gaps import Gaps
from heldout.tallies.ledger import Influence

_ONE_PAIR = "The interval is for this pair alone; the verdict allows for all the pairs compared."
_OTHER_TEST = "The interval is a large-sample one; the verdict follows the exact test."
_ROUNDING = 1e-9
_BATCH_VALUES = 1 << 20  # of the folds and bootstrap replicates that are written out for each pair
# A few high-scoring negatives decide these, and a sample can lack them for one model by luck.
_TOP_OF_RANKING = ("partial_auc", "average_precision")


@dataclass(frozen=True)
class Pairs:
    """`one` and `other` index `measures`, and have an element a pair."""

    measures: Sequence[Measure]
    one: Ints
    other: Ints

    @classmethod
    def in_batches(cls, measures: Sequence[Measure], size: int) -> Iterator["Pairs"]:
        """Every pair, in the order of `itertools.combinations`."""
        places = np.array(np.triu_indices(len(measures), 1))
        for start in range(0, places.shape[1], size):
            used, inverse = np.unique(places[:, start : start + size], return_inverse=True)
            yield cls([measures[place] for place in used], *inverse.reshape(2, -1))

    @property
    def first(self) -> Measure:
        """For what all the models share: the metric, the classes and the groups."""
        return self.measures[0]

    def sides(self, figure: Callable[[Measure], Array | float]) -> Array:
        """A figure of both models of each pair, as `[side, pair, ..., segment]`."""
        figures = np.array(np.broadcast_arrays(*(np.atleast_1d(figure(m)) for m in self.measures)))
        return figures[[self.one, self.other],]


def differences(
    measures: Sequence[Measure],
    panel: Panel,
    kind: IntervalKind,
    level: float,
    only_of: Collection[str] | None = None,
) -> Iterator[Difference]:
    """p is adjusted by Holm's method for the pairs and, like the intervals, for the segments.

    Every pair is tested and counts in that, even if only those of some models are returned.
    """
    if len(measures) < 2:
        return
    metric, names = measures[0].metric, panel.layout.segment_names
    replicates = measures[0].evidence.replicates
    width = len(panel.layout.folds) + (0 if replicates is None else replicates.size)
    batches = Pairs.in_batches(measures, max(1, _BATCH_VALUES // width))
    tests = [_test(pairs, panel, kind) for pairs in batches]
    level_each, widest = measures[0].basis.level, metric.high - metric.low
    intervals = [contrast.interval(level_each) for contrast, _ in tests]
    values = np.concatenate([contrast.value for contrast, _ in tests])
    bounds = np.concatenate([(each.low, each.high) for each in intervals], axis=1)
    p = np.concatenate([p for _, p in tests])
    # Two intervals that end at one limit put a bound at 0, which rounding must not move.
    touches = np.abs(bounds) < _ROUNDING * np.abs(values)
    bounds[touches] = 0.0
    p = np.where(touches.any(0), np.maximum(p, (1 - level_each) * (1 + _ROUNDING)), p)
    adjusted = np.minimum(contrasts.holm(p) * len(names), 1)
    table = np.stack([values, *bounds.clip(-widest, widest), p, adjusted], axis=-1)
    test = tests[0][0].test
    for (one, other), rows in zip(combinations(measures, 2), table, strict=True):
        if only_of is not None and one.model not in only_of and other.model not in only_of:
            continue
        for name, (value, low, high, raw, holm) in zip(names, rows.tolist(), strict=True):
            verdict: Judgement = "undecided"
            if holm < 1 - level:
                verdict = "better" if (value > 0) == (metric.direction == "higher") else "worse"
            note = None
            if not math.isfinite(value):
                note = "Undefined: the metric is undefined or infinite for one of the two."
            elif math.isnan(low):
                note = "No interval: there are too few rows, groups or members of a class."
            elif verdict == "undecided" and (low > 0 or high < 0):
                note = _ONE_PAIR if raw < 1 - level_each else _OTHER_TEST
            elif verdict != "undecided" and low <= 0 <= high:
                note = _OTHER_TEST
            yield Difference(
                one.model, other.model, metric.name, value, low, high, raw, holm,
                None if math.isnan(raw) else test, verdict, note, name,
            )  # fmt: skip


def _test(pairs: Pairs, panel: Panel, kind: IntervalKind) -> tuple[Contrast, Floats]:
    metric, structure = pairs.first.metric, panel.layout.structure
    evidence = [each.evidence for each in pairs.measures]
    contrast = contrasts.contrast(metric, evidence, (pairs.one, pairs.other), structure, kind)
    shift = np.subtract(*pairs.sides(lambda each: each.shift))
    below, above = slack(shift, np.subtract(*pairs.sides(lambda each: each.bias)))
    if metric.declared.raised_by_noise:
        # Noise raises two errors alike, unless they may be nothing but noise.
        both = (pairs.sides(lambda each: each.bounds().low) <= 0).all(0)
        below, above = np.maximum([below, above], both * -pairs.sides(lambda each: each.bias))
    value, error = contrast.value + shift, _error(pairs, contrast)
    contrast = replace(
        contrast,
        value=value,
        error=np.where(_testable(pairs.first) & np.isfinite(value), error, np.nan),
        slack_below=below,
        slack_above=above,
    )
    if kind == "auto":
        contrast = replace(contrast, error=_beyond_tiny_classes(pairs, contrast))
        if pairs.first.basis.is_far_out and metric.needs != "labels":
            # A few events can agree by luck, and then the other rows seem to decide the variance.
            most = np.maximum(runner_up(pairs.first.basis.class_sizes) - 1, 1)
            contrast = replace(contrast, df=np.minimum(contrast.df, most))
        reach, level = pairs.sides(lambda each: each.reach), pairs.first.basis.level
        if metric.rule in _TOP_OF_RANKING:
            variances = pairs.sides(lambda each: each.basis.spread.variance)
            contrast = contrast.widened_like(reach.sum(2), variances, level)
        one, other = reach.swapaxes(1, 2)
        contrast = contrast.agreeing_with(one, other, level)
    as_sampled = structure.resampling is None and metric.prevalence is None
    if kind == "classic" and as_sampled and (right := _right_rows(pairs, panel)):
        return replace(contrast, test="exact McNemar"), _mcnemar(pairs, right, panel)
    return contrast, contrast.p()


def _right_rows(pairs: Pairs, panel: Panel) -> list[Bools]:
    """The rows that each model gets right, if the metric is their share."""
    metric = pairs.first.metric
    forecasts = [panel.forecasts[each.model][metric.needs] for each in pairs.measures]
    if metric.declared.mcnemar:
        return [labels == panel.layout.truth for labels in forecasts]
    if metric.classic == "mean" and all(np.isin(each, metric.limits).all() for each in forecasts):
        return [values == metric.high for values in forecasts]
    return []


def _mcnemar(pairs: Pairs, right: Sequence[Bools], panel: Panel) -> Floats:
    segments, copies = panel.layout.segments, panel.layout.copies
    sides = [Influence(each * 1.0, segments, copies) for each in right]
    disputed = Gaps(sides, pairs.one, pairs.other).power_sums()[0]
    hits = np.array([segments.sum(each if copies is None else each * copies) for each in right])
    lead = hits[pairs.one] - hits[pairs.other]
    return contrasts.mcnemar((disputed + lead) / 2, (disputed - lead) / 2)


def _error(pairs: Pairs, contrast: Contrast) -> Floats:
    """The standard error, or what stands in for it where no row moves the difference."""
    if (contrast.error > 0).all():
        return contrast.error
    basis = pairs.first.basis
    metric, groups = basis.metric, basis.structure.groups
    one, other = pairs.sides(lambda each: each.reach.sum(0))
    apart = contrasts.independent_error(one, other, basis.level)
    # Models that agree on all n rows may still disagree on a few in n.
    of_all_rows = metric.declared.among is not None and not metric.declared.two_class
    rows = basis.class_sizes.sum(-1) if of_all_rows else runner_up(basis.class_steps)
    rows = rows if groups is None else rows / groups.likeness
    spread = pairs.sides(lambda each: each.basis.spread.one_set)[0]
    coarse = (metric.needs == "labels" or (metric.rule, metric.high) == ("mean", 1)) | (spread == 0)
    agreeing = np.fmax(apart / np.sqrt(np.maximum(rows, 1)), coarse * np.minimum(apart, 1 / rows))
    return np.where(
        contrast.error > 0, contrast.error, np.where(contrast.value == 0, agreeing, apart)
    )


def _beyond_tiny_classes(pairs: Pairs, contrast: Contrast) -> Floats:
    """The standard error, raised where a class has too few rows to show how a difference varies."""
    basis = pairs.first.basis
    metric, sizes = basis.metric, basis.class_sizes
    if metric.needs == "labels" and sizes.shape[-1] == 2:
        rows = runner_up(sizes)
        if (rows >= constants.ROWS_TO_SHOW_A_GAP).all():
            return contrast.error
        if metric.rule == "share":
            rows = pairs.sides(lambda each: effective_rows(each.basis)).max(0)
        tiny = np.maximum(runner_up(sizes), rows) < constants.ROWS_TO_SHOW_A_GAP
        # As in a sign test, k rows put a gap at most √k standard errors from zero.
        least = np.where(tiny & (rows > 0), np.abs(contrast.value) / np.sqrt(rows), 0)
        return np.asarray(np.maximum(contrast.error, least))
    if metric.rule == "auc" and sizes.shape[-1] > 2 and metric.average != "weighted":
        # A class's only row has a rank under each model, at worst uniform and independent.
        alone = ((sizes > 0) & (sizes < 1.5)).sum(-1)
        return np.asarray(np.hypot(contrast.error, np.sqrt(alone / 6) / (sizes > 0).sum(-1)))
    return contrast.error


def _testable(measure: Measure) -> Bools:
    """One group, or one row of a class, says nothing of how a difference varies."""
    testable: Bools = measure.basis.spread.units > 1
    if measure.metric.needs == "scores" and not measure.metric.average:
        return testable & (runner_up(measure.basis.class_sizes) > 1)
    return testable
