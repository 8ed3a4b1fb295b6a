"""The options that only the command line has. In Python they are methods of the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from heldout.records.options import kinds
from heldout.records.options.declaration import Option, Panel


@dataclass(frozen=True)
class Delivery:
    """What to print and to write."""

    out: Annotated[
        Sequence[str],
        Option(
            kinds.TEXTS,
            Panel.OUTPUT,
            "PATH",
            "Write .html, .json, .csv, .md or .tex; or .parquet, a run to score again. Repeatable.",
        ),
    ] = ()
    figures: Annotated[
        str | None, Option(kinds.TEXT, Panel.OUTPUT, "DIR", "Save the figures in this folder.")
    ] = None
    figure_format: Annotated[
        str | None, Option(kinds.TEXT, Panel.OUTPUT, "EXT", "svg (the default), pdf or png.")
    ] = None
    as_json: Annotated[
        bool, Option(kinds.SWITCH, Panel.OUTPUT, help="Print everything as JSON.", flag="--json")
    ] = False
    show_models: Annotated[
        bool, Option(kinds.SWITCH, Panel.OUTPUT, help="Print the rules, trees and coefficients.")
    ] = False
