"""The built-in learners. C5.0 and RIPPER are ordinary scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from heldout.learners.c50.classifier import C50Classifier
    from heldout.learners.ripper import RipperClassifier

__all__ = ["C50Classifier", "RipperClassifier"]
_HOMES = {"C50Classifier": "c50.classifier", "RipperClassifier": "ripper"}


def __getattr__(name: str) -> Any:
    """Import an estimator, and Numba with it, only when it is asked for."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
