"""From predictions to results."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis import (
    baseline,
    calibration,
    counting,
    findings,
    many_models,
    procedure,
    recalibration,
    segments,
    training_gap,
    verdict,
)
from heldout.analysis.confusion_tables import confusion_tables
from heldout.analysis.estimation.assessment import Assessment
from heldout.analysis.estimation.bootstrap_estimators import Blend
from heldout.analysis.estimation.layout import Layout
from heldout.analysis.estimation.panel import Panel, class_codes
from heldout.analysis.leaderboard import rank_ranges
from heldout.analysis.metric_selection import choose_metrics, choose_ranking
from heldout.analysis.ordering import by_model, by_pair, ranked_cards
from heldout.analysis.own_metrics import ready
from heldout.analysis.ranges import likelihood_ratios
from heldout.analysis.spellings import stray_spellings
from heldout.analysis.thresholds.cuts import cuts
from heldout.analysis.thresholds.decisions import Decisions
from heldout.analysis.thresholds.units import with_own_thresholds
from heldout.analysis.validation import check_applicable, check_settings, metrics_named
from heldout.metrics.metric import Metric
from heldout.metrics.registry import AUC
from heldout.outcomes import outcome_of
from heldout.records.predictions import Entries, Predictions, Segments
from heldout.records.results import Difference, Estimate, Finding, Heterogeneity, Results, Settings

_GRAVEST_FIRST = ("doubt", "warning", "note")
_VALIDATED = "On the validation rows."
_OPTIMISTIC = "On the training rows, so optimistic."


@np.errstate(all="ignore")  # an undefined value is NaN by design, and gets a note
def analyse(
    predictions: Predictions,
    settings: Settings,
    asked: Sequence[Metric] | None = None,
    paired: Sequence[str] = (),
) -> Results:
    """`asked` holds the metrics that `settings` names. Without it they must be built-in ones.

    Segments too crowded to list all their pairs list the first model's, and those of `paired`.
    """
    target, rows, outcome = predictions.target, predictions.rows, outcome_of(predictions.target)
    asked = _checked(predictions, settings, metrics_named(settings) if asked is None else asked)
    roles = _Roles(predictions, settings)
    judged = predictions.validation or predictions.test
    panel = roles.panel(judged)
    metrics, preferred, ranked_by = roles.metrics(asked, panel)
    if many_models.crowds_pairs(predictions) and not asked:
        metrics = many_models.sparing_pairs(metrics, ranked_by)

    overall = roles.assess(panel, metrics, None if predictions.validation else ranked_by)
    unfair = baseline.unfair_metrics(panel, metrics, settings)
    stand_in = roles.stand_in(panel) if ranked_by.name in unfair else None
    given = predictions.design.kind == "given"
    ranking = verdict.rank(overall.estimates, ranked_by, fair=stand_in is None, given=given)
    in_segments = metrics if asked else many_models.of_segments(predictions, metrics, ranked_by)
    only_of = {*ranking[:1], *paired} if many_models.crowds_segments(predictions) else None
    estimates, differences, across = roles.with_segments(
        overall, judged, in_segments, ranking, only_of
    )
    differences = baseline.without_claims(differences, unfair, settings.interval)
    validation: list[Estimate] = []
    tested = panel
    if predictions.validation:
        validation, chosen = estimates, ranking[:1]
        differences = [replace(d, note=f"{_VALIDATED} {d.note or ''}".strip()) for d in differences]
        tested = roles.panel(predictions.test, only=chosen)
        chosen_one = roles.assess(tested, metrics)
        estimates, _, across = roles.with_segments(
            chosen_one, predictions.test, in_segments, chosen
        )

    models = ranked_cards(predictions, ranking)
    place = {card.model: position for position, card in enumerate(models)}
    differences = [d if place[d.model] < place[d.versus] else d.reversed() for d in differences]
    apparent = roles.panel(predictions.apparent) if predictions.apparent else None
    confusion = confusion_tables(tested, roles.decisions.thresholds, outcome)
    if settings.prevalence is not None:  # the test against guessing is of the rows as sampled
        confusion = (replace(table, no_information_p=np.nan) for table in confusion)
    held_out = counting.tested(predictions)
    class_counts = counting.class_counts(predictions)
    results = Results(
        source=predictions.source,
        target=target.name,
        task=target.task,
        n=counting.row_count(rows),
        classes=target.classes,
        class_counts=class_counts,
        positive=target.positive_class,
        lower=target.lower,
        matched=target.matched,
        scheme=predictions.design.description,
        settings=settings,
        metrics={metric.name: metric.info for metric in metrics},
        estimates=tuple(estimates),
        differences=by_pair(differences, place, metrics),
        verdict=verdict.decide(
            ranked_by,
            metrics,
            ranking,
            differences,
            overall.estimates,
            models,
            overall.expected,
            settings,
            stand_in,
        ),
        models=models,
        confusion=tuple(sorted(confusion, key=lambda table: place[table.model])),
        training=tuple(by_model(_training(apparent, metrics), place)) if apparent else (),
        validation=tuple(validation),
        group=rows.group_name,
        groups=None if rows.group is None else int(rows.group.max()) + 1,
        weight=rows.weight_name,
        follow_up=outcome.followed(rows),
        by=", ".join(by.name for by in rows.by) or None,
        by_columns=tuple(by.name for by in rows.by),
        segments=counting.segment_sizes(rows, held_out),
        segment_events=segments.event_counts(predictions, held_out),
        heterogeneity=tuple(sorted(across, key=lambda one: place[one.model])),
        added_value=predictions.added_value,
        tested_rows=counting.row_count(rows, held_out),
        tested_class_counts=class_counts
        if held_out is None
        else counting.class_counts(predictions, held_out),
    )
    results = replace(results, ranks=rank_ranges(results.verdict, overall.estimates, differences))
    done = procedure.record(results, predictions, overall, metrics, tuple(cuts(roles.decisions)))
    results = replace(results, procedure=done, ranges=tuple(likelihood_ratios(results, tested)))
    results = calibration.with_calibration(with_own_thresholds(results), tested, metrics)
    found = [
        *predictions.findings,
        *findings.of_direction(results, roles.backward_aucs(tested, results)),
        *calibration.findings(results),
        *calibration.treating_all(tested, metrics, outcome),
        *findings.of_results(results, tested),
        *segments.findings(results),
        *stray_spellings(predictions.rows),
        *(roles.of_training_gap(panel, apparent) if apparent else ()),
        *many_models.findings(predictions, metrics, in_segments),
        *findings.of_design(predictions.design),
        *findings.of_ranking(preferred, ranked_by, panel),
        *findings.of_choices(results, panel),
    ]
    return _with_findings(results, found)


def _checked(
    predictions: Predictions, settings: Settings, asked: Sequence[Metric]
) -> Sequence[Metric]:
    """The metrics asked for, ready to use, unless something must be refused."""
    check_settings(settings)
    check_applicable(settings, predictions.target, asked)
    counting.check_size(predictions)
    many_models.check_size(predictions)
    return ready(asked, predictions.target, predictions.rows)


def _with_findings(results: Results, found: Sequence[Finding]) -> Results:
    found = sorted(found, key=lambda finding: _GRAVEST_FIRST.index(finding.severity))
    results = replace(results, findings=tuple(found))
    if results.doubts:  # nothing can be promised of new data
        return replace(results, verdict=replace(results.verdict, expected=None))
    return results


class _Roles:
    """Panels and assessments of the entries in each role."""

    def __init__(self, predictions: Predictions, settings: Settings) -> None:
        self.predictions, self.settings = predictions, settings
        self.decisions = Decisions(predictions, settings)

    def panel(
        self, entries: Entries, by: Segments | None = None, only: Sequence[str] | None = None
    ) -> Panel:
        forecasts = self.decisions.forecasts(entries)
        forecasts = recalibration.in_original_order(forecasts, self.predictions.models)
        kept = forecasts if only is None else {model: forecasts[model] for model in only}
        predictions = self.predictions if by is None else segments.within(self.predictions, by)
        return Panel(Layout.of(predictions, entries, by), kept)

    def metrics(self, asked: Sequence[Metric], panel: Panel) -> tuple[list[Metric], Metric, Metric]:
        """Those to report, the first choice to rank by, and the one that can rank."""
        predictions, outcome = self.predictions, outcome_of(self.predictions.target)
        metrics = choose_metrics(asked, self.settings, predictions, panel)
        preferred = metrics if asked else recalibration.ranking_metrics(predictions, metrics)
        ranked_by = choose_ranking(preferred, self.settings, outcome, panel)
        if ranked_by.name not in [metric.name for metric in metrics]:
            metrics.append(ranked_by)
        return metrics, (asked or preferred or outcome.ranking_metrics)[0], ranked_by

    def blend(self, panel: Panel) -> Blend | None:
        if not self.predictions.design.is_blended:
            return None
        return Blend(self.predictions, self.decisions, panel.layout)

    def with_segments(
        self,
        overall: Assessment,
        entries: Entries,
        metrics: Sequence[Metric],
        ranking: Sequence[str],
        only_of: Collection[str] | None = None,
    ) -> tuple[list[Estimate], list[Difference], list[Heterogeneity]]:
        """An assessment's figures and then, under `--by`, those of its models in each segment."""
        across: list[Heterogeneity] = []
        models = list(dict.fromkeys([*ranking, *overall.panel.forecasts]))
        estimates, differences = by_model(overall.estimates, models), list(overall.differences)
        for by in self.predictions.rows.by:
            segmented = self.assess(self.panel(entries, by, models), metrics, only_of=only_of)
            estimates += segmented.estimates
            differences += segmented.differences
            unseen = segments.are_unseen(self.predictions, by)
            across += [replace(one, unseen=unseen) for one in segmented.across]
        return estimates, differences, across

    def assess(
        self,
        panel: Panel,
        metrics: Sequence[Metric],
        ranking: Metric | None = None,
        only_of: Collection[str] | None = None,
    ) -> Assessment:
        predictions, blend = self.predictions, self.blend(panel)
        final = None
        if predictions.apparent and panel.layout.design is not None:
            final = self.panel(predictions.apparent, panel.layout.by)
        classes = predictions.target.classes
        return Assessment(panel, self.settings, classes, final, blend, ranking, only_of).of(metrics)

    def stand_in(self, panel: Panel) -> tuple[Metric, list[Difference]] | None:
        """The metric that can judge the baseline, with its differences."""
        if len(panel.models(baseline.FAIR_METRIC)) < 2:
            return None
        (metric,) = choose_metrics([baseline.FAIR_METRIC], self.settings, self.predictions, panel)
        return metric, self.assess(panel, [metric]).differences

    def backward_aucs(self, panel: Panel, results: Results) -> Sequence[Estimate]:
        """Estimates that include every AUC under 0.5, whether or not AUC is reported."""
        if AUC.name in results.metrics:
            return results.overall_estimates
        codes = class_codes(AUC, panel.layout.classes)
        forecasts = {}
        # A C-index that is clearly above chance tells the direction as well, and spares a ranking.
        upright = {
            e.model for e in results.overall_estimates if e.metric == "c_index" and e.low > 0.5
        }
        for model in panel.models(AUC):
            if model not in upright and any(
                panel.value(model, AUC, code)[0] < 0.5 for code in codes
            ):
                forecasts[model] = panel.forecasts[model]
            panel.release()
        return self.assess(Panel(panel.layout, forecasts), [AUC]).estimates if forecasts else ()

    def of_training_gap(self, panel: Panel, apparent: Panel) -> Iterator[Finding]:
        predictions, blend = self.predictions, self.blend(panel)
        outcome, prevalence = outcome_of(predictions.target), self.settings.prevalence
        for gap in training_gap.gaps(panel, apparent, outcome, prevalence):
            yield from training_gap.overfitting(gap, out_of_bag=blend is not None)
            if blend is not None:
                yield from training_gap.memorising(gap, panel, blend)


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
