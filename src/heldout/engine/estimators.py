"""Looking inside users' estimators: their parts, what input they take, their seeds and weights."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.base import clone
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
    if not hasattr(estimator, "fit"):
        return None
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    # Searches and other wrappers hand on what they are given.
    if any(has_fit_parameter(estimator, name) for name in ("params", "fit_params")):
        members = [member for _, member in getattr(estimator, "estimators", [])]
        members = members or [
            getattr(estimator, "estimator", getattr(estimator, "regressor", None))
        ]
        names = {weight_argument(member) for member in members}
        return names.pop() if len(names) == 1 else None
    return None
