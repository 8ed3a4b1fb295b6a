"""Each metric as a plain function of truth and prediction."""

import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from heldout.metrics import registry
from heldout.metrics.docstrings import docstring
from heldout.metrics.inputs import read_sample
from heldout.metrics.inputs.timing import with_follow_up
from heldout.metrics.metric import Metric
from heldout.tallies.sample import Sample

_TIMING = ("follow_up", "horizon")


def _value(metric: Metric, sample: Sample) -> Any:
    if not (metric.average or (metric.declared.two_class and sample.classes > 2)):
        return metric.formula(metric.ledger(sample).tally())
    rests = (sample.against_rest(code) for code in range(sample.classes))
    values = np.array([metric.formula(metric.ledger(rest).tally()).item() for rest in rests])
    mass = sample.by_class(sample.mass)[0]
    return registry.weighted_sum(values, registry.class_shares(values, mass, metric.average))


@functools.cache
def _plain_area() -> Callable[[Any, Any], Any]:
    """Imported when first called, for it loads Numba."""
    from heldout.tallies.plain_area import plain_area

    return plain_area


def as_function(name: str) -> Callable[..., float]:
    plain = registry.find(name)
    declared, is_auc = plain.declared, name == registry.AUC.name

    def function(
        truth: Any,
        prediction: Any,
        *,
        positive: Any = None,
        classes: Sequence[Any] | None = None,
        threshold: float | None = None,
        weight: Any = None,
        pos_label: Any = None,
        sample_weight: Any = None,
        **settings: Any,
    ) -> float:
        if is_auc and not settings and classes is None and threshold is None:
            is_plain = positive is pos_label is weight is sample_weight is None
            if is_plain and (tally := _plain_area()(truth, prediction)):
                return float(declared.function(tally))
        if "threshold" in declared.defaults and threshold is not None:
            settings["threshold"], threshold = threshold, None
        timing = [settings.pop(key, None) for key in _TIMING if plain.needs == "hazards"]
        metric = registry.with_settings(plain, settings) if settings else plain
        if metric.needs == "scores":
            importlib.import_module("numba")  # such calls come in loops, so compile at once
        weight = sample_weight if weight is None else weight
        positive = pos_label if positive is None else positive
        sample = read_sample(metric, truth, prediction, weight, positive, classes, threshold)
        sample = with_follow_up(sample, weight, *timing) if timing else sample
        with np.errstate(all="ignore"):
            return float(_value(metric, sample).item())

    function.__name__ = function.__qualname__ = name
    function.__module__ = "heldout.metrics"
    function.__doc__ = docstring(declared)
    return function
