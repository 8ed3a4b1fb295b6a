"""Figures with a line for each model, or for each class of one model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from heldout.outcomes import outcome_of
from heldout.records.curves import Curve
from heldout.records.results import Results
from heldout.report import digits
from heldout.report.plots import palette, style

_MOST_NAMED_CLASSES = 12
_AREAS = {"auc": "AUC", "average_precision": "AP"}


class Series(NamedTuple):
    curve: Curve
    name: str
    pen: palette.Pen
    is_crowd: bool = False


def of_kind(results: Results, kind: str, models: Sequence[str]) -> list[Curve]:
    """The curves of `models`, in that order."""
    curves = [curve for curve in results.curves if curve.kind == kind and curve.x]
    return [curve for model in models for curve in curves if curve.model == model]


def series(results: Results, kind: str, models: Sequence[str], metric: str = "") -> list[Series]:
    """The lines to draw, each named with its value of `metric`."""
    curves = of_kind(results, kind, models)
    by_class = outcome_of(results).class_by_class
    if by_class:
        curves = [curve for curve in curves if curve.model == curves[0].model]
        if len(curves) > _MOST_NAMED_CLASSES:
            return [_crowd(curves)]
    pens = palette.class_pens(results) if by_class else palette.model_pens(results)
    scores = {
        e.class_ if by_class else e.model: e
        for e in results.overall_estimates
        if e.metric == metric and (e.model == curves[0].model or not by_class)
    }
    lines = []
    for curve in curves:
        name = (curve.class_ if by_class else curve.model) or str(curve.model)
        pen = pens.get(name, palette.Pen(palette.INK))
        if curve.area is not None:
            name += f" (out-of-bag {_AREAS[metric]} {digits.number(curve.area, 3)})"
        elif name in scores and not np.isnan(scores[name].value):
            name += f" ({_AREAS[metric]} {digits.value_and_interval(scores[name])[0]})"
        lines.append(Series(curve, name, pen))
    return lines


def _crowd(curves: Sequence[Curve]) -> Series:
    """Many classes as one thin line, with a gap after each."""
    x = tuple(value for curve in curves for value in (*curve.x, np.nan))
    y = tuple(value for curve in curves for value in (*curve.y, np.nan))
    joined = replace(curves[0], x=x, y=y, low=None, high=None)
    return Series(joined, f"each of {len(curves):,} classes", palette.Pen(palette.MUTED), True)


def draw(ax: Axes, lines: Sequence[Series], *, steps: bool = False, dots: bool = False) -> None:
    for index, (curve, name, pen, is_crowd) in enumerate(lines):
        x, y = curve.x, curve.y
        leads = index == 0 and curve.class_ is None
        if steps and x[0] > 0:
            x, y = (0.0, *x), (y[0], *y)
        ax.plot(
            x,
            y,
            color=pen.colour,
            linestyle=pen.dash,
            linewidth=2 if leads else 0.3 if is_crowd else 1.4,
            rasterized=is_crowd,
            drawstyle="steps-pre" if steps else "default",
            marker="o" if dots else "",
            markersize=1.5 if is_crowd else 3.5,
            label=name,
            zorder=3 - index / len(lines),  # the best on top
        )
        if curve.low and curve.high:
            alpha = 0.15 if leads else min(0.1, 0.2 / len(lines))
            ax.fill_between(curve.x, curve.low, curve.high, color=pen.colour, alpha=alpha, lw=0)


def guide(ax: Axes, x: Sequence[float], y: Sequence[float], name: str) -> None:
    ax.plot(x, y, label=name)[0].set(**style.GUIDE_LINE)


def roc(ax: Axes, results: Results, models: Sequence[str]) -> None:
    style.frame(ax, "1 − specificity (false positive rate)", "sensitivity (true positive rate)")
    draw(ax, series(results, "roc", models, "auc"))
    guide(ax, (0, 1), (0, 1), "chance")
    style.unit_square(ax)


def precision_recall(ax: Axes, results: Results, models: Sequence[str]) -> None:
    style.frame(ax, "recall (sensitivity)", "precision")
    lines = series(results, "precision_recall", models, "average_precision")
    draw(ax, lines, steps=True)
    share = lines[0].curve.chance
    if share is not None and not outcome_of(results).class_by_class:
        guide(ax, (0, 1), (share, share), "chance")
    style.unit_square(ax)


def gains(ax: Axes, results: Results, models: Sequence[str]) -> None:
    style.frame(ax, "share of rows flagged, highest scores first", "share of positives found")
    draw(ax, series(results, "gains", models))
    guide(ax, (0, 1), (0, 1), "chance")
    style.unit_square(ax)
