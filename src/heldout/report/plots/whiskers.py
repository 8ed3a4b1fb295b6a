"""Figures of estimates as dots, with their intervals as whiskers."""

from collections.abc import Sequence
from math import isfinite

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from heldout.records.results import Difference, Estimate, ModelCard, Results
from heldout.report import digits, lookup, segment_order
from heldout.report.plots import palette, style
from heldout.report.prose import wording

MOST_ROWS = 30
_MOST_SEGMENTS = 20
MOST_MODELS_A_SEGMENT = 4


def whisker(
    ax: Axes, item: digits.Ranged, at: float, colour: str, *, name: str = "", hollow: bool = False
) -> None:
    ax.plot((item.low, item.high), (at, at), color=colour, linewidth=2, solid_capstyle="round")
    face = "white" if hollow else colour
    ax.plot(item.value, at, "o", color=colour, mfc=face, ms=6.5, mew=1.5, label=name)


def _axis_title(results: Results, name: str, items: Sequence[digits.Ranged]) -> str:
    ranged = any(map(digits.has_interval, items))
    return f"{name} with {wording.interval_name(results)}" if ranged else name


def ranked(results: Results) -> list[Estimate]:
    estimates = lookup.ranked_estimates(results)
    found = (estimates.get((model, results.verdict.metric)) for model in results.verdict.ranking)
    return [estimate for estimate in found if estimate and isfinite(estimate.value)][:MOST_ROWS]


def estimates(ax: Axes, results: Results, _models: Sequence[str]) -> None:
    items, pens = ranked(results), palette.model_pens(results)
    style.frame(ax, _axis_title(results, wording.label(results, results.verdict.metric), items))
    for row, estimate in enumerate(items):
        whisker(ax, estimate, row, pens[estimate.model].colour)
    style.name_rows(ax, [estimate.model for estimate in items])


def gaps(results: Results) -> list[Difference]:
    """Each other model minus the first."""
    ranking = results.verdict.ranking[:MOST_ROWS]
    found = lookup.differences_from(results, ranking[0]) if ranking else {}
    return [found[m].reversed() for m in ranking if m in found and isfinite(found[m].value)]


def differences(ax: Axes, results: Results, _models: Sequence[str]) -> None:
    items, pens = gaps(results), palette.model_pens(results)
    first = items[0].versus
    name = f"difference in {wording.label(results, results.verdict.metric)}"
    style.frame(ax, _axis_title(results, name, items))
    ax.axvline(0).set(**style.GUIDE_LINE)
    ax.plot(0, 0, "|", color=pens[first].colour, markersize=11, markeredgewidth=2.5)
    for row, gap in enumerate(items, start=1):
        whisker(ax, gap, row, pens[gap.model].colour, hollow=gap.verdict == "undecided")
    style.name_rows(ax, [first, *(gap.model for gap in items)])


def by_segment(results: Results, models: Sequence[str]) -> dict[str, list[Estimate]]:
    """The first few models' estimates in the worst segments, and then in the largest."""
    names = segment_order.shown(results, results.verdict.metric)
    largest = sorted(names[_MOST_SEGMENTS // 2 :], key=lambda name: -results.segments[name])
    left_out = set(largest[_MOST_SEGMENTS // 2 :])
    found: dict[str, list[Estimate]] = {name: [] for name in names if name not in left_out}
    for e in results.estimates:
        wanted = e.metric == results.verdict.metric and e.class_ is None and isfinite(e.value)
        if wanted and e.segment in found and e.model in models[:MOST_MODELS_A_SEGMENT]:
            found[e.segment].append(e)
    return found if any(found.values()) else {}


def segments(ax: Axes, results: Results, models: Sequence[str]) -> None:
    found, pens = by_segment(results, models), palette.model_pens(results)
    items = [estimate for estimates in found.values() for estimate in estimates]
    style.frame(ax, _axis_title(results, wording.label(results, results.verdict.metric), items))
    shown = models[:MOST_MODELS_A_SEGMENT]
    rows = {name: row for row, name in enumerate(found)}
    for index, model in enumerate(shown):
        shift = (index - (len(shown) - 1) / 2) * 0.7 / len(shown)
        for count, e in enumerate(e for e in items if e.model == model):
            at = rows[e.segment or ""] + shift
            whisker(ax, e, at, pens[model].colour, name="" if count else model)
    for row in range(1, len(rows)):
        ax.axhline(row - 0.5, color=palette.GRID, linewidth=0.8)
    style.name_rows(ax, list(found))


def sized(results: Results) -> list[tuple[ModelCard, Estimate]]:
    cards = {card.model: card for card in results.models if card.size}
    return [(cards[e.model], e) for e in ranked(results) if e.model in cards]


def size(ax: Axes, results: Results, _models: Sequence[str]) -> None:
    items, pens = sized(results), palette.model_pens(results)
    units = dict.fromkeys(card.size_unit for card, _ in items if card.size_unit)
    name = wording.label(results, results.verdict.metric)
    style.frame(ax, f"size ({', '.join(units)})", _axis_title(results, name, [e for _, e in items]))
    sizes = [card.size or 1 for card, _ in items]
    for at, (card, e) in zip(sizes, items, strict=True):
        colour = pens[card.model].colour
        ax.plot((at, at), (e.low, e.high), color=colour, linewidth=2, solid_capstyle="round")
        ax.plot(at, e.value, "o", color=colour, markersize=7.5, label=card.model)
    if max(sizes) < 20 * min(sizes):
        ax.set_xlim(0, 1.1 * max(sizes))
        return
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if max(sizes) < 200 * min(sizes) else (1,))
    )
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter("{x:,.0f}")
