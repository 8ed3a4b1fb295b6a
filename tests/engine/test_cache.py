import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from engine.made import dataset, errors, scores, signal
from reading import codes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures
from sklearn.svm import SVC

from heldout.common.errors import InputError
from heldout.engine import resample
from heldout.engine.execution import cache
from heldout.engine.execution.fingerprint import (
    UntrackableError,
    fingerprint,
    frame_content,
    settings_fingerprint,
)
from heldout.engine.fitting import Fit
from heldout.records.predictions import Output
from heldout.schemes import KFold

X, Y = signal(60)
DATA = dataset(X, Y)


def found_at_once(*arguments, **options):
    """A run, and how many of its fits were in the cache."""
    reports = []
    run = resample(*arguments, **options, progress=lambda done, total: reports.append(done))
    return run, reports[0]


def test_a_second_run_fits_only_what_is_missing(tmp_path):
    learners = ["cart", "c50", SVC()]
    first, before = found_at_once(DATA, learners, KFold(3), cache=tmp_path)
    second, after = found_at_once(dataset(X.copy(), Y), learners, KFold(3), cache=tmp_path)
    assert (before, after) == (0, 16)
    assert (scores(first), first.models) == (scores(second), second.models)
    assert second.test.outputs["SVC"].labels.tolist() == first.test.outputs["SVC"].labels.tolist()
    assert found_at_once(DATA, [*learners, "knn"], KFold(3, 2), cache=tmp_path)[1] == 16
    with sklearn.config_context(transform_output="pandas"):
        assert found_at_once(DATA, learners, KFold(3), cache=tmp_path)[1] == 0


def test_an_interrupted_run_keeps_its_finished_fits(tmp_path):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        resample(DATA, "cart", KFold(5), jobs=1, cache=tmp_path, progress=interrupt)
    assert found_at_once(DATA, "cart", KFold(5), cache=tmp_path)[1] == 4


def shifted(degree):
    return make_pipeline(PolynomialFeatures(degree), LogisticRegression())


def test_no_change_of_data_or_settings_hits_a_stale_entry(tmp_path):
    nudged, fold = X.copy(), np.arange(60) % 2
    nudged[7, 0] += 1
    plain = dataset(X, Y, fold=fold)
    variants = [
        (plain, "logistic", {}),
        (plain, "logistic(C=0.01)", {}),
        (plain, "logistic", {"tune": True}),
        (dataset(nudged, Y, fold=fold), "logistic", {}),
        (dataset(X, np.roll(Y, 1), fold=fold), "logistic", {}),
        (dataset(X, Y, fold=fold, positive=0), "logistic", {}),
        (dataset(X, Y, fold=fold, weight=np.arange(1.0, 61)), "logistic", {}),
        (dataset(X, Y, fold=np.arange(60) // 30), "logistic", {}),
        (plain, "forest(n_estimators=2)", {}),
        (plain, "forest(n_estimators=2)", {"seed": 1}),
        (plain, shifted(1), {}),
        (plain, shifted(2), {}),
        (replace(plain, original=pd.DataFrame(X / 2)), shifted(2), {}),
        (replace(plain, original=pd.DataFrame(nudged / 2)), shifted(2), {}),
    ]
    for data, learner, options in variants:
        cached = resample(data, {"it": learner}, cache=tmp_path, **options)
        assert "not_cached" not in codes(cached)
        assert scores(cached) == scores(resample(data, {"it": learner}, **options))


class ReadsTheEnvironment(DummyRegressor):
    def predict(self, X):
        return np.full(len(X), float(os.environ["LEVEL"]))


def test_the_users_own_code_is_fitted_again_with_a_note(tmp_path, monkeypatch):
    for level in (1, 2):
        monkeypatch.setenv("LEVEL", str(level))
        run = resample(dataset(X, X[:, 0]), {"it": ReadsTheEnvironment()}, KFold(2), cache=tmp_path)
        assert not errors(run)
        assert set(scores(run)["it"]) == {level}
        (note,) = (one.message for one in run.findings if one.code == "not_cached")
        assert note.startswith("it is not cached")
        assert "ReadsTheEnvironment" in note


@pytest.mark.parametrize(
    "settings",
    [{"func": lambda X: X}, {"func": shifted}, {"func": os.getenv}, {"kw_args": {"a": __file__}}],
    ids=["a lambda", "a function", "the environment", "a file"],
)
def test_what_a_librarys_estimator_holds_counts_too(settings):
    assert settings_fingerprint(make_pipeline(FunctionTransformer(np.log1p)))
    with pytest.raises(UntrackableError):
        settings_fingerprint(make_pipeline(FunctionTransformer(**settings)))


def test_frames_differ_by_the_order_of_many_categories():
    levels = [f"level {at}" for at in range(500)]
    swapped = [*levels[:250], levels[251], levels[250], *levels[252:]]
    frames = [pd.DataFrame({"a": pd.Categorical(levels, one)}) for one in (levels, levels, swapped)]
    first, same, other = (fingerprint(frame_content(frame)) for frame in frames)
    assert first == same != other


def test_no_flipped_bit_and_no_other_entry_passes_for_an_entry(tmp_path):
    entry = tmp_path / "entry.fit"
    cache._write(entry, Fit({"test": Output(np.array([0.25]), np.array([1]), True)}))
    assert cache._read(entry).outputs["test"].scores.tolist() == [0.25]
    whole = entry.read_bytes()
    (tmp_path / "other.fit").write_bytes(whole)
    assert cache._read(tmp_path / "other.fit") is None
    for at, byte in enumerate(whole):
        entry.write_bytes(whole[:at] + bytes([byte ^ 1 << at % 8]) + whole[at + 1 :])
        assert cache._read(entry) is None


def test_damaged_entries_are_made_again(tmp_path):
    first = resample(DATA, "cart", KFold(3), cache=tmp_path)
    for index, entry in enumerate(tmp_path.iterdir()):
        entry.write_bytes(entry.read_bytes()[: 100 * index])
    assert scores(resample(DATA, "cart", KFold(3), cache=tmp_path)) == scores(first)


def test_a_file_is_no_cache(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--cache"):
        resample(DATA, "cart", cache=tmp_path / "file")
