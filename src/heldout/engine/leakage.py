"""Signs that held-out scores are too good: a telltale feature, or test rows seen in training."""

from collections.abc import Iterator, Sequence

import numpy as np

from heldout.engine.table import Table
from heldout.results import Finding
from heldout.schemes.base import Split
from heldout.schemes.population import codes_of
from heldout.vectors import Array, Ints

_SAMPLE = 2_000
_FEWEST_ROWS = 20
_FEWEST_IN_CLASS = 5
_ENOUGH_GROUPS = 60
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
    telling = [
        name
        for name, values in zip(table.number_names, table.numbers[rows].T, strict=True)
        if _number_tells(values, truth, task, bins)
    ]
    telling += [
        category.name
        for category in table.categories
        if _error_removed(codes_of(category.codes[rows]), truth) >= _TELLING[task]
    ]
    for name in telling[:_MOST_NAMED]:
        message = (
            f"{name} alone nearly gives {table.target.name} away. If it is not known at the time "
            f"of prediction, it leaks the answer: leave it out with --ignore {name}."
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
    rank = _midranks(np.where(known, values, np.inf))
    distinct = codes_of(rank)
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
    return bool(np.corrcoef(rank, _midranks(truth))[0, 1] ** 2 >= _TELLING[task])


def _midranks(values: Array) -> Array:
    """As shares of the rows, so that two classes' means differ by their AUC less a half."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[which] / len(values))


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
    second, first = np.sort(votes, axis=1)[cell, -2:].T
    right = own - weight > np.where(own == first, second, first) + 1e-12
    return float(1 - weight[~right].sum() / (classes - 1))


def duplicated_rows(table: Table, splits: Sequence[Split]) -> Iterator[Finding]:
    """Test rows with an exact twin, target included, among the training rows."""
    columns = [*table.numbers.T, *(category.codes for category in table.categories), table.truth]
    whole = np.zeros(table.size, dtype=np.uint64)
    for position, column in enumerate(columns):
        whole += _hashed(column, position)
    kind = codes_of(whole)
    if int(kind.max()) + 1 == table.size:
        return
    twins = tested = 0
    for split in splits:
        trained = np.zeros(table.size, dtype=bool)
        trained[kind[split.training(table.size)]] = True
        twins, tested = twins + int(trained[kind[split.test]].sum()), tested + len(split.test)
        if tested >= min(table.size, _SAMPLE):
            break
    share = twins / tested
    if twins >= 5 and share >= 0.02 and share > 0.02 + 1.5 * _chance_of_twin(columns, whole):
        message = (
            f"{share:.0%} of the test rows have an exact duplicate among the training rows, more "
            "than chance explains. That flatters learners that memorise. Remove the copies (and "
            "oversample only inside a pipeline), or tie them together with --group."
        )
        yield Finding("duplicate_rows", message)


def _chance_of_twin(columns: list[Array], whole: Array) -> float:
    """How often rows coincide without being copies.

    Shuffling the columns shows it for independent ones. Related columns coincide more often, but
    then rows that differ in just one column are common too, which copying does not bring about.
    """
    random = np.random.default_rng(0)
    distinct = np.unique(whole, return_index=True)[1]
    shuffled, near = np.zeros_like(whole), np.zeros(len(distinct), dtype=bool)
    richest = np.argmax([len(np.unique(column[distinct])) for column in columns])
    for position, column in enumerate(columns):
        hashed = _hashed(column, position)
        shuffled += random.permutation(hashed)
        if position != richest:
            near |= _has_twin((whole - hashed)[distinct])
    return float(max(_has_twin(shuffled).mean(), near.mean()))


def _has_twin(values: Array) -> Array:
    kind = codes_of(values)
    return np.bincount(kind)[kind] > 1


def _hashed(column: Array, position: int) -> Array:
    """Well-mixed bits for each value, unlike those of the same value in another column."""
    bits = (column + 0.0).view(np.uint64) + np.uint64(position + 1)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(bits ^ (bits >> np.uint64(29)))
