"""The tables as LaTeX, to `\\input` in a paper that loads booktabs."""

import re

from heldout.report import comparison, lookup, outline, wording
from heldout.report.grid import Cell, Grid
from heldout.report.text import capitalised, printable
from heldout.results import Results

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
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "↓": r"$\downarrow$",
        "→": r"$\rightarrow$",
    }
)
_LONGEST_UNFOLDED_NAME = 30
_MOST_ROWS = 40  # a float cannot break across pages


def document(results: Results) -> str:
    grids = outline.leading(results, 2)
    if pairs := lookup.ranking_differences(results):
        grids.append(comparison.differences(results, pairs))
    facts = "; ".join(wording.header(results))
    tables = [
        _table(grid, start, facts if number == 0 else "")
        for number, grid in enumerate([*grids, *outline.details(results)])
        for start in range(0, len(grid.rows), _MOST_ROWS)
    ]
    return "\n\n".join([r"% Needs \usepackage{booktabs}", *tables]) + "\n"


def escaped(text: str) -> str:
    return re.sub(r"-(?=-)", "-\0", printable(text)).translate(_COMMANDS).replace("\0", "{}")


def _cell(cell: Cell, *, stacked: bool) -> str:
    text = escaped(cell.text)
    text = rf"\textbf{{{text}}}" if cell.strong else text
    text += rf"\textsuperscript{{{cell.mark}}}" if cell.mark else ""
    if not cell.interval:
        return text
    interval = f"({escaped(cell.interval)})"
    if stacked:
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\{interval}\end{{tabular}}"
    return f"{text} {interval}"


def _table(grid: Grid, start: int, facts: str) -> str:
    stacked = len(grid.head) > 4  # intervals go under their values, to fit the page
    head, *rows = (
        " & ".join(_cell(cell, stacked=stacked) for cell in row) + r" \\"
        for row in (grid.head, *grid.rows[start : start + _MOST_ROWS])
    )
    longest = (max(len(row[index].text) for row in grid.rows) for index in range(grid.names))
    folded = rf"p{{{0.3 / grid.names**0.6:.2f}\linewidth}}"
    names = "".join("l" if length <= _LONGEST_UNFOLDED_NAME else folded for length in longest)
    caption = capitalised(grid.title) + ", continued" * bool(start) + f" ({facts})" * bool(facts)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{escaped(caption)}.}}",
            rf"\begin{{tabular}}{{{names}{'r' * (len(grid.head) - grid.names)}}}",
            *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            *(rf"\par\smallskip{{\footnotesize {escaped(note)}\par}}" for note in grid.notes),
            r"\end{table}",
        ]
    )
