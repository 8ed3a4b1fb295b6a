"""A JSON document that holds its rows among other things, as the log of an evaluation does."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

_LEAST_SHARE = 0.05


def records_within(data: bytes) -> list[dict[str, Any]] | None:
    """The longest list of records in a lone object, with nested fields named as in `a.b`."""
    try:
        document = json.loads(data) if data.startswith(b"{") else {}
        lists = [value for value in document.values() if _are_records(value)]
        return flattened(max(lists, key=len, default=[])) or None
    except (ValueError, RecursionError):  # one record on each line, or no JSON at all
        return None


def flattened(nested: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    records = [dict(_fields(each, "")) for each in nested]
    # Fields that are keyed by a hash, say, would make a column for every row.
    counts = Counter(name for record in records for name in record)
    usual = {name for name, count in counts.items() if count >= _LEAST_SHARE * len(records)}
    return [{name: each[name] for name in each if name in usual} for each in records]


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _fields(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
