"""Users' own metrics in a run: made ready for its outcome, and checked on its predictions."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis.estimation.panel import Panel
from heldout.common.errors import InputError
from heldout.metrics.metric import Metric
from heldout.metrics.own.binding import bound, caller_of
from heldout.outcomes import outcome_of
from heldout.records.predictions import BASELINE, Rows, Target
from heldout.tallies.calls import CallsLedger
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Sample

_ROWS_OF_A_GUESS = 40


@np.errstate(all="ignore")
def ready(asked: Sequence[Metric], target: Target, rows: Rows) -> list[Metric]:
    """With each of the user's own fit to be computed. It raises for one that cannot be."""
    outcome = outcome_of(target)
    asked = [outcome.computed_as(metric) for metric in asked]
    own = [metric.name for metric in asked if metric.declared.own]
    if own and rows.follow_up is not None:
        raise InputError(
            f"The metric {own[0]} is not built in, so it cannot allow for censoring. "
            "Ask for one such as c_index, auc or brier."
        )
    order = outcome.tallied_order
    return [
        bound(each, outcome.needed_by(each), target.classes, order, outcome.as_tallied(rows))
        if each.declared.ledger is CallsLedger  # one that is bound has a ledger of its own
        else each
        for each in asked
    ]


def check_values(metric: Metric, panel: Panel) -> None:
    """A part of the rows may lack a value, and so may the baseline. A model's whole set may not."""
    models = [model for model in panel.models(metric) if model != BASELINE]
    samples = (panel.layout.sample(panel.forecasts[model][metric.needs]) for model in models)
    values = [caller_of(metric).strictly(sample) for sample in samples]
    if values and all(map(math.isnan, values)):
        raise InputError(
            f"The metric {metric.name} returned NaN for every model. Correct it, or say what it "
            "takes with heldout.metric(function, needs=...)."
        )


def is_outguessed(metric: Metric, panel: Panel, guess: int) -> bool:
    """Whether a guess that ignores the rows does better than always giving this class."""
    mass, classes = panel.layout.class_mass[0], panel.layout.classes
    shares = np.ceil(mass / mass.sum() * _ROWS_OF_A_GUESS)
    truth, predicted = np.divmod(np.arange(classes**2), classes)
    sample = Sample(truth, predicted, classes, Pools.single(classes**2))
    rates = (shares.sum() * (np.arange(classes) == guess), shares)
    own, other = (
        caller_of(metric).value(replace(sample, copies=np.outer(shares, rate).ravel()))
        for rate in rates
    )
    return not (own - other) * metric.sign >= -1e-9
