"""Intervals for the coefficients of a final model that has no penalty."""

import numpy as np
from scipy import special

from heldout.engine.models import Model
from heldout.engine.regressions.problem import Problem
from heldout.inference import regression
from heldout.learners.describe.linear import Margins, is_penalised, to_users_units

_FEWEST_UNITS = 20  # with fewer, the sandwich is too narrow
_SAME_FIT = 0.02  # of a 95% margin


def coefficient_margins(model: Model, level: float) -> Margins | str | None:
    """The margins, or why there are none as a clause. None where nobody would expect any."""
    estimator, problem = model.estimator, Problem.of(model.learner, model.preparation)
    if problem is None or not hasattr(estimator, "coef_") or is_penalised(estimator):
        return None
    likelihood, unit, size = problem.likelihood, problem.unit, len(problem.terms) + 1
    if likelihood.equations > 1:
        return None
    if not problem.is_affordable or len(model.preparation.train) <= size:
        return "there are too many coefficients"
    if unit is not None and unit.max() < max(_FEWEST_UNITS - 1, size):
        return "there are too few groups"
    design = problem.design()
    kept = regression.independent_columns(design)
    fitted, contrasts = regression.fit(likelihood, design[:, kept]), to_users_units(problem.terms)
    halves = regression.margins(likelihood, fitted, contrasts[:, kept], unit, level)
    # Where columns add up to others, the data cannot say how those share their effect.
    aliases = np.eye(size)
    aliases[kept] -= np.linalg.lstsq(design[:, kept], design, rcond=None)[0]
    halves[(np.abs(contrasts @ aliases) > 1e-6 * np.abs(contrasts).sum(1)[:, None]).any(1)] = np.inf
    own = contrasts @ np.append(estimator.intercept_, estimator.coef_)
    gaps = np.abs(np.abs(own) - np.abs(contrasts[:, kept] @ fitted.coefficients))
    slack = _SAME_FIT * halves * special.ndtri(0.975) / special.ndtri((1 + level) / 2)
    if (gaps > slack + 1e-9 * np.abs(own)).any():  # either class may be the event
        return "this is not the plain maximum-likelihood fit"
    if unit is None:
        return Margins(halves, level, "Wald's")
    return Margins(
        halves, level, "robust to the " + ("groups" if unit.max() + 1 < len(unit) else "weights")
    )
