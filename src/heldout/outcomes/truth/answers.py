"""Gold answers that are too many to be classes. All that counts is whether a model matched them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from heldout.common.phrases import counted
from heldout.common.vectors import Array, Bools
from heldout.outcomes.truth.base import Declared, Predicted
from heldout.outcomes.truth.detection import is_numeric
from heldout.outcomes.truth.quantities import Quantities
from heldout.records.predictions import Output, Target
from heldout.records.results import Finding
from heldout.tables import Column, limits
from heldout.tables.categories import has_more_values
from heldout.tables.column import MISSING_WORDS, blanked

_FEWEST_OPEN_ANSWERS = 20


@dataclass(frozen=True)
class Answers(Quantities):
    """`values` are zeros, or NaN where there is no gold answer."""

    matches: Mapping[str, Bools]  # by model

    def only(self, kept: Bools | None) -> Self:
        if kept is None:
            return self
        return replace(super().only(kept), matches={m: x[kept] for m, x in self.matches.items()})

    def to_assess(self, predicted: Predicted) -> tuple[Target, Array, dict[str, Output]]:
        outputs = {model: Output(matched * 1.0) for model, matched in self.matches.items()}
        return Target(self.column.name, "values", matched=True), self.values, outputs


def read_answers(
    gold: Column, given: Mapping[str, Column], declared: Declared, findings: list[Finding]
) -> Answers | None:
    """None unless all the answers are labels, and they cannot be classes.

    That is when together they pass the limit, or when most rows have a gold answer of their own
    and a model left some unanswered.
    """
    columns = [gold, *given.values()]
    if declared.task == "regression" or declared.names_classes or not given:
        return None
    are_open = has_more_values(gold, max(len(gold) // 2, _FEWEST_OPEN_ANSWERS))
    most = limits.CLASSES // len(columns)
    if not (are_open or any(has_more_values(column, most) for column in columns)):
        return None
    if not (declared.task or gold.categorical) and (gold.starts_with_numbers or is_numeric(gold)):
        return None
    truth, *answers = map(Column.label_keys, columns)
    truth = blanked(truth, truth.is_in(MISSING_WORDS))
    distinct = pl.concat([truth, *answers]).drop_nulls().n_unique()
    matches = [(truth == answer).fill_null(False).to_numpy() for answer in answers]
    unanswered = [(answer.is_null() & truth.is_not_null()).sum() for answer in answers]
    if distinct <= limits.CLASSES and not (are_open and any(unanswered)):
        return None
    # Beside two classes, or with no match at all, the columns were more likely mistaken.
    if truth.drop_nulls().n_unique() <= 2 or not np.any(matches):
        return None
    message = (
        f"There are {distinct:,} different answers, too many to be classes, so each is scored by "
        f"whether it equals {gold.name!r}. Letter case and punctuation count."
    )
    findings.append(Finding("exact_match", message, "note"))
    for model, blanks in zip(given, unanswered, strict=True):
        if blanks:
            message = f"{model} has no answer in {counted(blanks, 'row')}, which count as wrong."
            findings.append(Finding("blank_answers", message))
    known = np.where(truth.is_null().to_numpy(), np.nan, 0.0)
    return Answers(gold, known, dict(zip(given, matches, strict=True)))
