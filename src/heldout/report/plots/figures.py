"""Figures for a notebook or a paper."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rich.cells import cell_len

from heldout.common.errors import InputError
from heldout.outcomes import outcome_of
from heldout.records.results import Results
from heldout.report import lookup
from heldout.report.plots import palette, style
from heldout.report.plots.figure_kinds import KINDS, WIDTH

_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LEGEND_CORNERS = {"roc": "lower right", "gains": "lower right", "calibration": "upper left"}
_MOST_ENTRIES_INSIDE = 5
_LONGEST_ENTRY_INSIDE = 26
_ENTRY_WIDTH = 30
_TITLE_WIDTH = 36
_TITLE_HEIGHT = 0.45  # inches


def kinds(results: Results) -> tuple[str, ...]:
    """The figures that these results have."""
    models = lookup.leaders(results)
    return tuple(name for name, kind in KINDS.items() if kind.items(results, models))


def draw(results: Results, kind: str, ax: Axes | None = None) -> Axes:
    """On `ax` or new pyplot axes. It shows the leading models, or the best alone."""
    models = _models(results, kind)
    if ax is None:
        from matplotlib import pyplot as plt

        size = WIDTH, KINDS[kind].height(results, models) + _TITLE_HEIGHT
        ax = plt.figure(figsize=size, layout="constrained").add_subplot()
        return _draw(ax, results, kind, models, own_figure=True)
    return _draw(ax, results, kind, models, own_figure=False)


def render(results: Results, kind: str, format: str) -> bytes:
    """A figure as the bytes of an `svg`, `pdf` or `png` file."""
    models = _models(results, kind)
    figure = Figure(
        (WIDTH, KINDS[kind].height(results, models) + _TITLE_HEIGHT), layout="constrained"
    )
    _draw(figure.add_subplot(), results, kind, models, own_figure=True)
    return saved(figure, format, salt=kind, dpi=300)


def saved(figure: Figure, format: str, *, salt: str, dpi: int) -> bytes:
    """The same bytes for the same figure, with text kept as text. `salt` varies the SVG's ids."""
    file = BytesIO()
    # Journals ask for TrueType in a PDF, which a borrowed OpenType font cannot be embedded as.
    font_type = 3 if format == "pdf" and style.borrows_fonts(figure) else 42
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": salt, "pdf.fonttype": font_type}
    with mpl.rc_context(settings), warnings.catch_warnings():
        if format == "svg":  # the reader's own fonts draw the letters
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=format, dpi=dpi, metadata=_UNDATED.get(format))
    return file.getvalue()


def _models(results: Results, kind: str) -> list[str]:
    models = lookup.leaders(results)
    if kind not in KINDS or not KINDS[kind].items(results, models):
        raise InputError(
            f"These results have no {kind!r} figure. Choose from: {', '.join(kinds(results))}."
        )
    return models


def subject(results: Results, kind: str, models: Sequence[str]) -> str | None:
    """The model that a figure shows, when it has room for only one."""
    by_class = outcome_of(results).class_by_class and any(c.kind == kind for c in results.curves)
    if KINDS[kind].one_model or by_class:
        return next(model for model in models if KINDS[kind].items(results, [model]))
    return None


def legend_entries(ax: Axes) -> dict[str, Artist]:
    """By name. Matplotlib's own list would drop a model whose name starts with an underscore."""
    labelled = ((str(artist.get_label()), artist) for artist in (*ax.lines, *ax.patches))
    return {name: artist for name, artist in labelled if name and not name.startswith("_child")}


def _draw(ax: Axes, results: Results, kind: str, models: list[str], *, own_figure: bool) -> Axes:
    KINDS[kind].draw(ax, results, models)
    heading = [KINDS[kind].heading(results)]
    if (model := subject(results, kind, models)) is not None and len(results.models) > 1:
        heading.append(style.wrapped(model, _TITLE_WIDTH))
    if results.positive is not None:
        heading.append(style.wrapped(f"positive class: {results.positive}", _TITLE_WIDTH))
    style.literal([ax.set_title("\n".join(heading), loc="left", fontsize=10, color=palette.INK)])
    if entries := legend_entries(ax):
        _legend(ax, kind, entries, own_figure)
    return ax


def _legend(ax: Axes, kind: str, entries: dict[str, Artist], own_figure: bool) -> None:
    """In an empty corner where there is one, and otherwise beside the axes."""
    longest = max(map(cell_len, entries))
    small = len(entries) <= _MOST_ENTRIES_INSIDE and longest <= _LONGEST_ENTRY_INSIDE
    names = [style.wrapped(name, _ENTRY_WIDTH) for name in entries]
    place: dict[str, Any] = {"loc": _LEGEND_CORNERS.get(kind, "best")}
    if own_figure and not (small and kind in _LEGEND_CORNERS):
        figure: Any = ax.figure
        lines = sum(name.count("\n") + 1 for name in names)
        width = WIDTH + 0.6 + style.LETTER * min(longest, _ENTRY_WIDTH)
        figure.set_size_inches(width, max(figure.get_figheight(), 0.7 + 0.2 * lines))
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
    legend = ax.legend(entries.values(), [" "] * len(names), frameon=False, fontsize=8.5, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
    style.literal(legend.get_texts())
