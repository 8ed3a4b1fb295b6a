"""The results as plain data, ready for strict JSON."""

import dataclasses
import functools
from collections.abc import Mapping
from math import isfinite, isinf
from typing import Any

from heldout.records.results import ConfusionTable, Difference, Estimate, MetricInfo, Plan, Results
from heldout.report import gate
from heldout.report.prose import conclusion

FORMAT = 1
_FIRST = ("source", "target", "task", "n", "classes", "positive")
_OF_A_METRIC = ("label", "explanation", "direction", "low", "high")


def to_dict(results: Results) -> dict[str, Any]:
    """Lists, dicts, text and numbers. An undefined or infinite number is None."""
    fields = dict.fromkeys(_FIRST) | vars(results)
    del fields["operating_points"]  # they serve the page's slider; `curves` has the same points
    record: dict[str, Any] = {"format": FORMAT, "gate": gate.status(results), **_plain(fields)}
    for name in ("class_counts", "tested_class_counts"):
        record[name] = list(map(_count, record[name]))
    record["verdict"]["text"] = " ".join(conclusion.sentences(results))
    return record


def plan_to_dict(plan: Plan) -> dict[str, Any]:
    return {"format": FORMAT, **_plain(plan)}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if isinstance(value, int):
        return value
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if hasattr(value, "item"):  # a NumPy number, given as a setting
        return _plain(value.item())
    return _fields(value)


@functools.cache
def _keys(record: Any) -> list[tuple[str, str]]:
    """Each field's key, and its name in Python."""
    return [(field.name.removesuffix("_"), field.name) for field in dataclasses.fields(record)]


def _fields(record: object) -> dict[str, Any]:
    kind: Any = type(record)
    fields = {key: _plain(getattr(record, name)) for key, name in _keys(kind)}
    if isinstance(record, MetricInfo):
        return {name: fields[name] for name in _OF_A_METRIC}
    if isinstance(record, ConfusionTable):
        fields["counts"] = [list(map(_count, row)) for row in record.counts]
    elif isinstance(record, Estimate | Difference) and not record.note:
        if isinf(record.value):
            fields["note"] = "the value is infinite"
        elif isinf(record.low) or isinf(record.high):
            fields["note"] = "the interval is unbounded"
    return fields


def _count(value: float) -> float:
    return int(value) if float(value).is_integer() else float(value)
