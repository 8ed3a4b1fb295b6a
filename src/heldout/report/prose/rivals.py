"""The sentences of the verdict that set the first model against the others."""

from collections.abc import Iterator, Sequence

from heldout.records.results import Difference, Results
from heldout.report import digits, lookup
from heldout.report.prose.wording import in_prose, label, models_named, with_named_interval
from heldout.report.text import listed

_MOST_TRADE_OFFS = 2


def beaten(results: Results) -> Iterator[str]:
    verdict = results.verdict
    if not verdict.beats:
        return
    first, traded = verdict.ranking[0], {gap.versus for gap in verdict.trade_offs}
    metric = f" in {label(results, verdict.metric)}" * bool(traded & set(verdict.beats))
    yield f"It beats {models_named(verdict.beats)}{metric}."
    estimates = lookup.ranked_estimates(results)
    own, gaps = estimates[first, verdict.metric], lookup.differences_from(results, first)
    within = [m for m in verdict.beats if own.low <= estimates[m, verdict.metric].value <= own.high]
    if within and digits.excludes_zero(gap := gaps[within[0]]):
        yield (
            f"Its interval includes the score of {in_prose(gap.versus)}, but on the same rows it "
            f"leads by {_size(results, gap)}."
        )


def baseline_stand_in(results: Results) -> Iterator[str]:
    """How the first compares with the baseline, where the ranking metric cannot say."""
    verdict = results.verdict
    gap = next((d for d in verdict.against_baseline if d.model == verdict.ranking[0]), None)
    if not verdict.baseline_judged_by or gap is None:
        return
    why = f"predicts only one class, so its {label(results, verdict.metric)} is no yardstick"
    if gap.verdict == "better":
        yield f"It beats the baseline in {verdict.baseline_judged_by}, by {_size(results, gap)}."
        yield f"The baseline {why}."
    else:
        yield f"The baseline is judged by {verdict.baseline_judged_by}: it {why}."
        if unconfirmed(gap):
            yield _why_unconfirmed(results, [gap])


def unconfirmed(gap: Difference) -> bool:
    """The pair's own interval shows a gap, but its adjusted p leaves that open."""
    return gap.verdict == "undecided" and digits.excludes_zero(gap)


def not_simply_beaten(results: Results) -> Iterator[str]:
    """The rivals that differ from the first in other ways, and then those that may not differ."""
    verdict = results.verdict
    first = verdict.ranking[0]
    by_rival: dict[str, list[Difference]] = {}
    for gap in verdict.trade_offs:
        by_rival.setdefault(gap.versus, []).append(gap)
    told = list(by_rival)
    yield from (_trade_off(results, by_rival[rival]) for rival in told[:_MOST_TRADE_OFFS])
    if rest := told[_MOST_TRADE_OFFS:]:
        metrics = dict.fromkeys(label(results, d.metric) for r in rest for d in by_rival[r])
        yield f"It also differs from {models_named(rest)}, in {' or '.join(metrics)}."
    found = lookup.differences_from(results, first)
    apart = [r for r in verdict.undecided if r in found and unconfirmed(found[r])]
    if alike := [rival for rival in verdict.undecided if rival not in apart]:
        gaps = [found[r] for r in alike if r in found and digits.has_interval(found[r])]
        who = "The two" if len(verdict.ranking) == 2 else "Some models"
        opening = f"{who} cannot be told apart with this data"
        if by_rival.keys() & set(alike):
            opening = f"The lead in {label(results, verdict.metric)} may be chance"
        yield (
            f"{opening}: against {models_named(alike)}, "
            f"{in_prose(first)} could still be {_hidden(results, gaps) or 'better or worse'}."
        )
    if apart:
        yield _why_unconfirmed(results, [found[rival] for rival in apart])


def _why_unconfirmed(results: Results, gaps: Sequence[Difference]) -> str:
    """Why an interval that excludes zero is not a win."""
    rivals = models_named(gap.versus for gap in gaps)
    size = f", {_size(results, gaps[0])}," if len(gaps) == 1 else ""
    subject = f"Against {rivals} the interval of the gap{size} excludes zero"
    if all(gap.p >= 1 - results.procedure.level for gap in gaps):
        return f"{subject}, but the test, which decides, does not rule out chance."
    return (
        f"{subject}, but the adjusted p-value does not rule out chance: an interval is for one "
        "pair alone, and of several pairs one will more often stand out by luck."
    )


def _trade_off(results: Results, gaps: Sequence[Difference]) -> str:
    first, rival = in_prose(gaps[0].model), in_prose(gaps[0].versus)
    sides = [
        f"{who} is better in {listed(leads)}"
        for who, outcome in ((first, "better"), (rival, "worse"))
        if (leads := [_lead(results, gap) for gap in gaps if gap.verdict == outcome])
    ]
    if len(sides) == 1:
        return f"Between {first} and {rival}, {sides[0]}."
    return f"There is a trade-off: {sides[0]}, but {sides[1]}."


def _lead(results: Results, gap: Difference) -> str:
    return f"{label(results, gap.metric)} by {_size(results, gap)}"


def _size(results: Results, gap: Difference) -> str:
    """`0.15 (95% CI 0.12–0.18)`, whichever model is the higher."""
    gap = gap if gap.value > 0 else gap.reversed()
    return with_named_interval(results, gap, digits.places_of_gap(gap))


def _hidden(results: Results, gaps: list[Difference]) -> str:
    """`up to 0.05 better or 0.01 worse in AUC`."""
    metric = results.metrics[results.verdict.metric]
    ends = [max(((d.high, d) for d in gaps), key=lambda end: end[0], default=None)]
    ends.append(max(((-d.low, d) for d in gaps), key=lambda end: end[0], default=None))
    sides = zip(
        ends[::-1] if metric.direction == "lower" else ends, ("better", "worse"), strict=True
    )
    hidden = " or ".join(
        f"{digits.bound(end[0], digits.decimals([end[1]]))} {side}"
        for end, side in sides
        if end and end[0] > 0
    )
    return hidden and f"up to {hidden} in {metric.label}"
