"""The default interval of each rule that a metric can declare."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from heldout.common.vectors import Floats
from heldout.inference import constants, of_means, of_risks, of_tables
from heldout.inference.basis import Basis, Interval, runner_up, t_quantile
from heldout.inference.score_intervals import newcombe_rows, wilson
from heldout.metrics.declaration import IntervalRule, Sizes
from heldout.tallies.calls import CallsLedger


def default_interval(basis: Basis) -> Interval:
    return _RULES[basis.metric.rule](basis).holding(basis.value, basis.metric)


def _reach(basis: Basis) -> Floats:
    """The jackknife's distances to the lower and the upper bound."""
    reach = t_quantile(basis.level, basis.spread.df) * np.sqrt(basis.spread.variance)
    return np.array([-reach, reach])


def _quantile(basis: Basis, df: Floats) -> Floats:
    return np.maximum(t_quantile(basis.level, df), basis.z)


def _loss_factors(basis: Basis, loss: Floats) -> Floats:
    """Samples more often lack the rare large losses than abound in them: reach further up."""
    df = basis.spread.informing + constants.PRESUMED_DF
    reach = _quantile(basis, df) * np.sqrt(basis.spread.variance)
    reach = np.array([-reach, reach * (1 + constants.LOSS_SKEW / df)])
    # The score interval of a variance that grows with the loss. Near exp(reach / loss) while that
    # is near 1, it does not explode when a few rows decide the loss.
    factors: Floats = np.exp(2 * np.arcsinh(reach / loss / 2))
    return factors


def _plain(basis: Basis) -> Interval:
    low, high = basis.value + _reach(basis)
    return Interval(low, high, "jackknife")


def _line(basis: Basis) -> Interval:
    """A line bends to fit a few events, so they seem not to move it. Wald's variance holds."""
    interval, small = _plain(basis), basis.has_small_class
    if not small.any():
        return interval
    ledger = basis.ledger()
    variance = ledger.tally().variance * ledger.sample.pool_mass / basis.class_sizes.sum(-1)
    reach = basis.z * np.sqrt(variance * basis.spread.inflation)
    return interval.out_to(basis.value - reach, basis.value + reach).where(small, interval)


def _unit_scale(basis: Basis) -> tuple[Floats, float]:
    width = basis.metric.high - basis.metric.low
    return ((basis.value - basis.metric.low) / width).clip(0, 1), width


def _bounded(basis: Basis, presumed_rows: Floats) -> Interval:
    """Wilson's interval, on the rows that would make a share vary as much as the metric does.

    The jackknife has little to go on near a bound or with a small class. So it is pooled with the
    variance of a share of `presumed_rows`, each counting for its degrees of freedom.
    """
    (share, width), spread = _unit_scale(basis), basis.spread
    df = np.where(spread.moved, spread.informing, constants.DF_OF_ONE_SWAP)
    # A small class caps what the many rows of a large one can tell.
    df = np.minimum(df, _balanced_rows(basis) / 4)
    measured = np.nan_to_num(spread.variance / (width**2 * share * (1 - share)), posinf=0)
    presumed = spread.inflation / presumed_rows
    pooled_df = df + constants.PRESUMED_DF
    rows = pooled_df / (df * measured + constants.PRESUMED_DF * presumed)
    low, high = basis.metric.low + width * np.array(
        wilson(share, rows, _quantile(basis, pooled_df))
    )
    return Interval(low, high, "jackknife score interval")


def _balanced_rows(basis: Basis) -> Floats:
    """The rows that would tell as much of every class if the classes were of one size."""
    present = basis.class_sizes > 0
    rows: Floats = present.sum(-1) ** 2 / (1 / basis.class_sizes).sum(-1, where=present)
    return rows


def _auc(basis: Basis) -> Interval:
    return _bounded(
        basis, newcombe_rows(basis.value, _balanced_rows(basis), basis.class_sizes.sum(-1))
    )


def _rows_of_average_auc(basis: Basis, shares: Floats) -> Floats:
    """Newcombe's rows for a mean of independent AUCs, each of one class against the rest."""
    sizes, rows = basis.class_sizes.T, basis.class_sizes.sum(-1)
    each = newcombe_rows(basis.value, 4 * sizes * (rows - sizes) / rows, rows)
    presumed: Floats = 1 / np.where(shares > 0, shares**2 / each, 0).sum(0)
    return presumed


def _partial_auc(basis: Basis) -> Interval:
    negatives, positives = basis.class_sizes.T
    in_range = negatives * (1 - basis.metric.settings["specificity"])
    return _bounded(basis, constants.PARTIAL_AUC_ROWS * np.minimum(in_range, positives))


def _average_precision(basis: Basis) -> Interval:
    return _bounded(basis, basis.class_steps[:, 1])


def _presumed(basis: Basis) -> Interval:
    metric, sizes = basis.metric, basis.class_sizes
    assert metric.declared.presumed_rows is not None
    listed = basis.ledger().sample.listed_rows / basis.structure.repeats
    rows = Sizes(sizes[:, 0], sizes[:, -1], basis.kish_rows, listed)
    presumed = metric.declared.presumed_rows(rows, **metric.settings)
    pooled = _bounded(basis, presumed)
    # No presumption suits every curve, so it may only widen what the rows themselves show.
    share, width = _unit_scale(basis)
    measured = share * (1 - share) * width**2 / basis.spread.variance
    measured = np.where(measured > 1e-9, measured, presumed / basis.spread.inflation)
    low, high = metric.low + width * np.array(wilson(share, measured, basis.z))
    return replace(pooled.out_to(low, high), method="score interval")


def _gap(basis: Basis) -> Interval:
    """Unlike a share, a gap between two shares varies no less for being near 0."""
    interval = _presumed(basis)
    return replace(interval, low=np.fmin(interval.low, _plain(basis).low))


def _own(basis: Basis) -> Interval:
    """Student's interval. Near a bound a value varies less, so it reaches further away from one."""
    ledger, value = basis.metric.ledger, basis.value
    assert issubclass(ledger, CallsLedger)
    floor, ceiling = ledger.called.bounds
    within = (floor - 1e-12 <= value) & (value <= ceiling + 1e-12)
    low, high = plain = value + _reach(basis)
    if np.isfinite(width := ceiling - floor):
        share = ((value - floor) / width).clip(0, 1)
        rows = share * (1 - share) * width**2 / basis.spread.variance
        # A flawless score shows no spread, and is taken as a share of the smaller class.
        rows = np.where(share * (1 - share) > 1e-12, rows, runner_up(basis.class_sizes))
        low, high = floor + width * np.array(wilson(share, rows, basis.z))
    elif np.isfinite(floor):
        high = floor + (value - floor) * _loss_factors(basis, value - floor)[1]
    elif np.isfinite(ceiling):
        low = ceiling - (ceiling - value) * _loss_factors(basis, ceiling - value)[1]
    shaped = np.clip([np.fmin(low, plain[0]), np.fmax(high, plain[1])], floor, ceiling)
    low, high = np.where(within, shaped, plain)
    if ledger.called.of_labels and basis.class_sizes.shape[-1] == 2:
        rows = np.ceil(-np.log(1 - basis.level) * basis.structure.repeats)  # the rule of three
        unseen = value + cast(CallsLedger, basis.ledger()).with_empty_cells_filled(rows)
        low, high = np.minimum(low, unseen.min(0)), np.maximum(high, unseen.max(0))
    return Interval(low, high, "jackknife" if ledger.called.of_labels else "balanced half-samples")


def _as_a_share(basis: Basis) -> Interval:
    """Nothing in a bounded range varies more than a share of the rows does."""
    (share, width), rows = _unit_scale(basis), basis.class_sizes.sum(-1) / basis.spread.inflation
    low, high = basis.metric.low + width * np.array(wilson(share, rows, basis.z))
    return Interval(low, high, "Wilson")


def _unseen_misses(basis: Basis) -> Floats:
    """A sample with no row on the wrong side does not rule out about z² of them."""
    share: Floats = basis.z**2 / basis.class_sizes.sum(-1)
    return share * basis.metric.declared.loss_of_a_miss


def _log(basis: Basis) -> Interval:
    low, high = basis.value * _loss_factors(basis, basis.value)
    interval = Interval(low, high, "jackknife score interval")
    if np.isfinite(basis.metric.high):
        interval = interval.otherwise(basis.metric, lambda: _as_a_share(basis))
    high = np.maximum(interval.high, basis.value + _unseen_misses(basis))
    return Interval(interval.low, high, interval.method)


def _log_complement(basis: Basis) -> Interval:
    high, low = 1 - (1 - basis.value) * _loss_factors(basis, 1 - basis.value)
    return Interval(low, high, "jackknife score interval of 1 − R²")


def _skill(basis: Basis) -> Interval:
    """A sample can lack the rare events that were foreseen as well as those that were missed."""
    loss = 1 - basis.value
    factor = _loss_factors(basis, loss)[1]
    shares = basis.class_mass / basis.class_mass.sum(-1, keepdims=True)
    of_guessing = (1 - (shares**2).sum(-1)) / 2
    worst = np.maximum(loss * factor, loss + _unseen_misses(basis) / of_guessing)
    return Interval(1 - worst, 1 - loss / factor, "jackknife score interval")


def _fisher(basis: Basis) -> Interval:
    low, high = np.tanh(np.arctanh(basis.value) + _reach(basis) / (1 - basis.value**2))
    interval = Interval(low, high, "jackknife on Fisher's z")
    return interval.otherwise(basis.metric, lambda: _as_a_share(basis))


def _known(basis: Basis) -> Interval:
    return Interval(basis.value, basis.value, "")


_RULES: dict[IntervalRule, Callable[[Basis], Interval]] = {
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
    "presumed": _presumed,
    "gap": _gap,
    "own": _own,
    "log": _log,
    "log_complement": _log_complement,
    "skill": _skill,
    "fisher": _fisher,
    "plain": _plain,
    "line": _line,
    "mean": of_means.mean_interval,
    "events": of_risks.events_interval,
    "net_benefit": of_risks.net_benefit_interval,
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
    if basis.metric.rule == "auc":
        return _bounded(basis, _rows_of_average_auc(basis, shares) / together**2)
    below = together * root_sum([part.value - bounds.low for part, bounds in parts])
    above = together * root_sum([bounds.high - part.value for part, bounds in parts])
    # The mean of many lopsided classes is not lopsided, so neither side may be very short.
    below, above = np.maximum([below, above], basis.z * error)
    return Interval(
        basis.value - below, basis.value + above, "combined from the classes' intervals"
    )
