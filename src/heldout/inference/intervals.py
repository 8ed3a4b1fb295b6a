"""The default interval of each rule that a metric can declare."""

from collections.abc import Callable

import numpy as np
from scipy import special

from heldout.inference import of_tables
from heldout.inference.basis import Basis, Interval, t_quantile
from heldout.inference.score_intervals import newcombe, wilson
from heldout.metrics.metric import Rule
from heldout.vectors import Floats

# Set by the coverage study.
_AMPLE_ROWS = 10
_GUARD_ROWS = 3


def default_interval(basis: Basis) -> Interval:
    return _RULES[basis.metric.rule](basis).holding(basis.value, basis.metric)


def _reach(basis: Basis) -> Floats:
    """The jackknife's distances to the lower and the upper bound."""
    reach = t_quantile(basis.level, basis.spread.df) * np.sqrt(basis.spread.variance)
    return np.array([-reach, reach])


def _loss_factors(basis: Basis, loss: Floats) -> Floats:
    """Samples more often lack the rare large losses than abound in them: reach further up."""
    reach = _reach(basis)
    reach[1] *= 1 + 2 / basis.spread.df
    factors: Floats = np.exp(reach / loss)
    return factors


def _plain(basis: Basis) -> Interval:
    low, high = basis.value + _reach(basis)
    return Interval(low, high, "jackknife")


def _unit_scale(basis: Basis) -> tuple[Floats, float]:
    width = basis.metric.high - basis.metric.low
    return ((basis.value - basis.metric.low) / width).clip(0, 1), width


def _logit_jackknife(basis: Basis) -> Interval:
    share, width = _unit_scale(basis)
    bounds = special.expit(special.logit(share) + _reach(basis) / (width * share * (1 - share)))
    low, high = basis.metric.low + width * bounds
    return Interval(low, high, "jackknife on the logit scale")


def _as_if_a_share(basis: Basis, rows: Floats) -> Interval:
    """For a bounded mean that shows no spread: nothing in its range varies more than a share."""
    share, width = _unit_scale(basis)
    bounds = np.array(wilson(share, rows / basis.spread.least_inflation, basis.z))
    low, high = basis.metric.low + width * bounds
    return Interval(low, high, "Wilson")


def _or_as_a_share(interval: Interval, basis: Basis, rows: Floats) -> Interval:
    return interval.otherwise(basis.metric, lambda: _as_if_a_share(basis, rows))


def _logit(basis: Basis) -> Interval:
    rarest = np.where(basis.class_sizes > 0, basis.class_sizes, np.inf).min(-1)
    return _or_as_a_share(_logit_jackknife(basis), basis, rarest)


def _top_of_ranking(basis: Basis, rows: Floats) -> Interval:
    """A few high-scoring negatives decide these metrics, and a sample can lack them by luck."""
    guard = _as_if_a_share(basis, _GUARD_ROWS * rows)
    return _logit(basis).union(guard, "union of the jackknife and Wilson's interval")


def _partial_auc(basis: Basis) -> Interval:
    negatives, positives = basis.class_sizes.T
    in_range = negatives * (1 - basis.metric.settings["specificity"])
    return _top_of_ranking(basis, np.minimum(in_range, positives))


def _average_precision(basis: Basis) -> Interval:
    return _top_of_ranking(basis, basis.class_steps[:, 1])


def _auc(basis: Basis) -> Interval:
    """Newcombe's interval guards the jackknife, and gives way as more rows inform that."""
    negatives, positives = basis.class_sizes.T
    spread = basis.spread
    informing = np.minimum(spread.df, basis.class_sizes.min(-1))
    say = np.where(spread.one_set > 0, np.minimum(_AMPLE_ROWS / informing, 1), 1)
    bounds = newcombe(
        basis.value, positives, negatives, basis.z * np.sqrt(say * spread.least_inflation)
    )
    method = "union of the jackknife and Newcombe's score interval"
    return _logit_jackknife(basis).union(Interval(*bounds, ""), method)


def _log(basis: Basis) -> Interval:
    low, high = basis.value * _loss_factors(basis, basis.value)
    interval = Interval(low, high, "jackknife on the log scale")
    if np.isinf(basis.metric.high):
        return interval
    return _or_as_a_share(interval, basis, basis.class_sizes.sum(-1))


def _log_complement(basis: Basis) -> Interval:
    high, low = 1 - (1 - basis.value) * _loss_factors(basis, 1 - basis.value)
    return Interval(low, high, "jackknife on the log of 1 − R²")


def _fisher(basis: Basis) -> Interval:
    low, high = np.tanh(np.arctanh(basis.value) + _reach(basis) / (1 - basis.value**2))
    interval = Interval(low, high, "jackknife on Fisher's z")
    return _or_as_a_share(interval, basis, basis.class_sizes.sum(-1))


def _known(basis: Basis) -> Interval:
    return Interval(basis.value, basis.value, "")


_RULES: dict[Rule, Callable[[Basis], Interval]] = {
    "share": of_tables.share_interval,
    "odds": of_tables.share_interval,
    "largest_share": of_tables.largest_share_interval,
    "padded": of_tables.padded_interval,
    "padded_log": of_tables.padded_log_interval,
    "padded_logit": of_tables.padded_logit_interval,
    "known": _known,
    "auc": _auc,
    "partial_auc": _partial_auc,
    "average_precision": _average_precision,
    "logit": _logit,
    "log": _log,
    "log_complement": _log_complement,
    "fisher": _fisher,
    "plain": _plain,
}


def average_interval(basis: Basis, shares: Floats, parts: list[tuple[Basis, Interval]]) -> Interval:
    """Combine the classes' own intervals, so that a class with no errors still adds doubt.

    The distances to the bounds add in squares, scaled up by how far the classes move together.
    """

    def root_sum(lengths: list[Floats]) -> Floats:
        total: Floats = np.sqrt(np.where(shares > 0, (shares * lengths) ** 2, 0).sum(0))
        return total

    error = np.sqrt(basis.spread.variance)
    apart = root_sum([np.sqrt(part.spread.variance) for part, _ in parts])
    together = np.where(apart > 0, np.maximum(error / apart, 1), 1)
    below = together * root_sum([part.value - bounds.low for part, bounds in parts])
    above = together * root_sum([bounds.high - part.value for part, bounds in parts])
    # The mean of many lopsided classes is not lopsided, so neither side may be very short.
    below, above = np.maximum([below, above], basis.z * error)
    return Interval(
        basis.value - below, basis.value + above, "combined from the classes' intervals"
    )
