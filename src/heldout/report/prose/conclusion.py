"""The verdict in plain words."""

from math import isnan

from heldout.common.class_columns import PLACEHOLDER
from heldout.records.predictions import BASELINE
from heldout.records.results import Estimate, Results
from heldout.report import digits, lookup
from heldout.report.prose import added_value, centres, gating, risks, rivals
from heldout.report.prose.wording import as_subject, interval_name, label, size
from heldout.report.sections import drift
from heldout.report.text import listed

_GRADES = ("very good", "reasonable", "poor", "chance-level")
_IN_DOUBT = "In doubt: these figures are probably not what new data will give."


def sentences(results: Results) -> list[str]:
    """The whole verdict as sentences. The first can stand alone as a headline."""
    return [*doubts(results), *filter(None, [gating.headline(results)]), *on_models(results)]


def on_models(results: Results) -> list[str]:
    """What follows the doubts and the gate."""
    return [
        *_of_figures(results),
        *added_value.in_verdict(results),
        *centres.in_verdict(results),
        *drift.latest(results),
        *risks.miscalibration(results),
        *risks.choosing_a_threshold(results),
    ]


def doubts(results: Results) -> list[str]:
    """A headline and then each doubt, or nothing when there is none."""
    return [_IN_DOUBT, *(doubt.message for doubt in results.doubts)] if results.doubts else []


def _of_figures(results: Results) -> list[str]:
    ranking = results.verdict.ranking
    if not ranking:
        metric = label(results, results.verdict.metric)
        return [f"No model can be ranked, because {metric} is undefined for every one."]
    first, verdict = ranking[0], results.verdict
    if len(ranking) == 1 and not verdict.baseline_judged_by:
        # The pattern of its columns is no name to read out.
        subject = as_subject("model" if PLACEHOLDER in first else first)
        return [f"{subject} has {_score(results, first)}.", *_in_plain_terms(results, first)]
    place = "shares first place" if _is_tied(results) else "ranks first"
    if not _was_tested(results):
        untested = "The differences were not tested, so this order may be chance."
        return [f"{first} {place}, with {_score(results, first)}.", untested]
    if verdict.winner is None:
        return _no_winner(results, first)
    rows = " on the validation rows" if results.validation else ""
    return [
        f"{first} {place}{rows}, with {_score(results, first)}.",
        *rivals.beaten(results),
        *rivals.baseline_stand_in(results),
        *rivals.not_simply_beaten(results),
        *_smallest(results),
        *_expected(results, first),
    ]


def _in_plain_terms(results: Results, model: str) -> list[str]:
    estimates = lookup.overall(results.estimates)
    if results.verdict.idle_threshold:
        found = (estimates.get((model, metric)) for metric in ("oe_ratio", "calibration_slope"))
        quoted = [_quoted(results, each) for each in found if each and not isnan(each.value)]
        return [f"It has {listed(quoted)}, where 1 is ideal."] if quoted else []
    rates = [estimates.get((model, metric)) for metric in ("sensitivity", "specificity")]
    shares = [digits.percent(rate.value) for rate in rates if rate and not isnan(rate.value)]
    if len(shares) < len(rates):
        return []
    return [f"It finds {shares[0]} of the positives and clears {shares[1]} of the negatives."]


def _is_tied(results: Results) -> bool:
    estimates, ranked = lookup.ranked_estimates(results), results.verdict
    first = estimates[ranked.ranking[0], ranked.metric].value
    return any(estimates[model, ranked.metric].value == first for model in ranked.undecided)


def _was_tested(results: Results) -> bool:
    verdict = results.verdict
    pairs = [*lookup.overall_differences(results, verdict.metric), *verdict.against_baseline]
    return any(not isnan(d.p) for d in pairs) or bool(verdict.beats)


def _quoted(results: Results, estimate: Estimate, *, remark: str = "") -> str:
    """`AUC 0.91 (95% CI 0.87–0.94)`."""
    value, interval = digits.value_and_interval(estimate)
    name = f"{'approximate ' * estimate.approximate}{interval_name(results)}"
    aside = "; ".join(filter(None, [interval and f"{name} {interval}", remark]))
    metric = label(results, estimate.metric)
    apart = " of" * metric.rpartition(" ")[2][:1].isdigit()  # as in "net benefit at 0.1 of 0.05"
    return f"{metric}{apart} {value}" + (f" ({aside})" if aside else "")


def _score(results: Results, model: str) -> str:
    estimate = lookup.ranked_estimates(results)[model, results.verdict.metric]
    reading: str | None = results.verdict.reading if model != BASELINE else None
    if reading in _GRADES:
        reading = f"{reading} discrimination"
    if reading and not results.metrics[results.verdict.metric].graded:
        reading = f"by AUC, {reading}"
    return _quoted(results, estimate, remark=reading or "")


def _no_winner(results: Results, first: str) -> list[str]:
    # Among given predictions, the baseline is whatever the user calls so.
    which = ", which ignores the features" * bool(results.scheme)
    headline = f"No model is shown to beat the baseline{which}."
    if first == BASELINE:
        sentences = [headline, f"The baseline itself ranks first, with {_score(results, first)}."]
    else:
        estimate = lookup.ranked_estimates(results)[first, results.verdict.metric]
        gaps = results.verdict.against_baseline
        if steadier := [gap.model for gap in gaps if gap.verdict == "better"]:
            headline = f"The baseline is beaten by {listed(steadier)}, but not clearly by {first}."
        elif any(d.model == first and d.p < d.p_adjusted for d in filter(rivals.unconfirmed, gaps)):
            headline = "No model is shown to beat the baseline, allowing for how many were tried."
        sentences = [headline, f"{first} has the best score, {_quoted(results, estimate)}."]
    return [
        *sentences,
        *(rivals.beaten(results) if first == BASELINE else ()),
        *rivals.baseline_stand_in(results),
        *rivals.not_simply_beaten(results),
        *_tested(results, first),
    ]


def _smallest(results: Results) -> list[str]:
    smallest = results.verdict.smallest
    if smallest is None or not results.verdict.undecided:
        return []
    amount = next(size(card) for card in results.models if card.model == smallest)
    metric = f" in {label(results, results.verdict.metric)}" * bool(results.verdict.trade_offs)
    return [
        f"The smallest model that cannot be told from the best{metric} is {smallest} ({amount})."
    ]


def _tested(results: Results, first: str) -> list[str]:
    estimate = lookup.overall(results.estimates).get((first, results.verdict.metric))
    if not results.validation or estimate is None:
        return []
    quoted = _quoted(results, estimate)
    return [f"On the test rows, which had no part in the choice, {first} has {quoted}."]


def _expected(results: Results, first: str) -> list[str]:
    expected = results.verdict.expected
    if results.validation or expected is None or isnan(expected.value):
        return _tested(results, first)
    return [
        f"Allowing for having picked the best, expect {_quoted(results, expected)} on new data."
    ]
