import numpy as np
import pytest
from sklearn import neighbors

from heldout.learners.neighbours import KNeighborsClassifier, KNeighborsRegressor, screen

ROWS = 2_405
SHAPES = {
    "plain": lambda random: random.normal(size=(ROWS, 12)),
    "one column": lambda random: random.normal(size=(ROWS, 1)),
    "wide": lambda random: random.normal(size=(ROWS, 300)),
    "ties": lambda random: random.integers(3, size=(ROWS, 6)) * 1.0,
    "duplicates": lambda random: random.normal(size=(2_000, 8))[random.integers(2_000, size=ROWS)],
    "near ties": lambda random: (
        random.integers(9, size=(ROWS, 4)) + random.normal(size=(ROWS, 4)) * 1e-6
    ),
    "far from zero": lambda random: random.normal(size=(ROWS, 6)) + 300,
    "heavy tails": lambda random: random.standard_cauchy(size=(ROWS, 6)) ** 3,
    "tiny": lambda random: random.normal(size=(ROWS, 6)) * 1e-22,
    "huge": lambda random: random.normal(size=(ROWS, 6)) * 1e25,
}


@pytest.mark.parametrize("k", [1, 25])
@pytest.mark.parametrize("shape", SHAPES)
def test_settled_queries_have_their_true_neighbours(shape, k):
    queries, rows = np.split(SHAPES[shape](np.random.default_rng(0)), [200])
    nearest, settled = screen(rows, queries, k)
    for query, found in zip(queries[settled], nearest[settled], strict=True):
        distances = ((rows - query) ** 2).sum(axis=1)
        assert len(set(found)) == k
        assert distances[found].max() < np.delete(distances, found).min()
    assert shape != "plain" or settled.mean() > 0.95


@pytest.mark.parametrize("shape", SHAPES)
def test_predictions_are_scikit_learns(shape):
    random = np.random.default_rng(1)
    queries, rows = np.split(SHAPES[shape](random), [200])
    y = random.integers(3, size=len(rows))
    for ours, method in (KNeighborsClassifier, "predict_proba"), (KNeighborsRegressor, "predict"):
        said, expected = (
            getattr(kind(9, algorithm="brute").fit(rows, y), method)(queries)
            for kind in (ours, getattr(neighbors, ours.__name__))
        )
        assert said == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("settings", [{"p": 1}, {"metric": "cosine"}, {"weights": "distance"}])
def test_other_distances_and_weights_are_honoured(settings):
    queries, rows = np.split(SHAPES["plain"](np.random.default_rng(2)), [200])
    said, expected = (
        kind(algorithm="brute", **settings).fit(rows, rows[:, 0]).predict(queries)
        for kind in (KNeighborsRegressor, neighbors.KNeighborsRegressor)
    )
    assert said == pytest.approx(expected)
