"""What an interval is made from, and the interval itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from heldout.common.vectors import Bools, Floats
from heldout.inference import constants
from heldout.inference.spread import Spread, Structure
from heldout.metrics.metric import Metric
from heldout.tallies.ledger import Ledger


@dataclass(frozen=True)
class Interval:
    """Bounds for each segment. `method` is one name for all, or a name for each."""

    low: Floats
    high: Floats
    method: str | np.ndarray[tuple[int], np.dtype[np.str_]]

    def _has_width(self, metric: Metric) -> Bools:
        """Beyond rounding, which in the target's own units is relative to the value."""
        has_units = metric.rule == "mean" or (metric.needs == "values" and metric.rule == "log")
        scale = 0.0 if has_units else 1.0
        return self.high - self.low > 1e-13 * np.maximum(np.abs(self.low), scale)

    def otherwise(self, metric: Metric, fallback: Callable[[], "Interval"]) -> "Interval":
        """This interval, replaced where it is undefined or has no width."""
        sound = self._has_width(metric)
        return self if sound.all() else self.where(sound, fallback())

    def where(self, kept: Bools, other: "Interval") -> "Interval":
        """This interval in the segments that are `kept`, and the other in the rest."""
        return Interval(
            np.where(kept, self.low, other.low),
            np.where(kept, self.high, other.high),
            np.where(kept, self.method, other.method),
        )

    def out_to(self, low: Floats, high: Floats) -> "Interval":
        """Widened to these bounds, wherever they are defined."""
        return Interval(np.fmin(self.low, low), np.fmax(self.high, high), self.method)

    def holding(self, value: Floats, metric: Metric) -> "Interval":
        """Widened to hold the value, and kept within the metric's range."""
        low = np.minimum(self.low, value).clip(metric.low, metric.high)
        high = np.maximum(self.high, value).clip(metric.low, metric.high)
        sound = Interval(low, high, "")._has_width(metric)
        return Interval(np.where(sound, low, np.nan), np.where(sound, high, np.nan), self.method)


@dataclass(frozen=True)
class Basis:
    """One metric of one model, with an element a segment in every array."""

    metric: Metric
    value: Floats
    spread: Spread
    structure: Structure
    level: float
    class_sizes: Floats  # [segment, class]: observations in one repeat, less what weights cost
    class_mass: Floats  # [segment, class]: weight in one repeat
    ledger: Callable[[], Ledger]  # of all the repeats together

    @property
    def class_steps(self) -> Floats:
        """Each class's mass, counted in rows of the class whose rows weigh most."""
        row_weights = np.where(self.class_sizes > 0, self.class_mass / self.class_sizes, 0)
        steps: Floats = self.class_mass / row_weights.max(-1, keepdims=True)
        return steps

    @property
    def kish_rows(self) -> Floats:
        """The equal rows that would tell as much as all the classes' weighted ones."""
        sizes, mass = self.class_sizes, self.class_mass
        return np.asarray(mass.sum(-1) ** 2 / (mass**2 / sizes).sum(-1, where=sizes > 0))

    @property
    def has_small_class(self) -> Bools:
        return runner_up(self.class_sizes) < constants.SMALL_CLASS_ROWS

    @property
    def is_far_out(self) -> bool:
        return self.level > constants.FAR_LEVEL

    @property
    def z(self) -> Floats:
        """The quantile for a variance that a model implies. Groups leave only an estimate of it."""
        if self.spread.seeded_df is not None:
            return t_quantile(self.level, self.spread.seeded_df)
        if self.structure.groups is None:
            return np.full(len(self.value), normal_quantile(self.level))
        return t_quantile(self.level, np.maximum(self.spread.units - 1, 1))


def runner_up(class_sizes: Floats) -> Floats:
    """The size of each segment's second largest class, or of its rows for a numeric target."""
    return np.asarray(np.sort(class_sizes)[:, -2:].min(-1))


def normal_quantile(level: float) -> float:
    return float(special.ndtri((1 + level) / 2))


def t_quantile(level: float, df: Floats) -> Floats:
    quantile: Floats = special.stdtrit(df, (1 + level) / 2)
    return quantile
