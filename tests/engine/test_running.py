import json
import os
import signal as signals
import socket
import subprocess
import sys
import threading
import time
import warnings
from contextlib import ExitStack

import joblib
import psutil
import pytest
from engine.made import Logged, dataset, errors, logged, scores, signal
from reference import ROOT

from heldout.engine import cluster, resample, running
from heldout.engine.fitting import Job
from heldout.errors import InputError
from heldout.schemes import KFold

DATA = dataset(*signal())
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "tests")}
two_cores = pytest.mark.skipif(os.cpu_count() < 2, reason="workers need two cores")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_small_job_starts_no_worker(tmp_path):
    log, reported = tmp_path / "log", []
    resample(DATA, Logged(str(log)), KFold(3), jobs=2, progress=lambda *now: reported.append(now))
    assert set(logged(log)) == {os.getpid()}
    assert (reported[0], reported[-1]) == ((0, 8), (8, 8))


@two_cores
def test_workers_give_the_same_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_START_SECONDS", 0)
    monkeypatch.setattr(running, "_WAKE_SECONDS", 0)
    log = tmp_path / "log"
    learners = [Logged(str(log)), "knn", "forest(n_estimators=3)", "knn(n_neighbors=999)"]
    shared, alone = (resample(DATA, learners, KFold(5, 2), jobs=jobs) for jobs in (2, 1))
    assert set(logged(log)) - {os.getpid()}
    assert (scores(shared), shared.findings) == (scores(alone), alone.findings)


@two_cores
@pytest.mark.parametrize("start_seconds", [1e9, -1e9], ids=["throughout", "and then workers"])
def test_threads_give_the_same_numbers(monkeypatch, start_seconds):
    monkeypatch.setattr(running, "_START_SECONDS", start_seconds)
    monkeypatch.setattr(running, "_WAKE_SECONDS", start_seconds)
    data, filters, counts = dataset(*signal(2500)), list(warnings.filters), []
    before = threading.active_count()

    def count_threads(done, total):
        counts.append(threading.active_count())

    shared = resample(data, None, KFold(7), jobs=2, progress=count_threads)
    alone = resample(data, None, KFold(7), jobs=1)
    assert counts[1] >= before + 2
    assert warnings.filters == filters
    assert (scores(shared), shared.findings) == (scores(alone), alone.findings)
    assert [card.text for card in shared.models] == [card.text for card in alone.models]


@two_cores
def test_an_error_on_a_thread_reaches_the_caller(monkeypatch):
    def run_out_of_memory(job, task):
        raise MemoryError

    monkeypatch.setattr(Job, "run", run_out_of_memory)
    with pytest.raises(MemoryError):
        resample(dataset(*signal(2500)), "cart", KFold(3), jobs=2)


INTERRUPTED = """
import sys
from engine.made import Logged, dataset, signal
from heldout.engine import resample, running
running._SURELY_SLOW_CELLS = 0
try:
    resample(dataset(*signal()), Logged(sys.argv[1], seconds=600), jobs=2)
except KeyboardInterrupt:
    sys.exit(130)
"""


@two_cores
@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
def test_ctrl_c_ends_the_run_and_its_workers(tmp_path):
    log = tmp_path / "log"
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED, log],
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signals.signal(signals.SIGINT, signals.default_int_handler),
    ) as run:
        try:
            wait_until(lambda: len(logged(log)) == 2)
            os.killpg(run.pid, signals.SIGINT)
            assert (run.communicate(timeout=60)[1], run.returncode) == (b"", 130)
        finally:
            run.kill()
    assert not any(map(psutil.pid_exists, logged(log)))


def test_a_cluster_that_loses_a_worker_gives_the_same_numbers(tmp_path):
    distributed = pytest.importorskip("distributed")
    contact, log = tmp_path / "scheduler.json", tmp_path / "log"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", contact]
    common += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *common]
            process = subprocess.Popen(
                command, env=ENVIRONMENT, cwd=tmp_path, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "2") for _ in range(2)]
        client = stack.enter_context(distributed.Client(scheduler_file=str(contact), timeout=120))
        client.wait_for_workers(2, timeout=120)
        address, ended = json.loads(contact.read_text())["address"], []

        def end_a_worker(done, total):
            if not ended and workers[0].pid in logged(log):
                workers[0].kill()
                ended.append(total - done)

        slow = {"it": Logged(str(log), seconds=0.1), "cart": "cart"}
        remote = resample(DATA, slow, KFold(10, 3), cluster=address, progress=end_a_worker)
        assert ended[0] > 0
        assert set(logged(log)) == {worker.pid for worker in workers}

        quick = {"it": Logged(str(log)), "cart": "cart"}
        log.unlink()
        with joblib.parallel_config(backend="dask"):
            through_joblib = resample(DATA, quick, KFold(10, 3))
        assert set(logged(log)) == {workers[1].pid}
    local = resample(DATA, quick, KFold(10, 3), jobs=1)
    assert not errors(local)
    assert scores(remote) == scores(through_joblib) == scores(local)


def test_an_address_with_no_scheduler_is_one_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
            resample(DATA, "cart", cluster=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
