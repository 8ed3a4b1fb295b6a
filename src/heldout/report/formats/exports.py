"""The text of a report file, by its extension."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, fields
from io import StringIO
from math import isnan

from heldout.records.drift import SplitFigure
from heldout.records.results import Results
from heldout.report import gate
from heldout.report.formats import latex, markdown, plain_data
from heldout.report.prose import gating
from heldout.report.text import printable

# What a spreadsheet would run as a formula. A label such as -1 is only a number.
_FORMULA = re.compile(r"\s*(?![-+]?\d+(\.\d+)?$)[-+=@\uff0b\uff0d\uff1d\uff20]")
_COLUMNS = ("model", "metric", "class", "segment", "value", "low", "high", "method", "note")
_OF_DIFFERENCES = ("versus", "p", "p_adjusted", "verdict")


def _html(results: Results) -> str:
    from heldout.report.formats import html

    return html.page(results)


def _json(results: Results) -> str:
    return json.dumps(plain_data.to_dict(results), allow_nan=False, ensure_ascii=False) + "\n"


def _csv(results: Results) -> str:
    """A row an estimate, with every digit; then the differences, if the metrics were named."""
    file = StringIO()
    # Quoted text stays in one cell where a spreadsheet also splits at semicolons.
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    differences = results.differences if results.settings.metrics else ()
    file.write(",".join(_COLUMNS + _OF_DIFFERENCES * bool(differences)) + "\n")
    # A row may be copied out alone, so each says that it is in doubt, or that the gate is unmet.
    caution = "".join(f"In doubt: {first.message} " for first in results.doubts[:1])
    if gate.status(results) not in (None, "holds"):
        caution += f"{gating.headline(results)} "

    def write(*cells: str | float | None) -> None:
        writer.writerow(map(_cell, cells))

    blanks = [None] * len(_OF_DIFFERENCES) * bool(differences)
    for e in results.estimates:
        note = f"{caution}{e.note or ''}".rstrip()
        write(
            e.model, e.metric, e.class_, e.segment, e.value, e.low, e.high, e.method, note, *blanks
        )
    for d in differences:
        note = f"{caution}{d.note or ''}".rstrip()
        about = (f"{d.model} - {d.versus}", d.metric, None, d.segment)
        write(*about, d.value, d.low, d.high, d.test, note, d.versus, d.p, d.p_adjusted, d.verdict)
    return file.getvalue()


def splits_csv(figures: Iterable[SplitFigure]) -> str:
    file = StringIO()
    file.write(",".join(field.name for field in fields(SplitFigure)) + "\n")
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for figure in figures:
        writer.writerow(each if isinstance(each, int) else _cell(each) for each in astuple(figure))
    return file.getvalue()


def _cell(cell: str | float | None) -> str | float | None:
    if cell is None or isinstance(cell, str):
        return _inert(cell)
    return None if isnan(cell) else float(cell)


def _inert(text: str | None) -> str:
    text = printable(text or "")
    return f"'{text}" if _FORMULA.match(text) else text


FORMATS: Mapping[str, Callable[[Results], str]] = {
    ".html": _html,
    ".json": _json,
    ".csv": _csv,
    ".md": markdown.document,
    ".tex": latex.document,
}
