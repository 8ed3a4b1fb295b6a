"""One learner, from a built-in's name, an import path or an estimator."""

import difflib
import inspect
import pkgutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.base import clone

from heldout.engine import estimators
from heldout.engine.labelling import Labelling
from heldout.engine.table import Table
from heldout.errors import InputError
from heldout.learners.catalogue import BUILTINS
from heldout.learners.inputs import Form, Matrix
from heldout.specs import parse_spec


@dataclass(frozen=True)
class Learner:
    """A name and an unfitted estimator. A built-in gets its defaults anew in each split."""

    name: str
    estimator: Any
    form: Form
    labelling: Labelling
    weight_argument: str | None
    builtin: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    scored_on_training: bool = True

    @property
    def is_stock(self) -> bool:
        """A built-in as it comes: it needs no checks, and predicts the likeliest class."""
        return self.builtin is not None and not self.settings


def suitable_builtins(table: Table) -> list[str]:
    role = "classifier" if table.target.classes else "regressor"
    return [name for name, builtin in BUILTINS.items() if getattr(builtin, role)]


def make_learner(name: str, wanted: Any, table: Table, seed: int) -> Learner:
    if not isinstance(wanted, str):
        return _own(name, wanted, table, seed, from_python=True)
    key, settings = parse_spec(wanted)
    if ":" in key or "." in key:
        return _own(name, _imported(key, settings), table, seed, from_python=False)
    suitable = suitable_builtins(table)
    if key not in suitable:
        raise _unknown(key, suitable, table)
    builtin = BUILTINS[key]
    made = _constructed(builtin.estimator_class(not table.target.classes), key, settings)
    estimator = estimators.seeded_copy(made, seed)
    form = builtin.form or _form(estimator, table)
    # Settings may name classes, and an estimator that takes frames words its own model.
    labelling: Labelling = "own" if settings or form == "features" else "codes"
    weights = estimators.weight_argument(estimator)
    return Learner(name, estimator, form, labelling, weights, key, settings)


def _unknown(key: str, suitable: list[str], table: Table) -> InputError:
    listed = ", ".join(suitable)
    if key in BUILTINS:
        return InputError(
            f"--learner {key} does not suit {_task_words(table)}. Use one of {listed}, or --task."
        )
    close = difflib.get_close_matches(key.lower(), suitable, n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return InputError(
        f"--learner {key!r} is unknown.{guess} Use one of {listed}, or an import path such as "
        "'sklearn.svm:SVC(C=2)'."
    )


def _task_words(table: Table) -> str:
    kind = "classes" if table.target.classes else "a number"
    return f"{table.target.name}, which is read as {kind}"


def _imported(path: str, settings: Mapping[str, Any]) -> Any:
    # A module beside the user's data should import from the command line as it does in Python.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        found = pkgutil.resolve_name(path)
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise InputError(
            f"Cannot import --learner {path!r}: {error}. Write it as package.module:Class, and "
            "check that the package is installed."
        ) from None
    if not hasattr(found, "fit"):
        raise InputError(f"--learner {path!r} has no fit method. Name an estimator or its class.")
    if isinstance(found, type):
        return _constructed(found, path, settings)
    try:
        return clone(found).set_params(**settings) if settings else found
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot apply the settings to --learner {path!r}: {error}") from None


def _constructed(estimator_class: Any, name: str, settings: Mapping[str, Any]) -> Any:
    try:
        return estimator_class(**settings)
    except (TypeError, ValueError) as error:
        known = ", ".join(inspect.signature(estimator_class).parameters)
        raise InputError(
            f"Cannot set up --learner {name}: {error}. Its settings: {known}."
        ) from None


def _own(name: str, estimator: Any, table: Table, seed: int, *, from_python: bool) -> Learner:
    if isinstance(estimator, type):
        raise InputError(f"Pass {estimator.__name__}() as the learner, with its brackets.")
    # Some meta-estimators show `predict` only on the class until they are fitted.
    predicts = hasattr(estimator, "predict") or hasattr(type(estimator), "predict")
    if not (hasattr(estimator, "fit") and predicts):
        raise InputError(
            f"The learner {name!r} needs fit and predict methods. Pass a scikit-learn estimator, "
            "a built-in name such as 'cart', or a dict of those by name."
        )
    wrong_type = "regressor" if table.target.classes else "classifier"
    if estimators.estimator_type(estimator) == wrong_type:
        raise InputError(
            f"The learner {name!r} is a {wrong_type}, which does not suit {_task_words(table)}. "
            "Use another learner, or --task."
        )
    estimator = estimators.seeded_copy(estimator, seed)
    form = _form(estimator, table)
    if from_python and isinstance(form, Matrix) and _needs_no_preparing(table, form):
        form = "original"
    return Learner(name, estimator, form, "own", estimators.weight_argument(estimator))


def _form(estimator: Any, table: Table) -> Form:
    if estimators.holds_pipeline(estimator):
        return "original"
    tags = estimators.input_tags(estimator)
    if tags.allow_nan and (tags.string or tags.categorical):
        return "features"
    return Matrix(
        scale=False,
        fill=not tags.allow_nan,
        categories="codes" if tags.categorical else "indicators",
    )


def _needs_no_preparing(table: Table, form: Matrix) -> bool:
    """Whether the user's own frame holds just the features, as numbers that the learner takes."""
    if table.categories or (form.fill and table.has_gaps.any()):
        return False
    frame = nw.from_native(table.original, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        numeric = all(kind.is_numeric() for kind in frame.schema.values())
    else:
        numeric = isinstance(frame, np.ndarray) and frame.dtype.kind in "fiub"
    return numeric and bool(frame.shape == table.numbers.shape)
