"""Intervals for the metrics of predicted risks that rest on a count of events."""

import numpy as np
from scipy import special

from heldout.common.vectors import Floats
from heldout.inference.basis import Basis, Interval
from heldout.inference.score_intervals import prevalence_rows, wilson
from heldout.metrics import of_probabilities


def events_interval(basis: Basis) -> Interval:
    """The score interval of a ratio whose variance grows with it, as that of a count does."""
    value, spread = basis.value, basis.spread
    growth = spread.variance / value
    measured = (growth > 0) & (basis.class_sizes > 0).all(-1)
    if not measured.all():  # then the events that the model expects say how sure the count is
        expected = basis.ledger().tally().mean(of_probabilities.predicted_risk)
        growth = np.where(measured, growth, spread.inflation / expected / basis.class_sizes.sum(-1))
    pull = basis.z**2 * growth / 2
    high = value + pull + np.sqrt(pull * (2 * value + pull))
    low = value * value / high
    if basis.is_far_out:  # Jeffreys' bound for a count
        least = special.gammaincinv(value / growth + 0.5, special.ndtr(-basis.z))
        low = np.minimum(low, least * growth)
    return Interval(low, high, "jackknife score interval")


def _benefit_terms(
    found: Floats, alarms: Floats, share: Floats, odds: Floats | float, sizes: Floats, fixed: bool
) -> list[tuple[Floats, Floats, Floats]]:
    """The independent shares that make up a net benefit, each with its rows and its slope."""
    negatives, positives = sizes
    sensitivity, false_rate = np.nan_to_num([found / share, alarms / (1 - share)], nan=1).clip(0, 1)
    terms = [(sensitivity, positives, share), (false_rate, negatives, -odds * (1 - share))]
    if not fixed:
        rows = prevalence_rows(share, negatives, positives)
        rows = np.where(np.isfinite(rows), rows, positives + negatives)
        terms.append((share, rows, sensitivity + odds * false_rate))
    return terms


def net_benefit_reach(
    found: Floats,
    alarms: Floats,
    share: Floats,
    odds: Floats | float,
    sizes: Floats,
    z: Floats | float,
    *,
    fixed: bool,
) -> Floats:
    """The distances `[below, above]` to the bounds of a net benefit.

    `found`, `alarms` and `share` are the true, the false and all positives, as shares of the rows.
    `sizes` holds the effective negatives and positives. Wilson's intervals of sensitivity,
    specificity and, unless it is `fixed`, prevalence add in squares (Zou and Donner 2008).
    """
    squares = np.zeros((2, *np.shape(found)))
    for value, rows, slope in _benefit_terms(found, alarms, share, odds, sizes, fixed):
        low, high = wilson(value, rows, z)
        ends = np.nan_to_num([slope * (low - value), slope * (high - value)])
        squares += np.sort(ends, axis=0) ** 2
    return np.sqrt(squares)


def net_benefit_interval(basis: Basis) -> Interval:
    threshold, fixed = basis.metric.settings["threshold"], basis.metric.prevalence is not None
    tally, odds = basis.ledger().tally(), threshold / (1 - threshold)
    found, alarms = map(tally.mean, of_probabilities.treated(threshold))
    share, sizes = tally.mean(of_probabilities.event), basis.class_sizes.T
    terms = _benefit_terms(found, alarms, share, odds, sizes, fixed)
    implied = np.nansum([slope**2 * value * (1 - value) / rows for value, rows, slope in terms], 0)
    measured = np.where(implied > 0, basis.spread.variance / implied, 0)
    sizes = sizes / np.maximum(measured, basis.spread.inflation)
    below, above = net_benefit_reach(found, alarms, share, odds, sizes, basis.z, fixed=fixed)
    return Interval(basis.value - below, basis.value + above, "combined from Wilson intervals")
