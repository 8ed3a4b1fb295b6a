"""Lays a table out in a terminal's columns. Names fold; a number is never cut or folded."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from heldout.report.grids.grid import Cell, Grid
from heldout.report.text import folded, printable, syllables

_GAP = 2
_LEAST_NAME_WIDTH = 24
_MOST_HEADING_WORD = 16
_MOST_LINES_A_NAME = 3


def lay_out(grid: Grid, width: int) -> Iterator[Text]:
    """The lines of `grid`, in as many blocks as its columns need, each with the names again."""
    columns = [_aligned(column, index >= grid.names) for index, column in _columns(grid)]
    head = [_styled(cell) for cell in grid.head]
    widths = [_width(heading, cells) for heading, cells in zip(head, columns, strict=True)]
    names, figures = range(grid.names), range(grid.names, len(widths))
    for index in names:
        widths[index] = max(widths[index], min(head[index].cell_len, _LEAST_NAME_WIDTH))
    _fold_names(widths, [[head[index], *columns[index]] for index in names], width)
    room = width - 1 - sum(widths[index] for index in names) - _GAP * (grid.names - 1)
    for number, block in enumerate(_blocks(figures, widths, room)):
        spare = room - sum(widths[index] + _GAP for index in block)
        for index in block:  # a heading unfolds where there is room for all of it
            if 0 < (more := head[index].cell_len - widths[index]) <= min(spare, 8):
                widths[index] += more
                spare -= more
        shown = [*names, *block]
        sizes = [widths[index] for index in shown]
        if number:
            yield Text()
        yield from _lines([head[index] for index in shown], sizes, grid.names, is_head=True)
        yield Text(" " + "─" * (sum(sizes) + _GAP * (len(sizes) - 1)), style="dim")
        for row in zip(*(columns[index] for index in shown), strict=True):
            yield from _lines(row, sizes, grid.names, is_head=False)


def _columns(grid: Grid) -> Iterator[tuple[int, list[Cell]]]:
    for index in range(len(grid.head)):
        yield index, [row[index] for row in grid.rows]


def _styled(cell: Cell) -> Text:
    style = "bold" if cell.strong else "dim" if cell.muted else ""
    return Text.assemble("  " * cell.inset, (printable(cell.text), style), (cell.aside, "dim"))


def _aligned(cells: Sequence[Cell], are_figures: bool) -> list[Text]:
    """Figures are padded on the right, so that the values line up whatever follows them."""
    texts = [_styled(cell) for cell in cells]
    if are_figures:
        tails = [len(cell.aside) + len("".join(cell.text.partition(" ")[1:])) for cell in cells]
        longest = max(tails, default=0)
        for text, tail in zip(texts, tails, strict=True):
            text.pad_right(longest - tail)
    return texts


def _width(heading: Text, cells: Sequence[Text]) -> int:
    word = max(map(cell_len, heading.plain.split()), default=1)
    least = max(min(word, _MOST_HEADING_WORD), _unbroken(heading.plain))
    return max([least, *(cell.cell_len for cell in cells)])


def _unbroken(name: str) -> int:
    """The width that breaks none of its syllables, within reason."""
    longest = max((cell_len(piece.rstrip()) for piece in syllables(name)), default=1)
    return min(longest, _LEAST_NAME_WIDTH)


def _fold_names(widths: list[int], names: Sequence[Sequence[Text]], width: int) -> None:
    """Narrows the names: as far as they bear to keep the table in one block, and always enough."""
    count = len(names)
    figures = [size + _GAP for size in widths[count:]] or [0]
    room, share = width + 1 - sum(figures) - _GAP * count, max(widths[:count])
    while share > 0 and sum(min(size, share) for size in widths[:count]) > room:
        share -= 1
    words = (cell_len(word) for column in names for name in column for word in name.plain.split())
    bearable = max(-(-max(widths[:count]) // _MOST_LINES_A_NAME), *words, 1)
    if share < min(bearable, _LEAST_NAME_WIDTH):
        share = min(width // 2, width + 1 - max(figures)) // count - _GAP
    widths[:count] = [min(size, max(share, 4)) for size in widths[:count]]


def _blocks(figures: range, widths: Sequence[int], room: int) -> list[list[int]]:
    blocks: list[list[int]] = [[]]
    used = 0
    for index in figures:
        if blocks[-1] and used + _GAP + widths[index] > room:
            blocks.append([])
            used = 0
        blocks[-1].append(index)
        used += _GAP + widths[index]
    return blocks


def _folded(text: Text, width: int) -> Iterator[Text]:
    if text.cell_len <= width:
        yield text
        return
    start = 0
    for line in folded(text.plain, width):
        start = text.plain.index(line, start)
        yield text[start : start + len(line)]
        start += len(line)


def _lines(
    row: Sequence[Text], sizes: Sequence[int], names: int, *, is_head: bool
) -> Iterator[Text]:
    cells = [list(_folded(text, size)) for text, size in zip(row, sizes, strict=True)]
    if is_head:  # headings sit on the rule
        height = max(map(len, cells))
        cells = [[Text()] * (height - len(lines)) + lines for lines in cells]
    for parts in zip_longest(*cells, fillvalue=Text()):
        line = Text(" ")
        for index, (part, size) in enumerate(zip(parts, sizes, strict=True)):
            space = " " * (size - part.cell_len)
            line.append(space * (index >= names)).append_text(part)
            line.append(space * (index < names) + " " * _GAP)
        line.rstrip()
        yield line
