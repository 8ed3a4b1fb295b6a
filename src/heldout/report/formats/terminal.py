"""The results as a terminal shows them: what was done, the table, the verdict, what to look at."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from heldout.records.results import Results
from heldout.report.formats import terminal_columns
from heldout.report.grids import outline
from heldout.report.grids.grid import Grid
from heldout.report.prose import conclusion, gating, wording
from heldout.report.repeats import lesser_findings
from heldout.report.sections import Section, sections
from heldout.report.text import capitalised, printable, printable_lines

_PLAIN_WIDTH = 80
# Options with their values stay on one line, so that they can be pasted.
_OPTION = r"--[a-z-]+ (?:'[^']*'|\S)+"
_OPTIONS = re.compile(f"{_OPTION}(?: {_OPTION})*")
_GLUE = "\ue000"
_WIDEST_PROSE = 100
_STATUS_STYLES = {"holds": "green", "refuted": "bold red", "undecided": "yellow"}


def render(results: Results, *, show_models: bool = False) -> RenderableType:
    """The results as something that a Rich console prints, fitted to its width."""
    return _View(results, show_models)


def plain_text(results: Results, *, show_models: bool = False) -> str:
    """What an 80-column terminal shows, without colour."""
    file = StringIO()
    console = Console(file=file, width=_PLAIN_WIDTH, color_system=None, force_jupyter=False)
    console.print(render(results, show_models=show_models))
    return file.getvalue().rstrip("\n")


@dataclass(frozen=True)
class _View:
    results: Results
    show_models: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        screen = _Screen(self.results, console, options.max_width)
        sections = [*screen.sections(), *(screen.models() if self.show_models else ())]
        for number, lines in enumerate(filter(None, sections)):
            if number:
                yield Text()
            yield from lines


@dataclass(frozen=True)
class _Screen:
    results: Results
    console: Console
    width: int

    def sections(self) -> Iterator[list[Text]]:
        yield self.header()
        yield self.doubts()
        yield self.gate()
        yield from map(self.ranking, self.leading())
        yield self.failures()
        yield self.verdict()
        yield from map(self.table, outline.named_differences(self.results))
        yield from map(self.table, outline.details(self.results, brief=True))
        yield from map(self.section, sections(self.results))
        yield self.findings()

    def header(self) -> list[Text]:
        """The facts, with lines broken between them rather than inside one."""
        lines: list[str] = []
        for fact in map(printable, wording.header(self.results)):
            if lines and cell_len(joined := f"{lines[-1]} · {fact}") <= self.width:
                lines[-1] = joined
            else:
                lines.append(fact)
        return [Text(line) for line in lines]

    def leading(self) -> list[Grid]:
        """The ranked table, with as many of the usual metrics as fit in one block."""
        for metrics in range(4, 0, -1):
            grids = outline.leading(self.results, metrics, brief=True)
            lines = (line for grid in grids for line in self.lines(grid))
            if all(lines):
                return grids
        return outline.leading(self.results, 2, brief=True)

    def lines(self, grid: Grid) -> list[Text]:
        return list(terminal_columns.lay_out(grid, self.width))

    def ranking(self, grid: Grid) -> list[Text]:
        return self.table(grid)[0 if self.results.validation else 1 :]

    def table(self, grid: Grid) -> list[Text]:
        notes = (line for note in grid.notes for line in self.paragraph(_text(note, "dim")))
        return [_text(f" {capitalised(grid.title)}", "bold"), *self.lines(grid), *notes]

    def section(self, section: Section) -> list[Text]:
        said = (line for text in section.sentences for line in self.paragraph(_text(text)))
        shown = (line for grid in section.grids if section.is_short for line in self.table(grid))
        return [_text(f" {section.title}", "bold"), *said, *shown]

    def paragraph(self, text: Text, bullet: str = "", style: str = "") -> list[Text]:
        """`text` wrapped, and hanging from `bullet`."""
        indent = 1 + len(bullet)
        width = max(min(self.width, _WIDEST_PROSE) - indent, 1)
        text = text.copy()
        text.plain = _OPTIONS.sub(
            lambda found: found[0].replace(" ", _GLUE) if len(found[0]) < width else found[0],
            text.plain,
        )
        lines = text.wrap(self.console, width, overflow="fold")
        for line in lines:
            line.plain = line.plain.replace(_GLUE, " ")
            line.rstrip()
        return [
            Text.assemble(" " * indent if number else (f" {bullet}", style), line)
            for number, line in enumerate(lines)
        ]

    def doubts(self) -> list[Text]:
        lines: list[Text] = []
        for text in conclusion.doubts(self.results):
            if lines:
                lines += self.paragraph(_text(text), "? ", "bold red")
            else:
                lines += self.paragraph(_text(text, "bold red"))
        return lines

    def verdict(self) -> list[Text]:
        first, *others = conclusion.on_models(self.results)
        sentences = [_text(first, "bold"), *map(_text, others)]
        return [line for sentence in sentences for line in self.paragraph(sentence)]

    def failures(self) -> list[Text]:
        failed = wording.failures(self.results)
        return [line for text in failed for line in self.paragraph(_text(text), "× ", "red")]

    def gate(self) -> list[Text]:
        lines: list[Text] = []
        for status, text in gating.lines(self.results):
            style = _STATUS_STYLES[status]
            lines = lines or self.paragraph(_text(gating.headline(self.results), f"bold {style}"))
            lines += self.paragraph(_text(text), f"{status:<11}", style)
        return lines

    def findings(self) -> list[Text]:
        lines: list[Text] = []
        for finding in lesser_findings(self.results):
            if finding.severity == "warning":
                lines += self.paragraph(_text(finding.message), "! ", "bold yellow")
            else:
                lines += self.paragraph(_text(finding.message, "dim"), "· ", "dim")
        return lines

    def models(self) -> Iterator[list[Text]]:
        described = [card for card in self.results.models if card.text]
        if not described:
            yield self.paragraph(Text("None of these models can be shown as text.", "dim"))
        for card in described:
            yield [_text(f" {card.model}", "bold"), Text(printable_lines(card.text or ""))]


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
