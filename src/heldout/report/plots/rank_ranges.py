"""The figure of a leaderboard."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from heldout.records.results import Rank, Results
from heldout.report import digits, lookup
from heldout.report.plots import palette, style, whiskers
from heldout.report.prose import wording


def leading(results: Results) -> Sequence[Rank]:
    return lookup.leaderboard(results)[: whiskers.MOST_ROWS]


def draw(ax: Axes, results: Results, _models: Sequence[str]) -> None:
    ranks, pens = leading(results), palette.model_pens(results)
    metric, level = wording.label(results, results.verdict.metric), results.procedure.level
    style.frame(ax, f"rank by {metric}, with {digits.level(level)} range")
    rows, colours = range(len(ranks)), [pens[each.model].colour for each in ranks]
    widths = [each.high - each.low + 0.8 for each in ranks]
    starts = [each.low - 0.4 for each in ranks]
    ax.barh(rows, widths, 0.6, starts, color=colours, alpha=0.3, label=[""] * len(ranks))
    ax.scatter([each.rank for each in ranks], rows, 30, colours, zorder=3)
    last = max(each.high for each in ranks)
    ax.set_xlim(0.4, last + 0.6)
    ticks = MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(1, last)
    ax.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
    style.name_rows(ax, [each.model for each in ranks])
