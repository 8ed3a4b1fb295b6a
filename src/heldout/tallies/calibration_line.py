"""The logistic regression of the truth on the log odds of the predicted probability."""

from dataclasses import dataclass

import numpy as np

from heldout.common.vectors import Array, Bools, Floats
from heldout.tallies.ledger import Formula, Ledger
from heldout.tallies.pools import Block, Pools
from heldout.tallies.sample import Sample

_NEWTON_STEPS = 60
_ROUNDED_DECIMALS = range(1, 7)


def stand_in_for_zero(risks: Floats) -> float:
    """Among rounded risks that reach 0 or 1, the middle of what rounds to 0. Otherwise 0."""
    if risks.min() > 0 and risks.max() < 1:
        return 0.0
    inner = risks[(risks > 0) & (risks < 1)]
    slack = max(2 * float(np.finfo(risks.dtype).eps), 1e-12)
    for decimals in _ROUNDED_DECIMALS if inner.size else ():
        if all(np.abs(part - part.round(decimals)).max() <= slack for part in (inner[:99], inner)):
            return 10.0**-decimals / 4
    return 0.0


def log_odds(risks: Floats) -> Floats:
    least = stand_in_for_zero(risks)

    def of(block: Block) -> Floats:
        risk = risks[block.entries].astype(np.float64)
        risk = risk.clip(least, 1 - least) if least else risk
        return np.log(risk / (1 - risk))

    return Pools.single(len(risks)).collect(of)


@dataclass(frozen=True)
class Line:
    """The fitted coefficient of interest, with the variance that the logistic model implies."""

    coefficient: Floats
    variance: Floats


class InterceptLedger(Ledger):
    """A logistic regression of the truth on the log odds of the prediction, its slope held at 1."""

    free_slope = False

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        pools, self._x = sample.pools, log_odds(sample.prediction)
        possible, self._centre = self._has_maximum(), pools.sum(self._x) / pools.sizes
        for block in pools.blocks():
            self._x[block.entries] -= block.expand(self._centre)
        self._fit(possible)

    def _has_maximum(self) -> Bools:
        """The likelihood has none with one class or, for a free slope, with separated classes."""
        sample = self.sample
        lowest, highest = np.full((2, 2, len(sample.pools)), [[[np.inf]], [[-np.inf]]])
        for block in sample.pools.blocks():
            x, truth = self._x[block.entries], sample.truth[block.entries]
            if sample.weight is not None:  # a row that was lost to follow-up counts for nothing
                x = np.where(sample.weight[block.entries] > 0, x, np.nan)
            for code in (0, 1):
                own = np.where(truth == code, x, np.nan)
                for extreme, pick in ((lowest, np.fmin), (highest, np.fmax)):
                    seen = extreme[code, block.span]
                    pick(seen, pick.reduceat(own, block.pools.starts), out=seen)
        finite = np.isfinite(lowest).all(0) & np.isfinite(highest).all(0)
        overlap = (lowest[1] < highest[0]) & (lowest[0] < highest[1])
        possible: Bools = finite & overlap if self.free_slope else finite
        return possible

    def _residuals(self, block: Block) -> tuple[Floats, Floats, Floats]:
        """The centred log odds, residuals and binomial variances under the present line."""
        x, (intercept, slope) = self._x[block.entries], block.expand(-self._line)
        fitted = x * slope
        fitted += intercept
        np.exp(fitted, out=fitted)
        fitted += 1
        np.reciprocal(fitted, out=fitted)
        variance = 1 - fitted
        variance *= fitted
        return x, np.subtract(self.sample.truth[block.entries], fitted, out=fitted), variance

    def _score_and_information(self, block: Block) -> list[Array]:
        x, residual, variance = self._residuals(block)
        residual, variance = (block.weighted(v, self.sample.mass) for v in (residual, variance))
        if not self.free_slope:
            return [residual, variance]
        return [residual, variance, residual * x, (moment := variance * x), moment * x]

    def _fit(self, possible: Bools) -> None:
        """Newton's method in all pools at once. A step that overshoots is halved."""
        self._line = np.array([self._centre, np.ones(len(possible))])
        step = np.zeros_like(self._line)
        start_slope = np.full(len(possible), np.inf)
        for _ in range(_NEWTON_STEPS):
            sums = self.sample.pools.totals(self._score_and_information)
            if self.free_slope:
                score = sums[[0, 2]]
                adjugate = np.array([[sums[4], -sums[3]], [-sums[3], sums[1]]])
                self._inverse = adjugate / (sums[1] * sums[4] - sums[3] ** 2)
            else:
                score = np.array([sums[0], 0 * sums[0]])
                self._inverse = np.multiply.outer([[1, 0], [0, 0]], 1 / sums[1])
            newton = (self._inverse * score).sum(1)
            overshot = ~((score * step).sum(0) >= -start_slope / 2)
            settled = ~possible | (np.abs(newton).max(0) < 1e-7)
            overshot &= ~settled
            newton /= np.maximum(1, np.abs(newton).max(0) / (2 + np.abs(self._line).max(0)))
            self._line += np.where(overshot, -step / 2, newton)
            step = np.where(overshot, step / 2, newton)
            start_slope = np.where(overshot, start_slope, (score * newton).sum(0))
            if settled.all():
                break
        self._line[:, ~(possible & settled)] = np.nan

    @property
    def line(self) -> Floats:
        """`[intercept or slope, pool]`, on the log odds as they are."""
        return np.array([self._line[0] - self._line[1] * self._centre, self._line[1]])

    def tally(self, draws: Array | None = None) -> Line:
        if self.free_slope:
            return Line(self._line[1], self._inverse[1, 1])
        return Line(self._line[0] - self._centre, self._inverse[0, 0])

    def changes(self, formula: Formula) -> Floats:
        """One Newton step from the fitted line, with the entry left out."""

        def change(block: Block) -> Floats:
            x, residual, variance = self._residuals(block)
            residual, variance = (
                block.weighted(v, self.sample.weight) for v in (residual, variance)
            )
            inverse = block.expand(self._inverse)
            pull = [inverse[row, 0] + inverse[row, 1] * x for row in (0, 1)]
            leverage = variance * (pull[0] + pull[1] * x)
            step: Floats = pull[self.free_slope] * residual / (1 - leverage)
            return step

        return self.sample.pools.collect(change)


class SlopeLedger(InterceptLedger):
    """The same regression with its slope free."""

    free_slope = True
