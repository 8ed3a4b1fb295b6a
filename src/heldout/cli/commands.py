"""The four commands. Each takes the options of the public function of the same name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from heldout.cli import running
from heldout.cli.delivery import Delivery


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    summary: str
    examples: list[str]
    run: Callable[[str, dict[str, Any], Delivery], None] = running.evaluate
    without: tuple[str, ...] = ()  # the fields of `Delivery` that it has no use for


COMMANDS = (
    Command(
        "compare",
        "DATA --target COL",
        "Fit learners on a table, and rank them by how they do on new rows.",
        [
            "heldout compare heart.csv --target disease --out report.html",
            "heldout compare heart.csv --target disease --learner 'c50(trials=10)'",
            "heldout compare visits.csv --target relapse --group patient",
        ],
    ),
    Command(
        "score",
        "PREDICTIONS...",
        "Assess predictions that you already have, or a saved run.",
        [
            "heldout score predictions.csv --truth disease --score old new",
            "heldout score truth.csv old.csv new.csv --id key --truth y --score p",
            "heldout score prices.csv --truth price --predicted estimate",
            "heldout score run.parquet --threshold youden --require 'auc(cart) >= 0.8'",
        ],
    ),
    Command(
        "counts",
        "--tp N --fp N --fn N --tn N",
        "Assess a diagnostic test from the four counts of its two-by-two table.",
        ["heldout counts --tp 731 --fp 270 --fn 78 --tn 1500 --prevalence 0.05"],
        without=("show_models",),
    ),
    Command(
        "plan",
        "--metric NAME",
        "Find the rows needed to develop a model, or to test one to some precision.",
        [
            "heldout plan --metric sensitivity --expected 0.9 --width 0.1 --prevalence 0.2",
            "heldout plan --metric auc --expected 0.8 --rows 500 --prevalence 0.1",
            "heldout plan --parameters 14 --metric auc --expected 0.8 --prevalence 0.07",
        ],
        run=running.plan,
        without=("out", "figures", "figure_format", "show_models"),
    ),
)
