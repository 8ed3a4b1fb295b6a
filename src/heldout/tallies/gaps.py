"""Sums of powers of an influence, and of the gaps between many models' influences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from heldout.common.process_wide import one_blas_thread
from heldout.common.vectors import Array, Bools, Floats, Ints
from heldout.tallies.ledger import Influence
from heldout.tallies.pools import Block

_PAIRS_A_MODEL = 3  # from here on, products of matrices are the cheaper way
_BATCH_VALUES = 1 << 16  # enough to share NumPy's cost a call, and few enough to stay in cache
# A sum this far below the terms that it is the difference of has lost too many digits.
_CANCELLED = np.array([1e-4, 1e-8]).reshape(2, 1, 1)


def power_sums(influence: Influence) -> Floats:
    """Each pool's sums of the second and the fourth powers."""

    def powers(block: Block) -> list[Array]:
        squares = np.square(influence.values[..., block.entries])
        counted = block.weighted(squares, influence.copies)
        return [counted, counted * squares]

    return influence.pools.totals(powers)


@dataclass(frozen=True)
class Gaps:
    """For each pair, the influence of side `one` less that of side `other`. None is written out."""

    sides: Sequence[Influence]
    one: Ints
    other: Ints

    @property
    def counts(self) -> Floats:
        return self.sides[0].counts

    def power_sums(self) -> Floats:
        """As `[power, pair, pool]`."""
        if len(self.one) < _PAIRS_A_MODEL * len(self.sides):
            return self._pair_by_pair()
        with one_blas_thread:  # more gain nothing on such thin matrices, and crawl on busy cores
            sums, unsure = self._by_products()
        if unsure.any():
            alike = replace(self, one=self.one[unsure], other=self.other[unsure])
            sums[:, unsure] = alike._pair_by_pair()
        return sums

    def _pair_by_pair(self) -> Floats:
        first, sums = self.sides[0], []
        size = max(1, _BATCH_VALUES // len(first.values))
        for start in range(0, len(self.one), size):
            one, other = self.one[start : start + size], self.other[start : start + size]
            gaps = np.empty((len(one), len(first.values)))
            for a, b, gap in zip(one, other, gaps, strict=True):
                np.subtract(self.sides[a].values, self.sides[b].values, out=gap)
            sums.append(power_sums(replace(first, values=gaps)))
        return np.concatenate(sums, axis=1)

    def _by_products(self) -> tuple[Floats, Bools]:
        """Expands (a − b)² and (a − b)⁴, and says for which pairs rounding spoils that."""
        one, other, pools = self.one, self.other, self.sides[0].pools
        sums, scales = np.empty((2, 2, len(one), len(pools)))
        for pool, (start, stop) in enumerate(pairwise(pools.bounds.tolist())):
            ab, aabb, aaab = reduce(np.add, self._products(start, stop))
            own = np.array([ab.diagonal(), aabb.diagonal()])
            scales[..., pool] = own[:, one] + own[:, other]
            mixed = np.array([2 * ab, 4 * (aaab + aaab.T) - 6 * aabb])
            sums[..., pool] = scales[..., pool] - mixed[:, one, other]
        return sums, ~(sums >= _CANCELLED * scales).all((0, 2))

    def _products(self, start: int, stop: int) -> Iterator[Floats]:
        copies, size = self.sides[0].copies, max(1024, _BATCH_VALUES // len(self.sides))
        for first in range(start, stop, size):
            part = slice(first, min(first + size, stop))
            values = np.array([side.values[part] for side in self.sides], np.float64)
            squares = values * values
            counted = values if copies is None else values * copies[part]
            counted_squares = squares if copies is None else squares * copies[part]
            cubes = counted * squares
            yield np.array([counted @ values.T, counted_squares @ squares.T, cubes @ values.T])
