"""`by` takes several columns, and gives for each what it would alone."""

import numpy as np
import pytest

import heldout

RANDOM = np.random.default_rng(0)
Y, WARD, SHIFT = RANDOM.integers(0, 2, (3, 600))
DATA = {"y": Y, "x": 3 * Y * WARD + RANDOM.normal(size=600), "ward": WARD, "shift": SHIFT}


def score(by, **options):
    return heldout.score(DATA, "y", "x", by=by, **options)


def bootstrap(by):
    return heldout.compare(DATA, "y", "logistic", scheme="bootstrap", repeats=10, by=by)


@pytest.mark.parametrize(("make", "model"), [(score, "x"), (bootstrap, "logistic")])
def test_each_column_gives_what_it_would_alone(make, model, tmp_path):
    both = make(["ward", "shift"])
    assert list(both.results.segments) == ["ward=0", "ward=1", "shift=0", "shift=1"]
    both.save(tmp_path / "run.parquet")
    again = heldout.score(tmp_path / "run.parquet")
    for column in ("ward", "shift"):
        alone = make(column).estimate("auc", model, segment=1)
        for run in (both, again):
            found = run.estimate("auc", model, segment=f"{column}=1")
            assert (found.value, found.low) == (alone.value, alone.low)


def test_a_second_column_cannot_hide_a_failing_gate():
    with pytest.raises(heldout.RequirementError, match=r"refuted: auc >= 0\.62 where ward=0"):
        score("ward,shift").require("auc >= 0.62")


def test_a_segment_without_validation_rows_has_no_differences():
    data = {"y": Y, "x": DATA["x"], "site": np.arange(600) % 150}
    run = heldout.compare(data, "y", "logistic", scheme="train-validate-test", by="site")
    validated = {each.segment for each in run.results.validation}
    absent = next(name for name in run.results.segments if name not in validated)
    with pytest.raises(heldout.InputError, match="validation rows"):
        run.difference("auc", "logistic", "baseline", segment=absent)
