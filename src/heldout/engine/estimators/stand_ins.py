"""Zeros in place of a withheld column, for a pipeline that drops it or counts past it."""

from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.engine.estimators.adapting import as_frame
from heldout.engine.estimators.anatomy import parts_of
from heldout.engine.learner import Learner
from heldout.records.dataset import Dataset


def stand_in_for_withheld(learner: Learner, dataset: Dataset) -> None:
    """A pipeline that would learn from such a column is refused."""
    if not (withheld := dataset.withheld):
        return
    width = dataset.original.shape[1] + len(withheld)
    for transformer, selection in _selections(learner.estimator):
        picked = [n for n, at in withheld.items() if _picks(selection, n, at, width)]
        if picked and not (isinstance(transformer, str) and transformer == "drop"):
            raise InputError(
                f"{learner.name} picks the column {picked[0]!r}, which names rows and so reaches "
                "no learner. Take it out of the pipeline, or pass "
                f"{repeated_option('--keep', picked[:1])} if the pipeline is to get it."
            )
    for pipeline in _outermost_pipelines(learner.estimator):
        if _counts_on(pipeline, withheld):
            step = FunctionTransformer(_with_zeros, kw_args={"positions": dict(withheld)})
            pipeline.steps = [("withheld", step), *pipeline.steps]


def _selections(estimator: Any) -> Iterator[tuple[Any, Any]]:
    for part in parts_of(estimator):
        if isinstance(part, ColumnTransformer):
            yield from (step[1:] for step in part.transformers if not callable(step[2]))


def _picks(selection: Any, name: str, position: int, width: int) -> bool:
    if isinstance(selection, slice):
        if _is_by_position(selection):
            return position in range(width)[selection]
        return name in (selection.start, selection.stop)
    chosen = np.atleast_1d(selection).tolist()
    if chosen and isinstance(chosen[0], bool):
        return bool(len(chosen) == width and chosen[position])
    return any(one in (name, position, position - width) for one in chosen)


def _is_by_position(selection: Any) -> bool:
    if isinstance(selection, slice):
        return not (isinstance(selection.start, str) or isinstance(selection.stop, str))
    return any(isinstance(one, Integral) for one in np.atleast_1d(selection).tolist())


def _counts_on(pipeline: Pipeline, withheld: Mapping[str, int]) -> bool:
    selections = [selection for _, selection in _selections(pipeline)]
    words = [part for part in parts_of(pipeline) if isinstance(part, str)]
    words += [one for chosen in selections for one in np.atleast_1d(chosen).tolist()]
    return any(map(_is_by_position, selections)) or any(one in list(withheld) for one in words)


def _outermost_pipelines(estimator: Any) -> list[Pipeline]:
    pipelines = {id(part): part for part in parts_of(estimator) if isinstance(part, Pipeline)}
    inner = {id(part) for one in pipelines.values() for part in parts_of(one.steps)}
    return [one for key, one in pipelines.items() if key not in inner]


def _with_zeros(table: Any, positions: Mapping[str, int]) -> Any:
    """`positions` rise, and are those in the table that is returned."""
    if (frame := as_frame(table)) is None:
        return np.insert(table, [at - count for count, at in enumerate(positions.values())], 0, 1)
    order = list(range(frame.shape[1]))
    for added, at in enumerate(positions.values(), frame.shape[1]):
        order.insert(at, added)
    return frame.with_columns(nw.lit(0.0).alias(name) for name in positions)[:, order].to_native()
