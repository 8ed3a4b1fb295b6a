"""Growing a tree until no test gains information."""

import math

import numpy as np

from heldout.common.compiled import kernel, subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.cases import MISSING_RANK, POSITION_MASK, RANK_SHIFT, Cases, branch_cases
from heldout.learners.c50.nodes import NODE, PIECE, ROUTE, Records
from heldout.learners.c50.splitting import choose_test

# In nats for each log of the weight. Trying a tree without a stronger test is slow, and in vain.
_STRONG_GAIN = 3.0


@kernel
def grow(
    values: Floats,
    n_categories: Ints,
    root: Cases,
    row_weights: Floats,
    n_classes: int,
    min_cases: float,
    test_price: float,
    groupings: Ints,
) -> tuple[Records, Records, Records]:
    """The nodes, the routes, and the pieces of rows in the leaves, each subtree's together.

    The arrays of `root` are overwritten. `groupings` is scratch space, columns × categories.
    """
    nodes, routes, pieces = np.zeros(64, NODE), np.empty(64, ROUTE), np.empty(root.size, PIECE)
    n_nodes, n_routes, n_pieces = 1, 0, 0
    branches = np.empty(root.size, np.int64)
    pending = [(0, root)]
    while pending:
        index, cases = pending.pop()
        column, shape, gain, weight = choose_test(
            cases, n_categories, n_classes, min_cases, groupings
        )
        if column < 0:
            pieces = _with_room(pieces, n_pieces + cases.size)
            for case in range(cases.size):
                piece = pieces[n_pieces + case]
                piece["row"], piece["node"] = cases.rows[case], index
                piece["weight"] = cases.weights[case]
            n_pieces += cases.size
            continue

        n_children = shape if n_categories[column] else 2
        nodes = _with_room(nodes, n_nodes + n_children)
        routes = _with_room(routes, n_routes + n_categories[column])
        node = nodes[index]
        node["is_weak"] = gain < _STRONG_GAIN * math.log(weight)
        # Pieces of many rows gain less by chance than a few whole rows of the same weight.
        wholeness = 0.0
        for case in range(cases.size):
            wholeness += cases.weights[case] ** 2 / row_weights[cases.rows[case]] / weight
        node["surplus"] = gain - test_price * math.log(weight) * wholeness
        node["column"], node["first_route"] = column, n_routes
        node["first_child"], node["n_children"] = n_nodes, n_children
        if n_categories[column]:
            _route_categories(values, cases, node, groupings[column], routes, branches)
        else:
            _cut_numbers(values, cases, node, shape, branches)
        n_nodes += n_children
        n_routes += node["n_routes"]
        _set_shares(nodes, node, cases, branches)

        largest, slot = node["largest_child"], len(pending)
        pending.append((largest, cases))
        for step in range(1, n_children + 1):
            branch = (largest - node["first_child"] + step) % n_children
            child = node["first_child"] + branch
            share = nodes[child]["share"]
            part = branch_cases(cases, branches, branch, share, child == largest, row_weights)
            if child == largest:  # grown last, so that few branches ever wait in memory
                pending[slot] = (child, part)
            else:
                pending.append((child, part))
    return nodes[:n_nodes], routes[:n_routes], pieces[:n_pieces]


@subroutine
def _cut_numbers(values: Floats, cases: Cases, node: Records, n_left: int, branches: Ints) -> None:
    keys = cases.keys[node["column"]]
    node["threshold"] = values[cases.rows[keys[n_left - 1] & POSITION_MASK], node["column"]]
    node["next_value"] = values[cases.rows[keys[n_left] & POSITION_MASK], node["column"]]
    for i in range(cases.size):
        is_missing = keys[i] >> RANK_SHIFT == MISSING_RANK
        branches[keys[i] & POSITION_MASK] = -1 if is_missing else int(i >= n_left)


@subroutine
def _route_categories(
    values: Floats, cases: Cases, node: Records, grouping: Ints, routes: Records, branches: Ints
) -> None:
    keys = cases.keys[node["column"]]
    previous, branch = -1, -1
    for i in range(cases.size):
        rank, case = keys[i] >> RANK_SHIFT, keys[i] & POSITION_MASK
        if rank == MISSING_RANK:
            branch = -1
        elif rank != previous:
            previous, branch = rank, grouping[node["n_routes"]]
            route = routes[node["first_route"] + node["n_routes"]]
            route["code"], route["branch"] = int(values[cases.rows[case], node["column"]]), branch
            node["n_routes"] += 1
        branches[case] = branch


@subroutine
def _set_shares(nodes: Records, node: Records, cases: Cases, branches: Ints) -> None:
    sizes, known = np.zeros(node["n_children"]), 0.0
    for case in range(cases.size):
        if branches[case] >= 0:
            sizes[branches[case]] += cases.weights[case]
            known += cases.weights[case]
    largest = 0
    for branch in range(len(sizes)):
        nodes[node["first_child"] + branch]["share"] = sizes[branch] / known
        if sizes[branch] > sizes[largest]:
            largest = branch
    node["largest_child"] = node["first_child"] + largest


@subroutine
def _with_room(records: Records, needed: int) -> Records:
    if needed <= len(records):
        return records
    larger = np.zeros(2 * needed, records.dtype)
    for i in range(len(records)):
        larger[i] = records[i]
    return larger
