"""Rows that are copies of others, outcome and all, more often than chance explains."""

import numpy as np
import polars as pl

from heldout.common.vectors import Array, Ints, codes_of
from heldout.intake.dependence.likeness import MANY_VALUES, Evidence
from heldout.tables.twins import has_twin, hashed

_FEWEST = 10
_SHARE_OF_TABLE, _SHARE_OF_CLASSES = 0.1, 0.15
_HALVES = 30


def exact_copies(evidence: Evidence) -> Ints | None:
    """A code for each distinct row, if the table or its classes are full of copies."""
    columns = [*evidence.features, pl.Series(evidence.truth.values)]
    whole = sum(map(hashed, columns, range(len(columns))), np.zeros(len(evidence), np.uint64))
    copied = has_twin(whole)
    strata = evidence.strata

    def beyond(chance: Array) -> bool:
        counts, by_chance = np.bincount(strata, copied), np.bincount(strata, chance)
        excess = counts - np.minimum(2 * by_chance, (by_chance + 3 * np.bincount(strata)) / 4)
        of_class = np.where(excess >= _FEWEST, excess, 0) / np.maximum(np.bincount(strata), 1)
        in_table = excess.sum() >= max(_SHARE_OF_TABLE * len(strata), _FEWEST)
        # Rows heaped on a few values, such as all zeros, are a trait of the data.
        is_spread = len(np.unique(whole[copied])) >= _FEWEST / 2
        return bool(is_spread and (in_table or of_class.mean() >= _SHARE_OF_CLASSES))

    if beyond(np.zeros(len(strata))) and beyond(_chance_of_twin(columns, whole, strata)):
        return codes_of(whole)
    return None


def partial_copies(evidence: Evidence) -> tuple[Ints, Ints]:
    """Pairs of rows with one outcome and too many equal measurements for it to be chance.

    Where there are copies, these are copies too, with their gaps filled in differently.
    """
    names, rows = evidence.measured, len(evidence)
    if len(names) < 3:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    values = np.column_stack([codes_of(evidence.features[name].to_numpy()) for name in names])
    surprise = np.column_stack([np.log((own.max() + 1) / _rarity(own)) for own in values.T])
    random, truth, pairs = np.random.default_rng(0), codes_of(evidence.truth.values), []
    for _ in range(_HALVES):
        chosen = random.permutation(len(names))[: min(4, (len(names) + 1) // 2)]
        order = np.lexsort((*values[:, chosen].T, truth))
        first, second = order[:-1], order[1:]
        equal = values[first] == values[second]
        unlikely = (equal * surprise[first]).sum(axis=1) > np.log(100 * rows)
        linked = unlikely & (equal.mean(axis=1) >= 0.5) & (truth[first] == truth[second])
        pairs.append(np.stack([first[linked], second[linked]]))
    first, second = np.concatenate(pairs, axis=1)
    return first, second


def _rarity(codes: Ints) -> Array:
    """How many times commoner each row's value is than the usual one, and at least 1."""
    counts = np.bincount(codes)
    return np.maximum(counts / np.median(counts), 1)[codes]


def _chance_of_twin(columns: list[pl.Series], whole: Array, strata: Ints) -> Array:
    """How often the rows of each row's class coincide without being copies.

    Shuffling the columns shows it for independent ones. Related columns coincide more often, but
    then rows that differ in just one coarse column are common too, which copying does not bring.
    """
    random = np.random.default_rng(0)
    distinct = np.unique(whole, return_index=True)[1]
    by_class = np.argsort(strata, kind="stable")
    shuffled, near = np.zeros_like(whole), np.zeros(len(distinct), dtype=bool)
    for position, column in enumerate(columns):
        own = hashed(column, position)
        shuffled[by_class] += own[np.argsort(strata + random.random(len(strata)))]
        if column.n_unique() < MANY_VALUES:
            near |= has_twin((whole - own)[distinct])
    sizes = np.bincount(strata)
    independent = np.bincount(strata, has_twin(shuffled)) / np.maximum(sizes, 1)
    related = np.bincount(strata[distinct], near) / np.maximum(np.bincount(strata[distinct]), 1)
    return np.asarray(np.maximum(independent, related)[strata])
