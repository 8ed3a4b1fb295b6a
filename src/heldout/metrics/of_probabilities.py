"""Metrics of predicted probabilities."""

from functools import lru_cache, partial

import numpy as np

from heldout.common.errors import InputError
from heldout.common.vectors import Array, Bools, Floats
from heldout.metrics.declaration import UNBOUNDED, declare
from heldout.tallies.calibration_bins import BinsLedger
from heldout.tallies.calibration_line import InterceptLedger, Line, SlopeLedger, stand_in_for_zero
from heldout.tallies.calibration_smooth import SmoothLedger
from heldout.tallies.moments import Moments, MomentsLedger, Term

LOG_LOSS_FLOOR = 2.0**-52
_CERTAIN = (
    "a probability is exactly 0 or 1 among unrounded ones; round them to 4 decimals, or go by "
    "oe_ratio and ici"
)


def _of_rounding(probability: Floats) -> str | None:
    if least := stand_in_for_zero(probability):
        return f"Probabilities that are rounded to 0 or 1 count as {least:g} from it."
    return None


_metric = partial(declare, needs="probabilities", topic="Probabilities")
_loss = partial(
    _metric,
    ledger=MomentsLedger,
    rule="log",
    direction="lower",
    undefined="there are no rows",
)
_line = partial(
    _metric,
    rule="line",
    classic="wald",
    remark_on=_of_rounding,
    direction=None,
    low=-UNBOUNDED,
    high=UNBOUNDED,
    two_class=True,
)
_of_risk = partial(_metric, ledger=MomentsLedger, two_class=True, of_one_risk=True)


def event(truth: Array, _probability: Floats) -> Array:
    return truth * 1.0


def predicted_risk(_truth: Array, probability: Floats) -> Array:
    return probability


@lru_cache(maxsize=256)  # a tally knows a term by its identity
def treated(threshold: float) -> tuple[Term, Term]:
    """Whether a row is a true positive at this risk, and whether it is a false one."""

    def reached(probability: Floats) -> Bools:
        # A 0.7 that was stored in single precision is not below 0.7.
        return np.asarray((probability >= threshold) | (probability == np.float32(threshold)))

    return lambda y, p: reached(p) * (y * 1.0), lambda y, p: reached(p) * (1.0 - y)


def probability_of_truth(truth: Array, probability: Floats) -> Floats:
    if probability.ndim == 1:
        return np.abs((1 - truth) - probability)
    return probability[np.arange(len(truth)), truth]


def _squared_gap(truth: Array, probability: Floats) -> Array:
    if probability.ndim == 1:
        return (truth - probability) ** 2
    gaps = probability.copy()
    gaps[np.arange(len(truth)), truth] -= 1
    return np.einsum("ij,ij->i", gaps, gaps)


def _surprise(truth: Array, probability: Floats) -> Array:
    given = probability_of_truth(truth, probability)
    return -np.log(given.clip(LOG_LOSS_FLOOR, 1 - LOG_LOSS_FLOOR))


def _below_floor(truth: Array, probability: Floats) -> Bools:
    return probability_of_truth(truth, probability) < LOG_LOSS_FLOOR


@_loss("Brier score", many_class_high=2.0, loss_of_a_miss=0.25)
def brier(m: Moments) -> Array:
    """The mean squared error of the probabilities; 0 is perfect.

    The mean of (y − p)². With more than two classes the squares are summed over the classes.
    """
    return m.mean(_squared_gap)


@_of_risk(
    "scaled Brier score",
    rule="skill",
    loss_of_a_miss=0.25,
    low=-UNBOUNDED,
    undefined="only one class is present",
)
def brier_scaled(m: Moments) -> Array:
    """The share of the Brier score of knowing only the prevalence that is saved; 1 is perfect.

    1 − Brier score / (prevalence × (1 − prevalence)); the index of prediction accuracy.
    """
    variance = m.covariance(event, event)
    return 1 - brier(m) / np.where(variance > 1e-14, variance, np.nan)


@_loss("log loss", high=UNBOUNDED, clipped=_below_floor, loss_of_a_miss=float(np.log(2)))
def log_loss(m: Moments) -> Array:
    """How surprising the truth is under the probabilities; 0 is perfect.

    The mean of −ln p of the true class, with p clipped to lie 2⁻⁵² from 0 and 1.
    """
    return m.mean(_surprise)


@_of_risk(
    "O/E ratio",
    rule="events",
    direction=None,
    high=UNBOUNDED,
    undefined="every probability is 0 and no row is positive",
)
def oe_ratio(m: Moments) -> Array:
    """Observed over expected positives, ideally 1; above 1 the probabilities are too low.

    The share of positives / the mean probability.
    """
    return m.mean(event) / m.mean(predicted_risk)


@_line(
    "calibration intercept",
    ledger=InterceptLedger,
    undefined=f"only one class is present, or {_CERTAIN}",
)
def calibration_intercept(line: Line) -> Array:
    """Ideally 0; above 0 the probabilities are too low on the whole, below 0 too high.

    The intercept of a logistic regression of the truth on the log odds, its slope held at 1.
    `rms::val.prob` prints another intercept, the one fitted together with the slope.
    """
    return line.coefficient


@_line(
    "calibration slope",
    ledger=SlopeLedger,
    needs_variety=True,
    undefined=f"the classes' probabilities do not overlap, or {_CERTAIN}",
)
def calibration_slope(line: Line) -> Array:
    """Ideally 1; below 1 the probabilities are too extreme, above 1 too timid.

    The slope of a logistic regression of the truth on the log odds, with a free intercept.
    """
    return line.coefficient


@_loss("calibration error", ledger=BinsLedger, rule="plain", two_class=True, raised_by_noise=True)
def calibration_error(gaps: Floats) -> Array:
    """The mean gap between predicted probability and observed share; 0 is perfect.

    The absolute gap in each of ten bins of equal width, weighted by the bin's rows.
    """
    return np.abs(gaps).sum(-1)


@_loss(
    "ICI", ledger=SmoothLedger, rule="plain", two_class=True, of_one_risk=True, raised_by_noise=True
)
def ici(mean_gap: Floats) -> Array:
    """The integrated calibration index: how far a probability typically is off; 0 is perfect.

    The mean absolute gap between each probability and the lowess curve of the truth on the
    probabilities (span 2/3); Eavg in `rms::val.prob`.
    """
    return mean_gap


def _net_benefit_limits(threshold: float) -> tuple[float, float]:
    if not 0 < threshold < 1:
        raise InputError(
            f"net_benefit needs a threshold above 0 and under 1, not {threshold}. For a risk of "
            "10%, write 'net_benefit(threshold=0.1)'."
        )
    return -threshold / (1 - threshold), 1.0


@_of_risk(
    "net benefit at {threshold:g}",
    rule="net_benefit",
    limits=_net_benefit_limits,
    undefined="there are no rows",
    on_request=True,
)
def net_benefit(m: Moments, threshold: float = 0.1) -> Array:
    """True positives a row, net of false ones, from treating at this risk; treating none gives 0.

    (TP − FP × threshold / (1 − threshold)) / all rows, where a probability at or above the
    threshold is positive (Vickers and Elkin 2006).
    """
    found, alarms = map(m.mean, treated(threshold))
    return found - alarms * threshold / (1 - threshold)
