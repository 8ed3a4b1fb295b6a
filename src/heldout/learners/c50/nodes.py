"""A tree as flat arrays, and the paths of rows through it."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.cases import SMALLEST_DIVISIBLE

# Children are adjacent and come after their parent, so a backward loop works from the leaves up.
NODE = np.dtype(
    [
        ("n_children", np.int64),  # 0 in a leaf
        ("first_child", np.int64),
        ("largest_child", np.int64),
        ("column", np.int64),
        ("threshold", np.float64),  # the first child takes values up to this
        ("next_value", np.float64),  # the least training value above the threshold
        ("first_route", np.int64),
        ("n_routes", np.int64),  # 0 in a test of a number
        ("share", np.float64),  # of the parent's cases with a known value
        ("is_weak", np.bool_),  # whether the test might be chance, and worth trying without
        ("surplus", np.float64),  # information gained, less the price of a test; 0 in a leaf
    ],
    align=True,
)
# Where a category goes. A node's routes are adjacent, in order of code.
ROUTE = np.dtype([("code", np.int64), ("branch", np.int64)])
# A row, or the part of it that missing values send to one node.
PIECE = np.dtype([("row", np.int64), ("node", np.int64), ("weight", np.float64)])

Records = NDArray[Any]

ROOT = cast(int, np.int64(0))  # Numba would compile a kernel once more for a plain 0


@kernel
def list_subtree(nodes: Records, root: int, listed: Ints) -> int:
    """List a subtree's nodes, level by level, and count them."""
    listed[0] = root
    done, count = 0, 1
    while done < count:
        node = nodes[listed[done]]
        done += 1
        for child in range(node["first_child"], node["first_child"] + node["n_children"]):
            listed[count] = child
            count += 1
    return count


@subroutine
def reach_leaves(
    nodes: Records,
    routes: Records,
    values: Floats,
    row: int,
    start: int,
    reached: Ints,
    fractions: Floats,
) -> int:
    """List the leaves under `start` that a row reaches and its fraction in each; count them."""
    reached[0], fractions[0] = start, 1.0
    done, count = 0, 1
    while done < count:
        node = nodes[reached[done]]
        if node["n_children"] == 0:
            done += 1
            continue
        value, branch = values[row, node["column"]], -1
        if node["n_routes"]:
            low, high = node["first_route"], node["first_route"] + node["n_routes"] - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if routes[middle]["code"] < value else (low, middle)
            if routes[low]["code"] == value:
                branch = routes[low]["branch"]
        elif value == value:
            branch = int(value > node["threshold"])
        if branch >= 0:
            reached[done] = node["first_child"] + branch
            continue
        reached[done] = node["largest_child"]
        if fractions[done] >= SMALLEST_DIVISIBLE:
            for child in range(node["first_child"], node["first_child"] + node["n_children"]):
                if child != node["largest_child"]:
                    reached[count] = child
                    fractions[count] = fractions[done] * nodes[child]["share"]
                    count += 1
            fractions[done] *= nodes[node["largest_child"]]["share"]
    return count


@kernel
def count_classes(
    nodes: Records, routes: Records, values: Floats, labels: Ints, weights: Floats, counts: Floats
) -> None:
    """Add the rows' weights to `counts`, which is nodes × classes, at their leaves."""
    reached, fractions = np.empty(len(nodes), np.int64), np.empty(len(nodes))
    for row in range(len(values)):
        for i in range(reach_leaves(nodes, routes, values, row, ROOT, reached, fractions)):
            counts[reached[i], labels[row]] += fractions[i] * weights[row]


@kernel
def mix_leaves(
    nodes: Records, routes: Records, values: Floats, leaf_probabilities: Floats, mixed: Floats
) -> None:
    """Add to `mixed`, which is rows × classes, the probabilities of the leaves each row reaches."""
    reached, fractions = np.empty(len(nodes), np.int64), np.empty(len(nodes))
    for row in range(len(values)):
        for i in range(reach_leaves(nodes, routes, values, row, ROOT, reached, fractions)):
            for label in range(mixed.shape[1]):
                mixed[row, label] += fractions[i] * leaf_probabilities[reached[i], label]


@kernel
def find_leaves(nodes: Records, routes: Records, values: Floats, leaves: Ints) -> None:
    """Write one leaf that each row reaches."""
    reached, fractions = np.empty(len(nodes), np.int64), np.empty(len(nodes))
    for row in range(len(values)):
        reach_leaves(nodes, routes, values, row, ROOT, reached, fractions)
        leaves[row] = reached[0]
