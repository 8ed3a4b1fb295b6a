"""Entries in the order in which their follow-up ended, and Kaplan and Meier's products over it.

The products over the events give the risk. Those over the censorings give the weights with which
the rows of known outcome stand in for the rows that were lost before the horizon.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Bools, Floats, Ints
from heldout.tallies.draws import count_draws
from heldout.tallies.pools import Pools, mass_of


@dataclass(frozen=True)
class Exits:
    """An exit is a pool's events at one time, its censorings at one time, or all who outlast."""

    order: Ints  # of the entries, by pool and then by exit
    entries: Pools  # the exits, as runs of `order`
    pools: Pools  # as runs of exits
    time: Floats
    is_event: Bools

    @cached_property
    def of_entry(self) -> Ints:
        exit_of = np.empty(len(self.order), np.intp)
        exit_of[self.order] = self.entries.numbers()
        return exit_of

    def sum(self, values: Array | None) -> Floats:
        if values is None:
            return self.entries.sizes * 1.0
        return np.bincount(self.of_entry, values, len(self.time)).astype(np.float64, copy=False)

    def before(self, values: Floats) -> Floats:
        """The sum over the earlier exits of the pool."""
        sums = np.zeros(values.shape)
        np.cumsum(values[..., :-1], axis=-1, out=sums[..., 1:])
        return sums - self.pools.expand(sums[..., self.pools.starts])

    def after(self, values: Floats) -> Floats:
        """The sum over the later exits of the pool: exactly 0 if they hold nothing."""
        sums = np.zeros(values.shape)
        np.cumsum(values[..., :0:-1], axis=-1, out=sums[..., -2::-1])
        return sums - self.pools.expand(sums[..., self.pools.bounds[1:] - 1])


@dataclass(frozen=True)
class Product:
    """The product-limit estimate of getting past the `counted` exits, given each exit's mass."""

    exits: Exits
    mass: Floats  # [..., exit]
    counted: Bools

    @cached_property
    def later(self) -> Floats:
        return self.exits.after(self.mass)

    @cached_property
    def _odds(self) -> Floats:
        """Of leaving at each exit. One that takes all who are left is told by `emptied`."""
        usable = self.counted & (self.later > 0)
        return np.divide(self.mass, self.later, out=np.zeros(self.mass.shape), where=usable)

    @cached_property
    def emptied(self) -> Bools:
        """Of each pool: none gets past."""
        return self.exits.pools.sum(self.counted & (self.mass > 0) & (self.later <= 0)) > 0

    @property
    def reaching(self) -> Floats:
        """The chance of getting as far as each exit."""
        return np.exp(-self.exits.before(np.log1p(self._odds)))

    @property
    def passing(self) -> Floats:
        """The chance of getting past each exit."""
        return np.where(self.counted & (self.later <= 0), 0.0, self.reaching / (1 + self._odds))

    @cached_property
    def past_all(self) -> Floats:
        return np.where(self.emptied, 0.0, np.exp(-self.exits.pools.sum(np.log1p(self._odds))))

    def slopes(self, stakes: Floats | float) -> Floats:
        """The derivative, by each exit's mass, of the sum of stakes × −log(chance of passing)."""
        usable = self.counted & (self.later > 0)
        own = np.divide(stakes, self.mass + self.later, out=np.zeros(len(usable)), where=usable)
        return own - self.exits.before(own * self._odds)


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each pool has its own estimates. At equal times, events come before censorings."""

    time: Floats
    event: Array  # 1 for an event by the horizon
    horizon: float
    pools: Pools
    weight: Floats | None = None  # sampling weights
    copies: Floats | None = None
    _repooled: dict[int, "FollowUp"] = field(default_factory=dict)

    @classmethod
    def complete(
        cls, event: Array, pools: Pools, weight: Floats | None, copies: Floats | None
    ) -> "FollowUp":
        """Two classes, as events at one time with nobody censored."""
        return cls(1.0 - event, event, 0.5, pools, weight, copies)

    def within(self, pools: Pools) -> "FollowUp":
        """In finer or coarser pools. All the models share the sorting."""
        if len(pools) == len(self.pools):
            return self
        if len(pools) not in self._repooled:
            self._repooled[len(pools)] = replace(self, pools=pools, _repooled={})
        return self._repooled[len(pools)]

    @cached_property
    def mass(self) -> Floats | None:
        return mass_of(self.weight, self.copies)

    @cached_property
    def exits(self) -> Exits:
        # The bits of a time that is not negative rise with it, and leave room for one more.
        beyond = np.nextafter(self.horizon, np.inf)
        key = np.minimum(self.time, beyond, dtype=np.float64).view(np.uint64)
        key <<= np.uint64(1)
        key |= self.event == 0
        order = self.pools.argsort(key)
        key = key[order]
        entries = Pools.runs(key, self.pools)
        key = key[entries.starts]
        time, is_event = (key >> np.uint64(1)).view(np.float64), key & np.uint64(1) == 0
        return Exits(order, entries, entries.within(self.pools), time, is_event)

    @cached_property
    def exit_mass(self) -> Floats:
        return self.exits.sum(self.mass)

    @cached_property
    def is_lost(self) -> Bools:
        """The exits whose outcome at the horizon is not known.

        Rows that are censored on the horizon itself are among them, as is usual, unless they
        outnumber the rows that outlast it, as when a study ends there.
        """
        exits, mass = self.exits, self.exit_mass
        lost: Bools = ~exits.is_event & (exits.time <= self.horizon)
        if (on_horizon := lost & (exits.time == self.horizon)).any():
            lost &= ~(on_horizon & (mass > exits.after(mass)))
        return lost

    @cached_property
    def _censoring(self) -> Product:
        return Product(self.exits, self.exit_mass, self.is_lost)

    @property
    def falls_short(self) -> Bools:
        """Of each pool: its follow-up ends before the horizon, of which it then tells nothing."""
        return self._censoring.emptied

    def _weights(self, censoring: Product) -> Floats:
        unknown = self.is_lost | self.exits.pools.expand(censoring.emptied)
        return np.where(unknown, 0.0, 1 / censoring.reaching).take(self.exits.of_entry, axis=-1)

    @cached_property
    def censoring_weight(self) -> Floats:
        """One over the chance of staying in view for as long as it took to know the outcome."""
        return self._weights(self._censoring)

    @cached_property
    def total_weight(self) -> Floats:
        return self.censoring_weight if self.weight is None else self.censoring_weight * self.weight

    def drawn_mass(self, draws: Array, among: Bools | None = None) -> Floats:
        """`[replicate, exit]`."""
        mass = self.mass_among(among)
        return count_draws(self.exits.of_entry, len(self.exit_mass), mass, draws) * 1.0

    def mass_among(self, among: Bools | None) -> Floats | None:
        return self.mass if among is None else among * (1.0 if self.mass is None else self.mass)

    def reweighted(self, draws: Array) -> Floats:
        """Draws that also replace the censoring weights by each replicate's own."""
        anew = self._weights(Product(self.exits, self.drawn_mass(draws), self.is_lost))
        before = self.censoring_weight
        return np.asarray(draws * anew / np.where(before > 0, before, 1))

    def with_weights_estimated(self, influence: Floats) -> Floats:
        """Adds to each entry's influence what it does to a value through the others' weights."""
        exits = self.exits
        stakes = exits.after(
            exits.sum(influence if self.copies is None else influence * self.copies)
        )
        through = self._censoring.slopes(stakes)[exits.of_entry]
        return influence + (through if self.weight is None else through * self.weight)
