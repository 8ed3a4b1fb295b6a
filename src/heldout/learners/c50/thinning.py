"""Pruning a whole tree by cost and complexity."""

import math

import numpy as np

from heldout.compiled import kernel
from heldout.learners.c50.entropy import TOLERANCE
from heldout.learners.c50.nodes import ROOT, Records, list_subtree
from heldout.vectors import Floats


@kernel
def prune_globally(
    nodes: Records, as_leaf: Floats, total: float, standard_errors: float, most_leaves: float
) -> None:
    """Drop the subtrees that save fewest errors a leaf, while the tree has too many leaves or its
    errors stay within so many standard errors. `as_leaf` is each node's errors were it a leaf.
    """
    live, parents = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64)
    as_subtree, leaves = np.zeros(len(nodes)), np.zeros(len(nodes))
    parents[0] = -1
    for i in range(list_subtree(nodes, ROOT, live) - 1, -1, -1):
        index, node = live[i], nodes[live[i]]
        if node["n_children"] == 0:
            as_subtree[index], leaves[index] = as_leaf[index], 1.0
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            parents[child] = index
            as_subtree[index] += as_subtree[child]
            leaves[index] += leaves[child]
    allowance = standard_errors * math.sqrt(as_subtree[0] * (1.0 - as_subtree[0] / total))

    while True:
        weakest, least = -1, np.inf
        for i in range(list_subtree(nodes, ROOT, live)):
            extra, dropped = as_leaf[live[i]] - as_subtree[live[i]], leaves[live[i]] - 1.0
            affordable = extra <= allowance or leaves[0] > most_leaves
            if dropped and affordable and extra / dropped < least:
                weakest, least = live[i], extra / dropped - TOLERANCE * total
        if weakest < 0:
            return
        extra, dropped = as_leaf[weakest] - as_subtree[weakest], leaves[weakest] - 1.0
        allowance -= extra
        nodes[weakest]["n_children"] = 0
        while weakest >= 0:
            as_subtree[weakest] += extra
            leaves[weakest] -= dropped
            weakest = parents[weakest]
