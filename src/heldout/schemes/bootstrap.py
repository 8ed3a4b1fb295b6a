"""Training on samples drawn with replacement, and testing on the rows that each one missed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.keywords import check_count
from heldout.common.vectors import Ints
from heldout.records.predictions import BootstrapEstimator
from heldout.schemes.base import RandomScheme, Split, check_splits
from heldout.schemes.population import Population

_ESTIMATORS = {
    "632plus": ".632+",
    "632": ".632",
    "oob": "out-of-bag",
    "optimism": "optimism-corrected",
}
# A unit of a smaller stratum, drawn from that stratum alone, would too seldom be left out.
_SMALLEST_STRATUM = 10


@dataclass(frozen=True)
class Bootstrap(RandomScheme):
    """Fit on samples drawn with replacement, and test on the rest. Groups are drawn whole.

    Args:
        repeats: How many samples are drawn.
        estimator: "oob" is the score on the rows that each sample missed. "632" and "632plus" blend
            it with the training score, and "optimism" corrects the training score as Harrell does.
        stratify: Whether every part keeps about the same share of each class, or of each quartile
            of a numeric target.
        seed: Fixes the splits. By default the run's seed, or 0 outside a run.
    """

    repeats: int = 200
    estimator: BootstrapEstimator = "632plus"
    kind = "bootstrap"

    def __post_init__(self) -> None:
        check_count("--repeats", self.repeats, 1)
        if self.estimator not in _ESTIMATORS:
            raise InputError(
                f"--estimator {self.estimator!r} is unknown. Use one of {', '.join(_ESTIMATORS)}."
            )

    def splits(self, population: Population) -> Iterator[Split]:
        if population.units < 2:
            raise InputError(f"The bootstrap needs at least 2 {population.unit_name}.")
        check_splits(self.repeats)
        for repeat, drawn_from, random in self._draws(population, self.repeats):
            copies = population.by_row(_draw(drawn_from.strata, random))
            train = np.repeat(np.arange(population.size), copies)
            yield Split(np.flatnonzero(copies == 0), train, repeat=repeat)

    def describe(self, population: Population) -> str:
        return self._worded(f"{_ESTIMATORS[self.estimator]} bootstrap", self.repeats)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.repeats


def _draw(strata: Ints, random: np.random.Generator) -> Ints:
    """How often each unit is drawn from its stratum, in a sample that leaves some unit out."""
    sizes = np.bincount(strata)
    strata = np.where(sizes[strata] < _SMALLEST_STRATUM, sizes.argmax(), strata)
    sizes = np.bincount(strata)
    members, starts = np.argsort(strata, kind="stable"), np.cumsum(sizes) - sizes
    while True:
        drawn = members[starts[strata] + random.integers(sizes[strata])]
        copies = np.bincount(drawn, minlength=len(strata))
        if not copies.all():
            return copies
