"""Runs of consecutive entries that are tallied together: a fold, a repeat or a segment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.vectors import Array, Floats, Ints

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
    def runs(cls, key: Array) -> "Pools":
        """One pool for each run of equal keys."""
        return cls(np.concatenate([[0], np.flatnonzero(key[1:] != key[:-1]) + 1, [len(key)]]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def starts(self) -> Ints:
        return self.bounds[:-1]

    @cached_property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def within(self, outer: "Pools") -> "Pools":
        """The coarser pools `outer`, as runs of these pools rather than of entries."""
        return Pools(np.searchsorted(self.bounds, outer.bounds))

    def sum(self, values: Array) -> Floats:
        """Each pool's sum along the last axis."""
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float64)

    def spread(self, per_pool: Array) -> Array:
        """Each entry's value of its pool, or what broadcasts to that."""
        return per_pool if len(self) == 1 else np.repeat(per_pool, self.sizes, axis=-1)

    def offsets(self, stride: int) -> Ints:
        """Where each entry's pool starts in a flat table with `stride` cells a pool."""
        return self.spread(np.arange(len(self)) * stride)

    def blocks(self) -> Iterator["Block"]:
        entries = int(self.bounds[-1])
        if entries <= _BLOCK_ENTRIES:
            yield Block(slice(0, entries), slice(0, len(self)), self)
            return
        for start in range(0, entries, _BLOCK_ENTRIES):
            stop = min(start + _BLOCK_ENTRIES, entries)
            first = int(self.bounds.searchsorted(start, "right")) - 1
            last = int(self.bounds.searchsorted(stop))
            bounds = self.bounds[first : last + 1] - start
            bounds[0], bounds[-1] = 0, stop - start
            yield Block(slice(start, stop), slice(first, last), Pools(bounds))

    def totals(self, terms: Callable[["Block"], list[Array]]) -> Floats:
        """Each pool's sum of each of some terms, as `[term, ..., pool]`."""
        totals = None
        for block in self.blocks():
            sums = np.array([block.pools.sum(term) for term in terms(block)])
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

    def spread(self, per_pool: Array) -> Array:
        return self.pools.spread(per_pool[..., self.span])

    def weighted(self, values: Array, weight: Array | None) -> Array:
        return values if weight is None else values * weight[..., self.entries]
