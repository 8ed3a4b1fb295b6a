"""The cases in which no interval was found to hold its level. docs/coverage.md lists them."""

import math

import numpy as np

from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.measures import Measure
from heldout.common.vectors import Array, Bools
from heldout.inference import constants
from heldout.inference.basis import runner_up
from heldout.inference.of_means import has_unseen_tail

FEW_GROUPS = 10
FEW_ROWS = 30
# The kurtosis of squared normal errors is 15.
_HEAVY_KURTOSIS = 25
_AMPLE_DF = 30

# These take their whole variance from the rows at hand, with no formula to fall back on.
_FROM_ROWS_ALONE = (
    "log",
    "log_complement",
    "skill",
    "fisher",
    "plain",
    "line",
    "own",
    "events",
    "average_precision",
)


def doubts(measure: Measure, layout: Layout) -> Array:
    """For each segment, why the interval may fall short, or nothing."""
    metric, spread, sizes = measure.metric, measure.basis.spread, measure.basis.class_sizes
    cases: dict[str, Bools] = {}
    if layout.group is not None:
        cases[f"there are under {FEW_GROUPS} groups"] = spread.units < FEW_GROUPS
    if metric.needs == "values":
        cases[f"there are under {FEW_ROWS} rows"] = sizes.sum(-1) < FEW_ROWS
        heavy = spread.df < np.minimum(2 * spread.units / _HEAVY_KURTOSIS, _AMPLE_DF)
        cases["a few very large errors decide it"] = heavy & (spread.one_set > 0)
    elif metric.rule == "mean" and np.isinf(metric.limits).any():  # a long tail may be unseen
        cases[f"there are under {FEW_ROWS} rows"] = sizes.sum(-1) < FEW_ROWS
        cases["the values have a long tail that few rows show"] = has_unseen_tail(measure.basis)
    elif metric.rule in _FROM_ROWS_ALONE and not metric.average:
        few = math.ceil(constants.SMALL_CLASS_ROWS)
        cases[f"a class has under {few} rows"] = measure.basis.has_small_class
        if metric.prevalence is not None:
            coarse = runner_up(measure.basis.class_steps) < constants.SMALL_CLASS_ROWS
            cases["a class has too few rows to stand for this prevalence"] = coarse
    if metric.average:
        # The bias of each class's value stays as classes are added, while the noise averages out.
        cases["there are more classes than rows in a typical class"] = (
            np.median(sizes, axis=-1) < layout.classes
        )
    reasons = np.full(len(sizes), "", dtype=object)
    for reason, applies in reversed(cases.items()):
        reasons[applies] = reason
    return reasons
