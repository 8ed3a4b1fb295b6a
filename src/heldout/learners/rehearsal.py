"""Compiling C5.0 and RIPPER on two cores, by running them on a few made-up rows.

Growing a C5.0 tree is half of the work. Another process compiles that and leaves it on disk, while
this one imports scikit-learn and compiles the rest. So the imports that load it or Numba are local.
"""

import json
import math
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import joblib
import numpy as np

from heldout.common.compiled import announce, needs_compiling
from heldout.records.options.comparing import Running

# It ends as soon as its input closes, and so never outlives the run.
_HELPER = """
import gc, json, os, sys, threading
gc.disable()
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
sys.path[:] = json.loads(sys.argv.pop())
from heldout.learners.rehearsal import growing_call
grow, *arguments = growing_call()
grow(*arguments)
os._exit(0)
"""


@contextmanager
def compiling_meanwhile(learners: object, running: Running) -> Iterator[None]:
    """Start to compile the built-ins among the learners, and finish on leaving.

    It only saves time: a fit compiles whatever it misses.
    """
    builtins = _words(learners)
    has_spare_core = running.jobs != 1 and running.cluster is None and joblib.cpu_count() > 1
    with ExitStack() as stack:
        helper = None
        if "c50" in builtins and has_spare_core and needs_compiling(*growing_call()):
            with suppress(OSError):
                helper = stack.enter_context(_start_helper())
                stack.callback(helper.kill)
        yield
        if helper:
            announce()
            _rehearse_pruning()
            if "ripper" in builtins:
                _rehearse_ripper()
            helper.wait()


def growing_call() -> tuple[Any, ...]:
    """C5.0's growing kernel, and arguments of the types that a fit gives it."""
    from heldout.learners.c50.cases import Cases
    from heldout.learners.c50.growing import grow

    zero, weights, keys = np.zeros(1, np.int64), np.ones(1), np.zeros((1, 1), np.int64)
    root = Cases(1, zero, zero, weights, keys)
    return grow, np.zeros((1, 1)), zero, root, weights, 1, 2.0, 0.0, keys


def _words(learners: object) -> set[str]:
    """Those of the learners that are given as text, such as `c50(trials=10),ripper`."""
    given = list(learners.values()) if isinstance(learners, Mapping) else learners
    listed = given if isinstance(given, list | tuple) else [given]
    return {word for one in listed if isinstance(one, str) for word in re.findall(r"\w+", one)}


def _start_helper() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _HELPER, json.dumps(list(map(str, sys.path)))],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _rehearse_pruning() -> None:
    from heldout.learners.c50.nodes import NODE, PIECE, ROUTE
    from heldout.learners.c50.tree import TreeLearner
    from heldout.learners.native import Training

    zero, values, weights = np.zeros(1, np.int64), np.zeros((1, 1)), np.ones(1)
    learner = TreeLearner(Training(values, zero, zero, weights, 1), 2.0, 0.25, global_pruning=True)
    leaf = np.zeros(1, NODE), np.zeros(0, ROUTE), np.array([(0, 0, 1.0)], PIECE)
    learner.pruned(*leaf, weights, math.inf).probabilities(values)


def _rehearse_ripper() -> None:
    from heldout.learners import RipperClassifier

    doses = np.arange(40)
    RipperClassifier().fit(doses[:, None], doses >= 30)
