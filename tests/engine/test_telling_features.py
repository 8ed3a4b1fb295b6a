"""A leak is found with few groups, many classes or a rare class, and honest features are not."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

import heldout


def leaks(data, target, **options):
    run = heldout.compare(data, target, "baseline", folds=3, repeats=1, interval="none", **options)
    return [each.message.split()[0] for each in run.findings if each.code == "leaking_feature"]


@pytest.mark.parametrize(
    ("y", "group"),
    [
        (np.arange(200) % 2, np.arange(200) // 25),
        (np.arange(200) // 8 % 2, np.arange(200) // 8),
        (np.arange(214) % 6, None),
        ((np.arange(300) < 6) * 1, None),
    ],
    ids=["8 sites", "25 patients", "6 classes", "6 positives"],
)
def test_a_near_copy_of_the_target_is_found(y, group):
    random = np.random.default_rng(0)
    data = {"noise": random.normal(size=len(y)), "copy": y + random.normal(0, 0.05, len(y))}
    assert leaks(data, y, group=group) == ["copy"]


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_strong_honest_features_are_not(load):
    assert leaks(*load(return_X_y=True)) == []
