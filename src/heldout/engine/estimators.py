"""Looking inside users' estimators: their parts, what input they take, their seeds and weights."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import InputTags, get_tags
from sklearn.utils.validation import has_fit_parameter


def parts_of(value: Any) -> Iterator[Any]:
    """An estimator and all that its settings hold, down to the candidates in a search's grid."""
    yield value
    if hasattr(value, "get_params") and not isinstance(value, type):
        inner = list(value.get_params(deep=False).values())
    elif isinstance(value, Mapping):
        inner = list(value.values())
    else:
        inner = list(value) if isinstance(value, list | tuple) else []
    for part in inner:
        yield from parts_of(part)


def seeded_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy in which every part that draws at random has a seed."""
    fresh = copy.deepcopy(clone(estimator, safe=False))
    for part in parts_of(fresh):
        if isinstance(part, type):
            continue
        if hasattr(part, "get_params"):
            if part.get_params(deep=False).get("random_state", 0) is None:
                part.set_params(random_state=seed)
        elif hasattr(part, "split") and getattr(part, "random_state", 0) is None:
            part.random_state = seed
    return fresh


def holds_pipeline(estimator: Any) -> bool:
    return any(isinstance(part, Pipeline) for part in parts_of(estimator))


def input_tags(estimator: Any) -> Any:
    """What the estimator says that it accepts. A search accepts what its estimator does."""
    if is_search(estimator):
        return input_tags(estimator.estimator)
    try:
        return get_tags(estimator).input_tags
    except AttributeError:  # it has fit and predict, but does not derive from BaseEstimator
        return InputTags()


def estimator_type(estimator: Any) -> str | None:
    try:
        return str(get_tags(estimator).estimator_type)
    except AttributeError:
        return None


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")


def weight_argument(estimator: Any) -> str | None:
    """The name under which `fit` takes row weights, if it does."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = weight_argument(last)
        return inner and f"{step}__{inner}"
    if is_search(estimator):
        return weight_argument(estimator.estimator)
    if isinstance(estimator, TransformedTargetRegressor) and estimator.regressor is not None:
        return weight_argument(estimator.regressor)
    if type(estimator).__name__.startswith(("Voting", "Stacking")):
        members = [member for _, member in estimator.estimators if member != "drop"]
        takes = all(weight_argument(member) == "sample_weight" for member in members)
    else:
        takes = has_fit_parameter(estimator, "sample_weight")
    return "sample_weight" if takes else None
