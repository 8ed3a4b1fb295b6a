"""Miscalibration that is both real and large, and a default threshold that suits no purpose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from heldout.analysis.estimation.assessment import Assessment
from heldout.analysis.estimation.panel import Panel
from heldout.analysis.prevalence import restated
from heldout.common.phrases import repeated_option, roughly
from heldout.common.vectors import are_zeros_and_ones
from heldout.metrics import of_probabilities
from heldout.metrics.metric import Metric
from heldout.metrics.registry import find
from heldout.outcomes import Outcome, outcome_of
from heldout.records.predictions import BASELINE
from heldout.records.results import Finding, Miscalibration, Results, Settings

_RATIO, _SLOPE, _ICI = map(find, ("oe_ratio", "calibration_slope", "ici"))
_FALSE_ALARMS = 0.005  # of each check, over all the models
_LARGE_ODDS_RATIO = 1.3  # between the observed share and the mean risk
_LARGE_SLOPE = 1.4  # or its inverse
_LARGE_ICI = 0.1  # as a share of the rarer class
_RARE = 0.2


def with_calibration(results: Results, panel: Panel, metrics: Sequence[Metric]) -> Results:
    """A run that was narrowed to leave out every metric of probabilities is left as it is."""
    outcome = outcome_of(results)
    of_risks = any(metric.needs == "probabilities" for metric in metrics)
    if not of_risks or "decision" not in outcome.curves:
        return results
    verdict = results.verdict
    with_risks = set(panel.models(_RATIO)) - {BASELINE}
    models = [card.model for card in results.models if card.model in with_risks]  # best first
    if results.scheme:  # some learners are known to give poor probabilities, and lose anyway
        models = [model for model in models if model in verdict.ranking[:1]]
    faults = [
        Miscalibration(model, reason)
        for model in models
        if (reason := _Judge(panel, outcome, model, results.settings, len(models)).fault())
    ]
    verdict = replace(verdict, miscalibrated=tuple(faults))
    if _threshold_is_idle(results):
        of_labels = {metric.name for metric in metrics if metric.needs == "labels"}
        kept = verdict.trade_offs if verdict.metric in of_labels else ()
        verdict = replace(verdict, idle_threshold=True, trade_offs=kept)
    return replace(results, verdict=verdict)


@dataclass(frozen=True)
class _Judge:
    panel: Panel
    outcome: Outcome
    model: str
    settings: Settings
    models: int

    def _metric(self, metric: Metric) -> Metric:
        return restated(self.outcome.reported(metric)[0], self.settings.prevalence)

    def _value(self, metric: Metric) -> float:
        return float(self.panel.value(self.model, self._metric(metric))[0])

    def _rules_out(self, metric: Metric, value: float) -> bool:
        """By a strict interval, whichever kind and level the run itself reports."""
        own = Panel(self.panel.layout, {self.model: self.panel.forecasts[self.model]})
        strict = Settings(level=1 - _FALSE_ALARMS / self.models)
        (found,) = Assessment(own, strict, ()).of([self._metric(metric)]).estimates
        return found.low > value or found.high < value

    def fault(self) -> str | None:
        """The plainest way in which the risks are off, as a clause."""
        risks = self.panel.forecasts[self.model]["probabilities"]
        if are_zeros_and_ones(risks):  # these are labels
            return None
        tally = self.panel.ledger(self.model, self._metric(_RATIO), None, "whole").tally()
        observed = tally.mean(of_probabilities.event)[0]
        predicted = tally.mean(of_probabilities.predicted_risk)[0]
        self.panel.release()
        if not 0 < observed < 1:  # one class alone was hardly sampled from a population
            return None
        odds_ratio = observed * (1 - predicted) / (predicted * (1 - observed))
        if max(odds_ratio, 1 / odds_ratio) >= _LARGE_ODDS_RATIO and self._rules_out(_RATIO, 1):
            return f"on average it predicts {_percent(predicted)}, observed {_percent(observed)}"
        large, gap = _LARGE_ICI * min(observed, 1 - observed), self._value(_ICI)
        if not gap >= large:
            return None
        slope, off = self._value(_SLOPE), f"off by {100 * gap:.2g} percentage points on average"
        if (slope < 1 / _LARGE_SLOPE or slope > _LARGE_SLOPE) and self._rules_out(_SLOPE, 1):
            how = "extreme" if slope < 1 else "timid"
            return f"its risks are too {how} (calibration slope {slope:.2f}), and {off}"
        return f"its risks are {off}" if self._rules_out(_ICI, large) else None


def _percent(share: float) -> str:
    margin = 100 * min(share, 1 - share)
    places = 1 - int(np.floor(np.log10(margin))) if margin > 1e-4 else 0
    return f"{100 * share + 1e-12:.{places}f}%"  # a half rounds up, as by hand


def _threshold_is_idle(results: Results) -> bool:
    """Whether 0.5, which nobody chose, hardly ever calls the rarer class for the first model."""
    first = results.verdict.ranking[:1]
    by_default = any(c.model in first and c.how == "default" for c in results.procedure.cuts)
    if results.settings.metrics or not by_default or BASELINE in first:
        return False
    counts = next(np.array(table.counts) for table in results.confusion if table.model in first)
    if (prevalence := results.settings.prevalence) is not None:
        shares = np.where(np.array(results.classes) == results.positive, prevalence, 1 - prevalence)
        counts = counts * (shares / counts.sum(1))[:, None]
    actual, called = counts.sum(1), counts.sum(0)
    rarer = actual.argmin()
    least = 0.5 if actual[rarer] <= _RARE * actual.sum() else 0.1
    return bool(called[rarer] < least * actual[rarer])


def treating_all(panel: Panel, metrics: Sequence[Metric], outcome: Outcome) -> Iterator[Finding]:
    """A net benefit means little without those of the two policies that need no model."""
    for metric in metrics if "decision" in outcome.curves else ():
        if metric.rule == "net_benefit":
            certain = np.ones(len(panel.layout.truth))
            everyone = Panel(panel.layout, {"all": {"probabilities": certain}})
            value = everyone.value("all", metric)[0]
            yield Finding(
                "treat_all",
                f"With no model, the {metric.label} is {roughly(value)} from treating all, and 0 "
                "from treating none. A model is worth using only above both.",
                "note",
            )


def _may_be_complements(results: Results, model: str) -> bool:
    """A weak model's survival probabilities rank backwards, though too faintly to be sure of."""
    is_turned = any(card.complemented for card in results.models if card.model == model)
    if is_turned or not outcome_of(results).has_complements:
        return False
    return any(
        each.value <= 0.5
        for each in results.overall_estimates
        if each.model == model and each.metric in ("c_index", "auc")
    )


def findings(results: Results) -> Iterator[Finding]:
    updated = {card.recalibrates for card in results.models}
    for each in results.verdict.miscalibrated:
        if results.scheme and results.follow_up:
            remedy = "Try curved terms or another learner, or recalibrate them at the horizon."
        elif results.scheme:
            remedy = "Calibrate the learner, as with CalibratedClassifierCV, before you use them."
        elif each.model in updated:
            remedy = "Use its recalibrated risks."
        elif not outcome_of(results).takes_prevalence:
            remedy = "Check that they are risks of this very outcome, or update the model."
            if _may_be_complements(results, each.model):
                lower = repeated_option("--lower", [each.model])
                remedy += f" If they are survival probabilities, pass {lower}."
        else:
            marker = repeated_option("--marker", [each.model])
            remedy = (
                "--recalibrate shows what an update gains. For a case-control sample give "
                f"--prevalence, and for a score that is no risk, {marker}."
            )
        yield Finding(
            "miscalibration",
            f"The risks of {each.model} cannot be taken at face value: {each.reason}. {remedy}",
            model=each.model,
        )
