"""How uncertain a value is, given the rows, groups and splits that it rests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from heldout.metrics.metric import Metric
from heldout.tallies.ledger import Influence
from heldout.tallies.pools import Block, Pools
from heldout.vectors import Array, Floats, Ints

# Set by the coverage study. A resampled estimate varies more than one test set of as many rows,
# because its training sets vary too.
TRAINING_FACTOR = 1.5
PICKED_THRESHOLD_FACTOR = 2.0
LEAVE_ONE_OUT_FACTOR = 3.0
FOLD_FACTORS = (1.25, 2.0)  # on the variance between folds: from many folds to few


@dataclass(frozen=True)
class Evidence:
    """A value for each segment, and what each entry and each fold does to it."""

    value: Floats
    influence: Influence  # pooled by segment
    fold_effects: Floats | None = None
    replicates: Floats | None = None  # [replicate, segment]

    @classmethod
    def gaps(cls, pairs: Sequence[tuple["Evidence", "Evidence"]]) -> "Evidence":
        """The first of each pair less the second, with a leading axis of pairs on every array."""

        def less(part: Callable[["Evidence"], Any]) -> Any:
            if (first := part(pairs[0][0])) is None:
                return None
            gaps = np.empty((len(pairs), *first.shape))
            for (one, other), gap in zip(pairs, gaps, strict=True):
                np.subtract(part(one), part(other), out=gap)
            return gaps

        return cls(
            less(lambda each: each.value),
            replace(pairs[0][0].influence, values=less(lambda each: each.influence.values)),
            less(lambda each: each.fold_effects),
            less(lambda each: each.replicates),
        )


@dataclass(frozen=True)
class Groups:
    """The groups of each repeat and segment, which are independent where their rows are not."""

    of_entry: Ints
    segments: Pools  # as runs of groups
    leverage: Floats  # turns a group's summed influence into its jackknife value
    typical_size: Floats  # of each segment: the rows of the group that a random row is in

    def sum(self, values: Floats) -> Floats:
        """Each group's sum along the last axis."""
        sums = [np.bincount(self.of_entry, row) for row in np.atleast_2d(values)]
        return np.reshape(sums, (*values.shape[:-1], -1))


@dataclass(frozen=True)
class Resampling:
    """The splits behind an estimate."""

    folds: Pools  # the segments, as runs of folds
    test_to_train: float
    tested_share: float  # of the rows, in one repeat
    leave_one_out: bool

    @cached_property
    def fold_factor(self) -> Floats:
        """Few folds say little of the variance between them, so it is raised more."""
        t_over_z = special.stdtrit(self.folds.sizes - 1, 0.975) / special.ndtri(0.975)
        return np.asarray(np.clip(t_over_z**2, *FOLD_FACTORS))


@dataclass(frozen=True)
class Spread:
    variance: Floats
    inflation: Floats  # over the variance of one test set of independent rows
    least_inflation: Floats  # that which the design implies, whatever the folds show
    df: Floats  # falls as the influence gets heavier tails
    units: Floats  # the independent rows or groups of one repeat
    one_set: Floats  # the variance if one repeat were a plain test set
    corrected: Floats  # Nadeau and Bengio's variance, or NaN without folds


@dataclass(frozen=True)
class Structure:
    """What makes entries dependent, for each segment."""

    repeats: Ints
    groups: Groups | None = None
    resampling: Resampling | None = None

    def spread(self, evidence: Evidence, metric: Metric) -> Spread:
        units, squares, fourths = _power_sums(evidence.influence)
        defined = np.isfinite(evidence.value).all(-1, keepdims=True)
        noise = np.where(defined, (1e-12 * evidence.value) ** 2, 0.0)
        independent = np.where(squares > noise, squares * self.repeats, 0.0)
        if self.groups is not None:
            summed = self.groups.sum(evidence.influence.values)
            by_group = Influence(summed * self.groups.leverage, self.groups.segments)
            units, squares, fourths = _power_sums(by_group)
        one_set = np.where(independent > 0, squares * self.repeats, 0.0)
        excess = (fourths / squares**2 - 1 / units) * self.repeats
        units = units / self.repeats
        df = np.fmax(
            np.fmin(2 / np.maximum(excess, 0), units - 1), np.minimum(np.maximum(units - 1, 1), 2)
        )

        floor = self._floor(metric)
        corrected = self._corrected_variance(evidence)
        variance = floor * one_set
        if not metric.of_truth and self.resampling and not self.resampling.leave_one_out:
            between = self.resampling.fold_factor * corrected
            variance = np.fmax(variance, np.where(between > noise, between, 0))
        # With nothing to measure their likeness by, a group's rows count as one.
        unmeasured = floor * (1.0 if self.groups is None else self.groups.typical_size)

        def inflation(of: Floats) -> Floats:
            ratio = np.where(independent > 0, np.maximum(of / independent, floor), unmeasured)
            ratio += np.maximum(unmeasured - ratio, 0) / (1 + df)
            return ratio

        least = inflation(floor * one_set)
        return Spread(variance, inflation(variance), least, df, units, one_set, corrected)

    def _floor(self, metric: Metric) -> Floats:
        factor = PICKED_THRESHOLD_FACTOR if metric.picks_threshold else 1.0
        if self.resampling is None:
            return np.full(len(self.repeats), factor)
        if not metric.of_truth:  # no training set moves a figure of the data alone
            one_out = self.resampling.leave_one_out
            factor = max(factor, LEAVE_ONE_OUT_FACTOR if one_out else TRAINING_FACTOR)
        share = self.resampling.tested_share
        # Repeats average away which rows were drawn for testing, but not which rows the data has.
        return share * factor + (1 - share) / self.repeats

    def _corrected_variance(self, evidence: Evidence) -> Floats:
        if self.resampling is None or evidence.fold_effects is None:
            return np.full(len(self.repeats), np.nan)
        folds = self.resampling.folds
        variance = folds.sum(evidence.fold_effects**2) * folds.sizes / (folds.sizes - 1)
        variance *= 1 + folds.sizes * self.resampling.test_to_train
        return variance


def _power_sums(influence: Influence) -> tuple[Floats, Floats, Floats]:
    """The count of the values and the sums of their second and fourth powers."""

    def powers(block: Block) -> list[Array]:
        squares = np.square(influence.values[..., block.entries])
        counted = block.weighted(squares, influence.copies)
        return [counted, counted * squares]

    squares, fourths = influence.pools.totals(powers)
    return influence.counts, squares, fourths
