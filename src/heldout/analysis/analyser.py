"""From predictions to results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis import findings, verdict
from heldout.analysis.assessment import Assessment
from heldout.analysis.bootstrap_estimators import Blend
from heldout.analysis.choice import (
    check_applicable,
    check_settings,
    choose_metrics,
    choose_ranking,
)
from heldout.analysis.confusion_tables import confusion_tables
from heldout.analysis.decisions import Decisions
from heldout.analysis.layout import Layout, pick
from heldout.analysis.panel import Panel, class_codes
from heldout.errors import InputError
from heldout.metrics.metric import Metric
from heldout.predictions import Entries, Predictions
from heldout.results import Difference, Estimate, MetricInfo, ModelCard, Results, Settings

MOST_TABLE_CELLS = 20_000_000
_VALIDATED = "On the validation rows."
_OPTIMISTIC = "On the training rows, so optimistic."


@np.errstate(all="ignore")  # an undefined value is NaN by design, and gets a note
def analyse(predictions: Predictions, settings: Settings) -> Results:
    target, rows = predictions.target, predictions.rows
    check_settings(settings)
    check_applicable(settings, target)
    _check_size(predictions)
    roles = _Roles(predictions, settings)
    judged = predictions.validation or predictions.test
    panel = roles.panel(judged)
    metrics = choose_metrics(settings, predictions, panel)
    ranked_by = choose_ranking(settings, target, panel, metrics)
    if ranked_by.name not in [metric.name for metric in metrics]:
        metrics.append(ranked_by)

    overall = roles.assess(panel, metrics, None if predictions.validation else ranked_by)
    ranking = verdict.rank(overall.estimates, ranked_by)
    estimates, differences = overall.estimates, overall.differences
    if rows.segment is not None:
        segmented = roles.assess(roles.panel(judged, by_segment=True), metrics)
        estimates, differences = (
            estimates + segmented.estimates,
            differences + segmented.differences,
        )
    validation: list[Estimate] = []
    tested = panel
    if predictions.validation:
        validation, chosen = estimates, ranking[:1]
        differences = [replace(d, note=f"{_VALIDATED} {d.note or ''}".strip()) for d in differences]
        tested = roles.panel(predictions.test, only=chosen)
        estimates = roles.assess(tested, metrics).estimates
        if rows.segment is not None:
            by_segment = roles.panel(predictions.test, by_segment=True, only=chosen)
            estimates += roles.assess(by_segment, metrics).estimates

    models = _in_order(predictions, ranking)
    place = {card.model: position for position, card in enumerate(models)}
    differences = [d if place[d.model] < place[d.versus] else d.reversed() for d in differences]
    apparent = roles.panel(predictions.apparent) if predictions.apparent else None
    confusion = confusion_tables(tested, roles.decisions.thresholds, target.positive)
    tested_rows, segments = _tested_sizes(predictions)
    results = Results(
        source=predictions.source,
        target=target.name,
        task=target.task,
        n=len(rows.truth) if rows.copies is None else int(rows.copies.sum()),
        classes=target.classes,
        class_counts=_class_counts(predictions),
        positive=None if target.positive is None else target.classes[target.positive],
        scheme=predictions.design.description,
        settings=settings,
        metrics={
            m.name: MetricInfo(m.label, m.explanation, m.direction, m.low, m.high) for m in metrics
        },
        estimates=_by_model(estimates, place),
        differences=_by_pair(differences, place, metrics),
        verdict=verdict.decide(
            ranked_by, ranking, differences, overall.estimates, models, overall.expected
        ),
        models=models,
        confusion=tuple(sorted(confusion, key=lambda table: place[table.model])),
        training=_by_model(_training(apparent, metrics), place) if apparent else (),
        validation=_by_model(validation, place),
        group=rows.group_name,
        groups=None if rows.group is None else int(rows.group.max()) + 1,
        weight=rows.weight_name,
        by=rows.segment_name,
        segments=segments,
        tested_rows=tested_rows,
    )
    found = [
        *predictions.findings,
        *findings.of_results(results),
        *(findings.of_training_gap(panel, apparent, target.task) if apparent else ()),
        *findings.of_design(predictions.design),
        *findings.of_choices(results, panel, roles.decisions.thresholds),
    ]
    return replace(results, findings=tuple(sorted(found, key=lambda f: f.severity == "note")))


class _Roles:
    """Panels and assessments of the entries in each role."""

    def __init__(self, predictions: Predictions, settings: Settings) -> None:
        self.predictions, self.settings = predictions, settings
        self.decisions = Decisions(predictions, settings)

    def panel(
        self, entries: Entries, by_segment: bool = False, only: Sequence[str] | None = None
    ) -> Panel:
        said = self.decisions.said(entries)
        kept = said if only is None else {model: said[model] for model in only}
        return Panel(Layout.of(self.predictions, entries, by_segment), kept)

    def assess(
        self, panel: Panel, metrics: Sequence[Metric], ranking: Metric | None = None
    ) -> Assessment:
        predictions, blend = self.predictions, None
        if predictions.design.estimator not in (None, "oob"):
            blend = Blend(predictions, self.decisions, panel.layout.segment_names)
        final = None
        if predictions.apparent and panel.layout.design is not None:
            final = self.panel(predictions.apparent, panel.layout.segment_names != (None,))
        classes = predictions.target.classes
        return Assessment(panel, self.settings, classes, final, blend, ranking).of(metrics)


def _check_size(predictions: Predictions) -> None:
    classes, segments = len(predictions.target.classes), len(predictions.rows.segments)
    tables = max(segments, 1) * (predictions.design.repeat[-1] + 1)
    if tables * classes**2 > MOST_TABLE_CELLS:
        raise InputError(
            f"{classes:,} classes in {tables:,} repeats and segments pass the limit of "
            f"{MOST_TABLE_CELLS:,} confusion cells. Use fewer --repeats, or a coarser --by."
        )


def _in_order(predictions: Predictions, ranking: tuple[str, ...]) -> tuple[ModelCard, ...]:
    cards = {model: ModelCard(model) for model in predictions.test.outputs}
    cards |= {card.model: card for card in predictions.models}
    rest = sorted((m for m in cards if m not in ranking), key=lambda m: cards[m].error is not None)
    return tuple(cards[model] for model in (*ranking, *rest))


def _by_model(estimates: list[Estimate], place: dict[str, int]) -> tuple[Estimate, ...]:
    return tuple(sorted(estimates, key=lambda each: (each.segment is not None, place[each.model])))


def _by_pair(
    differences: list[Difference], place: dict[str, int], metrics: Sequence[Metric]
) -> tuple[Difference, ...]:
    order = {metric.name: position for position, metric in enumerate(metrics)}

    def key(each: Difference) -> tuple[int, ...]:
        return each.segment is not None, order[each.metric], place[each.model], place[each.versus]

    return tuple(sorted(differences, key=key))


def _training(apparent: Panel, metrics: Sequence[Metric]) -> list[Estimate]:
    return [
        Estimate(
            model,
            metric.name,
            float(apparent.suited_to(metric).value(model, metric)[0]),
            note=_OPTIMISTIC,
        )
        for metric in metrics
        if metric.direction and class_codes(metric, apparent.layout.classes) == [None]
        for model in apparent.models(metric)
    ]


def _class_counts(predictions: Predictions) -> tuple[float, ...]:
    if not predictions.target.classes:
        return ()
    counts = Layout.of(predictions, Entries({})).class_rows[0]
    return tuple((counts[::-1] if predictions.target.positive == 0 else counts).tolist())


def _tested_sizes(predictions: Predictions) -> tuple[int, dict[str, int]]:
    """The rows that were ever held out, in all and in each segment that has some."""
    rows, row = predictions.rows, predictions.test.row
    tested = None if row is None else np.flatnonzero(np.bincount(row))
    count = len(rows.truth if tested is None else tested)
    count = count if rows.copies is None else int(rows.copies.sum())
    segment = pick(rows.segment, tested)
    sizes = [] if segment is None else np.bincount(segment).tolist()
    return count, {name: size for name, size in zip(rows.segments, sizes, strict=False) if size}
