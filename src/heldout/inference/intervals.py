"""The default interval of each rule that a metric can declare."""

from collections.abc import Callable

import numpy as np
from scipy import special

from heldout.inference import of_tables
from heldout.inference.basis import Basis, Interval, t_quantile
from heldout.inference.score_intervals import newcombe, wilson
from heldout.metrics.metric import Rule
from heldout.vectors import Floats


def default_interval(basis: Basis) -> Interval:
    return _RULES[basis.metric.rule](basis).holding(basis.value, basis.metric)


def _reach(basis: Basis) -> Floats:
    """The jackknife's distances to the lower and the upper bound."""
    reach = t_quantile(basis.level, basis.spread.df) * np.sqrt(basis.spread.variance)
    return np.array([-reach, reach])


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
    bounds = np.array(wilson(share, rows / basis.spread.inflation, basis.z))
    low, high = basis.metric.low + width * bounds
    return Interval(low, high, "Wilson")


def _logit(basis: Basis) -> Interval:
    rarest = np.where(basis.class_sizes > 0, basis.class_sizes, np.inf).min(-1)
    return _logit_jackknife(basis).otherwise(lambda: _as_if_a_share(basis, rarest))


def _auc(basis: Basis) -> Interval:
    negatives, positives = basis.class_sizes.T
    low, high = newcombe(
        basis.value, positives, negatives, basis.z * np.sqrt(basis.spread.inflation)
    )
    jackknife = _logit_jackknife(basis)
    return Interval(
        np.fmin(low, jackknife.low),
        np.fmax(high, jackknife.high),
        "union of the jackknife and Newcombe's score interval",
    )


def _log(basis: Basis) -> Interval:
    low, high = basis.value * np.exp(_reach(basis) / basis.value)
    interval = Interval(low, high, "jackknife on the log scale")
    if np.isinf(basis.metric.high):
        return interval
    return interval.otherwise(lambda: _as_if_a_share(basis, basis.class_sizes.sum(-1)))


def _log_complement(basis: Basis) -> Interval:
    high, low = 1 - (1 - basis.value) * np.exp(_reach(basis) / (1 - basis.value))
    return Interval(low, high, "jackknife on the log of 1 − R²")


def _fisher(basis: Basis) -> Interval:
    low, high = np.tanh(np.arctanh(basis.value) + _reach(basis) / (1 - basis.value**2))
    interval = Interval(low, high, "jackknife on Fisher's z")
    return interval.otherwise(lambda: _as_if_a_share(basis, basis.class_sizes.sum(-1)))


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
    "logit": _logit,
    "log": _log,
    "log_complement": _log_complement,
    "fisher": _fisher,
    "plain": _plain,
}


def average_interval(
    value: Floats, variance: Floats, shares: Floats, parts: list[tuple[Basis, Interval]]
) -> Interval:
    """Combine the classes' own intervals, so that a class with no errors still adds doubt.

    The distances to the bounds add in squares, scaled up by how far the classes move together.
    """

    def root_sum(lengths: list[Floats]) -> Floats:
        total: Floats = np.sqrt(np.where(shares > 0, (shares * lengths) ** 2, 0).sum(0))
        return total

    apart = root_sum([np.sqrt(basis.spread.variance) for basis, _ in parts])
    together = np.where(apart > 0, np.maximum(np.sqrt(variance) / apart, 1), 1)
    return Interval(
        value - together * root_sum([basis.value - bounds.low for basis, bounds in parts]),
        value + together * root_sum([bounds.high - basis.value for basis, bounds in parts]),
        "combined from the classes' intervals",
    )
