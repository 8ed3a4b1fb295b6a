import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from engine.made import scores
from reading import codes

from heldout.common.errors import InputError
from heldout.intake import Reading, from_counts, load_predictions

Y, P = [1, 0, 1, 0, 0], [0.75, 0.25, 0.5, 0.625, 0.125]
Q = [1 - p for p in P]
FRAUD = ["fraud" if y else "ok" for y in Y]
YES = ["yes" if y else "no" for y in Y]


def load(data=None, truth="y", scores=None, predicted=None, **options):
    return load_predictions(data, truth, scores, predicted, Reading(**options))


def positive(given):
    return given.target.classes[given.target.positive]


@pytest.mark.parametrize(
    "vector",
    [
        list,
        np.array,
        pd.Series,
        pl.Series,
        pa.array,
        lambda x: np.array(x, "f4"),
        lambda x: np.array(x, "f2"),
        lambda x: np.array(x, object),
        lambda x: np.array(x)[:, None],
        lambda x: pd.Series(x).convert_dtypes(),
        lambda x: pd.Series(x).astype("category"),
        lambda x: pd.DataFrame({"v": x}),
        lambda x: list(map(str, x)),
    ],
)
def test_vector_types_change_nothing(vector):
    given = load(None, vector(Y), {"m": vector(P)})
    assert (given.target.classes, given.rows.truth.tolist()) == (("0", "1"), Y)
    assert scores(given) == {"m": P}
    assert given.test.outputs["m"].is_probability


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_frame_types_change_nothing(frame):
    given = load(frame({"y": [*YES, None], "p_yes": [*P, None]}))
    assert (given.rows.truth.tolist(), scores(given)) == (Y, {"p_yes": P})
    assert codes(given) == ["missing_truth"]


def test_pandas_needs_no_pyarrow():
    script = """import sys; sys.modules["pyarrow"] = None
import pandas as pd
from heldout.intake import Reading, load_dataset
frame = pd.DataFrame({"y": list("abab"), "c": pd.Categorical(list("uuv") + [None]),
    "n": pd.array([1, None, 3, 5], "Int64"), "t": pd.date_range("2024", periods=4, tz="CET")})
print(load_dataset(frame, "y", Reading(), time="t").features.rows())"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "[('u', 1.0), ('u', None), ('v', 3.0), (None, 5.0)]"


def test_labels_have_one_key():
    given = load(None, ["1", "0.0", "1.0", "0", "0e+00"], predicted=np.array(Y, bool))
    assert given.rows.truth.tolist() == given.test.outputs["model"].labels.tolist() == Y
    assert positive(load(None, np.array(Y, bool), P, positive=1)) == "true"


def test_small_integers_are_widened():
    given = load(None, np.array([10, 200, 30], "u1"), predicted=np.array([40, 180, 30], "u1"))
    assert given.target.task == "regression"
    assert (given.test.outputs["model"].scores - given.rows.truth).tolist() == [30, -20, 0]


def test_the_task_follows_the_truth_and_the_predictions():
    grades = [1, 2, 3, 4] * 3
    assert load(None, grades, predicted=grades[::-1]).target.task == "multiclass"
    assert load(None, grades, predicted=np.add(grades, 0.5)).target.task == "regression"
    assert load(None, grades, predicted=grades, task="regression").target.task == "regression"
    assert load(None, [1.5, 2.5, 9.1], [1, 2, 3]).target.task == "regression"
    with pytest.raises(InputError, match="--score"):
        load(None, Y, predicted=P)


@pytest.mark.parametrize("name", ["fraud", "p_fraud", ".pred_fraud", "Prob(Fraud)", "fraud_score"])
def test_a_column_named_after_a_class_is_found(name):
    given = load({"y": FRAUD, name: P})
    assert (positive(given), scores(given)) == ("fraud", {name: P})


@pytest.mark.parametrize("name", ["p_no", "no", "forest_no", "p_not_yes"])
def test_the_negative_class_column_is_never_read_as_the_positive(name):
    data = {"y": YES, name: Q, "other": P}
    assert positive(load(data, scores=name)) == "no"
    assert scores(load(data, scores=name, positive="yes")) == {name: P}
    assert scores(load(data, scores=[name, "other"])) == {name: P, "other": P}
    assert scores(load(None, YES, {"m": pd.Series(Q, name=name)}, positive="yes")) == {"m": P}


def test_numbered_models_are_not_classes():
    given = load({"y": Y, "model_0": P, "model_1": P}, scores=["model_0", "model_1"])
    assert scores(given) == {"model_0": P, "model_1": P}
    assert scores(load({"y": Y, "rf_0": Q, "rf_1": P}, scores="rf_0", positive=1)) == {"rf_0": P}


def test_an_unclear_positive_class_stops():
    with pytest.raises(InputError, match="--positive"):
        load(None, FRAUD, P)
    with pytest.raises(InputError, match="'fraud', 'ok'"):
        load(None, FRAUD, P, positive="Fraud")


def test_one_class_implies_the_other():
    assert load(None, [1, 1, 1], P[:3]).rows.truth.tolist() == [1, 1, 1]
    assert load(None, ["No"] * 3, P[:3]).target.classes == ("No", "Yes")
    with pytest.raises(InputError, match="--classes"):
        load(None, ["ok"] * 3, P[:3])


def test_matrices_and_sets_of_columns():
    matrix = np.array([[0.5, 0.25, 0.25], [0.25, 0.625, 0.125], [0.125, 0.125, 0.75]])
    frame = pd.DataFrame(matrix, columns=["ant", "bee", "cat"])
    y = list(frame.columns)
    table = frame.iloc[:, ::-1].add_prefix("b_").assign(y=y)
    for given in (
        load(None, y, matrix),
        load(None, y, frame.iloc[:, ::-1]),
        load(None, y, dict(frame.items())),
        load(table, scores="b_{class}"),
        load(table, scores=["b_cat", "b_ant", "b_bee"]),
        load(frame.add_prefix("p_").assign(y=["ant", "bee", "bee"])),
    ):
        assert list(scores(given).values()) == [matrix.tolist()]
    assert scores(load(None, Y, np.column_stack([Q, P]))) == {"model": P}
    matrix[1, 1] = 0.5
    with pytest.raises(InputError, match=r"row 1 .*sum to 0.875"):
        load(None, y, matrix)


def test_a_marker_is_no_probability():
    assert not load(None, Y, [3, 1, 2, 2, 0]).test.outputs["model"].is_probability


@pytest.mark.parametrize("bad", [np.nan, np.inf, None])
def test_every_row_needs_a_prediction(bad):
    with pytest.raises(InputError, match="row 2 "):
        load(None, Y, [*P[:2], bad, *P[3:]])


def test_weights():
    given = load(None, Y, P, weight=np.array([0, 2, 1, 1, 2**24], "f4"))
    assert (given.rows.truth.tolist(), given.rows.weight.sum()) == (Y[1:], 2**24 + 4)
    assert codes(given) == ["zero_weight", "weights_as_counts"]
    with pytest.raises(InputError, match=r"row 3 .*negative"):
        load(None, Y, P, weight=[1, 1, 1, -1, 1])


def test_pandas_indexes_must_agree_or_be_unrelated():
    with pytest.raises(InputError, match="different orders"):
        load(None, pd.Series(Y, index=[4, 3, 2, 1, 0]), pd.Series(P))
    with pytest.raises(InputError, match="different orders"):
        load(pd.DataFrame({"y": Y}), scores=pd.Series(P)[::-1])
    assert scores(load(None, pd.Series(Y, index=list("abcde")), pd.Series(P))) == {"model": P}


def test_missing_words_among_labels():
    assert len(load(None, [*YES, "NA"], [*P, 0.5]).rows.truth) == 5
    y = ["None", "mild", "NA", "mild"]
    with pytest.raises(InputError, match=r"holds 'NA'.*--classes"):
        load(None, y, predicted=y)
    assert len(load(None, y, predicted=y, classes=["None", "mild", "NA"]).rows.truth) == 4
    assert (
        len(load(None, y, predicted=y, classes=["None", "mild"], positive="mild").rows.truth) == 3
    )


def test_lookalike_labels():
    y = ["AA", "Aa", "aa", "AA"]
    with pytest.raises(InputError, match="case or punctuation"):
        load(None, y, predicted=y)
    assert load(None, y, predicted=y, classes=["aa", "Aa", "AA"]).rows.truth.tolist() == [
        2,
        1,
        0,
        2,
    ]
    own = {"y": y, "p_AA": [0.5] * 4, "p_Aa": [0.25] * 4, "p_aa": [0.25] * 4}
    assert load(own).target.classes == ("AA", "Aa", "aa")
    assert load(None, ["<=50K", ">50K"], [0.1, 0.9], positive=">50K").target.positive == 1


def test_predicted_labels_that_are_never_true():
    given = load(None, YES, predicted=["yes", "no", "unsure", "no", "no"])
    assert (given.target.classes, codes(given)) == (("no", "unsure", "yes"), ["unseen_label"])
    with pytest.raises(InputError, match="None of its labels"):
        load(None, FRAUD, predicted=Y)


def test_segments_and_subjects():
    data = {"y": Y, "p": P, "site": [10, 9, None, 9, 10], "PatientID": list("bbaca")}
    rows = load(data, scores="p", by="site").rows
    (by,) = rows.by
    assert (by.labels, by.codes.tolist()) == (("9", "10", "(missing)"), [1, 0, 2, 0, 1])
    assert (rows.group_name, rows.group.tolist()) == ("PatientID", [0, 0, 1, 2, 1])
    assert load(data, scores="p", group="none").rows.group is None


def test_limits():
    names = [f"row {n}" for n in range(5000)]
    with pytest.raises(InputError, match="5,000 classes, and the limit is 1,000"):
        load(None, names, P * 1000)
    assert load(None, names, predicted=names).target.classes == ()  # scored by exact match
    with pytest.raises(InputError, match="5,000 segments"):
        load(None, Y * 1000, P * 1000, by=names)


def test_counts():
    given = from_counts(3_000_000_000, 0, 2, 5)
    cells = given.rows.truth, given.test.outputs["test"].labels, given.rows.copies
    assert list(zip(*cells, strict=True)) == [(1, 1, 3e9), (1, 0, 2), (0, 0, 5)]
    for wrong in (-1, 1.5, np.nan, "3"):
        with pytest.raises(InputError, match="--fp"):
            from_counts(1, wrong, 1, 1)
