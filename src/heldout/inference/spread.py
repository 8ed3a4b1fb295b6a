"""How uncertain a value is, given the rows, groups and splits that it rests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from heldout.common.vectors import Bools, Floats, Ints
from heldout.inference import constants
from heldout.metrics.metric import Metric
from heldout.records.predictions import SchemeKind
from heldout.tallies.gaps import Gaps, power_sums
from heldout.tallies.ledger import Influence
from heldout.tallies.pools import Pools


@dataclass(frozen=True)
class Evidence:
    """A value for each segment, and what each entry and each fold does to it."""

    value: Floats
    influence: Influence  # pooled by segment
    fold_effects: Floats | None = None
    replicates: Floats | None = None  # [replicate, segment]
    # Estimated censoring weights leave this share of the variance that fixed ones would give.
    of_fixed_weights: Floats | float = 1.0
    seed_terms: Floats | None = None  # [term, segment]: see `seeds.py`; they add in a difference


@dataclass(frozen=True)
class GapEvidence:
    """One model's evidence less another's, with a leading axis of pairs on every array."""

    value: Floats
    influence: Gaps
    fold_effects: Floats | None
    replicates: Floats | None
    of_fixed_weights: float = 1.0
    seed_terms: Floats | None = None

    @classmethod
    def of(cls, sides: Sequence[Evidence], one: Ints, other: Ints) -> "GapEvidence":
        """`one` and `other` index each pair's sides."""

        def paired(part: Callable[[Evidence], Any], how: np.ufunc = np.subtract) -> Any:
            if part(sides[0]) is None:
                return None
            parts = np.array([part(side) for side in sides])
            return how(parts[one], parts[other])

        return cls(
            paired(lambda each: each.value),
            Gaps([side.influence for side in sides], one, other),
            paired(lambda each: each.fold_effects),
            paired(lambda each: each.replicates),
            seed_terms=paired(lambda each: each.seed_terms, np.add),
        )


@dataclass(frozen=True)
class Groups:
    """The groups of each repeat and segment, which are independent where their rows are not."""

    of_entry: Ints
    segments: Pools  # as runs of groups
    leverage: Floats  # turns a group's summed influence into its jackknife value
    likeness: Floats  # of each segment: the design effect of the truth

    def sum(self, values: Floats) -> Floats:
        """Each group's sum along the last axis."""
        sums = [np.bincount(self.of_entry, row) for row in np.atleast_2d(values)]
        return np.reshape(sums, (*values.shape[:-1], -1))

    def left_out(self, influence: Influence | Gaps) -> Influence | Gaps:
        """The groups' jackknife values, from their rows'."""

        def summed(rows: Influence) -> Influence:
            return Influence(self.sum(rows.values) * self.leverage, self.segments)

        if isinstance(influence, Gaps):
            return replace(influence, sides=[summed(side) for side in influence.sides])
        return summed(influence)


@dataclass(frozen=True)
class Resampling:
    """The splits behind an estimate."""

    folds: Pools  # the segments, as runs of folds
    test_to_train: float
    tested_share: float  # of the rows, in one repeat
    kind: SchemeKind
    blended: bool = False  # its interval is stretched, which allows for the training sets

    @property
    def leave_one_out(self) -> bool:
        return self.kind == "loo"

    @property
    def training_factor(self) -> float:
        """A resampled estimate varies more than one test set, for its training sets vary too."""
        own = {"loo": constants.LEAVE_ONE_OUT_FACTOR, "time": constants.FORWARD_FACTOR}
        return 1.0 if self.blended else own.get(self.kind, constants.TRAINING_FACTOR)

    @cached_property
    def fold_factor(self) -> Floats | float:
        """Few folds say little of the variance between them, so it is raised more."""
        t_over_z = special.stdtrit(self.folds.sizes - 1, 0.975) / special.ndtri(0.975)
        return 1.0 if self.blended else np.asarray(np.clip(t_over_z**2, *constants.FOLD_FACTORS))


@dataclass(frozen=True)
class Spread:
    variance: Floats
    inflation: Floats  # over the variance of one test set of independent rows
    df: Floats  # falls as the influence gets heavier tails
    informing: Floats  # the df of the rows, less what groups cost
    moved: Bools  # some row moves the value
    units: Floats  # the independent rows or groups of one repeat
    one_set: Floats  # the variance if one repeat were a plain test set
    corrected: Floats  # Nadeau and Bengio's variance, or NaN without folds
    seeded_df: Floats | None = None  # of the independent units and the training seeds together


@dataclass(frozen=True)
class _Jackknife:
    """Over the rows, or the groups, of one repeat."""

    count: Floats
    variance: Floats
    df: Floats
    deciding: Floats  # how many of equal influence would give such tails: about the errors


@dataclass(frozen=True)
class Structure:
    """What makes entries dependent, for each segment."""

    repeats: Ints
    groups: Groups | None = None
    resampling: Resampling | None = None

    def spread(
        self, evidence: Evidence | GapEvidence, metric: Metric, paired: bool = False
    ) -> Spread:
        defined = np.isfinite(evidence.value)
        # Counts and ranks have no unit, so their rounding does not vanish with the value.
        least = {"labels": 1e-14, "scores": 1e-11, "hazards": 1e-14}.get(metric.needs, 0.0)
        noise = np.where(defined, (1e-12 * np.abs(evidence.value) + least) ** 2, 0.0)
        rows = units = self._jackknife(evidence.influence, noise)
        design_effect: Floats | float = 1.0
        one_set = rows.variance
        if self.groups is not None:
            units = self._jackknife(self.groups.left_out(evidence.influence), noise)
            # Groups that seem to vary less than their rows would are taken to do so by luck.
            # A test keeps the plain cluster jackknife, for that caution would cost it power.
            one_set = np.maximum(units.variance, 0 if paired else one_set)
            one_set = np.where((units.count > 1) & (rows.variance > 0), one_set, 0.0)
            design_effect = _design_effect(one_set, rows, self.groups.likeness)

        floor, resampling = self._floor(metric), self.resampling
        variance, corrected = floor * one_set, np.full(len(self.repeats), np.nan)
        if resampling is not None and evidence.fold_effects is not None:
            folds = resampling.folds
            plain = folds.sum(evidence.fold_effects**2) * folds.sizes / (folds.sizes - 1)
            corrected = plain * (1 + folds.sizes * resampling.test_to_train)
            if not metric.declared.of_truth and not resampling.leave_one_out:
                between = resampling.fold_factor * corrected
                if resampling.kind == "time":
                    # No fold is trained on a later one, so the folds need no correction for
                    # overlap. They add only how far periods differ beyond what their rows explain.
                    between = variance + resampling.fold_factor * (plain - one_set)
                variance = np.fmax(variance, np.where(between > noise, between, 0))
        measured = np.where(rows.variance > 0, variance / rows.variance, 0.0)
        inflation = np.maximum(measured, floor * design_effect)
        informing = np.maximum(
            np.where(one_set > 0, rows.df / design_effect, 0), constants.LEAST_DF
        )
        inflation = inflation * np.where(rows.variance > 0, evidence.of_fixed_weights, 1.0)
        moved = (rows.variance > 0) | (variance > 0)
        return Spread(
            variance, inflation, units.df, informing, moved, units.count, one_set, corrected
        )

    def _jackknife(self, influence: Influence | Gaps, noise: Floats) -> _Jackknife:
        sums = influence.power_sums() if isinstance(influence, Gaps) else power_sums(influence)
        count, (squares, fourths) = influence.counts, sums
        deciding = squares**2 / fourths / self.repeats
        count = count / self.repeats
        df = np.fmin(2 / np.maximum(1 / deciding - 1 / count, 0), count - 1)
        return _Jackknife(
            count,
            np.where(squares > noise, squares * self.repeats, 0.0),
            np.fmax(df, np.clip(count - 1, 1, constants.LEAST_DF)),
            np.where(squares > noise, np.fmax(deciding, 1), 1.0),
        )

    def _floor(self, metric: Metric) -> Floats:
        factor = constants.PICKED_THRESHOLD_FACTOR if metric.picks_threshold else 1.0
        if self.resampling is None:
            return np.full(len(self.repeats), factor)
        if not metric.declared.of_truth:  # no training set moves a figure of the data alone
            factor = max(factor, self.resampling.training_factor)
        share = self.resampling.tested_share
        # Repeats average away which rows were drawn for testing, but not which rows the data has.
        return share * factor + (1 - share) / self.repeats


def _design_effect(one_set: Floats, rows: _Jackknife, likeness: Floats) -> Floats:
    """One error, or none, cannot show whether errors come in groups: the truth's likeness does."""
    measured = np.where(rows.variance > 0, np.maximum(one_set / rows.variance, 1), 1.0)
    effect: Floats = measured + np.maximum(likeness - measured, 0) / rows.deciding
    return effect
