"""How good a model is on new data, how sure that is, and whether it beats another."""

from heldout.errors import InputError

__all__ = ["InputError"]
