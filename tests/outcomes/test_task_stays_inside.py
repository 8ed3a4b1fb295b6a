"""Only `outcomes/` asks which task it is. Elsewhere a new kind would take another's branch."""

import ast
from pathlib import Path

import pytest

import heldout
from heldout import outcomes

PACKAGE = Path(heldout.__file__).parent
# Much else is called "values", so a test for that task is known by its `.task`.
TASKS = {*outcomes.KINDS, "classification"} - {"values"}
# What a target may lack, by its kind. To ask whether it is there is to ask the kind.
MARKS = {"classes", "positive", "positive_class"}
FLAGS = {f"is_{name}" for name in (*TASKS, "categorical_outcome", "survival")}
# These have fields of the same names, and are no targets: options, tallies and learners' own rows.
NOT_TARGETS = {"reading", "self", "sample"}

# The functions that may ask, and what for.
ALLOWED = {
    "analysis/curves/charts.py:_curves": "asserts what a curve that the outcome asked for needs",
    "analysis/estimation/small_classes.py:has_small_classes": "how many classes a tally has",
    "analysis/findings.py:of_direction": "names the positive class",
    "intake/predictions/class_outputs.py:scored_output": "one column or many, for class labels",
    "intake/reading.py:__post_init__": "whether --task contradicts other options",
    "learners/ripper/search.py:_extend": "how many rows no rule covers yet",
    "report/lookup.py:positive_share": "no positive class, no share",
    "report/plots/figures.py:_draw": "names the positive class, if there is one",
    "tallies/plain_area.py:plain_area": "whether a kernel can read a bare vector's type",
}


def imported_from_outcomes(module):
    return {
        alias.asname or alias.name
        for node in ast.walk(module)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("heldout.outcomes")
        for alias in node.names
    }


def name_of(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def names_in(node):
    return {name_of(part) for part in ast.walk(node)}


def names_a_task(node):
    members = getattr(node, "elts", None) or getattr(node, "keys", None) or [node]
    return any(isinstance(one, ast.Constant) and one.value in TASKS for one in members)


class Function:
    """Finds the tests of the task in one function, following its local names."""

    def __init__(self, tree, kinds):
        self.kinds = kinds
        self.nodes, self.stands_for = list(ast.walk(tree)), {}
        for node in self.nodes:
            if isinstance(node, ast.NamedExpr):
                self._note(node.target, node.value)
            elif isinstance(node, ast.Assign):
                self._note(node.targets[0], node.value)

    def _note(self, target, value):
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._note(*pair)
        elif isinstance(target, ast.Name) and isinstance(value, ast.Attribute):
            self.stands_for[target.id] = value

    def resolved(self, node):
        if isinstance(node, ast.NamedExpr):
            return node.value
        return self.stands_for.get(node.id, node) if isinstance(node, ast.Name) else node

    def is_field(self, node, fields):
        node = self.resolved(node)
        is_named = isinstance(node, ast.Attribute) and node.attr in fields
        return is_named and name_of(node.value) not in NOT_TARGETS

    def is_count(self, node):
        is_len = isinstance(node, ast.Call) and name_of(node.func) == "len"
        return is_len and self.is_field(node.args[0], {"classes"})

    def is_type_of_truth(self, node):
        return "dtype" in names_in(node) and any(
            name_of(self.resolved(part)) == "truth" for part in ast.walk(node)
        )

    def compares_task(self, node):
        sides = [node.left, *node.comparators]
        is_fixed = any(isinstance(side, ast.Constant | ast.Tuple) for side in sides)
        return any(
            names_a_task(side)
            or self.is_field(side, {"task"})
            or self.is_type_of_truth(side)
            or (is_fixed and (self.is_field(side, MARKS) or self.is_count(side)))
            for side in sides
        )

    def asks(self, node):
        match node:
            case ast.Compare():
                return self.compares_task(node)
            case ast.Match(subject=key) | ast.Subscript(slice=key):
                return self.is_field(key, {"task"})
            case ast.Dict():
                return names_a_task(node)
            case ast.Call(func=ast.Name(id="isinstance" | "issubclass"), args=[_, kinds]):
                return bool(names_in(kinds) & self.kinds)
            case ast.Call(func=ast.Attribute(attr="issubdtype"), args=[dtype, _]):
                return self.is_type_of_truth(dtype)
        return name_of(node) in FLAGS or any(
            self.is_field(one, MARKS) or self.is_count(one) for one in taken_as_truth_values(node)
        )

    def lines(self):
        return sorted(
            {node.lineno for node in self.nodes if hasattr(node, "lineno") and self.asks(node)}
        )


def taken_as_truth_values(node):
    match node:
        case ast.If() | ast.IfExp() | ast.While() | ast.Assert():
            return [node.test]
        case ast.BoolOp():
            return node.values
        case ast.UnaryOp(op=ast.Not()):
            return [node.operand]
        case ast.Call(func=ast.Name(id="bool")):
            return node.args
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return [test for loop in node.generators for test in loop.ifs]
    return []


def asking(source):
    """The lines that test the task, by the function or other statement that holds them."""
    module, found = ast.parse(source), {}
    kinds = imported_from_outcomes(module)
    for top in module.body:
        for part in top.body if isinstance(top, ast.ClassDef) else [top]:
            if lines := Function(part, kinds).lines():
                found.setdefault(getattr(part, "name", ""), []).extend(lines)
    return found


def test_no_other_package_asks_which_task_it_is():
    found = {
        f"{path.relative_to(PACKAGE).as_posix()}:{function}": lines
        for path in PACKAGE.rglob("*.py")
        if PACKAGE / "outcomes" not in path.parents
        for function, lines in asking(path.read_text(encoding="utf-8")).items()
    }
    strays = {place: lines for place, lines in found.items() if place not in ALLOWED}
    assert not strays, f"Ask outcome_of(target) instead: {strays}"
    assert not ALLOWED.keys() - found.keys(), "An exception is no longer needed."


@pytest.mark.parametrize(
    "source",
    [
        "x = target.task == other",
        "x = kind in ('binary', 'multiclass')",
        "x = LIMITS[results.task]",
        "LIMITS = {'binary': 1}",
        "match target.task:\n case _: pass",
        "if table.target.classes: pass",
        "x = a if not results.classes else b",
        "x = ready and target.classes",
        "x = bool(target.classes)",
        "x = [a for a in b if a.classes]",
        "x = len(target.classes) > 2",
        "x = target.classes == ()",
        "x = target.positive is None",
        "x = rows.truth.dtype.kind == 'f'",
        "x = np.issubdtype(truth.dtype, np.floating)",
        "from heldout.outcomes.binary import Binary\nx = isinstance(outcome, Binary | int)",
        "x = outcome.is_regression",
        "def f(t):\n a, names = 1, t.classes\n return 1 if names else 0",
        "class A:\n def f(self):\n  if (p := self.target.positive) is not None: pass",
    ],
)
def test_the_check_sees_through(source):
    assert asking(source)


@pytest.mark.parametrize(
    "source",
    [
        "x = target.classes[code]",
        "x = np.zeros(len(target.classes))",
        "x = labels == target.positive",
        "x = Results(task=target.task)",
        "x = column.dtype.kind == 'f'",
        "x = output.labels is None",
    ],
)
def test_the_check_lets_be(source):
    assert not asking(source)
