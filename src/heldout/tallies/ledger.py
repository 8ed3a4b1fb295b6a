"""What every kind of ledger offers over a sample: its tally, and what each entry does to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from heldout.common.vectors import Array, Floats
from heldout.tallies.pools import Block, Pools
from heldout.tallies.sample import Sample

Formula = Callable[[Any], Array]


@dataclass(frozen=True)
class Influence:
    """How far each observation moves its pool's value, scaled so the squares sum to a variance."""

    values: Floats
    pools: Pools
    copies: Array | None = None

    @cached_property
    def counts(self) -> Floats:
        """The observations of each pool."""
        copies = self.copies
        if copies is None:
            return self.pools.sizes * 1.0
        counts: Floats = self.pools.totals(lambda block: [copies[block.entries]])[0]
        return counts


class Ledger:
    """A sample filed once so that it can be tallied, reweighted and differentiated cheaply."""

    resamples: ClassVar[bool] = False
    reads_follow_up: ClassVar[bool] = False  # so censoring weights are nothing to it

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def tally(self, draws: Array | None = None) -> Any:
        """A batch with an element a pool, or one a replicate and pool for `[replicate, entry]`."""
        raise NotImplementedError

    def changes(self, formula: Formula) -> Floats:
        """For each entry, its pool's value less the value without it (or that to first order)."""
        raise NotImplementedError

    def influence(self, formula: Formula, paired: bool = True, by_class: bool = False) -> Influence:
        """Jackknife values. Unless `paired`, they need not be in the order of the entries.

        `by_class` takes each class as a sample of its own, which for AUC gives DeLong's variance.
        """
        sample = self.sample
        return jackknifed(Influence(self.changes(formula), sample.pools, sample.copies))

    def overstatement(self) -> Floats | float:
        """A bound on how far noise alone raises each pool's value."""
        return 0.0


def jackknifed(changes: Influence, scale: bool = True) -> Influence:
    """Centre and scale leave-one-out changes in place. An undefined change counts as none."""
    values, pools, copies = changes.values, changes.pools, changes.copies

    def finite(block: Block) -> list[Array]:
        part = values[block.entries]
        part[~np.isfinite(part)] = 0.0
        return [block.weighted(part, copies)]

    count = changes.counts
    mean = pools.totals(finite)[0] / count
    factor = np.sqrt((count - 1) / count) if scale else np.ones(len(pools))
    for block in pools.blocks():
        part = values[block.entries]
        part -= block.expand(mean)
        part *= block.expand(factor)
    return changes


def leave_out(sample: Sample, block: Block, slope: Array) -> Floats:
    """The change from dropping an entry whose weight has this derivative. Exact for a mean."""
    weight = 1.0 if sample.weight is None else sample.weight[block.entries]
    total = block.expand(sample.pool_mass)
    change: Floats = slope * (weight * total / (total - weight))
    return change
