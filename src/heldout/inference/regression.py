"""Unpenalised regressions: their fit, intervals of coefficients, and tests of added columns."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from heldout.common.vectors import Floats, Ints
from heldout.inference.likelihoods import Likelihood, Point, Test

_MOST_STEPS = 60
_MOST_HALVINGS = 30
_SETTLED = 1e-12  # the share of the log likelihood that a step still gains
_ALIASED = 1e-10  # the share of a column's squares that the earlier columns leave unexplained
_RUNAWAY = 1e-6  # the share of its information that a coefficient keeps as it heads for infinity


@dataclass(frozen=True)
class Fit:
    design: Floats
    coefficients: Floats
    best: Point


def independent_columns(design: Floats) -> Ints:
    """Those that the columns before them do not add up to."""
    left = design.T @ design
    whole, kept = left.diagonal().copy(), []
    for column in range(len(left)):
        if left[column, column] > _ALIASED * whole[column]:
            kept.append(column)
            left -= np.outer(left[column], left[column] / left[column, column])
    return np.array(kept, dtype=np.intp)


def fit(likelihood: Likelihood, design: Floats) -> Fit:
    """By Newton's method. Where the classes are separated, the likelihood still nears its limit."""
    coefficients = np.zeros(design.shape[1] * likelihood.equations)
    point = likelihood.at(design, coefficients)
    for _ in range(_MOST_STEPS):
        step = linalg.pinvh(point.information) @ (design.T @ point.residuals).ravel()
        for _ in range(_MOST_HALVINGS):
            if (tried := likelihood.at(design, coefficients + step)).value >= point.value:
                break
            step /= 2
        else:
            break
        gain, point, coefficients = tried.value - point.value, tried, coefficients + step
        if gain <= _SETTLED * abs(point.value):
            break
    return Fit(design, coefficients, point)


def robust_score_test(likelihood: Likelihood, smaller: Fit, design: Floats, unit: Ints) -> Test:
    """Boos's (1992) generalised score test, which asks only that the units be independent.

    `design` starts with the columns of the `smaller` fit.
    """
    known = len(smaller.coefficients)
    added = np.zeros(design.shape[1] * likelihood.equations - known)
    point = likelihood.at(design, np.append(smaller.coefficients, added))
    scores, information = _unit_scores(design, point, unit), point.information
    explained = linalg.pinvh(information[:known, :known]) @ information[:known, known:]
    own = scores[:, known:] - scores[:, :known] @ explained
    total = own.sum(axis=0)
    chi2 = float(total @ linalg.pinvh(own.T @ own) @ total)
    return Test.by_chi2(chi2, len(added), "robust score test")


def margins(
    likelihood: Likelihood, fitted: Fit, contrasts: Floats, unit: Ints | None, level: float
) -> Floats:
    """Half the width of Wald's interval for each row of `contrasts` times the coefficients.

    With `unit` it is from the sandwich. It is infinite where separated classes leave no estimate.
    """
    design, best = fitted.design, fitted.best
    start = likelihood.at(design, np.zeros_like(fitted.coefficients)).information
    # In these axes both the first and the last information are diagonal.
    kept, axes = linalg.eigh(best.information, start)
    along, settled = contrasts @ axes, kept > _RUNAWAY
    runs_away = (along[:, ~settled] ** 2).sum(axis=1) > _RUNAWAY * (along**2).sum(axis=1)
    along, axes, kept = along[:, settled], axes[:, settled], kept[settled]
    if unit is None:
        dispersion, df = likelihood.dispersion(best)
        variance = dispersion * (along**2 / kept).sum(axis=1)
    else:
        moves = _unit_scores(design, best, unit) @ (axes @ (along / kept).T)
        rows, df = len(design), len(moves) - 1
        variance = (moves**2).sum(axis=0) * (df + 1) / df * (rows - 1) / (rows - len(start))
    tail = (1 + level) / 2
    quantile = special.stdtrit(df, tail) if np.isfinite(df) else special.ndtri(tail)
    return np.where(runs_away, np.inf, quantile * np.sqrt(variance))


def _unit_scores(design: Floats, point: Point, unit: Ints) -> Floats:
    """`[unit, coefficient]`. The units are codes from 0, all in use."""
    if point.scores is not None:
        return np.column_stack([np.bincount(unit, column) for column in point.scores().T])
    return np.column_stack(
        [np.bincount(unit, column * own) for column in design.T for own in point.residuals.T]
    )
