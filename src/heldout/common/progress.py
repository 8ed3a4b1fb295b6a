"""How far long loops have come. They only leave a mark, which a watcher reads when it likes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """The shares of a stage at which the item in hand starts, and that it takes."""

    stage: str
    start: float = 0
    size: float = 1


@dataclass
class Watch:
    step: Step | None = None  # None between stages


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched() -> Iterator[Watch]:
    watch = Watch()
    token = _watch.set(watch)
    try:
        yield watch
    finally:
        _watch.reset(token)


def tracked(items: Collection[T], stage: str | None = None) -> Iterator[T]:
    """`items`, as a stage of the work. Inside another tracked loop they share its current step."""
    watch = _watch.get()
    outer = watch.step if watch else None
    whole = outer or (stage and Step(stage))
    if not (watch and whole):
        yield from items
        return
    try:
        for done, item in enumerate(items):
            size = whole.size / len(items)
            watch.step = Step(whole.stage, whole.start + done * size, size)
            yield item
    finally:
        watch.step = outer
