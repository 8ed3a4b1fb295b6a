"""Which of the columns that are no features of ours go to users' pipelines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from heldout.common.errors import InputError
from heldout.common.phrases import first_few
from heldout.engine.estimators.adapting import as_frame
from heldout.engine.estimators.anatomy import parts_of
from heldout.engine.estimators.stand_ins import stand_in_for_withheld
from heldout.engine.learner import Learner
from heldout.records.dataset import Dataset, RawColumn
from heldout.records.results import Finding

_VECTORIZERS = (CountVectorizer, HashingVectorizer)
_READ_ANY_COLUMN = (ColumnTransformer, FunctionTransformer, *_VECTORIZERS)


def for_pipelines(dataset: Dataset, lineup: Sequence[Learner]) -> Dataset:
    """The dataset with only the raw columns that a pipeline can use, and findings that say so."""
    pipelines = [learner for learner in lineup if learner.form == "original"]
    readers = [learner for learner in pipelines if _may_read_any_column(learner.estimator)]
    # A constant can mislead nobody, and a pipeline may count on it, as on an image's blank corner.
    passed = [raw for raw in dataset.raw if readers or (pipelines and raw.code == "constant")]
    unfed = [one.name for one in lineup if one.form not in ("nothing", "original")]
    if not dataset.features.width and (unfed or not readers):
        kinds = "; ".join(f"{raw.name!r} is {raw.kind}" for raw in dataset.raw[:8])
        raise InputError(
            f"{dataset.source or 'The table'} has no feature to learn from: {kinds}. Pass only "
            "pipelines that read such columns, or name one that is meant with --keep."
        )
    codes = {raw.code for raw in passed}
    for learner in lineup:
        if learner.builtin is None and dataset.reader is not None:
            unpassed = {raw.name for raw in dataset.raw if raw.code not in codes}
            own = [name for name in dataset.reader.own if name not in unpassed]
            given = own if learner.form == "original" else dataset.features.columns
            stand_in_for_withheld(learner, dataset, given)
    for learner in readers:
        _feed_vectorizers(learner.estimator)
    findings = [finding for finding in dataset.findings if finding.code not in codes]
    withheld = [raw.position for raw in dataset.raw if raw.code not in codes]
    return replace(
        dataset,
        original=without_columns(dataset.original, withheld) if pipelines else dataset.original,
        raw=tuple(passed),
        findings=(*findings, *_notes(passed, [learner.name for learner in pipelines])),
    )


def _may_read_any_column(estimator: Any) -> bool:
    """False where every transformer is one of scikit-learn's for numbers and categories."""
    transformers = [
        part
        for part in parts_of(estimator)
        if hasattr(part, "transform") and not isinstance(part, Pipeline | type)
        if not type(part).__module__.startswith("heldout.")
    ]
    return not transformers or any(
        isinstance(part, _READ_ANY_COLUMN) or not type(part).__module__.startswith("sklearn.")
        for part in transformers
    )


def _feed_vectorizers(estimator: Any) -> None:
    """A pipeline that begins with a text vectorizer takes documents, where we hold a table."""
    for part in list(parts_of(estimator)):
        if isinstance(part, Pipeline) and isinstance(part.steps[0][1], _VECTORIZERS):
            part.steps = [("documents", FunctionTransformer(_documents)), *part.steps]


def _documents(given: Any) -> Any:
    if len(getattr(given, "shape", ())) != 2:
        return given
    if given.shape[1] != 1:
        raise ValueError(
            f"its vectorizer reads one column of text, but the table has {given.shape[1]} columns"
        )
    return [text if isinstance(text, str) else "" for text in np.asarray(given)[:, 0]]


def without_columns(original: Any, positions: Sequence[int]) -> Any:
    if not positions:
        return original
    kept = np.delete(np.arange(original.shape[1]), positions).tolist()
    frame = as_frame(original)
    return original[:, kept] if frame is None else frame[:, kept].to_native()


def _notes(passed: Sequence[RawColumn], pipelines: Sequence[str]) -> Iterator[Finding]:
    for kind in dict.fromkeys(raw.kind for raw in passed):
        names = first_few(repr(raw.name) for raw in passed if raw.kind == kind)
        message = (
            f"Passed {names} ({kind}) on to {first_few(pipelines)} as a feature. Only pipelines "
            "get such a column; --ignore withholds it."
        )
        yield Finding("passed_to_pipeline", message, "note")
