"""What only a real process shows: its imports, its streams and its signals."""

import json
import os
import signal
from contextlib import suppress

import pytest

SCORE = "score heart_predictions.csv --truth disease --score logistic --score cart"
OWN_LEARNER = "compare heart.csv --target disease --folds 2 --repeats 1 --learner mine:Learner"
LEARNER = """
import os, time
from sklearn.dummy import DummyClassifier

class Learner(DummyClassifier):
    def fit(self, X, y):
        print("from Python")
        os.write(1, b"from compiled code\\n")
        time.sleep({seconds})
        return super().fit(X, y)
"""

SLOW_METRIC = """
import heldout
from heldout.cli import progress

progress._BAR_SECONDS, progress._FRAME_SECONDS = 0, 0.01

def slow(truth, predicted):
    time.sleep(0.05)
    return (truth == predicted).mean()

slow = heldout.metric(slow, better="higher", needs="labels")
"""

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def besides_progress(lines):
    """On a busy machine even a short run takes long enough to report."""
    return (line for line in lines if b" so far)" not in line)


def test_score_imports_no_heavy_library(start):
    process = start(SCORE, python=["-X", "importtime"])
    imported = {
        line.split("|")[-1].strip() for line in process.communicate()[1].decode().split("\n")
    }
    assert (process.returncode, "numpy" in imported) == (0, True)
    assert not imported & {"sklearn", "numba", "matplotlib", "pandas", "scipy.stats"}


def test_json_stays_pure_when_a_learner_prints(start, folder):
    (folder / "mine.py").write_text(LEARNER.format(seconds=0))
    out, err = start(f"{OWN_LEARNER} --json").communicate()
    assert json.loads(out)["n"] == 303
    assert set(besides_progress(err.splitlines())) == {b"from Python", b"from compiled code"}


@posix
def test_ctrl_c_ends_quietly(start, folder):
    (folder / "mine.py").write_text(LEARNER.format(seconds=60))
    process = start(f"{OWN_LEARNER} --out report.html")
    assert next(besides_progress(process.stderr)).startswith(b"from")
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out, b"Traceback" in err) == (130, b"", False)
    assert not (folder / "report.html").exists()


def on_a_terminal(start, words):
    """What a terminal on standard error is sent, and the standard output."""
    screen, terminal = os.openpty()
    process = start(words, stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as reader:  # Linux ends it with EIO
        while chunk := reader.read(4096):
            shown += chunk
    return shown, process.communicate()[0]


@posix
@pytest.mark.parametrize(
    ("words", "stage"), [(OWN_LEARNER, b"Fitting"), (f"{SCORE} --metric mine:slow", b"Estimating")]
)
def test_a_terminal_gets_a_progress_bar_on_long_work(start, folder, words, stage):
    (folder / "mine.py").write_text(LEARNER.format(seconds=0.2) + SLOW_METRIC)
    shown, out = on_a_terminal(start, words)
    assert (stage in shown, stage in out, b"303 rows" in out) == (True, False, True)


def test_a_closed_pipe_costs_neither_the_files_nor_the_status(start, folder):
    process = start(f"{SCORE} --require auc(cart)>0.99 --out table.md")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 3)
    assert (folder / "table.md").exists()


def test_an_ascii_terminal_gets_readable_text(start):
    process = start(SCORE, env={"PYTHONIOENCODING": "ascii"})
    out = process.communicate()[0].decode("ascii")
    assert (process.returncode, "303 rows | disease" in out, "\\" in out) == (0, True, False)


@posix
def test_a_file_on_standard_input_is_not_overwritten(start, folder):
    with (folder / "heart_predictions.csv").open() as file:
        words = "score - --truth disease --score cart --out heart_predictions.csv"
        assert b"overwrite" in start(words, stdin=file).communicate()[1]
