"""Confidences in a predicted label, and probability vectors in one column."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading import codes
from sklearn.metrics import roc_auc_score

import heldout
from heldout import InputError

RNG = np.random.default_rng(0)
P = RNG.beta(2, 2, 300).round(5)
Y = (RNG.random(300) < P).astype(int)
LABEL, SURE = (P >= 0.5).astype(int), np.maximum(P, 1 - P).round(5)
AUC = pytest.approx(roc_auc_score(Y, P))


def scored(columns, **options):
    return heldout.score(pl.DataFrame({"y": Y, **columns}), "y", metrics="auc", **options)


@pytest.mark.parametrize("name", ["prediction_label", "Vorhersage"])
def test_a_confidence_is_found_among_features(name):
    run = scored({"sex": RNG.integers(0, 2, 300), name: LABEL, "s": SURE}, scores="s")
    assert run.estimate("auc", "s").value == AUC
    assert "confidence" in codes(run)


def test_a_confidence_in_percent_is_found_and_a_marker_of_that_range_is_not():
    columns = {"prediction_label": LABEL, "s": 100 * SURE}
    assert scored(columns, scores="s").estimate("auc").value == AUC
    age = np.random.default_rng(1).uniform(50, 80, 300) + 10 * Y
    run = scored(columns | {"age": age}, scores="age")
    assert run.estimate("auc").value == pytest.approx(roc_auc_score(Y, age))


def test_a_declared_confidence_follows_the_positive_class():
    columns = {"label": [f"LABEL_{each}" for each in LABEL], "s": SURE}
    run = scored(columns, predicted="label", confidence="s", positive=0)
    assert run.estimate("auc", "label").value == AUC


def test_each_confidence_finds_its_own_labels():
    columns = {"a_label": LABEL, "a_score": SURE, "b_label": np.roll(LABEL, 1)}
    run = scored(columns | {"b_score": np.roll(SURE, 1)}, scores=["a_score", "b_score"])
    assert run.estimate("auc", "a_score").value == AUC
    assert run.estimate("auc", "b_score").value == pytest.approx(roc_auc_score(Y, np.roll(P, 1)))


@pytest.mark.parametrize(
    "beside",
    [{"predicted": np.ones(300, int)}, {"predicted": (P > 0.4) * 1}, {"sex": np.arange(300) % 2}],
)
def test_a_high_probability_is_left_alone(beside):
    run = scored(beside | {"s": 0.5 + P / 2}, scores="s")
    assert run.estimate("auc").value == AUC
    assert "confidence" not in codes(run)


def test_labels_under_other_names_raise_a_question_that_can_be_answered():
    columns = {"label": np.where(LABEL, "spam", "ham"), "s": SURE}
    with pytest.raises(InputError, match="--predicted label --confidence s"):
        scored(columns, scores="s")
    run = scored(columns, scores="s", confidence="none")
    assert run.estimate("auc").value == pytest.approx(roc_auc_score(Y, SURE))


def test_numbered_classes_against_a_confidence_are_no_regression():
    grade = np.arange(300) % 3 + 1
    table = pl.DataFrame({"y": grade, "s": SURE, "label": np.where(P < 0.2, 1, grade)})
    accuracy = heldout.score(table, "y", "s").estimate("accuracy").value
    assert accuracy == pytest.approx((table["label"] == table["y"]).mean())
    with pytest.raises(InputError, match="--confidence"):
        heldout.score(table.drop("label"), "y", "s")


def test_bad_confidences_are_refused():
    with pytest.raises(InputError, match="one for each --predicted"):
        scored({"s": SURE}, confidence="s")
    with pytest.raises(InputError, match="from 0 to 1"):
        scored({"label": LABEL, "s": 200 * SURE}, predicted="label", confidence="s")


VECTORS = np.column_stack([1 - P, P])


@pytest.mark.parametrize(
    "cells",
    [
        VECTORS,
        VECTORS.tolist(),
        [f"[{a},{b}]" for a, b in VECTORS],
        [str(row) for row in VECTORS],
        pl.Series([{"type": 1, "size": None, "values": row} for row in VECTORS.tolist()]),
    ],
)
def test_vectors_in_one_column(cells):
    assert scored({"v": cells}, scores="v").estimate("auc", "v").value == AUC


def test_vectors_in_json_and_pandas(tmp_path):
    records = [{"y": int(y), "v": v} for y, v in zip(Y, VECTORS.tolist(), strict=True)]
    (tmp_path / "p.json").write_text(json.dumps(records))
    for data in (tmp_path / "p.json", pd.DataFrame(records)):
        assert heldout.score(data, "y", "v", metrics="auc").estimate("auc").value == AUC


def test_a_short_vector_is_named():
    with pytest.raises(InputError, match=r"row 299.*Other rows have 2"):
        scored({"v": [*VECTORS.tolist()[:-1], [1.0]]}, scores="v")
