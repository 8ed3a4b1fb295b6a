"""The table of two classes at a cut that the scores themselves place, such as their top tenth.

Leaving out one row moves such a cut by a jump or not at all, so the jackknife fails for it. Each
entry's influence is that of the smooth curve instead, whose slope is measured near the cut.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from heldout.common.vectors import Array, Floats, Ints
from heldout.tallies.confusion import Confusion
from heldout.tallies.draws import count_draws
from heldout.tallies.ledger import Formula, Ledger
from heldout.tallies.pools import Pools

Counted: TypeAlias = tuple[int, int]  # whether negatives, and positives, count towards a cut
ALL_ROWS, NEGATIVES, POSITIVES = (1, 1), (1, 0), (0, 1)

_ROUNDING = 1e-12  # 1 − 0.9 of 100 rows is ten rows, and not a hair under
_STEP = 1e-30  # imaginary
_WINDOW = 1.96  # the slope is measured over so many standard errors of the cut, on each side
# Noise raises the widest gap most where there is none, by under so many of its standard errors.
_GAP_NOISE = 0.8


@dataclass(frozen=True)
class Cuts:
    """Each pool's negatives and positives from the top down, as `[replicate, cut, class]`."""

    curves: list[Floats]
    rows_a_mass: Floats  # of each pool: how many rows a unit of mass stands for

    @cached_property
    def totals(self) -> Floats:
        return np.stack([curve[:, -1] for curve in self.curves], axis=1)

    def share_of(self, rows: float) -> Floats:
        """The share of each pool that so many rows are. NaN where it has fewer."""
        share = rows / (self.totals.sum(-1) * self.rows_a_mass)
        return np.where(share <= 1 + _ROUNDING, np.minimum(share, 1), np.nan)

    def at(self, share: Floats | float, of: Counted) -> Confusion:
        """With this share of some rows above the cut. A tie at the cut counts in proportion."""
        return self._table(self._point(self._place(share, of)))

    def at_widest_gap(self) -> Confusion:
        """Where the shares of the two classes that lie above the cut differ most."""
        return self._table(self._point(self._widest()))

    def _place(self, share: Floats | float, of: Counted) -> Floats:
        """`[replicate, pool]`, in levels from the top. Of equal cuts it is the best."""
        limits = share * (self.totals @ of)
        places = np.empty(limits.shape)
        for pool, curve in enumerate(self.curves):
            along, limit = curve @ of, limits[:, pool, None]
            slack = _ROUNDING * along[:, -1:]
            passed = along < limit - slack if of == POSITIVES else along <= limit + slack
            level = (passed.sum(1, keepdims=True) - 1).clip(0, along.shape[1] - 2)
            before, after = (np.take_along_axis(along, level + step, 1) for step in (0, 1))
            part = np.where(after > before, (limit - before) / (after - before), of != POSITIVES)
            places[:, pool] = (level + part.clip(0, 1))[:, 0]
        return np.where(limits > -1, places, np.nan)

    def _widest(self) -> Floats:
        gaps = (np.abs(np.diff(curve / curve[:, -1:])[..., 0]) for curve in self.curves)
        return np.array([gap.round(12).argmax(1) for gap in gaps], dtype=np.float64).T

    def _point(self, places: Floats) -> Floats:
        points = np.empty(self.totals.shape)
        for pool, curve in enumerate(self.curves):
            place, replicates = places[:, pool], np.arange(len(curve))
            level = np.nan_to_num(place).astype(np.intp).clip(0, curve.shape[1] - 2)
            before, after = curve[replicates, level], curve[replicates, level + 1]
            points[:, pool] = before + (place - level)[:, None] * (after - before)
        return points

    def _table(self, above: Array, totals: Array | None = None) -> Confusion:
        below = (self.totals if totals is None else totals) - above
        return Confusion.binary(above[..., 1], above[..., 0], below[..., 1], below[..., 0])


@dataclass(frozen=True)
class _Nudged(Cuts):
    """Gives tables as `[class, below or above, pool]`, with a little more weight in that place."""

    squares: Floats  # [pool, class]: the sum of the squared weights
    places: list[Floats]  # of each cut that a formula asked for

    def at(self, share: Floats | float, of: Counted) -> Confusion:
        error = np.sqrt(share * (1 - share) * (self.squares @ of)) / (self.totals @ of)
        lower, upper = (np.clip(share + side * _WINDOW * error, 0, 1) for side in (-1, 1))
        points = [self._point(self._place(each, of)) for each in (lower, share, upper)]
        # Ties put kinks in a curve, and the truth may lie on the steeper side of one.
        sides = np.diff(points, axis=0)
        slope = np.sqrt(np.nansum(sides**2 / (sides @ of)[..., None].clip(_STEP), axis=0))
        slope = np.nan_to_num(slope / (slope @ of)[..., None])
        place = self._place(share, of)
        if of != ALL_ROWS:
            slope = slope * self._cost_of_a_tie(place, share, of)[..., None]
        # Weight that counts towards the cut pushes it up if it lies above, and down if below.
        push = np.multiply.outer(of, [0, 1])[..., None] - np.reshape(of, (2, 1, 1)) * share
        return self._nudged(place, -push[..., None] * slope)

    def _cost_of_a_tie(self, place: Floats, share: Floats | float, of: Counted) -> Floats:
        """Within a tie the slope is a ratio to its few rows, and is low when chance made them many.

        That can cost no more than to break the tie at random would, which is nothing without ties.
        """
        level, total = np.floor(place), self.totals @ of
        tied = (self._point(level + 1) - self._point(level)) @ of / total
        rows, part = tied * total**2 / (self.squares @ of), place - level
        at_random = (1 - tied * part * (1 - part) / (share * (1 - share))) ** -0.5
        cost: Floats = np.nan_to_num(np.minimum(1 + _WINDOW**2 / rows, at_random), nan=1.0)
        return cost

    def at_widest_gap(self) -> Confusion:
        """At a peak, to move the cut changes nothing to first order."""
        return self._nudged(self._widest(), 0.0)

    def _nudged(self, place: Floats, by_the_cut: Floats | float) -> Confusion:
        self.places.append(place[0])
        own = np.broadcast_to(np.eye(2)[:, None, None], (2, 2, 1, 2))
        above = own * np.reshape([0, 1], (2, 1, 1)) + by_the_cut
        step = _STEP * 1j
        return self._table(self._point(place) + step * above, self.totals + step * own)


class CutsLedger(Ledger):
    """Files each entry under its distinct score. A formula may ask for one cut."""

    resamples = True

    @cached_property
    def _filed(self) -> tuple[Ints, Pools]:
        """Each entry's level, and the pools as runs of levels."""
        sample, scores = self.sample, self.sample.prediction
        if (folds := sample.folds) and (scores == folds.expand(scores[folds.starts])).all():
            scores = np.zeros(len(scores))  # no fit tells rows apart, though the fits may differ
        order = sample.pools.argsort(-scores)
        ties = Pools.runs(scores[order], sample.pools)
        level = np.empty(len(order), dtype=np.intp)
        level[order] = ties.numbers()
        return level, ties.within(sample.pools)

    def tally(self, draws: Array | None = None) -> Cuts:
        sample, (level, pools) = self.sample, self._filed
        cell, cells = 2 * level + (sample.truth == 1), 2 * int(pools.bounds[-1])
        if draws is None:
            counts: Array = np.bincount(cell, sample.mass, cells)
        else:
            counts = count_draws(cell, cells, sample.mass, draws)
        counts = counts.reshape(-1, cells // 2, 2)
        curves = []
        for start, stop in pairwise(pools.bounds.tolist()):
            curves.append(np.zeros((len(counts), stop - start + 1, 2)))
            counts[:, start:stop].cumsum(1, dtype=np.float64, out=curves[-1][:, 1:])
        return Cuts(curves, sample.listed_rows / sample.pool_mass)

    def changes(self, formula: Formula) -> Floats:
        sample, cuts, (level, levels) = self.sample, self.tally(), self._filed
        nudged = _Nudged(cuts.curves, cuts.rows_a_mass, sample.by_class(sample.squared_mass), [])
        slopes = formula(nudged).imag / _STEP
        (place,) = nudged.places
        pool = sample.pools.numbers()
        above = ((levels.starts + place)[pool] - level).clip(0, 1)
        of_below, of_above = slopes[(sample.truth == 1) * 1, :, pool].T
        weight = 1.0 if sample.weight is None else sample.weight
        changes: Floats = (of_below + above * (of_above - of_below)) * weight
        return changes


class WidestGapLedger(CutsLedger):
    def overstatement(self) -> Floats:
        cuts = self.tally()
        table, totals = cuts.at_widest_gap(), cuts.totals[0]
        shares = np.stack([table.fp[0], table.tp[0]], axis=-1) / totals
        rows = totals**2 / self.sample.by_class(self.sample.squared_mass)
        shares = (shares * rows + 1) / (rows + 2)  # the peak often lies past a whole class
        noise: Floats = _GAP_NOISE * np.sqrt((shares * (1 - shares) / rows).sum(-1))
        return np.nan_to_num(noise)
