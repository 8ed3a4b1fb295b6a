"""Only the module that the user names is imported from the current folder."""

import importlib.util
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import heldout
from heldout.common.errors import InputError
from heldout.common.importing import import_named

HEART = Path(__file__).parents[2] / "examples" / "heart.csv"
MODULE = """
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def fit(self, X, y):
        from beside_mine import STRENGTH
        self.C = STRENGTH
        return super().fit(X, y)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The user's modules, among files named after what libraries import or try to."""
    (tmp_path / "all_mine.py").write_text(MODULE)
    (tmp_path / "beside_mine.py").write_text("STRENGTH = 0.5")
    for name in ("yaml", "json", "lz4", "psutil", "numpy", "joblib", "dask", "absent_elsewhere"):
        (tmp_path / f"{name}.py").write_text("open(__name__ + '.ran', 'w').close()")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_folder_stays_out_of_reach_of_other_imports(folder):
    found, module = import_named("all_mine:Mine", "--learner")
    assert (found.__name__, module.folder) == ("Mine", str(folder))
    assert import_named("numpy:mean", "--metric")[1] is None
    assert importlib.util.find_spec("absent_elsewhere") is None
    assert importlib.util.find_spec("beside_mine") is None
    assert not list(folder.glob("*.ran"))

    elsewhere = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[1].__name__)"
    command = [sys.executable, "-P", "-c", elsewhere]
    sent = pickle.dumps([module, found])
    assert subprocess.check_output(command, input=sent, cwd=folder.parent).strip() == b"Mine"


def test_a_module_that_exits_or_is_missing_gets_an_error(folder):
    (folder / "a_script.py").write_text("raise SystemExit")
    for path, reason in {"a_script:Mine": "sys.exit", "not_here:Mine": "No module"}.items():
        with pytest.raises(InputError, match=reason):
            import_named(path, "--learner")


def test_workers_import_the_named_module_and_nothing_else(folder):
    learners = ["--learner=all_mine:Mine", "--learner=lightgbm:LGBMClassifier(n_estimators=2)"]
    command = ["compare", HEART, "--target=disease", "--test-size=0.3", "--jobs=2", *learners]
    done = subprocess.run([sys.executable, "-m", "heldout", *command], capture_output=True)
    assert not list(folder.glob("*.ran"))
    assert done.returncode == 0
    assert b"failed on" not in done.stdout


FACTORY = """
from sklearn.tree import DecisionTreeRegressor

def make(depth=1):
    class Local(DecisionTreeRegressor):
        pass
    print("making")
    return Local(max_depth=depth, random_state=0)

def forgetful():
    make()
"""


def test_a_function_may_make_the_learner(folder, capsys):
    (folder / "a_factory.py").write_text(FACTORY)
    x, y = load_diabetes(return_X_y=True)
    learners = {1: "a_factory:make", 3: "a_factory:make(depth=3)"}
    run = heldout.compare(x, y, learners, scheme=KFold(2), interval="none")
    for depth in learners:
        tree = DecisionTreeRegressor(max_depth=depth, random_state=0)
        errors = cross_val_predict(tree, x, y, cv=2) - y
        assert run.estimate("mae", str(depth)).value == pytest.approx(abs(errors).mean())
    assert not capsys.readouterr().out
    for path, reason in {"forgetful": "returned NoneType", "make(size=1)": "'size'"}.items():
        with pytest.raises(InputError, match=reason):
            heldout.compare(x, y, f"a_factory:{path}")
