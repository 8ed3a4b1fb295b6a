"""A digest of data and settings, given only where nothing else can change a fit."""

import functools
import hashlib
import os
import pickle
import sys
from importlib import resources
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, SimpleNamespace
from typing import Any

import narwhals as nw
import numpy as np

from heldout.engine.estimators.adapting import as_frame

# What these compute follows from their version, settings and data. Other code may read anything:
# a file, the environment, the clock.
_LEARNING = {"heldout", "sklearn", "imblearn", "lightgbm", "xgboost", "catboost"}
_NUMERIC = {"numpy", "scipy", "pandas", "polars", "pyarrow"}
_PLAIN = {
    "builtins",
    "collections",
    "copyreg",
    "datetime",
    "decimal",
    "functools",
    "math",
    "zoneinfo",
}


class UntrackableError(Exception):
    """The value depends on something that no digest can follow. The message says what."""


def fingerprint(value: Any) -> str:
    """Nothing is ever unpickled: pickling only walks the value."""
    return _digest(value, _Walker)


def settings_fingerprint(learner: Any) -> str:
    """As `fingerprint`, for a value whose text may name a file."""
    return _digest(learner, _SettingsWalker)


@functools.cache
def own_code() -> str:
    files = sorted(Path(str(resources.files("heldout"))).rglob("*.py"))
    return fingerprint([sys.version, *(path.read_bytes() for path in files)])


def frame_content(data: Any) -> Any:
    """A frame by its values, whatever chunks and buffers its library keeps them in."""
    if (frame := as_frame(data)) is None:
        return data
    columns = [
        (one.name, str(one.dtype), fingerprint(_values(one))) for one in frame.iter_columns()
    ]
    # The text of a pandas type leaves out most of its categories.
    types = [(repr(kind), _levels(kind)) for kind in getattr(data, "dtypes", ())]
    return [type(data), columns, types, np.asarray(getattr(data, "index", 0))]


def _values(column: nw.Series[Any]) -> Any:
    values = column.to_numpy()
    return column.to_list() if values.dtype.hasobject else values


def _levels(kind: Any) -> Any:
    levels: Any = getattr(kind, "categories", None)
    return levels.to_list() if hasattr(levels, "to_list") else None


def _digest(value: Any, walker: type["_Walker"]) -> str:
    digest = hashlib.sha256()
    walking = walker(SimpleNamespace(write=digest.update), protocol=5)
    walking.fast = True  # by content: pickle would note which equal values are one object
    try:
        walking.dump(value)
    except UntrackableError:
        raise
    except Exception:  # pickling runs the value's own code
        raise UntrackableError("it holds something that cannot be pickled") from None
    versions = [getattr(sys.modules[name], "__version__", "") for name in sorted(walking.packages)]
    digest.update(repr(versions).encode())
    return digest.hexdigest()


class _Walker(pickle.Pickler):
    """Refuses all code but that of the known libraries, and notes which of them it met."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.packages: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        named = isinstance(value, type | FunctionType | BuiltinFunctionType)
        source = value if named else type(value)
        home = source.__module__ or type(getattr(value, "__self__", None)).__module__
        package = home.partition(".")[0].lstrip("_")
        if package in _LEARNING | _NUMERIC:
            self.packages.add(package)
        elif package not in _PLAIN:
            raise UntrackableError(f"{home}.{source.__qualname__} may read anything as it runs")
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            content = hashlib.sha256(np.ascontiguousarray(value).view(np.uint8).data)
            return tuple, ([str(value.dtype), value.shape, content.digest()],)
        return NotImplemented


class _SettingsWalker(_Walker):
    def persistent_id(self, value: Any) -> Any:
        if type(value) in (set, frozenset):  # whose order differs from one process to the next
            return sorted(map(settings_fingerprint, value))
        if isinstance(value, dict):
            for setting in value.values():
                # A vectoriser with input="filename" reads the files that the data names.
                if isinstance(setting, str) and (setting == "filename" or os.path.isfile(setting)):  # noqa: PTH113 (never raises)
                    raise UntrackableError(f"its setting {setting!r} points to a file")
        return None
