"""From the user's options to a scheme. An option that the scheme has no use for is refused."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from heldout import schemes
from heldout.common.errors import InputError
from heldout.engine.splits.chaining import ask_if_costly, chained_by_default, mixed_times
from heldout.records.dataset import Dataset
from heldout.records.options import option
from heldout.records.options.comparing import Splitting
from heldout.records.results import Finding

_BY_NAME: Mapping[str, tuple[type[schemes.Scheme], set[str]]] = {
    "cv": (schemes.KFold, {"folds", "repeats", "stratify"}),
    "holdout": (schemes.Holdout, {"test_size", "repeats", "stratify"}),
    "train-validate-test": (schemes.TrainValidateTest, {"test_size", "stratify"}),
    "loo": (schemes.LeaveOneOut, set()),
    "bootstrap": (schemes.Bootstrap, {"repeats", "estimator", "stratify"}),
    "time": (schemes.ForwardChaining, {"folds"}),
}
_TRUE_ANYWAY = [("repeats", 1), ("stratify", False)]
# The default repeats up to each number of rows. Chance in the splits fades as the rows grow.
_REPEATS = {
    "cv": ((5_000, 5), (10_000, 3), (20_000, 2), (float("inf"), 1)),
    "bootstrap": ((5_000, 200), (20_000, 50), (float("inf"), 25)),
}


@dataclass(frozen=True)
class Choice:
    """A scheme or splitter, or None where the data set brings its own folds or test rows."""

    scheme: Any
    findings: tuple[Finding, ...] = ()
    timed: Dataset | None = None  # the data with its time, where we chose to order it by a date


def choose_scheme(dataset: Dataset, splitting: Splitting) -> Choice:
    """Settle on a scheme, given by name, as an object, as any splitter, or not at all."""
    options = {
        "folds": splitting.folds,
        "repeats": splitting.repeats,
        "test_size": splitting.test_size,
        "stratify": None if splitting.stratify else False,
        "estimator": None if splitting.estimator is None else str(splitting.estimator),
    }
    scheme = splitting.scheme
    given = {name: value for name, value in options.items() if value is not None}
    if fixed_by := _fixed_by(dataset, scheme):
        _refuse_unused(given, set(), f"{fixed_by}, which fixes the splits")
        return Choice(None, mixed_times(dataset))
    if scheme is not None:
        choice = _chosen(dataset, scheme, given)
        is_forward = getattr(choice.scheme, "kind", "time") == "time"
        return replace(
            choice, findings=choice.findings + (() if is_forward else mixed_times(dataset))
        )
    asked = [name for name, value in given.items() if (name, value) not in _TRUE_ANYWAY]
    timed, findings = chained_by_default(dataset, asked)
    choice = _chosen(timed or dataset, _implied(timed or dataset, given), given)
    return Choice(choice.scheme, choice.findings + findings, timed)


def _chosen(dataset: Dataset, scheme: Any, given: dict[str, Any]) -> Choice:
    if isinstance(scheme, str):
        choice = _named(dataset, scheme, given)
    elif not isinstance(scheme, type) and (
        hasattr(scheme, "split") or isinstance(scheme, Iterable)
    ):
        if given:
            raise InputError(
                f"{option(next(iter(given)))} does not apply to a scheme object. Set it on the "
                "object, as in heldout.schemes.KFold(folds=5, repeats=2, stratify=False)."
            )
        choice = Choice(scheme)
    else:
        raise InputError(
            f"scheme={scheme!r} is not a scheme. Pass a name such as 'cv', an object such as "
            "heldout.schemes.KFold(folds=10), or a scikit-learn splitter."
        )
    if dataset.time is not None and getattr(choice.scheme, "kind", "time") != "time":
        raise InputError(
            f"--time {dataset.time_name} asks for training rows that come before the test rows, "
            "but this scheme mixes them. Use --scheme time, or give the column to --ignore."
        )
    if isinstance(choice.scheme, schemes.ForwardChaining):
        ask_if_costly(dataset, choice.scheme)
    return choice


def _fixed_by(dataset: Dataset, scheme: Any) -> str | None:
    """The option that brings its own splits, if there is one."""
    external, folded = dataset.external_rows > 0, dataset.fold is not None
    if not (external or folded):
        return None
    rivals = {
        "--test": external,
        "--fold-column": folded,
        "--time": dataset.time is not None,
        "--scheme": scheme is not None and not (folded and scheme == "cv"),
    }
    first, *others = (name for name, used in rivals.items() if used)
    if others:
        raise InputError(f"{first} and {others[0]} both say how to split the rows. Leave one out.")
    return first


def _implied(dataset: Dataset, given: Mapping[str, Any]) -> str:
    if dataset.time is not None:
        return "time"
    if "estimator" in given:
        return "bootstrap"
    return "holdout" if "test_size" in given else "cv"


def _named(dataset: Dataset, name: str, given: dict[str, Any]) -> Choice:
    if name not in _BY_NAME:
        raise InputError(f"--scheme {name!r} is unknown. Use one of {', '.join(_BY_NAME)}.")
    make, accepted = _BY_NAME[name]
    _refuse_unused(given, accepted, f"--scheme {name}")
    if name == "time" and dataset.time is None:
        raise InputError("--scheme time needs --time COL, the column that orders the rows.")
    rows, group = len(dataset.rows.truth), dataset.rows.group
    if name == "cv" and "repeats" not in given:
        # With one unit a fold, every repeat would make the same splits.
        units = rows if group is None else int(group.max()) + 1
        few_groups = group is not None and units <= schemes.KFold.folds
        if given.get("folds") == units or (few_groups and "folds" not in given):
            return Choice(schemes.LeaveOneOut())
    if name not in _REPEATS or "repeats" in given:
        return Choice(make(**given))
    usual = _REPEATS[name][0][1]
    given["repeats"] = repeats = next(count for most, count in _REPEATS[name] if rows <= most)
    message = (
        f"With {rows:,} rows the scheme is run {'once' if repeats == 1 else f'{repeats} times'} "
        f"rather than {usual} times, since more would change little. --repeats sets the number."
    )
    findings = (Finding("fewer_repeats", message, "note"),) if repeats < usual else ()
    return Choice(make(**given), findings)


def _refuse_unused(given: dict[str, Any], accepted: set[str], context: str) -> None:
    """Remove what is true of the scheme anyway, and refuse the rest of what it cannot take."""
    for name in [name for name in given if name not in accepted]:
        if (name, given.pop(name)) not in _TRUE_ANYWAY:
            users = [scheme for scheme, (_, takes) in _BY_NAME.items() if name in takes]
            raise InputError(
                f"{option(name)} does not apply to {context}. Leave it out: it belongs to "
                f"--scheme {' or '.join(users)}."
            )
