"""Getting row weights, and the rows' positions, to the parts of an estimator that want them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from heldout.common.vectors import Array, Floats
from heldout.engine.estimators import anatomy

_WEIGHT = "sample_weight"
_BY_ROUTING = "(routed)"  # in place of an argument's name


def prepare_for_weights(estimator: Any) -> str | None:
    """The name under which `fit` takes row weights, if it does.

    Metadata routing takes them where the user made requests, or where no name can lead.
    """
    parts = list(filter(anatomy.is_estimator, anatomy.unfitted_parts(estimator)))
    requests = {id(part): _request(part, "fit") for part in parts if _can_ask(part)}
    # A sampler changes the rows and leaves their weights as they were.
    if requests.get(id(estimator)) is False or any(map(_resamples, parts)):
        return None
    by_name, joined = _weight_argument(estimator), any(map(_joins_pipelines, parts))
    if set(requests.values()) <= {None} and not (by_name and joined):
        return by_name
    if not can_route(estimator, weighted=True):
        return None if joined or False in requests.values() else by_name
    with sklearn.config_context(enable_metadata_routing=True):
        _complete_requests(estimator)
        consumed = get_routing_for_object(estimator).consumes("fit", [_WEIGHT])
    return _BY_ROUTING if consumed else None


def can_route(estimator: Any, *, weighted: bool) -> bool:
    """Some wrappers lack routing. A part that cannot ask for the weights would lose them."""
    parts = filter(anatomy.is_estimator, anatomy.unfitted_parts(estimator))
    if weighted and any(has_fit_parameter(part, _WEIGHT) and not _can_ask(part) for part in parts):
        return False
    try:
        with sklearn.config_context(enable_metadata_routing=True):
            get_routing_for_object(estimator)
    except NotImplementedError:
        return False
    return True


def fit(
    estimator: Any,
    columns: Any,
    y: Array,
    weight: Floats | None,
    weight_argument: str | None,
    *,
    with_positions: bool,
) -> None:
    """Fit in place. The user's own choice of routing holds unless there is something to pass."""
    routed = with_positions or weight_argument == _BY_ROUTING
    passed: dict[str, Array] = {"groups": np.arange(len(y))} if with_positions else {}
    if weight is not None and weight_argument:
        passed[_WEIGHT if routed else weight_argument] = weight
    if not passed:
        estimator.fit(columns, y)
        return
    with sklearn.config_context(enable_metadata_routing=routed):
        if routed and len(passed) > 1:
            _complete_requests(estimator)
        estimator.fit(columns, y, **passed)


def _weight_argument(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = _weight_argument(last)
        return inner and f"{step}__{inner}"
    members = anatomy.members_of(estimator)
    if members and (
        anatomy.is_search(estimator) or isinstance(estimator, TransformedTargetRegressor)
    ):
        return _weight_argument(members[0])
    if _is_committee(estimator):
        takes = all(map(_weight_argument, _committee(estimator)))
    else:
        takes = has_fit_parameter(estimator, _WEIGHT)
    return _WEIGHT if takes else None


def _resamples(estimator: Any) -> bool:
    steps = estimator.steps if isinstance(estimator, Pipeline) else ()
    return any(hasattr(step, "fit_resample") for _, step in steps)


def _is_committee(estimator: Any) -> bool:
    return type(estimator).__name__.startswith(("Voting", "Stacking"))


def _committee(estimator: Any) -> Iterator[Any]:
    yield from anatomy.members_of(estimator)
    if (final := getattr(estimator, "final_estimator", None)) is not None:
        yield final


def _joins_pipelines(estimator: Any) -> bool:
    """A committee gives all its members the weights under one name, which a pipeline refuses."""
    return _is_committee(estimator) and any(
        _weight_argument(member) != _WEIGHT for member in _committee(estimator)
    )


def _can_ask(part: Any) -> bool:
    return hasattr(part, "set_fit_request") and has_fit_parameter(part, _WEIGHT)


def _request(part: Any, method: str) -> Any:
    """What the part itself asks for: True, False, an alias, or None if it has not said."""
    try:
        with sklearn.config_context(enable_metadata_routing=True):
            routing = get_routing_for_object(part)
    except NotImplementedError:
        return None
    if isinstance(routing, MetadataRouter):
        own = dict(iter(routing)).get("$self_request")
        return own and getattr(own.router, method).requests.get(_WEIGHT)
    return getattr(routing, method).requests.get(_WEIGHT)


def _complete_requests(estimator: Any) -> None:
    """Where the user has not said, what predicts or scores is weighted and the rest is not."""
    for part in filter(anatomy.is_estimator, anatomy.unfitted_parts(estimator)):
        if _can_ask(part):
            asked = _request(part, "fit")
            part.set_fit_request(
                sample_weight=hasattr(type(part), "predict") if asked is None else bool(asked)
            )
        if hasattr(part, "set_score_request") and _request(part, "score") is not False:
            with suppress(TypeError):  # its score takes no weights
                part.set_score_request(sample_weight=True)
        settings = part.get_params(deep=False)
        scoring = settings.get("scoring") if "cv" in settings else None
        if type(part).__name__ == "LogisticRegressionCV" and scoring in (None, "warn"):
            scoring = "accuracy"  # its default, which routing refuses to weigh unasked
        if isinstance(scoring, str):
            part.set_params(scoring=get_scorer(scoring).set_score_request(sample_weight=True))
