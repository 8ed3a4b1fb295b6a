"""Performance period by period."""

from math import isnan

from heldout.records.drift import Drift
from heldout.records.results import Results
from heldout.report import digits
from heldout.report.grids.grid import Cell, Grid
from heldout.report.prose.wording import in_prose, label, with_named_interval
from heldout.report.sections.section import Section, cells, figure_cell


def section(results: Results) -> Section | None:
    if not results.drift:
        return None
    first = results.drift[0]
    head = [*cells("period", "rows"), *(Cell(d.model, model=d.model) for d in results.drift)]
    rows = [
        [*cells(same[0].label, f"{same[0].rows:,}"), *map(figure_cell, same)]
        for same in zip(*(drift.periods for drift in results.drift), strict=True)
    ]
    grid = Grid(f"{label(results, first.metric)} by period", head, rows)
    return Section("drift", "Over time", [_trend(results, first)], [grid], is_short=True)


def latest(results: Results) -> list[str]:
    """For the verdict: what the first model does now, if it has declined."""
    for drift in results.drift:
        if drift.declines and drift.model == results.verdict.ranking[0]:
            figure = with_named_interval(results, drift.latest)
            return [
                f"It gets worse with time: in the latest period ({drift.latest.label}) "
                f"{in_prose(drift.model)} has {label(results, drift.metric)} {figure}."
            ]
    return []


def _trend(results: Results, drift: Drift) -> str:
    subject = f"The {label(results, drift.metric)} of {in_prose(drift.model)}"
    if isnan(drift.p):
        return f"{subject} has an interval in fewer than two periods, so no trend can be tested."
    aside = f"({digits.p_stated(drift.p)})"
    if drift.declines:
        return f"{subject} gets worse by more than chance explains {aside}."
    if drift.p < 1 - results.settings.level:
        return f"{subject} changes with time {aside}, but not for the worse of late."
    return f"{subject} shows no clear trend {aside}."
