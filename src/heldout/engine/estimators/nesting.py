"""Inner splits of a split's training rows, for `--tune` and for users' own searches."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest

from heldout.common.errors import InputError
from heldout.common.vectors import Ints, codes_of
from heldout.engine.estimators.anatomy import hands_on, is_estimator, is_frozen, is_search
from heldout.engine.estimators.routing import can_route
from heldout.engine.fit_data import FitData
from heldout.schemes import ForwardChaining, Holdout, KFold
from heldout.schemes.base import Scheme, Split
from heldout.schemes.given import groups_on_both_sides
from heldout.schemes.population import Population

INNER_FOLDS = 5
# These predict every row once, which forward chaining cannot do.
_NEED_PARTITIONS = {"CalibratedClassifierCV", "StackingClassifier", "StackingRegressor"}
_KEEPING_ROWS = ("AdaBoost", "ColumnTransformer", "FeatureUnion", "RFE", "SelectFromModel")
_ROUTING_SOME_ROWS = ("Bagging", "OneVsOne")


class _Reach(IntEnum):
    """How it is known which rows a part is fitted on, from best to worst."""

    ALL_ROWS = 0
    BY_ROUTING = 1
    LOST = 2


def inner_population(table: FitData, train: Ints, in_order: bool) -> Population:
    """The training rows, in which a bootstrap's copies of one row count as a group."""
    group = codes_of(train if table.group is None else table.group[train])
    tied = int(group.max()) + 1 < len(train)
    time = (train if table.time is None else table.time[train]) if in_order else None
    return Population(len(train), table.observed[train].strata(), group if tied else None, time)


def inner_splits(population: Population, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Positions in the training rows. Empty when they are too few to be split."""
    if population.time is None:
        scheme: KFold | ForwardChaining = KFold(max(2, min(folds, population.units)), seed=seed)
    else:
        scheme = ForwardChaining(max(1, min(folds, len(np.unique(population.time)) - 1)))
    return _pairs(scheme, population)


def _pairs(scheme: Scheme, population: Population) -> list[tuple[Ints, Ints]]:
    try:
        return [(one.training(population.size), one.test) for one in scheme.splits(population)]
    except InputError:
        return []


def nest(estimator: Any, table: FitData, train: Ints, in_order: bool, seed: int) -> bool:
    """Make the cross-validation inside a fresh estimator respect groups, copies and time.

    True if `fit` must then route the rows' positions, as `groups`, to splitters deeper down.
    """
    routed = False
    for part, reach, stacks in list(_cross_validating(estimator, _Reach.ALL_ROWS, ())):
        kind = type(part).__name__
        population = inner_population(table, train, in_order and kind not in _NEED_PARTITIONS)
        if population.group is None and population.time is None:
            continue
        if reach is _Reach.ALL_ROWS:
            part.set_params(cv=_sound_splits(part.cv, population, seed))
        elif reach is _Reach.BY_ROUTING and can_route(estimator, weighted=table.weight is not None):
            part.set_params(cv=_SplitsOfSome(part.cv, population, seed))
            _route_through(stacks)
            routed = True
        else:
            harm = "train on the future" if population.group is None else "part a group's rows"
            warnings.warn(
                f"The inner splits of {kind} may {harm}, since the rows cannot be followed to "
                "it. It may pick less well, but never sees the test rows.",
                stacklevel=1,
            )
    return routed


def _route_through(stacks: Sequence[Any]) -> None:
    for stack in stacks:
        from heldout.engine.estimators.stacks import take_positions  # it imports all ensembles

        take_positions(stack)


class _SplitsOfSome:
    """Splits for a part that is fitted on some of the rows. `groups` holds their positions."""

    def __init__(self, cv: Any, population: Population, seed: int) -> None:
        self._cv, self._population, self._seed = cv, population, seed

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> list[tuple[Ints, Ints]]:
        whole = self._population
        group, time = (None if one is None else one[groups] for one in (whole.group, whole.time))
        strata = None if whole.balanced is None else whole.balanced[groups]
        some = Population(len(groups), strata, None if group is None else codes_of(group), time)
        return _sound_splits(self._cv, some, self._seed)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if groups is None:
            return len(_sound_splits(self._cv, self._population, self._seed))
        return len(self.split(groups=groups))

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        request.split.add_request(param="groups", alias=True)
        return request


def _sound_splits(cv: Any, population: Population, seed: int) -> list[tuple[Ints, Ints]]:
    """The user's splits, or else as many of ours."""
    pairs = _users_splits(cv, population)
    if isinstance(cv, float):
        pairs = _one_split(population, cv, seed)
    elif not pairs or not all(_is_sound(pair, population) for pair in pairs):
        asked = int(cv) if isinstance(cv, Integral) else len(pairs)
        if len(pairs) == 1:
            pairs = _one_split(population, len(pairs[0][1]) / population.size, seed)
        else:
            pairs = inner_splits(population, asked if asked > 1 else INNER_FOLDS, seed)
    if not pairs:
        raise ValueError("its training rows hold too few groups or times for an inner split")
    return pairs


def _one_split(population: Population, share: float, seed: int) -> list[tuple[Ints, Ints]]:
    """A share of the rows set aside: the latest, if they follow time."""
    if population.time is None:
        return _pairs(Holdout(share, seed=seed), population)
    late = population.time > np.quantile(population.time, 1 - share, method="lower")
    early = ~late
    if population.group is not None:
        early &= ~np.isin(population.group, population.group[late])
    return [(np.flatnonzero(early), np.flatnonzero(late))] if early.any() and late.any() else []


def _cross_validating(
    estimator: Any, reach: _Reach, stacks: tuple[Any, ...]
) -> Iterator[tuple[Any, _Reach, tuple[Any, ...]]]:
    """The parts that take `cv`, how their rows are known, and the stacks on the way to each."""
    if not is_estimator(estimator) or is_frozen(estimator):
        return
    kind, settings = type(estimator).__name__, estimator.get_params(deep=False)
    if type(estimator).__module__.startswith("sklearn.") and kind.startswith("Stacking"):
        stacks = (*stacks, estimator)
    splits = "cv" in settings and not isinstance(settings["cv"], str)
    if splits and kind != "TargetEncoder":
        yield estimator, reach, stacks
    is_prefit = isinstance(settings.get("cv"), str) or settings.get("prefit")
    for name, value in settings.items():
        if is_prefit and name in ("estimator", "estimators"):
            continue
        own = max(reach, _reach_through(estimator, name, splits=splits))
        for part in _estimators_in(value):
            yield from _cross_validating(part, own, stacks)
            if isinstance(estimator, Pipeline) and hasattr(part, "fit_resample"):
                own = _Reach.LOST


def _reach_through(wrapper: Any, setting: str, *, splits: bool) -> _Reach:
    """How the rows are known that a wrapper gives to the estimators in one of its settings."""
    kind = type(wrapper).__name__
    is_known = isinstance(wrapper, Pipeline) or type(wrapper).__module__.startswith("sklearn.")
    if setting.startswith("param_"):  # a search routes only what its own estimator asks for
        return _Reach.LOST
    if setting == "final_estimator":
        return _Reach.ALL_ROWS
    if splits:
        return _Reach.BY_ROUTING if is_known or is_search(wrapper) else _Reach.LOST
    if is_known and kind.startswith(_ROUTING_SOME_ROWS):
        return _Reach.BY_ROUTING
    keeps = isinstance(wrapper, Pipeline) or (is_known and kind.startswith(_KEEPING_ROWS))
    is_committee = hasattr(wrapper, "estimators")
    return _Reach.ALL_ROWS if keeps or is_committee or hands_on(wrapper) else _Reach.LOST


def _estimators_in(value: Any) -> Iterator[Any]:
    """In their order, and not those inside them."""
    if is_estimator(value):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _estimators_in(part)


def _users_splits(cv: Any, population: Population) -> list[tuple[Ints, Ints]]:
    if not hasattr(cv, "split"):
        return []
    takes_groups = "Group" in type(cv).__name__ or hasattr(cv, "splits")
    groups = population.by_row(np.arange(population.units)) if takes_groups else None
    y = None if population.balanced is None else population.balanced.values
    return list(cv.split(np.empty((population.size, 1)), y, groups))


def _is_sound(pair: tuple[Ints, Ints], population: Population) -> bool:
    train, test = pair
    time = population.time
    if time is not None and time[train].max() >= time[test].min():
        return False
    return not groups_on_both_sides(Split(test, train), population)
