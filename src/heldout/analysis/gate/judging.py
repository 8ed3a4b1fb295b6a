"""Judges a rule on the interval: it holds only when the whole interval is on the right side."""

import math
from dataclasses import replace

from heldout.analysis.gate.parsing import GateRule
from heldout.records.results import Difference, Estimate, Requirement, Results

# Past this many times the rows at hand, the estimate is so near the bound that a hint misleads.
_LARGEST_HINT = 10_000
# An interval that may be too narrow passes a rule only if it would at this many times its width.
_DOUBT_STRETCH = 3


def judge(rule: GateRule, results: Results) -> tuple[Requirement, ...]:
    """One judgement overall and one for each segment; for each class too, if the metric is so."""
    estimates = [found for found in results.estimates if found.metric == rule.metric.name]
    classes = list(dict.fromkeys(estimate.class_ for estimate in estimates)) or [None]
    figures = _figures(rule, estimates, results)
    judged = []
    for segment, rows in [(None, results.tested_rows), *results.segments.items()]:
        for class_ in [None] if None in classes else classes:
            text = rule.text if class_ is None else f"{rule.text} for class {class_}"
            figure = figures.get((segment, class_)) or _absent(rule, results)
            one = _judge_one(rule, figure, rows, is_segment=segment is not None)
            judged.append(replace(one, rule=text, segment=segment, class_=class_))
    return tuple(map(_in_doubt, judged) if results.doubts else judged)


def _in_doubt(judged: Requirement) -> Requirement:
    """Doubted figures are too good, so they can refute a rule but no rows make them pass it."""
    if judged.status == "refuted" or math.isnan(judged.low):
        return judged
    note = "the figures are in doubt, and no rule holds until that is settled"
    return replace(judged, status="undecided", more_rows=None, note=note)


def _figures(
    rule: GateRule, estimates: list[Estimate], results: Results
) -> dict[tuple[str | None, str | None], Estimate]:
    """What the rule is about, by segment and class."""
    if rule.versus is None:
        return {(one.segment, one.class_): one for one in estimates if one.model == rule.model}
    pair = {rule.model, rule.versus}
    doubts = {one.segment: one.note for one in estimates if one.approximate and one.model in pair}
    return {
        (found.segment, None): _as_estimate(
            found if found.model == rule.model else found.reversed(), doubts
        )
        for found in results.differences
        if found.metric == rule.metric.name and {found.model, found.versus} == pair
    }


def _as_estimate(difference: Difference, doubts: dict[str | None, str | None]) -> Estimate:
    """A difference is no more trustworthy than the intervals of its two sides."""
    return Estimate(
        difference.model,
        difference.metric,
        difference.value,
        difference.low,
        difference.high,
        note=doubts.get(difference.segment) or difference.note,
        approximate=difference.segment in doubts,
    )


def _absent(rule: GateRule, results: Results) -> Estimate:
    failed = [
        card.model
        for card in results.models
        if card.error and card.model in (rule.model, rule.versus)
    ]
    if failed:
        note = f"{failed[0]} failed, so it has no figures"
    elif results.validation and rule.versus is None:
        note = "only the model chosen on the validation rows is scored on the test rows"
    else:
        note = f"there is no {rule.metric.name} for this"
    return Estimate(str(rule.model), rule.metric.name, math.nan, note=note)


def _judge_one(rule: GateRule, figure: Estimate, rows: int, *, is_segment: bool) -> Requirement:
    value = figure.value
    low, high = (value, value) if figure.known else (figure.low, figure.high)
    undecided = Requirement(
        rule.text, "undecided", value, low, high, bound=rule.bound, at_least=rule.at_least
    )
    if math.isnan(value) or math.isnan(low) or math.isnan(high):
        return replace(undecided, note=figure.note or "there is no interval to judge it on")
    satisfied = [_satisfies(rule, end) for end in (low, high)]
    doubt = (figure.note or "the interval is approximate") if figure.approximate else None
    stretched = [_satisfies(rule, value + _DOUBT_STRETCH * (end - value)) for end in (low, high)]
    if not any(satisfied):
        # Among many segments, one of the doubtful intervals would nearly always miss by chance.
        is_sure = not (doubt and is_segment and any(stretched))
        return replace(undecided, status="refuted" if is_sure else "undecided", note=doubt)
    if not all(satisfied):
        return replace(undecided, more_rows=_more_rows(rule.bound, figure, rows), note=doubt)
    if doubt and not all(stretched):
        return replace(undecided, note=doubt)
    return replace(undecided, status="holds", note=doubt)


def _satisfies(rule: GateRule, number: float) -> bool:
    if number == rule.bound:
        return not rule.strict
    return (number > rule.bound) == rule.at_least


def _more_rows(bound: float, figure: Estimate, rows: int) -> int | None:
    """Rows that would pull the interval clear of the bound, as its width goes with 1/√rows."""
    gap = abs(figure.value - bound)
    reach = abs(figure.value - (figure.low if figure.value > bound else figure.high))
    if not reach < gap * math.sqrt(_LARGEST_HINT):
        return None
    more = max(1, math.ceil(rows * ((reach / gap) ** 2 - 1)))
    step: int = 10 ** max(0, len(str(more)) - 2)  # two digits are all that it is good for
    return math.ceil(more / step) * step
