"""`linear` and `logistic` on many levels give what they give on a dense matrix."""

import numpy as np
import pytest
from engine.made import dataset, scores
from reading import codes
from scipy.sparse import issparse

from heldout.engine import resample
from heldout.engine.fit_data import FitData
from heldout.engine.preparation import Preparation
from heldout.learners.catalogue import BUILTINS

ROWS = 2400
RANDOM = np.random.default_rng(0)
LEVELS = RANDOM.integers(90, size=(6, ROWS))
X = RANDOM.normal(size=ROWS)
FEATURES = {f"c{at}": [f"l{code}" for code in column] for at, column in enumerate(LEVELS)} | {
    "region": [f"r{code // 10}" for code in LEVELS[0]],  # follows from c0
    "x": X * 1e6,
    "nearly x": X + RANDOM.normal(size=ROWS) / 1e3,
    "gappy": np.where(RANDOM.random(ROWS) < 0.1, np.nan, RANDOM.normal(size=ROWS)),
}
Y = 1000 + X + np.sin(LEVELS).sum(axis=0) + RANDOM.normal(size=ROWS)


@pytest.mark.parametrize("weight", [None, RANDOM.gamma(2, size=ROWS)], ids=["plain", "weighted"])
def test_linear_is_least_squares(weight):
    data, train = dataset(FEATURES, Y, weight=weight, external_rows=200), np.arange(ROWS - 200)
    matrix = Preparation(FitData.of(data), train).columns(BUILTINS["linear"].form, np.arange(ROWS))
    assert issparse(matrix)
    design = np.column_stack([np.ones(ROWS), matrix.toarray()])
    root = np.ones(len(train)) if weight is None else np.sqrt(weight[train])
    solved = np.linalg.lstsq(design[train] * root[:, None], Y[train] * root)[0]
    run = resample(data, ["linear", "linear(fit_intercept=True)"], jobs=1)
    assert scores(run)["linear"] == pytest.approx(design[-200:] @ solved, abs=1e-5)
    assert (
        np.corrcoef(scores(run)["linear"], scores(run)["linear(fit_intercept=True)"])[0, 1] > 0.999
    )
    assert "x, per unit" in run.models[1].text
    assert "learner_warning" not in codes(run)


def test_logistic_is_the_same_model():
    data = dataset(FEATURES, (Y > 1000).astype(int), external_rows=200)
    _, sparse, dense = scores(resample(data, ["logistic", "logistic(C=1.0)"], jobs=1)).values()
    assert sparse == pytest.approx(dense, abs=1e-3)
