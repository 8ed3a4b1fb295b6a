"""Inner splits of a split's training rows, for `--tune` and for users' own searches."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline

from heldout.engine.table import Table
from heldout.errors import InputError
from heldout.schemes import ForwardChaining, KFold
from heldout.schemes.base import Split
from heldout.schemes.given import groups_on_both_sides
from heldout.schemes.population import Population, codes_of
from heldout.vectors import Ints

INNER_FOLDS = 5
# These predict every row once, which forward chaining cannot do.
_NEED_PARTITIONS = {"CalibratedClassifierCV", "StackingClassifier", "StackingRegressor"}


def inner_population(table: Table, train: Ints, in_order: bool) -> Population:
    """The training rows, in which a bootstrap's copies of one row count as a group."""
    group = codes_of(train if table.group is None else table.group[train])
    tied = int(group.max()) + 1 < len(train)
    time = (train if table.time is None else table.time[train]) if in_order else None
    return Population(len(train), table.truth[train], group if tied else None, time)


def inner_splits(population: Population, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Positions in the training rows. Empty when they are too few to be split."""
    if population.time is None:
        scheme: KFold | ForwardChaining = KFold(max(2, min(folds, population.units)), seed=seed)
    else:
        scheme = ForwardChaining(max(1, min(folds, len(np.unique(population.time)) - 1)))
    try:
        return [(one.training(population.size), one.test) for one in scheme.splits(population)]
    except InputError:
        return []


def nest(estimator: Any, table: Table, train: Ints, in_order: bool, seed: int) -> None:
    """Make the cross-validation inside a fresh estimator respect groups, copies and time."""
    for part in _cross_validating(estimator):
        ordered = in_order and type(part).__name__ not in _NEED_PARTITIONS
        population = inner_population(table, train, ordered)
        if population.group is None and population.time is None:
            continue
        pairs = _users_splits(part.cv, population)
        if not pairs or not all(_is_sound(pair, population) for pair in pairs):
            asked = int(part.cv) if isinstance(part.cv, Integral) else len(pairs)
            pairs = inner_splits(population, asked if asked > 1 else INNER_FOLDS, seed)
        if not pairs:
            raise ValueError("its training rows hold too few groups or times for an inner split")
        part.set_params(cv=pairs)


def _cross_validating(estimator: Any) -> Iterator[Any]:
    """The parts that take `cv` and are fitted on exactly the rows that the whole is."""
    if not hasattr(estimator, "get_params"):
        return
    settings = estimator.get_params(deep=False)
    if "cv" in settings:
        if not isinstance(settings["cv"], str) and type(estimator).__name__ != "TargetEncoder":
            yield estimator
    elif isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            if hasattr(step, "fit_resample"):
                return
            yield from _cross_validating(step)
    else:
        members = [member for _, member in settings.get("estimators") or ()]
        if isinstance(estimator, OneVsRestClassifier):
            members.append(estimator.estimator)
        for member in [settings.get("regressor"), *members]:
            yield from _cross_validating(member)


def _users_splits(cv: Any, population: Population) -> list[tuple[Ints, Ints]]:
    if not hasattr(cv, "split"):
        return []
    takes_groups = "Group" in type(cv).__name__ or hasattr(cv, "splits")
    groups = population.by_row(np.arange(population.units)) if takes_groups else None
    return list(cv.split(np.empty((population.size, 1)), population.truth, groups))


def _is_sound(pair: tuple[Ints, Ints], population: Population) -> bool:
    train, test = pair
    time = population.time
    if time is not None and time[train].max() >= time[test].min():
        return False
    return not groups_on_both_sides(Split(test, train), population)
