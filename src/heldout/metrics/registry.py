"""Finds metrics by name."""

import difflib
import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.specs import parse_spec
from heldout.common.vectors import Floats
from heldout.metrics import (
    of_cuts,
    of_items,
    of_labels,
    of_probabilities,
    of_scores,
    of_times,
    of_values,
)
from heldout.metrics.declaration import DECLARATIONS
from heldout.metrics.metric import AVERAGES, Average, Metric

ALIASES = {"recall": "sensitivity", "ppv": "precision"}
OF_CALIBRATION = ("oe_ratio", "calibration_slope")  # what a validation reports of each centre

_FAMILIES = [
    module.__name__
    for module in (of_times, of_scores, of_cuts, of_labels, of_probabilities, of_values, of_items)
]
DECLARED = sorted(
    DECLARATIONS.values(), key=lambda metric: _FAMILIES.index(metric.function.__module__)
)


def names() -> list[str]:
    """Every name that `find` takes."""
    plain = [metric.name for metric in DECLARED] + list(ALIASES)
    two_class = [name for name in plain if DECLARATIONS[ALIASES.get(name, name)].two_class]
    return plain + [f"{name}_{average}" for name in two_class for average in AVERAGES]


@functools.lru_cache(maxsize=512)
def find(spec: str) -> Metric:
    """The metric that a name such as `recall_macro` or `fbeta(beta=2)` stands for."""
    typed, settings = parse_spec(spec)
    name = typed.lower()
    if name not in names():
        close = difflib.get_close_matches(name, names(), n=1)
        listed = ", ".join(metric.name for metric in DECLARED)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        raise InputError(f"There is no metric {typed!r}. {hint}The metrics are: {listed}.")
    average = next((each for each in AVERAGES if name.endswith(f"_{each}")), None)
    stem = name.removesuffix(f"_{average}")
    return with_settings(Metric(DECLARATIONS[ALIASES.get(stem, stem)], average=average), settings)


def with_settings(metric: Metric, given: dict[str, Any]) -> Metric:
    name, defaults = metric.declared.name, metric.declared.defaults
    for key, value in given.items():
        if key not in defaults:
            has = f"It takes: {', '.join(defaults)}." if defaults else "It takes none."
            raise InputError(f"The metric {name} has no setting {key!r}. {has}")
        is_switch = isinstance(defaults[key], bool)
        is_number = isinstance(value, int | float) and math.isfinite(value)
        if not is_number or isinstance(value, bool) != is_switch:
            kind = "True or False" if is_switch else "a number"
            raise InputError(f"The {key} of {name} must be {kind}, not {value!r}.")
    metric = replace(metric, given=given)
    _ = metric.limits  # which refuses a setting out of its range
    return metric


def class_shares(values: Floats, mass: Floats, average: Average | None) -> Floats:
    """The weight of each class (first axis) in an average of per-class values.

    A class with no rows and no value is passed over; one with rows and no value undefines it.
    """
    counted = (mass > 0) | ~np.isnan(values)
    weights = counted * (mass if average == "weighted" else 1.0)
    shares: Floats = weights / weights.sum(0)
    return shares


def weighted_sum(values: Floats, shares: Floats) -> Floats:
    total: Floats = np.where(shares > 0, values * shares, 0.0).sum(0)
    return np.where(np.isnan(shares).any(0), np.nan, total)


# The analysis rests on these, whichever metrics it reports.
ACCURACY, AUC = find("accuracy"), find("auc")
