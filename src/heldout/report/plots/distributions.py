"""Figures of where the predictions fall: scores by class, confusions, and regression errors."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import NullLocator

from heldout.records.curves import Curve
from heldout.records.results import Results
from heldout.report import digits
from heldout.report.grids import confusions
from heldout.report.plots import palette, style
from heldout.report.plots.line_plots import of_kind

_MOST_CLASSES = 20
_MOST_COUNTED_CLASSES = 10
_LINES_OF_NAMES = 14
_SMALL_NAME = 28  # letters, in the small type of a large matrix


def histograms(results: Results, models: Sequence[str]) -> dict[str, list[Curve]]:
    """By model, a histogram of the scores for each of two classes."""
    found = {model: of_kind(results, "scores", [model]) for model in models}
    return {model: pair for model, pair in found.items() if pair}


def scores(ax: Axes, results: Results, models: Sequence[str]) -> None:
    """A row a model: the positive class above its line, the negative class below."""
    rows, pens = histograms(results, models), palette.model_pens(results)
    spans = [(min(c.x[0] for c in pair), max(c.x[-1] for c in pair)) for pair in rows.values()]
    shared = len(set(spans)) == 1 or all(low >= 0 and high <= 1 for low, high in spans)
    style.frame(ax, "score" if shared else "score, from each model's lowest to its highest")
    if shared and all(_is_logarithmic(pair[0].x) for pair in rows.values()):
        ax.set_xscale("log")
        ax.xaxis.set(minor_locator=NullLocator(), major_formatter="{x:g}")
        ax.xaxis.label.set_text("Score; the first bar holds all lower ones")
    for row, (model, pair) in enumerate(rows.items()):
        low, high = (0, 1) if shared else spans[row]
        tallest = max(max(curve.y) for curve in pair) or 1
        for curve in pair:
            above = curve.class_ == results.positive
            ax.stairs(
                row + np.multiply(curve.y, (-0.46 if above else 0.46) / tallest),
                np.subtract(curve.x, low) / (high - low or 1),
                baseline=row,
                fill=True,
                color=pens[model].colour if above else "#b9c1cc",
                linewidth=0,
                label="" if row else f"{curve.class_} ({'above' if above else 'below'} the line)",
            )
        ax.axhline(row, color=palette.GUIDE, linewidth=0.6)
    style.name_rows(ax, list(rows))


def _is_logarithmic(edges: Sequence[float]) -> bool:
    """As the bins of a rare outcome's risks are."""
    return edges[-1] - edges[-2] > 2 * (edges[1] - edges[0])


def confusion(ax: Axes, results: Results, models: Sequence[str]) -> None:
    """Shaded by the share of each true class, so that rare classes show too."""
    table = next(t for model in models for t in results.confusion if t.model == model)
    matrix = confusions.matrix(results, table, _MOST_CLASSES)
    colour = palette.model_pens(results)[table.model].colour
    shades = LinearSegmentedColormap.from_list("shares", ["white", colour])
    style.frame(ax, "predicted class", "actual class")
    ax.grid(False)
    ax.spines[:].set(visible=True, color=palette.GRID)
    counted = len(matrix.classes) <= _MOST_COUNTED_CLASSES
    ax.imshow(
        matrix.shares * (palette.DEEPEST_SHADE if counted else 1),
        cmap=shades,
        vmin=0,
        vmax=1,
        aspect="auto",
    )
    lines = max(1, _LINES_OF_NAMES // len(matrix.classes))
    style.name_ticks(ax.xaxis, matrix.columns, lines=1)
    style.name_ticks(ax.yaxis, matrix.rows, lines, style.NAME_WIDTH if counted else _SMALL_NAME)
    if max(map(len, matrix.columns)) * len(matrix.columns) > 26:
        ax.tick_params(axis="x", labelrotation=90)
    ax.tick_params(labelsize=style.SMALL if counted else 7)
    if counted:
        for (row, column), n in np.ndenumerate(matrix.counts):
            ink = palette.INK if n else palette.GUIDE
            count = digits.count(float(n))
            ax.text(column, row, count, ha="center", va="center", color=ink, size=8.5)


def _scatter(
    ax: Axes, results: Results, curve: Curve, x: Sequence[float], y: Sequence[float]
) -> None:
    ax.plot(
        x,
        y,
        "o",
        color=palette.model_pens(results)[str(curve.model)].colour,
        markersize=3.6,
        markeredgewidth=0,
        alpha=0.7 if len(x) < 200 else 0.35,
        rasterized=len(x) > 200,  # thousands of vector dots would swell the file
    )


def predicted(ax: Axes, results: Results, models: Sequence[str]) -> None:
    curve = of_kind(results, "predicted", models)[0]
    style.frame(ax, f"actual {results.target}", "predicted")
    _scatter(ax, results, curve, curve.x, curve.y)
    ends = min(*curve.x, *curve.y), max(*curve.x, *curve.y)
    ax.plot(ends, ends)[0].set(**style.GUIDE_LINE)


def residuals(ax: Axes, results: Results, models: Sequence[str]) -> None:
    curve = of_kind(results, "predicted", models)[0]
    style.frame(ax, f"predicted {results.target}", "actual minus predicted")
    _scatter(ax, results, curve, curve.y, np.subtract(curve.x, curve.y).tolist())
    ax.axhline(0).set(**style.GUIDE_LINE)
