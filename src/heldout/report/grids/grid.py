"""A table of text that the terminal, the page, Markdown and LaTeX each lay out their own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from heldout.records.results import Estimate
from heldout.report import digits


@dataclass(frozen=True)
class Cell:
    text: str = ""
    interval: str = ""
    mark: str = ""  # points to a footnote
    explanation: str = ""  # of a statistic's name
    model: str | None = None  # set on a model's name, which takes the model's colour
    strong: bool = False
    muted: bool = False
    inset: bool = False  # under a heading

    @property
    def aside(self) -> str:
        """What follows the text: ` (0.87–0.94) [1]`."""
        return f" ({self.interval})" * bool(self.interval) + f" [{self.mark}]" * bool(self.mark)


@dataclass(frozen=True)
class Grid:
    """The first `names` columns say what a row is about; the others hold figures."""

    title: str
    head: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    names: int = 1

    def cut(self, most: int) -> "Grid":
        """With only its first rows, and a note that says so."""
        if len(self.rows) <= most:
            return self
        note = f"The first {most} of {len(self.rows):,} rows. --out report.html has them all."
        kept, lost = (
            {f"[{cell.mark}] " for row in rows for cell in row}
            for rows in ([self.head, *self.rows[:most]], self.rows[most:])
        )
        cited = [each for each in self.notes if not each.startswith(tuple(lost - kept))]
        return replace(self, rows=self.rows[:most], notes=[note, *cited])

    def transposed(self, corner: str) -> "Grid":
        (_, *head), *rows = zip(self.head, *self.rows, strict=True)
        return replace(self, head=[Cell(corner), *head], rows=rows)


@dataclass
class Footnotes:
    """Numbers each distinct note of one table as it is first met."""

    marks: dict[str, str] = field(default_factory=dict)

    def mark(self, note: str | None) -> str:
        return self.marks.setdefault(note, str(len(self.marks) + 1)) if note else ""

    def cell(self, estimate: Estimate | None, places: int | None = None) -> Cell:
        """`places` serves a figure that has no interval to take its digits from."""
        if estimate is None:
            return Cell()
        places = None if digits.has_interval(estimate) else places
        return Cell(*digits.value_and_interval(estimate, places), mark=self.mark(estimate.note))

    def column(self, estimates: Iterable[Estimate | None]) -> list[Cell]:
        items = list(estimates)
        places = digits.decimals(filter(None, items))
        return [self.cell(estimate, places) for estimate in items]

    def lines(self) -> list[str]:
        return [f"[{mark}] {note}" for note, mark in self.marks.items()]


def from_columns(
    title: str, columns: Sequence[Sequence[Cell]], notes: Sequence[str], names: int = 1
) -> Grid:
    """A grid from columns that each start with their heading."""
    head, *rows = zip(*columns, strict=True)
    return Grid(title, head, rows, notes, names)
