"""The built-in learners: each one's estimator, defaults and the setting that `--tune` picks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Protocol

import numpy as np

from heldout.common.vectors import Floats, Ints
from heldout.learners.inputs import Form, Matrix


class TrainingTruth(Protocol):
    """The true values of the training rows, which the kind of outcome sums up."""

    def __len__(self) -> int: ...
    def blocks(self) -> Ints: ...
    def impurity(self, weight: Floats | None) -> float: ...


@dataclass(frozen=True)
class Training:
    """What a default may depend on. It comes from one split's training rows alone."""

    truth: TrainingTruth
    weight: Floats | None
    numeric: int  # how many of the prepared columns are numbers
    width: int
    settings: Mapping[str, Any] = field(default_factory=dict)  # the user's

    @property
    def impurity(self) -> float:
        """The variance of a numeric target, or the Gini index of the classes."""
        return self.truth.impurity(self.weight)

    @property
    def class_sizes(self) -> list[int]:
        """The rows of each class that is present. A numeric target counts as one class."""
        return [count for count in np.bincount(self.truth.blocks()).tolist() if count]


@dataclass(frozen=True)
class Builtin:
    """Estimators are named by import path, so that a run loads only those that it uses."""

    description: str  # for a methods paragraph
    classifier: str | None
    regressor: str | None
    form: Form = "features"
    defaults: Callable[[Training], dict[str, Any]] = lambda training: {}
    tuned: str | None = None
    candidates: Callable[[Training], Sequence[Any]] = lambda training: ()  # the simplest first
    by_default: bool = True
    shuffled: bool = False  # it breaks ties by row order, which a sorted file would bias
    quadratic: bool = False  # predicting a row costs a pass over the training rows
    # Takes the estimator's place on a sparse matrix, given the width of each category.
    when_sparse: Callable[[Training, tuple[int, ...]], Any] | None = None
    survival: str | None = None  # without one, the classifier learns the outcome at the horizon


def is_unpenalised(settings: Mapping[str, Any]) -> bool:
    """Whether a logistic regression's settings leave no penalty worth the name."""
    strength = settings.get("C", 1.0)
    return settings.get("penalty", "") is None or (
        isinstance(strength, Real) and not strength < 1e6
    )


def _logistic(training: Training) -> dict[str, Any]:
    if training.settings.get("l1_ratio") or training.settings.get("penalty") == "l1":
        return {"solver": "saga", "max_iter": 1000}
    classes = len(training.class_sizes)
    if classes == 2 and len(training.truth) * training.width <= 10_000 and not training.settings:
        # The quickest to set up. It penalises the intercept, which this scaling undoes.
        return {"solver": "liblinear", "intercept_scaling": 100, "tol": 1e-7}
    # Newton's method takes few steps, but each costs the square of the coefficients.
    few = training.width * (1 if classes == 2 else classes) <= 100
    # Without a penalty, the coefficients are set beside those of a statistics package.
    exact = {"tol": 1e-8} if few and is_unpenalised(training.settings) else {}
    return {"solver": "newton-cholesky" if few else "lbfgs", "max_iter": 1000, **exact}


def _sparse_linear(training: Training, widths: tuple[int, ...]) -> Any:
    from heldout.learners.least_squares import SparseLeastSquares

    return SparseLeastSquares(training.numeric, widths)


def _knn(training: Training) -> dict[str, Any]:
    rows = len(training.truth)
    # A search tree pays only in a few dimensions.
    algorithm = "auto" if training.width <= 5 and rows > 1000 else "brute"
    return {"n_neighbors": min(int(rows**0.4) | 1, 25), "algorithm": algorithm}


def _neighbour_counts(training: Training) -> list[int]:
    return [k for k in (101, 51, 25, 15, 9, 5, 3, 1) if k <= max(1, len(training.truth) // 3)]


def _cart(training: Training) -> dict[str, Any]:
    """rpart's limits on node size, and cost-complexity pruning relative to the root's impurity.

    A leaf must remove a share of it: a floor that keeps large trees readable, plus what a split
    of this many rows removes by chance. With more classes, any one split can remove less.
    """
    rows = len(training.truth)
    share = (0.002 + 4 / max(rows, 40)) / np.sqrt(max(1, len(training.class_sizes) - 1))
    # Leaves of under 0.5% of the rows are slow to grow and seldom kept, unless a class is as rare.
    smallest = min(rows // 200, min(training.class_sizes) // 10)
    leaf = training.settings.get("min_samples_leaf", max(smallest, min(rows // 8, 7), 1))
    return {
        "ccp_alpha": share * training.impurity,
        "min_samples_leaf": leaf,
        "min_samples_split": max(2, 3 * leaf - 1) if isinstance(leaf, int) else 2,
        "max_depth": 30,
    }


def _leaf_prices(training: Training) -> list[float]:
    return [share * training.impurity for share in (0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)]


def _boosting(training: Training) -> dict[str, Any]:
    rows = len(training.truth)
    # Early stopping would set rows aside with no regard for groups, time or rare classes.
    return {
        "early_stopping": False,
        "min_samples_leaf": int(np.clip(rows // 10, 1, 20)),
        "max_leaf_nodes": int(np.clip(rows // 100, 4, 31)),
    }


_LINEAR = Matrix(scale=True, fill=True, categories="contrasts", sparse=True)
_TREES = Matrix(scale=True, fill=False, single_precision=True)

BUILTINS: Mapping[str, Builtin] = {
    "baseline": Builtin(
        "a constant that ignores the features",
        "sklearn.dummy:DummyClassifier",
        "sklearn.dummy:DummyRegressor",
        "nothing",
        survival="heldout.learners.survival:KaplanMeier",
    ),
    "cox": Builtin(
        "Cox regression with Efron's handling of ties",
        None,
        None,
        Matrix(scale=True, fill=True, categories="contrasts"),
        tuned="alpha",
        candidates=lambda training: (1000.0, 100.0, 10.0, 1.0, 1e-4),
        survival="heldout.learners.survival:CoxRegression",
    ),
    "logistic": Builtin(
        "logistic regression with {penalty}",
        "sklearn.linear_model:LogisticRegression",
        None,
        _LINEAR,
        _logistic,
        tuned="C",
        candidates=lambda training: (0.001, 0.01, 0.1, 1.0, 10.0, 100.0),
    ),
    "linear": Builtin(
        "least-squares linear regression",
        None,
        "sklearn.linear_model:LinearRegression",
        _LINEAR,
        when_sparse=_sparse_linear,
    ),
    "naive_bayes": Builtin(
        "naive Bayes",
        "heldout.learners.naive_bayes:MixedNB",
        None,
        Matrix(scale=True, fill=True, categories="codes"),
        lambda training: {"numeric": training.numeric},
        tuned="var_smoothing",
        candidates=lambda training: (1.0, 0.1, 0.01, 1e-9),
    ),
    "knn": Builtin(
        "k-nearest neighbours",
        "heldout.learners.neighbours:KNeighborsClassifier",
        "heldout.learners.neighbours:KNeighborsRegressor",
        Matrix(scale=True, fill=True),
        _knn,
        tuned="n_neighbors",
        candidates=_neighbour_counts,
        shuffled=True,
        quadratic=True,
    ),
    "cart": Builtin(
        "a CART decision tree",
        "sklearn.tree:DecisionTreeClassifier",
        "sklearn.tree:DecisionTreeRegressor",
        _TREES,
        _cart,
        tuned="ccp_alpha",
        candidates=_leaf_prices,
    ),
    "c50": Builtin(
        "a C5.0 classifier",
        "heldout.learners:C50Classifier",
        None,
        tuned="min_cases",
        candidates=lambda training: (40, 20, 10, 5, 2),
    ),
    "ripper": Builtin(
        "a RIPPER rule list",
        "heldout.learners:RipperClassifier",
        None,
        tuned="min_cases",
        candidates=lambda training: (20, 10, 5, 2),
    ),
    "forest": Builtin(
        "a random forest",
        "sklearn.ensemble:RandomForestClassifier",
        "sklearn.ensemble:RandomForestRegressor",
        _TREES,
        tuned="max_features",
        candidates=lambda training: ("sqrt", 0.5, 1.0),
        by_default=False,
    ),
    "boosting": Builtin(
        "histogram gradient boosting",
        "sklearn.ensemble:HistGradientBoostingClassifier",
        "sklearn.ensemble:HistGradientBoostingRegressor",
        _TREES,
        _boosting,
        tuned="learning_rate",
        candidates=lambda training: (0.02, 0.05, 0.1, 0.2),
        by_default=False,
    ),
}
