"""Files with several rows for an id go end to end, as one table in long format."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.intake.ids import id_text
from heldout.intake.joining.parts import Assembled, Part
from heldout.records.options.shaping import Shape
from heldout.tables import Column
from heldout.tables.factors import as_one

_FILE = "(file)"


def long_first(parts: list[Part], shape: Shape, key: str) -> tuple[list[Part], Shape, bool]:
    """The parts with the long ones as one, their options, and whether there were any."""
    names = [name for name in (shape.model, shape.replicate) if isinstance(name, str)]
    if names:
        long = [part for part in parts if any(map(part.table.match, names))]
    else:
        long = [part for part in parts if _repeats_every_id(_column(part, key, "--id"))]
    if len(long) < (1 if names else 2):
        return parts, shape, False
    rest = [part for part in parts if all(part is not each for each in long)]
    if len(long) == 1:
        return [*long, *rest], shape, True
    for part in long:
        for option, name in {
            "--id": key,
            "--model": shape.model,
            "--replicate": shape.replicate,
        }.items():
            if isinstance(name, str):
                _column(part, name, option)
    whole = _end_to_end(long, key)
    columns, stems = whole.columns, _stems(long)
    if shape.model is None and not _are_seeds(long, whole, shape.replicate):
        columns[_FILE] = replace(_column(whole, key, "--id"), name=_FILE, cells=stems)
        shape = replace(shape, model=_FILE)
    elif isinstance(shape.model, str) and _overlap(whole, [key, *names], stems):
        model = _column(whole, shape.model, "--model")
        columns[model.name] = replace(model, cells=stems + "[" + model.text() + "]")
    table = Assembled.of(whole.table.source, columns, whole.table.notation)
    return [replace(whole, table=table), *rest], shape, True


def _column(part: Part, name: str, option: str) -> Column:
    name = part.table.find(name, option)
    return (part.columns if name in part.columns else part.table.read([name]))[name]


def _repeats_every_id(ids: Column) -> bool:
    """As samples of each question do, or repeats of cross-validation. A few are a mistake."""
    cells = ids.cells
    return not ids.is_nested and (cells == cells.head(1)).sum() > 1 and cells.is_duplicated().all()


def _end_to_end(parts: Sequence[Part], key: str) -> Part:
    """With the columns that all the parts have."""
    first, *others = parts
    columns = {}
    for name, column in first.columns.items():
        found = [part.columns.get(part.table.match(name) or "") for part in others]
        kinds = {each.cells.dtype for each in (column, *found) if each}
        if all(found) and (len(kinds) == 1 or not any(kind.is_nested() for kind in kinds)):
            own = [column, *filter(None, found)]
            if name == first.table.match(key) and len(kinds) > 1:
                own = [replace(each, cells=id_text(each)) for each in own]
            columns[name] = as_one(own)
    source = " and ".join(part.table.source for part in parts)
    return Part(first.stem, Assembled.of(source, columns, first.table.notation), columns)


def _stems(parts: Sequence[Part]) -> pl.Series:
    sizes = [len(next(iter(part.columns.values()))) for part in parts]
    return pl.Series([part.stem for part in parts]).gather(np.repeat(range(len(parts)), sizes))


def _are_seeds(parts: Sequence[Part], whole: Part, name: object) -> bool:
    """Whether each file holds one seed of its own, so that together they are one recipe."""
    if not isinstance(name, str):
        return False
    seeds = [_column(part, name, "").text() for part in (whole, *parts)]
    counts = [each.n_unique() for each in seeds]
    return counts == [len(parts), *[1] * len(parts)] and not seeds[0].has_nulls()


def _overlap(whole: Part, names: Sequence[str], stems: pl.Series) -> bool:
    """Whether two files have the same model, seed and id, and so are no parts of one table."""
    keys = pl.DataFrame(
        [_column(whole, name, "").text().alias(str(at)) for at, name in enumerate(names)]
    )
    return keys.n_unique() < keys.with_columns(stem=stems).n_unique()
