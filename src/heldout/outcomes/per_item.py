"""A result for each item, such as a pass, a grade or a latency. There is no truth to predict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import NoReturn

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.vectors import Array, Floats, are_zeros_and_ones
from heldout.metrics import registry
from heldout.metrics.declaration import Needs
from heldout.metrics.metric import Metric
from heldout.outcomes.observed import Measurements
from heldout.outcomes.outcome import Forecasts, Outcome
from heldout.records.predictions import Output
from heldout.tallies.item_ranks import ranks_within_items

_MEAN, _MEAN_RANK = registry.find("mean"), registry.find("mean_rank")
# Where each value says whether an answer was right, the mean goes by its usual name.
_ACCURACY = Metric(replace(_MEAN.declared, name="accuracy", label="accuracy"))
# So many equal values at an extreme, and such a share of all, show that the scale ends there.
_HEAP, _HEAP_SHARE = 3, 0.02


class PerItem(Outcome):
    """`Output.scores` holds a model's values. `Rows.truth` is zeros, and only counts the rows."""

    task = "values"
    offers = ("items", "item_ranks")
    headline_metrics = ("mean", "mean_rank")
    yardsticks = ()
    curves = ()
    takes_threshold = False
    takes_prevalence = False

    def observed(self, truth: Array) -> Measurements:
        return Measurements(truth)

    @property
    def learning(self) -> NoReturn:
        raise InputError("Per-item values have no truth, so no model can be fitted to them.")

    @property
    def saved_truth(self) -> dict[str, pl.DataType]:
        return {}

    @property
    def saved_scores(self) -> list[str]:
        return ["value"]

    @property
    def ranking_metrics(self) -> tuple[Metric, ...]:
        return (_ACCURACY if self.target.matched else _MEAN,)

    def forecasts(self, output: Output, threshold: Floats | float | None) -> Forecasts:
        assert output.scores is not None
        return {"items": output.scores}

    def side_by_side(self, forecasts: dict[str, Forecasts]) -> dict[str, Forecasts]:
        if len(forecasts) < 2:
            return forecasts
        field = _Field([each["items"] for each in forecasts.values()], self.target.lower)
        return {model: _Entrant(field, place) for place, model in enumerate(forecasts)}

    def default_metrics(self) -> list[Metric]:
        return [*self.ranking_metrics, _MEAN_RANK]

    def adds_nothing(self, metric: Metric, forecasts: Mapping[str, Forecasts]) -> bool:
        """Of passes and failures, the mean rank only restates the mean."""
        values = (each["items"] for each in forecasts.values())
        return metric.needs == "item_ranks" and all(map(are_zeros_and_ones, values))

    def check_metric(self, metric: Metric) -> None:
        if metric.needs not in self.offers and not self._is_accuracy(metric):
            raise InputError(
                f"The metric {metric.name} does not apply to {self.read_as}. Ask for --metric "
                f"{self.ranking_metrics[0].name} or --metric mean_rank."
            )

    def _is_accuracy(self, metric: Metric) -> bool:
        return self.target.matched and metric.declared is registry.ACCURACY.declared

    def adapted(self, metric: Metric, forecasts: Mapping[str, Forecasts]) -> Metric:
        """The direction is the user's to give, and the range is the values' to show."""
        metric = _ACCURACY if self._is_accuracy(metric) else metric
        if metric.needs == "item_ranks":
            return replace(metric, within=(1.0, float(len(forecasts))))
        return replace(
            metric,
            better="lower" if self.target.lower else "higher",
            within=_scale([each["items"] for each in forecasts.values()]),
        )

    @property
    def read_as(self) -> str:
        return "exact matches" if self.target.matched else "per-item values"

    def in_brief(self, shares: Sequence[str]) -> str:
        return self.read_as + ", lower is better" * self.target.lower

    def in_methods(self, shares: Sequence[str]) -> str:
        if self.target.matched:
            return "was scored by whether each answer matched it exactly"
        return (
            f"was a value for each item, {'lower' if self.target.lower else 'higher'} being better"
        )


def _scale(columns: Sequence[Array]) -> tuple[float, float]:
    """The range that values can take, as far as those of all the models show it."""
    least, most = min(each.min() for each in columns), max(each.max() for each in columns)
    # Values that never pass a half may as well be seconds or dollars.
    if least >= 0 and (0.5 < most <= 1 or most == 0):
        return 0.0, 1.0
    heap = max(_HEAP, _HEAP_SHARE * len(columns) * len(columns[0]))

    def is_end(value: float) -> bool:
        count = sum(np.count_nonzero(each == value) for each in columns)
        return bool(least < most and count >= heap)

    low = least if is_end(least) else 0.0 if least >= 0 else -inf
    return float(low), float(most if is_end(most) else inf)


class _Field:
    """All the models' values. They are ranked only if a metric asks."""

    def __init__(self, values: Sequence[Array], lower: bool) -> None:
        self.values, self._lower = values, lower

    @cached_property
    def ranks(self) -> Floats:
        rising = ranks_within_items(self.values)
        return rising if self._lower else len(self.values) + 1 - rising


class _Entrant(Mapping[Needs, Array]):
    """One model's forecasts within a field."""

    def __init__(self, field: _Field, place: int) -> None:
        self._field, self._place = field, place

    def __getitem__(self, needs: Needs) -> Array:
        if needs not in self:
            raise KeyError(needs)
        return (self._field.values if needs == "items" else self._field.ranks)[self._place]

    def __contains__(self, needs: object) -> bool:
        return needs in PerItem.offers

    def __iter__(self) -> Iterator[Needs]:
        return iter(PerItem.offers)

    def __len__(self) -> int:
        return len(PerItem.offers)
