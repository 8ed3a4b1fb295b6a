"""The options of `score` for predictions that are not one column a model and one row an item."""

from dataclasses import dataclass
from typing import Annotated, Any

from heldout.records.options import kinds
from heldout.records.options.declaration import Option, Panel


@dataclass(frozen=True)
class Shape:
    """A column is a name or a vector."""

    model: Annotated[
        Any,
        Option(
            kinds.COLUMN,
            Panel.PREDICTIONS,
            "COL",
            "Long format: the model that made the row. Each model has every --id.",
        ),
    ] = None
    replicate: Annotated[
        Any,
        Option(
            kinds.COLUMN,
            Panel.PREDICTIONS,
            "COL",
            "The training seed. Figures are means over the seeds, and intervals allow for them.",
        ),
    ] = None
    confidence: Annotated[
        Any,
        Option(
            kinds.MODEL_COLUMNS,
            Panel.PREDICTIONS,
            "COL",
            "The probability of the predicted label: one for each --predicted, or none. "
            "Default: found from the data, if any.",
        ),
    ] = None
    count: Annotated[
        Any,
        Option(kinds.COLUMN, Panel.ROWS, "COL", "How many observations a row stands for."),
    ] = None
    time: Annotated[
        Any,
        Option(
            kinds.COLUMN,
            Panel.CHECKS,
            "COL",
            "A date or number. Gives the ranking metric by period, and tests for a decline.",
        ),
    ] = None
    drop_missing: Annotated[
        bool,
        Option(
            kinds.SWITCH,
            Panel.PREDICTIONS,
            help="Leave out, for every model, the rows that some model has no prediction for.",
        ),
    ] = False
