"""C5.0's boosting, as Kuhn and Johnson (2013) describe it."""

import math
from collections.abc import Callable

import numpy as np

from heldout.learners.c50.rules import RuleSet
from heldout.learners.c50.tree import Tree, TreeLearner
from heldout.vectors import Bools, Floats

Model = Tree | RuleSet

# With less weight than this wrong, another trial would see much the same data again.
_FEWEST_ERRORS = 0.1
# Reweighting makes noise look like signal, so later trees are held to about the first one's size.
_MOST_GROWTH = 1.2


def boost(
    learner: TreeLearner, finish: Callable[[Tree, Floats], Model], trials: int
) -> list[Model]:
    """Fit up to `trials` trees, each with more weight on the rows that the last got wrong.

    `finish` turns a tree, given the weights it was fitted to, into the model that is kept.
    """
    training = learner.training
    weights, total = training.weights, float(training.weights.sum())

    def mistakes(model: Model) -> Bools:
        wrong: Bools = model.probabilities(training.values).argmax(axis=1) != training.labels
        return wrong

    first = learner.fit(weights)
    models = [finish(first, weights)]
    if trials == 1 or first.size == 1:
        return models
    wrong = mistakes(models[0])
    while len(models) < trials:
        errors = float(weights[wrong].sum())
        if not _FEWEST_ERRORS <= errors < total / 2:
            break
        shift = (total - 2 * errors) / 4
        added = training.weights * (shift / training.weights[wrong].sum())
        weights = np.where(wrong, weights + added, weights * (1 - shift / (total - errors)))
        model = finish(learner.fit(weights, math.ceil(_MOST_GROWTH * first.size)), weights)
        wrong = mistakes(model)
        if weights[wrong].sum() < total / 2:
            models.append(model)
    return models
