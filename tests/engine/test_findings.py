import json

import numpy as np
import polars as pl
import pytest
from engine.made import dataset, reference_set, signal
from reading import codes
from reference import reference

from heldout.engine import resample

X, Y = signal(300)
RANDOM = np.random.default_rng(1)
NOISE, FLIPS = RANDOM.normal(size=300), np.arange(300) % 50 == 0
CLEAN = [*json.loads(reference("learners.json").read_text())["sets"], "concrete", "sacramento"]


def found(data, scheme=None):
    return resample(data, "baseline", scheme)


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("scheme", ["cv", "holdout"])
def test_the_reference_sets_raise_no_alarm(name, scheme):
    assert set(codes(found(reference_set(name), scheme))) <= {"fewer_repeats"}


@pytest.mark.parametrize(
    ("leak", "y"),
    [
        (Y + NOISE / 4, Y),
        (np.array(["well", "ill"])[Y ^ FLIPS], Y),
        (np.where(Y, NOISE, np.nan), Y),
        (np.abs(X[:, 0]), np.abs(X[:, 0]) > 1.8),
        (np.array([5, 1, 3])[np.arange(300) % 3] + NOISE / 10, np.arange(300) % 3),
        (np.exp(X[:, 1] / 10 + NOISE / 20), X[:, 1]),
    ],
)
def test_a_feature_that_gives_the_target_away_is_named(leak, y):
    (finding,) = found(dataset({"honest": X[:, 2], "later": leak}, y)).findings
    assert "--ignore later" in finding.message


def test_many_levels_or_a_subjects_trait_give_nothing_away():
    group = np.arange(300) // 10
    features = {"code": [f"c{row}" for row in range(300)], "height": NOISE[group]}
    assert "leaking_feature" not in codes(found(dataset(features, group % 2, group=group), "loo"))


def test_a_class_too_rare_for_the_folds_is_named():
    (finding,) = found(dataset(X, np.where(np.arange(300) < 3, 2, Y))).findings
    assert "class 2 (3 rows)" in finding.message


def test_new_categories_and_classes_in_external_rows_are_handled():
    features = pl.DataFrame({"x": X[:, 0], "site": ["a", "b", "c"] * 99 + ["z"] * 3})
    run = resample(dataset(features, np.append(Y[:-1], 2), external_rows=50))
    assert len(run.test.outputs) == len(run.models)
    assert all(not output.scores[:, 2].any() for output in run.test.outputs.values())
