"""Forward chaining: train on the past, test on what came next."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.keywords import check_count
from heldout.common.vectors import Ints, codes_of
from heldout.schemes.base import Scheme, Split, check_splits
from heldout.schemes.population import Population


@dataclass(frozen=True)
class ForwardChaining(Scheme):
    """Cut time into `folds` + 1 periods, and test each but the first on all that came before.

    Rows of one instant stay together. With no time column, the order of the rows is their time.
    The earlier rows of a group that is being tested are left out of the training rows.

    Args:
        folds: How many periods are tested.
    """

    folds: int = 5
    kind = "time"

    def __post_init__(self) -> None:
        check_count("--folds", self.folds, 1)

    def splits(self, population: Population) -> Iterator[Split]:
        check_splits(self.folds)
        time = np.arange(population.size) if population.time is None else population.time
        period = self._periods(codes_of(time))
        for tested in range(1, self.folds + 1):
            test, train = np.flatnonzero(period == tested), np.flatnonzero(period < tested)
            if population.group is not None:
                train = train[~np.isin(population.group[train], population.group[test])]
            if not len(train):
                raise InputError(
                    f"Every group seen before period {tested + 1} is also tested in it, so keeping "
                    "groups apart leaves nothing to train on. To predict the future of the same "
                    "groups, use --group none; to predict new groups, use --scheme cv without "
                    "--time."
                )
            yield Split(test, train)

    def describe(self, population: Population) -> str:
        order = " in row order" if population.time is None else ""
        return f"{self.folds}-fold forward chaining{order}"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds

    def _periods(self, instant: Ints) -> Ints:
        """Each row's period: as near equal in rows as whole instants allow, and none empty."""
        rows_by_then = np.cumsum(np.bincount(instant))
        instants = len(rows_by_then)
        if instants <= self.folds:
            remedy = f"Use --folds {instants - 1}" if instants > 1 else "Check the --time column"
            raise InputError(
                f"Too few distinct times for {self.folds} folds: forward chaining needs "
                f"{self.folds + 1}, and there are {instants}. {remedy}."
            )
        steps = np.arange(self.folds)
        even = len(instant) - (self.folds - steps) * (len(instant) // (self.folds + 1))
        last = np.rint(np.interp(even, rows_by_then, np.arange(instants))).astype(np.intp)
        last = np.minimum(np.maximum.accumulate(last - steps), instants - 1 - self.folds) + steps
        return np.searchsorted(last, instant)
