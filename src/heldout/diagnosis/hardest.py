"""The held-out rows that a model gets most confidently wrong."""

import re
from collections.abc import Iterator

import numpy as np

from heldout.analysis.thresholds.units import lower_markers
from heldout.common.vectors import Array, Floats, midranks
from heldout.diagnosis.gauge import Gauge
from heldout.diagnosis.misses import Misses
from heldout.outcomes import outcome_of
from heldout.records.diagnosis import HardRow, Origin

LISTED = 20
_ROW_NUMBER = re.compile(r".*, row (\d+)", re.DOTALL)


def hardest(gauge: Gauge, model: str, origin: Origin) -> Iterator[HardRow]:
    """By the mean error over the repeats. Rows whose class is right are never listed."""
    misses, rows, row = Misses.of(gauge, model), gauge.predictions.rows, gauge.row
    forecasts, target = gauge.forecasts[model], gauge.predictions.target
    assert misses.truth is not None
    loss = misses.loss
    is_marker = "probabilities" not in forecasts and np.ndim(forecasts.get("scores", 0)) == 1
    if is_marker:
        loss = (misses.truth - midranks(forecasts["scores"])) ** 2
    stated = None
    if (
        model in origin.confidences
        and "probabilities" not in forecasts
        and len(row) == len(rows.truth)
    ):
        stated = origin.confidences[model][rows.place]
        loss = loss * (1 + stated[row])
    known = misses.weight > 0  # a censored row has no outcome to be wrong about
    mean = np.bincount(row, loss * known) / np.maximum(np.bincount(row, known), 1)
    if rows.place is not None:  # a row of the file may stand for several
        mean[1:] *= np.diff(rows.place)[: len(mean) - 1] != 0
    classes = np.array(target.classes, object)[outcome_of(target).tallied_order]
    for index in np.argsort(-mean, kind="stable")[:LISTED]:
        if mean[index] <= 0:
            return
        own = np.flatnonzero((row == index) & known)
        truth, confidence = gauge.layout.truth[own[0]], None
        if "values" in forecasts:
            said = float(truth), float(misses.guess[own].mean())
        elif is_marker:
            if mean[index] <= 0.25:  # it lies in the right half of the markers
                return
            sign = -1 if model in lower_markers(gauge.predictions.models) else 1
            said = classes[truth], sign * float(forecasts["scores"][own].mean())
        else:
            shares = _shares(misses.guess[own], len(classes))
            if shares[truth] >= shares.max():
                continue
            said = classes[truth], classes[shares.argmax()]
            confidence = float(shares.max()) if "probabilities" in forecasts else None
            confidence = confidence if stated is None else float(stated[index])
        place = origin.locate(int(index if rows.place is None else rows.place[index]))
        number = _ROW_NUMBER.match(place)
        assert number is not None
        name = None if rows.id is None else str(rows.id[index])
        yield HardRow(model, int(number[1]), name, *said, confidence, place)


def _shares(guesses: Array, classes: int) -> Floats:
    """What one row's forecasts give each class, on average."""
    if guesses.dtype.kind != "f":
        return np.bincount(guesses, minlength=classes) / len(guesses)
    mean = guesses.mean(0)
    return np.asarray(mean if guesses.ndim == 2 else [1 - mean, mean])
