"""The curves that judge predicted risks: smooth calibration, their spread, and net benefit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.analysis.curves.tracing import Tracer, binned, numbers, tables_at
from heldout.common.vectors import Floats
from heldout.inference.of_risks import net_benefit_reach
from heldout.inference.score_intervals import wilson
from heldout.records.curves import Curve
from heldout.tallies.calibration_smooth import SmoothLedger
from heldout.tallies.confusion import Confusion
from heldout.tallies.incidence import IncidenceLedger
from heldout.tallies.restating import at_prevalence

_RISK_BINS = 50
_TAIL = 0.005  # of the rows: so few high risks would stretch the axes and show only noise


def smooth_calibration(tracer: Tracer) -> Iterator[Curve]:
    """The curve behind the ICI, and the spread of the risks under it."""
    sample = tracer.whole
    if tracer.prevalence is not None:
        sample = at_prevalence(sample, tracer.prevalence)
    *_, smooth = next(SmoothLedger(sample).curves())
    last = smooth.mass.cumsum().searchsorted((1 - _TAIL) * smooth.mass.sum())
    shown = 0, np.union1d(np.flatnonzero(smooth.is_anchor[0, :last]), last)
    x = smooth.risk[shown]
    y = (x + smooth.gap[shown]).clip(0, 1)
    low = high = None
    if tracer.z is not None:
        # Repeats, groups and splits make the entries worth fewer rows than they number.
        sizes = sample.by_class(sample.mass)[0] ** 2 / sample.by_class(sample.squared_mass)[0]
        inflation = max(np.nansum(sizes) / tracer.class_sizes.sum(), 1)
        reach = tracer.z * smooth.error[shown] * np.sqrt(inflation)
        # Rows with no event show no spread, so the band is at least that of a share.
        low, high = wilson(y, smooth.rows[shown] / inflation, tracer.z)
        low, high = np.minimum(low, y - reach).clip(0), np.maximum(high, y + reach).clip(0, 1)
    yield tracer.curve("calibration_smooth", x, y, low=low, high=high)
    edges = np.linspace(0, min(1.02 * x[-1], 1) or 1, _RISK_BINS + 1)
    counts = binned(sample, edges[1:-1], sample.mass)[0].sum(-1)
    yield tracer.curve("risks", edges, counts / counts.sum())


def _thresholds(prevalence: float) -> Floats:
    """Every whole percent, and finer steps down to a fifth of a low prevalence."""
    steps = np.arange(1, 100)
    finest = 2 if prevalence <= 0 else int(np.clip(np.ceil(np.log10(5 / prevalence)), 2, 7))
    return np.unique([steps / 10**digits for digits in range(2, finest + 1)])


def decision_curves(tracer: Tracer) -> tuple[Curve, Curve]:
    """The net benefit of acting on the model, and of treating all."""
    mass = tracer.whole.by_class(tracer.whole.mass)[0]
    share = mass[1] / mass.sum() if tracer.prevalence is None else tracer.prevalence
    cut = _thresholds(share)
    tables, odds = Confusion(tables_at(tracer.whole, cut).margins[0]), cut / (1 - cut)
    if tracer.prevalence is not None:
        tables = tables.at_prevalence(tracer.prevalence)
    found: Floats = tables.tp / tables.total
    alarms: Floats = tables.fp / tables.total
    if tracer.whole.follow_up is not None:  # as the metric has it
        found, alarms = IncidenceLedger(tracer.whole).tally().treated(cut)
    benefit, shares = found - odds * alarms, np.full(len(cut), share)
    low: Floats | None = None
    high: Floats | None = None
    if tracer.z is not None:
        fixed = tracer.prevalence is not None
        below, above = net_benefit_reach(
            found, alarms, shares, odds, tracer.class_sizes, tracer.z, fixed=fixed
        )
        low, high = benefit - below, benefit + above
    own = tracer.curve("decision", cut, benefit, low=low, high=high)
    everyone = numbers(share - odds * (1 - share))
    return own, replace(own, model=None, y=everyone, low=None, high=None, chance=float(share))
