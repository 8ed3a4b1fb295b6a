"""From a path or an object to a table, by its format."""

import gzip
import io
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from heldout.common.errors import InputError
from heldout.tables import limits, signatures
from heldout.tables.arff import open_arff
from heldout.tables.column import Notation
from heldout.tables.delimited import open_delimited
from heldout.tables.frames import open_frame, open_loaded
from heldout.tables.jsonlines import open_json_lines
from heldout.tables.parquet import has_parquet_mark, is_parquet, open_parquet
from heldout.tables.table import READ_ERRORS, Table, unreadable

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"')
_ARFF = re.compile(rb"(\s*+%[^\n]*+)*+\s*@relation\s", re.IGNORECASE)


def open_table(
    data: Any, notation: Notation, *, wanted: str | None = None, name: str = "The data"
) -> Table:
    """Open a path ("-" for standard input), a frame or an array, which messages call `name`.

    `wanted` is a column that the caller expects. It helps to tell the header from notes above it.
    """
    if isinstance(data, Table):
        return data
    if hasattr(type(data), "read"):
        source = name
    elif isinstance(data, str | os.PathLike):
        source = "standard input" if str(data) == "-" else Path(data).name or str(data)
    else:
        return open_frame(data, name, notation)
    try:
        return _open_file(data, source, notation, wanted)
    except FileNotFoundError:
        raise InputError(f"There is no such file as {str(data)!r}. Check the path.") from None
    except PermissionError:
        raise InputError(f"You lack the permission to read {str(data)!r}.") from None
    except READ_ERRORS as error:
        raise unreadable(source, error) from None


def _open_file(file: Any, source: str, notation: Notation, wanted: str | None) -> Table:
    path = None
    if hasattr(type(file), "read"):
        content = file.read()
    elif str(file) == "-":
        content = sys.stdin.buffer.read()
    else:
        path = Path(file).expanduser()
        if path.is_dir() or (path.is_file() and is_parquet(path)):
            return open_parquet(path, source, notation)
        content = path.read_bytes()
    if isinstance(content, str):
        content, notation = content.encode(), replace(notation, encoding=None)
    return _open_bytes(_unpacked(content, source), source, notation, wanted, path)


def _open_bytes(
    content: bytes, source: str, notation: Notation, wanted: str | None, path: Path | None
) -> Table:
    """The content decides the format, as exports are often misnamed."""
    if has_parquet_mark(content) or source.lower().endswith(".parquet"):
        return open_parquet(content, source, notation)
    if content.startswith(_WORKBOOK_MARKS):
        from heldout.tables.workbook import open_workbook

        return open_workbook(content, source, notation, wanted)
    if kind := signatures.statistical_kind(content):
        from heldout.tables.statistical import open_statistical

        return open_statistical(content, kind, source, notation, path)
    if signatures.is_arrow(content):
        from heldout.tables.arrow import read_arrow

        return open_loaded(read_arrow(content, source), source, notation)
    signatures.refuse_binary(content, source)
    content = _plain_text(content, source, notation.encoding)
    if _JSON.match(content) or source.lower().endswith((".jsonl", ".ndjson", ".json")):
        return open_json_lines(content, source, notation)
    if _ARFF.match(content) or source.lower().endswith(".arff"):
        return open_arff(content, source, notation)
    return open_delimited(content, source, notation, wanted)


def _unpacked(content: bytes, source: str) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as packed:
        while unpacked.write(packed.read(1 << 24)):
            limits.check_unpacked(unpacked.tell(), len(content), source)
    return unpacked.getvalue()


def _plain_text(content: bytes, source: str, encoding: str | None) -> bytes:
    """UTF-8 with no byte-order mark, and one line feed at the end of each line."""
    if encoding or not content.isascii():
        try:
            content = content.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
        except LookupError:
            raise InputError(
                f"--encoding: {encoding!r} is not known. Try cp1252, latin-1 or utf-16."
            ) from None
        except UnicodeError as error:
            row = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{source}, row {row} is not {encoding or 'UTF-8'} text. Name the file's encoding "
                "with --encoding, such as cp1252 (Excel on Windows) or utf-16."
            ) from None
    if b"\0" in content[:64].partition(b"\n")[0]:
        raise InputError(f"{source} is not UTF-8 text. Try --encoding utf-16-le or utf-16-be.")
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    ends_well = content.endswith(b"\n") and not content.endswith(b"\n\n")
    return content if ends_well else content.rstrip(b"\n") + b"\n"
