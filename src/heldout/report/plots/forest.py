"""The forest plot: one model in each segment, the pooled value and the prediction interval."""

from collections.abc import Sequence
from math import isfinite, isnan, nan
from typing import NamedTuple

from matplotlib.axes import Axes

from heldout.records.results import Estimate, Heterogeneity, Results
from heldout.report import digits
from heldout.report.plots import palette, style
from heldout.report.prose import centres, wording

_MOST_SEGMENTS = 40


class Line(NamedTuple):
    name: str
    figure: Estimate
    shape: str  # segment, pooled or new
    rows: int = 0


def lines(results: Results, models: Sequence[str]) -> list[Line]:
    """Of the first of the models that has a summary."""
    for model in models:
        found = [
            line
            for one in results.heterogeneity
            if (one.model, one.metric) == (model, results.verdict.metric) and not isnan(one.pooled)
            for line in _of_column(results, one)
        ]
        if found:
            return found
    return []


def _of_column(results: Results, one: Heterogeneity) -> list[Line]:
    key, sizes = (one.model, one.metric), results.segments
    largest = set(sorted(results.segments_of(one.by), key=lambda n: -sizes[n])[:_MOST_SEGMENTS])
    own = [
        Line(_named(results, one.by, e.segment), e, "segment", sizes[e.segment])
        for e in results.estimates
        if (e.model, e.metric) == key and e.class_ is None and isfinite(e.value)
        if e.segment is not None and e.segment in largest
    ]
    new = Estimate(*key, nan, one.prediction_low, one.prediction_high)
    return [
        *own,
        Line(f"pooled ({one.segments:,})", Estimate(*key, one.pooled, one.low, one.high), "pooled"),
        Line(f"a new {centres.unit(one.by)}", new, "new"),
    ]


def _named(results: Results, by: str, segment: str) -> str:
    events = results.segment_events.get(segment)
    name = segment.removeprefix(f"{by}=") if len(results.by_columns) > 1 else segment
    return f"{name} ({'' if events is None else f'{events:,}/'}{results.segments[segment]:,})"


def draw(ax: Axes, results: Results, models: Sequence[str]) -> None:
    found = lines(results, models)
    colour = palette.model_pens(results)[found[0].figure.model].colour
    name = wording.label(results, results.verdict.metric)
    style.frame(ax, f"{name} with {wording.interval_name(results)} (simultaneous for segments)")
    most, start = max(line.rows for line in found), 0
    for row, (_, figure, shape, rows) in enumerate(found):
        if shape == "pooled":
            across = (figure.low, figure.value, figure.high, figure.value)
            ax.fill(across, (row, row - 0.35, row, row + 0.35), color=palette.INK, label="")
            ax.plot((figure.value,) * 2, (start - 0.5, row - 0.35))[0].set(**style.GUIDE_LINE)
            start = row + 2
        elif digits.has_interval(figure):
            thick = {"color": palette.INK, "linewidth": 3} if shape == "new" else {"color": colour}
            ax.plot((figure.low, figure.high), (row, row))[0].set(**thick)
        if shape == "segment":
            ax.plot(figure.value, row, "s", color=colour, ms=3 + 5 * (rows / most) ** 0.5)
    style.name_rows(ax, [line.name for line in found])
