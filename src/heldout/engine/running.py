"""Where tasks run: in this process until workers would pay for their start, or on a cluster."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import joblib

from heldout import compiled
from heldout.engine.fitting import Finished, Job, Task
from heldout.engine.local import Timed, in_turn, on_threads
from heldout.engine.workers import are_waiting, can_be_sent, in_batches, run_on_workers

_START_SECONDS = 2.0  # for a worker to start and import scikit-learn
_WAKE_SECONDS = 0.2  # for workers that an earlier call left waiting
_BATCH_SECONDS = 0.5  # long enough to hide the cost of sending, short enough to lose to Ctrl-C
_SURELY_SLOW_CELLS = 2_000_000
_THREADED_ROWS = 2_000  # on fewer, a fit is mostly Python, which threads cannot share


def run_tasks(
    job: Job,
    tasks: Sequence[Task],
    receive: Callable[[Finished], None],
    *,
    jobs: int | None,
    cluster: Any,
) -> None:
    """Run every task, handing over results as they come. A learner that fails may be cut short."""
    if not tasks:
        return
    # joblib's Dask backend keeps the client that it was given.
    cluster = cluster or getattr(joblib.parallel.get_active_backend()[0], "client", None)
    if cluster is not None:
        from heldout.engine.cluster import run_on_cluster

        run_on_cluster(job, tasks, receive, cluster)
        return
    workers, seconds_each = _worker_count(jobs), _BATCH_SECONDS
    if workers == 1 or job.table.cells <= _SURELY_SLOW_CELLS or not can_be_sent(job):
        start_seconds = _WAKE_SECONDS if jobs and are_waiting(workers) else _START_SECONDS
        tasks, seconds_each = _run_here(job, deque(tasks), receive, workers, start_seconds)
    if tasks:
        batches = in_batches(tasks, workers, round(_BATCH_SECONDS / seconds_each))
        run_on_workers(job, batches, receive, workers)


def _worker_count(jobs: int | None) -> int:
    cores = int(joblib.cpu_count())
    if jobs is None:
        return cores
    return max(1, cores + 1 + jobs) if jobs < 0 else min(jobs, max(cores, os.cpu_count() or 1))


def _run_here(
    job: Job,
    waiting: deque[Task],
    receive: Callable[[Finished], None],
    workers: int,
    start_seconds: float,
) -> tuple[list[Task], float]:
    """Take tasks until the rest are worth sending away. Gives those, and the time of one."""
    # Only the built-ins as they come are known to share no state, such as a random generator.
    shareable = all(learner.is_stock for learner in job.learners.values())
    threads = workers if shareable and job.table.size >= _THREADED_ROWS else 1
    stream = on_threads(job, waiting, threads) if threads > 1 else in_turn(job, waiting)
    left: list[Task] = []
    timings: list[Timed] = []
    seconds_each, compilations = 0.0, compiled.compilations
    with closing(stream):
        for timed in stream:
            receive(timed.finished)
            _drop_failed(waiting, timed.finished)
            timings.append(timed)
            # The first tasks also pay for imports and compiling, so alone they prove little.
            slow = timed.seconds > 5 * _START_SECONDS and compiled.compilations == compilations
            if not (waiting and (slow or len(timings) > threads)):
                continue
            here = min(each.seconds for each in timings[-3:]) / threads
            seconds_each = min(each.computing_seconds for each in timings[-3:])
            away = seconds_each / min(workers, len(waiting) * len(timed.finished))
            if workers > 1 and (here - away) * len(waiting) > start_seconds:
                if can_be_sent(job):
                    left = [waiting.popleft() for _ in range(len(waiting))]
                workers = 1
    return left, max(seconds_each, 1e-6)


def _drop_failed(waiting: deque[Task], finished: Finished) -> None:
    if failed := {name for _, name, fit in finished if fit.error}:
        for _ in range(len(waiting)):
            task = waiting.popleft()
            if left := tuple(name for name in task.learners if name not in failed):
                waiting.append(replace(task, learners=left))
