"""Explains a public function's parameters with the help that their declarations hold."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from heldout.records.options import DECLARED
from heldout.records.options.declaration import Declared

_HEADING = "\n\nArgs:"
_FLAG = re.compile(r"--[a-z][a-z-]*")


def with_parameters(function: Callable[..., Any]) -> str:
    """The docstring with an entry for each option. Its own `Args:`, for the rest, come last."""
    declared = DECLARED[function.__name__]
    keywords = {found.flag: name for name, found in declared.items()}
    prose, _, own = (inspect.getdoc(function) or "").partition(_HEADING)
    entries = (
        f"\n    {name}: {_explanation(declared[name], keywords)}"
        for name in inspect.signature(function).parameters
        if declared[name].option.help
    )
    return prose + _HEADING + "".join(entries) + own


def _explanation(declared: Declared, keywords: Mapping[str, str]) -> str:
    text = _FLAG.sub(lambda flag: f"`{keywords.get(flag[0], flag[0])}`", declared.option.help or "")
    if (
        declared.option.panel
        and declared.option.kind.repeats
        and "one for each" not in text.lower()
    ):
        text += " One or several."
    if declared.default is True:  # the help is that of its --no- flag
        text = f"If false: {text[0].lower()}{text[1:]}"
    return text
