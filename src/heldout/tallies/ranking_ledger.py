"""Files the entries of two classes under the levels of their ranking."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise

import numpy as np

from heldout.tallies import ranking_kernels as kernels
from heldout.tallies.confusion import count_draws
from heldout.tallies.pools import Pools
from heldout.tallies.ranking import Losses, Ranking, Without
from heldout.tallies.sample import Formula, Influence, Ledger, Sample, jackknifed
from heldout.vectors import Array, Floats, Ints

_THREADED_SORT_ENTRIES = 200_000


class RankingLedger(Ledger):
    """Each class's scores are sorted once; replicates only reweight the levels."""

    resamples = True

    def __init__(self, sample: Sample, every_score: bool = False) -> None:
        super().__init__(sample)
        scores, bounds = sample.prediction, sample.pools.bounds
        ordered = np.empty_like(scores)
        self._cuts = np.empty(len(bounds) - 1, dtype=np.intp)
        kernels.separate_classes(sample.truth, scores, bounds, ordered, self._cuts)
        runs = [ordered[start:stop] for start, stop in self._class_runs()]
        if len(scores) < _THREADED_SORT_ENTRIES:
            for run in runs:
                run.sort()
        else:
            with ThreadPoolExecutor(2) as threads:
                list(threads.map(np.ndarray.sort, runs))
        sizes = np.empty((len(scores), 2), dtype=np.int32)
        thresholds = np.empty_like(scores)
        level_bounds = np.zeros(len(bounds), dtype=np.intp)
        kernels.merge_levels(
            ordered, bounds, self._cuts, every_score, sizes, thresholds, level_bounds
        )
        self.levels = Pools(level_bounds)
        self.thresholds = thresholds[: level_bounds[-1]]  # the lowest score of each level
        self._sizes = sizes[: level_bounds[-1]]

    def _class_runs(self) -> list[tuple[int, int]]:
        bounds = self.sample.pools.bounds.tolist()
        return [
            run
            for (start, stop), cut in zip(pairwise(bounds), self._cuts.tolist(), strict=True)
            for run in ((start, cut), (cut, stop))
        ]

    @cached_property
    def cell(self) -> Ints:
        """Each entry's place in the flat counts. Costs an argsort, so it is found on demand."""
        sample = self.sample
        bounds = sample.pools.bounds.tolist()
        falling = np.concatenate(
            [
                start + sample.prediction[start:stop].argsort()[::-1]
                for start, stop in pairwise(bounds)
            ]
        )
        cell = np.empty(len(falling), dtype=np.intp)
        sizes = self._sizes[:, 0] + self._sizes[:, 1]
        cell[falling] = np.repeat(np.arange(0, self._sizes.size, 2), sizes)
        cell += sample.truth
        return cell

    @cached_property
    def _ranking(self) -> Ranking:
        mass, bounds = self.sample.mass, self.sample.pools.bounds
        if mass is not None:
            counts = np.bincount(self.cell, mass, self._sizes.size)
            return Ranking.of(counts.reshape(1, -1, 2), self.levels.bounds)
        totals = np.empty((1, len(self._cuts), 2))
        totals[0, :, 0], totals[0, :, 1] = self._cuts - bounds[:-1], bounds[1:] - self._cuts
        return Ranking(self._sizes[None], self.levels.bounds, totals)

    def tally(self, draws: Array | None = None) -> Ranking:
        if draws is None:
            return self._ranking
        counts = count_draws(self.cell, self._sizes.size, self.sample.mass, draws)
        return Ranking.of(counts.reshape(len(draws), -1, 2), self.levels.bounds)

    def _changes_by_cell(self, formula: Formula, scaled: bool) -> Floats:
        """Exact leave-one-out changes for equal weights; otherwise a unit weight's share of one."""
        weight, pools, ranking = self.sample.weight, self.sample.pools, self._ranking
        step = np.ones(len(pools))
        if weight is not None:  # the lightest row, unless rounding would swamp its effect
            lightest = np.minimum.reduceat(weight, pools.starts)
            step = np.maximum(lightest, self.sample.pool_mass / pools.sizes / 1000)
        losses = Losses(ranking, step)
        value = formula(ranking)[0]
        rows = self.sample.by_class(None) if scaled else None
        table = None
        for block in self.levels.blocks():
            for code in (0, 1):
                change = block.spread(value) - formula(Without(losses, block, code))
                change /= block.spread(step)
                if rows is not None:
                    change *= block.spread(np.sqrt(1 - 1 / rows[:, code]))
                # The losses just read are not needed again, so the changes take their place.
                _, table = next(iter(losses.tables.values()))
                table[block.entries, code] = change
        assert table is not None
        return table.reshape(-1)

    def _by_entry(self, table: Floats) -> Floats:
        weight = self.sample.weight
        return table[self.cell] if weight is None else table[self.cell] * weight

    def changes(self, formula: Formula) -> Floats:
        return self._by_entry(self._changes_by_cell(formula, scaled=False))

    def influence(self, formula: Formula, paired: bool = True, by_class: bool = False) -> Influence:
        table = self._changes_by_cell(formula, scaled=by_class)
        if paired or self.sample.weight is not None:
            changes = Influence(self._by_entry(table), self.sample.pools)
        else:
            changes = Influence(table, Pools(self.levels.bounds * 2), self._sizes.reshape(-1))
        return jackknifed(changes, scale=not by_class)
