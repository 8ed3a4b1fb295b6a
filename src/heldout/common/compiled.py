"""Numba kernels, compiled once and cached on disk."""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Interpreting this many array elements takes about as long as importing Numba.
_INTERPRETED_BUDGET = 400_000
_interpreted = 0
_notice = "which it keeps for later runs."


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on its first call. Kernels may call each other and release the GIL."""
    global _notice
    import numba

    from heldout.common.machine_code import MachineCodeCache

    _announce_compilation()
    compiled = numba.njit(function, **_OPTIONS)
    try:
        compiled._cache = MachineCodeCache(function, _OPTIONS)  # Numba has no public way
    except RuntimeError:  # neither the installation nor the user's cache folder is writable
        _notice = "which it has nowhere to keep. Set NUMBA_CACHE_DIR to a writable folder."
    return cast(Callable[P, R], compiled)


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function only into the kernels that call it, which is quicker than making it one.

    Called from Python, it is interpreted.
    """
    from numba.extending import register_jitable

    return cast(Callable[P, R], register_jitable(**_OPTIONS, no_cpython_wrapper=True)(function))


def lazy_kernel(function: Callable[P, R], steps: int = 1) -> Callable[P, R]:
    """Interpret a loop over arrays until the work repays importing Numba, or compiling the loop.

    `steps` is the work for each element, as a multiple of a plain loop's.
    """
    compiled = functools.cache(lambda: kernel(function))

    def is_at_hand(*args: object) -> bool:
        if "numba" not in sys.modules:
            return False
        return bool(getattr(compiled(), "overloads", ())) or not needs_compiling(compiled(), *args)

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        global _interpreted
        if _interpreted < _INTERPRETED_BUDGET and not is_at_hand(*args):
            _interpreted += steps * max(getattr(argument, "size", 0) for argument in args)
            if _interpreted < _INTERPRETED_BUDGET:
                return function(*args, **kwargs)
        return compiled()(*args, **kwargs)

    return run


def needs_compiling(kernel: Any, *arguments: object) -> bool:
    """Whether a call would compile the kernel and leave its machine code on disk."""
    import numba

    from heldout.common.machine_code import MachineCodeCache

    cache, signature = getattr(kernel, "_cache", None), tuple(map(numba.typeof, arguments))
    if not isinstance(cache, MachineCodeCache) or signature in kernel.signatures:
        return False
    return cache.stored(signature, kernel.targetctx) is None


def compile_for(kernel: Any, *arguments: object) -> None:
    """Compile or load what a call would need, without making the call."""
    import numba

    kernel.compile(tuple(map(numba.typeof, arguments)))


@functools.cache
def announce() -> None:
    """Say, once, why this run is slow."""
    print(f"heldout: compiling some fast routines, {_notice}", file=sys.stderr)


@functools.cache
def _announce_compilation() -> None:
    on_compiling(announce, lambda: None)


def on_compiling(start: Callable[[], object], end: Callable[[], object]) -> None:
    """From now on, call these before and after one of heldout's own routines is compiled."""
    from numba.core import event

    def is_ours(compilation: Any) -> bool:
        return str(compilation.data["dispatcher"].py_func.__module__).startswith("heldout.")

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, compilation: Any) -> None:
            if is_ours(compilation):
                start()

        def on_end(self, compilation: Any) -> None:
            if is_ours(compilation):
                end()

    event.register("numba:compile", Listener())
