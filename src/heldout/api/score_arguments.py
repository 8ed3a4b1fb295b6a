"""What the first arguments of `score` are: one table, several, or the vectors themselves."""

import os
from collections.abc import Mapping

from heldout.api.parsing import Call
from heldout.api.shapes import are_names, are_tables, each_table, is_path, is_table
from heldout.common.errors import InputError
from heldout.records.options.scoring import Scoring


def with_tables_listed(call: Call) -> Call:
    """`data` becomes one table, or a list or dict of several. A list of labels stays as it is."""
    scoring = call.record(Scoring)
    if not has_tables(scoring):
        return call
    tables = each_table(scoring.data)
    if len(tables) == 1:
        return call.changed(data=tables[0])
    if all(map(is_path, tables)) and not isinstance(scoring.data, Mapping):
        return call.changed(data=list(map(os.fspath, tables)))
    return call


def with_vectors_named(call: Call) -> Call:
    """Reads `score(y, p)` as `score(truth=y, scores=p)`."""
    scoring = call.record(Scoring)
    data, truth, scores = scoring.data, scoring.truth, scoring.scores
    if data is None or is_table(data) or isinstance(truth, str) or has_tables(scoring):
        return call
    if truth is not None and scores is not None:
        raise InputError("The scores were given twice. Call score(truth=y, scores=p).")
    return call.changed(data=None, truth=data, scores=scores if truth is None else truth)


def has_tables(scoring: Scoring) -> bool:
    """In `score(["yes", "no"], p)` the words are no paths, for `p` names no column."""
    if not are_tables(scoring.data):
        return False
    others = [
        each for each in (scoring.truth, scoring.scores, scoring.predicted) if each is not None
    ]
    if not others or isinstance(others[0], str):
        return True
    # Labels that all differ look like names, so words beside them are labels too.
    are_words = all(isinstance(each, str) for each in each_table(scoring.data))
    may_be_labels = (
        are_words
        and scoring.scores is None
        and not any(map(os.path.isfile, each_table(scoring.data)))
    )
    return scoring.truth is None and are_names(others[0]) and not may_be_labels
