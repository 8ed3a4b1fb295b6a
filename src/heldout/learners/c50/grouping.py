"""The best grouping of a categorical column's values into branches."""

import math

import numpy as np

from heldout.common.compiled import subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.cases import POSITION_MASK, RANK_SHIFT, count_values
from heldout.learners.c50.entropy import TOLERANCE, xlogx

# Merging takes cubic time, so more values than this are first pooled by their mix of classes.
_MOST_GROUPS = 32


@subroutine
def best_grouping(
    keys: Ints,
    labels: Ints,
    weights: Floats,
    totals: Floats,
    min_side: float,
    node_weight: float,
    grouping: Ints,
) -> tuple[float, float, int]:
    """The gain less the cost of naming a grouping, the sum of `xlogx` over the branches, and
    their number. `grouping` receives the branch of each value present, in ascending order.

    From one group a value, the two groups that lose least information are merged until two
    remain, and the stage with the highest gain ratio is kept.
    """
    table, group_of = _tabulate(keys, labels, weights, totals)
    n_values, n_groups = len(group_of), len(table)
    if n_groups < 2:
        return 0.0, 0.0, 0
    total = class_terms = 0.0
    for weight in totals:
        total += weight
        class_terms += xlogx(weight)
    tolerance = TOLERANCE * total
    sizes, impurity = np.zeros(n_groups), np.zeros(n_groups)
    gain, sides = xlogx(total) - class_terms, 0.0
    merged_into, losses = np.empty(n_groups, np.int64), np.empty((n_groups, n_groups))
    live = 0
    for group in range(n_groups):
        for label in range(len(totals)):
            sizes[group] += table[group, label]
            impurity[group] -= xlogx(table[group, label])
        impurity[group] += xlogx(sizes[group])
        gain -= impurity[group]
        sides += xlogx(sizes[group])
        merged_into[group] = group
        live += sizes[group] > 0.0

    best_ratio, best = 0.0, (0.0, 0.0, 0)
    changed = -1
    while live >= 2 and gain > tolerance:
        least, kept, absorbed, large_groups = np.inf, 0, 0, 0
        for a in range(n_groups):
            if sizes[a] == 0.0:
                continue
            large_groups += sizes[a] >= min_side
            for b in range(a if live > 2 else 0):
                if sizes[b] == 0.0:
                    continue
                if changed < 0 or a == changed or b == changed:
                    loss = xlogx(sizes[a] + sizes[b]) - impurity[a] - impurity[b]
                    for label in range(len(totals)):
                        loss -= xlogx(table[a, label] + table[b, label])
                    losses[a, b] = loss
                if losses[a, b] < least - tolerance:
                    least, kept, absorbed = losses[a, b], b, a

        net_gain = gain - _log_groupings(n_values, live)
        ratio = net_gain / (xlogx(node_weight) - xlogx(node_weight - total) - sides)
        if large_groups >= 2 and least > tolerance and ratio > best_ratio + TOLERANCE:
            best_ratio, best = ratio, (net_gain, sides, live)
            _number_branches(group_of, merged_into, sizes, grouping)

        gain -= least
        sides += xlogx(sizes[kept] + sizes[absorbed]) - xlogx(sizes[kept]) - xlogx(sizes[absorbed])
        impurity[kept] += impurity[absorbed] + least
        for label in range(len(totals)):
            table[kept, label] += table[absorbed, label]
        sizes[kept] += sizes[absorbed]
        sizes[absorbed] = 0.0
        merged_into[absorbed] = changed = kept
        live -= 1
    return best


@subroutine
def _tabulate(keys: Ints, labels: Ints, weights: Floats, totals: Floats) -> tuple[Floats, Ints]:
    """The weight of each class in each starting group, and each value's group."""
    n_values, n_classes = count_values(keys), len(totals)
    levels = max(_MOST_GROUPS // n_classes, 1)
    pooled = n_values > _MOST_GROUPS
    table = np.zeros((levels * n_classes if pooled else n_values, n_classes))
    group_of, counts = np.empty(n_values, np.int64), np.zeros(n_classes)
    i = 0
    for value in range(n_values):
        rank = keys[i] >> RANK_SHIFT
        while i < len(keys) and keys[i] >> RANK_SHIFT == rank:
            case = keys[i] & POSITION_MASK
            counts[labels[case] & POSITION_MASK] += weights[case]
            i += 1
        group = group_of[value] = _pool(counts, totals, levels) if pooled else value
        for label in range(n_classes):
            table[group, label] += counts[label]
            counts[label] = 0.0
    return table, group_of


@subroutine
def _pool(counts: Floats, totals: Floats, levels: int) -> int:
    """A group for the class that a value favours most, and for how strongly it does."""
    favoured, highest, lifts = 0, 0.0, 0.0
    for label in range(len(counts)):
        lift = counts[label] / totals[label] if totals[label] > 0.0 else 0.0
        lifts += lift
        if lift > highest:
            favoured, highest = label, lift
    strength = (highest / lifts * len(counts) - 1.0) / (len(counts) - 1.0) if lifts else 0.0
    return favoured * levels + min(int(strength * levels), levels - 1)


@subroutine
def _log_groupings(n_values: int, n_groups: int) -> float:
    """The logarithm of the number of ways to group the values: Stirling's second kind."""
    if n_values > _MOST_GROUPS:
        return n_values * math.log(n_groups) - math.lgamma(n_groups + 1.0)
    return float(_LOG_STIRLING[n_values, n_groups])


def _log_stirling_table() -> Floats:
    ways = np.eye(_MOST_GROUPS + 1)
    for n in range(2, len(ways)):
        ways[n, 1:] = ways[n - 1, :-1] + np.arange(1, len(ways)) * ways[n - 1, 1:]
    return np.log(np.maximum(ways, 1.0))


_LOG_STIRLING = _log_stirling_table()


@subroutine
def _number_branches(group_of: Ints, merged_into: Ints, sizes: Floats, grouping: Ints) -> None:
    branch_of = np.empty(len(sizes), np.int64)
    branches = 0
    for group in range(len(sizes)):
        if sizes[group] > 0.0:
            branch_of[group] = branches
            branches += 1
        else:  # a group is always merged into an earlier one
            branch_of[group] = branch_of[merged_into[group]]
    for value in range(len(group_of)):
        grouping[value] = branch_of[group_of[value]]
