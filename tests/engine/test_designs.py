import numpy as np
import pytest
from engine.made import dataset, signal
from reading import codes
from sklearn import model_selection as ms
from sklearn.linear_model import LinearRegression

from heldout import schemes
from heldout.common.errors import InputError
from heldout.engine import choose_scheme, resample
from heldout.records.options.comparing import Splitting

X, Y = signal(60)
PLAIN = dataset(X, Y)
GROUPED = dataset(X, Y, group=np.arange(60) // 3)
TIMED = dataset(X, Y, time=np.arange(60)[::-1] // 2, time_name="day")
FOLDED = dataset(X, Y, fold=np.arange(60) % 4, fold_name="fold")
EXTERNAL = dataset(X, Y, external_rows=20, external_source="new.csv")


@pytest.mark.parametrize(
    ("data", "splitter", "kind", "repeat"),
    [
        (PLAIN, ms.KFold(3), "cv", [0, 0, 0]),
        (PLAIN, ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=2), "cv", [0, 0, 1, 1]),
        (PLAIN, ms.LeaveOneOut(), "loo", [0] * 60),
        (PLAIN, schemes.KFold(60), "loo", [0] * 60),
        (PLAIN, ms.ShuffleSplit(3), "holdout", [0, 1, 2]),
        (PLAIN, ms.TimeSeriesSplit(3), "time", [0, 0, 0]),
        (PLAIN, [(np.arange(40), np.arange(40, 60))], "holdout", [0]),
        (GROUPED, ms.GroupKFold(2), "cv", [0, 0]),
        (GROUPED, "loo", "cv", [0] * 20),
        (TIMED, None, "time", [0] * 5),
        (FOLDED, None, "cv", [0] * 4),
        (EXTERNAL, None, "external", [0]),
    ],
)
def test_the_design_follows_from_the_splits(data, splitter, kind, repeat):
    design = resample(data, "baseline", splitter).design
    assert (design.kind, list(design.repeat)) == (kind, repeat)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (PLAIN, {"scheme": "loo", "folds": 5}, "--folds does not apply to --scheme loo"),
        (PLAIN, {"scheme": "cv", "test_size": 0.2}, "--test-size does not apply"),
        (PLAIN, {"scheme": "holdout", "estimator": "oob"}, "--estimator does not apply"),
        (PLAIN, {"scheme": ms.KFold(), "repeats": 2}, "scheme object"),
        (PLAIN, {"scheme": "time"}, "needs --time"),
        (PLAIN, {"scheme": "kfold"}, "unknown"),
        (PLAIN, {"scheme": 3.5}, "not a scheme"),
        (PLAIN, {"scheme": [([0, 1, 2], [2, 3])]}, "1 of its training rows among its test rows"),
        (PLAIN, {"scheme": [([0, 1], [60])]}, "outside 0 to 59"),
        (PLAIN, {"scheme": ms.GroupKFold()}, "--group"),
        (GROUPED, {"scheme": ms.KFold(shuffle=True)}, "groups in patient on both sides"),
        (TIMED, {"scheme": "cv"}, "--time day"),
        (TIMED, {"scheme": ms.TimeSeriesSplit()}, "no earlier than its test rows"),
        (FOLDED, {"repeats": 3}, "--fold-column"),
        (EXTERNAL, {"scheme": "cv"}, "--test and --scheme"),
        (dataset(X, Y, group=np.arange(60) // 3, fold=np.arange(60) % 2), {}, "on both sides"),
        (dataset(X, Y, group=np.arange(60) % 9, external_rows=9), {}, "on both sides"),
        (dataset(X, Y, group=np.arange(60) % 3, time=np.arange(60)), {}, "--group none"),
    ],
)
def test_contradictions_and_leaky_splits_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        resample(data, "baseline", choose_scheme(data, Splitting(**options)))


def test_defaults_follow_the_data_and_the_options():
    assert choose_scheme(PLAIN, Splitting()).scheme == schemes.KFold(10, 5)
    assert choose_scheme(PLAIN, Splitting(test_size=0.2)).scheme == schemes.Holdout(0.2)
    assert choose_scheme(PLAIN, Splitting("loo", repeats=1)).scheme == schemes.LeaveOneOut()
    few_groups = dataset(X, Y, group=np.arange(60) % 4)
    assert choose_scheme(few_groups, Splitting()).scheme == schemes.LeaveOneOut()


def test_large_data_gets_fewer_repeats_and_no_knn():
    features, _ = signal(50_001)
    run = resample(dataset(features[:, :1], features[:, 1]), jobs=1)
    assert codes(run) == ["fewer_repeats", "learner_skipped"]
    assert list(run.test.outputs) == ["baseline", "linear", "cart"]
    assert run.design.description == "stratified 10-fold CV"


def least_squares(train, rows):
    return LinearRegression().fit(X[train, 1:], X[train, 0]).predict(X[rows, 1:])


def test_leave_one_out_gives_the_closed_form_residuals():
    design = np.column_stack([np.ones(60), X[:, 1:]])
    hat = design @ np.linalg.pinv(design)
    expected = (X[:, 0] - hat @ X[:, 0]) / (1 - np.diag(hat))
    run = resample(dataset(X[:, 1:], X[:, 0]), "linear", "loo")
    assert X[:, 0] - run.test.outputs["linear"].scores == pytest.approx(expected)


def test_the_bootstrap_reports_each_role_from_the_right_model():
    scheme, everything = schemes.Bootstrap(3, "optimism"), np.arange(60)
    run = resample(dataset(X[:, 1:], X[:, 0]), "linear", scheme)
    for index, (train, test) in enumerate(scheme.split(X, X[:, 0])):
        out, inside = run.test.split == index, run.in_bag.split == index
        assert run.test.outputs["linear"].scores[out] == pytest.approx(least_squares(train, test))
        drawn = run.in_bag.row[inside]
        assert np.repeat(drawn, run.in_bag.copies[inside]).tolist() == train.tolist()
        in_bag = run.in_bag.outputs["linear"].scores[inside]
        assert in_bag == pytest.approx(least_squares(train, drawn))
    apparent = run.apparent.outputs["linear"].scores
    assert apparent == pytest.approx(least_squares(everything, everything))


def test_validation_and_test_rows_are_predicted_from_the_training_rows_alone():
    run = resample(dataset(X[:, 1:], X[:, 0]), "linear", "train-validate-test")
    train = np.setdiff1d(np.arange(60), [*run.test.row, *run.validation.row])
    assert run.design.training_rows == (len(train),) == (36,)
    for part in (run.test, run.validation):
        assert part.outputs["linear"].scores == pytest.approx(least_squares(train, part.row))


def test_external_rows_are_never_trained_on():
    run = resample(dataset(X[:, 1:], X[:, 0], external_rows=20), "linear")
    train, test = np.arange(40), np.arange(40, 60)
    assert run.test.outputs["linear"].scores == pytest.approx(least_squares(train, test))
    assert run.apparent.row.tolist() == train.tolist()
