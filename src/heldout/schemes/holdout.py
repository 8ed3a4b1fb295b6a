"""Setting a random share of the rows aside."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.keywords import check_count, check_share
from heldout.common.vectors import Ints
from heldout.schemes.base import RandomScheme, Split, check_splits
from heldout.schemes.population import Population


@dataclass(frozen=True)
class Holdout(RandomScheme):
    """One random split, or repeated random sampling. With groups, the share is of the groups.

    Args:
        test_size: The share that is held out, between 0 and 1.
        repeats: How many splits are drawn.
        stratify: Whether every part keeps about the same share of each class, or of each quartile
            of a numeric target.
        seed: Fixes the splits. By default the run's seed, or 0 outside a run.
    """

    test_size: float = 0.3
    repeats: int = 1
    kind = "holdout"

    def __post_init__(self) -> None:
        check_share("--test-size", self.test_size, 0.3)
        check_count("--repeats", self.repeats, 1)

    def splits(self, population: Population) -> Iterator[Split]:
        check_splits(self.repeats)
        for repeat, drawn_from, random in self._draws(population, self.repeats):
            (test,), _ = _set_aside(drawn_from, [self.test_size], random)
            yield Split(test, repeat=repeat)

    def describe(self, population: Population) -> str:
        return self._worded(f"{_percentages(self.test_size)} holdout", self.repeats)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.repeats


@dataclass(frozen=True)
class TrainValidateTest(RandomScheme):
    """Rank the learners on validation rows, then score the chosen one on test rows.

    Args:
        test_size: The share on which the chosen learner is scored.
        validation_size: The share on which the learners are ranked, and a threshold is picked.
        stratify: Whether every part keeps about the same share of each class, or of each quartile
            of a numeric target.
        seed: Fixes the splits. By default the run's seed, or 0 outside a run.
    """

    test_size: float = 0.2
    validation_size: float = 0.2
    kind = "train-validate-test"

    def __post_init__(self) -> None:
        check_share("--test-size", self.test_size, 0.3)
        check_share("validation_size", self.validation_size, 0.2)
        if self.test_size + self.validation_size >= 1:
            raise InputError(
                f"--test-size {self.test_size:g} and a validation share of "
                f"{self.validation_size:g} leave no rows to train on. Lower --test-size."
            )

    def splits(self, population: Population) -> Iterator[Split]:
        shares = [self.test_size, self.validation_size]
        for _, drawn_from, random in self._draws(population, 1):
            (test, validation), train = _set_aside(drawn_from, shares, random)
            yield Split(test, train, validation)

    def describe(self, population: Population) -> str:
        shares = _percentages(self.validation_size, self.test_size)
        return self._worded(f"{shares} train-validate-test")

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return 1


def _set_aside(
    population: Population, shares: list[float], random: np.random.Generator
) -> tuple[list[Ints], Ints]:
    """The rows of each share, and those left. Evenly spaced picks give every stratum its due."""
    units = population.units
    counts = [round(share * units) for share in shares]
    if min(counts) < 1 or sum(counts) >= units:
        raise InputError(
            f"Too few {population.unit_name} for --test-size {shares[0]:g}: with {units:,}, one "
            "part of the split would be empty. Change --test-size, or use --scheme loo."
        )
    left = population.shuffled(random)
    part = np.full(units, -1)
    for index, count in enumerate(counts):
        picks = (np.arange(count) * len(left) + random.integers(len(left))) // count
        part[left[picks]] = index
        left = np.delete(left, picks)
    parts = [population.rows_of(part == index) for index in range(len(shares))]
    return parts, population.rows_of(part < 0)


def _percentages(*set_aside: float) -> str:
    return "/".join(f"{100 * share:.3g}" for share in (1 - sum(set_aside), *set_aside))
