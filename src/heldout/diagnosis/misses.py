"""How far a model's forecast is from the truth, row by row, in whatever form it has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.common.vectors import Array, Bools, Floats, Ints, codes_of, midranks
from heldout.diagnosis.gauge import Gauge
from heldout.diagnosis.log_odds import errors_in_log_odds
from heldout.outcomes.outcome import Forecasts

_MOST_BANDS = 20
_ROWS_A_BAND = 50
_CAPPED_FROM = 0.995  # a few wild errors must neither make a segment nor hide one


@dataclass(frozen=True)
class Misses:
    """Squared errors. A class, as an integer code, stands for a vector with a single 1."""

    truth: Array | None  # None where a value is itself the result
    guess: Array
    weight: Floats
    sign: int = 1  # of a result: 1 if higher is better
    are_risks: bool = False  # the guesses are probabilities

    @classmethod
    def of(cls, gauge: Gauge, model: str) -> "Misses":
        forecasts, layout = gauge.forecasts[model], gauge.layout
        truth = layout.truth
        weight = np.ones(len(truth)) if layout.weight is None else layout.weight
        if "items" in forecasts:
            return cls(
                None, forecasts["items"], weight, -1 if gauge.predictions.target.lower else 1
            )
        guess = forecasts.get("values", forecasts.get("probabilities"))
        if guess is None and "scores" in forecasts and forecasts["scores"].ndim == 1:
            guess = _band_means(truth * 1.0, _bands(forecasts["scores"]), weight)
        if guess is None:
            return cls(truth, forecasts["labels"], weight)
        truth = truth * 1.0 if guess.ndim == 1 else truth
        return cls(truth, guess.astype(float), weight, are_risks="values" not in forecasts)

    @cached_property
    def loss(self) -> Floats:
        truth, guess = self.truth, self.guess
        if truth is None:
            return np.asarray(-self.sign * guess, float)
        if guess.ndim == 2:
            return np.asarray(1 + (guess**2).sum(1) - 2 * guess[np.arange(len(truth)), truth])
        return np.asarray(2.0 * (guess != truth) if _are_codes(guess) else (truth - guess) ** 2)

    @cached_property
    def capped(self) -> Floats:
        """The loss, less what stands out from the other losses above the least."""
        loss = self.loss
        above = loss[loss > loss.min()]
        return np.minimum(loss, np.quantile(above, _CAPPED_FROM)) if len(above) else loss

    @cached_property
    def excess(self) -> Floats:
        """Beyond the loss of other rows with a like forecast: a doubtful call is no failure.

        What such rows lose above the mean by all erring one way is no excuse, or a fault that
        gives its rows forecasts of their own would hide itself.
        """
        guess = self.guess
        if self.truth is None:
            band: Ints = np.zeros(len(guess), np.intp)
        elif guess.ndim == 2:
            band = _bands(guess.max(1))
        else:
            band = codes_of(guess) if _are_codes(guess) else _bands(guess)
        alike, bias = (_band_means(each, band, self.weight) for each in (self.capped, self._signed))
        above_mean = alike - np.average(self.capped, weights=self.weight)
        return np.asarray(self.capped - alike + np.clip(above_mean, 0, bias**2))

    @property
    def _signed(self) -> Floats:
        """The error, capped like the loss. Among many classes, that of the likeliest."""
        truth, guess = self.truth, self.guess
        if truth is None or _are_codes(guess):
            return np.zeros(len(guess))
        if guess.ndim == 2:
            shared = np.sqrt(1 + 1 / (guess.shape[1] - 1))  # the others err by as much between them
            return np.asarray(shared * ((guess.argmax(1) == truth) - guess.max(1)))
        return np.asarray(np.sign(truth - guess) * np.sqrt(self.capped))

    def beside_baseline(self, inside: Bools, outside: Bools) -> tuple[Floats, Floats]:
        """What is gained over each side's own mean, and how much less that is than promised.

        A sound forecast gains as much as it varies, however noisy the outcome is.
        """
        assert self.truth is not None
        gain, promised = np.zeros((2, len(self.weight)))
        for side in (inside, outside):
            gain[side] = _deviations(self.truth[side], self.weight[side]) - self.loss[side]
            promised[side] = _deviations(self.guess[side], self.weight[side])
        return gain, promised - gain

    def in_log_odds(self, inside: Bools, outside: Bools) -> Floats | None:
        if self.truth is None or not self.are_risks:
            return None
        sides = [side & (self.weight > 0) for side in (inside, outside)]
        return errors_in_log_odds(self.truth, self.guess, self.weight, sides)


def constant_forecasts(gauge: Gauge, inside: Bools) -> Forecasts:
    """Each side's own mean, or commonest class, in the form that the metric needs."""
    layout, needs = gauge.layout, gauge.metric.needs
    like = gauge.forecasts[gauge.models[0]][needs]
    constant = np.zeros_like(like)
    for side in (inside, ~inside):
        truth, weight = layout.truth[side], None if layout.weight is None else layout.weight[side]
        if needs != "labels" and like.ndim == 1:
            constant[side] = np.average(truth, weights=weight)
        else:
            mass = np.bincount(truth, weight, layout.classes)
            constant[side] = mass.argmax() if needs == "labels" else mass / mass.sum()
    return {needs: constant}


def _are_codes(values: Array) -> bool:
    return values.dtype.kind != "f"


def _deviations(values: Array, weight: Floats) -> Floats:
    """Each one's squared distance from the mean."""
    if _are_codes(values):
        share = np.bincount(values, weight) / weight.sum()
        return np.asarray(1 + share @ share - 2 * share[values])
    squares = (values - np.average(values, 0, weight)) ** 2
    return np.asarray(squares.reshape(len(values), -1).sum(1))


def _bands(values: Array) -> Ints:
    count = np.clip(len(values) // _ROWS_A_BAND, 4, _MOST_BANDS)
    return np.asarray(midranks(values) * count, np.intp)


def _band_means(values: Floats, band: Ints, weight: Floats) -> Floats:
    means = np.bincount(band, values * weight) / np.bincount(band, weight)
    return np.asarray(np.nan_to_num(means)[band])
