import doctest
import inspect
import pkgutil
import re
from importlib import import_module

import pytest
from reference import ROOT

import heldout

SOURCE = ROOT / "src"
WITH_EXAMPLES = [
    ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(SOURCE.rglob("*.py"))
    if re.search(r"^\s*>>> ", file.read_text(encoding="utf-8"), re.MULTILINE)
]
MADE_BY_HELDOUT = (
    heldout.Evaluation,
    heldout.schemes.Scheme,
    heldout.InputError,
    heldout.RequirementError,
)
FOR_THE_ENGINE = {heldout.schemes.Scheme: ("splits", "describe", "seeded")}


def documented_in_the_manual():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/api-*.md"))
    return re.findall(r"^::: (\S+)", pages, re.MULTILINE)


def exported():
    for module in (heldout, heldout.schemes, heldout.learners):
        yield from (
            f"{module.__name__}.{x}" for x in module.__all__ if callable(getattr(module, x))
        )


def public_callables():
    """What the API reference shows, with the methods that users call, and every metric."""
    for path in documented_in_the_manual():
        found = pkgutil.resolve_name(path)
        if found not in MADE_BY_HELDOUT:
            yield pytest.param(found, id=path)
        if found in (heldout.Evaluation, heldout.schemes.Scheme) or hasattr(found, "fit"):
            for name, method in inspect.getmembers(found, inspect.isfunction):
                ours = method.__module__.startswith("heldout") and not name.startswith("_")
                if ours and name not in FOR_THE_ENGINE.get(found, ()):
                    yield pytest.param(method, id=f"{path}.{name}")


def unexplained(found):
    entries = re.findall(r"^    \**(\w+): \S", inspect.getdoc(found), re.MULTILINE)
    return set(inspect.signature(found).parameters) - {"self"} - set(entries)


def test_the_reference_shows_all_that_is_exported():
    assert set(exported()) <= set(documented_in_the_manual())


@pytest.mark.parametrize("found", list(public_callables()))
def test_each_parameter_is_explained_in_pythons_terms(found):
    assert not unexplained(found)
    assert not re.findall(r"--[a-z]+", inspect.getdoc(found))


def test_each_parameter_of_the_metrics_is_explained():
    metrics = heldout.metrics
    assert [name for name in metrics.__all__ if unexplained(getattr(metrics, name))] == []
    assert "`beta=2`" in metrics.fbeta.__doc__


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_doctests(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted
    assert not failed
