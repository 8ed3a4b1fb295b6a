"""Metrics of predicted classes."""

from functools import partial

import numpy as np

from heldout.common.vectors import Array
from heldout.metrics.declaration import UNBOUNDED, check_setting, declare
from heldout.tallies.confusion import Confusion
from heldout.tallies.confusion_ledger import ConfusionLedger

_NO_ROWS = "there are no rows"
_NO_POSITIVES = "there are no positive rows"
_NONE_FLAGGED = "no row is predicted positive"
_ALL_FLAGGED = "no row is predicted negative"
_NO_POSITIVES_AT_ALL = "no row is positive or predicted positive"
_ONE_CELL = "every row has the same class, and is predicted as it"
_AGREEMENT = "Agreement with the truth"
_WORKSHEET = "Diagnostic worksheet"
_IN_ORDER = "It takes the classes in the order listed; --classes sets that."

_metric = partial(
    declare,
    ledger=ConfusionLedger,
    needs="labels",
    rule="padded",
    topic=_AGREEMENT,
    topic_of_averages="Averages over the classes",
)
_share = partial(_metric, rule="share", classic="exact")
_kappa = partial(_metric, low=-1.0, classic="fleiss", undefined=_ONE_CELL)
_rate = partial(_share, two_class=True, topic=_WORKSHEET)
# One repeat with an empty cell would make the mean of the repeats infinite.
_ratio = partial(
    _metric,
    rule="padded_log",
    classic="log",
    two_class=True,
    high=UNBOUNDED,
    pooling="whole",
    topic=_WORKSHEET,
)
_odds = partial(_ratio, rule="odds", classic="exact")
_test_ratio = partial(_ratio, restated=False)


def _total(c: Confusion) -> Array:
    return c.total


def _flagged(c: Confusion) -> Array:
    return c.tp + c.fp


def _cleared(c: Confusion) -> Array:
    return c.tn + c.fn


@_share("accuracy", among=_total, undefined=_NO_ROWS, mcnemar=True, chance=lambda largest: largest)
def accuracy(c: Confusion) -> Array:
    """The share of rows whose class is predicted rightly.

    Right predictions / all rows.
    """
    return c.hits.sum(-1) / c.total


@_share("error rate", among=_total, undefined=_NO_ROWS, direction="lower", mcnemar=True)
def error_rate(c: Confusion) -> Array:
    """The share of rows whose class is predicted wrongly.

    Wrong predictions / all rows.
    """
    return c.missed.sum(-1) / c.total


@_metric(
    "balanced accuracy",
    undefined="only one class is present",
    restated=False,
    class_parts=lambda c: c.hits / c.actual,
)
def balanced_accuracy(c: Confusion) -> Array:
    """Accuracy as it would be if every class were equally common.

    The mean sensitivity of the classes that are present.
    """
    present = c.actual.real > 0
    classes = present.sum(-1)
    return (c.hits / c.actual).sum(-1, where=present) / np.where(classes > 1, classes, np.nan)


@_kappa("kappa")
def kappa(c: Confusion) -> Array:
    """Agreement with the truth beyond chance: 0 is chance, 1 is perfect.

    1 − observed disagreement / disagreement expected from the margins (Cohen 1960).
    """
    expected = (c.actual * (c.total[..., None] - c.predicted)).sum(-1)
    return 1 - c.missed.sum(-1) * c.total / expected


@_kappa("linear kappa", many_class=True, remark=_IN_ORDER)
def kappa_linear(c: Confusion) -> Array:
    """Kappa for ordered classes: an error costs its distance in the order of the classes.

    Kappa with the disagreement of classes i and j weighed |i − j| (Cohen 1968).
    """
    # A pair's distance is the number of borders between classes that lie between the two.
    actual, predicted, total = c.actual.cumsum(-1), c.predicted.cumsum(-1), c.total[..., None]
    expected = (actual * (total - predicted) + predicted * (total - actual))[..., :-1].sum(-1)
    return 1 - c.apart @ np.arange(c.apart.shape[-1]) * c.total / expected


@_kappa("quadratic kappa", many_class=True, remark=_IN_ORDER)
def kappa_quadratic(c: Confusion) -> Array:
    """Kappa for ordered classes: an error costs its squared distance in the order of the classes.

    Kappa with the disagreement of classes i and j weighed (i − j)² (Cohen 1968).
    """
    place = np.arange(c.apart.shape[-1])
    # Measured from the largest class, so that nothing is left to cancel when it is the only one.
    offset = place - c.actual.real.argmax(-1)[..., None]
    squares = c.total * ((c.actual + c.predicted) * offset**2).sum(-1)
    expected = squares - 2 * (c.actual * offset).sum(-1) * (c.predicted * offset).sum(-1)
    return 1 - c.apart @ place**2 * c.total / expected


@_metric("MCC", low=-1.0, undefined="the truth or the prediction has only one class")
def mcc(c: Confusion) -> Array:
    """Matthews' correlation of predicted with true classes: 0 is chance, 1 is perfect.

    The correlation of the class indicators of truth and prediction (Gorodkin 2004).
    """
    total = c.total[..., None]
    covariance = (c.hits * total - c.actual * c.predicted).sum(-1)
    true, predicted = ((m * (m.sum(-1)[..., None] - m)).sum(-1) for m in (c.actual, c.predicted))
    value = covariance / np.where((true * predicted).real > 0, np.sqrt(true * predicted), np.nan)
    return value - (value.real - value.real.clip(-1, 1))  # rounding can pass the ends


@_share(
    "no-information rate",
    rule="largest_share",
    among=_total,
    undefined=_NO_ROWS,
    direction=None,
    of_truth=True,
)
def no_information_rate(c: Confusion) -> Array:
    """The accuracy of always guessing the largest class.

    Rows of the largest class / all rows.
    """
    largest = c.actual.real.argmax(-1)[..., None]
    return np.take_along_axis(c.actual, largest, -1)[..., 0] / c.total


@_rate(
    "sensitivity",
    among=lambda c: c.tp + c.fn,
    undefined=_NO_POSITIVES,
    restated=False,
    kind_of_error=True,
)
def sensitivity(c: Confusion) -> Array:
    """The share of positive rows that are found; also called recall.

    TP / (TP + FN).
    """
    return c.tp / (c.tp + c.fn)


@_rate(
    "specificity",
    among=lambda c: c.tn + c.fp,
    undefined="there are no negative rows",
    restated=False,
    kind_of_error=True,
)
def specificity(c: Confusion) -> Array:
    """The share of negative rows that are cleared.

    TN / (TN + FP).
    """
    return c.tn / (c.tn + c.fp)


@_rate("precision", among=_flagged, undefined=_NONE_FLAGGED)
def precision(c: Confusion) -> Array:
    """The share of positive predictions that are right; the positive predictive value.

    TP / (TP + FP).
    """
    return c.tp / _flagged(c)


@_rate("NPV", among=_cleared, undefined=_ALL_FLAGGED)
def npv(c: Confusion) -> Array:
    """The share of negative predictions that are right; the negative predictive value.

    TN / (TN + FN).
    """
    return c.tn / _cleared(c)


@_metric("F1", two_class=True, undefined=_NO_POSITIVES_AT_ALL)
def f1(c: Confusion) -> Array:
    """The harmonic mean of precision and sensitivity.

    2 TP / (2 TP + FP + FN).
    """
    return fbeta(c, beta=1)


def _fbeta_limits(beta: float) -> tuple[float, float]:
    check_setting("fbeta", "beta", beta, beta > 0, "above 0", 2)
    return 0.0, 1.0


@_metric("F{beta:g}", two_class=True, undefined=_NO_POSITIVES_AT_ALL, limits=_fbeta_limits)
def fbeta(c: Confusion, beta: float = 2) -> Array:
    """Like F1, but sensitivity counts beta times as much as precision.

    (1 + β²) TP / ((1 + β²) TP + FP + β² FN).
    """
    return (1 + beta**2) * c.tp / ((1 + beta**2) * c.tp + c.fp + beta**2 * c.fn)


def _cost_limits(fp: float, fn: float) -> tuple[float, float]:
    check_setting("cost", "fp", fp, fp >= 0, "0 or more", 1)
    check_setting("cost", "fn", fn, fn >= 0 and fp + fn > 0, "0 or more, and not 0 with fp", 5)
    return 0.0, max(fp, fn)


@_metric(
    "cost (FP {fp:g}, FN {fn:g})",
    two_class=True,
    weighs_both_errors=True,
    on_request=True,
    direction="lower",
    undefined=_NO_ROWS,
    limits=_cost_limits,
)
def cost(c: Confusion, fp: float = 1, fn: float = 1) -> Array:
    """The mean cost of a row, when a false positive costs `fp` and a false negative `fn`.

    (fp · FP + fn · FN) / all rows.
    """
    return (fp * c.fp + fn * c.fn) / c.total


@_test_ratio("LR+", undefined=f"a class is absent, or {_NONE_FLAGGED}")
def lr_positive(c: Confusion) -> Array:
    """The positive likelihood ratio: how much a positive result multiplies the odds.

    Sensitivity / (1 − specificity).
    """
    return sensitivity(c) * (c.tn + c.fp) / c.fp


@_test_ratio("LR−", undefined=f"a class is absent, or {_ALL_FLAGGED}", direction="lower")
def lr_negative(c: Confusion) -> Array:
    """The negative likelihood ratio: how much a negative result multiplies the odds.

    (1 − sensitivity) / specificity.
    """
    return c.fn / (c.tp + c.fn) / specificity(c)


@_test_ratio("odds ratio", undefined="the truth or the prediction has only one class")
def dor(c: Confusion) -> Array:
    """The diagnostic odds ratio: the odds of a positive result in positives over negatives.

    (TP · TN) / (FP · FN).
    """
    return c.tp * c.tn / (c.fp * c.fn)


@_rate("prevalence", among=_total, undefined=_NO_ROWS, direction=None, of_truth=True)
def prevalence(c: Confusion) -> Array:
    """The share of rows that are positive; the pre-test probability.

    (TP + FN) / all rows.
    """
    return (c.tp + c.fn) / c.total


@_odds("pre-test odds", among=_total, undefined=_NO_ROWS, direction=None, of_truth=True)
def pretest_odds(c: Confusion) -> Array:
    """The odds of being positive before the result is known.

    Prevalence / (1 − prevalence).
    """
    return (c.tp + c.fn) / (c.tn + c.fp)


@_odds("post-test odds", among=_flagged, undefined=_NONE_FLAGGED)
def posttest_odds(c: Confusion) -> Array:
    """The odds of being positive after a positive result.

    Pre-test odds · LR+.
    """
    return c.tp / c.fp


@_rate("probability after a positive", among=_flagged, undefined=_NONE_FLAGGED)
def posttest_probability(c: Confusion) -> Array:
    """The probability of being positive after a positive result.

    Post-test odds / (1 + post-test odds), which equals the precision.
    """
    return precision(c)


@_rate(
    "probability after a negative",
    among=_cleared,
    undefined=_ALL_FLAGGED,
    direction="lower",
)
def posttest_probability_negative(c: Confusion) -> Array:
    """The probability of being positive after a negative result.

    FN / (FN + TN), which equals 1 − NPV.
    """
    return c.fn / _cleared(c)
