"""All the metrics of all the models on one panel."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product
from math import nan

import numpy as np

from heldout.analysis.estimation import notes, pairs
from heldout.analysis.estimation.bootstrap_estimators import Blend
from heldout.analysis.estimation.heterogeneity import heterogeneity
from heldout.analysis.estimation.measures import Measure, Measurer
from heldout.analysis.estimation.panel import Panel
from heldout.analysis.estimation.replicates import replicates
from heldout.analysis.verdict import expected_of_first
from heldout.common.progress import tracked
from heldout.metrics.metric import Metric
from heldout.records.results import Difference, Estimate, Heterogeneity, IntervalKind, Settings

_NOT_ASKED = "No interval was asked for."


def interval_in_force(kind: IntervalKind, panel: Panel) -> IntervalKind:
    """What is asked for, unless it would treat dependent entries as independent."""
    layout = panel.layout
    if kind == "bootstrap" and layout.design is not None:
        return "auto"
    if kind == "classic" and layout.design is None:
        return "classic" if layout.group is None and not layout.is_weighted else "auto"
    if kind == "classic" and layout.design is not None and layout.design.kind in ("loo", "seeds"):
        return "auto"
    return kind


@dataclass
class Assessment:
    panel: Panel
    settings: Settings
    classes: tuple[str, ...]
    final: Panel | None = None
    blend: Blend | None = None
    ranking: Metric | None = None  # the metric for which to correct the winner's estimate
    only_of: Collection[str] | None = None  # the models whose pairs are listed, if not all
    estimates: list[Estimate] = field(default_factory=list)  # by model, and then by metric
    differences: list[Difference] = field(default_factory=list)
    across: list[Heterogeneity] = field(default_factory=list)  # the segments
    expected: Estimate | None = None
    resamples: int | None = None  # that were drawn
    widened: set[str] = field(default_factory=set)  # the metrics with an interval that leans
    _estimates: dict[tuple[str, str], list[Estimate]] = field(default_factory=dict)
    # Pairs are reported with the better model first, and it is cheaper to make them so.
    _order: dict[str, float] = field(default_factory=dict)

    def of(self, metrics: Sequence[Metric]) -> "Assessment":
        """Metrics that share a ledger are taken together, so that only one is held at a time."""
        ledgers = [
            metric.ledger for metric in ([self.ranking] if self.ranking else []) + [*metrics]
        ]
        by_ledger = sorted(metrics, key=lambda metric: ledgers.index(metric.ledger))
        families = [list(family) for _, family in groupby(by_ledger, key=lambda m: m.ledger)]
        stage = "Estimating" if self.panel.layout.by is None else "Estimating by segment"
        for family in tracked(families, stage):
            self.panel.release(keep=family[0].ledger)
            self._add_family(family)
        self.panel.release()
        place = {metric.name: position for position, metric in enumerate(metrics)}
        for key in product(self.panel.forecasts, place):
            self.estimates += self._estimates.pop(key, ())
        self.differences.sort(key=lambda difference: place[difference.metric])
        if self.settings.interval == "none":
            self._drop_intervals()
        return self

    def _add_family(self, family: list[Metric]) -> None:
        panel = self.panel.suited_to(family[0])
        models, wanted = panel.models(family[0]), {metric.name for metric in family}
        kind = interval_in_force(self.settings.interval, panel)
        level = 1 - (1 - self.settings.level) / len(panel.layout.segments)
        resampled = kind == "bootstrap" and family[0].ledger.resamples
        if resampled and models:
            self.resamples = self.settings.resamples
        measurers = {
            model: Measurer(
                panel,
                kind,
                level,
                paired=len(models) > 1,
                replicates=replicates(panel, model, family, self.settings) if resampled else {},
                final=self.final,
            )
            for model in (tracked(models) if resampled else models)
        }
        for single in tracked({m.unaveraged.name: m.unaveraged for m in family}.values()):
            averages = [m for m in family if m.average and m.unaveraged.name == single.name]
            overall: dict[str, list[Measure]] = {}
            for model, measurer in tracked(measurers.items()):
                for measure in map(self._blended, measurer.measure(model, single, averages)):
                    if measure.metric.name in wanted:
                        own = self._estimates.setdefault((model, measure.metric.name), [])
                        own += notes.estimates(measure, panel, self.classes)
                        self.across += heterogeneity(measure, panel.layout, self.settings.level)
                        if (np.abs(measure.bias) > 0).any():
                            self.widened.add(measure.metric.name)
                    if measure.code is None and single.direction and measure.metric.in_pairs:
                        overall.setdefault(measure.metric.name, []).append(measure)
            for name, measures in overall.items():
                if self.ranking and name == self.ranking.name:
                    self.expected = expected_of_first(measures, panel.layout, self.settings.seed)
                    sign = -self.ranking.sign
                    self._order = {m.model: sign * np.nan_to_num(m.value[0]) for m in measures}
                measures.sort(key=lambda measure: self._order.get(measure.model, 0))
                self.differences += pairs.differences(
                    measures, panel, kind, self.settings.level, self.only_of
                )

    def _blended(self, measure: Measure) -> Measure:
        if self.blend is None:
            return measure
        value = self.blend.value(measure.model, measure.metric, measure.code, measure.value)
        return replace(measure, shift=np.where(value == measure.value, 0, value - measure.value))

    def _drop_intervals(self) -> None:
        self.estimates = [_without_interval(estimate) for estimate in self.estimates]
        self.across = []
        self.expected = self.expected and _without_interval(self.expected)
        self.differences = [
            Difference(d.model, d.versus, d.metric, d.value, note=_NOT_ASKED, segment=d.segment)
            for d in self.differences
        ]


def _without_interval(estimate: Estimate) -> Estimate:
    return replace(estimate, low=nan, high=nan, method=None, approximate=False)
