"""How far the work has come: a bar on a terminal, and elsewhere an occasional line."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import timedelta

from heldout.cli import streams
from heldout.common.progress import Step, watched

_BAR_SECONDS, _FRAME_SECONDS = 2.0, 0.2
_FIRST_LINE_SECONDS, _LONGEST_GAP_SECONDS = 10.0, 60.0

Progress = Callable[[int, int], None]


def shown(first: str, *, in_logs: bool = False) -> AbstractContextManager[Progress]:
    """Gives a function to call with the fits done and their total.

    `first` names the work until a stage begins. Off a terminal only `in_logs` shows anything.
    """
    if sys.stderr is not None and sys.stderr.isatty():
        return _bar(first)
    return _lines() if in_logs else nullcontext(lambda done, total: None)


@contextmanager
def _bar(first: str) -> Iterator[Progress]:
    """It appears once the work has proved long, and leaves nothing behind."""
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
    )
    bar.add_task(first, total=None)
    (task,) = bar.tasks

    def catch_up() -> None:
        if step := watch.step:  # of two loops in one step, the second starts it again
            reached = task.completed if task.total and task.description == step.stage else 0
            task.description, task.total, task.completed = step.stage, 1, max(reached, step.start)
        elif task.total:
            task.description, task.total = "Working", None

    def draw(over: threading.Event) -> None:
        while not over.wait(_FRAME_SECONDS):
            catch_up()
            if (task.elapsed or 0) > _BAR_SECONDS:
                bar.start()
                bar.refresh()
        bar.live.stop()

    def note(done: int, total: int) -> None:
        watch.step = Step("Fitting", done / total) if done < total else None

    with watched() as watch, _alongside(draw):
        yield note


@contextmanager
def _lines() -> Iterator[Progress]:
    """They come by the clock, so a log shows life during one long fit too."""
    started, state = time.monotonic(), "preparing the data"

    def note(done: int, total: int) -> None:
        nonlocal state
        state = f"{done:,} of {total:,} fits done" if done < total else "working out the results"

    def write(over: threading.Event) -> None:
        gap = _FIRST_LINE_SECONDS
        while not over.wait(gap):
            spent = timedelta(seconds=round(time.monotonic() - started))
            with suppress(OSError):  # a full log must not cost the run
                streams.tell(f"heldout: {state} ({spent} so far)")
            gap = min(2 * gap, _LONGEST_GAP_SECONDS)

    with _alongside(write):
        yield note


@contextmanager
def _alongside(show: Callable[[threading.Event], None]) -> Iterator[None]:
    """Runs `show` on a thread, and tells it when the work is over."""
    over = threading.Event()
    thread = threading.Thread(target=show, args=[over], daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
