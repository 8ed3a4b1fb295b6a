"""`--recalibrate`: each model again, with the intercept and slope of its log odds updated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from heldout.analysis.estimation.layout import Layout
from heldout.analysis.thresholds.picking import PARTS, deal_parts
from heldout.common.errors import InputError
from heldout.common.vectors import Bools, Floats
from heldout.metrics.metric import Metric
from heldout.metrics.registry import find
from heldout.outcomes import outcome_of
from heldout.outcomes.outcome import Forecasts
from heldout.records.predictions import Output, Predictions
from heldout.records.results import Finding, ModelCard, Settings
from heldout.tallies.calibration_line import SlopeLedger, log_odds
from heldout.tallies.pools import Pools
from heldout.tallies.restating import at_prevalence
from heldout.tallies.sample import Sample

_SLOPE = find("calibration_slope")


@np.errstate(all="ignore")
def with_recalibrated(predictions: Predictions, settings: Settings) -> Predictions:
    """Each part of the rows gets the update that the other parts give, so none is flattered."""
    outputs = dict(predictions.test.outputs)
    risks = {model: each.scores for model, each in outputs.items() if each.is_probability}
    _check(predictions, bool(risks))
    layout = Layout.of(predictions, predictions.test)
    cards, findings = list(predictions.models), list(predictions.findings)
    seeds = dict(predictions.design.seeds)
    for model, risk in risks.items():
        assert risk is not None
        name = f"{model} (recalibrated)"
        if name in outputs:
            raise InputError(f"--recalibrate would add {name!r}, which is there. Rename that.")
        odds, part = log_odds(risk), deal_parts(layout, risk, settings.seed)
        sample = layout.sample(special.expit(odds))
        lines = np.array([_line(sample, part != each, settings) for each in range(PARTS + 1)])
        if not np.isfinite(lines).all():
            raise InputError(
                f"{model!r} cannot be recalibrated: on all the rows, or with a tenth left out, "
                f"{_SLOPE.undefined}."
            )
        if lines[PARTS, 1] <= 0:
            raise InputError(
                f"{model!r} cannot be recalibrated: its risks do not rise with the outcome. "
                "Check that they are those of the positive class."
            )
        updated = special.expit(lines[part, 0] + lines[part, 1] * odds)
        outputs[name] = Output(updated, is_probability=True)
        if model in seeds:
            seeds[name] = seeds[model]
        intercept, slope = lines[PARTS]  # no part has this number, so it is the fit on all rows
        update = f"logit(new risk) = {intercept:.4f} + {slope:.4f} × logit({model})"
        cards.append(ModelCard(name, text=update, recalibrates=model))
        message = (
            f"The new intercept and slope of {model}: {update}. The figures of {name} "
            f"score each of {PARTS} parts of the rows by the update that the other parts give."
        )
        findings.append(Finding("updated_model", message, "note"))
    test = replace(predictions.test, outputs=outputs)
    design = replace(predictions.design, seeds=seeds)
    return replace(
        predictions, test=test, design=design, models=tuple(cards), findings=tuple(findings)
    )


def ranking_metrics(predictions: Predictions, metrics: Sequence[Metric]) -> list[Metric]:
    """An update keeps the order of the risks, so it is the Brier score that can show its gain."""
    updated = any(card.recalibrates for card in predictions.models)
    all_risks = all(output.is_probability for output in predictions.test.outputs.values())
    return [metric for metric in metrics if updated and all_risks and metric.name == "brier"]


def in_original_order(
    forecasts: dict[str, Forecasts], cards: Sequence[ModelCard]
) -> dict[str, Forecasts]:
    """An update ranks rows as its original does. Pooling the parts' fits would blur that."""
    updates: dict[str, Forecasts] = {
        card.model: {**forecasts[card.model], "scores": forecasts[card.recalibrates]["scores"]}
        for card in cards
        if card.recalibrates
    }
    return forecasts | updates


def _check(predictions: Predictions, has_risks: bool) -> None:
    outcome = outcome_of(predictions.target)
    if not outcome.takes_threshold:
        raise outcome.needs_two_classes("--recalibrate")
    if not has_risks:
        raise InputError("--recalibrate needs probabilities. Name them with --score or --percent.")
    if predictions.rows.copies is not None:
        raise InputError("--recalibrate leaves rows out in turn, so it needs a row for each case.")


def _line(sample: Sample, used: Bools, settings: Settings) -> Floats:
    weight = None if sample.weight is None else sample.weight[used]
    truth = sample.truth[used]
    if not len(truth):
        return np.full(2, np.nan)
    sample = Sample(truth, sample.prediction[used], 2, Pools.single(len(truth)), weight)
    if settings.prevalence is not None:
        sample = at_prevalence(sample, settings.prevalence)
    return SlopeLedger(sample).line[:, 0]
