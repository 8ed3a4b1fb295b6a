"""The scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heldout.common.errors import InputError
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.boosting import Model, boost
from heldout.learners.c50.costs import Costs
from heldout.learners.c50.rules import RuleLearner
from heldout.learners.c50.text import listing, outline
from heldout.learners.c50.tree import Tree, TreeLearner, smoothed
from heldout.learners.native import NativeClassifier, Training


class C50Classifier(NativeClassifier):
    """A C5.0 decision tree, rule set, or boosted committee of either.

    It takes data frames with text columns and missing values as they are. The method is that of
    Quinlan (1993) and of Kuhn and Johnson (2013, chapter 14).

    Args:
        trials: The most models to boost; 1 fits a single one.
        rules: Whether to turn each tree into a set of if-then rules.
        confidence: The confidence factor for pruning, above 0 and at most 0.5. Lower prunes more.
        min_cases: The fewest rows that two branches of a test must each have.
        global_pruning: Whether to also drop the subtrees that do least for their size. Not for
            rules.
        costs: The cost of each mistake. Either a table with a row for each true class and a column
            for each predicted class, in the order of `classes_` unless pandas labels them; or a
            dict, in which a mistake left out costs 1: `{(true, predicted): cost}`,
            `{true: {predicted: cost}}` or `{true: cost}`.

    Attributes:
        classes_: The labels, sorted.
        size_: The number of leaves, or of rules without the default, summed over the trials.

    Examples:
        >>> model = C50Classifier().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
        >>> print(model.describe())
        x0 <= 5: a (3 rows, 0 wrong)
        x0 > 5: b (3 rows, 0 wrong)
    """

    def __init__(
        self,
        *,
        trials: int = 1,
        rules: bool = False,
        confidence: float = 0.25,
        min_cases: float = 2,
        global_pruning: bool = True,
        costs: Any = None,
    ) -> None:
        self.trials = trials
        self.rules = rules
        self.confidence = confidence
        self.min_cases = min_cases
        self.global_pruning = global_pruning
        self.costs = costs

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class or, with `costs`, the class of lowest expected cost.

        Args:
            X: A table with the columns that `fit` was given.
        """
        chosen = self._choose(self.predict_proba(X))
        return self.classes_[chosen]

    def describe(self) -> str:
        """Each tree as an outline, or each rule with the rows it covers and gets wrong."""
        self._require_fitted()
        texts = [self._text(model) for model in self.models_]
        if len(texts) == 1:
            return texts[0]
        return "\n\n".join(
            f"Trial {trial} of {len(texts)}{', on reweighted rows' if trial > 1 else ''}\n{text}"
            for trial, text in enumerate(texts, 1)
        )

    def _fit(self, training: Training) -> None:
        self._check_settings()
        self.costs_ = None if self.costs is None else Costs.of(self.costs, self.classes_, training)
        if self.costs_:
            weights = training.weights * self.costs_.class_weights[training.labels]
            training = replace(training, weights=weights)
        # Rules are pruned in their own way, and do better from a fuller tree.
        global_pruning = self.global_pruning and not self.rules
        trees = TreeLearner(training, float(self.min_cases), float(self.confidence), global_pruning)
        finish = RuleLearner(training, trees.n_values()).fit if self.rules else lambda tree, _: tree
        self.models_ = boost(trees, finish, self.trials)
        self.size_ = sum(model.size for model in self.models_)
        self.size_unit_ = "rules" if self.rules else "leaves"

    def _probabilities(self, values: Floats) -> Floats:
        mean = self.models_[0].probabilities(values)
        for model in self.models_[1:]:
            mean += model.probabilities(values)
        mean /= len(self.models_)
        return self.costs_.unweighted(mean) if self.costs_ else mean

    def _choose(self, probabilities: Floats) -> Ints:
        if self.costs_:
            return self.costs_.cheapest(probabilities)
        return np.asarray(probabilities.argmax(axis=-1))

    def _text(self, model: Model) -> str:
        class_weights = self.costs_.class_weights if self.costs_ else 1.0
        prior = model.prior

        def outcome(weighted: Floats) -> tuple[object, float, float]:
            label = self._choose(smoothed(weighted, prior) / class_weights)
            counts = weighted / class_weights
            return self.classes_[label], counts.sum(), counts.sum() - counts[label]

        if isinstance(model, Tree):
            return outline(model, self.encoding_, outcome)
        return listing(model, self.encoding_, outcome)

    def _check_settings(self) -> None:
        for name, kind, in_range, wanted in _SETTINGS:
            value = getattr(self, name)
            if not (isinstance(value, kind) and in_range(value)):
                raise InputError(f"{name}={value!r} cannot be used. Give {wanted}.")


_SETTINGS: tuple[tuple[str, Any, Any, str], ...] = (
    ("trials", Integral, lambda value: value >= 1, "a whole number from 1 up"),
    ("rules", bool | np.bool_, lambda _: True, "True or False"),
    ("confidence", Real, lambda value: 0 < value <= 0.5, "a number above 0 and at most 0.5"),
    ("min_cases", Real, lambda value: value >= 1, "a number from 1 up"),
    ("global_pruning", bool | np.bool_, lambda _: True, "True or False"),
)
