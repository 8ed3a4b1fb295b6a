"""What a model leans on: how much worse it does on held-out rows when a column is shuffled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components

from heldout.common.vectors import Ints
from heldout.diagnosis.gauge import Gauge
from heldout.diagnosis.refitted import Refitted
from heldout.engine import assembly
from heldout.engine.benches import Bench
from heldout.engine.fit_data import FitData
from heldout.engine.shuffling import SHUFFLED, ShufflingJob
from heldout.inference import contrasts
from heldout.inference.spread import Evidence
from heldout.records.diagnosis import Importance
from heldout.records.selecting import at_rows

MOST_COLUMNS = 300
_SHUFFLES = 5
_ENOUGH_SHUFFLED_ROWS = 20_000  # beyond it, one shuffle adds little noise of its own
_STRONG = 0.7  # rank correlation, or Cramér's V
_SAMPLE = 5000
_MOST_LEVELS = 30  # a table of more levels is too thin to show a link
_ROWS_A_CELL = 5
_ONE_PAIR = (np.array([0]), np.array([1]))


def importance(refitted: Refitted, skipped: list[str]) -> Iterator[Importance]:
    """Each model's columns, the most important first. `skipped` is told of those that have none."""
    for bench in refitted.refits.benches_of(refitted.gauge.models):
        names = _column_names(bench)
        if len(names) > MOST_COLUMNS:
            skipped.append(f"there are over {MOST_COLUMNS} columns to shuffle")
            continue
        if kernels := [name for name, one in bench.learners.items() if one.form == "pairwise"]:
            skipped.append(f"{kernels[0]} takes distances between rows, which are no features")
            continue
        sets = [*((name,) for name in names), *_correlated(bench.table)]
        donors = _donors(refitted)
        plain = refitted.refits.job_of(bench)
        job = ShufflingJob(**vars(plain), column_sets=sets, donors=donors, original_names=names)
        for model, fits in refitted.refits.fits(job, refitted.splits).items():
            if (failure := assembly.first_failure(fits)) is not None:
                skipped.append(f"{model} failed on shuffled rows: {fits[failure].error}")
                continue
            found = _of_model(refitted, model, fits, sets, donors)
            yield from sorted(found, key=lambda one: -np.nan_to_num(one.value))


def _column_names(bench: Bench) -> list[str]:
    """In the order that a pipeline gets them, with any dates and text among them."""
    names = bench.dataset.features.columns
    for raw in bench.dataset.raw:
        names.insert(raw.position, raw.name)
    return names


def _donors(refitted: Refitted) -> Ints:
    """Tested rows trade values across splits, for a fold may be one row or one group.

    Periods keep to their own, or a column that drifts would get values that it never has.
    """
    predictions = refitted.gauge.predictions
    in_time = predictions.design.kind == "time"
    pools = [split.test for split in refitted.splits] if in_time else [np.unique(refitted.row)]
    shuffles = min(_SHUFFLES, -(-_ENOUGH_SHUFFLED_ROWS // len(refitted.row)))
    random = np.random.default_rng(refitted.gauge.settings.seed)
    donors = np.zeros((shuffles, len(predictions.rows.truth)), np.intp)
    for shuffle in donors:
        for pool in pools:
            shuffle[pool] = random.permutation(pool)
    return donors


def _of_model(
    refitted: Refitted,
    model: str,
    fits: assembly.Fits,
    sets: Sequence[tuple[str, ...]],
    donors: Ints,
) -> Iterator[Importance]:
    """The intervals hold together, so that no column of noise is likely to be called important."""
    times = len(donors)
    ordered = [fits[at].outputs for at in range(len(fits))]
    shuffled = assembly.joined([outputs[SHUFFLED] for outputs in ordered])
    sizes = np.array([len(split.test) for split in refitted.splits])
    before = np.repeat(np.cumsum(sizes) - sizes, sizes)
    first, step = np.arange(sizes.sum()) + before * (len(sets) * times - 1), sizes.repeat(sizes)
    outputs = {str(at): at_rows(shuffled, first + at * step) for at in range(len(sets) * times)}
    outputs[""] = assembly.joined([own["test"] for own in ordered])
    gauge = refitted.gauge_of(model, outputs)
    intact = gauge.evidence("")
    for at, names in enumerate(sets):
        parts = [gauge.evidence(str(at * times + shuffle)) for shuffle in range(times)]
        broken = _on_average(gauge, parts, intact, donors)
        sides = (intact, broken)[:: gauge.metric.sign]
        gap = contrasts.contrast(gauge.metric, sides, _ONE_PAIR, gauge.layout.structure, "auto")
        bounds = gap.interval(1 - gauge.alpha / len(sets))
        found = (gap.value.item(), bounds.low.item(), bounds.high.item())
        yield Importance(model, " + ".join(names), *found, names)


def _on_average(
    gauge: Gauge, parts: Sequence[Evidence], intact: Evidence, donors: Ints
) -> Evidence:
    """Over the shuffles. A row moves the figure twice: it takes a value, and it lends its own."""
    row, size = gauge.row, donors.shape[1]
    changes = np.array([part.influence.values for part in parts]) - intact.influence.values
    summed = np.bincount(donors[:, row].ravel(), changes.ravel(), size)
    lent = summed[row] / (len(parts) * np.bincount(row)[row])
    influence = replace(intact.influence, values=intact.influence.values + changes.mean(0) + lent)
    effects = [part.fold_effects for part in parts if part.fold_effects is not None]
    by_fold = np.mean(effects, 0) + gauge.layout.folds.sum(lent) if effects else None
    return Evidence(np.mean([part.value for part in parts], 0), influence, by_fold)


def _correlated(table: FitData) -> list[tuple[str, ...]]:
    """Sets of columns that can stand in for each other."""
    rows = slice(None, None, table.size // _SAMPLE + 1)
    few = [one for one in table.categories if len(one.levels) <= _MOST_LEVELS]
    names = [*table.number_names, *(one.name for one in few)]
    if len(names) < 2:
        return []
    count, link = len(table.number_names), np.zeros((len(names), len(names)))
    ranks = np.empty((len(table.truth[rows]), 0))
    if count:
        ranked = (
            pl.DataFrame(table.numbers[rows], orient="row").fill_nan(None).select(pl.all().rank())
        )
        ranks = np.nan_to_num(
            ranked.select((pl.all() - pl.all().mean()) / pl.all().std()).to_numpy()
        )
    link[:count, :count] = np.abs(ranks.T @ ranks) / len(ranks)
    for at, one in enumerate(few, start=count):
        own = np.eye(len(one.levels) + 1)[one.codes[rows]]
        sizes = own.sum(0)
        if len(ranks) < _ROWS_A_CELL * np.count_nonzero(sizes):
            continue
        # The correlation ratio with each number, and then Cramér's V with each earlier category.
        link[at, :count] = np.sqrt(np.nansum((own.T @ ranks) ** 2 / sizes[:, None], 0) / len(own))
        for other, earlier in enumerate(few[: at - count], start=count):
            cells = own.T @ np.eye(len(earlier.levels) + 1)[earlier.codes[rows]]
            margins = np.outer(sizes, cells.sum(0))
            least = min(np.count_nonzero(sizes), np.count_nonzero(cells.sum(0))) - 1
            chance = np.count_nonzero(margins) / len(own)
            link[at, other] = np.sqrt((np.nansum(cells**2 / margins) - 1 - chance) / least)
    part = connected_components(link >= _STRONG, directed=False)[1]
    sets = (tuple(np.array(names, object)[part == code]) for code in np.unique(part))
    return [members for members in sets if len(members) > 1]
