"""A digest of data, settings and code, which changes whenever a fit could."""

import functools
import hashlib
import pickle
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import narwhals as nw
import numpy as np

_OURS = Path(__file__).resolve().parent.parent
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# Kept on a class by Python or by pickling, and no part of what it does.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__firstlineno__"}
_MEMOISED = type(functools.cache(abs))  # pickled by its name alone


def fingerprint(value: Any) -> str:
    """Nothing is ever unpickled: pickling only walks the value."""
    digest = hashlib.sha256()
    _Walker(SimpleNamespace(write=digest.update), protocol=5).dump(value)
    return digest.hexdigest()


@functools.cache
def own_code() -> str:
    files = [
        path for part in ("engine", "learners", "schemes") for path in (_OURS / part).rglob("*.py")
    ]
    return fingerprint([path.read_bytes() for path in sorted(files)])


class _Walker(pickle.Pickler):
    """Counts a user's functions and classes by their code, and a library's by its version."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._seen: dict[int, tuple[int, Any]] = {}

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:  # by content: pickle would note which equal strings are one object
            return value.encode(errors="surrogatepass")
        if type(value) in (set, frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            content = hashlib.sha256(np.ascontiguousarray(value).view(np.uint8).data)
            return [str(value.dtype), value.shape, content.digest()]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, functools.cached_property):
            return [value.func]
        if isinstance(value, _MEMOISED):
            return [value.__wrapped__]
        if isinstance(value, type | FunctionType | ModuleType):
            if id(value) in self._seen:
                return self._seen[id(value)][0]
            self._seen[id(value)] = len(self._seen), value
            return _definition(value)
        return None


def frame_content(data: Any) -> Any:
    """A frame by its values, whatever chunks and buffers its library keeps them in."""
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return data
    columns = [
        (column.name, str(column.dtype), fingerprint(_values(column)))
        for column in frame.iter_columns()
    ]
    native_types = [repr(kind) for kind in getattr(data, "dtypes", ())]
    return [type(data).__module__, columns, native_types, np.asarray(getattr(data, "index", 0))]


def _values(column: nw.Series[Any]) -> Any:
    values = column.to_numpy()
    return repr(column.to_list()) if values.dtype.hasobject else values


def _definition(value: Any) -> list[Any]:
    is_module = isinstance(value, ModuleType)
    home = value if is_module else sys.modules.get(value.__module__ or "")
    name = [getattr(home, "__name__", None), getattr(value, "__qualname__", None)]
    captured = []
    if isinstance(value, FunctionType):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
    if (version := _library_version(home)) is not None:
        return [name, version, captured if "<locals>" in str(name[1]) else None]
    if isinstance(value, FunctionType):
        used = sorted(_names_in(value.__code__) & value.__globals__.keys())
        held = [value.__defaults__, value.__kwdefaults__, vars(value)]
        return [name, value.__code__, held, captured, [value.__globals__[key] for key in used]]
    members = {
        key: member
        for key, member in vars(value).items()
        if key not in _BOOKKEEPING
        and not (is_module and key.startswith("__"))
        and type(member).__module__ != "sklearn.utils._metadata_requests"
    }
    return [name, getattr(value, "__bases__", None), sorted(members.items(), key=lambda m: m[0])]


def _library_version(module: ModuleType | None) -> Any:
    """None for the user's own code."""
    if module is None or module.__name__ == "__main__":
        return None
    package = module.__name__.partition(".")[0]
    # A package with no __init__.py has only its folder.
    file = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    if package == "heldout":
        return own_code()
    if file is None or package in sys.stdlib_module_names:
        return sysconfig.get_python_version()
    if _LIBRARY_FOLDERS.isdisjoint(Path(file).parts):
        return None
    return [str(getattr(sys.modules[package], "__version__", "")), Path(file).stat().st_mtime_ns]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
