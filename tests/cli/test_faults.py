import json
import os
import re
import time

import pytest

from heldout.cli import progress
from heldout.common.progress import Step, tracked, watched

COMPARE = "compare heart.csv --target disease --folds 2 --repeats 1"


def test_a_named_learner_that_fails_sets_the_status_and_the_rest_is_printed(cli):
    failing = f"{COMPARE} --json --learner logistic --learner knn(n_neighbors=999)"
    ran = cli(failing)
    assert ran.status == 5
    assert "logistic" in {one["model"] for one in json.loads(ran.out)["estimates"]}
    assert "heldout: knn(n_neighbors=999) failed" in ran.err
    assert cli(failing, "--require", "auc(logistic) >= 0.6").status == 5
    assert cli(failing, "--require", "auc(logistic) <= 0.6").status == 3


def test_long_work_off_a_terminal_writes_lines_and_short_work_none(capsys, monkeypatch):
    with progress.shown("Reading", in_logs=True) as tell:
        tell(1, 2)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0.05)
    with progress.shown("Reading", in_logs=True) as tell:
        tell(3, 1100)
        time.sleep(0.5)
    out, err = capsys.readouterr()
    assert not out
    assert re.search(r"^heldout: 3 of 1,100 fits done \(0:00:\d\d so far\)$", err, re.MULTILINE)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_disk_that_fills_under_a_saved_run_is_one_line(start, folder):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (folder / "run.parquet").write_text("old")
    words = "score heart.csv --truth disease --score age --out run.parquet"
    process = start(words, preexec_fn=fill, text=True, env={"PYTHONDONTWRITEBYTECODE": "1"})
    (line,) = process.communicate()[1].splitlines()
    assert re.fullmatch(r"heldout: --out .*run.parquet.*cannot write there.*", line)
    assert (process.returncode, (folder / "run.parquet").read_text()) == (2, "old")


def test_short_work_writes_nothing_to_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr(progress, "_BAR_SECONDS", 600)
    with progress.shown("Reading") as tell:
        tell(1, 2)
        time.sleep(0.3)
    assert capsys.readouterr() == ("", "")


def test_an_inner_loop_shares_the_step_of_the_outer():
    with watched() as watch:
        steps = [watch.step for _ in tracked("ab", "Outer") for _ in tracked("cd", "Inner")]
        assert steps == [Step("Outer", start, 0.25) for start in (0, 0.25, 0.5, 0.75)]
        assert watch.step is None
