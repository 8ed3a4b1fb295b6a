"""What each row does to a value that can only be computed, by balanced half-samples.

Rows, or whole groups, are dealt into blocks. Each half-sample counts some blocks twice and the rest
not at all, as a Hadamard matrix says (McCarthy 1969). For a mean this gives each block's jackknife
value exactly. Unlike the jackknife, it also holds for a value that moves in jumps, like a median.
"""

from collections.abc import Callable

import numpy as np

from heldout.common.vectors import Array, Floats, Ints, codes_of


def changes_by_halves(
    value_of: Callable[[Array], float],
    copies: Array,
    group: Ints | None,
    fold: Ints,
    halves: int,
) -> Floats:
    """Each block's effect, on the first of its entries. `value_of` takes each entry's count.

    The blocks depend on no prediction, so the effects of two models are paired.
    """
    from scipy.linalg import hadamard

    random = np.random.default_rng(0)
    block, units = _deal(random, group, fold, halves - 1)
    first = np.unique(block, return_index=True)[1]
    blocks, changes = len(first), np.zeros(len(block))
    signs = hadamard(1 << blocks.bit_length())[:, 1 : blocks + 1]
    steps = _steps(random, copies)
    values = np.array([value_of(copies + steps * row[block]) for row in signs])
    defined = np.isfinite(values)
    if blocks < 2 or defined.sum() < 2:
        return changes
    moves = np.where(defined, values - values[defined].mean(), 0.0)
    effects = moves @ signs / np.sqrt(len(signs) * defined.sum())
    if (copies == 1).all():  # a total grows with the rows, whose number is fixed
        effects -= np.bincount(block) * effects.sum() / len(block)
    # The caller allows for the mean having been taken from its units, but knows of no blocks.
    changes[first] = effects * np.sqrt((1 - 1 / units) / (1 - 1 / blocks) / copies[first])
    return changes


def _deal(
    random: np.random.Generator, group: Ints | None, fold: Ints, most: int
) -> tuple[Ints, int]:
    """Each entry's block, and the number of rows or groups. Blocks keep to a fold if they can."""
    unit = np.arange(len(fold))
    if group is not None:
        _, first, unit = np.unique(group, return_index=True, return_inverse=True)
        fold = fold[first]
    fold = codes_of(fold)
    if fold.max() >= most // 2:
        fold = np.zeros_like(fold)
    in_a_fold = most // (int(fold.max()) + 1)
    turn = np.empty(len(fold), dtype=np.intp)
    turn[np.argsort(fold + random.random(len(fold)))] = np.arange(len(fold))
    block = codes_of(fold * in_a_fold + turn % in_a_fold)
    return block[unit], len(fold)


def _steps(random: np.random.Generator, copies: Array) -> Ints:
    """Whole numbers whose squares are the copies on average, as a count's variance is."""
    below = np.floor(np.sqrt(copies))
    rounded_up = random.random(len(copies)) * (2 * below + 1) < copies - below**2
    return np.asarray(below + rounded_up, dtype=np.intp)
