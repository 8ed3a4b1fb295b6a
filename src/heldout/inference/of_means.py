"""Intervals for the mean of values that may be 0 or 1, bounded or skewed."""

import numpy as np

from heldout.common.vectors import Array, Bools, Floats
from heldout.inference import constants
from heldout.inference.basis import Basis, Interval, t_quantile
from heldout.inference.of_tables import of_share
from heldout.inference.score_intervals import clopper_pearson, wilson
from heldout.tallies.pools import Block


def mean_interval(basis: Basis) -> Interval:
    """Wilson's where every value is at one limit or the other, and otherwise a stretched t."""
    at_limits = _shares_at_limits(basis)
    is_share = _is_share(at_limits)
    if is_share.all():
        return _wilson(basis)
    stretched = _stretched_t(basis, at_limits)
    return _wilson(basis).where(is_share, stretched) if is_share.any() else stretched


def classic_mean_interval(basis: Basis) -> Interval:
    """As R's `binom.test` and `t.test` give."""
    reach = _t(basis) * np.sqrt(basis.spread.variance)
    student = Interval(basis.value - reach, basis.value + reach, "Student's t")
    if not (is_share := _is_share(_shares_at_limits(basis))).any():
        return student
    rows = basis.spread.units
    bounds = clopper_pearson(np.rint(_share(basis) * rows), rows, basis.level)
    return Interval(*_from_shares(basis, bounds), "Clopper-Pearson").where(is_share, student)


def _shares_at_limits(basis: Basis) -> Floats:
    """The share of each segment's entries that are at `[the lowest, the highest]` value."""
    sample = basis.ledger().sample

    def at_limits(block: Block) -> list[Array]:
        return [sample.prediction[block.entries] == limit for limit in basis.metric.limits]

    if np.isinf(basis.metric.limits).any():
        return np.zeros((2, len(sample.pools)))
    return sample.pools.totals(at_limits) / sample.pools.sizes


def _is_share(at_limits: Floats) -> Bools:
    is_share: Bools = at_limits.sum(0) > 1 - 1e-12
    return is_share


def _share(basis: Basis) -> Floats:
    low, high = basis.metric.limits
    return ((basis.value - low) / (high - low)).clip(0, 1)


def _from_shares(basis: Basis, shares: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    low, high = basis.metric.limits
    return low + (high - low) * shares[0], low + (high - low) * shares[1]


def _pulls(basis: Basis) -> Floats:
    """How far each entry pulls its segment's mean."""
    sample = basis.ledger().sample
    pulls = sample.prediction - sample.pools.expand(basis.value)
    pulls /= sample.pools.expand(sample.pool_mass)
    return pulls if sample.weight is None else pulls * sample.weight


def _independent_rows(basis: Basis) -> Floats:
    """Where all values are equal, nothing shows that a group tells more than one row does."""
    spread = basis.spread
    rows: Floats = basis.class_sizes.sum(-1) / spread.inflation
    return np.where(spread.moved, rows, np.minimum(rows, spread.units))


def _wilson(basis: Basis) -> Interval:
    share, sample, rows = _share(basis), basis.ledger().sample, _independent_rows(basis)
    if sample.weight is not None:  # weights cost more when the rarer result has the larger ones
        squares = np.square(_pulls(basis) / (basis.metric.high - basis.metric.low))
        variance = sample.pools.sum(squares if sample.copies is None else squares * sample.copies)
        measured = share * (1 - share) / variance / basis.spread.inflation
        rows = np.where(basis.spread.moved, np.fmin(rows, measured), rows)
    found = of_share(basis, share, rows, basis.z)
    return Interval(*_from_shares(basis, (found.low, found.high)), found.method)


def _t(basis: Basis) -> Floats:
    """Unequal weights and groups leave fewer degrees of freedom than there are rows."""
    units = np.minimum(basis.spread.units, basis.class_sizes.sum(-1))
    return np.maximum(t_quantile(basis.level, np.maximum(units - 1, 1)), basis.z)


def _skewness(basis: Basis) -> Floats:
    """Of the mean itself, from the rows or the groups that are independent."""
    sample, groups = basis.ledger().sample, basis.structure.groups
    pulls, pools, copies = _pulls(basis), sample.pools, sample.copies
    if groups is not None:
        summed = groups.sum(pulls if copies is None else pulls * copies)
        pulls, pools, copies = summed, groups.segments, None
    pulls /= pools.expand(np.sqrt(basis.spread.variance))  # so that no cube overflows
    squares = pulls * pulls if copies is None else pulls * pulls * copies
    skewness: Floats = pools.sum(squares * pulls) / pools.sum(squares) ** 1.5
    return np.where(basis.spread.moved & np.isfinite(skewness), skewness, 0.0)


def has_unseen_tail(basis: Basis) -> Bools:
    """Whether much of the mean may lie in values larger than any at hand.

    The samples that miss are those that lack their tail, so their own moments look tame. How widely
    the bulk spreads above its floor still shows it: this takes the skewness of the log-normal with
    the same mean and mean square root.
    """
    sample, (floor, ceiling) = basis.ledger().sample, basis.metric.limits
    if np.isinf(floor) or np.isfinite(ceiling):
        return np.zeros(len(sample.pools), dtype=np.bool_)
    excess = sample.prediction - floor
    mass = 1.0 if sample.mass is None else sample.mass
    above, roots, total = (sample.pools.sum(x * mass) for x in (excess > 0, excess**0.5, excess))
    widening = (total / roots * above / roots) ** 4  # exp of the variance of the logarithms
    rows = _independent_rows(basis) * above / sample.pool_mass
    wide: Bools = (widening + 2) * np.sqrt((widening - 1) / rows) > constants.IMPLIED_SKEW
    # Values that crowd towards the floor spread widely too, with no long tail.
    return wide & (_skewness(basis) > constants.SEEN_SKEW) if wide.any() else wide


def _stretched_t(basis: Basis, at_limits: Floats) -> Interval:
    """A sample that lacks its long tail has too small a spread as well as a biased mean.

    So on that side the bound is a score interval's, whose variance grows towards the tail at the
    rate that the skewness implies. The other side keeps Student's.
    """
    t, spread = _t(basis), basis.spread
    unseen_tail = np.where(at_limits.any(0), 1, constants.MEAN_SKEW)
    towards = unseen_tail * _skewness(basis) * np.array([[-1], [1]])
    pull = t * t * towards.clip(0) / 2
    reach = (pull + np.hypot(pull, t)) * np.sqrt(spread.variance)
    if np.isfinite(basis.metric.limits).all():
        # Values that heap at one limit say little of how far the rare others may lie from it.
        unseen = 1 - wilson(np.ones_like(t), _independent_rows(basis), basis.z)[0]
        room = np.abs(np.array(basis.metric.limits)[:, None] - basis.value)
        reach = np.maximum(reach, np.where(spread.moved, at_limits[::-1], 1) * unseen * room)
    return Interval(basis.value - reach[0], basis.value + reach[1], "t, stretched for skewness")
