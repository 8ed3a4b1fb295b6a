"""The columns that the parts of an estimator pick, by name or by position."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from heldout.engine.estimators.anatomy import is_estimator, members_of, parts_of

_LISTING_COLUMNS = ("categorical_features", "categorical_feature", "cat_features", "text_features")
_KEEPING_PLACES = (OneToOneFeatureMixin, SimpleImputer, KNNImputer)


def facing_the_table(estimator: Any) -> Iterator[Any]:
    """The parts that get the table's columns, each in its place."""
    if not is_estimator(estimator):
        return
    yield estimator
    inner = members_of(estimator)
    if isinstance(estimator, FeatureUnion):
        inner = [part for _, part in estimator.transformer_list]
    elif isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            inner.append(step)
            if is_estimator(step) and not _keeps_places(step):
                break
    for part in inner:
        yield from facing_the_table(part)


def _keeps_places(step: Any) -> bool:
    return isinstance(step, _KEEPING_PLACES) or hasattr(step, "fit_resample")


def selections(part: Any) -> list[tuple[Any, Any]]:
    """A column transformer's transformers, each with the columns that it picks."""
    steps = part.transformers if isinstance(part, ColumnTransformer) else []
    return [step[1:] for step in steps if not callable(step[2])]


def listings(estimator: Any) -> tuple[Any, ...]:
    """Its settings that list columns by position, such as a booster's categories."""
    each = (part.get_params(deep=False) for part in facing_the_table(estimator))
    values = (settings.get(name) for settings in each for name in _LISTING_COLUMNS)
    return tuple(filter(is_by_position, values))


def is_by_position(selection: Any) -> bool:
    if isinstance(selection, slice):
        return not (isinstance(selection.start, str) or isinstance(selection.stop, str))
    return any(isinstance(one, Integral) for one in np.atleast_1d(selection).tolist())


def picked(selection: Any, names: Sequence[str]) -> list[str] | None:
    """None if its positions do not fit so many columns."""
    if not is_by_position(selection):
        ends = isinstance(selection, slice)
        chosen = (selection.start, selection.stop) if ends else np.atleast_1d(selection).tolist()
        return [name for name in names if name in chosen]
    try:
        at = selection if isinstance(selection, slice) else np.atleast_1d(selection)
        return list(np.array(names, dtype=object)[at])
    except IndexError:
        return None


def may_count(step: Any) -> bool:
    """Whether it holds a selection by position, or code that is not scikit-learn's."""

    def may(part: Any) -> bool:
        if isinstance(part, FunctionTransformer):
            return not (part.func is None or isinstance(part.func, np.ufunc))
        if isinstance(part, ColumnTransformer):
            return any(is_by_position(selection) for _, selection in selections(part))
        is_known = type(part).__module__.startswith(("sklearn.", "heldout."))
        return hasattr(part, "transform") and not (is_known or isinstance(part, Pipeline | type))

    return any(map(may, parts_of(step)))
