"""Estimators that count columns, where some of the table's columns do not reach them.

A column that we withheld was counted by the user, so zeros stand in for it. One that the user set
aside may have been counted or not, so an estimator to which that matters is refused.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from heldout.common.errors import InputError
from heldout.common.phrases import first_few, repeated_option
from heldout.engine.estimators.adapting import as_frame
from heldout.engine.estimators.anatomy import parts_of
from heldout.engine.estimators.positions import (
    facing_the_table,
    is_by_position,
    may_count,
    picked,
    selections,
)
from heldout.engine.estimators.probing import ROWS, Probe
from heldout.engine.learner import Learner
from heldout.records.dataset import Dataset


def stand_in_for_withheld(learner: Learner, dataset: Dataset, given: Sequence[str]) -> None:
    """`given` names the columns that the learner gets. It may not learn from a withheld one."""
    withheld, layout = dataset.withheld, dataset.layout
    counted = list(given)
    for name, at in withheld.items():
        counted.insert(at, name)
    _check_settings(learner, dataset, given, counted)
    passed = set(given)
    aside = {name: at for at, name in enumerate(layout) if name not in passed}
    if not (withheld or aside) or learner.form != "original":
        return
    some = slice(None, None, max(1, dataset.original.shape[0] // ROWS))
    for pipeline in _outermost_pipelines(learner.estimator):
        probes = [Probe(steps, dataset.rows.truth[some]) for steps in _openings(pipeline)]
        table = dataset.original[some] if probes else None
        stands_in = bool(withheld) and (
            _counts_on(pipeline, withheld)
            or any(
                check(table, _with_zeros(table, withheld))
                for probe in probes
                for check in (probe.is_shifted, probe.needs)
            )
        )
        for probe in probes if aside.keys() - withheld.keys() else ():
            got = _with_zeros(table, withheld) if stands_in else table
            if probe.is_shifted(got, _with_zeros(table, aside)):
                raise _ambiguous(learner, layout, counted)
        if stands_in:
            step = FunctionTransformer(_with_zeros, kw_args={"positions": dict(withheld)})
            pipeline.steps = [("withheld", step), *pipeline.steps]


def _check_settings(
    learner: Learner, dataset: Dataset, given: Sequence[str], counted: Sequence[str]
) -> None:
    def reads(selection: Any, names: Sequence[str]) -> list[str] | None:
        found = picked(selection, names)
        return found and [name for name in found if name in given]

    def check(selection: Any, names: Sequence[str]) -> None:
        meant = reads(selection, dataset.layout)
        if meant is not None and dataset.layout and meant != reads(selection, names):
            raise _ambiguous(learner, dataset.layout, names)

    for listing in learner.listings:
        check(listing, given)
    for part in facing_the_table(learner.estimator):
        for transformer, selection in selections(part):
            naming = [n for n in picked(selection, counted) or () if n in dataset.withheld]
            if naming and not (isinstance(transformer, str) and transformer == "drop"):
                raise InputError(
                    f"{learner.name} picks the column {naming[0]!r}, which names rows and so "
                    "reaches no learner. Take it out of the pipeline, or pass "
                    f"{repeated_option('--keep', naming[:1])} if the pipeline is to get it."
                )
            if is_by_position(selection):
                check(selection, counted)


def _ambiguous(learner: Learner, layout: Sequence[str], got: Sequence[str]) -> InputError:
    lacking = first_few(repr(name) for name in layout if name not in got)
    return InputError(
        f"{learner.name} picks columns by position, and does not get {lacking}, so it may read "
        "other columns than you mean. Pick them by name, or put the columns that it does not get "
        "last in the table and count from the first."
    )


def _counts_on(pipeline: Pipeline, withheld: Mapping[str, int]) -> bool:
    """Whether its settings hold a position, or the name of a withheld column."""
    parts = list(parts_of(pipeline))
    chosen = [selection for part in parts for _, selection in selections(part)]
    words = [part for part in parts if isinstance(part, str)]
    words += [one for selection in chosen for one in np.atleast_1d(selection).tolist()]
    return any(map(is_by_position, chosen)) or any(one in list(withheld) for one in words)


def _openings(pipeline: Pipeline) -> Iterator[Pipeline]:
    """Of each pipeline that gets the table, the transformers up to the last that may count."""
    for part in facing_the_table(pipeline):
        steps = part.steps if isinstance(part, Pipeline) else []
        steps = [step for step in steps if hasattr(step[1], "transform")]
        if counting := [at for at, (_, step) in enumerate(steps) if may_count(step)]:
            yield Pipeline(steps[: counting[-1] + 1])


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
