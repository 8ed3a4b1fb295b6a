"""Kernels' machine code on disk.

Numba's own cache watches only a kernel's file, although the helpers and constants of other files
are compiled into it, and it trusts whatever bytes it reads back.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from heldout.common.atomic import draft_of

_SEAL_BYTES = hashlib.sha256().digest_size


class MachineCodeCache(NullCache):  # type: ignore[misc]
    """One file for each signature, sealed with a hash of its bytes and of all they were made from.

    A stale file and a damaged one both break the seal, and are compiled again and replaced.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        """Raises RuntimeError if no folder is writable."""
        self._function, self._options = function, options
        self._format = CompileResultCacheImpl(function)

    @property
    def cache_path(self) -> str:
        """The folder that Numba chose."""
        return str(self._format.locator.get_cache_path())

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled kernel, or None."""
        context.refresh()
        payload = self.stored(signature, context)
        return None if payload is None else self._format.rebuild(context, pickle.loads(payload))

    def stored(self, signature: Any, context: Any) -> bytes | None:
        """The kernel's bytes, if they are on disk with their seal unbroken."""
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        seal, payload = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        return payload if seal == self._seal(signature, payload) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Keep the compiled kernel, unless the disk is full or the folder is gone."""
        if not self._format.check_cachable(compiled):
            return
        payload = dumps(self._format.reduce(compiled))
        path = self._path(signature, compiled.codegen)
        with suppress(OSError), draft_of(path) as draft:
            draft.write_bytes(self._seal(signature, payload) + payload)

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        return Path(self.cache_path, f"{self._format.filename_base}.{variant[:16]}.nbc")

    def _seal(self, signature: Any, payload: bytes) -> bytes:
        package = self._function.__module__.partition(".")[0]
        made_from = (
            (numba.__version__, np.__version__, self._options),
            list(_field_names(signature)),
            list(_ingredients(self._function, package, set())),
        )
        return hashlib.sha256(repr(made_from).encode() + payload).digest()


def _field_names(types: Any) -> Iterator[object]:
    """Those of named tuples among the arguments, which are compiled to positions."""
    for kind in types:
        if isinstance(kind, numba.types.BaseTuple):
            yield getattr(kind, "fields", ())
            yield from _field_names(kind)


def _ingredients(value: Any, package: str, seen: set[object]) -> Iterator[object]:
    """A value and all that it reaches in the package.

    They are taken as loaded, for the files may have been changed since.
    """
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and value.__module__.partition(".")[0] == package:
        yield value.__module__, value.__qualname__
        if value in seen:
            return
        seen.add(value)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        names = dict.fromkeys(_names(value.__code__))
        named = _named(value.__globals__, names, package, set())
        yield from _ingredients((value.__code__, value.__defaults__, *cells, *named), package, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_argcount
        yield from _ingredients(value.co_consts, package, seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", ())
        for item in value:
            yield from _ingredients(item, package, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, type):
        yield value, getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
    elif isinstance(value, ModuleType) or callable(value):
        yield getattr(value, "__module__", ""), getattr(value, "__name__", value)
    else:
        yield value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _named(
    space: dict[str, Any], names: dict[str, None], package: str, entered: set[ModuleType]
) -> Iterator[object]:
    """What the names stand for in a module, and in the package's modules that they lead to."""
    for value in (space[name] for name in names if name in space):
        yield value
        is_ours = isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package
        if is_ours and value not in entered:
            entered.add(value)
            yield from _named(vars(value), names, package, entered)
