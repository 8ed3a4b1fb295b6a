"""Figures period by period, and split by split."""

from dataclasses import dataclass
from math import nan


@dataclass(frozen=True)
class Period:
    label: str
    rows: int
    value: float
    low: float = nan
    high: float = nan


@dataclass(frozen=True)
class Drift:
    """One model's ranking metric in each period, earliest first."""

    model: str
    metric: str
    periods: tuple[Period, ...]
    p: float = nan  # of a trend or a step in the latest period, allowing for the models tested
    declines: bool = False

    @property
    def latest(self) -> Period:
        """The last period in which the metric is defined."""
        return [period for period in self.periods if period.value == period.value][-1]


@dataclass(frozen=True)
class SplitFigure:
    """A metric on the held-out rows of one split.

    Attributes:
        model: The model's name.
        metric: The metric's name.
        repeat: The repeat, counted from 1.
        split: The split, counted from 1.
        training_rows: How many rows the model was fitted on.
        tested_rows: How many it was tested on.
        value: The metric on those, or NaN where it is undefined.
    """

    model: str
    metric: str
    repeat: int
    split: int
    training_rows: int
    tested_rows: int
    value: float
