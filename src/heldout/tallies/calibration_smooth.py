"""The smooth calibration curve of each pool.

Rows are gathered in narrow cells of predicted risk, so the cost of a fit does not grow with them.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Floats, Ints
from heldout.tallies.ledger import Formula, Ledger, leave_out
from heldout.tallies.lowess import Lowess
from heldout.tallies.pools import Block
from heldout.tallies.sample import Sample

_CELLS = 512
_CELLS_A_LINE = 8
_BATCH_WEIGHTS = 1 << 18  # enough to share NumPy's cost a call, and few enough to stay in cache


def _stretched(risk: Array) -> Floats:
    """A scale on which cells are finer near 0 and 1, where risks crowd."""
    risk = risk.astype(np.float64, copy=False)
    stretched: Floats = np.sqrt(risk) - np.sqrt(1 - risk)
    return stretched


class SmoothLedger(Ledger):
    """Tallies each pool's mean absolute gap between its smooth curve and its predictions."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        pools, risk = sample.pools, sample.prediction
        low, high = (_stretched(end.reduceat(risk, pools.starts)) for end in (np.fmin, np.fmax))
        scale = (_CELLS - 0.5) / np.maximum(high - low, 1e-9)
        self._cell = np.empty(len(risk), dtype=np.int16)
        for block in pools.blocks():
            place = _stretched(risk[block.entries]) - block.expand(low)
            self._cell[block.entries] = place * block.expand(scale)
        self._held = np.zeros(len(pools) * _CELLS, bool)
        for block in pools.blocks():
            weighed = slice(None) if sample.mass is None else sample.mass[block.entries] > 0
            self._held[self._index(block)[weighed]] = True

    def _index(self, block: Block) -> Ints:
        """Each entry's place among the cells of all the pools."""
        starts = np.arange(len(self.sample.pools)) * _CELLS
        return np.asarray(self._cell[block.entries] + block.expand(starts))

    def _slots(self) -> Ints:
        """Each cell's place among those that hold weight. An entry of none may land in any."""
        return np.asarray(np.maximum(self._held.cumsum(dtype=np.int32) - 1, 0))

    def _sums(self) -> Floats:
        sample, slots = self.sample, self._slots()
        table = np.zeros((5, slots[-1] + 1))
        for block in sample.pools.blocks():
            slot, residual = slots.take(self._index(block)), sample.residual(block)
            first, ones = slot.min(), np.ones(len(slot))
            slot = (slot - first).astype(np.intp)
            terms = (
                *(block.weighted(each, sample.mass) for each in (ones, residual)),
                block.weighted(sample.prediction[block.entries], sample.mass),
                *(block.weighted(each, sample.squared_mass) for each in (ones, residual**2)),
            )
            for sums, term in zip(table, terms, strict=True):
                added = np.bincount(slot, term)
                sums[first : first + len(added)] += added
        return table

    def curves(self) -> Iterator[tuple[Ints, Ints, Lowess]]:
        """Batches of pools of like size, with their cells' slots and their curves."""
        table, cells = self._sums(), np.flatnonzero(self._held)
        sizes = np.bincount(cells // _CELLS, minlength=len(self.sample.pools))
        starts, waiting = sizes.cumsum() - sizes, (-sizes).argsort()[: np.count_nonzero(sizes)]
        while len(waiting):
            width = sizes[waiting[0]]
            count = _BATCH_WEIGHTS // (width * min(width, _CELLS // _CELLS_A_LINE + 1))
            pools, waiting = waiting[:count], waiting[count:]
            place, last = np.arange(width), sizes[pools, None] - 1
            slots = starts[pools, None] + np.minimum(place, last)
            is_anchor = (np.diff(cells[slots] // _CELLS_A_LINE, prepend=-1) > 0) | (place == last)
            sums = table[:, slots]
            residual, risk = sums[1:3] / sums[0]
            mass, squared_mass, noise = sums[[0, 3, 4]] * (place <= last)
            yield pools, slots, Lowess(is_anchor, risk, mass, residual, squared_mass, noise)

    @cached_property
    def _fits(self) -> tuple[Floats, Floats, Floats]:
        """Each pool's mean gap, what noise alone would make it, and its cells' pulls."""
        gaps, noises = np.full((2, len(self.sample.pools)), np.nan)
        pulls = np.zeros((2, max(int(self._held.sum()), 1)))
        for pools, slots, curves in self.curves():
            gaps[pools], own = curves.mean(np.abs(curves.gap)), curves.mass > 0
            pulls[:, slots[own]] = curves.pull()[:, own]
            # Rows with no event show no noise, though the model's own risks imply some.
            implied = np.sqrt(curves.risk * (1 - curves.risk) / curves.rows)
            noises[pools] = np.sqrt(2 / np.pi) * curves.mean(np.maximum(curves.error, implied))
        return gaps, noises, pulls

    def tally(self, draws: Array | None = None) -> Floats:
        return self._fits[0]

    def changes(self, formula: Formula) -> Floats:
        slots = self._slots()

        def change(block: Block) -> Floats:
            own, through = self._fits[2].take(slots.take(self._index(block)), axis=1)
            return leave_out(self.sample, block, own + through * self.sample.residual(block))

        return self.sample.pools.collect(change)

    def overstatement(self) -> Floats:
        """Noise adds to an absolute gap at most its own mean absolute size."""
        return self._fits[1]
