"""Every model's predictions on one set of entries, and each metric's evidence from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from heldout.analysis.estimation.layout import Layout
from heldout.analysis.prevalence import too_few_negatives
from heldout.common.vectors import Bools, Floats
from heldout.inference.spread import Evidence
from heldout.metrics.declaration import Needs
from heldout.metrics.metric import Metric
from heldout.metrics.registry import class_shares, weighted_sum
from heldout.outcomes.outcome import Forecasts
from heldout.records.predictions import BASELINE
from heldout.tallies.ledger import Influence, Ledger
from heldout.tallies.pools import Pools
from heldout.tallies.published_influence import published_influence

# A group this large, such as a hospital, is a population in which to rank rows. A patient is not.
_ROWS_OF_A_SITE = 20
_TURNED_ROWS = 256  # at a time, so that they stay in cache


class Panel:
    """`code` picks one class to set against the rest. Values have an element a segment."""

    def __init__(self, layout: Layout, forecasts: Mapping[str, Forecasts]) -> None:
        self.layout = layout
        self.forecasts = (
            forecasts
            if layout.order is None
            else {m: _sorted(s, layout) for m, s in forecasts.items()}
        )
        self._ledgers: dict[tuple[object, ...], Ledger] = {}
        self._turned: Sequence[Floats] = [np.empty(0)]  # the last matrix, as given and by column
        # Small answers that every class, average and note asks for again.
        self._by_pool: dict[tuple[object, ...], Floats] = {}
        self._values: dict[tuple[object, ...], Floats] = {}
        self._constant: dict[tuple[str, str], bool] = {}
        self._remarks: dict[tuple[object, ...], str | None] = {}
        self._blind: dict[str, bool] = {}  # by labels, where the scores that show it are gone

    def models(self, metric: Metric) -> list[str]:
        if metric.needs == "item_ranks" and self.layout.design and self.layout.design.seeds:
            return []  # a rank would tie each seed of one model to one of another's
        return [model for model, forecasts in self.forecasts.items() if metric.needs in forecasts]

    def suited_to(self, metric: Metric) -> "Panel":
        """The cheapest panel that gives the same answers."""
        return self._of_labels if metric.needs == "labels" else self

    @cached_property
    def _of_labels(self) -> "Panel":
        labels = {
            model: forecasts["labels"]
            for model, forecasts in self.forecasts.items()
            if "labels" in forecasts
        }
        layout, kept = self.layout.collapsed(list(labels.values()))
        if layout is self.layout:
            return self
        panel = Panel(layout, {m: {"labels": each} for m, each in zip(labels, kept, strict=True)})
        panel._blind = {model: self.is_blind(model, "labels") for model in labels}
        return panel

    def ledger(self, model: str, metric: Metric, code: int | None, pooling: str = "") -> Ledger:
        pooling = pooling or metric.pooling
        key = (metric.ledger, model, code, len(self.layout.pools(pooling)))
        if key not in self._ledgers:
            forecasts = self.forecasts[model][metric.needs]
            if forecasts.ndim == 2 and (code is not None or metric.needs == "scores"):
                forecasts = self._by_column(forecasts)
            sample = self.layout.sample(forecasts, pooling)
            self._ledgers[key] = metric.ledger(
                sample if code is None else sample.against_rest(code)
            )
        return self._ledgers[key]

    def _by_column(self, forecasts: Floats) -> Floats:
        """The same matrix, stored so that each class's column is read in one sweep."""
        if self._turned[0] is not forecasts and not forecasts.flags.f_contiguous:
            turned = np.empty_like(forecasts, order="F")
            for start in range(0, len(turned), _TURNED_ROWS):
                turned[start : start + _TURNED_ROWS] = forecasts[start : start + _TURNED_ROWS]
            self._turned = forecasts, turned
        return self._turned[1] if self._turned[0] is forecasts else forecasts

    def release(self, keep: type[Ledger] | None = None) -> None:
        """Free the ledgers, which can be as large as the data."""
        self._ledgers = {key: each for key, each in self._ledgers.items() if key[0] is keep}

    def refusal(self, model: str, metric: Metric) -> str | None:
        """Why these entries cannot estimate a metric without bias, if they cannot."""
        design = self.layout.design
        if reason := too_few_negatives(metric, self.layout):
            return reason
        ranks_rows = metric.pooling == "split" or metric.needs == "scores"
        if design is None or not (ranks_rows or metric.declared.needs_variety):
            return None
        few_rows = len(self.layout.truth) < _ROWS_OF_A_SITE * len(design.repeat)
        if design.kind == "loo" or (self.layout.one_group_a_fold and few_rows):
            return (
                "it needs independent rows from one fit, and pooling the fits of leave-one-out "
                "biases it; use k-fold cross-validation"
            )
        if metric.declared.needs_variety and self._is_constant(model, metric.needs):
            return "each fit gives all rows the same prediction"
        return None

    def remark_on(self, model: str, metric: Metric) -> str | None:
        """What a model's predictions call for beside this metric."""
        if (remark := metric.declared.remark_on) and (model, remark) not in self._remarks:
            self._remarks[model, remark] = remark(self.forecasts[model][metric.needs])
        return self._remarks.get((model, remark))

    def is_blind(self, model: str, needs: Needs) -> bool:
        """Whether the model tells no rows apart. Equal labels alone may be a sample's luck."""
        forecasts = self.forecasts[model]
        if needs != "labels":
            return self._is_constant(model, needs)
        if model in self._blind:
            return self._blind[model]
        by_design = model == BASELINE or (
            "scores" in forecasts and self._is_constant(model, "scores")
        )
        return by_design and bool((forecasts["labels"] == forecasts["labels"][0]).all())

    def _is_constant(self, model: str, needs: Needs) -> bool:
        if (model, needs) not in self._constant:
            forecasts, folds = self.forecasts[model][needs], self.layout.folds
            firsts = forecasts[folds.starts]
            # Most models differ between a fold's ends, which spares a pass over all the rows.
            self._constant[model, needs] = bool(
                (firsts == forecasts[folds.bounds[1:] - 1]).all()
                and (forecasts == np.repeat(firsts, folds.sizes, axis=0)).all()
            )
        return self._constant[model, needs]

    def by_pool(self, model: str, metric: Metric, code: int | None) -> Floats:
        if self.refusal(model, metric):
            return np.full(len(self.layout.pools(metric.pooling)), np.nan)
        key = (model, code, *_identity(metric))
        if key not in self._by_pool:
            values = metric.formula(self.ledger(model, metric, code).tally())
            self._by_pool[key] = np.asarray(values, dtype=np.float64).reshape(-1)
        return self._by_pool[key]

    def value(self, model: str, metric: Metric, code: int | None = None) -> Floats:
        if metric.average:
            return weighted_sum(*self.class_values(model, metric))
        key = (model, code, *_identity(metric))
        if key not in self._values:
            by_pool = self.by_pool(model, metric, code)
            self._values[key] = _mean(by_pool, self.segments_of(metric))[0]
        return self._values[key]

    def class_values(self, model: str, metric: Metric) -> tuple[Floats, Floats]:
        """An averaged metric's values and their weights, as `[class, segment]`."""
        if parts := metric.declared.class_parts:
            values = parts(self.ledger(model, metric, None, "whole").tally()).T
            return values, class_shares(values, self.layout.class_mass.T, "macro")
        single = metric.unaveraged
        values = np.array([self.value(model, single, c) for c in range(self.layout.classes)])
        return values, class_shares(values, self.layout.class_mass.T, metric.average)

    def segments_of(self, metric: Metric) -> Pools:
        return self.layout.segments_of[metric.pooling]

    def evidence(self, model: str, metric: Metric, code: int | None, paired: bool) -> Evidence:
        layout, segments = self.layout, self.segments_of(metric)
        by_pool = self.by_pool(model, metric, code)
        value, defined = _mean(by_pool, segments)
        if not defined.any():
            nothing = Influence(np.zeros(len(layout.truth)), layout.segments, layout.copies)
            return Evidence(value, nothing, np.zeros(len(layout.folds)) if layout.design else None)
        paired = paired or layout.design is not None or layout.group is not None
        influence = self.ledger(model, metric, code).influence(
            metric.formula, paired, metric.declared.by_class
        )
        if layout.design is None:
            return self._with_censoring(Evidence(value, influence), metric)
        pools = layout.pools(metric.pooling)
        share = np.where(defined, 1 / segments.expand(segments.sum(defined)), 0.0)
        values = influence.values * pools.expand(share)
        folds = layout.folds.within(pools)
        own = np.nan_to_num((by_pool - segments.expand(value)) * share, posinf=0, neginf=0)
        effects = layout.folds.sum(values) + folds.expand(own / folds.sizes)
        evidence = Evidence(value, Influence(values, layout.segments), effects)
        return self._with_censoring(evidence, metric)

    def as_published(self, evidence: Evidence, model: str, metric: Metric) -> Evidence:
        """With the influence that classic standard errors under censoring rest on."""
        follow_up = self.layout.censoring_of(metric.ledger)
        if follow_up is None or metric.classic != "influence" or self.layout.design is not None:
            return evidence
        influence = published_influence(self.ledger(model, metric, None), metric.formula, follow_up)
        return replace(evidence, influence=influence)

    def _with_censoring(self, evidence: Evidence, metric: Metric) -> Evidence:
        """A row also moves a value through the censoring weights of the others."""
        layout, fixed, effects = self.layout, evidence.influence, evidence.fold_effects
        if (follow_up := layout.censoring_of(metric.ledger)) is None:
            return evidence
        values = follow_up.with_weights_estimated(np.nan_to_num(fixed.values))
        if effects is not None:
            effects = effects + layout.folds.sum(values - fixed.values)
        copies = 1.0 if layout.copies is None else layout.copies
        after, before = (layout.segments.sum(v * v * copies) for v in (values, fixed.values))
        return replace(
            evidence,
            influence=Influence(values, layout.segments, layout.copies),
            fold_effects=effects,
            of_fixed_weights=np.where((after > 0) & (after < before), after / before, 1.0),
        )

    def average(self, metric: Metric, model: str, parts: Sequence[Evidence]) -> Evidence:
        """The evidence of an averaged metric from that of its classes."""
        layout = self.layout
        values, shares = self.class_values(model, metric)
        value, shares = weighted_sum(values, shares), np.nan_to_num(shares)
        influence = np.zeros(len(layout.truth))
        if metric.average == "weighted":  # a row also moves its own class's weight
            pull = (values - value) / (layout.class_mass.sum(1) * layout.repeat_counts)
            influence += np.nan_to_num(pull.T, posinf=0, neginf=0).take(layout.class_cell)
            influence *= 1.0 if layout.weight is None else layout.weight
        effects = layout.folds.sum(influence)
        for share, part in zip(shares, parts, strict=True):
            influence += part.influence.values * layout.segments.expand(share)
            if part.fold_effects is not None:
                effects += part.fold_effects * layout.segments_of["split"].expand(share)
        averaged = replace(parts[0].influence, values=influence)
        return Evidence(value, averaged, effects if layout.design else None)


def class_codes(metric: Metric, classes: int) -> Sequence[int | None]:
    return range(classes) if metric.per_class and classes > 2 else [None]


def _identity(metric: Metric) -> tuple[object, ...]:
    """All that decides a metric's values. Its name holds its settings."""
    return metric.name, metric.ledger, metric.pooling, metric.prevalence


def _mean(by_pool: Floats, segments: Pools) -> tuple[Floats, Bools]:
    """Each segment's mean over the pools in which the value is defined, and which those are."""
    defined = ~np.isnan(by_pool)
    return segments.sum(np.where(defined, by_pool, 0)) / segments.sum(defined), defined


def _sorted(forecasts: Forecasts, layout: Layout) -> Forecasts:
    """Scores and probabilities are one array, and are put in order once."""
    ordered = {id(values): values for values in forecasts.values()}
    ordered = {key: values[layout.order] for key, values in ordered.items()}
    return {needs: ordered[id(values)] for needs, values in forecasts.items()}
