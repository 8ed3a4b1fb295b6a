"""`--cache`: finished fits on disk, one file each, named by all that they depend on."""

import json
import os
import pickle
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import sklearn

from heldout.engine.fingerprint import fingerprint, frame_content, own_code
from heldout.engine.fitting import Finished, Fit, Job, Task
from heldout.errors import InputError
from heldout.predictions import Output

_ARRAYS = ("scores", "labels")


class Cache:
    """Holds predictions and text, never code or pickles. Failures are not kept."""

    def __init__(self, folder: str | os.PathLike[str], job: Job, tasks: Sequence[Task]) -> None:
        self._folder = Path(folder).expanduser()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise self._unwritable(error) from None
        self._tasks = tasks
        versions = [own_code(), np.__version__, scipy.__version__, sklearn.__version__]
        arrays = replace(job.table, features=None, original=None)
        self._job = job
        self._shared = fingerprint([versions, arrays, job.seed, job.in_order])
        self._frames = {
            form: fingerprint(frame_content(getattr(job.table, form)))
            for form in ("features", "original")
        }
        self._learner_keys = {name: self._resolved(self._key(name)) for name in job.learners}
        self._task_keys = {
            task.index: fingerprint([replace(task.split, repeat=0), task.on_training, task.final])
            for task in tasks
        }

    def look_up(self) -> tuple[Finished, list[Task]]:
        """The fits at hand, and the tasks still to do."""
        found, missing = [], []
        for task in self._tasks:
            fits = {name: self._read(self._path(task.index, name)) for name in task.learners}
            found += [(task.index, name, fit) for name, fit in fits.items() if fit]
            if due := tuple(name for name, fit in fits.items() if fit is None):
                missing.append(replace(task, learners=due))
        return found, missing

    def keep(self, finished: Finished) -> Finished:
        for index, name, fit in finished:
            path = self._path(index, name)
            if path and fit.error is None:
                try:
                    _write(path, fit)
                except OSError as error:
                    raise self._unwritable(error) from None
        return finished

    def unkept(self) -> list[str]:
        """The learners that cannot be cached."""
        return [name for name, key in self._learner_keys.items() if key is None]

    def close(self) -> None:
        """Find the fits again if fitting itself moved the key, as a counter on the class does."""
        for name, before in self._learner_keys.items():
            after = self._key(name)
            if before and after and after != before:
                with suppress(OSError):
                    (self._folder / f"{after}.alias").write_text(before, encoding="ascii")

    def _key(self, name: str) -> str | None:
        """None for a learner that holds something with no stable content, such as an open file."""
        learner = replace(self._job.learners[name], name="")
        tuned = self._job.tune and learner.builtin is not None
        frame = self._frames.get(str(learner.form))
        try:
            return fingerprint([self._shared, learner, tuned, frame])
        except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError):
            return None

    def _resolved(self, key: str | None) -> str | None:
        try:
            return bytes.fromhex((self._folder / f"{key}.alias").read_text("ascii")).hex() or key
        except (OSError, ValueError):
            return key

    def _path(self, index: int, name: str) -> Path | None:
        learner = self._learner_keys[name]
        if learner is None:
            return None
        return self._folder / f"{learner[:32]}-{self._task_keys[index][:32]}.npz"

    def _read(self, path: Path | None) -> Fit | None:
        if path is None:
            return None
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                facts = json.loads(stored["facts"].item())
                outputs = {
                    role: Output(
                        stored.get(f"{role} scores"), stored.get(f"{role} labels"), probable
                    )
                    for role, probable in facts.pop("outputs").items()
                }
            return Fit(outputs, **facts)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):  # absent or damaged
            return None

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(
            f"Cannot write to --cache {self._folder}: {error.strerror}. Name a writable folder."
        )


def _write(path: Path, fit: Fit) -> None:
    kinds = {role: output.is_probability for role, output in fit.outputs.items()}
    arrays: dict[str, Any] = {"facts": json.dumps({**vars(fit), "outputs": kinds})}
    for role, output in fit.outputs.items():
        present = (part for part in _ARRAYS if getattr(output, part) is not None)
        arrays |= {f"{role} {part}": getattr(output, part) for part in present}
    partial = path.with_suffix(f".{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            np.savez(file, **arrays)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
