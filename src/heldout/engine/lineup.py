"""From what the user asked for to named learners."""

import difflib
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from heldout.engine import estimators
from heldout.engine.labelling import Labelling
from heldout.engine.preparation import level_limit
from heldout.engine.table import Table
from heldout.errors import InputError
from heldout.learners.catalogue import BUILTINS
from heldout.learners.inputs import Form, Matrix
from heldout.predictions import BASELINE
from heldout.results import Finding
from heldout.specs import parse_spec

_QUADRATIC_DEFAULT_ROWS = 50_000
_CHEAP_WIDTH = 50  # up to here, finding the nearest rows costs more than measuring distances
_QUADRATIC_TRAINING_SCORE_ROWS = 10_000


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


def line_up(asked: Any, table: Table, seed: int) -> tuple[list[Learner], list[Finding]]:
    """The learners in the user's order, after the baseline unless they placed it themselves."""
    findings: list[Finding] = []
    if asked is None:
        asked, findings = _defaults(table)
    named = _named(asked)
    if BASELINE not in named:
        named = {BASELINE: BASELINE, **named}
    return [_learner(name, wanted, table, seed) for name, wanted in named.items()], findings


def spare_training_scores(
    learners: list[Learner], rows: int
) -> tuple[list[Learner], list[Finding]]:
    """Leave out a score on the training rows where it would cost as much as all the folds."""
    spared, findings = [], []
    for learner in learners:
        quadratic = learner.builtin is not None and BUILTINS[learner.builtin].quadratic
        costly = quadratic and rows > _QUADRATIC_TRAINING_SCORE_ROWS
        spared.append(replace(learner, scored_on_training=not costly))
        if costly:
            message = (
                f"{learner.name} has no score on its training rows: beyond "
                f"{_QUADRATIC_TRAINING_SCORE_ROWS:,} rows that would double its time."
            )
            findings.append(Finding("training_score_skipped", message, "note"))
    return spared, findings


def _defaults(table: Table) -> tuple[list[str], list[Finding]]:
    names, findings, limit = [], [], level_limit(table)
    width = table.numbers.shape[1] + sum(min(limit, len(one.levels)) for one in table.categories)
    most_rows = _QUADRATIC_DEFAULT_ROWS / max(1, width / _CHEAP_WIDTH) ** 0.5
    for name in _suitable(table):
        builtin = BUILTINS[name]
        if builtin.quadratic and table.size > most_rows:
            message = (
                f"{name} was skipped, since it is slow on a table this large. "
                f"Ask for it with --learner {name}."
            )
            findings.append(Finding("learner_skipped", message, "note"))
        elif builtin.by_default:
            names.append(name)
    return names, findings


def _suitable(table: Table) -> list[str]:
    role = "classifier" if table.target.classes else "regressor"
    return [name for name, builtin in BUILTINS.items() if getattr(builtin, role)]


def _named(asked: Any) -> dict[str, Any]:
    named: dict[str, Any] = {}
    if isinstance(asked, Mapping):
        named = {str(name): wanted for name, wanted in asked.items()}
    else:
        single = isinstance(asked, str) or hasattr(asked, "fit") or not isinstance(asked, Iterable)
        for wanted in [asked] if single else asked:
            name = stem = wanted if isinstance(wanted, str) else _class_name(wanted)
            count = 1
            while name in named and not isinstance(wanted, str):
                count += 1
                name = f"{stem} {count}"
            named[name] = wanted
    if not named:
        raise InputError("learners is empty. Name at least one, or leave it out for the defaults.")
    return named


def _class_name(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return _class_name(estimator.steps[-1][1])
    return type(estimator).__name__


def _learner(name: str, wanted: Any, table: Table, seed: int) -> Learner:
    if not isinstance(wanted, str):
        return _own(name, wanted, table, seed, from_python=True)
    key, settings = parse_spec(wanted)
    if ":" in key or "." in key:
        return _own(name, _imported(key, settings), table, seed, from_python=False)
    suitable = _suitable(table)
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
            "or a built-in name such as 'cart'."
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
    categories = "codes" if tags.categorical else "indicators"
    return Matrix(scale=False, fill=not tags.allow_nan, categories=categories)  # type: ignore[arg-type]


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
