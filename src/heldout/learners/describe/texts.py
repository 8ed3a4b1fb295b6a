"""The text of a fitted model, for each kind of model that can be read."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from heldout.common.vectors import Array
from heldout.learners.describe.linear import Margins, hazards_text, linear_text
from heldout.learners.describe.sizes import is_linear, leaves_by_tree
from heldout.learners.describe.tree_outline import tree_text
from heldout.learners.describe.typesetting import aligned, number
from heldout.learners.describe.wrappers import terms_after, unwrapped
from heldout.learners.inputs import Term
from heldout.learners.native import NativeClassifier
from heldout.records.predictions import Target

_MOST_IMPORTANT = 10


def text_of(
    estimator: Any,
    terms: list[Term],
    target: Target,
    labels: Array,
    margins: Margins | str | None = None,
) -> str | None:
    """`terms` says what its input columns mean, and `labels` what it calls each class."""
    model, steps = unwrapped(estimator)
    try:
        for step in steps:
            terms = terms_after(step, terms)
    except (LookupError, ValueError):
        terms = []
    width = getattr(model, "n_features_in_", len(terms))
    if width != len(terms):
        numbered = (f"output {position + 1}" for position in range(width))
        terms = [Term(f"pipeline {name}") for name in getattr(model, "feature_names_in_", numbered)]
    name_of = dict(zip(labels.tolist(), target.classes, strict=True))
    known = np.ravel(getattr(model, "classes_", [])).tolist()
    classes = [name_of.get(label, str(label)) for label in known]
    lines = [_model_text(model, terms, target, classes, margins)]
    if picked := getattr(estimator, "best_params_", None):
        settings = ", ".join(f"{name}={value}" for name, value in picked.items())
        lines.append(f"The search picked {settings}.")
    return "\n".join(filter(None, lines)) or None


def _model_text(
    model: Any, terms: list[Term], target: Target, classes: list[str], margins: Margins | str | None
) -> str | None:
    kind = type(model).__name__
    if isinstance(model, NativeClassifier):
        model = copy.copy(model)
        model.encoding_ = replace(model.encoding_, names=tuple(map(_formula, terms)))
    if hasattr(model, "describe") and hasattr(model, "size_"):
        return str(model.describe())
    if kind == "DummyRegressor":
        return f"Always {number(model.constant_.item())}, the {model.strategy} of {target.name}."
    if kind == "DummyClassifier" and model.strategy in {"prior", "most_frequent"}:
        likeliest = model.class_prior_.argmax()
        return f"Always {classes[likeliest]} ({model.class_prior_[likeliest]:.0%} of the rows)."
    if kind == "KaplanMeier":
        risk = number(model.risk(target.horizon))
        return f"Always a risk of {risk}, the Kaplan-Meier estimate at the horizon."
    if kind in {"CoxRegression", "CoxPHSurvivalAnalysis"}:
        return hazards_text(model, terms, target, margins)
    if hasattr(model, "get_n_leaves"):
        return tree_text(model, terms, classes)
    if leaves := leaves_by_tree(model):
        return _ensemble_text(model, leaves, terms)
    if hasattr(model, "theta_"):
        return _naive_bayes_text(model, terms, classes)
    if is_linear(model):
        return linear_text(model, terms, target, classes, margins)
    if kind.startswith("KNeighbors"):
        return (
            f"The {'vote' if classes else 'mean'} of the {model.n_neighbors} nearest of "
            f"{model.n_samples_fit_:,} training rows. There is no shorter model to read."
        )
    return None


def _formula(term: Term) -> str:
    """What a prepared column holds, in terms of the user's."""
    if term.level is not None:
        return f"({term.column} = {term.level})"
    text = term.column
    if term.centre:
        text = f"({text} {'-' if term.centre > 0 else '+'} {abs(term.centre):.10g})"
    return text if term.scale == 1 else f"{text} / {term.scale:.10g}"


def _ensemble_text(model: Any, leaves: list[int], terms: list[Term]) -> str:
    text = f"{len(leaves):,} trees with {sum(leaves):,} leaves in all."
    if not hasattr(model, "feature_importances_"):
        return text
    shares: dict[str, float] = {}
    for term, share in zip(terms, model.feature_importances_, strict=True):
        shares[term.column] = shares.get(term.column, 0.0) + share
    top = sorted(shares, key=lambda name: -shares[name])[:_MOST_IMPORTANT]
    table = aligned([[name, f"{shares[name]:.0%}"] for name in top])
    return "\n".join(
        [text, "Share of the impurity removed, which favours many-valued columns:", *table]
    )


def _naive_bayes_text(model: Any, terms: list[Term], classes: Sequence[str]) -> str:
    counts, numeric = model.class_count_, model.theta_.shape[1]
    rows = [["", *classes], ["(all rows)", *(f"{share:.0%}" for share in counts / counts.sum())]]
    for at, term in enumerate(terms[:numeric]):
        means = model.theta_[:, at] * term.scale + term.centre
        spreads = np.sqrt(model.var_[:, at]) * term.scale
        cells = (f"{number(m)} ± {number(s, 3)}" for m, s in zip(means, spreads, strict=True))
        rows.append([term.column + f" = {term.level}" * (term.level is not None), *cells])
    for term, shares in zip(terms[numeric:], getattr(model, "level_shares_", ()), strict=False):
        for level, by_class in zip(term.levels, shares.T, strict=True):
            rows.append([f"{term.column} = {level}", *(f"{share:.0%}" for share in by_class)])
    title = "In each class, the mean ± standard deviation of a number, or the share of a level:"
    return "\n".join([title, *aligned(rows, headed=True)])
