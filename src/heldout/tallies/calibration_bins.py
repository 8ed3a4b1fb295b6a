"""The gap between observed and expected positives, in bins of predicted probability."""

from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Floats, Ints
from heldout.tallies.ledger import Formula, Ledger, leave_out
from heldout.tallies.pools import Block
from heldout.tallies.sample import Sample

BINS = 10


class BinsLedger(Ledger):
    """Tallies the observed less the expected positives in bins of equal width, per unit weight."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self._bins = np.empty(len(sample.truth), np.int8)
        for block in sample.pools.blocks():
            place = np.multiply(sample.prediction[block.entries], BINS, dtype=np.float64)
            self._bins[block.entries] = np.minimum(place, BINS - 1, out=place)

    def _bin(self, block: Block) -> Ints:
        return self._bins[block.entries]

    @cached_property
    def _gaps(self) -> Floats:
        sample = self.sample
        gaps = sample.pools.collect(
            lambda block: block.weighted(sample.residual(block), sample.mass)
        )
        return sample.count(self._bin, BINS, gaps) / sample.pool_mass[:, None]

    def tally(self, draws: Array | None = None) -> Floats:
        return self._gaps

    def changes(self, formula: Formula) -> Floats:
        sample, signs, value = self.sample, np.sign(self._gaps), formula(self._gaps)

        def change(block: Block) -> Floats:
            sign = signs[block.span].take(self._bin(block) + block.pools.offsets(BINS))
            slope = (sign * sample.residual(block) - block.expand(value)) / block.expand(
                sample.pool_mass
            )
            return leave_out(sample, block, slope)

        return sample.pools.collect(change)

    def overstatement(self) -> Floats:
        """Noise adds to a bin's absolute gap at most its own mean absolute size."""
        sample = self.sample

        def variance(block: Block) -> Floats:
            # The larger of the squared residual and the model's own binomial variance.
            gap = np.abs(sample.residual(block))
            return block.weighted(gap * np.maximum(gap, 1 - gap), sample.squared_mass)

        noise = np.sqrt(sample.count(self._bin, BINS, sample.pools.collect(variance)))
        bound: Floats = np.sqrt(2 / np.pi) * noise.sum(-1) / sample.pool_mass
        return bound
