"""What `--diagnose` needs of a table of predictions: its other columns, and its row numbers."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.vectors import Bools
from heldout.intake.predictions.confidence import confidences_in
from heldout.intake.roles import Roles
from heldout.intake.training import features
from heldout.records.diagnosis import Origin
from heldout.records.predictions import Predictions
from heldout.tables import Column, Table


def with_origin(
    predictions: Predictions,
    roles: Roles,
    used: Collection[str],
    kept: Bools | None,
    whole: Column,
    confidences: Mapping[str, Column] | None = None,
) -> Predictions:
    """`used` names the columns of predictions. `whole` is any column, with the dropped rows."""
    busy = {*roles.busy(), *used, predictions.rows.group_name or ""}
    table = roles.table
    place = np.arange(len(whole)) if kept is None else np.flatnonzero(kept)
    sure = {model: np.zeros(len(whole)) for model in confidences or {}}
    for model, column in (confidences or {}).items():
        sure[model][place] = confidences_in(column)
    origin = Origin(
        whole.locate, lambda: pl.DataFrame(dict(_typed(table, busy)) if table else {}), sure
    )
    return replace(predictions, rows=replace(predictions.rows, place=place), origin=origin)


def _typed(table: Table, busy: Collection[str]) -> Iterator[tuple[str, pl.Series]]:
    names = [name for name in table.names if name not in busy and not table.holds_row_names(name)]
    for name, column in table.read(names).items():
        with suppress(InputError):  # nothing is learnt from these, so an untidy one stops no run
            if features.unfit_by_kind(column) is None:
                yield name, features.typed_feature(column, categorical=column.categorical)
