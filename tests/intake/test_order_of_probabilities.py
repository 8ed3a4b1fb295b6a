"""Probabilities whose class is told by something other than the sorted order."""

from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

import heldout
from heldout import InputError

RNG = np.random.default_rng(2)
Y = RNG.integers(0, 2, 200)
P = (1 / (1 + np.exp(1.5 * (0.5 - Y) + RNG.normal(size=200)))).round(4)
WORDS = np.array(["well", "ill"])
VECTORS = [f"[{1 - p:.4f},{p}]" for p in P]
EXPECTED = pytest.approx(roc_auc_score(Y, P))


def auc(data, **options):
    return heldout.score(data, truth="y", **options).estimate("auc").value


def test_predicted_words_show_the_order_of_a_vector():
    table = {"y": WORDS[Y], "v": VECTORS, "guess": WORDS[(P > 0.5) * 1]}
    assert auc(table, scores="v", positive="ill") == EXPECTED


def test_a_copy_of_the_truth_does_not_turn_a_wrong_model_round():
    table = {"y": WORDS[Y], "v": [[1.0 - y, 1.0 * y] for y in Y], "again": WORDS[Y]}
    assert auc(pl.DataFrame(table), scores="v", positive="ill") == 0


def test_value_labels_that_sort_unlike_their_codes_raise_a_question(tmp_path):
    labels = {"y": dict(enumerate(WORDS.tolist()))}
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(pd.DataFrame({"y": Y, "v": VECTORS}), path, variable_value_labels=labels)
    with pytest.raises(InputError, match="--classes"):
        auc(path, scores="v")
    assert auc(path, scores="v", classes=["well", "ill"]) == EXPECTED


@pytest.mark.parametrize(
    ("truth", "names"), [(WORDS[Y], ["well", "ill"]), (Y, ["LABEL_0", "LABEL_1"])]
)
def test_records_of_a_label_and_its_score_in_any_order(truth, names):
    pairs = (sorted(zip((1 - p, p), names, strict=True)) for p in P)
    out = [[{"label": label, "score": score} for score, label in each] for each in pairs]
    table = pl.DataFrame({"y": truth, "out": out})
    assert auc(table, scores="out", positive=truth[Y.argmax()]) == EXPECTED


@pytest.mark.parametrize("threshold", [0.25, 0.7])
def test_a_confidence_at_another_threshold(threshold):
    label = threshold <= P
    table = {"y": Y, "prediction_label": label * 1, "sure": np.where(label, P, 1 - P)}
    assert auc(table, scores="sure") == EXPECTED
    assert auc(table | {"sure": P}, scores="sure") == EXPECTED


def test_a_score_column_for_each_class():
    assert auc({"y": Y, "prediction_score_0": 1 - P, "prediction_score_1": P}) == EXPECTED


def misplaced(*arguments, **options):
    doubts = heldout.score(*arguments, interval="none", **options).results.doubts
    return [each.message for each in doubts if each.code == "misplaced_classes"]


@pytest.mark.parametrize("names", list(permutations(["barolo", "grignolino", "barbera"])))
def test_vectors_that_fit_another_order_are_doubted_with_the_remedy(names):
    x, y = load_wine(return_X_y=True)
    chances = cross_val_predict(GaussianNB(), x, y, method="predict_proba")
    table = pl.DataFrame({"y": np.array(names)[y], "v": chances})
    found = misplaced(table, truth="y", scores="v")
    assert [f"--classes {','.join(names)} fits best" in each for each in found] == (
        [] if list(names) == sorted(names) else [True]
    )
    mended = heldout.score(table, truth="y", scores="v", classes=names)
    expected = roc_auc_score(y, chances, multi_class="ovr")
    assert mended.estimate("auc_macro").value == pytest.approx(expected)
    assert not misplaced(table, truth="y", scores="v", classes=sorted(names))


@pytest.mark.parametrize("positive", WORDS)
def test_so_are_two_classes_the_wrong_way_round(positive):
    (message,) = misplaced({"y": WORDS[Y], "v": VECTORS}, truth="y", scores="v", positive=positive)
    assert "--classes well,ill fits best" in message


@pytest.mark.parametrize(("classes", "rows"), [(2, 20), (2, 2000), (3, 60), (10, 100), (40, 400)])
def test_a_useless_model_is_not(classes, rows):
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    for _ in range(5):
        assert not misplaced(y, random.dirichlet(np.arange(1, classes + 1), rows))
    left_out = (np.bincount(y) - np.eye(classes)[y]) / (rows - 1)
    assert not misplaced(y, left_out)


def test_nor_is_one_that_is_wrong_about_a_few_subjects():
    subject = np.arange(600) % 6
    chances = np.array([[0.3, 0.7], [0.6, 0.4]])[subject % 2]
    assert misplaced(subject % 2, chances)
    assert not misplaced(subject % 2, chances, group=subject)
