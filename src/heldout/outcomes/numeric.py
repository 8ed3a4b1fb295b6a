"""A quantity."""

from collections.abc import Sequence

import polars as pl

from heldout.common.vectors import Array, Floats
from heldout.metrics import registry
from heldout.metrics.declaration import Needs
from heldout.metrics.metric import Metric
from heldout.outcomes.learning import Regression
from heldout.outcomes.observed import Measurements
from heldout.outcomes.outcome import Forecasts, Outcome
from heldout.records.predictions import Output


class Numeric(Outcome):
    task = "regression"
    offers = ("values",)
    ranking_metrics = (registry.find("rmse"),)
    headline_metrics = ("rmse", "mae", "r2", "correlation")
    yardsticks = (registry.find("r2"),)
    curves = ("predicted",)
    takes_threshold = False
    takes_prevalence = False
    read_as = "numbers"

    def observed(self, truth: Array) -> Measurements:
        return Measurements(truth)

    @property
    def saved_truth(self) -> dict[str, pl.DataType]:
        return {"truth": pl.Float64()}

    @property
    def learning(self) -> Regression:
        return Regression(self.target)

    def needed_by(self, metric: Metric) -> Needs:
        """A user's function of plain predictions serves for numbers as for labels."""
        own = metric.declared.own
        return "values" if own and (own.inferred or metric.needs == "labels") else metric.needs

    def forecasts(self, output: Output, threshold: Floats | float | None) -> Forecasts:
        assert output.scores is not None
        return {"values": output.scores}

    def in_brief(self, shares: Sequence[str]) -> str:
        return "regression"

    def in_methods(self, shares: Sequence[str]) -> str:
        return "was numeric"
