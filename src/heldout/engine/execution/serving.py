"""Inside a worker process: take requests from the run, and answer each."""

import importlib
import os
import pickle
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, BinaryIO

from heldout.common.compiled import on_compiling
from heldout.engine.execution.isolation import described, isolated
from heldout.engine.execution.shipping import unpack, users_modules
from heldout.engine.fitting import Finished, FitTask, Job

READY = b"heldout worker ready\n"


class Server:
    """A request names one of these methods. Answers are "done", "error" or "compiling"."""

    def __init__(self, answers: BinaryIO) -> None:
        self._answers = answers
        self._job: Job | None = None
        self._config: dict[str, Any] = {}
        self._reports_compiling = False

    def answer(self, kind: str, content: Any) -> None:
        self._answers.write(pickle.dumps((kind, content)))
        self._answers.flush()

    def settle(self, folder: str | None, path: list[str], environment: dict[str, str]) -> None:
        """Become like the run's process, whatever an earlier run left here."""
        for name in users_modules():
            del sys.modules[name]
        if folder is not None:
            os.chdir(folder)
        sys.path[:] = path
        importlib.invalidate_caches()
        os.environ.clear()
        os.environ.update(environment)

    def hold(self, packed: bytes | None, config: dict[str, Any]) -> None:
        self._job, self._config = None if packed is None else unpack(packed), config

    def admit(self, name: str, packed: bytes) -> None:
        assert self._job is not None
        with isolated(self._config):
            self._job = replace(self._job, learners={**self._job.learners, name: unpack(packed)})
        if "numba" in sys.modules and not self._reports_compiling:
            self._report_compiling()

    def run(self, tasks: Sequence[FitTask]) -> Finished:
        assert self._job is not None
        with isolated(self._config):
            return [one for task in tasks for one in self._job.run(task)]

    def _report_compiling(self) -> None:
        """So that `--timeout` does not count work which only a first run has."""
        on_compiling(lambda: self.answer("compiling", 1), lambda: self.answer("compiling", -1))
        self._reports_compiling = True


def serve(requests: int, answers: int) -> None:
    """Takes the descriptors of two pipes, and ends when the first is closed, even during a fit."""
    due: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()

    def listen() -> None:
        try:
            pipe = os.fdopen(requests, "rb")
            while True:
                due.put(pickle.load(pipe))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    if hasattr(os, "register_at_fork"):  # or a learner's child would hide this process's end
        os.register_at_fork(after_in_child=lambda: os.dup2(2, answers))
    server = Server(os.fdopen(answers, "wb"))
    os.write(answers, READY)
    while True:
        server.answer(*_outcome(server, *due.get()))


def _outcome(server: Server, method: str, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        return "done", getattr(server, method)(*arguments)
    except BaseException as error:  # a learner may call sys.exit
        return "error", described(error)
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
