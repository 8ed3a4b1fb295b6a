"""Compiling C5.0 and RIPPER on two cores, before the first fit needs them.

Growing a tree is half of the work. A helper process compiles that and leaves it on disk, while this
one imports scikit-learn and compiles the rest. So imports of scikit-learn and Numba are local here.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import joblib
import numpy as np

from heldout.common.compiled import announce, compile_for, needs_compiling
from heldout.records.options.comparing import Running

# It ends as soon as its input closes, and so never outlives the run.
_HELPER = """
import gc, json, os, sys, threading
gc.disable()
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
sys.path[:] = json.loads(sys.argv.pop())
from heldout.learners.rehearsal import compile_for, tree_calls
compile_for(*tree_calls()[0])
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
        if "c50" in builtins and has_spare_core and needs_compiling(*tree_calls()[0]):
            with suppress(OSError):
                helper = stack.enter_context(_start_helper())
                stack.callback(helper.kill)
        yield
        if helper:
            announce()
            for call in tree_calls()[1:]:
                compile_for(*call)
            if "ripper" in builtins:
                _rehearse_ripper()
            helper.wait()


def tree_calls() -> list[tuple[Any, ...]]:
    """C5.0's kernels, the slowest to compile first, with arguments of a fit's types."""
    from heldout.learners.c50 import cases, growing, nodes, pruning, thinning

    ints, floats = np.empty(0, np.int64), np.empty(0)
    int_table, table = np.empty((0, 0), np.int64), np.empty((0, 0))
    tree, pieces = (np.empty(0, nodes.NODE), np.empty(0, nodes.ROUTE)), np.empty(0, nodes.PIECE)
    root = cases.Cases(0, ints, ints, floats, int_table)
    return [
        (growing.grow, table, ints, root, floats, 0, 0.0, 0.0, int_table),
        (pruning.prune_locally, *tree, pieces, table, ints, table, 0.0, 0.0),
        (thinning.prune_globally, tree[0], floats, 0.0, 0.0, 0.0, 0.0),
        (nodes.count_classes, *tree, table, ints, floats, table),
        (nodes.mix_leaves, *tree, table, table, table),
        (cases.add_ranks, int_table, table),
    ]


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


def _rehearse_ripper() -> None:
    from heldout.learners import RipperClassifier

    doses = np.arange(40)
    RipperClassifier().fit(doses[:, None], doses >= 30)
