"""A run's own metric and intervals, on any rows and any forecasts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.measures import Measure, Measurer
from heldout.analysis.estimation.panel import Panel, class_codes
from heldout.analysis.metric_selection import choose_metrics
from heldout.analysis.thresholds.decisions import Decisions
from heldout.common.vectors import Floats, Ints
from heldout.inference.basis import normal_quantile
from heldout.inference.spread import Evidence
from heldout.metrics.metric import Metric
from heldout.outcomes.outcome import Forecasts
from heldout.records.predictions import BASELINE, Entries, Predictions, Segments
from heldout.records.results import Results, Settings
from heldout.records.selecting import at_rows

_MOST_MODELS = 3


@dataclass(frozen=True)
class Gauge:
    """`forecasts` are of the entries in `predictions.test`."""

    predictions: Predictions
    settings: Settings
    metric: Metric
    forecasts: Mapping[str, Forecasts]

    @classmethod
    def of(cls, predictions: Predictions, results: Results, metric: Metric) -> "Gauge":
        """With every model that the results score on the test rows, best first."""
        forecasts = Decisions(predictions, results.settings).forecasts(predictions.test)
        gauge = cls(predictions, results.settings, metric, forecasts)
        scored = {estimate.model for estimate in results.overall_estimates}
        ranked = [card.model for card in results.models if card.model in scored]
        return gauge.in_terms_of(metric).only(ranked)

    def in_terms_of(self, metric: Metric) -> "Gauge":
        """With a metric as the run would use it: at its prevalence, and under its censoring."""
        panel = Panel(self.layout, self.forecasts)
        return replace(
            self, metric=choose_metrics([metric], self.settings, self.predictions, panel)[0]
        )

    def only(self, models: Sequence[str]) -> "Gauge":
        return replace(self, forecasts={model: self.forecasts[model] for model in models})

    def leading(self) -> "Gauge":
        """With the first few models that the metric applies to."""
        models = [model for model in self.models if model != BASELINE] or self.models
        return self.only(models[:_MOST_MODELS])

    @property
    def models(self) -> list[str]:
        needs = self.metric.needs
        return [model for model, forecasts in self.forecasts.items() if needs in forecasts]

    @property
    def alpha(self) -> float:
        return 1 - self.settings.level

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.predictions, self.predictions.test)

    @cached_property
    def row(self) -> Ints:
        """Of each entry."""
        row = self.predictions.test.row
        return np.arange(len(self.predictions.rows.truth)) if row is None else row

    def at(self, entries: Ints | None = None) -> "Gauge":
        """Some entries, or all, as the rows of one plain test set."""
        index = np.arange(len(self.row)) if entries is None else entries
        rows = at_rows(replace(self.predictions.rows, by=()), self.row[index])
        forecasts = {
            model: {needs: values[index] for needs, values in own.items()}
            for model, own in self.forecasts.items()
        }
        plain = Predictions(self.predictions.target, rows, Entries({}))
        return replace(self, predictions=plain, forecasts=forecasts)

    def panel(self, part: Ints | None = None) -> Panel:
        """`part` has a code for each row. The parts that have entries become the segments."""
        if part is None:
            return Panel(self.layout, self.forecasts)
        by = Segments("", tuple(map(str, range(int(part.max()) + 1))), part)
        return Panel(Layout.of(self.predictions, self.predictions.test, by), self.forecasts)

    def measure(self, panel: Panel, model: str, *, paired: bool = False) -> Measure:
        metric = self.metric
        measurer = Measurer(panel, "auto", self.settings.level, paired)
        *_, measure = measurer.measure(model, metric.unaveraged, [metric] * bool(metric.average))
        panel.release()
        return measure

    def evidence(self, model: str) -> Evidence:
        """What a paired test takes, without the cost of an interval."""
        panel, single = Panel(self.layout, self.only([model]).forecasts), self.metric.unaveraged
        codes = class_codes(single, self.layout.classes)
        parts = [panel.evidence(model, single, code, paired=True) for code in codes]
        return panel.average(self.metric, model, parts) if self.metric.average else parts[0]


def figures(measure: Measure) -> list[tuple[float, float, float]]:
    """Each segment's value and bounds."""
    bounds = measure.bounds()
    return list(zip(measure.value.tolist(), bounds.low.tolist(), bounds.high.tolist(), strict=True))


def standard_errors(measure: Measure) -> Floats:
    """From the intervals, which keep a width where the rows happen to show no errors."""
    bounds = measure.bounds()
    return (bounds.high - bounds.low) / (2 * normal_quantile(measure.basis.level))
