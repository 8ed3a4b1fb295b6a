"""One fitted decision tree."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.cases import Cases, count_values, sorted_keys
from heldout.learners.c50.conditions import Condition
from heldout.learners.c50.growing import grow
from heldout.learners.c50.nodes import Records, count_classes, find_leaves, list_subtree, mix_leaves
from heldout.learners.c50.pruning import prune_locally
from heldout.learners.c50.thinning import prune_globally
from heldout.learners.native import Training
from heldout.learners.native.phrasing import threshold_between

# Nats that a test must gain for each log of its node's weight, as in Schwarz's criterion. The
# tests below it may make up a shortfall, so columns that tell only in combination are still found.
_TEST_PRICE = 0.7
# Under a limit on leaves, a branch smaller than this share of the mean leaf is not worth growing.
_LEAST_BRANCH = 0.1


def smoothed(counts: Floats, prior: Floats) -> Floats:
    """Class probabilities, as if one more case had been seen, shared out by the prior."""
    probabilities: Floats = (counts + prior) / (counts.sum(axis=-1, keepdims=True) + 1.0)
    return probabilities


@dataclass(frozen=True)
class Tree:
    """Nodes and routes as `nodes` lays them out, and the training weight in each leaf."""

    nodes: Records
    routes: Records
    counts: Floats  # nodes × classes; zero except in leaves

    @property
    def size(self) -> int:
        """The number of leaves."""
        return int(np.count_nonzero(self.nodes["n_children"] == 0))

    @property
    def prior(self) -> Floats:
        """Each class's share of the training weight."""
        totals: Floats = self.counts.sum(axis=0)
        return totals / float(totals.sum())

    def subtree_counts(self) -> Floats:
        """The training weight of each class in and under each node."""
        counts = self.counts.copy()
        for index in np.flatnonzero(self.nodes["n_children"])[::-1]:
            node = self.nodes[index]
            counts[index] = counts[node["first_child"] :][: node["n_children"]].sum(axis=0)
        return counts

    def thinned(self, most_leaves: int) -> "Tree":
        """Cut back towards so many leaves, sparing those that pay for themselves: that save errors
        worth the logarithm of the weight, in nats. An error is worth more where errors are rare.
        """
        if self.size <= most_leaves:
            return self
        nodes, counts = self.nodes.copy(), self.subtree_counts()
        total, as_leaf = float(counts[0].sum()), counts.sum(axis=1) - counts.max(axis=1)
        errors = float(as_leaf[nodes["n_children"] == 0].sum())
        error_nats = math.log((total + 2.0) / (errors + 1.0) * (counts.shape[1] - 1))
        prune_globally(nodes, as_leaf, total, 0.0, float(most_leaves), math.log(total) / error_nats)
        nodes, live = _without_pruned(nodes)
        return Tree(nodes, self.routes, counts[live] * (nodes["n_children"] == 0)[:, None])

    def branches(self, index: int) -> list[tuple[int, Condition]]:
        """Each child of a node, and the condition that leads to it."""
        node = self.nodes[index]
        column, first = int(node["column"]), int(node["first_child"])
        if not node["n_children"]:
            return []
        if not node["n_routes"]:
            threshold = float(node["threshold"])
            return [(first + side, Condition(column, (), bool(side), threshold)) for side in (0, 1)]
        groups: list[list[int]] = [[] for _ in range(node["n_children"])]
        for code, branch in self.routes[node["first_route"] :][: node["n_routes"]].tolist():
            groups[branch].append(code)
        return [(first + i, Condition(column, tuple(codes))) for i, codes in enumerate(groups)]

    def leaves(self, values: Floats) -> Ints:
        """One leaf that each row reaches."""
        leaves = np.empty(len(values), np.int64)
        find_leaves(self.nodes, self.routes, _by_row(values), leaves)
        return leaves

    def probabilities(self, values: Floats) -> Floats:
        """Rows × classes. A row with a missing value gets a mixture of the leaves it may reach."""
        leaves = smoothed(self.counts, self.prior)
        mixed = np.zeros((len(values), leaves.shape[1]))
        mix_leaves(self.nodes, self.routes, _by_row(values), leaves, mixed)
        return mixed


class TreeLearner:
    """Fits trees to the same rows under different weights, sorting them only once."""

    def __init__(
        self, training: Training, min_cases: float, confidence: float, global_pruning: bool
    ) -> None:
        self.training = training
        self._min_cases, self._confidence = min_cases, confidence
        self._global_pruning = global_pruning
        self._values = _by_row(training.values)
        self._keys = sorted_keys(training.values)

    def n_values(self) -> list[int]:
        """The number of distinct values in each column, a missing one included."""
        return [count_values(keys) for keys in self._keys]

    def fit(self, weights: Floats, most_leaves: float = math.inf) -> Tree:
        """Grow and prune one tree. A limit on its leaves takes the place of the price on tests,
        and of raising subtrees.
        """
        labels, n_classes = self.training.labels, self.training.n_classes
        values, n_categories = self._values, self.training.n_categories
        rows = np.arange(len(labels))
        root = Cases(len(rows), rows, labels.copy(), weights.copy(), self._keys.copy())
        groupings = np.empty((len(n_categories), n_categories.max() + 1), np.int64)
        price = _TEST_PRICE if self._global_pruning and most_leaves == math.inf else 0.0
        min_cases = max(self._min_cases, _LEAST_BRANCH * float(weights.sum()) / most_leaves)
        nodes, routes, pieces = grow(
            values, n_categories, root, weights, n_classes, min_cases, price, groupings
        )

        nodes["is_weak"] &= most_leaves == math.inf
        counts = np.zeros((len(nodes), n_classes))
        deviate = -NormalDist().inv_cdf(self._confidence)
        prune_locally(nodes, routes, pieces, values, labels, counts, self._confidence, deviate)
        sizes = counts.sum(axis=1)
        errors = sizes - counts.max(axis=1)
        if most_leaves < math.inf:
            prune_globally(nodes, errors, sizes[0], 0.0, float(most_leaves), math.inf)
        elif self._global_pruning:
            prune_globally(nodes, errors, sizes[0], 1.0, math.inf, math.inf)

        nodes = _with_round_thresholds(_without_pruned(nodes)[0])
        counts = np.zeros((len(nodes), n_classes))
        count_classes(nodes, routes, values, labels, weights, counts)
        return Tree(nodes, routes.copy(), counts)


def _by_row(values: Floats) -> Floats:
    """Each row together in memory, the one layout that the kernels are compiled for."""
    return np.require(values, requirements=("C", "W"))


def _with_round_thresholds(nodes: Records) -> Records:
    cuts = np.flatnonzero((nodes["n_children"] > 0) & (nodes["n_routes"] == 0))
    lows, highs = nodes["threshold"][cuts].tolist(), nodes["next_value"][cuts].tolist()
    nodes["threshold"][cuts] = list(map(threshold_between, lows, highs))
    return nodes


def _without_pruned(nodes: Records) -> tuple[Records, Ints]:
    """The nodes that the root still leads to, and their old places."""
    live, renumbered = np.empty(len(nodes), np.int64), np.zeros(len(nodes), np.int64)
    live = live[: list_subtree(nodes, 0, live)]
    renumbered[live] = np.arange(len(live))
    kept = nodes[live]
    for link in ("first_child", "largest_child"):
        kept[link] = renumbered[kept[link]]
    return kept, live
