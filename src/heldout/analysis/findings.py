"""What the results give cause to look at."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from heldout.analysis.estimation.assessment import interval_in_force
from heldout.analysis.estimation.notes import CLIPPED
from heldout.analysis.estimation.panel import Panel
from heldout.analysis.thresholds.picking import PARTS
from heldout.analysis.thresholds.units import lower_markers
from heldout.common.labels import MOST_CLASSES_IN_FULL
from heldout.common.phrases import every_digit, first_few, repeated_option, roughly, where
from heldout.metrics.metric import Metric
from heldout.metrics.registry import ACCURACY, AUC
from heldout.outcomes import outcome_of
from heldout.records.predictions import BASELINE, Design
from heldout.records.results import Estimate, Finding, Results
from heldout.records.thresholds import ThresholdRule


def of_results(results: Results, tested: Panel) -> Iterator[Finding]:
    yield from _no_better_than_guessing(results, tested)
    yield from _reversed_segments(results)
    if len(results.classes) > MOST_CLASSES_IN_FULL and not results.settings.metrics:
        yield Finding(
            "many_classes",
            f"Of more than {MOST_CLASSES_IN_FULL} classes, each gets only its main metrics. Name "
            "any other, such as calibration_error, with --metric.",
            "note",
        )
    clipped = [each.model for each in results.overall_estimates if CLIPPED in (each.note or "")]
    # Among learners, trees always set this off; the note beside the value is then enough.
    if clipped and (results.settings.metrics or not results.scheme):
        yield Finding(
            "log_loss_clipped",
            f"Log loss is clipped at 2^-52 for {first_few(clipped)}, which gave some true classes "
            "a probability of 0. Compare probabilities by the Brier score instead.",
            "note",
        )


def of_direction(results: Results, estimates: Sequence[Estimate]) -> Iterator[Finding]:
    for each in estimates:
        upper = each.value + 0.2 if math.isnan(each.high) else each.high
        if each.metric == AUC.name and upper < 0.5:
            positive = each.class_ or results.positive
            yield Finding(
                "auc_below_chance",
                f"{each.model} has an AUC of {each.value:.2f}, clearly under 0.5: higher scores go "
                f"with not being {positive!r}. It is reported as it is, not flipped. "
                + _if_backwards(results, each.model),
                model=each.model if each.class_ is None else None,
            )


def _if_backwards(results: Results, model: str) -> str:
    if any(card.model == model and card.complemented for card in results.models):
        return "One minus it was taken for --lower, so pass it as --score."
    if model in lower_markers(results.models):
        return "Its sign was reversed for --lower, so leave that out."
    advice = None if results.scheme else outcome_of(results).if_backwards(model)
    return advice or "Check --positive and the direction of the score."


def _no_better_than_guessing(results: Results, panel: Panel) -> Iterator[Finding]:
    """Only where accuracy is shown, and no threshold gave it up for something else."""
    if not (results.settings.metrics or ACCURACY.name in outcome_of(results).headline_metrics):
        return
    done, sizes = results.procedure, panel.layout.class_mass[0]
    chosen = {
        cut.model
        for cut in done.cuts
        if cut.how in ("given", "rule")
        or (cut.how == "own" and "probabilities" in panel.forecasts.get(cut.model, ()))
    }
    shown = {e.model: e for e in results.overall_estimates if e.metric == ACCURACY.name}
    tables = [t for t in results.confusion if t.model in shown and t.model != BASELINE]
    if all(table.model in chosen for table in tables) or np.count_nonzero(sizes) < 2:
        return
    shares = np.sum(tables[0].counts, 1) / np.sum(tables[0].counts)
    if done.prevalence is None:
        beaten = any(table.no_information_p < 0.05 for table in tables)
    else:
        positive = np.array(results.classes) == results.positive
        shares = np.where(positive, done.prevalence, 1 - done.prevalence)
        sure = (np.fmin(shown[t.model].low, shown[t.model].value) for t in tables)
        beaten = max(sure) > shares.max()
    if beaten:
        return
    best = max((t for t in tables if t.model not in chosen), key=lambda t: shown[t.model].value)
    name, value = "accuracy", shown[best.model].value
    if done.estimator and done.prevalence is None:
        name, value = "out-of-bag accuracy", np.trace(best.counts) / np.sum(best.counts)
    remedy = ", or choose a --threshold that suits the costs" * outcome_of(results).takes_threshold
    yield Finding(
        "no_better_than_guessing",
        f"The {name} of {best.model} ({value:.3f}) is not shown to beat always guessing the "
        f"largest class, {results.classes[shares.argmax()]!r} ({shares.max():.3f}). Judge by AUC "
        f"or balanced accuracy{remedy}.",
    )


def _reversed_segments(results: Results) -> Iterator[Finding]:
    verdict = results.verdict
    losses: dict[str, list[str]] = {}
    for each in results.differences:
        lost = each.verdict == "worse" and each.metric == verdict.metric
        if lost and each.segment is not None and (each.model,) == verdict.ranking[:1]:
            gap = "+" * (each.value > 0) + roughly(each.value)
            losses.setdefault(each.versus, []).append(f"{each.segment} ({gap})")
    for rival, segments in losses.items():
        yield Finding(
            "segment_reversal",
            f"{verdict.ranking[0]} ranks first overall, but its "
            f"{results.metrics[verdict.metric].label} is clearly worse than that of {rival} "
            f"{where(results.by_columns, first_few(segments))}. Check whether those rows matter "
            "before you rely on it.",
        )


def of_ranking(wanted: Metric, ranked_by: Metric, panel: Panel) -> Iterator[Finding]:
    """Where another metric than the first choice, or an average of it, ranks the models."""
    if (
        len(panel.forecasts) > 1
        and panel.models(wanted)
        and ranked_by.declared.name != wanted.declared.name
    ):
        yield Finding(
            "ranking_metric",
            f"The models are ranked by {ranked_by.label}, for {wanted.label} cannot rank them all "
            "here.",
            "note",
        )


def of_choices(results: Results, panel: Panel) -> Iterator[Finding]:
    """Where the analysis chose for the user, or could not do as asked."""
    settings = results.settings
    if interval_in_force(settings.interval, panel) != settings.interval:
        yield Finding(
            "interval_kept",
            f"--interval {settings.interval} would not allow for the groups, weights or splits of "
            "this run, so the default intervals are given.",
            "note",
        )
    markers = [
        m
        for m, forecasts in panel.forecasts.items()
        if "scores" in forecasts and "labels" not in forecasts
    ]
    if markers:
        yield Finding(
            "marker",
            f"Not probabilities, so ranking metrics only: {first_few(markers)}. Give --threshold "
            "for sensitivity, specificity and the rest." + _percent_hint(markers, results, panel),
            "note",
        )
    for threshold in settings.thresholds:
        if isinstance(threshold, ThresholdRule):
            yield from _of_threshold_rule(threshold.given, results)
        elif not 0 <= threshold.value <= 1:
            models = [m for m in panel.forecasts if settings.threshold_for(m) == threshold]
            yield from _of_threshold_out_of_range(threshold.value, models, panel)


def _percent_hint(markers: Sequence[str], results: Results, panel: Panel) -> str:
    """For a marker that would be about right on average as a risk in percent."""
    scores = {model: panel.forecasts[model]["scores"] for model in markers}
    mass = panel.layout.class_mass[0]
    fitting = [
        model
        for model, s in scores.items()
        if s.min() >= 0 and 1 < s.max() <= 100 and 0.5 < s.mean() / 100 * mass.sum() / mass[-1] < 2
    ]
    given = fitting and outcome_of(results).has_one_risk and panel.layout.design is None
    return (
        f" For risks in percent, give {repeated_option('--percent', fitting[:1])}." if given else ""
    )


def _of_threshold_out_of_range(
    threshold: float, models: Sequence[str], panel: Panel
) -> Iterator[Finding]:
    if bounded := [model for model in models if "probabilities" in panel.forecasts[model]]:
        share = threshold / 100 if 1 < threshold < 100 else 0.5
        yield Finding(
            "threshold_out_of_range",
            f"The scores of {first_few(bounded)} are read as risks from 0 to 1, so --threshold "
            f"{every_digit(threshold)} puts every row in one class. Write a percentage as a "
            f"share, such as {share:.10g}.",
        )


def of_design(design: Design) -> Iterator[Finding]:
    if design.kind in ("holdout", "train-validate-test") and len(design.repeat) == 1:
        yield Finding(
            "single_split",
            "The intervals are those of the models fitted on the training rows. Refitted on all "
            "rows, an unstable learner such as a tree can fall outside them; --scheme cv allows "
            "for that.",
            "note",
        )


def _of_threshold_rule(rule: str, results: Results) -> Iterator[Finding]:
    learnt = {
        cut.model: cut.threshold
        for cut in results.procedure.cuts
        if cut.rule == rule and cut.threshold is not None and cut.model != BASELINE
    }
    picked = [
        f"{every_digit(cut)} for {name}" for name, cut in learnt.items() if math.isfinite(cut)
    ]
    if picked:
        how = (
            "It is picked on the validation rows."
            if results.validation
            else f"The figures score each of {PARTS} parts of the rows at the threshold that the "
            "other parts pick, so they are not flattered by the choice."
        )
        yield Finding("threshold", f"The rule {rule} picks {', '.join(picked)}. {how}", "note")
    if unmet := [model for model, cut in learnt.items() if math.isinf(cut)]:
        yield Finding(
            "threshold_unmet",
            f"Under the rule {rule}, no threshold of {first_few(unmet)} does better than calling "
            "every row negative, or meets the bound. Relax the rule.",
        )
