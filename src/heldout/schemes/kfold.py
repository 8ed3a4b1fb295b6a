"""Cross-validation: each repeat tests every row once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.keywords import check_count
from heldout.common.vectors import Ints
from heldout.schemes.base import RandomScheme, Scheme, Split, check_splits
from heldout.schemes.population import Population


@dataclass(frozen=True)
class KFold(RandomScheme):
    """Repeated k-fold cross-validation, stratified and with groups kept whole.

    Args:
        folds: How many parts the rows are dealt into. Each is tested once, by a fit on the others.
        repeats: How often the rows are dealt anew.
        stratify: Whether every part keeps about the same share of each class, or of each quartile
            of a numeric target.
        seed: Fixes the splits. By default the run's seed, or 0 outside a run.
    """

    folds: int = 10
    repeats: int = 1
    kind = "cv"

    def __post_init__(self) -> None:
        check_count("--folds", self.folds, 2)
        check_count("--repeats", self.repeats, 1)

    def splits(self, population: Population) -> Iterator[Split]:
        units, name = population.units, population.unit_name
        if units < self.folds:
            remedy = f"Use --folds {units} or fewer" if units > 1 else f"Add more {name}"
            raise InputError(
                f"Too few {name} for {self.folds} folds: there are only {units:,}. {remedy}."
            )
        check_splits(self.get_n_splits())
        for repeat, drawn_from, random in self._draws(population, self.repeats):
            fold = np.empty(units, dtype=np.intp)
            fold[drawn_from.shuffled(random)] = np.arange(units) % self.folds
            yield from partition(population.by_row(fold), repeat)

    def describe(self, population: Population) -> str:
        return self._worded(f"{self.folds}-fold CV", self.repeats)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds * self.repeats


@dataclass(frozen=True)
class LeaveOneOut(Scheme):
    """Test each row in turn, or each group where there are groups."""

    kind = "cv"

    def splits(self, population: Population) -> Iterator[Split]:
        if population.units < 2:
            raise InputError(f"Leaving one out needs at least 2 {population.unit_name}.")
        check_splits(population.units)
        return partition(population.by_row(np.arange(population.units)))

    def describe(self, population: Population) -> str:
        return "leave-one-out CV" if population.group is None else "leave-one-group-out CV"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return Population.of(groups if X is None else X, groups=groups).units


def partition(fold: Ints, repeat: int = 0) -> Iterator[Split]:
    """One split for each fold code in use."""
    sizes = np.bincount(fold)
    for test in np.split(np.argsort(fold, kind="stable"), np.cumsum(sizes[sizes > 0])[:-1]):
        yield Split(test, repeat=repeat)
