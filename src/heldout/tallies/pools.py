"""Runs of consecutive entries that are tallied together: a fold, a repeat or a segment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from heldout.common.vectors import Array, Floats, Ints

# Working through a long vector in blocks keeps temporaries in the processor's cache.
_BLOCK_ENTRIES = 1 << 15


@dataclass(frozen=True, eq=False)
class Pools:
    """Pool `p` holds the entries from `bounds[p]` up to `bounds[p + 1]`. None is empty."""

    bounds: Ints

    @classmethod
    def single(cls, entries: int) -> "Pools":
        return cls(np.array([0, entries]))

    @classmethod
    def runs(cls, key: Array, inside: "Pools | None" = None) -> "Pools":
        """One pool for each run of equal keys, also cut wherever the pools `inside` are."""
        starts = np.ones(len(key) + 1, dtype=bool)
        starts[1:-1] = key[1:] != key[:-1]
        if inside is not None:
            starts[inside.bounds] = True
        return cls(np.flatnonzero(starts))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def starts(self) -> Ints:
        return self.bounds[:-1]

    @cached_property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def numbers(self) -> Ints:
        """The number of each entry's pool."""
        return np.arange(len(self)).repeat(self.sizes)

    def within(self, outer: "Pools") -> "Pools":
        """The coarser pools `outer`, as runs of these pools rather than of entries."""
        return Pools(self.bounds.searchsorted(outer.bounds))

    def sum(self, values: Array) -> Floats:
        """Each pool's sum along the last axis."""
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float64)

    def expand(self, per_pool: Array) -> Array:
        """Each entry's value of its pool, or what broadcasts to that."""
        return per_pool if len(self.bounds) == 2 else per_pool.repeat(self.sizes, axis=-1)

    def offsets(self, stride: int) -> Ints:
        """Where each entry's pool starts in a flat table with `stride` cells a pool."""
        return self.expand(np.arange(len(self)) * stride)

    def argsort(self, values: Array) -> Ints:
        """The entries of each pool in turn, in the rising order of their values."""
        if len(self) == 1:
            return values.argsort()
        bounds = pairwise(self.bounds.tolist())
        return np.concatenate([start + values[start:stop].argsort() for start, stop in bounds])

    def blocks(self) -> Sequence["Block"]:
        entries = int(self.bounds[-1])
        if entries <= _BLOCK_ENTRIES:
            return [Block(slice(0, entries), slice(None), self)]
        return self._many_blocks

    @cached_property
    def _many_blocks(self) -> list["Block"]:
        entries, blocks = int(self.bounds[-1]), []
        for start in range(0, entries, _BLOCK_ENTRIES):
            stop = min(start + _BLOCK_ENTRIES, entries)
            first = int(self.bounds.searchsorted(start, "right")) - 1
            last = int(self.bounds.searchsorted(stop))
            bounds = self.bounds[first : last + 1] - start
            bounds[0], bounds[-1] = 0, stop - start
            blocks.append(Block(slice(start, stop), slice(first, last), Pools(bounds)))
        return blocks

    def totals(self, terms: Callable[["Block"], list[Array]]) -> Floats:
        """Each pool's sum of each of some terms, as `[term, ..., pool]`."""
        totals = None
        for block in self.blocks():
            sums = np.array([block.pools.sum(term) for term in terms(block)])
            if block.pools is self:
                return sums
            if totals is None:
                totals = np.zeros((*sums.shape[:-1], len(self)))
            totals[..., block.span] += sums
        assert totals is not None
        return totals

    def collect(self, term: Callable[["Block"], Array]) -> Floats:
        """Each entry's term, with no temporary longer than a block."""
        values = np.empty(self.bounds[-1])
        for block in self.blocks():
            values[block.entries] = term(block)
        return values


@dataclass(frozen=True)
class Block:
    """Some consecutive entries, the `span` of pools that they touch, and their share of those."""

    entries: slice
    span: slice
    pools: Pools

    def expand(self, per_pool: Array) -> Array:
        return self.pools.expand(per_pool[..., self.span])

    def weighted(self, values: Array, weight: Array | None) -> Array:
        return values if weight is None else values * weight[..., self.entries]


def mass_of(weight: Floats | None, copies: Floats | None) -> Floats | None:
    """What each entry counts for in a tally. None stands for 1 throughout."""
    if weight is None or copies is None:
        return copies if weight is None else weight
    return weight * copies
