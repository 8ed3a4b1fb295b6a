"""Tests of one model against another, or against guessing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from heldout.common.vectors import Floats, Ints
from heldout.inference import constants
from heldout.inference.basis import Interval, normal_quantile, t_quantile
from heldout.inference.classic import NADEAU_BENGIO
from heldout.inference.spread import Evidence, GapEvidence, Structure
from heldout.metrics.metric import Metric
from heldout.records.results import IntervalKind


@dataclass(frozen=True)
class Contrast:
    """A difference for each pair of models and segment, and what it takes to judge it."""

    value: Floats
    error: Floats  # or `[below, above]`, where the two sides differ
    df: Floats
    test: str
    # Bias that cannot be measured, only bounded, may put the truth this far below or above.
    slack_below: Floats | float = 0.0
    slack_above: Floats | float = 0.0
    _quantiles: dict[float, Floats] = field(default_factory=dict)  # they are dear, and `df` stays

    def _quantile(self, level: float) -> Floats:
        if level not in self._quantiles:
            self._quantiles[level] = t_quantile(level, self.df)
        return self._quantiles[level]

    @property
    def _errors(self) -> Floats:
        return np.broadcast_to(self.error, (2, *self.value.shape))

    def agreeing_with(self, one: Floats, other: Floats, level: float) -> "Contrast":
        """Kept within what the two models' own intervals allow, whatever their correlation.

        `one` and `other` hold the distances `[below, above]` from each value to its bounds. So a
        model whose interval clears the other's is ahead, and one that is ahead leads at both ends.
        """
        quantile = self._quantile(level)
        least = np.maximum(one - other, (other - one)[::-1]) / quantile
        most = (one + other[::-1]) / quantile
        kept = np.fmin(np.fmax(self.error, least), most)
        return replace(self, error=np.where(np.isnan(self.error), np.nan, kept))

    def widened_like(self, widths: Floats, variances: Floats, level: float) -> "Contrast":
        """Raised by as much as the two models' own intervals exceed their measured variances."""
        implied = np.hypot(*widths) / (2 * self._quantile(level))
        excess = np.nan_to_num(implied / np.sqrt(variances.sum(0)), posinf=1)
        return replace(self, error=self.error * np.maximum(excess, 1))

    def interval(self, level: float) -> Interval:
        below, above = self._quantile(level) * self._errors
        low, high = self.value - self.slack_below - below, self.value + self.slack_above + above
        return Interval(low, high, self.test)

    def p(self) -> Floats:
        nearest_zero = np.clip(0, self.value - self.slack_below, self.value + self.slack_above)
        error = np.where(self.value > 0, *self._errors)
        p: Floats = 2 * special.stdtr(self.df, -np.abs(nearest_zero) / error)
        return np.where(self.value == 0, 1.0, p)


def contrast(
    metric: Metric,
    sides: Sequence[Evidence],
    pairs: tuple[Ints, Ints],
    structure: Structure,
    kind: IntervalKind,
) -> Contrast:
    """Compare pairs of models on the same entries. The error is 0 where the entries show none."""
    gap = GapEvidence.of(sides, *pairs)
    spread = structure.spread(gap, metric, paired=True)
    variance, df, test = spread.variance, spread.df, "paired jackknife t"
    resampling = structure.resampling
    if resampling is not None and not resampling.leave_one_out:
        between_folds = np.maximum(resampling.folds.sizes - 1.0, 1)
        if kind == "classic":
            variance, df, test = spread.corrected, between_folds, NADEAU_BENGIO
        else:
            df = np.minimum(np.maximum(df, between_folds), np.maximum(spread.units - 1, 1))
            test = "corrected resampled t"
    elif spread.seeded_df is not None:
        test = "t over items and seeds"
    elif kind == "classic" and metric.classic == "delong":
        df, test = np.full_like(df, np.inf), "DeLong"
    elif kind == "classic" and metric.classic == "influence":
        df, test = np.full_like(df, np.inf), "paired influence function z"
    elif kind == "classic" and metric.classic == "mean":
        df, test = np.broadcast_to(np.maximum(spread.units - 1, 1), df.shape), "paired t"
    elif gap.replicates is not None:
        finite = np.isfinite(gap.replicates)
        count = finite.sum(1)
        centred = gap.replicates - (gap.replicates.sum(1, where=finite) / count)[:, None]
        variance, test = (centred**2).sum(1, where=finite) / count, "paired bootstrap t"
    elif kind == "auto" and metric.classic == "delong":
        df = np.minimum(df + constants.PAIRED_AUC_DF, np.maximum(spread.units - 1, 1))
    noise = 1e-12 * np.abs([side.value for side in sides])[np.array(pairs)].max(0)
    error = np.where(np.sqrt(variance) > noise, np.sqrt(variance), 0.0)
    rounding = np.isfinite(gap.value) & (np.abs(gap.value) <= noise)
    return Contrast(np.where(rounding, 0.0, gap.value), error, df, test)


def independent_error(one_width: Floats, other_width: Floats, level: float) -> Floats:
    """The standard error of a difference if the estimates with these intervals were independent."""
    error: Floats = np.hypot(one_width, other_width)
    return error / (2 * normal_quantile(level))


def mcnemar(only_one: Floats, only_other: Floats) -> Floats:
    """The exact two-sided p of the rows that just one of two models gets right."""
    larger = np.maximum(only_one, only_other)
    p: Floats = np.minimum(2 * binomial_tail(larger, only_one + only_other, 0.5), 1)
    return p


def binomial_tail(hits: Floats, rows: Floats, chance: Floats | float) -> Floats:
    """The chance of at least this many hits. Neither count need be whole."""
    return np.where(hits > 0, special.betainc(hits, rows - hits + 1, chance), 1.0)


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment along the first axis, over the elements that are defined."""
    order = p.argsort(axis=0)
    remaining = (~np.isnan(p)).sum(0) - np.arange(len(p))[:, None]
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, 0) * remaining)
    adjusted = np.empty(p.shape)
    np.put_along_axis(adjusted, order, stepped.clip(max=1), 0)
    return adjusted
