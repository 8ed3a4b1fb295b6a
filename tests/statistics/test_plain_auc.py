"""The short way to the AUC of two NumPy vectors gives what the general way and scikit-learn do."""

import math

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import heldout
from heldout import metrics


@pytest.mark.parametrize(("label", "score"), [(int, float), (bool, np.float32), (float, float)])
def test_it_agrees_with_scikit_learn(label, score):
    random = np.random.default_rng(0)
    for rows in (2, 3, 7, 13, 200, 3000):
        for decimals in (0, 1, 9):
            truth = np.r_[0, 1, random.random(rows - 2) < random.random()].astype(label)
            scores = (truth + random.normal(size=rows)).round(decimals).astype(score)
            before = scores.copy()
            assert metrics.auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores), 1e-12)
            assert np.array_equal(scores, before)


def test_other_labels_and_options_are_still_read():
    truth, scores = np.array([0, 1, 1, 0]), np.array([0.1, 0.9, 0.3, 0.5])
    assert metrics.auc(truth, scores) == metrics.auc(2 * truth - 1, scores) == 0.75
    assert metrics.auc(truth, scores, positive=0) == metrics.auc(truth, scores, pos_label=0) == 0.25
    assert metrics.auc(truth, scores, weight=np.array([1, 1, 0, 1])) == 1
    assert math.isnan(metrics.auc(np.ones(4, int), scores))


@pytest.mark.parametrize(
    ("truth", "scores", "cause"),
    [
        ([0, 1, 1], [0.1, np.nan, 0.3], "missing or infinite"),
        ([0, 1, 1], [0.1, 0.2, -np.inf], "missing or infinite"),
        ([0, 1, np.nan], [0.1, 0.2, 0.3], "missing labels"),
        ([0, 1, 2], [0.1, 0.2, 0.3], "3 classes"),
        ([0, 1, 1], [0.1, 0.2], "same number of rows"),
    ],
)
def test_bad_vectors_are_still_refused(truth, scores, cause):
    with pytest.raises(heldout.InputError, match=cause):
        metrics.auc(np.array(truth), np.array(scores))
