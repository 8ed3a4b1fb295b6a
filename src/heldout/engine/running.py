"""Where tasks run: in this process until workers would pay for their start, or on a cluster."""

import multiprocessing
import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import joblib

from heldout import compiled
from heldout.engine.fitting import Job, Results, Task, run_batch
from heldout.engine.isolation import isolated

_START_SECONDS = 2.0  # for a worker to start and import scikit-learn
_WAKE_SECONDS = 0.2  # for workers that an earlier call left waiting
_BATCH_SECONDS = 0.5  # long enough to hide the cost of sending, short enough to lose to Ctrl-C
_SURELY_SLOW_CELLS = 2_000_000


def run_tasks(
    job: Job,
    tasks: Sequence[Task],
    receive: Callable[[Results], None],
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
    workers = _worker_count(jobs)
    waiting = deque(tasks)
    start_seconds = _WAKE_SECONDS if jobs and _are_waiting(workers) else _START_SECONDS
    seconds_each = _run_here(job, waiting, receive, workers, start_seconds)
    if waiting:
        _run_on_workers(job, waiting, receive, workers, seconds_each)


def _worker_count(jobs: int | None) -> int:
    cores = int(joblib.cpu_count())
    if jobs is None:
        return cores
    return max(1, cores + 1 + jobs) if jobs < 0 else min(jobs, max(cores, os.cpu_count() or 1))


def _are_waiting(workers: int) -> bool:
    """joblib keeps its workers for some minutes, and reuses them if their number is the same."""
    children = multiprocessing.active_children()
    return sum(child.name.startswith("LokyProcess") for child in children) == workers


def _run_here(
    job: Job,
    waiting: deque[Task],
    receive: Callable[[Results], None],
    workers: int,
    start_seconds: float,
) -> float:
    """Take tasks until the rest are worth sending away, and return the time that one takes."""
    cells = job.table.numbers.size + job.table.size * len(job.table.categories)
    if workers > 1 and cells > _SURELY_SLOW_CELLS and _can_be_sent(job):
        return _BATCH_SECONDS
    durations: list[float] = []
    with isolated():
        while waiting:
            started, compilations = time.perf_counter(), compiled.compilations
            results = job.run(waiting.popleft())
            durations.append(time.perf_counter() - started)
            receive(results)
            _drop_failed(waiting, results)
            # The first task also pays for imports and compiling, so alone it proves little.
            slow = durations[0] > 5 * _START_SECONDS and compiled.compilations == compilations
            known = len(durations) > 1 or slow
            each = min(durations[-3:])
            busy = max(1, min(workers, len(waiting) * len(results)))
            if known and each * len(waiting) * (1 - 1 / busy) > start_seconds:
                if _can_be_sent(job):
                    return each
                workers = 1
    return 0.0


def _drop_failed(waiting: deque[Task], results: Results) -> None:
    if failed := {name for _, name, fit in results if fit.error}:
        for _ in range(len(waiting)):
            task = waiting.popleft()
            if left := tuple(name for name in task.learners if name not in failed):
                waiting.append(replace(task, learners=left))


def _can_be_sent(job: Job) -> bool:
    try:
        pickle.dumps(joblib.wrap_non_picklable_objects(dict(job.learners)))
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True


def _run_on_workers(
    job: Job,
    waiting: Sequence[Task],
    receive: Callable[[Results], None],
    workers: int,
    seconds_each: float,
) -> None:
    batches = in_batches(waiting, workers, round(_BATCH_SECONDS / seconds_each))
    parallel = joblib.Parallel(
        min(workers, len(batches)),
        backend=joblib.parallel.LokyBackend(inner_max_num_threads=1),
        batch_size=1,
        return_as="generator_unordered",
    )
    with closing(parallel(joblib.delayed(run_batch)(job, batch) for batch in batches)) as finished:
        for results in finished:
            receive(results)


def in_batches(tasks: Sequence[Task], workers: int, most: int) -> list[list[Task]]:
    """Tasks in groups of at most `most`, or taken apart by learner when there are few."""
    if len(tasks) < 2 * workers:
        return [[replace(task, learners=(name,))] for task in tasks for name in task.learners]
    listed, size = list(tasks), max(1, min(most, len(tasks) // (4 * workers)))
    return [listed[start : start + size] for start in range(0, len(listed), size)]
