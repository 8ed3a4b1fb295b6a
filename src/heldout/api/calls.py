"""The signatures of the public functions. The command line reads them, so imports stay light.

Each parameter is declared in `records/options/`, and each function runs its namesake in `flows.py`.
"""

# mypy: disable-error-code="empty-body"

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeAlias, TypeVar

from heldout.api.outputs import AnyPath
from heldout.api.parsing import Call
from heldout.records.options.settings import IntervalKind

if TYPE_CHECKING:
    from heldout.api.evaluation import Evaluation
    from heldout.records.predictions import BootstrapEstimator
    from heldout.records.results import Plan

Names: TypeAlias = str | Iterable[str]
AnyMetric: TypeAlias = str | Callable[..., Any]
Metrics: TypeAlias = AnyMetric | Iterable[AnyMetric]
Thresholds: TypeAlias = str | float | Sequence[str | float] | Mapping[Any, str | float]
TaskKind: TypeAlias = Literal["classification", "regression"]
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _public(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    name, signature = function.__name__, inspect.signature(function)

    @functools.wraps(function)
    def run(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        from heldout.api import flows

        function(*args, **kwargs)  # so that Python itself refuses a misspelt keyword
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        flow: Callable[[Call], Result] = getattr(flows, name)
        return flow(Call.parse(name, bound.arguments))

    return run


@_public
def compare(
    data: Any,
    target: Any,
    learners: Any = None,
    *,
    scheme: Any = None,
    folds: int | None = None,
    repeats: int | None = None,
    test_size: float | None = None,
    stratify: bool = True,
    estimator: "BootstrapEstimator | None" = None,
    time: Any = None,
    fold_column: Any = None,
    test: Any = None,
    features: Mapping[str, Any] | Names | None = None,
    ignore: Names | None = None,
    keep: Names | None = None,
    categorical: Names | None = None,
    tune: bool = False,
    task: TaskKind | None = None,
    positive: Any = None,
    classes: str | Sequence[Any] | None = None,
    follow_up: Any = None,
    horizon: float | None = None,
    id: Any = None,
    group: Any = None,
    weight: Any = None,
    by: Any = None,
    diagnose: bool = False,
    metrics: Metrics | None = None,
    threshold: Thresholds | None = None,
    require: Names | None = None,
    level: float | None = None,
    interval: IntervalKind | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    prevalence: float | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Names | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: AnyPath | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> "Evaluation":
    """Fit learners on the same splits of a table, and rank them by how they do on new rows.

    Wherever one column is asked for, give its name or a vector with a value for each row.

    Args:
        data: A path, an open file, a pandas, Polars or Arrow frame, a dict of columns, or a matrix.
        target: The column to predict.
        learners: One, a list, or a dict by name. Each is a scikit-learn estimator, an import path
            such as "module:Class(depth=3)", or a built-in such as "logistic" or "c50(trials=10)".
            By default, the built-ins that suit the task. The baseline is always added.
        scheme: "cv" (the default), "holdout", "train-validate-test", "loo", "bootstrap" or "time";
            an object of `heldout.schemes`; a scikit-learn splitter; or a list of (training rows,
            test rows).
        folds: How many folds; by default 10 under "cv" and 5 under "time".
        repeats: How often to split anew; by default 5 under "cv", 1 under "holdout" and 200 under
            "bootstrap", and fewer on large data.
        test_size: The share held out; by default 0.3, or 0.2 under "train-validate-test".
        stratify: Whether every part keeps about the same share of each class.
        estimator: The bootstrap's estimate: "632plus" (the default), "632", "oob" or "optimism".
        time: A column of dates or numbers. Each model is tested on later rows than it learnt from.
        fold_column: A column that gives each row its fold.
        test: A second table, in any form that `data` takes. The learners are fitted on all of
            `data` and tested on this.
        features: Sets of columns to compare, as in `{"base": ["age"], "new": ["age", "marker"]}`.
            Each learner is fitted on each set, under a name such as "logistic[base]".
        ignore: The names of columns to leave out of the features.
        keep: The names of features that are meant: never left out, taken for a subject or doubted.
        categorical: The names of columns to read as categories, though they hold numbers.
        tune: Whether each built-in picks its main setting, inside the training rows of each split.
        task: "classification" or "regression". By default, what the outcomes look like.
        positive: The class that counts as positive. By default an evident one, such as 1 or "yes",
            or else the rarer.
        classes: The classes, in their order. By default, sorted or as an ordered factor has them.
        follow_up: The column of times to the event or to censoring; the outcome then says which.
            "none" says that no column is one.
        horizon: With `follow_up`, the time that the risks are for.
        id: The column that names each row. Rows with the same id are one subject.
        group: The column of subjects, whose rows are not independent. By default one is sought in
            the data; "none" turns that off.
        weight: The column of sampling weights.
        by: A column, or a list of their names. The figures are repeated for each value.
        diagnose: Whether to add weak segments, the hardest rows, importance, a learning curve and
            shift, as `results.diagnosis`. Reports then hold ids and feature values.
        metrics: The only ones to report; the first ranks the models. Each is a name such as "auc"
            or "fbeta(beta=2)", a function, a `heldout.metric` or a scikit-learn scorer.
        threshold: Where scores become classes: a number, "youden", "f1", "cost:1,5" or a floor such
            as "sensitivity>=0.9". A dict gives each model its own, with the key None for the rest.
            By default, 0.5 for probabilities.
        require: Rules such as "auc >= 0.8", to be judged on the intervals and shown in reports. A
            rule that fails raises nothing until `Evaluation.require` is called.
        level: The confidence level; 0.95 by default.
        interval: "auto" (the default), "classic" for what R prints, "bootstrap" or "none".
        resamples: The replicates for `interval="bootstrap"`; 2,000 by default.
        seed: Fixes all that is random; 0 by default.
        prevalence: Restate the figures for a population with this share of positives.
        encoding: That of a text file, such as "cp1252"; UTF-8 by default.
        header: Whether a file's first row holds names. If False, the columns are "1", "2" and so
            on. By default it does, and a first row that looks like data is refused.
        sheet: The name of a workbook's sheet. By default, the one that has the outcome.
        decimal: "point" or "comma", for a file in which 1,234 could be either.
        date_order: "dmy", "mdy" or "ymd", for a file in which 03/04/2025 could be either.
        missing: Further spellings of a missing value, such as "unknown" or "-999".
        timeout: The seconds that one fit may take before its learner is failed. By default, any.
        jobs: The most cores to fit on; -2 is all but one. By default, as many as pay off.
        cluster: A Dask client, or a scheduler's address, on whose workers to fit.
        cache: A folder in which finished fits are kept, for later calls to reuse.
        progress: Called as `progress(done, total)` as the fits finish.

    Raises:
        InputError: For bad data or arguments, with the cause and the remedy.

    Examples:
        >>> import heldout
        >>> from sklearn.datasets import load_breast_cancer
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> run = heldout.compare(X, y, ["logistic", "cart"], repeats=1)
        >>> run.difference("auc", "logistic", "cart").verdict
        'better'
    """


@_public
def score(
    data: Any = None,
    truth: Any = None,
    scores: Any = None,
    predicted: Any = None,
    *,
    values: Any = None,
    lower: Names | bool | None = None,
    marker: Names | bool | None = None,
    percent: Names | bool | None = None,
    model: Any = None,
    replicate: Any = None,
    confidence: Any = None,
    count: Any = None,
    drop_missing: bool = False,
    time: Any = None,
    task: TaskKind | None = None,
    positive: Any = None,
    classes: str | Sequence[Any] | None = None,
    follow_up: Any = None,
    horizon: float | None = None,
    id: Any = None,
    group: Any = None,
    weight: Any = None,
    by: Any = None,
    diagnose: bool = False,
    metrics: Metrics | None = None,
    threshold: Thresholds | None = None,
    cuts: str | Sequence[float] | None = None,
    recalibrate: bool = False,
    require: Names | None = None,
    level: float | None = None,
    interval: IntervalKind | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    prevalence: float | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: Names | None = None,
) -> "Evaluation":
    """Assess predictions that already exist, or a saved run.

    Wherever one column is asked for, give its name in `data` or a vector with a value for each row.
    With no table, `score(y, p)` takes the truth and the scores.

    Args:
        data: A saved run's path, or a table: a path, an open file, a pandas, Polars or Arrow frame,
            or a dict of columns. A list of tables, or a dict of them by name, is joined on `id`.
        truth: The column of true outcomes.
        scores: Probabilities, or a marker that is higher for positives: a column, a list of names,
            or a dict of columns by model. A matrix, or a name such as "b_{class}", has a column for
            each class. By default, the columns that are named after the classes.
        predicted: Predicted labels, or numbers for regression, in the same forms.
        values: A result for each item, with no truth, such as a pass, a grade or a latency; in the
            same forms.
        lower: The names of markers that are lower in positives, or of values that are better when
            lower. True is for all.
        marker: The names of scores that are no probabilities, though they may lie from 0 to 1. True
            is for all.
        percent: The names of risks that run from 0 to 100. True is for all.
        model: For long format, the column that says which model made each row. It needs `id`.
        replicate: The column of training seeds. Figures are means over the seeds, and intervals
            allow for them.
        confidence: The column with the probability of the predicted label, one for each of
            `predicted`. By default a score is checked for being one; "none" turns that off.
        count: The column that says how many observations each row stands for.
        drop_missing: Whether to leave out, for every model, the rows that some model has no
            prediction for. Otherwise they are refused.
        time: A column of dates or numbers. `results.drift` then has the ranking metric by period.
        task: "classification" or "regression". By default, what the outcomes look like.
        positive: The class that counts as positive. It is needed unless a label such as 1 or "yes",
            or the name of a score, makes it evident.
        classes: The classes, in their order. By default, sorted or as an ordered factor has them.
        follow_up: The column of times to the event or to censoring; the outcome then says which.
            "none" says that no column is one.
        horizon: With `follow_up`, the time that the risks are for.
        id: The column that names each row. Rows with the same id are one subject.
        group: The column of subjects, whose rows are not independent. By default one is sought in
            the data; "none" turns that off.
        weight: The column of sampling weights.
        by: A column, or a list of their names. The figures are repeated for each value.
        diagnose: Whether to add weak segments and the hardest rows, as `results.diagnosis`. Reports
            then hold ids and the values of other columns.
        metrics: The only ones to report; the first ranks the models. Each is a name such as "auc"
            or "fbeta(beta=2)", a function, a `heldout.metric` or a scikit-learn scorer.
        threshold: Where scores become classes: a number, "youden", "f1", "cost:1,5" or a floor such
            as "sensitivity>=0.9". A dict gives each model its own, with the key None for the rest.
            By default, 0.5 for probabilities.
        cuts: Values of a marker. `results.ranges` then has the likelihood ratio of each range
            between them.
        recalibrate: Whether to add each model with its intercept and slope updated, cross-fitted.
        require: Rules such as "auc >= 0.8", to be judged on the intervals and shown in reports. A
            rule that fails raises nothing until `Evaluation.require` is called.
        level: The confidence level; 0.95 by default.
        interval: "auto" (the default), "classic" for what R prints, "bootstrap" or "none".
        resamples: The replicates for `interval="bootstrap"`; 2,000 by default.
        seed: Fixes all that is random; 0 by default.
        prevalence: Restate the figures for a population with this share of positives.
        encoding: That of a text file, such as "cp1252"; UTF-8 by default.
        header: Whether a file's first row holds names. If False, the columns are "1", "2" and so
            on. By default it does, and a first row that looks like data is refused.
        sheet: The name of a workbook's sheet. By default, the one that has the outcome.
        decimal: "point" or "comma", for a file in which 1,234 could be either.
        date_order: "dmy", "mdy" or "ymd", for a file in which 03/04/2025 could be either.
        missing: Further spellings of a missing value, such as "unknown" or "-999".

    Raises:
        InputError: For bad data or arguments, with the cause and the remedy.

    Examples:
        >>> import heldout
        >>> y, old, new = [1, 0, 1, 0], [0.9, 0.7, 0.6, 0.1], [0.9, 0.4, 0.6, 0.1]
        >>> heldout.score(y, old).estimate("auc").value
        0.75
        >>> gain = heldout.score(y, {"old": old, "new": new}).difference("auc", "new", "old")
        >>> gain.value, gain.verdict
        (0.25, 'undecided')
    """


@_public
def counts(
    tp: int,
    fp: int,
    fn: int,
    tn: int,
    *,
    metrics: Metrics | None = None,
    require: Names | None = None,
    level: float | None = None,
    interval: IntervalKind | None = None,
    resamples: int | None = None,
    seed: int | None = None,
    prevalence: float | None = None,
) -> "Evaluation":
    """Assess a two-class test from the four counts of its confusion table.

    Args:
        tp: True positives: the positive cases that the test found.
        fp: False positives: the negative cases that it called positive.
        fn: False negatives: the positive cases that it missed.
        tn: True negatives: the negative cases that it cleared.
        metrics: The only ones to report, such as "sensitivity" or "lr_positive".
        require: Rules such as "sensitivity >= 0.8", as in `score`.
        level: The confidence level; 0.95 by default.
        interval: "auto" (the default), "classic" for what R prints, "bootstrap" or "none".
        resamples: The replicates for `interval="bootstrap"`; 2,000 by default.
        seed: Fixes all that is random; 0 by default.
        prevalence: Restate the figures for a population with this share of positives.

    Raises:
        InputError: For bad data or arguments, with the cause and the remedy.

    Examples:
        >>> import heldout
        >>> found = heldout.counts(tp=731, fp=270, fn=78, tn=1500).estimate("sensitivity")
        >>> f"{found.value:.2f} ({found.low:.2f} to {found.high:.2f})"
        '0.90 (0.88 to 0.92)'
    """


@_public
def plan(
    metric: str,
    expected: float | None = None,
    *,
    width: float | None = None,
    rows: int | None = None,
    prevalence: float | None = None,
    auc: float | None = None,
    parameters: int | None = None,
    level: float | None = None,
) -> "Plan":
    """Size a study: the rows to test a model or to develop one, or the width that some rows buy.

    Give one of `width`, `rows` and `parameters`.

    Args:
        metric: "accuracy", "sensitivity", "specificity", "auc", "oe_ratio" or "calibration_slope".
            With `parameters`, "auc" or "r2".
        expected: The metric's likely value. For "oe_ratio" and "calibration_slope" it is 1 by
            default.
        width: The full width of the interval that you want: 0.1 is about plus or minus 0.05.
        rows: The test rows at hand.
        prevalence: The share of the rows that are positive. All but "accuracy" and "r2" need it.
        auc: The model's AUC, which "calibration_slope" needs.
        parameters: The candidate parameters of a regression that is to be developed, without the
            intercept. The rows are then those of Riley's criteria.
        level: The confidence level; 0.95 by default.

    Raises:
        InputError: For bad data or arguments, with the cause and the remedy.

    Examples:
        >>> import heldout
        >>> heldout.plan("sensitivity", 0.9, width=0.1, prevalence=0.2).rows
        705
    """
