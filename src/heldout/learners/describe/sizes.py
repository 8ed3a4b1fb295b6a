"""The size of a fitted model, in leaves, rules or coefficients."""

from typing import Any

import numpy as np

from heldout.learners.describe.wrappers import unwrapped

_LINEAR_FAMILIES = ("sklearn.linear_model", "sklearn.svm", "sklearn.discriminant_analysis")


def size_of(estimator: Any) -> tuple[float | None, str | None]:
    """The size and its unit, or None twice for a model that has no such size."""
    model, _ = unwrapped(estimator)
    if hasattr(model, "size_") and hasattr(model, "size_unit_"):
        return float(model.size_), model.size_unit_
    if type(model).__name__ in {"DummyClassifier", "DummyRegressor"}:
        return 1.0, "leaves"
    if leaves := leaves_by_tree(model):
        return float(sum(leaves)), "leaves"
    if hasattr(model, "theta_"):
        return float(_naive_bayes_parameters(model)), "coefficients"
    if is_linear(model):
        return float(
            np.count_nonzero(model.coef_) + np.count_nonzero(model.intercept_)
        ), "coefficients"
    return None, None


def is_linear(model: Any) -> bool:
    """Only known families: elsewhere `coef_` may apply to columns that were centred first."""
    known = any(base.__module__.startswith(_LINEAR_FAMILIES) for base in type(model).__mro__)
    return known and isinstance(getattr(model, "coef_", None), np.ndarray)


def leaves_by_tree(model: Any) -> list[int]:
    """Empty unless the model is a tree or is made of trees."""
    if hasattr(model, "get_n_leaves"):
        return [int(model.get_n_leaves())]
    if hasattr(model, "_predictors"):  # histogram boosting has no public view of its trees
        return [int(tree.get_n_leaf_nodes()) for trees in model._predictors for tree in trees]
    members = getattr(model, "estimators_", [])
    members = list(members.ravel()) if isinstance(members, np.ndarray) else members
    if isinstance(members, list) and all(hasattr(member, "get_n_leaves") for member in members):
        return [int(member.get_n_leaves()) for member in members]
    return []


def _naive_bayes_parameters(model: Any) -> int:
    levels = sum(shares.shape[1] - 1 for shares in getattr(model, "level_shares_", ()))
    each_class: int = 2 * model.theta_.shape[1] + levels
    return len(model.classes_) * (each_class + 1) - 1
