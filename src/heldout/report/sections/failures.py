"""Where a model fails: its weak segments, and its hardest rows."""

from collections.abc import Iterator, Sequence
from math import isnan

from heldout.common.phrases import first_few
from heldout.records.diagnosis import Diagnosis, HardRow, Upset, WeakSegment
from heldout.records.results import Results
from heldout.report import digits
from heldout.report.grids.grid import Cell, Grid
from heldout.report.prose.wording import in_prose, label
from heldout.report.sections.section import Section, cells, figure_cell, not_done
from heldout.report.text import listed

_MOST_IN_WORDS = 3
_PRIVATE = "This report holds ids and feature values from the data. Share it as you would those."
_MEASURED = (
    "Each segment was found on half of the rows, and its figures are from the other half. The "
    "baseline gives every row of the segment its mean, or its commonest class."
)


def weak_segments(results: Results, found: Diagnosis) -> Section:
    aside = [f"Not searched, as they follow from the truth: {first_few(found.unsearched)}."]
    aside *= bool(found.unsearched)
    if reasons := not_done(found, "weak_segments"):
        return Section("weak_segments", "Where it fails", [*reasons, *aside])
    grids = [
        _segment_grid(title, found, segments)
        for title, segments in (
            ("weak segments", found.weak_segments),
            ("harder segments, where the model is not shown to be at fault", found.noisy_segments),
        )
        if segments
    ]
    grids += [_upset_grid(results, found.upsets)] if found.upsets else []
    aside += [_PRIVATE] * ("hardest" in found.skipped)  # which otherwise says it
    return Section("weak_segments", "Where it fails", [*_in_words(results, found), *aside], grids)


def _in_words(results: Results, found: Diagnosis) -> Iterator[str]:
    for one in found.weak_segments[:_MOST_IN_WORDS]:
        yield f"Where {one.text} ({one.rows:,} rows), {_figures(found, one)}."
    if (more := len(found.weak_segments) - _MOST_IN_WORDS) > 0:
        yield f"The tables of a report hold {more} more."
    weak = {segment.model for segment in found.weak_segments}
    if sound := [in_prose(model) for model in found.models if model not in weak]:
        yield f"No segment of one or two conditions is shown to be weak for {listed(sound)}."
    for one in found.noisy_segments[:1]:
        yield (
            f"Rows where {one.text} are harder, but the model is not shown to be at fault: "
            f"{_figures(found, one)}."
        )
    for upset in found.upsets[:_MOST_IN_WORDS]:
        yield (
            f"Where {upset.text} ({upset.rows:,} rows), {upset.model} loses to {upset.versus}: the "
            f"difference in {label(results, upset.metric)} is "
            f"{digits.with_interval(upset, signed=True)}."
        )


def _figures(found: Diagnosis, one: WeakSegment) -> str:
    rest, baseline, elsewhere = _beside(one)
    text = (
        f"{in_prose(one.model)} has {found.labels[one.metric]} {digits.with_interval(one)} against "
        f"{rest} elsewhere"
    )
    return text + f"; the baseline has {baseline} against {elsewhere}" * (not isnan(one.baseline))


def _beside(one: WeakSegment) -> list[str]:
    places = digits.decimals([one])
    return [digits.number(each, places) for each in (one.rest, one.baseline, one.baseline_rest)]


def _segment_grid(title: str, found: Diagnosis, segments: Sequence[WeakSegment]) -> Grid:
    head = cells("model", "segment", "metric", "rows", "there", "elsewhere")
    head += cells("baseline there", "baseline elsewhere", "adjusted p")
    rows = [
        [
            Cell(one.model, model=one.model),
            *cells(one.text, found.labels[one.metric], f"{one.rows:,}"),
            figure_cell(one),
            *cells(*_beside(one), digits.p_value(one.p_adjusted)),
        ]
        for one in segments
    ]
    return Grid(title, head, rows, [_MEASURED], names=3)


def _upset_grid(results: Results, upsets: Sequence[Upset]) -> Grid:
    gap = f"difference in {label(results, upsets[0].metric)}"
    rows = [
        [
            Cell(one.versus, model=one.versus),
            *cells(one.text, f"{one.rows:,}"),
            figure_cell(one, signed=True),
            Cell(digits.p_value(one.p_adjusted)),
        ]
        for one in upsets
    ]
    head = cells("to", "segment", "rows", gap, "adjusted p")
    return Grid(f"where {upsets[0].model} loses", head, rows, names=2)


def hardest(results: Results, found: Diagnosis) -> Section | None:
    title = "The hardest rows"
    by_model = {m: [row for row in found.hardest if row.model == m] for m in found.models}
    if reasons := not_done(found, "hardest"):
        return Section("hardest", title, reasons)
    if not by_model:
        return None
    model, rows = next(iter(by_model.items()))
    said = [_worst(in_prose(model), rows), _PRIVATE]
    if rows and (followed := results.follow_up):
        when = f"{followed.column} = {followed.horizon:g}"
        said[0] += f" The truth here is the outcome at {when}, so a later event counts as none."
    grids = [_row_grid(model, rows) for model, rows in by_model.items() if rows]
    return Section("hardest", title, said, grids)


def _worst(model: str, rows: Sequence[HardRow]) -> str:
    if not rows:
        return f"No held-out row is a clear miss for {model}."
    named = listed(
        f"{_name(row)} (true {_shown(row.truth)}, predicted {_predicted(row)})"
        for row in rows[:_MOST_IN_WORDS]
    )
    if rows[0].confidence is None and isinstance(rows[0].prediction, str):
        return f"There are no probabilities to rank the misses of {model} by. They include {named}."
    return f"The worst misses of {model} are {named}. Check their labels."


def _row_grid(model: str, rows: Sequence[HardRow]) -> Grid:
    named = rows[0].id is not None
    head = cells(*["id"] * named, "row", "true", "predicted")
    lines = [
        cells(*[row.id or ""] * named, row.place, _shown(row.truth), _predicted(row))
        for row in rows
    ]
    return Grid(f"hardest rows for {model}", head, lines, names=1 + named)


def _name(row: HardRow) -> str:
    return f"row {row.row}" if row.id is None else f"id {row.id}"


def _shown(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.6g}"


def _predicted(row: HardRow) -> str:
    if row.confidence is None:
        return _shown(row.prediction)
    sure = ">99.9%" if 0.999 < row.confidence < 1 else digits.percent(row.confidence)
    return f"{row.prediction} at {sure}"
