"""The options of `compare` alone."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from heldout.records.options import kinds
from heldout.records.options.declaration import Option, Panel
from heldout.records.options.feature_sets import FEATURE_SETS


@dataclass(frozen=True)
class Training:
    """The table to learn from."""

    data: Annotated[
        Any,
        Option(
            kinds.TEXT,
            None,
            "DATA",
            "The table: CSV, TSV, Excel, Parquet, Arrow, JSON Lines, ARFF, SPSS, Stata or SAS; - "
            "for standard input.",
            reads_file=True,
        ),
    ] = None
    target: Annotated[Any, Option(kinds.COLUMN, Panel.OUTCOME, "COL", "The column to predict.")] = (
        None
    )


@dataclass(frozen=True)
class Features:
    """Which columns are features, and of what type."""

    features: Annotated[
        tuple[str, ...],
        Option(
            FEATURE_SETS,
            Panel.FEATURES,
            "NAME=COL,COL",
            "Fit each learner on this set of columns alone, as logistic[NAME].",
        ),
    ] = ()
    ignore: Annotated[
        tuple[str, ...],
        Option(kinds.TEXTS, Panel.FEATURES, "COL", "Leave out of the features."),
    ] = ()
    keep: Annotated[
        tuple[str, ...],
        Option(
            kinds.TEXTS,
            Panel.FEATURES,
            "COL",
            "A feature that is meant: never left out, taken for a subject or doubted.",
        ),
    ] = ()
    categorical: Annotated[
        tuple[str, ...],
        Option(kinds.TEXTS, Panel.FEATURES, "COL", "Treat as categories, not numbers."),
    ] = ()


@dataclass(frozen=True)
class Fitting:
    """What is fitted."""

    learners: Annotated[
        Any,
        Option(
            kinds.SPECS,
            Panel.LEARNERS,
            "SPEC",
            "baseline, logistic, linear, naive_bayes, knn, cart, c50, ripper, forest or boosting; "
            "with settings, as in 'c50(trials=10)'; or 'module:name(setting=1)', for an "
            "estimator, its class or a function that returns one.",
            flag="--learner",
        ),
    ] = None
    tune: Annotated[
        bool,
        Option(
            kinds.SWITCH,
            Panel.LEARNERS,
            help="Pick each learner's main setting inside the training rows.",
        ),
    ] = False


@dataclass(frozen=True)
class Splitting:
    """Which rows are held out."""

    scheme: Annotated[
        Any,
        Option(
            kinds.SPEC,
            Panel.RESAMPLING,
            "NAME",
            "cv (the default), holdout, train-validate-test, loo, bootstrap or time.",
        ),
    ] = None
    folds: Annotated[
        int | None, Option(kinds.WHOLE, Panel.RESAMPLING, "K", "Folds. Default under cv: 10.")
    ] = None
    repeats: Annotated[
        int | None,
        Option(
            kinds.WHOLE, Panel.RESAMPLING, "R", "Repeats. Default under cv: 5, fewer on large data."
        ),
    ] = None
    test_size: Annotated[
        float | None,
        Option(
            kinds.NUMBER, Panel.RESAMPLING, "F", "The share held out. Default under holdout: 0.3."
        ),
    ] = None
    stratify: Annotated[
        bool,
        Option(kinds.SWITCH, Panel.RESAMPLING, help="Let the class shares vary between splits."),
    ] = True
    estimator: Annotated[
        str | None,
        Option(
            kinds.TEXT,
            Panel.RESAMPLING,
            "NAME",
            "For bootstrap: 632plus (the default), 632, oob or optimism.",
        ),
    ] = None
    time: Annotated[
        Any,
        Option(kinds.COLUMN, Panel.RESAMPLING, "COL", "Always test on rows later in this column."),
    ] = None
    fold_column: Annotated[
        Any, Option(kinds.COLUMN, Panel.RESAMPLING, "COL", "Take the folds from a column.")
    ] = None
    test: Annotated[
        Any,
        Option(
            kinds.TEXT,
            Panel.RESAMPLING,
            "FILE",
            "Fit on DATA and test on this file.",
            reads_file=True,
        ),
    ] = None


@dataclass(frozen=True)
class Running:
    """Where the fits run, and for how long."""

    timeout: Annotated[
        float | None,
        Option(
            kinds.NUMBER,
            Panel.RUNNING,
            "SECONDS",
            "Fail a learner if one fit takes longer than this.",
        ),
    ] = None
    jobs: Annotated[
        int | None,
        Option(
            kinds.WHOLE,
            Panel.RUNNING,
            "N",
            "Cores to use. Default: as many as pay off.",
            affects_results=False,
        ),
    ] = None
    cluster: Annotated[
        Any,
        Option(
            kinds.TEXT,
            Panel.RUNNING,
            "ADDRESS",
            "Fit on this Dask scheduler's workers.",
            affects_results=False,
        ),
    ] = None
    cache: Annotated[
        str | os.PathLike[str] | None,
        Option(
            kinds.TEXT,
            Panel.RUNNING,
            "DIR",
            "Keep finished fits here, and reuse them.",
            affects_results=False,
        ),
    ] = None
    progress: Annotated[
        Callable[[int, int], None] | None, Option(kinds.SPEC, affects_results=False)
    ] = None
