"""Default intervals for the metrics of a confusion table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from heldout.common.vectors import Bools, Floats
from heldout.inference import constants
from heldout.inference.basis import Basis, Interval
from heldout.inference.score_intervals import prevalence_rows, wilson, wilson_jeffreys
from heldout.tallies.confusion import Confusion
from heldout.tallies.confusion_ledger import ConfusionLedger


def tables(basis: Basis) -> tuple[Floats, Floats]:
    """The table of a mean repeat, and the variances of its cells."""
    ledger = basis.ledger()
    assert isinstance(ledger, ConfusionLedger)
    repeats = basis.structure.repeats[:, None, None]
    return ledger.counts / repeats, ledger.squared_weights / repeats


def as_share(basis: Basis, value: Floats) -> Floats:
    return 1 / (1 + 1 / value) if basis.metric.rule == "odds" else value


def from_share(basis: Basis, share: Floats) -> Floats:
    return share / (1 - share) if basis.metric.rule == "odds" else share


def effective_rows(basis: Basis) -> Floats:
    """How many equal, independent rows would make a share as certain as it is."""
    metric = basis.metric
    assert metric.declared.among is not None
    counts, variances = (Confusion.of(table) for table in tables(basis))
    share, heavy = (as_share(basis, metric.formula(table)) for table in (counts, variances))
    rows = metric.declared.among(counts) ** 2 / metric.declared.among(variances)
    # Weights cost more when the rarer outcome has the larger ones.
    imbalance = (heavy * (1 - share) ** 2 + (1 - heavy) * share**2) / (share * (1 - share))
    effective: Floats = rows / np.fmax(np.where(np.isfinite(imbalance), imbalance, 1), 1)
    return effective / basis.spread.inflation


def of_share(basis: Basis, share: Floats, rows: Floats, z: Floats) -> Interval:
    if basis.is_far_out:
        return Interval(*wilson_jeffreys(share, rows, z), "Wilson-Jeffreys")
    return Interval(*wilson(share, rows, z), "Wilson")


def share_interval(basis: Basis) -> Interval:
    found = of_share(basis, as_share(basis, basis.value), effective_rows(basis), basis.z)
    return Interval(from_share(basis, found.low), from_share(basis, found.high), found.method)


def largest_share_interval(basis: Basis) -> Interval:
    """The largest of several shares is too large, so the lower bound allows for the choice."""
    classes = basis.class_sizes.shape[-1]
    z = np.maximum(basis.z, -special.ndtri((1 - basis.level) / classes))
    low = of_share(basis, basis.value, effective_rows(basis), z).low
    return replace(share_interval(basis), low=low)


def _unevenness(basis: Basis) -> Floats:
    """Kish's design effect of the weights within the classes."""
    sample = basis.ledger().sample
    if sample.weight is None:
        return np.ones(len(basis.value))
    counted = (sample.weight > 0) * (1.0 if sample.copies is None else sample.copies)
    rows = sample.pools.sum(counted) / basis.structure.repeats
    return np.asarray(rows / basis.class_sizes.sum(-1))


def delta(
    basis: Basis, padding: Floats | float, heavier: Floats | float = 1.0
) -> tuple[Floats, Floats]:
    """The metric and its standard error, with `padding` made-up rows spread over the table.

    They weigh what the rows of their class typically do. In a class that is lighter than the rest,
    they may be `heavier` by a factor.
    """
    counts, variances = tables(basis)
    classes = counts.shape[-1]
    padding, heavier, inflation = (
        np.reshape(each, (-1, 1, 1)) for each in (padding, heavier, basis.spread.inflation)
    )
    made_up = padding / 2 / np.where(np.eye(classes), classes, classes * (classes - 1))
    overall = variances.sum((1, 2), keepdims=True) / counts.sum((1, 2), keepdims=True)
    weight = variances.sum(2, keepdims=True) / counts.sum(2, keepdims=True)
    weight = np.fmax(weight, np.fmin(weight * heavier, overall))
    padded = Confusion.of(counts / inflation + made_up * weight)
    terms = (variances / inflation + made_up * weight**2) * padded.gradient(
        basis.metric.formula
    ) ** 2
    return basis.metric.formula(padded), np.sqrt(terms.sum((1, 2)))


def _padded(
    basis: Basis, padding: float, bounds: Callable[[Floats, Floats], Floats], method: str
) -> Interval:
    """Far out, or where a few heavy rows decide it, the delta method falls short and is widened.

    Four made-up rows are z² at 95% (Agresti and Coull 1998). A small class may lack its heavy rows.
    """

    def padded_by(rows: Floats | float, heavier: Floats | float = 1.0) -> Floats:
        centre, error = delta(basis, rows, heavier)
        return bounds(centre, basis.z * error * np.array([[-1], [1]]))

    low, high = padded_by(padding)
    interval = Interval(low, high, method)
    unevenness = _unevenness(basis)
    if not (lopsided := _is_lopsided(basis, unevenness)).any():
        return interval
    wider = interval.out_to(*padded_by(basis.z**2, unevenness**2))
    if basis.class_sizes.shape[-1] == 2:
        wider = wider.out_to(*_from_shares(basis, np.positive, np.positive))
    return wider.where(lopsided, interval)


def padded_interval(basis: Basis) -> Interval:
    return _padded(basis, 4, np.add, "padded delta method")


def padded_logit_interval(basis: Basis) -> Interval:
    def bounds(centre: Floats, reach: Floats) -> Floats:
        return np.asarray(special.expit(special.logit(centre) + reach / (centre * (1 - centre))))

    return _padded(basis, 2, bounds, "padded logit method")


def padded_log_interval(basis: Basis) -> Interval:
    centre, error = delta(basis, padding=2)
    factor = np.exp(basis.z * error / centre)
    interval = Interval(centre / factor, centre * factor, "padded log method")
    lopsided = _is_lopsided(basis, _unevenness(basis)) | basis.has_small_class
    if not lopsided.any():
        return interval
    return interval.out_to(*_from_shares(basis, np.log, np.exp)).where(lopsided, interval)


def _is_lopsided(basis: Basis, unevenness: Floats) -> Bools:
    of_weights = unevenness * basis.class_sizes.sum(-1) / basis.kish_rows
    return np.asarray(basis.is_far_out | (of_weights > constants.UNEVEN_WEIGHTS))


def _from_shares(basis: Basis, scale: np.ufunc, back: np.ufunc) -> Floats:
    """Bounds from those of specificity, sensitivity and prevalence (Zou and Donner 2008)."""
    counts, sizes = Confusion.of(tables(basis)[0]), basis.class_sizes.T
    share = counts.actual[:, 1] / counts.total
    shares = np.array([*(counts.hits / counts.actual).T, share])
    rows = np.array([*sizes, prevalence_rows(share, *sizes)])
    found = of_share(basis, shares, rows / basis.spread.inflation, basis.z)

    def value(specificity: Floats, sensitivity: Floats, prevalence: Floats) -> Floats:
        tp, tn = prevalence * sensitivity, (1 - prevalence) * specificity
        table = Confusion.binary(tp, 1 - prevalence - tn, prevalence - tp, tn)
        return np.asarray(scale(basis.metric.formula(table)))

    centre, one_at_a_time = value(*shares), np.eye(3, dtype=bool)[:, :, None]
    moves = [
        value(*np.where(one_at_a_time, end, shares[:, None])) for end in (found.low, found.high)
    ]
    below, above = np.linalg.norm(np.sort(moves - centre, axis=0), axis=1)
    return np.asarray(back([centre - below, centre + above]))
