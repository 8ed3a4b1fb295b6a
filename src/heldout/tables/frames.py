"""Frames, arrays and lists that are already in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from heldout.errors import InputError
from heldout.tables import limits
from heldout.tables.column import Column, Locator, Notation, blanked, rows_in_memory
from heldout.tables.table import Table, column_names, tidy_name
from heldout.vectors import Array, check_paired


def is_frame(data: Any) -> bool:
    """Whether this has named columns."""
    return isinstance(data, pl.LazyFrame) or hasattr(data, "columns")


def open_frame(data: Any, source: str, notation: Notation) -> Table:
    """A table over any frame, a dict of columns, a list of records or a matrix."""
    if hasattr(data, "iloc") and is_frame(data):
        return _open_pandas(data, source, notation)
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        keys = dict.fromkeys(key for record in data for key in record)
        data = {key: [record.get(key) for record in data] for key in keys}
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        series = [series_from(values, str(name)) for name, values in data.items()]
        check_paired({str(name): values for name, values in data.items()})
        table = _table(list(data), series.__getitem__, source, notation)
        return replace(table, categorical=_categorical(table, series))
    if is_frame(data):
        native = data.collect() if isinstance(data, pl.LazyFrame) else data
        series = _as_polars(native).get_columns()
        table = _table([cells.name for cells in series], series.__getitem__, source, notation)
        return replace(table, categorical=_categorical(table, series), native=native)
    return _open_matrix(data, source, notation)


def column_from(values: Any, name: str, notation: Notation) -> Column:
    """A column from a vector that was passed as the argument `name`."""
    cells = series_from(values, name)
    if cells.is_empty():
        raise InputError(f"{name} is empty: it has no rows.")
    categorical = cells.dtype in (pl.Categorical, pl.Enum)
    return Column(name, cells, rows_in_memory("The input"), notation, categorical)


def declared_categorical(names: Iterable[str], dtypes: Iterable[pl.DataType]) -> frozenset[str]:
    pairs = zip(names, dtypes, strict=True)
    return frozenset(name for name, dtype in pairs if dtype in (pl.Categorical, pl.Enum))


def _categorical(table: Table, series: Sequence[pl.Series]) -> frozenset[str]:
    return declared_categorical(table.names, (cells.dtype for cells in series))


def _table(
    header: Sequence[object], cells_at: Callable[[int], pl.Series], source: str, notation: Notation
) -> Table:
    def load(positions: Sequence[int]) -> tuple[Sequence[pl.Series], Locator]:
        return list(map(cells_at, positions)), rows_in_memory(source)

    return Table(source, column_names(header, source), load, notation)


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame):
        return frame
    if hasattr(frame, "__arrow_c_stream__"):
        column_names(getattr(frame, "column_names", frame.columns), "The table")
        return pl.DataFrame(frame)
    import narwhals

    try:
        return pl.DataFrame(narwhals.from_native(frame).lazy().collect().to_polars())
    except TypeError:
        raise InputError(f"Cannot read a {type(frame).__name__}. Pass a pandas frame.") from None


def _open_pandas(frame: Any, source: str, notation: Notation) -> Table:
    width = frame.shape[1]
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]

    def cells_at(position: int) -> pl.Series:
        if position < width:
            return _from_pandas(frame.iloc[:, position])
        return _from_pandas(frame.index.get_level_values(levels[position - width]).to_series())

    table = _table([*frame.columns, *levels], cells_at, source, notation)
    kinds = zip(table.names, frame.dtypes, strict=False)
    categorical = frozenset(name for name, dtype in kinds if dtype.name == "category")
    index = frozenset(map(tidy_name, levels))
    return replace(table, categorical=categorical, index=index, native=frame)


def _open_matrix(data: Any, source: str, notation: Notation) -> Table:
    if hasattr(data, "toarray"):
        limits.check_cells(data.shape[0], data.shape[1], source)
        native, matrix = data.tocsr(), data.toarray()
    else:
        native = matrix = as_array(data, source)
    if matrix.ndim == 1:
        native = matrix = matrix[:, None]
    if matrix.ndim != 2:
        raise InputError(
            f"{source} must be a path, a data frame or a matrix with a row for each observation, "
            f"but it is a {type(data).__name__} of shape {matrix.shape}."
        )
    if matrix.dtype == bool:
        matrix = matrix.view(np.uint8)
    header = [f"x{position}" for position in range(matrix.shape[1])]
    table = _table(header, lambda at: _from_array(matrix[:, at]), source, notation)
    return replace(table, native=native)


def as_array(values: Any, name: str) -> Array:
    """An array of any shape. Lists that mix text and numbers keep their elements as they are."""
    try:
        array = np.asanyarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"Cannot read {name} as an array: {error}") from None
    if isinstance(values, list | tuple) and array.dtype.kind == "U":
        return np.array(values, dtype=object)
    return np.asarray(array) if isinstance(array, np.matrix) else array


def series_from(values: Any, name: str) -> pl.Series:
    """Any vector as a series, without a copy where its memory allows."""
    if isinstance(values, pl.Series):
        return values
    if hasattr(values, "factorize"):
        return _from_pandas(values)
    if hasattr(values, "null_count") and not is_frame(values):
        return pl.Series(values)
    if isinstance(values, list | tuple) and not (values and np.ndim(values[0])):
        return series_from_objects(values)
    array = as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{name} must be a column name or a vector with one value a row, but it is a "
            f"{type(values).__name__} of shape {array.shape}."
        )
    return _from_array(array)


def series_from_objects(values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values))
    if kinds <= {str, type(None)}:
        return pl.Series(values, dtype=pl.String)
    if any(issubclass(kind, list | tuple | dict | set | np.ndarray) for kind in kinds):
        return pl.Series([[0]] * len(values))  # no role takes these, so their content is moot
    if all(issubclass(kind, Real | np.bool_) for kind in kinds):
        array = np.array(values)
        if array.dtype != object:
            return _from_array(array)
    return pl.Series(list(map(_as_text, values)), dtype=pl.String)


def _as_text(value: Any) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    absent = value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))
    return None if absent else str(value)


def _from_array(array: Array) -> pl.Series:
    if isinstance(array, np.ma.MaskedArray):
        return blanked(_from_array(array.data), pl.Series(np.ma.getmaskarray(array)))
    kind = array.dtype.kind
    if kind in "mM":
        return pl.Series(array.astype(f"{kind}8[us]"))
    if kind == "f" and array.itemsize not in (4, 8):
        array = array.astype(np.float64)
    if kind in "biuf":
        return pl.Series(np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("=")))
    return series_from_objects(array.tolist())


def _from_pandas(values: Any) -> pl.Series:
    """Goes through NumPy, as Polars' own conversion needs pyarrow."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_array(np.asarray(values))
    if dtype.name == "category":
        values = getattr(values, "array", values)
        codes, distinct = values.codes, _from_pandas(dtype.categories).cast(pl.String)
        ordered = dtype.ordered and distinct.is_unique().all()
        distinct = distinct.cast(pl.Enum(distinct) if ordered else pl.Categorical)
    elif dtype.kind == "M":
        return _from_array(values.to_numpy(dtype="datetime64[us]"))
    elif dtype.kind == "f":
        return _from_array(values.to_numpy(dtype=np.float64, na_value=np.nan))
    else:
        try:
            codes, found = values.factorize()
        except (TypeError, NotImplementedError):
            return series_from_objects(values.tolist())
        distinct = series_from_objects(found.tolist())
    return distinct.extend_constant(None, 1).gather(codes)  # a missing value has code -1
