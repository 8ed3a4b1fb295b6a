"""Where a model does clearly worse than elsewhere, and where the winner loses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import nan
from typing import TypeVar

import numpy as np
import polars as pl
from scipy import special

from heldout.analysis.estimation import pairs
from heldout.common.vectors import Bools
from heldout.diagnosis.conditions import Binned
from heldout.diagnosis.gauge import Gauge, figures, standard_errors
from heldout.diagnosis.misses import Misses, constant_forecasts
from heldout.diagnosis.searching import Candidate, Search, gap_in_means
from heldout.outcomes import outcome_of
from heldout.records.diagnosis import Upset, WeakSegment

Found = TypeVar("Found", WeakSegment, Upset)

_CLEARLY = 0.1  # of the losses' standard deviation: with enough rows any gap is beyond chance
_SAME_COLUMN = 0.9999  # correlation


@dataclass
class SegmentFinder:
    """`gauge` has each tested row once, and `columns` has the same rows."""

    gauge: Gauge
    columns: pl.DataFrame
    labels: dict[str, str] = field(default_factory=dict)  # of the metrics that were used

    def __post_init__(self) -> None:
        gauge = self.gauge
        self._misses = {model: Misses.of(gauge, model) for model in gauge.models}
        binned = [each for each in map(Binned.of, self.columns) if each.texts]
        weight = self._misses[gauge.models[0]].weight
        self._search = Search(binned, weight, gauge.layout.group, gauge.settings.seed)

    @property
    def has_columns(self) -> bool:
        return bool(self._search.columns)

    def weak_and_noisy(self) -> tuple[tuple[WeakSegment, ...], tuple[WeakSegment, ...]]:
        search, alpha = self._search, self.gauge.alpha
        tried = {m: list(search.candidates(own.excess)) for m, own in self._misses.items()}
        count = sum(map(len, tried.values()))
        weak: list[WeakSegment] = []
        noisy: list[WeakSegment] = []
        for model, misses in self._misses.items():
            found = []
            for candidate in tried[model]:
                sides = (candidate.inside, candidate.outside, search.weight, search.group)
                # A noisy forecast shows only part of how hard its rows are. So as much again as
                # the forecasts explain is put down to the rows, and not to the model.
                explained = max(gap_in_means(misses.capped - misses.excess, *sides)[0], 0)
                gap, p = gap_in_means(misses.excess - explained * candidate.holds, *sides)
                if p * count < alpha and gap > _CLEARLY * misses.capped.std():
                    found += self._measured(model, candidate, p * count)
            for candidate, segment in _distinct(found):
                (weak if self._is_models_fault(misses, candidate) else noisy).append(segment)
        return tuple(weak), tuple(noisy)

    def upsets(self) -> tuple[Upset, ...]:
        """Segments in which the first model loses to one of the others."""
        first, *others = self.gauge.models
        ahead = {other: self._misses[first].capped - self._misses[other].capped for other in others}
        tried = {o: list(self._search.candidates(ahead[o], above_rest=False)) for o in others}
        count = sum(map(len, tried.values()))
        return tuple(
            upset
            for other in others
            for _, upset in _distinct(
                found for one in tried[other] for found in self._lost(first, other, one, count)
            )
        )

    def _is_models_fault(self, misses: Misses, candidate: Candidate) -> bool:
        """It gains less on the baseline than elsewhere, and less than its forecasts promise."""
        if misses.truth is None:
            return True
        sides = (candidate.inside, candidate.outside, self._search.weight, self._search.group)
        gain, shortfall = misses.beside_baseline(candidate.inside, candidate.outside)
        gains_less = gap_in_means(gain, *sides)[0] < 0
        if not (gains_less and gap_in_means(shortfall, *sides)[1] < self.gauge.alpha):
            return False
        errors = misses.in_log_odds(candidate.inside, candidate.outside)
        return errors is None or gap_in_means(errors, *sides)[1] < self.gauge.alpha

    def _measured(
        self, model: str, candidate: Candidate, p: float
    ) -> list[tuple[Candidate, WeakSegment]]:
        """In the ranking metric, or in the next that shows it: an AUC is blind to wrong risks."""
        judges = self.gauge.only([model]).at(np.flatnonzero(candidate.judges))
        inside = candidate.holds[candidate.judges]
        for gauge in _in_each_metric(judges):
            measure = gauge.measure(gauge.panel(inside.astype(np.intp)), model)
            (rest, _, _), own = figures(measure)
            z = gauge.metric.sign * (own[0] - rest) / np.hypot(*standard_errors(measure))
            if special.ndtr(z) < gauge.alpha:
                segment, metric = candidate.segment, gauge.metric
                self.labels[metric.name] = metric.label
                about = (model, segment.columns, segment.text, int(candidate.holds.sum()))
                baseline = self._baseline(gauge, inside)
                found = WeakSegment(
                    *about, metric.name, *own, rest, p, int(inside.sum()), *baseline
                )
                return [(candidate, found)]
        return []

    def _baseline(self, gauge: Gauge, inside: Bools) -> tuple[float, float]:
        if self._misses[gauge.models[0]].truth is None:
            return nan, nan
        guessing = replace(gauge, forecasts={"": constant_forecasts(gauge, inside)})
        rest, own = guessing.panel(inside.astype(np.intp)).value("", gauge.metric).tolist()
        return own, rest

    def _lost(
        self, first: str, other: str, candidate: Candidate, tried: int
    ) -> Iterator[tuple[Candidate, Upset]]:
        gauge = self.gauge.at(np.flatnonzero(candidate.inside))
        panel, segment = gauge.panel(), candidate.segment
        measures = [gauge.measure(panel, model, paired=True) for model in (first, other)]
        (gap,) = pairs.differences(measures, panel, "auto", gauge.settings.level)
        if gap.verdict == "worse" and gap.p * tried < gauge.alpha:
            about = (first, other, segment.columns, segment.text, int(candidate.holds.sum()))
            found = (gap.metric, gap.value, gap.low, gap.high, gap.p * tried)
            yield candidate, Upset(*about, *found, int(candidate.inside.sum()))


def without_forecasts(columns: pl.DataFrame, gauge: Gauge) -> pl.DataFrame:
    """A file may hold the scores again, as another class's probability or in percent."""
    head = columns.head(1000)
    outputs = [
        each
        for forecasts in gauge.forecasts.values()
        for values in forecasts.values()
        if values.dtype.kind == "f"
        for each in values[: len(head)].reshape(len(head), -1).T
    ]

    def is_forecast(column: pl.Series) -> bool:
        values = column.to_numpy()
        return any(abs(np.corrcoef(values, each)[0, 1]) > _SAME_COLUMN for each in outputs)

    return columns.drop(one.name for one in head if one.dtype != pl.String and is_forecast(one))


def _in_each_metric(gauge: Gauge) -> Iterator[Gauge]:
    yield gauge
    for metric in outcome_of(gauge.predictions.target).ranking_metrics[::-1]:
        if metric.name != gauge.metric.name and metric.needs in gauge.forecasts[gauge.models[0]]:
            yield gauge.in_terms_of(metric)


def _distinct(found: Iterable[tuple[Candidate, Found]]) -> list[tuple[Candidate, Found]]:
    """Of segments that are nearly the same, the clearest."""
    kept: list[tuple[Candidate, Found]] = []
    for candidate, record in sorted(found, key=lambda pair: pair[1].p_adjusted):
        if not any(candidate.is_like(other) for other, _ in kept):
            kept.append((candidate, record))
    return kept
