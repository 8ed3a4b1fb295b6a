"""What was done and what it showed, in plain words."""

from math import isfinite, isnan

from heldout.predictions import BASELINE
from heldout.report import digits, lookup
from heldout.report.text import listed, sentence
from heldout.results import ConfusionTable, Difference, Estimate, ModelCard, Requirement, Results

_NAMELESS_TARGETS = {"", "truth", "y", "y_true", "target", "label", "class", "obs", "condition"}
_NAMELESS_MODELS = {BASELINE, "model", "test"}


def title(results: Results) -> str:
    nameless = results.target.lower() in _NAMELESS_TARGETS
    return "Evaluation report" if nameless else f"Predicting {results.target}"


def header(results: Results) -> list[str]:
    """The facts of the run, each a short phrase."""
    facts = [results.source, f"{results.n:,} rows", _target(results), results.scheme]
    if results.group is not None:
        groups = f" ({results.groups:,} groups)" if results.groups else ""
        facts.append(f"grouped by {results.group}{groups}")
    if results.weight is not None:
        facts.append(f"weighted by {results.weight}")
    if results.settings.prevalence is not None:
        facts.append(f"restated for a prevalence of {digits.level(results.settings.prevalence)}")
    return [fact for fact in facts if fact]


def _target(results: Results) -> str:
    name = f"{results.target}: " if results.target else ""
    if results.task == "regression":
        return f"{name}regression"
    if (share := lookup.positive_share(results)) is None:
        return f"{name}{len(results.classes):,} classes"
    against = "".join(f" against {c}" for c in results.classes if c != results.positive)
    role = "" if results.positive == "positive" else "positive, "
    return f"{name}{results.positive} ({role}{digits.percent(share)}){against}"


def interval_name(results: Results) -> str:
    return f"{digits.level(results.settings.level)} CI"


def segment_name(results: Results) -> str:
    """Segments that were given as a bare vector have only the argument's name."""
    return results.by if results.by and results.by != "by" else "segment"


def label(results: Results, metric: str) -> str:
    return results.metrics[metric].label if metric in results.metrics else metric


def size(card: ModelCard) -> str:
    if card.size is None or not isfinite(card.size):
        return ""
    amount = f"{card.size:,.0f}"
    unit: str = card.size_unit or ""
    if amount == "1":
        unit = {"leaves": "leaf"}.get(unit, unit.removesuffix("s"))
    return f"{amount} {unit}".rstrip()


def verdict(results: Results) -> list[str]:
    """The verdict as sentences. The first can stand alone as a headline."""
    ranking = results.verdict.ranking
    if not ranking:
        metric = label(results, results.verdict.metric)
        return [f"No model can be ranked, because {metric} is undefined for every one."]
    first = ranking[0]
    if len(ranking) == 1:
        subject = f"The {first}" if first in _NAMELESS_MODELS else first
        return [f"{subject} has {_score(results, first)}.", *_in_plain_terms(results, first)]
    place = "shares first place" if _is_tied(results) else "ranks first"
    if not _was_tested(results):
        untested = "The differences were not tested, so this order may be chance."
        return [f"{first} {place}, with {_score(results, first)}.", untested]
    if lookup.winner(results) is None:
        return _no_winner(results, first)
    rows = " on the validation rows" if results.validation else ""
    sentences = [f"{first} {place}{rows}, with {_score(results, first)}."]
    if results.verdict.beats:
        sentences.append(f"It beats {listed(map(in_prose, results.verdict.beats))}.")
    return sentences + _undecided(results, first) + _smallest(results) + _expected(results, first)


def _in_plain_terms(results: Results, model: str) -> list[str]:
    estimates = lookup.overall(results.estimates)
    rates = [estimates.get((model, metric)) for metric in ("sensitivity", "specificity")]
    shares = [digits.percent(rate.value) for rate in rates if rate and not isnan(rate.value)]
    if len(shares) < len(rates):
        return []
    return [f"It finds {shares[0]} of the positives and clears {shares[1]} of the negatives."]


def _is_tied(results: Results) -> bool:
    estimates, ranked = lookup.overall(lookup.ranked_estimates(results)), results.verdict
    return len({estimates[model, ranked.metric].value for model in ranked.ranking[:2]}) == 1


def _was_tested(results: Results) -> bool:
    tested = any(not isnan(d.p) for d in lookup.ranking_differences(results))
    return tested or bool(results.verdict.beats)


def in_prose(model: str) -> str:
    return f"the {model}" if model in _NAMELESS_MODELS else model


def _quoted(results: Results, estimate: Estimate, *, remark: str = "") -> str:
    """`AUC 0.91 (95% CI 0.87–0.94)`."""
    places = lookup.places(results, estimate.metric)
    value, interval = digits.value_and_interval(estimate, places)
    name = f"{'approximate ' * estimate.approximate}{interval_name(results)}"
    aside = "; ".join(filter(None, [interval and f"{name} {interval}", remark]))
    return f"{label(results, estimate.metric)} {value}" + (f" ({aside})" if aside else "")


def _score(results: Results, model: str) -> str:
    estimate = lookup.overall(lookup.ranked_estimates(results))[model, results.verdict.metric]
    reading = results.verdict.reading if model != BASELINE else None
    if reading and " than " not in reading:
        reading += " discrimination"
    if reading and results.verdict.metric != "auc":
        reading = f"by AUC, {reading}"
    return _quoted(results, estimate, remark=reading or "")


def _no_winner(results: Results, first: str) -> list[str]:
    headline = "No model is shown to beat the baseline, which ignores the features."
    if first == BASELINE:
        sentences = [headline, f"The baseline itself ranks first, with {_score(results, first)}."]
        if results.verdict.beats:
            sentences.append(f"It beats {listed(results.verdict.beats)}.")
    else:
        estimate = lookup.overall(lookup.ranked_estimates(results))[first, results.verdict.metric]
        lost = lookup.differences_from(results, BASELINE)
        if steadier := [model for model, gap in lost.items() if gap.verdict == "worse"]:
            headline = f"The baseline is beaten by {listed(steadier)}, but not clearly by {first}."
        sentences = [headline, f"{first} has the best score, {_quoted(results, estimate)}."]
    return sentences + _undecided(results, first) + _tested(results, first)


def _undecided(results: Results, first: str) -> list[str]:
    """Names the rivals that the first may not really beat, and the gap that could be hidden."""
    rivals = results.verdict.undecided
    if not rivals:
        return []
    who = "The two" if len(results.verdict.ranking) == 2 else "Some models"
    gaps = lookup.differences_from(results, first)
    ranged = [gaps[r] for r in rivals if r in gaps and digits.has_interval(gaps[r])]
    return [
        f"{who} cannot be told apart with this data: against {listed(map(in_prose, rivals))}, "
        f"{in_prose(first)} could still be {_hidden(results, ranged) or 'better or worse'}."
    ]


def _hidden(results: Results, gaps: list[Difference]) -> str:
    """`up to 0.05 better or 0.01 worse in AUC`."""
    metric = results.metrics[results.verdict.metric]
    ends = [max((d.high for d in gaps), default=0), max((-d.low for d in gaps), default=0)]
    sides = zip(
        ends[::-1] if metric.direction == "lower" else ends, ("better", "worse"), strict=True
    )
    places = digits.decimals(gaps)
    hidden = " or ".join(f"{digits.bound(end, places)} {side}" for end, side in sides if end > 0)
    return hidden and f"up to {hidden} in {metric.label}"


def _smallest(results: Results) -> list[str]:
    smallest = results.verdict.smallest
    if smallest is None or not results.verdict.undecided:
        return []
    amount = next(size(card) for card in results.models if card.model == smallest)
    return [f"The smallest model that cannot be told from the best is {smallest} ({amount})."]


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


def failures(results: Results) -> list[str]:
    return [
        f"{card.model} failed and is not ranked: {' '.join(card.error.split())}"
        for card in results.models
        if card.error
    ]


def requirement(results: Results, judged: Requirement) -> str:
    """A rule's line, without its status."""
    where = "" if judged.segment is None else f" where {segment_name(results)} is {judged.segment}"
    places = digits.decimals([judged]) + 1  # to show on which side of the bound an end lies
    text = f"{judged.rule}{where}: {digits.with_interval(judged, places)}"
    if judged.more_rows:
        text += f"; about {judged.more_rows:,} more rows would settle it"
    return f"{text}; {judged.note}" if judged.note else text


def no_information(results: Results, table: ConfusionTable) -> str:
    """Accuracy against always guessing the largest class; empty when that was not tested."""
    estimates = lookup.overall(results.estimates)
    accuracy = estimates.get((table.model, "accuracy"))
    rate = estimates.get((table.model, "no_information_rate"))
    if accuracy is None or rate is None or isnan(table.no_information_p):
        return ""
    places = digits.decimals([accuracy])
    p = digits.p_value(table.no_information_p)
    return (
        f"Accuracy is {digits.value_and_interval(accuracy)[0]} against a no-information rate of "
        f"{digits.number(rate.value, places)}, from always guessing the largest class "
        f"(one-sided p {p.replace('<', '< ') if '<' in p else f'= {p}'})."
    )


def threshold(results: Results, table: ConfusionTable) -> str:
    """Where scores were cut; empty when they were not."""
    if table.threshold is None:
        return ""
    cut = digits.threshold(table.threshold)
    text = f"Predicted {results.positive} when the score is at least {cut}"
    if rule := lookup.threshold_rule(results):
        rows = "the validation rows" if results.validation else "all rows"
        text += f", which {rule} picks on {rows}; no row was scored with a cut it helped to pick"
    return sentence(text)
