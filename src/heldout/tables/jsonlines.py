"""JSON Lines, and a JSON array of the same records."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from heldout.common.errors import InputError
from heldout.tables import limits
from heldout.tables.column import Locator, Notation, rows_from
from heldout.tables.documents import flattened, records_within
from heldout.tables.series import series_from_objects
from heldout.tables.table import Table, column_names


def open_json_lines(data: bytes, source: str, notation: Notation) -> Table:
    def locate(position: int) -> str:
        return f"{source}, row {[number for number, _ in _lines(data)][position]}"

    if records := records_within(data):
        return _of_records(records, source, notation, rows_from(source, 1))
    with suppress(pl.exceptions.PolarsError):
        if data.startswith(b"{"):
            rows = pl.scan_ndjson(data, infer_schema_length=None)
            schema = rows.collect_schema()
            rows = pl.scan_ndjson(data, schema=schema)

            def load(positions: Sequence[int]) -> tuple[Sequence[pl.Series], Locator]:
                limits.check_cells(data.count(b"\n"), len(positions), source)
                with suppress(pl.exceptions.PolarsError):
                    return rows.select(pl.nth(positions)).collect().get_columns(), locate
                return _from_records(data, source, notation, locate).load(positions)

            return Table(source, column_names(schema.names(), source), load, notation)
    # Polars refuses NaN, which Python writes, and some mixtures of types.
    return _from_records(data, source, notation, locate)


def _lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((at, line) for at, line in enumerate(data.split(b"\n"), start=1) if line.strip())


def _from_records(data: bytes, source: str, notation: Notation, locate: Locator) -> Table:
    if data.lstrip().startswith(b"["):
        locate = rows_from(source, 1)
        records = _parsed(data, source, 1)
    else:
        records = [_parsed(line, source, number) for number, line in _lines(data)]
    for position, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(f'{locate(position)} is not a record such as {{"name": value}}.')
    return _of_records(records, source, notation, locate)


def _of_records(
    records: list[dict[str, Any]], source: str, notation: Notation, locate: Locator
) -> Table:
    keys = list(dict.fromkeys(key for record in records for key in record))

    def load(positions: Sequence[int]) -> tuple[Sequence[pl.Series], Locator]:
        limits.check_cells(len(records), len(positions), source)
        columns = ([record.get(keys[at]) for record in records] for at in positions)
        return list(map(_series, columns)), locate

    return Table(source, column_names(keys, source), load, notation)


def _series(values: list[Any]) -> pl.Series:
    """Nested records keep their fields, as they do when Polars reads them."""
    if all(value is None or isinstance(value, dict) for value in values):
        with suppress(RecursionError):
            records = flattened(value or {} for value in values)
            names = dict.fromkeys(name for record in records for name in record)
            fields = {n: series_from_objects([record.get(n) for record in records]) for n in names}
            if fields:
                return pl.DataFrame(fields).to_struct()
    return series_from_objects(values)


def _parsed(text: bytes, source: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise InputError(
            f"{source}, row {line} is not valid JSON: {getattr(error, 'msg', error)}. "
            "Write one whole record on each line."
        ) from None
