"""Every model's predictions on one set of entries, and each metric's evidence from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from heldout.analysis.decisions import Said
from heldout.analysis.layout import Layout
from heldout.inference.bootstrap import replicate
from heldout.inference.spread import Evidence
from heldout.metrics.metric import Metric
from heldout.metrics.registry import class_shares, per_class, weighted_sum
from heldout.results import Settings
from heldout.tallies.confusion import count_draws
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Influence, Ledger
from heldout.vectors import Array, Bools, Floats


class Panel:
    """`code` picks one class to set against the rest. Values have an element a segment."""

    def __init__(self, layout: Layout, said: Mapping[str, Said]) -> None:
        self.layout = layout
        self.said = (
            said if layout.order is None else {m: _sorted(s, layout) for m, s in said.items()}
        )
        self._ledgers: dict[tuple[object, ...], Ledger] = {}

    def models(self, metric: Metric) -> list[str]:
        return [model for model, said in self.said.items() if metric.needs in said]

    def suited_to(self, metric: Metric) -> "Panel":
        """The cheapest panel that gives the same answers."""
        return self._of_labels if metric.needs == "labels" else self

    @cached_property
    def _of_labels(self) -> "Panel":
        labels = {model: said["labels"] for model, said in self.said.items() if "labels" in said}
        layout, kept = self.layout.collapsed(list(labels.values()))
        if layout is self.layout:
            return self
        return Panel(layout, {m: {"labels": each} for m, each in zip(labels, kept, strict=True)})

    def ledger(self, model: str, metric: Metric, code: int | None, pooling: str = "") -> Ledger:
        pooling = pooling or metric.pooling
        key = (metric.ledger, model, code, len(self.layout.pools(pooling)))
        if key not in self._ledgers:
            sample = self.layout.sample(self.said[model][metric.needs], pooling)
            self._ledgers[key] = metric.ledger(
                sample if code is None else sample.against_rest(code)
            )
        return self._ledgers[key]

    def release(self, keep: type[Ledger] | None = None) -> None:
        """Free the ledgers, which can be as large as the data."""
        self._ledgers = {key: each for key, each in self._ledgers.items() if key[0] is keep}

    def refusal(self, model: str, metric: Metric) -> str | None:
        """Why the splits cannot estimate a metric without bias, if they cannot."""
        design, folds = self.layout.design, self.layout.folds
        if design is None or not (metric.pooling == "split" or metric.needs_variety):
            return None
        if design.kind == "loo":
            return (
                "it needs several rows from one fit, and pooling the fits of leave-one-out biases "
                "it; use k-fold cross-validation"
            )
        if metric.needs_variety:
            said = self.said[model][metric.needs]
            if (said == np.repeat(said[folds.starts], folds.sizes, axis=0)).all():
                return "each fit gives all rows the same prediction"
        return None

    def by_pool(self, model: str, metric: Metric, code: int | None) -> Floats:
        if self.refusal(model, metric):
            return np.full(len(self.layout.pools(metric.pooling)), np.nan)
        values = metric.formula(self.ledger(model, metric, code).tally())
        return np.asarray(values, dtype=np.float64).reshape(-1)

    def value(self, model: str, metric: Metric, code: int | None = None) -> Floats:
        if metric.average:
            return weighted_sum(*self.class_values(model, metric))
        return _mean(self.by_pool(model, metric, code), self._segments(metric))[0]

    def class_values(self, model: str, metric: Metric) -> tuple[Floats, Floats]:
        """An averaged metric's values and their weights, as `[class, segment]`."""
        assert metric.average
        single = per_class(metric)
        values = np.array([self.value(model, single, c) for c in range(self.layout.classes)])
        return values, class_shares(values, self.layout.class_mass.T, metric.average)

    def _segments(self, metric: Metric) -> Pools:
        return self.layout.pools(metric.pooling).within(self.layout.segments)

    def evidence(self, model: str, metric: Metric, code: int | None, paired: bool) -> Evidence:
        layout, segments = self.layout, self._segments(metric)
        by_pool = self.by_pool(model, metric, code)
        value, defined = _mean(by_pool, segments)
        if not defined.any():
            nothing = Influence(np.zeros(len(layout.truth)), layout.segments, layout.copies)
            return Evidence(value, nothing, np.zeros(len(layout.folds)) if layout.design else None)
        paired = paired or layout.design is not None or layout.group is not None
        influence = self.ledger(model, metric, code).influence(metric.formula, paired)
        if layout.design is None:
            return Evidence(value, influence)
        pools = layout.pools(metric.pooling)
        share = np.where(defined, 1 / segments.spread(segments.sum(defined)), 0.0)
        values = influence.values * pools.spread(share)
        folds = layout.folds.within(pools)
        own = np.nan_to_num((by_pool - segments.spread(value)) * share, posinf=0, neginf=0)
        effects = layout.folds.sum(values) + folds.spread(own / folds.sizes)
        return Evidence(value, Influence(values, layout.segments), effects)

    def overstatement(self, model: str, metric: Metric, code: int | None) -> Floats:
        segments = self._segments(metric)
        if self.refusal(model, metric):
            return np.zeros(len(segments))
        bound = self.ledger(model, metric, code).overstatement()
        return segments.sum(np.broadcast_to(bound, segments.bounds[-1])) / segments.sizes

    def replicates(
        self, model: str, metrics: Sequence[Metric], settings: Settings
    ) -> dict[tuple[str, int | None], Floats]:
        """Bootstrap values of metrics that share a ledger, by name and class, for one split."""
        layout, first = self.layout, metrics[0]
        singles = list({per_class(metric).name: per_class(metric) for metric in metrics}.values())
        wanted: list[tuple[Metric, int | None]] = [
            (metric, code) for metric in singles for code in class_codes(metric, layout.classes)
        ]
        averages = [metric for metric in metrics if metric.average]

        def statistics(draws: Array) -> Floats:
            values: dict[tuple[str, int | None], Array] = {}
            for code in dict.fromkeys(code for _, code in wanted):
                tally = self.ledger(model, first, code, "whole").tally(draws)
                values |= {(m.name, code): m.formula(tally) for m, c in wanted if c == code}
            rows = [values[metric.name, code] for metric, code in wanted]
            mass = self._class_mass(draws) if averages else np.empty(0)
            for metric in averages:
                assert metric.average
                each = np.array([values[per_class(metric).name, c] for c in range(layout.classes)])
                rows.append(weighted_sum(each, class_shares(each, mass, metric.average)))
            return np.array(rows)

        drawn = replicate(
            statistics,
            entries=len(layout.truth),
            group=layout.group,
            copies=layout.copies,
            resamples=settings.resamples,
            seed=settings.seed,
        )
        keys = [(m.name, code) for m, code in wanted] + [(m.name, None) for m in averages]
        return dict(zip(keys, drawn, strict=True))

    def _class_mass(self, draws: Array) -> Floats:
        layout = self.layout
        cell = layout.truth + layout.segments.offsets(layout.classes)
        mass = count_draws(cell, layout.class_mass.size, layout.sample(cell).mass, draws)
        return np.moveaxis(mass.reshape(-1, *layout.class_mass.shape), -1, 0)

    def average(self, metric: Metric, model: str, parts: Sequence[Evidence]) -> Evidence:
        """The evidence of an averaged metric from that of its classes."""
        layout = self.layout
        values, shares = self.class_values(model, metric)
        value, shares = weighted_sum(values, shares), np.nan_to_num(shares)
        influence = np.zeros(len(layout.truth))
        if metric.average == "weighted":  # a row also moves its own class's weight
            pull = (values - value) / (layout.class_mass.sum(1) * layout.repeat_counts)
            cell = layout.truth + layout.segments.offsets(layout.classes)
            influence += np.nan_to_num(pull.T, posinf=0, neginf=0).take(cell)
            influence *= 1.0 if layout.weight is None else layout.weight
        effects = layout.folds.sum(influence)
        for share, part in zip(shares, parts, strict=True):
            influence += part.influence.values * layout.segments.spread(share)
            if part.fold_effects is not None:
                effects += part.fold_effects * layout.folds.within(layout.segments).spread(share)
        averaged = replace(parts[0].influence, values=influence)
        return Evidence(value, averaged, effects if layout.design else None)


def class_codes(metric: Metric, classes: int) -> Sequence[int | None]:
    return range(classes) if metric.two_class and classes > 2 and not metric.average else [None]


def _mean(by_pool: Floats, segments: Pools) -> tuple[Floats, Bools]:
    """Each segment's mean over the pools in which the value is defined, and which those are."""
    defined = ~np.isnan(by_pool)
    return segments.sum(np.where(defined, by_pool, 0)) / segments.sum(defined), defined


def _sorted(said: Said, layout: Layout) -> Said:
    """Scores and probabilities are one array, and are put in order once."""
    ordered = {id(values): values for values in said.values()}
    ordered = {key: values[layout.order] for key, values in ordered.items()}
    return {needs: ordered[id(values)] for needs, values in said.items()}
