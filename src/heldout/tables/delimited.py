"""CSV and its relatives. Polars splits a regular file, and the csv module an untidy one."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import polars as pl

from heldout.errors import InputError
from heldout.tables import layout
from heldout.tables.column import Locator, Notation, quoted, rows_from
from heldout.tables.layout import Row
from heldout.tables.table import Table, column_names

_SEPARATORS = "\t;|, "
_HEAD_BYTES = 1 << 18
_BATCH_ROWS = 50_000


def open_delimited(data: bytes, source: str, notation: Notation, wanted: str | None) -> Table:
    """`data` is UTF-8, and each of its lines ends in a line feed."""
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))
    heads = {separator: _head(data, separator) for separator in _SEPARATORS}
    separator = max(heads, key=lambda mark: _fitness(heads[mark], mark, wanted))
    if not (head := heads[separator]):
        raise InputError(f"{source} is empty: it has no column names and no rows.")
    start = layout.header_position(head, wanted)
    header, *rows = head[start:]
    names = column_names(_aligned(header.cells, rows), f"{source}, row {header.number},")
    layout.check_no_units_row(names, rows, source, notation)
    body = _Body(data, header.number, separator, names, source)
    if rows:
        body.check_no_totals_row()
        body.check_one_header()
    decimal = layout.usual_decimal(rows, None if separator == ";" else "point")
    usual = "point" if separator == "," else decimal
    return Table(source, names, body.load, notation, usual_decimal=usual)


def _rows(lines: Iterator[bytes], separator: str, *, strict: bool = False) -> Iterator[Row]:
    """The rows that are not blank, each with the number of its last line."""
    text = map(bytes.decode, lines)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
    for record in reader:
        if any(cells := [cell.strip() for cell in record]):
            yield Row(reader.line_num, cells)


def _head(data: bytes, separator: str) -> list[Row]:
    stream, head = io.BytesIO(data), []
    for row in islice(_rows(stream, separator), layout.HEAD_ROWS):
        head.append(row)
        if stream.tell() > _HEAD_BYTES and len(head) > 12:
            break
    return head


def _fitness(head: Sequence[Row], separator: str, wanted: str | None) -> tuple[bool, bool, int]:
    """Ranks separators: the right one sets the wanted name apart and gives rows of one width."""
    if not head:
        return separator != " ", False, 0
    width, agreeing = layout.usual_width(head)
    named = any(len(row.cells) > 1 and layout.names_wanted(row, wanted) for row in head[:50])
    return named and width > 1, separator != " ", agreeing if width > 1 else 0


def _aligned(header: list[str], rows: Sequence[Row]) -> list[str]:
    """The header, with a name for each column that the rows fill."""
    width = layout.usual_width(rows)[0] if rows else len(header)
    if width == len(header) + 1 and any(row.cells[-1] for row in rows):
        # R's write.table gives its row names no place in the header.
        distinct = len({row.cells[0] for row in rows}) == len(rows)
        return (
            ["", *header] if distinct and all(len(row.cells) == width for row in rows) else header
        )
    return header[:width] if not any(header[width:]) else header


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    data: bytes
    header_line: int
    separator: str
    names: tuple[str, ...]
    source: str

    def load(self, positions: Sequence[int]) -> tuple[Sequence[pl.Series], Locator]:
        with suppress(pl.exceptions.PolarsError):
            if (frame := self._split_regular(positions)) is not None:
                return frame.get_columns(), rows_from(self.source, self.header_line + 1)
        batches, rows = [], self._checked_rows()
        schema = {"number": pl.Int64, **{str(at): pl.String for at in positions}}
        while batch := list(islice(rows, _BATCH_ROWS)):
            columns = [[row.cells[at] for row in batch] for at in positions]
            numbers = [row.number for row in batch]
            batches.append(pl.DataFrame([numbers, *columns], schema, orient="col"))
        row_numbers, *series = pl.concat(batches or [pl.DataFrame(schema=schema)]).get_columns()
        return series, lambda position: f"{self.source}, row {row_numbers[position]}"

    def check_no_totals_row(self) -> None:
        end = len(self.data)
        while end > self._start:
            start = self.data.rfind(b"\n", 0, end - 1) + 1
            for row in _rows(iter([self.data[start:end]]), self.separator):
                last = Row(self._line_count - self.data.count(b"\n", end), row.cells)
                return layout.check_no_totals_row(self.names, last, self.source, self._count)
            end = start
        return None

    def check_one_header(self) -> None:
        """Files that were joined end to end repeat their header, which would pass for labels."""
        header = self.data[self.data.rfind(b"\n", 0, self._start - 1) + 1 : self._start]
        again = self.data.find(b"\n" + header, self._start - 1)
        if again >= 0 and len(self.names) > 1:
            row = self.data.count(b"\n", 0, again) + 2
            raise InputError(f"{self.source}, row {row} repeats the column names. Delete that row.")

    def _count(self, position: int, cell: str) -> int:
        return int((self.load([position])[0][0].str.strip_chars() == cell).sum())

    @cached_property
    def _start(self) -> int:
        return sum(map(len, islice(io.BytesIO(self.data), self.header_line)))

    @cached_property
    def _marks(self) -> bytes:
        """The separators, quotes and line ends alone."""
        others = bytes(set(range(256)) - set(f'{self.separator}"\n'.encode()))
        return self.data.translate(None, others)

    @property
    def _line_count(self) -> int:
        return self._marks.count(b"\n")

    def _split_regular(self, positions: Sequence[int]) -> pl.DataFrame | None:
        """None unless all rows are equally wide. Polars pads short rows and may cut long ones."""
        separator = self.separator.encode()
        marks = self._marks.split(b"\n", self.header_line)[-1]
        if b'"' in marks and separator + b' "' in self.data:
            return None
        marks = marks.replace(b'""', b"")
        if quotes_hide_marks := b'"' in marks:
            marks = re.sub(rb'"[^"]*"', b"", marks)
        row = marks[: marks.find(b"\n") + 1]
        height = marks.count(b"\n")
        if len(row) - len(self.names) not in (0, 1) or marks != row * height:
            return None
        beyond = [str(at) for at in range(len(self.names), len(row))]
        wanted = list(map(str, positions))
        rows = pl.scan_csv(
            self.data,
            has_header=False,
            skip_lines=self.header_line,
            separator=self.separator,
            schema=dict.fromkeys(map(str, range(len(row))), pl.String),
        )
        # Polars checks its own splitting only when it reads every column.
        frame = (rows if quotes_hide_marks else rows.select(*wanted, *beyond)).collect()
        if frame.height != height or any(frame[name].count() for name in beyond):
            return None
        return None if _has_blank_row(frame := frame.select(wanted)) else frame

    def _checked_rows(self) -> Iterator[Row]:
        stream, width = io.BytesIO(self.data), len(self.names)
        stream.seek(self._start)
        # Spaces after a closing quote are harmless, but strict parsing would refuse them.
        padding = re.compile(rb'" +(?=%b|\n)' % re.escape(self.separator.encode()))
        lines = (padding.sub(b'"', line) if b'" ' in line else line for line in stream)
        number = self.header_line
        try:
            for line, cells in _rows(lines, self.separator, strict=True):
                number = self.header_line + line
                if len(cells) != width and (len(cells) < width or any(cells[width:])):
                    raise self._ragged(number, cells)
                yield Row(number, cells)
        except csv.Error:
            raise InputError(
                f"{self.source}, row {number + 1} has a quote that is not closed at the end of "
                'its cell. Close it, and write a quote inside a quoted cell twice ("").'
            ) from None

    def _ragged(self, number: int, cells: Sequence[str]) -> InputError:
        width = len(self.names)
        detail = (
            f"it ends with {quoted(cells[-1])}, before column {self.names[len(cells)]!r}"
            if len(cells) < width
            else f"{quoted(next(filter(None, cells[width:])))} is past column {self.names[-1]!r}"
        )
        return InputError(
            f"{self.source}, row {number} is ragged, with {len(cells)} cells for {width} columns: "
            f"{detail}. Mend or delete it; a cell with {self.separator!r} in it "
            "needs quotes."
        )


def _has_blank_row(frame: pl.DataFrame) -> bool:
    for name in frame.columns:
        frame = frame.filter(frame[name].str.strip_chars().fill_null("") == "")
        if frame.is_empty():
            return False
    return True
