"""The tables as LaTeX, to `\\input` in a paper that loads booktabs and graphicx."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

from heldout.records.results import Results
from heldout.report.grids import outline
from heldout.report.grids.grid import Cell, Grid
from heldout.report.prose import conclusion, gating, wording
from heldout.report.sections import Section, sections
from heldout.report.text import capitalised, folded, printable

_COMMANDS = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # else options of `\\`
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "–": "--",
        "−": "$-$",
        "×": r"$\times$",
        "·": r"$\cdot$",
        "∞": r"$\infty$",
        "²": r"$^2$",
        "χ": r"$\chi$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "↓": r"$\downarrow$",
        "→": r"$\rightarrow$",
    }
)
_Cells: TypeAlias = list[list[list[str]]]  # by row, column and line
_NAME_WIDTH = 36
_MOST_LINES = 40  # a float cannot break across pages
_MOST_FIGURES_A_ROW = 8
_MOST_WAITING_FLOATS = 16  # LaTeX stops with an error when too many await a place
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def document(results: Results) -> str:
    grids = outline.leading(results, 3) + outline.differences(results)
    grids = [grid for grid in (*grids, *outline.details(results)) if grid.rows]
    lone = [f"model: {card.model}" for card in results.models if len(results.models) == 1]
    facts = "; ".join([*lone, *wording.header(results)])
    judged = (f"{capitalised(status)}: {text}" for status, text in gating.lines(results))
    opening = list(filter(None, [*conclusion.doubts(results), gating.headline(results), *judged]))
    grids[:1] = [replace(first, notes=[facts, *first.notes]) for first in grids[:1]]
    parts = (part for grid in grids for part in _parts(grid))
    tables = [_table(*part, [] if at else opening) for at, part in enumerate(parts)]
    tables += [block for section in sections(results) for block in _section(section)]
    for at in range(_MOST_WAITING_FLOATS, len(tables), _MOST_WAITING_FLOATS):
        tables[at] = f"\\clearpage\n{tables[at]}"
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}", *tables]) + "\n"


def _section(section: Section) -> list[str]:
    """Its sentences stand above its first table, or alone in a float."""
    said = [section.title, " ".join(section.sentences)]
    parts = (part for grid in section.grids if grid.rows for part in _parts(grid))
    tables = [_table(*part, [] if at else said) for at, part in enumerate(parts)]
    return tables or ["\n".join([r"\begin{table}[htbp]\small", *_above(said), r"\end{table}"])]


def _above(opening: list[str]) -> list[str]:
    said = [rf"\textbf{{{escaped(first)}}}" for first in opening[:1]] + [*map(escaped, opening[1:])]
    return [rf"{{\raggedright {line}\par}}\smallskip" for line in said]


def escaped(text: str) -> str:
    return re.sub(r"-(?=-)", "-\0", printable(text)).translate(_COMMANDS).replace("\0", "{}")


def _lines(cell: Cell, *, stacked: bool) -> list[str]:
    lines = [escaped(line) for line in folded(printable(cell.text), _NAME_WIDTH)]
    lines = [rf"\textbf{{{line}}}" if cell.strong else line for line in lines]
    lines[0] = r"\quad " * cell.inset + lines[0]
    lines[-1] += rf"\textsuperscript{{[{cell.mark}]}}" * bool(cell.mark)
    if cell.interval:
        interval = f"({escaped(cell.interval)})"
        lines[-1:] = [lines[-1], interval] if stacked else [f"{lines[-1]} {interval}"]
    return lines


def _parts(grid: Grid) -> Iterator[tuple[Grid, str, _Cells]]:
    """`grid` in as many floats as it takes to fit pages."""
    stacked = any(sum(bool(cell.interval) for cell in row) > 2 for row in grid.rows)
    head, *rows = ([_lines(c, stacked=stacked) for c in row] for row in (grid.head, *grid.rows))
    rows_a_page = max(1, len(rows) * _MOST_LINES // sum(max(map(len, row)) for row in rows))
    caption = capitalised(grid.title)
    for left in range(grid.names, len(head), _MOST_FIGURES_A_ROW):
        for top in range(0, len(rows), rows_a_page):
            part = [
                row[: grid.names] + row[left : left + _MOST_FIGURES_A_ROW]
                for row in (head, *rows[top : top + rows_a_page])
            ]
            yield grid, caption, part
            caption = f"{capitalised(grid.title)}, continued"


def _stack(lines: list[str], side: str) -> str:
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"


def _table(grid: Grid, caption: str, cells: _Cells, opening: list[str]) -> str:
    """`opening` stands above the figures, inside the float so that they never part."""
    sides = "l" * grid.names + "r" * (len(cells[0]) - grid.names)
    head, *rows = (" & ".join(map(_stack, row, sides)) + r" \\" for row in cells)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{escaped(caption)}.}}",
            *_above(opening),
            _SHRINK_TO_FIT,
            rf"\begin{{tabular}}{{{sides}}}",
            *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            *(rf"\par\smallskip{{\footnotesize {escaped(note)}\par}}" for note in grid.notes),
            r"\end{table}",
        ]
    )
