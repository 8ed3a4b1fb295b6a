"""One learner, from a built-in's name, an import path or an estimator."""

import difflib
import inspect
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any

from sklearn.base import clone

from heldout.common.errors import InputError
from heldout.common.importing import LocalModule, import_named
from heldout.common.specs import parse_spec
from heldout.engine.estimators import anatomy
from heldout.engine.estimators.boosters import booster_of
from heldout.engine.estimators.forms import choose_form
from heldout.engine.estimators.positions import listings
from heldout.engine.estimators.routing import prepare_for_weights
from heldout.engine.execution.isolation import described
from heldout.engine.fit_data import FitData
from heldout.learners.catalogue import BUILTINS
from heldout.learners.inputs import Form, Matrix
from heldout.outcomes import outcome_of
from heldout.outcomes.learning.labelling import Labelling, own_labels


@dataclass(frozen=True)
class Learner:
    """A name and an unfitted estimator. A built-in gets its defaults anew in each split."""

    name: str
    module: LocalModule | None = field(default=None, kw_only=True)  # unpickled before `estimator`
    estimator: Any
    form: Form
    labelling: Labelling
    weight_argument: str | None
    builtin: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    scored_on_training: bool = True
    adapter: Any = None  # an unfitted transformer that the columns pass through first
    listings: tuple[Any, ...] = ()  # the user's settings that list columns by position

    @property
    def is_stock(self) -> bool:
        """A built-in as it comes: it needs no checks, and predicts the likeliest class."""
        return self.builtin is not None and not self.settings


def make_learner(name: str, wanted: Any, table: FitData, seed: int) -> Learner:
    if not isinstance(wanted, str):
        return _own(name, wanted, table, seed, from_python=True)
    key, settings = parse_spec(wanted)
    if ":" in key or "." in key:
        found, module = import_named(key, "--learner")
        made = _own(name, _set_up(found, key, settings), table, seed, from_python=False)
        return replace(made, module=module)
    suitable = table.learning.builtins()
    if key not in suitable:
        raise _unknown(key, suitable, table)
    builtin = BUILTINS[key]
    made = _constructed(resolve_name(str(table.learning.estimator_path(builtin))), key, settings)
    estimator = anatomy.seeded_copy(made, seed)
    form = builtin.form
    if settings and isinstance(form, Matrix):  # some of them need a dense matrix
        form = replace(form, sparse=False)
    # Settings may name classes, and an estimator that takes frames words its own model.
    labelling: Labelling = "own" if settings or form == "features" else "codes"
    weights = prepare_for_weights(estimator)
    return Learner(name, estimator, form, labelling, weights, key, settings)


def _unknown(key: str, suitable: list[str], table: FitData) -> InputError:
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


def _task_words(table: FitData) -> str:
    return f"{table.target.name}, which is read as {outcome_of(table.target).read_as}"


def _set_up(found: Any, path: str, settings: Mapping[str, Any]) -> Any:
    if not hasattr(found, "fit"):
        return _from_factory(found, path, settings)
    if isinstance(found, type):
        return _constructed(found, path, settings)
    try:
        return clone(found).set_params(**settings) if settings else found
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot apply the settings to --learner {path!r}: {error}") from None


def _from_factory(factory: Any, path: str, settings: Mapping[str, Any]) -> Any:
    remedy = "Name an estimator, its class, or a function that returns one."
    if not callable(factory):
        raise InputError(f"--learner {path!r} has no fit method. {remedy}")
    try:
        with redirect_stdout(sys.stderr):  # the report may be going to a program
            made = factory(**settings)
    except (Exception, SystemExit) as error:  # this runs the user's code
        raise InputError(
            f"--learner {path!r} has no fit method, and calling it failed: {described(error)}. "
            f"{remedy} Its arguments go in brackets, as in '{path}(depth=3)'."
        ) from None
    if not hasattr(made, "fit"):
        raise InputError(
            f"--learner {path!r} returned {type(made).__name__}, which has no fit method. {remedy}"
        )
    return made


def _constructed(estimator_class: Any, name: str, settings: Mapping[str, Any]) -> Any:
    try:
        return estimator_class(**settings)
    except (TypeError, ValueError) as error:
        known = ", ".join(inspect.signature(estimator_class).parameters)
        raise InputError(
            f"Cannot set up --learner {name}: {error}. Its settings: {known}."
        ) from None


def _own(name: str, estimator: Any, table: FitData, seed: int, *, from_python: bool) -> Learner:
    if isinstance(estimator, type):
        raise InputError(f"Pass {estimator.__name__}() as the learner, with its brackets.")
    # Some meta-estimators show `predict` only on the class until they are fitted.
    predicts = hasattr(estimator, "predict") or hasattr(type(estimator), "predict")
    if not (hasattr(estimator, "fit") and predicts):
        raise InputError(
            f"The learner {name!r} needs fit and predict methods. Pass a scikit-learn estimator, "
            "a built-in name such as 'cart', or a dict of those by name."
        )
    if not table.learning.suits(estimator, kind := anatomy.estimator_type(estimator)):
        raise InputError(
            f"The learner {name!r} is a {kind}, which does not suit {_task_words(table)}. "
            "Use another learner, or --task."
        )
    estimator = anatomy.seeded_copy(estimator, seed)
    listed = listings(estimator)  # before a booster's become names
    form, adapter = choose_form(estimator, table, from_python=from_python)
    weighted = table.weight is not None or table.learning.weighs(estimator)
    weights = prepare_for_weights(estimator) if weighted else None
    labelling = _labelling(estimator, table)
    return Learner(name, estimator, form, labelling, weights, adapter=adapter, listings=listed)


def _labelling(estimator: Any, table: FitData) -> Labelling:
    """The user's labels, unless a part is known to refuse them."""
    boosters = filter(None, map(booster_of, anatomy.unfitted_parts(estimator)))
    if not any(booster.counts_labels for booster in boosters):
        return "own"
    counted = sorted(own_labels(table.target.classes).tolist()) == [0, 1]
    return "own" if counted else "consecutive"
