import importlib
import sys
from dataclasses import replace
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from engine.made import Logged, Spy, dataset, logged, scores, signal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from heldout.engine import resample
from heldout.engine.fingerprint import fingerprint
from heldout.errors import InputError
from heldout.schemes import KFold

X, Y = signal(60)
DATA = dataset(X, Y)


def test_a_second_run_fits_only_what_is_missing(tmp_path):
    log, cache = tmp_path / "log", tmp_path / "cache"
    learners = [Logged(str(log)), "cart", "c50", SVC()]
    first = resample(DATA, learners, KFold(3), cache=cache)
    second = resample(dataset(X.copy(), Y), learners, KFold(3), cache=cache)
    assert len(logged(log)) == 4
    assert (scores(first), first.models) == (scores(second), second.models)
    assert second.test.outputs["SVC"].labels.tolist() == first.test.outputs["SVC"].labels.tolist()
    resample(DATA, [*learners, "knn"], KFold(3, 2), cache=cache)
    assert len(logged(log)) == 7


def test_an_interrupted_run_keeps_its_finished_fits(tmp_path):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    log = tmp_path / "log"
    with pytest.raises(KeyboardInterrupt):
        resample(DATA, Logged(str(log)), KFold(5), cache=tmp_path, progress=interrupt)
    resample(DATA, Logged(str(log)), KFold(5), cache=tmp_path)
    assert len(logged(log)) == 6


def shifted(amount):
    return make_pipeline(FunctionTransformer(lambda X: X**2 + amount * X), LogisticRegression())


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
        assert scores(cached) == scores(resample(data, {"it": learner}, **options))


def test_editing_a_learners_code_makes_new_entries(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    source = (
        "LEVEL = {}\n"
        "class Model:\n"
        "    def fit(self, X, y): return self\n"
        "    def predict(self, X): return [LEVEL * {}] * len(X)\n"
    )
    for level, factor in [(1, 1), (2, 1), (2, 3)]:
        (tmp_path / "edited.py").write_text(source.format(level, factor))
        sys.modules.pop("edited", None)
        importlib.invalidate_caches()
        run = resample(dataset(X, X[:, 0]), "edited:Model", KFold(2), cache=tmp_path / "cache")
        assert set(scores(run)["edited:Model"]) == {level * factor}


def test_a_learner_that_keeps_notes_on_its_class_is_cached_all_the_same(tmp_path):
    Spy.seen.clear()
    for _ in range(3):
        resample(DATA, Spy(), KFold(2), cache=tmp_path)
    assert len(Spy.seen) == 3


def test_damaged_entries_are_made_again(tmp_path):
    first = resample(DATA, "cart", KFold(3), cache=tmp_path)
    for index, entry in enumerate(tmp_path.iterdir()):
        entry.write_bytes(entry.read_bytes()[: 100 * index])
    assert scores(resample(DATA, "cart", KFold(3), cache=tmp_path)) == scores(first)


def test_a_file_is_no_cache(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--cache"):
        resample(DATA, "cart", cache=tmp_path / "file")


@pytest.mark.parametrize(
    "source",
    [
        "import functools\n@functools.cache\ndef helper(): return {}\ndef used(): return helper()",
        "def helper(): return helper.power\nhelper.power = {}\ndef used(): return helper()",
        "import folder.part\nfolder.part.POWER = {}\ndef used(): return folder.part.POWER",
    ],
    ids=["a memoised function", "a function's attribute", "a folder with no __init__.py"],
)
def test_a_change_behind_a_function_changes_the_digest(source, tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "part.py").touch()
    monkeypatch.syspath_prepend(tmp_path)

    def digest(power):
        module = ModuleType("mine")
        module.__file__ = str(tmp_path / "mine.py")
        monkeypatch.setitem(sys.modules, "mine", module)
        exec(source.format(power), vars(module))
        return fingerprint(module.used)

    assert digest(1) == digest(1) != digest(2)
