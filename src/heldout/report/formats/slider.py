"""Everything that the threshold slider shows, as finished text. The page only looks it up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

from heldout.records.curves import OperatingPoints
from heldout.records.results import Results
from heldout.report import digits
from heldout.report.grids.grid import Cell
from heldout.report.plots import palette
from heldout.report.text import printable

_MOST_DECIMALS = 7
_COUNTS = ("tp", "fn", "fp", "tn")
_RATES = {
    "sensitivity": Cell("sensitivity", explanation="The share of positives that are found."),
    "specificity": Cell("specificity", explanation="The share of negatives that are cleared."),
    "precision": Cell(
        "positive predictive value", explanation="The share of positive results that are right."
    ),
    "npv": Cell(
        "negative predictive value", explanation="The share of negative results that are right."
    ),
}


@dataclass(frozen=True)
class Slider:
    rates: dict[str, Cell]
    models: list[dict[str, Any]]


def slider(
    results: Results, models: Sequence[str], position: Callable[[float, float], Sequence[float]]
) -> Slider | None:
    """`position` places a point of the ROC curve in the figure."""
    found = {points.model: points for points in results.operating_points if points.threshold}
    pens = palette.model_pens(results)
    lower = {card.model for card in results.models if card.lower}
    tracks = [
        {
            "name": printable(model),
            "colour": palette.themed(pens[model].colour),
            "of_risks": 0 <= found[model].threshold[0] <= found[model].threshold[-1] <= 1,
            "start": found[model].start,
            "text": _texts(found[model], model in lower),
            "at": [
                None if isnan(found_share + cleared) else position(1 - cleared, found_share)
                for found_share, cleared in zip(
                    found[model].metrics["sensitivity"],
                    found[model].metrics["specificity"],
                    strict=True,
                )
            ],
        }
        for model in models
        if model in found
    ]
    return Slider(_RATES, tracks) if tracks else None


def _rate(value: float) -> str:
    """With the digits that it takes not to read as none or all, as at a low prevalence."""
    places = 3
    while 0 < value < 1 and round(value, places) in (0, 1) and places < _MOST_DECIMALS:
        places += 1
    return digits.number(value, places)


def _texts(points: OperatingPoints, lower: bool) -> dict[str, list[str]]:
    return {
        "side": ["at most" if lower else "at least"] * len(points.threshold),
        "threshold": list(map(digits.threshold, points.threshold)),
        **{name: list(map(digits.count, getattr(points, name))) for name in _COUNTS},
        **{name: list(map(_rate, points.metrics[name])) for name in _RATES},
    }
