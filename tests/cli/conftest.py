import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from reference import ROOT

from heldout.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Work in a folder that holds the example files."""
    for example in (ROOT / "examples").glob("*.csv"):
        shutil.copy(example, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(words, *more):
        with pytest.raises(SystemExit) as ending:
            main([*words.split(), *map(str, more)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run


@pytest.fixture
def start():
    """Start the command line as a process of its own."""
    started = []

    def run(words, *, python=(), env=None, **streams):
        command = [sys.executable, *python, "-m", "heldout", *words.split()]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        started.append(subprocess.Popen(command, env=os.environ | (env or {}), **streams))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()
