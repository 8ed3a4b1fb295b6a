"""A column whose cells each hold the probabilities of all the classes."""

from dataclasses import replace

import polars as pl

from heldout.tables import Column, limits
from heldout.tables.column import blanked

_BRACKETED = r"(?s)^\[.*\]$"
_STARRED = r"^([\d.eE-]+,)*\*[\d.eE-]+(,[\d.eE-]+)*$"  # the star marks the predicted class


def vector_parts(column: Column) -> dict[str, Column] | None:
    """A column for each position, or None if the cells are no vectors."""
    if (vectors := _as_lists(column)) is None:
        return None
    lengths = vectors.list.len()
    width = max(lengths.drop_nulls().mode(), default=0)
    if (odd := (lengths != width).fill_null(False)).any():
        sized = replace(column, cells="a vector of " + lengths.cast(pl.String))
        raise sized.error(odd, f"Other rows have {width} numbers. Give one for each class.")
    if not width:
        return None
    _check_classes(column, width)
    notation = replace(column.notation, decimal="point")
    return {
        str(at): replace(
            column, name=f"{column.name}[{at}]", cells=vectors.list.get(at), notation=notation
        )
        for at in range(width)
    }


def labelled_parts(column: Column) -> dict[str, Column] | None:
    """A column for each label, if the cells are lists of a label and its number, in any order."""
    kind = column.cells.dtype
    if not (isinstance(kind, pl.List) and isinstance(kind.inner, pl.Struct)):
        return None
    fields = sorted(kind.inner.fields, key=lambda each: each.dtype != pl.String)
    if len(fields) != 2 or fields[0].dtype != pl.String or not fields[1].dtype.is_numeric():
        return None
    label, number = (pl.element().struct.field(each.name) for each in fields)
    labels = column.cells.list.eval(label).explode().drop_nulls().unique().sort()
    _check_classes(column, len(labels))
    return {
        own: replace(
            column,
            name=f"{column.name}[{own}]",
            cells=column.cells.list.eval(number.filter(label == own)).list.first(),
        )
        for own in labels
    }


def _check_classes(column: Column, count: int) -> None:
    remedy, holder = "Name the column of class probabilities.", f"Column {column.name!r}"
    limits.check_limit(count, limits.CLASSES, holder=holder, things="classes", remedy=remedy)


def _as_lists(column: Column) -> pl.Series | None:
    cells = column.cells
    if isinstance(cells.dtype, pl.Struct):  # a vector that could have been sparse
        fields = [cells.struct.field(name) for name in cells.struct.fields]
        lists = [each for each in fields if isinstance(each.dtype, pl.List) and each.count()]
        return lists[0] if len(lists) == 1 else None
    if isinstance(cells.dtype, pl.List | pl.Array):
        return cells.arr.to_list() if cells.dtype == pl.Array else cells
    if not column.holds_text:
        return None
    early = column.early_text()
    if (early.str.contains(_STARRED) & early.str.contains(",")).any():
        return column.text().str.replace("*", "", literal=True).str.split(",")
    if not early.str.contains(_BRACKETED).any():
        return None
    text = column.text()
    return blanked(text, ~text.str.starts_with("[")).str.extract_all(r"[^\[\],\s]+")
