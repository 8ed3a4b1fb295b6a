"""The likelihoods of the classic regressions, as functions of their coefficients.

A design is a matrix with a row for each row. Coefficients are in the order of its columns, with one
for each equation side by side, so those of its first columns come first.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy import special

from heldout.common.times import events_and_times
from heldout.common.vectors import Array, Floats
from heldout.tallies.risk_sets import PartialLikelihood, RiskSets

# With fewer rows for each coefficient, χ² overstates the evidence of a linear model by over 5%.
_ROWS_FOR_CHI2 = 20


@dataclass(frozen=True)
class Point:
    """The log likelihood at some coefficients, with its first two derivatives."""

    value: float
    residuals: Floats  # [row, equation]: times a row of the design, that row's gradient
    information: Floats
    scores: Callable[[], Floats] | None = None  # [row, coefficient], where rows share their terms


@dataclass(frozen=True)
class Test:
    chi2: float
    p: float
    name: str

    @classmethod
    def by_chi2(cls, chi2: float, df: int, name: str = "likelihood-ratio test") -> "Test":
        return cls(chi2, float(special.chdtrc(df, chi2)), name)


@dataclass(frozen=True)
class Likelihood(ABC):
    truth: Array
    weight: Floats  # with a mean of 1

    counted: ClassVar[str] = "event"  # what `events` counts

    @classmethod
    def of(cls, truth: Array, weight: Floats | None) -> Self:
        return cls(truth, np.ones(len(truth)) if weight is None else weight / weight.mean())

    @property
    def equations(self) -> int:
        return 1

    @property
    @abstractmethod
    def events(self) -> int:
        """The rows that limit how many coefficients can be estimated."""

    @abstractmethod
    def at(self, design: Floats, coefficients: Floats) -> Point: ...

    def dispersion(self, best: Point) -> tuple[float, float]:
        """What the inverse information is multiplied by, and the degrees of freedom of that."""
        return 1.0, np.inf

    def ratio_test(self, smaller: Point, larger: Point) -> Test:
        chi2 = max(0.0, 2 * (larger.value - smaller.value))
        df = len(larger.information) - len(smaller.information)
        return Test.by_chi2(chi2, df)


class Logistic(Likelihood):
    """`truth` holds codes from 0, all in use. Each other class has an equation against class 0."""

    @property
    def equations(self) -> int:
        return int(self.truth.max())

    @property
    def events(self) -> int:
        return len(self.truth) - int(np.bincount(self.truth).max())

    def at(self, design: Floats, coefficients: Floats) -> Point:
        (rows, width), count = design.shape, self.equations
        odds = np.zeros((rows, count + 1), order="F")  # NumPy is slow to sum up short rows
        odds[:, 1:] = design @ coefficients.reshape(width, count)
        logs = special.log_softmax(odds, axis=1)
        risks = np.exp(logs[:, 1:])
        information = np.empty((width, count, width, count))
        for one, other in zip(*np.triu_indices(count), strict=True):
            curvature = self.weight * risks[:, one] * ((one == other) - risks[:, other])
            block = design.T @ (curvature[:, None] * design)
            information[:, one, :, other] = information[:, other, :, one] = block
        observed = self.truth[:, None] == np.arange(1, count + 1)
        return Point(
            float(self.weight @ logs[np.arange(rows), self.truth]),
            self.weight[:, None] * (observed - risks),
            information.reshape(width * count, -1),
        )


class ProportionalHazards(Likelihood):
    """Cox's. `truth` holds the events and the times.

    No row tells anything of the intercept, so it is given a unit of information and stays at 0.
    """

    @cached_property
    def _sets(self) -> RiskSets:
        return RiskSets(*events_and_times(self.truth), self.weight)

    @property
    def events(self) -> int:
        return len(self._sets.events)

    def at(self, design: Floats, coefficients: Floats) -> Point:
        partial = PartialLikelihood(self._sets, design[self._sets.order], coefficients)
        back = self._sets.order.argsort()
        with np.errstate(all="ignore"):  # a step that overflows is halved
            information, residuals = partial.information, partial.residuals[back, None]
            value = partial.value if np.isfinite(information).all() else -np.inf
        information[0, 0] += 1
        return Point(value, residuals, information, lambda: partial.scores()[back])


class Normal(Likelihood):
    """Least squares. The value is minus half the sum of squares."""

    counted = "row"

    @property
    def events(self) -> int:
        return len(self.truth)

    def at(self, design: Floats, coefficients: Floats) -> Point:
        errors = self.truth - design @ coefficients
        weighted = self.weight * errors
        information = design.T @ (self.weight[:, None] * design)
        return Point(-float(weighted @ errors) / 2, weighted[:, None], information)

    def dispersion(self, best: Point) -> tuple[float, float]:
        df = len(self.truth) - len(best.information)
        return -2 * best.value / df, df

    def ratio_test(self, smaller: Point, larger: Point) -> Test:
        rows, size = len(self.truth), len(larger.information)
        df, left = size - len(smaller.information), min(1.0, larger.value / smaller.value)
        chi2 = float(-special.xlogy(rows, left)) + 0.0
        if rows >= _ROWS_FOR_CHI2 * size:
            return Test.by_chi2(chi2, df)
        exact = special.betainc((rows - size) / 2, df / 2, left)
        return Test(chi2, float(exact), "likelihood-ratio test (exact, by F)")
