"""No learner can take a run down, and a worker fits what the user's process would."""

import importlib
import os
import sys
import threading

import pytest
from engine.faulty import Faulty, Logged, logged
from engine.made import dataset, errors, scores, signal
from reading import codes
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import heldout
from heldout.engine import resample
from heldout.schemes import KFold

X, Y = signal(60)
DATA = dataset(X, Y)


@pytest.mark.skipif(os.name != "posix", reason="names signals")
@pytest.mark.parametrize(
    ("jobs", "faults"),
    [
        (1, {"segfault": "crashed (SIGSEGV", "exit": "called sys.exit(0)"}),
        (2, {"kill": "lack of memory", "hard exit": "status 7"}),
    ],
)
def test_a_learner_that_ends_its_process_fails_alone(tmp_path, jobs, faults):
    sound = {"own": Logged(str(tmp_path / "log")), "cart": "cart"}
    run = resample(DATA, {**{one: Faulty(one) for one in faults}, **sound}, KFold(2), jobs=jobs)
    assert errors(run).keys() == faults.keys()
    assert all(cause in errors(run)[fault] for fault, cause in faults.items())
    assert scores(run) == scores(resample(DATA, sound, KFold(2), jobs=1))


def test_timeout_bounds_each_fit_and_not_their_sum(tmp_path):
    stuck, slow = tmp_path / "stuck", tmp_path / "slow"
    learners = {"stuck": Logged(str(stuck), 600), "slow": Logged(str(slow), 0.3), "cart": "cart"}
    text = dataset(X, ["ab"[one] for one in Y])
    run = resample(text, learners, KFold(7), jobs=1, timeout=2)
    assert errors(run) == {"stuck": "a fit took longer than --timeout 2 allows"}
    assert (len(logged(stuck)), len(logged(slow))) == (1, 8)


def test_timeout_stops_a_built_in():
    run = resample(DATA, "forest(n_estimators=1000000)", KFold(2), jobs=1, timeout=0.2)
    assert "--timeout 0.2" in errors(run)["forest(n_estimators=1000000)"]


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "soon", True])
def test_a_timeout_is_a_positive_number(timeout):
    with pytest.raises(heldout.InputError, match="--timeout"):
        heldout.compare(X, Y, "cart", timeout=timeout)


OWN = """
import pickle
LEVEL = 1
class Model:
    def fit(self, X, y):
        self.copy = pickle.dumps(self)
        return self
    def predict(self, X):
        from own_helper import FACTOR
        return [LEVEL * FACTOR] * len(X)
"""


def test_a_worker_sees_the_users_modules_as_they_now_are(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_model.py").write_text(OWN)
    module = importlib.import_module("own_model")
    for module.LEVEL, factor in [(2, 1), (3, 10)]:
        (tmp_path / "own_helper.py").write_text(f"FACTOR = {factor}")
        run = resample(dataset(X, X[:, 0]), module.Model(), KFold(2), jobs=1)
        assert not errors(run)
        assert set(scores(run)["Model"]) == {module.LEVEL * factor}
    del sys.modules["own_model"]


def test_a_learner_that_cannot_be_sent_is_fitted_here_with_a_note():
    lock = threading.Lock()

    class Locking(DummyClassifier):
        def fit(self, X, y):
            with lock:
                return super().fit(X, y)

    run = resample(DATA, Locking(), KFold(2))
    assert not errors(run)
    assert "learner_unguarded" in codes(run)
    assert "cannot be sent" in errors(resample(DATA, Locking(), KFold(2), timeout=9))["Locking"]


@pytest.mark.parametrize(("alpha", "blamed"), [(1, True), (-1, False)])
def test_gaps_are_blamed_only_where_they_are_the_cause(alpha, blamed):
    gappy = X.copy()
    gappy[::7, 0] = float("nan")
    run = resample(dataset(gappy, Y), make_pipeline(RidgeClassifier(alpha)), KFold(2), jobs=1)
    (failure,) = [one.message for one in run.findings if one.code == "learner_failed"]
    assert ("text and gaps" in failure) == blamed
