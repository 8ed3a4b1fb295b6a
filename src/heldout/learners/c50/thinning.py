"""Pruning a whole tree by cost and complexity."""

import math

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.entropy import TOLERANCE
from heldout.learners.c50.nodes import ROOT, Records, list_subtree


@kernel
def prune_globally(
    nodes: Records,
    as_leaf: Floats,
    total: float,
    standard_errors: float,
    most_leaves: float,
    leaf_worth: float,
) -> None:
    """Drop the subtrees that save fewest errors a leaf, while the errors stay within so many
    standard errors; or while the tree has too many leaves, unless each saves `leaf_worth` errors.
    `as_leaf` is each node's errors were it a leaf.
    """
    live, parents = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64)
    as_subtree, leaves = np.zeros(len(nodes)), np.zeros(len(nodes))
    # The errors that each subtree saves a leaf, and the node in or under it that saves fewest.
    saved, weakest = np.empty(len(nodes)), np.empty(len(nodes), np.int64)
    parents[0], tolerance = -1, TOLERANCE * total
    for i in range(list_subtree(nodes, ROOT, live) - 1, -1, -1):
        index, node = live[i], nodes[live[i]]
        if node["n_children"] == 0:
            as_subtree[index], leaves[index] = as_leaf[index], 1.0
            saved[index], weakest[index] = np.inf, index
            continue
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            parents[child] = index
            as_subtree[index] += as_subtree[child]
            leaves[index] += leaves[child]
        saved[index] = (as_leaf[index] - as_subtree[index]) / (leaves[index] - 1.0)
        _find_weakest(nodes, index, saved, weakest, tolerance)
    allowance = standard_errors * math.sqrt(as_subtree[0] * (1.0 - as_subtree[0] / total))

    while saved[weakest[0]] < np.inf:
        index = weakest[0]
        extra, dropped = as_leaf[index] - as_subtree[index], leaves[index] - 1.0
        drop = extra <= allowance or (leaves[0] > most_leaves and saved[index] < leaf_worth)
        if drop:
            allowance -= extra
            nodes[index]["n_children"] = 0
        saved[index] = np.inf  # out of the running, until something under it is dropped
        while index >= 0:
            if drop:
                as_subtree[index] += extra
                leaves[index] -= dropped
                if nodes[index]["n_children"]:
                    saved[index] = (as_leaf[index] - as_subtree[index]) / (leaves[index] - 1.0)
            _find_weakest(nodes, index, saved, weakest, tolerance)
            index = parents[index]


@subroutine
def _find_weakest(
    nodes: Records, index: int, saved: Floats, weakest: Ints, tolerance: float
) -> None:
    node = nodes[index]
    weakest[index] = index
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        if saved[weakest[child]] < saved[weakest[index]] - tolerance:
            weakest[index] = weakest[child]
