"""Pruning from the leaves up, by pessimistic error."""

import math

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.nodes import Records, list_subtree, reach_leaves

# A simpler tree is preferred unless it is expected to make this many more errors.
_SLACK = 0.1


@subroutine
def pessimistic_errors(counts: Floats, confidence: float, deviate: float) -> float:
    """The upper confidence limit on a leaf's errors. `deviate` is the normal one for it."""
    cases = largest = 0.0
    for weight in counts:
        cases += weight
        largest = max(largest, weight)
    errors = cases - largest
    counted, limit = max(errors, 1.0) + 0.5, cases
    if counted < cases:
        spread = deviate * math.sqrt(counted * (1.0 - counted / cases) + deviate * deviate / 4)
        limit *= (counted + deviate * deviate / 2 + spread) / (cases + deviate * deviate)
    if errors >= 1.0:
        return limit
    # The normal approximation fails under one error, but the limit for none is exact.
    flawless = cases * -math.expm1(math.log(confidence) / cases)
    return flawless + errors * (limit - flawless)


@kernel
def prune_locally(
    nodes: Records,
    routes: Records,
    pieces: Records,
    values: Floats,
    labels: Ints,
    counts: Floats,
    confidence: float,
    deviate: float,
) -> None:
    """Replace each subtree by a leaf, or by its largest branch, if that is expected to err no more;
    and by a leaf if its tests together have no surplus.

    `counts`, nodes × classes, starts as zeros and receives the weight of each class.
    """
    first_piece = np.empty(len(nodes), np.int64)
    for i in range(len(pieces) - 1, -1, -1):
        counts[pieces[i]["node"], labels[pieces[i]["row"]]] += pieces[i]["weight"]
        first_piece[pieces[i]["node"]] = i
    expected, raised = np.empty(len(nodes)), np.zeros((len(nodes), counts.shape[1]))
    listed, fractions = np.empty(len(nodes), np.int64), np.empty(len(nodes))

    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        largest = node["largest_child"]
        if node["n_children"]:
            first_piece[index] = first_piece[largest]
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            first_piece[index] = min(first_piece[index], first_piece[child])
            if nodes[child]["n_children"]:
                node["surplus"] += max(nodes[child]["surplus"], 0.0)
        as_leaf, as_subtree = _assess(nodes, index, counts, expected, confidence, deviate)

        as_branch, n_listed = np.inf, 0
        if node["is_weak"] and node["surplus"] > 0.0 and nodes[largest]["n_children"]:
            # The largest branch was grown last, so its siblings' pieces lie just before its own.
            for i in range(first_piece[index], first_piece[largest]):
                row, weight = pieces[i]["row"], pieces[i]["weight"]
                for j in range(
                    reach_leaves(nodes, routes, values, row, largest, listed, fractions)
                ):
                    raised[listed[j], labels[row]] += fractions[j] * weight
            as_branch, n_listed = 0.0, list_subtree(nodes, largest, listed)
            for i in range(n_listed):
                if nodes[listed[i]]["n_children"] == 0:
                    for label in range(counts.shape[1]):
                        raised[listed[i], label] += counts[listed[i], label]
                    as_branch += pessimistic_errors(raised[listed[i]], confidence, deviate)

        expected[index] = as_subtree
        if node["surplus"] <= 0.0 or as_leaf <= min(as_subtree, as_branch) + _SLACK:
            expected[index], node["n_children"] = as_leaf, 0
        elif as_branch <= as_subtree + _SLACK:
            for i in range(n_listed - 1, -1, -1):
                below = listed[i]
                for label in range(counts.shape[1]):
                    counts[below, label] = raised[below, label]
                as_leaf, expected[below] = _assess(
                    nodes, below, counts, expected, confidence, deviate
                )
                if as_leaf <= expected[below] + _SLACK:
                    expected[below], nodes[below]["n_children"] = as_leaf, 0
            nodes[largest]["share"] = node["share"]
            nodes[index], expected[index] = nodes[largest], expected[largest]
        for i in range(n_listed):
            for label in range(counts.shape[1]):
                raised[listed[i], label] = 0.0


@subroutine
def _assess(
    nodes: Records, index: int, counts: Floats, expected: Floats, confidence: float, deviate: float
) -> tuple[float, float]:
    """Add the children's counts to a node's; give its expected errors as a leaf and as it is."""
    node = nodes[index]
    as_subtree = 0.0 if node["n_children"] else np.inf
    for child in range(node["first_child"], node["first_child"] + node["n_children"]):
        as_subtree += expected[child]
        for label in range(counts.shape[1]):
            counts[index, label] += counts[child, label]
    return pessimistic_errors(counts[index], confidence, deviate), as_subtree
