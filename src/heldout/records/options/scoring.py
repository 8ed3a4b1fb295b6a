"""The options of `score` alone."""

from dataclasses import dataclass
from typing import Annotated, Any

from heldout.records.options import kinds
from heldout.records.options.declaration import Option, Panel


@dataclass(frozen=True)
class Scoring:
    """Where the truth and the predictions are."""

    data: Annotated[
        Any,
        Option(
            kinds.COLUMNS,
            None,
            "PREDICTIONS",
            "A saved run, or a table: CSV, TSV, Excel, Parquet, Arrow, JSON Lines, ARFF, SPSS, "
            "Stata or SAS; - for standard input. Several tables are joined on --id.",
            on_saved_run=True,
            reads_file=True,
        ),
    ] = None
    truth: Annotated[Any, Option(kinds.COLUMN, Panel.OUTCOME, "COL", "The true outcomes.")] = None
    scores: Annotated[
        Any,
        Option(
            kinds.MODEL_COLUMNS,
            Panel.PREDICTIONS,
            "COL",
            "Probabilities, or a marker that is higher for positives. One for each model. "
            "'b_{class}' names a column for each class.",
            flag="--score",
        ),
    ] = None
    predicted: Annotated[
        Any,
        Option(
            kinds.MODEL_COLUMNS,
            Panel.PREDICTIONS,
            "COL",
            "Predicted labels or numbers. One for each model.",
        ),
    ] = None
    values: Annotated[
        Any,
        Option(
            kinds.MODEL_COLUMNS,
            Panel.PREDICTIONS,
            "COL",
            "A result for each item, with no truth: a pass, a grade or a latency. One for each "
            "model.",
            flag="--value",
        ),
    ] = None
    lower: Annotated[
        Any,
        Option(
            kinds.COLUMNS,
            Panel.PREDICTIONS,
            "COL",
            "A marker that is lower in positives, or a value that is better when lower.",
        ),
    ] = None
    marker: Annotated[
        Any,
        Option(
            kinds.COLUMNS,
            Panel.PREDICTIONS,
            "COL",
            "A score that is no probability, though it may lie from 0 to 1.",
        ),
    ] = None
    percent: Annotated[
        Any, Option(kinds.COLUMNS, Panel.PREDICTIONS, "COL", "Risks from 0 to 100.")
    ] = None
    recalibrate: Annotated[
        bool,
        Option(
            kinds.SWITCH,
            Panel.PREDICTIONS,
            None,
            "Add each model with its intercept and slope updated, cross-fitted.",
        ),
    ] = False
