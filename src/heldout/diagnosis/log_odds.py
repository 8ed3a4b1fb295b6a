"""How far risks are from the truth in log odds, where noise does not depend on the risk.

In squared errors the same noise counts for more near a risk of one half. So a model that is equally
noisy everywhere seems to fail wherever the outcome is most in doubt.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, special

from heldout.common.vectors import Array, Bools, Floats
from heldout.inference import regression
from heldout.inference.likelihoods import Logistic

_LEAST_RISK = 1e-6
_FEWEST_ROWS = 5  # in a class and out of it, on each side
_MOST_CLASSES = 10
_STEEPEST = (
    6  # log odds a standard deviation: the classes are all but separated, and lines run wild
)
# Calibration hides noise in a slope of 1. So this share of the variance is taken to be noise.
_LEAST_NOISE = 0.5


def errors_in_log_odds(
    truth: Array, risks: Floats, weight: Floats, sides: Sequence[Bools]
) -> Floats | None:
    """A value for each row: a side's mean is its squared error, and they vary as that does.

    Many classes are each set against the rest. None if none can be measured on both sides.
    """
    by_class = {1: risks} if risks.ndim == 1 else dict(enumerate(risks.T))
    commonest = np.argsort(-np.bincount(truth.astype(np.intp)), kind="stable")[:_MOST_CLASSES]
    errors = [
        _of_class(truth == label, by_class[label], weight, sides)
        for label in commonest
        if label in by_class
        if all(np.bincount(truth[s] == label, minlength=2).min() >= _FEWEST_ROWS for s in sides)
    ]
    measured = [each for each in errors if each is not None]
    return np.sum(measured, axis=0) if measured else None


def _of_class(event: Bools, risks: Floats, weight: Floats, sides: Sequence[Bools]) -> Floats | None:
    """The squared bias, and the variance that the side's calibration slope does not bear out."""
    said = special.logit(risks.clip(_LEAST_RISK, 1 - _LEAST_RISK))
    both = np.any(sides, axis=0)
    overall = _line(event[both], said[both], weight[both]).coefficients[1]
    credit = (1 - _LEAST_NOISE) / max(overall, 1 - _LEAST_NOISE)
    errors = np.zeros(len(event))
    for side in sides:
        line = _line(event[side], said[side], weight[side])
        (level, slope), centred = line.coefficients, line.design[:, 1]
        bias = np.average(said[side], weights=weight[side]) - level
        variance = np.average(centred**2, weights=weight[side])
        if abs(slope) * variance**0.5 > _STEEPEST:
            return None
        pull = line.design @ linalg.pinvh(line.best.information) @ [2 * bias, credit * variance]
        residuals = event[side] - special.expit(level + slope * centred)
        own = (1 - credit * slope) * centred**2 + bias * (bias + 2 * centred)
        errors[side] = own - pull * residuals
    return errors


def _line(event: Bools, said: Floats, weight: Floats) -> regression.Fit:
    weight = weight / weight.sum()
    design = np.column_stack([np.ones(len(said)), said - weight @ said])
    return regression.fit(Logistic(event.astype(np.intp), weight), design)
