"""Features that give the target away, which makes held-out scores too good."""

from collections.abc import Iterator

import numpy as np

from heldout.engine.table import Table
from heldout.results import Finding
from heldout.schemes.population import codes_of
from heldout.vectors import Array, Ints

_SAMPLE = 2_000
_FEWEST_ROWS = 20
_FEWEST_IN_CLASS = 5
_ENOUGH_GROUPS = 60
_FEWEST_SUBJECTS = 10
_MOST_NAMED = 5
# Strong but honest predictors fall short of these: one vote tells a party with 91% of the error
# removed, and petal width tells an iris with 94%.
_TELLING = {"binary": 0.93, "multiclass": 0.95, "regression": 0.95}
_TELLING_AUC = 0.985


def telling_features(table: Table) -> Iterator[Finding]:
    """Features that alone remove nearly all the error of guessing."""
    rows = _sample(table)
    truth, task = table.truth[rows], table.target.task
    if task != "regression":
        truth = codes_of(truth)
    if len(rows) < _FEWEST_ROWS or not np.ptp(truth):
        return
    bins = int(np.clip(len(rows) // 5, 2, 100))
    remedies = {
        name: ""
        for name, values in zip(table.number_names, table.numbers[rows].T, strict=True)
        if _number_tells(values, truth, task, bins)
    }
    for category in table.categories:
        if _error_removed(codes_of(category.codes[rows]), truth) >= _TELLING[task]:
            # Ignoring a subject's name would only hide that their rows are on both sides.
            many = len(category.levels) >= _FEWEST_SUBJECTS and table.group is None
            remedies[category.name] = (
                f"If it names the subject of a row, pass --group {category.name}. " * many
            )
    for name, remedy in list(remedies.items())[:_MOST_NAMED]:
        message = (
            f"{name} alone nearly gives {table.target.name} away. {remedy}If it is not known at "
            f"the time of prediction, it leaks the answer: leave it out with --ignore {name}."
        )
        yield Finding("leaking_feature", message)


def _sample(table: Table) -> Ints:
    """Independent rows, enough to judge by, with rare classes kept whole."""
    rows = np.random.default_rng(0).permutation(table.size)
    if table.group is not None:
        # A trait of the subject would seem to tell its label, unless that varies within subjects.
        group, truth = table.group[rows], table.truth[rows]
        first = np.unique(group, return_index=True)[1]
        mixed = np.bincount(group, truth != truth[first][group]) > 0
        kept = mixed[group] & (len(first) < _ENOUGH_GROUPS)
        kept[first] = True
        rows = rows[kept]
    if not table.target.classes:
        return rows[:_SAMPLE]
    rows = rows[np.argsort(table.truth[rows], kind="stable")]
    counts = np.bincount(table.truth[rows])
    place = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    enough = np.repeat(counts >= _FEWEST_IN_CLASS, counts)
    return rows[enough & (place < max(_SAMPLE // len(counts), _FEWEST_ROWS))]


def _number_tells(values: Array, truth: Array, task: str, bins: int) -> bool:
    known = ~np.isnan(values)
    distinct = codes_of(np.where(known, values, np.inf))
    rank = _midranks(distinct)
    few = distinct.max() < 2 * bins
    cell = distinct if few else np.where(known, (rank * bins).astype(np.intp), bins)
    if _error_removed(cell, truth) >= _TELLING[task]:
        return True
    if task == "multiclass":
        # Bins straddle the borders between classes, so count the changes of class in order instead.
        in_order = truth[np.lexsort((np.random.default_rng(0).random(len(rank)), rank))]
        borders = len(np.unique(truth)) - 1
        by_chance = len(truth) * (1 - np.sum((np.bincount(truth) / len(truth)) ** 2))
        return bool(
            np.count_nonzero(np.diff(in_order)) - borders <= (1 - _TELLING[task]) * by_chance
        )
    if known.mean() < 0.9 or not np.ptp(rank[known]):
        return False
    rank, truth = rank[known], truth[known]
    if not np.ptp(truth):
        return False
    if task == "binary":
        return bool(abs(rank[truth == 1].mean() - rank[truth == 0].mean()) >= _TELLING_AUC - 0.5)
    return bool(np.corrcoef(rank, _midranks(codes_of(truth)))[0, 1] ** 2 >= _TELLING[task])


def _midranks(codes: Ints) -> Array:
    """As shares of the rows, so that two classes' means differ by their AUC less a half."""
    counts = np.bincount(codes)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes] / len(codes))


def _error_removed(cell: Ints, truth: Array) -> float:
    """The share of the error of guessing that goes when a row is told by the others in its cell."""
    others = np.bincount(cell)[cell] - 1
    if truth.dtype.kind == "f":
        centred = truth - truth.mean()
        told = (np.bincount(cell, centred)[cell] - centred) / np.maximum(others, 1)
        return float(1 - np.sum((centred - told) ** 2) / np.sum(centred**2))
    sizes = np.bincount(truth)
    classes, weight = len(sizes), 1 / sizes[truth]  # every class counts alike
    votes = np.bincount(cell * classes + truth, weight, (int(cell.max()) + 1) * classes)
    votes = votes.reshape(-1, classes)
    own = votes[cell, truth]
    second, first = np.sort(votes, axis=1)[:, -2:].take(cell, axis=0).T
    right = own - weight > np.where(own == first, second, first) + 1e-12
    return float(1 - weight[~right].sum() / (classes - 1))
