"""Running tasks in this process: in turn, or on threads."""

import threading
import time
from collections import deque
from collections.abc import Generator
from dataclasses import replace
from queue import SimpleQueue
from typing import NamedTuple

from heldout.engine.fitting import Finished, Job, Task
from heldout.engine.isolation import isolated


class Timed(NamedTuple):
    """A task's fits. On a thread, the time that it did not compute it spent waiting for others."""

    finished: Finished
    seconds: float
    computing_seconds: float


def in_turn(job: Job, waiting: deque[Task]) -> Generator[Timed, None, None]:
    """A task is taken only when it is due, so the caller may change `waiting` meanwhile."""
    with isolated():
        while waiting:
            timed = _timed(job, waiting.popleft())
            yield timed._replace(computing_seconds=timed.seconds)


def on_threads(job: Job, waiting: deque[Task], threads: int) -> Generator[Timed, None, None]:
    """As `in_turn`. The threads are daemons, so that Ctrl-C need not wait for their fits."""
    due: SimpleQueue[Task | None] = SimpleQueue()
    done: SimpleQueue[Timed | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            with isolated():
                for task in iter(due.get, None):
                    done.put(_timed(job, task))
        except BaseException as error:
            done.put(error)

    crew = [threading.Thread(target=work, daemon=True) for _ in range(threads)]
    running = 0
    try:
        for thread in crew:
            thread.start()
        while waiting or running:
            while waiting and running < threads:
                due.put(_next_piece(waiting, threads))
                running += 1
            if isinstance(timed := done.get(), BaseException):
                raise timed
            running -= 1
            yield timed
    finally:
        for _ in crew:
            due.put(None)
    for thread in crew:
        thread.join()  # the last one out restores the user's warning filters and BLAS threads


def _next_piece(waiting: deque[Task], threads: int) -> Task:
    """The last tasks go a learner at a time, so that the threads end together."""
    task = waiting.popleft()
    if len(waiting) >= threads - 1 or len(task.learners) == 1:
        return task
    waiting.appendleft(replace(task, learners=task.learners[:-1]))
    return replace(task, learners=task.learners[-1:])


def _timed(job: Job, task: Task) -> Timed:
    started, computing = time.perf_counter(), time.thread_time()
    finished = job.run(task)
    return Timed(finished, time.perf_counter() - started, time.thread_time() - computing)
