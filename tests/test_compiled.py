import importlib
import shutil
import sys

import numpy as np
import pytest

from heldout.common import compiled

SOURCES = {
    "__init__": "",
    "unrelated": "WIDTH = 80",
    "constants": """
from typing import NamedTuple
import numpy as np
SCALE = 2
OFFSET = 100
TABLE = np.arange(2000)
class Pair(NamedTuple):
    low: int
    high: int
""",
    "helpers": """
from heldout.common.compiled import subroutine
from toy.constants import SCALE
@subroutine
def scaled(x, extra=0):
    return SCALE * x + extra
""",
    "main": """
from heldout.common.compiled import kernel
from toy import constants, unrelated
from toy.constants import TABLE
from toy.helpers import scaled
@kernel
def total(pair):
    return scaled(pair.low) + constants.OFFSET + TABLE[1000]
""",
}


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A package of kernels, whose cache is beside it."""
    folder = tmp_path / "toy"
    folder.mkdir()
    for name, source in SOURCES.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    yield folder
    forget()


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]


def load():
    forget()
    return importlib.import_module("toy.main")


def run(main=None):
    """The kernel's answer, and whether it came from the disk."""
    main = main or load()
    return main.total(main.constants.Pair(3, 5)), bool(main.total.stats.cache_hits)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("helpers", "SCALE * x", "SCALE - x", 1099),
        ("helpers", "extra=0", "extra=7", 1113),
        ("constants", "SCALE = 2", "SCALE = 3", 1109),
        ("constants", "OFFSET = 100", "OFFSET = 200", 1206),
        ("constants", "class Pair", "TABLE[1000] = 0\nclass Pair", 106),
        ("constants", "low: int\n    high: int", "high: int\n    low: int", 1110),
    ],
)
def test_a_change_in_another_file_takes_effect(toy, file, old, new, expected):
    assert run() == (1106, False)
    edit(toy / f"{file}.py", old, new)
    assert run() == (expected, False)
    assert run() == (expected, True)


def test_a_change_that_no_kernel_reaches_compiles_nothing(toy):
    run()
    edit(toy / "unrelated.py", "80", "100")
    edit(toy / "constants.py", "SCALE = 2", "SCALE = 2\nOTHER = 1")
    assert run() == (1106, True)


def test_a_process_that_outlives_an_upgrade_leaves_no_stale_code(toy):
    old = load()
    edit(toy / "helpers.py", "SCALE * x", "SCALE - x")
    assert run(old) == (1106, False)
    assert run() == (1099, False)


@pytest.mark.parametrize("damage", ["emptied", "cut short", "one bit"])
def test_damaged_files_are_made_again(toy, damage):
    run()
    for path in (toy / "__pycache__").iterdir():
        stored = np.fromfile(path, np.uint8)
        middle = len(stored) // 2
        stored[middle] ^= 1
        stored[: {"emptied": 0, "cut short": middle, "one bit": None}[damage]].tofile(path)
    assert run() == (1106, False)
    assert run() == (1106, True)


def test_only_a_kernel_that_is_not_on_disk_needs_compiling(toy):
    def needs_compiling():
        main = load()
        return compiled.needs_compiling(main.total, main.constants.Pair(3, 5))

    assert needs_compiling()
    run()
    assert not needs_compiling()
    edit(toy / "helpers.py", "SCALE * x", "SCALE - x")
    assert needs_compiling()


def test_a_small_loop_is_compiled_only_by_much_work_and_then_loaded(toy, monkeypatch):
    def is_interpreted(size):
        monkeypatch.setattr(compiled, "_interpreted", 0)
        loop = compiled.lazy_kernel(load().first)
        return isinstance(loop(np.ones(size)), np.float64)  # machine code gives a plain float

    edit(toy / "main.py", "@kernel", "def first(values):\n    return values[0]\n@kernel")
    assert [is_interpreted(size) for size in (10, 10**6, 10)] == [True, False, False]


def test_a_kernel_runs_although_it_cannot_be_kept(toy):
    main = load()
    shutil.rmtree(toy / "__pycache__")
    assert run(main) == (1106, False)
