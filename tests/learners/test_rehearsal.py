import subprocess
import sys

import numpy as np
import pytest
from numba import typeof

from heldout.learners import C50Classifier, rehearsal
from heldout.records.options.comparing import Running


@pytest.fixture
def helpers(monkeypatch):
    """As on a fresh install with two cores. The list receives each helper that is started."""
    started, start = [], rehearsal._start_helper
    monkeypatch.setattr(rehearsal, "needs_compiling", lambda *call: True)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(rehearsal, "_start_helper", lambda: started.append(start()) or started[-1])
    return started


def test_a_fit_needs_the_very_kernels_that_are_rehearsed():
    X = np.random.default_rng(0).normal(size=(50, 3))
    C50Classifier().fit(X, X[:, 0] > 0).predict(X)
    for kernel, *arguments in rehearsal.tree_calls():
        assert tuple(map(typeof, arguments)) in kernel.signatures


@pytest.mark.parametrize("learners", ["cart,c50", ["c50(trials=2)", "ripper"], {"mine": "c50"}])
def test_the_helper_ends_with_a_run_that_fails(helpers, learners):
    with pytest.raises(KeyError), rehearsal.compiling_meanwhile(learners, Running()):
        raise KeyError
    assert [helper.poll() is not None for helper in helpers] == [True]


def test_the_helper_does_its_work(helpers):
    with rehearsal.compiling_meanwhile(["c50", "ripper"], Running()):
        pass
    assert [helper.returncode for helper in helpers] == [0]


@pytest.mark.parametrize(("learners", "jobs"), [(["c50"], 1), (["cart", "ripper"], None)])
def test_no_helper_starts_without_a_core_or_a_tree(helpers, learners, jobs):
    with rehearsal.compiling_meanwhile(learners, Running(jobs=jobs)):
        assert not helpers


def test_the_helper_needs_no_scikit_learn():
    program = """
import sys
from heldout.learners.rehearsal import tree_calls
tree_calls()
sys.exit("sklearn" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
