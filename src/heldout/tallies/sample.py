"""One model's predictions beside the truth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Floats, Ints
from heldout.tallies.follow_up import FollowUp
from heldout.tallies.pools import Block, Pools, mass_of


@dataclass(frozen=True, eq=False)
class Sample:
    """Of two classes, code 1 is positive and `prediction` is a vector. Regression has none."""

    truth: Array
    prediction: Array  # class codes, scores or values, as the metric needs
    classes: int
    pools: Pools
    weight: Floats | None = None
    copies: Floats | None = None  # identical observations stored as one entry
    weight_unit: float = 1.0  # what the user's weights were divided by
    share_of_rows: float = 1.0  # that a pool holds, of the rows that a count such as k is about
    group: Ints | None = None
    folds: Pools | None = None  # set when there are several splits
    # For scores that are still unchecked: given all their values, it raises if one is not finite.
    check: Callable[[Floats], None] | None = None
    follow_up: FollowUp | None = None  # with one, `weight` includes the censoring weights

    @cached_property
    def mass(self) -> Floats | None:
        return mass_of(self.weight, self.copies)

    @cached_property
    def pool_mass(self) -> Floats:
        return self.pools.sizes * 1.0 if self.mass is None else self.pools.sum(self.mass)

    @property
    def listed_rows(self) -> Floats:
        """For each pool, the rows that a count such as the top k is taken from."""
        rows = self.pools.sizes if self.copies is None else self.pools.sum(self.copies)
        return np.asarray(rows / self.share_of_rows)

    @cached_property
    def squared_mass(self) -> Floats | None:
        return self.mass if self.weight is None or self.mass is None else self.mass * self.weight

    def against_rest(self, code: int) -> "Sample":
        """One class as positive against all the others."""
        predicted = self.prediction
        single = predicted[:, code] if predicted.ndim == 2 else (predicted == code).view(np.int8)
        return replace(
            self,
            truth=(self.truth == code).view(np.int8),
            prediction=np.ascontiguousarray(single),
            classes=2,
        )

    def residual(self, block: Block) -> Floats:
        """The truth less the prediction, in double precision."""
        truth, prediction = self.truth[block.entries], self.prediction[block.entries]
        return np.asarray(np.subtract(truth, prediction, dtype=np.float64))

    def count(self, cell: Callable[[Block], Ints], cells: int, mass: Array | None) -> Floats:
        """The mass of each pool's entries in each of some cells, as `[pool, cell]`."""
        table = np.zeros((len(self.pools), cells))
        for block in self.pools.blocks():
            index = cell(block) + block.pools.offsets(cells)
            flat = table[block.span].reshape(-1)
            flat += np.bincount(index, None if mass is None else mass[block.entries], len(flat))
        return table

    def by_class(self, mass: Array | None) -> Floats:
        return self.count(lambda block: self.truth[block.entries], self.classes, mass)


def unit_of(weight: Floats) -> float:
    """A power of two near the largest weight. Dividing by it is exact, and nothing overflows."""
    return float(np.ldexp(1.0, np.frexp(weight.max())[1] - 1))
