"""What every scheme shares: splits, the checks on settings, and scikit-learn's protocol."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from heldout.common.errors import InputError
from heldout.common.vectors import Ints
from heldout.records.predictions import SchemeKind
from heldout.schemes.population import Population

MAX_SPLITS = 20_000


@dataclass(frozen=True)
class Split:
    """Row numbers. Storing no `train` keeps leave-one-out's memory linear in the rows."""

    test: Ints
    train: Ints | None = None  # None for all other rows; a bootstrap sample repeats rows
    validation: Ints | None = None
    repeat: int = 0

    def training(self, size: int) -> Ints:
        """The training rows, out of `size` rows in all."""
        if self.train is not None:
            return self.train
        kept = np.ones(size, dtype=bool)
        kept[self.test] = False
        return np.flatnonzero(kept)

    def training_size(self, size: int) -> int:
        return size - len(self.test) if self.train is None else len(self.train)


class Scheme(ABC):
    """Frozen settings that yield splits."""

    kind: ClassVar[SchemeKind]

    @abstractmethod
    def splits(self, population: Population) -> Iterator[Split]:
        """The splits in order of repeat. No row or group is on both sides of one."""

    @abstractmethod
    def describe(self, population: Population) -> str:
        """The scheme as printed, such as "stratified 10-fold CV × 5"."""

    @abstractmethod
    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits, for scikit-learn.

        Args:
            X: The table, which only `LeaveOneOut` needs.
            y: Not used.
            groups: The subject of each row, which only `LeaveOneOut` needs.
        """

    def seeded(self, seed: int) -> Self:
        """This scheme with the run's seed, unless it has its own or needs none."""
        return self

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Training and test rows, for scikit-learn. A search sees validation rows, never test.

        Args:
            X: The table, of which only the number of rows counts.
            y: The outcomes, by which a random scheme stratifies.
            groups: The subject of each row. A subject's rows stay on one side of every split.
        """
        population = Population.of(X, y, groups)
        for split in self.splits(population):
            held_out = split.test if split.validation is None else split.validation
            yield split.training(population.size), held_out

    def get_metadata_routing(self) -> Any:
        """Ask scikit-learn for the groups when its metadata routing is on."""
        from sklearn.model_selection import GroupKFold

        return GroupKFold().get_metadata_routing()


@dataclass(frozen=True)
class RandomScheme(Scheme):
    """A scheme that draws at random. With no `seed` it takes the run's, or 0 outside a run."""

    stratify: bool = field(default=True, kw_only=True)
    seed: int | None = field(default=None, kw_only=True)

    def seeded(self, seed: int) -> Self:
        return replace(self, seed=seed) if self.seed is None else self

    def _draws(
        self, population: Population, repeats: int
    ) -> Iterator[tuple[int, Population, np.random.Generator]]:
        """A stream for each repeat, so that adding repeats leaves the earlier ones as they were."""
        drawn_from = population if self.stratify else population.unstratified()
        for repeat in range(repeats):
            yield repeat, drawn_from, np.random.default_rng([self.seed or 0, repeat])

    def _worded(self, name: str, repeats: int = 1) -> str:
        return "stratified " * self.stratify + name + f" × {repeats}" * (repeats > 1)


def check_splits(count: int) -> None:
    if count > MAX_SPLITS:
        raise InputError(
            f"This scheme makes {count:,} splits, and the limit is {MAX_SPLITS:,}. "
            "Use --scheme cv with fewer --folds or --repeats."
        )
