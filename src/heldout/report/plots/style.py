"""The look that the figures share, set on the axes so that users' own settings stay as they are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from rich.cells import chop_cells

from heldout.report.plots.palette import GRID, GUIDE, INK, MUTED
from heldout.report.plots.ticks import WholeNumbers
from heldout.report.text import capitalised, folded, printable

SMALL = 9
NAME_WIDTH = 24
LETTER = 0.072  # the width of small text, in inches a letter
LINE = 0.16  # and its height, in inches a line
GUIDE_LINE = {"color": GUIDE, "linewidth": 1, "linestyle": (0, (4, 3)), "zorder": 1.5}
_FONT = "DejaVu Sans"  # comes with Matplotlib
_MOST_LINES = 4


def frame(ax: Axes, x: str, y: str = "") -> None:
    """Light axes with their titles. The grid runs across each axis that has one."""
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(GUIDE)
    ax.tick_params(length=0, pad=5, labelsize=SMALL, labelcolor=MUTED)
    ax.set_axisbelow(True)
    for axis, title in ((ax.xaxis, x), (ax.yaxis, y)):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(WholeNumbers())
        if title:
            text = wrapped(capitalised(title), 52)
            literal([axis.set_label_text(text, color=INK, fontsize=SMALL + 0.5)])
            axis.labelpad = 7
            axis.grid(True, color=GRID, linewidth=0.8)


def unit_square(ax: Axes) -> None:
    """Both axes from 0 to 1, with room for a line along an edge."""
    ax.set(xlim=(-0.015, 1.015), ylim=(-0.015, 1.015))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([0, 0.2, 0.4, 0.6, 0.8, 1])


def name_ticks(
    axis: Axis, names: Sequence[str], lines: int = _MOST_LINES, width: int = NAME_WIDTH
) -> None:
    """Users' names at 0, 1, 2 and so on."""
    axis.set_ticks(range(len(names)), [wrapped(name, width, lines) for name in names])
    axis.set_tick_params(labelcolor=INK)
    literal(axis.get_majorticklabels())


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """A row for each name, from the top."""
    name_ticks(ax.yaxis, names)
    ax.set_ylim(len(names) - 0.4, -0.6)


def wrapped(name: str, width: int, most: int = _MOST_LINES) -> str:
    """`name` in lines of about `width` Latin letters. A very long one loses its middle."""
    lines = folded(printable(name), width)
    if len(lines) > most:
        start = chop_cells(lines[most - 1], width // 2)[0]
        end = chop_cells(printable(name)[::-1], width // 2 - 1)[0][::-1]
        lines[most - 1 :] = [f"{start}…{end}"]
    return "\n".join(lines)


def literal(texts: Iterable[Text]) -> None:
    """Keeps `$` from starting a formula, and adds fonts for letters that the usual one lacks."""
    for text in texts:
        text.set_parse_math(False)
        text.set_usetex(False)
        if foreign := [letter for letter in text.get_text() if not letter.isascii()]:
            fonts = dict.fromkeys([*text.get_fontfamily(), *map(_font_with, foreign)])
            text.set_fontfamily(list(fonts))


def borrows_fonts(figure: Figure) -> bool:
    """Whether `literal` had to add a font from outside Matplotlib."""
    return any(set(text.get_fontfamily()[1:]) - {_FONT} for text in figure.findobj(Text))


@cache
def _font_with(letter: str) -> str:
    return next((name for name, letters in _fonts() if letters(ord(letter))), _FONT)


def _fonts() -> Iterator[tuple[str, Callable[[int], int]]]:
    """Each installed upright font and its lookup of a character, sans-serif ones first."""
    upright = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith("Last Resort")
    }
    for name in sorted(upright, key=lambda name: (name != _FONT, "Sans" not in name, name)):
        yield name, font_manager.get_font(upright[name]).get_char_index
