"""The largest inputs that are accepted. docs/limits.md states the same figures."""

from heldout.common.errors import InputError
from heldout.common.labels import MOST_CLASSES

CLASSES = MOST_CLASSES
SEGMENTS = 1_000
CATEGORIES = 100_000
COLUMNS = 100_000
CELLS = 2_000_000_000
WORKBOOK_CELLS = 100_000_000
UNPACKED_BYTES = 4 << 30
LINE_BYTES = 32 << 20
PACKING_RATIO = 200
UNPACKED_AT_ANY_RATIO = 256 << 20


def check_limit(count: int, limit: int, *, holder: str, things: str, remedy: str) -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        raise InputError(f"{holder} has {count:,} {things}, and the limit is {limit:,}. {remedy}")


def check_cells(rows: int, columns: int, source: str, limit: int = CELLS) -> None:
    """Refuse a table before memory is spent on its cells."""
    check_limit(rows * columns, limit, holder=source, things="cells", remedy="Use a part of it.")


def check_lines(data: bytes, source: str) -> None:
    """Refuse a line too long or too wide for a row, before it is split. `data` ends a line."""
    at = 0
    while (at := at + COLUMNS) < len(data):
        if data.find(b"\n", at - COLUMNS, at) < 0:
            start, at = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at)
            is_bare = all(data.find(quote, start, at) < 0 for quote in b"\"'")
            cells = 1 + is_bare * max(data.count(mark, start, at) for mark in b",;\t|")
            if at - start > LINE_BYTES or cells > COLUMNS + 1:
                row = data.count(b"\n", 0, start) + 1
                holder, remedy = f"{source}, row {row},", "Put each row on a line of its own."
                check_limit(at - start, LINE_BYTES, holder=holder, things="bytes", remedy=remedy)
                remedy += " If its rows are the variables, transpose it."
                check_limit(cells, COLUMNS, holder=holder, things="columns", remedy=remedy)


def check_unpacked(unpacked: int, packed: int, source: str) -> None:
    """Refuse a compressed file that swells beyond what a table of its size would."""
    limit = min(UNPACKED_BYTES, max(UNPACKED_AT_ANY_RATIO, PACKING_RATIO * packed))
    if unpacked > limit:
        raise InputError(
            f"{source} unpacks to more than {limit >> 20:,} MiB, the limit for a compressed file "
            "of its size. Save the table as plain CSV or as Parquet."
        )
