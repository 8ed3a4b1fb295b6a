"""The options that `compare` and `score` share for reading a table."""

from dataclasses import dataclass
from typing import Annotated, Any

from heldout.records.options import kinds
from heldout.records.options.declaration import Option, Panel


@dataclass(frozen=True)
class ReadingOptions:
    """`intake.Reading` checks and applies them. A column is a name or a vector."""

    task: Annotated[
        str | None,
        Option(
            kinds.TEXT,
            Panel.OUTCOME,
            "TASK",
            "classification or regression. Default: from the outcomes.",
        ),
    ] = None
    positive: Annotated[
        Any, Option(kinds.TEXT, Panel.OUTCOME, "LABEL", "The class that counts as positive.")
    ] = None
    classes: Annotated[
        tuple[Any, ...] | None,
        Option(kinds.COMMA_LIST, Panel.OUTCOME, "A,B,C", "The classes, in their order."),
    ] = None
    follow_up: Annotated[
        Any,
        Option(
            kinds.COLUMN,
            Panel.OUTCOME,
            "COL",
            "How long each row was followed, or none. The outcome says whether the event ended it.",
        ),
    ] = None
    horizon: Annotated[
        float | None,
        Option(kinds.NUMBER, Panel.OUTCOME, "T", "With --follow-up: the time that risks are for."),
    ] = None
    id: Annotated[
        Any,
        Option(
            kinds.COLUMN,
            Panel.ROWS,
            "COL",
            "What names a row. Rows with the same id are one subject.",
        ),
    ] = None
    group: Annotated[
        Any,
        Option(
            kinds.COLUMN,
            Panel.ROWS,
            "COL",
            "The subject that rows belong to, or none. Default: found from the data, if any.",
        ),
    ] = None
    weight: Annotated[Any, Option(kinds.COLUMN, Panel.ROWS, "COL", "Sampling weights.")] = None
    by: Annotated[
        Any,
        Option(
            kinds.COLUMNS,
            Panel.CHECKS,
            "COL",
            "Repeat the figures for each value of this column.",
        ),
    ] = None
    diagnose: Annotated[
        bool,
        Option(
            kinds.SWITCH,
            Panel.CHECKS,
            help="Add weak segments and the hardest rows; in compare also importance, a learning "
            "curve and shift. The report then holds ids and feature values.",
        ),
    ] = False
    encoding: Annotated[
        str | None, Option(kinds.TEXT, Panel.READING, "NAME", "Such as cp1252. Default: UTF-8.")
    ] = None
    header: Annotated[
        bool | None,
        Option(
            kinds.SWITCH,
            Panel.READING,
            help="Whether the first row holds names. Without them the columns are 1, 2, 3 and so "
            "on. Default: it does, unless it looks like data, which stops the run.",
        ),
    ] = None
    sheet: Annotated[
        str | None, Option(kinds.TEXT, Panel.READING, "NAME", "The sheet of a workbook.")
    ] = None
    decimal: Annotated[
        str | None,
        Option(kinds.TEXT, Panel.READING, "MARK", "point or comma, where 1,234 could be either."),
    ] = None
    date_order: Annotated[
        str | None,
        Option(
            kinds.TEXT, Panel.READING, "ORDER", "dmy, mdy or ymd, where 03/04/2025 could be either."
        ),
    ] = None
    missing: Annotated[
        tuple[str, ...],
        Option(kinds.TEXTS, Panel.READING, "TEXT", "A further spelling of a missing value."),
    ] = ()
