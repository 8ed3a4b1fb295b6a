"""The results as GitHub-flavoured Markdown, fit for a pull-request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence

from heldout.records.results import Results
from heldout.report.grids import outline
from heldout.report.grids.grid import Cell, Grid
from heldout.report.prose import conclusion, gating, wording
from heldout.report.repeats import lesser_findings
from heldout.report.sections import sections
from heldout.report.text import capitalised, printable

# An underscore inside a word is already plain text.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
# GitHub makes mentions, references, links and emoji of these even when they are escaped.
_LINKED = re.compile(r"@(?=\w)|#(?=\d)|:(?=//|[\w+-]+:)|www(?=\.)", re.IGNORECASE)
_WORD_JOINER = "&#8288;"
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_SIGNS = {"refuted": "❌", "undecided": "⚠️", "holds": "✅"}
_ROWS = (60, 30, 15, 8, 4)  # of a table: the most with which the whole fits in a comment
_COMMENT_CHARACTERS = 65_536


def document(results: Results) -> str:
    blocks = list(filter(None, _blocks(results)))
    for rows in _ROWS:
        parts = (_table(each.cut(rows)) if isinstance(each, Grid) else each for each in blocks)
        text = "\n\n".join(parts) + "\n"
        if len(text) <= _COMMENT_CHARACTERS:
            break
    return text


def _blocks(results: Results) -> Iterator[str | Grid]:
    yield f"### {escaped(wording.title(results))}"
    yield escaped(" · ".join(wording.header(results)))
    yield _paragraph(conclusion.doubts(results))
    if judged := gating.lines(results):
        yield f"{_SIGNS[judged[0][0]]} {_paragraph([gating.headline(results)])}"
        yield _bullets(judged)
    yield _paragraph(conclusion.on_models(results))
    yield from outline.leading(results, 4)
    yield _bullets(_messages(results))
    yield from outline.details(results)
    for section in sections(results):
        yield from (f"### {section.title}", " ".join(map(escaped, section.sentences)))
        yield from section.grids
    if grids := list(outline.differences(results)):
        yield "<details><summary>Pair by pair</summary>"
        yield from grids
        yield "</details>"


def _paragraph(sentences: Sequence[str]) -> str:
    said = list(map(escaped, sentences))
    return " ".join([*(f"**{first}**" for first in said[:1]), *said[1:]])


def _bullets(messages: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{capitalised(status)}:** {escaped(text)}" for status, text in messages)


def _messages(results: Results) -> Iterator[tuple[str, str]]:
    yield from (("Failed", text) for text in wording.failures(results))
    for finding in lesser_findings(results):
        yield finding.severity, finding.message


def escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", printable(text).strip().translate(_ENTITIES))
    return _LINKED.sub(rf"\g<0>{_WORD_JOINER}", _LIST_NUMBER.sub(r"\g<0>\\", text))


def _cell(cell: Cell) -> str:
    text = escaped(cell.text)
    return (f"**{text}**" if cell.strong and text else text) + cell.aside.replace("[", r"\[")


def _table(grid: Grid) -> str:
    rule = [":--"] * grid.names + ["--:"] * (len(grid.head) - grid.names)
    rows = [map(_cell, grid.head), rule, *(map(_cell, row) for row in grid.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    notes = map(escaped, grid.notes)
    return "\n\n".join([f"#### {escaped(capitalised(grid.title))}", table, *notes])
