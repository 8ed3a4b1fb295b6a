"""Whether the further columns of a `--features` set add information to a set that it holds."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from threadpoolctl import threadpool_limits

from heldout.common.phrases import counted
from heldout.common.vectors import Ints
from heldout.engine.benches import Bench
from heldout.engine.preparation import Preparation
from heldout.engine.regressions.problem import Problem
from heldout.inference import regression
from heldout.inference.contrasts import holm
from heldout.records.results import AddedValue, Finding

_FEWEST_EVENTS = 2  # for each coefficient; below it χ² is no guide to the statistic
_FEWEST_UNITS = 10
_EXPLAINED = 1e-9  # the share of the deviance that a perfect fit leaves


class _WithheldError(Exception):
    """Why no valid test can be given, as a clause."""


def added_values(
    benches: Sequence[Bench], train: Ints, working: Collection[str]
) -> tuple[tuple[AddedValue, ...], list[Finding]]:
    """A test for each nested pair of sets, under each of the `working` models that allows one."""
    tests, findings = [], []
    for larger, smaller in permutations(benches, 2):
        known = set(smaller.dataset.features.columns)
        if not known < set(larger.dataset.features.columns):
            continue
        if not (pairs := list(_regressions(larger, smaller, train, working))):
            continue
        try:
            if larger.dataset.dependence.time_order or larger.dataset.time is not None:
                raise _WithheldError("rows that are near in time may depend on each other")
            with threadpool_limits(1, "blas"):  # on busy cores, threads wait for each other
                test = _test(pairs[0][2], known)
            tests.append([replace(test, model=model, versus=versus) for model, versus, _ in pairs])
        except _WithheldError as reason:
            message = (
                f"There is no test of whether {larger.feature_set} adds information to "
                f"{smaller.feature_set}, since {reason}. Judge by the held-out difference."
            )
            findings.append(Finding("added_value_withheld", message, "note"))
    adjusted = holm(np.array([same[0].p for same in tests]).reshape(-1, 1))[:, 0].tolist()
    together = zip(tests, adjusted, strict=True)
    return tuple(replace(one, p_adjusted=p) for same, p in together for one in same), findings


def _regressions(
    larger: Bench, smaller: Bench, train: Ints, working: Collection[str]
) -> Iterator[tuple[str, str, Problem]]:
    preparation = Preparation(larger.table, train)
    for model, learner in larger.learners.items():
        versus = model.removesuffix(f"[{larger.feature_set}]") + f"[{smaller.feature_set}]"
        if model in working and versus in working and (problem := Problem.of(learner, preparation)):
            yield model, versus, problem


def _test(problem: Problem, known: Collection[str]) -> AddedValue:
    if not problem.is_affordable:
        raise _WithheldError("the unpenalised fit is too large")
    likelihood, unit = problem.likelihood, problem.unit
    is_new = np.array([False, *(term.column not in known for term in problem.terms)])
    design = problem.design()[:, np.argsort(is_new, kind="stable")]
    kept = regression.independent_columns(design)
    design, old = design[:, kept], np.count_nonzero(kept < np.count_nonzero(~is_new))
    df = int(len(kept) - old) * likelihood.equations
    if not df:
        raise _WithheldError("its further columns follow from the others")
    if likelihood.events < _FEWEST_EVENTS * (size := (len(kept) - 1) * likelihood.equations):
        events = counted(likelihood.events, likelihood.counted)
        raise _WithheldError(f"it has {events} for {counted(size, 'parameter')}")
    if unit is not None and unit.max() + 1 < max(_FEWEST_UNITS, 2 * df):
        raise _WithheldError(f"{counted(unit.max() + 1, 'group')} are too few for a valid one")
    smaller = regression.fit(likelihood, design[:, :old])
    if smaller.best.value >= _EXPLAINED * regression.fit(likelihood, design[:, :1]).best.value:
        raise _WithheldError("the smaller set already fits the training rows perfectly")
    if unit is None:
        test = likelihood.ratio_test(smaller.best, regression.fit(likelihood, design).best)
    else:
        test = regression.robust_score_test(likelihood, smaller, design, unit)
    return AddedValue("", "", test.chi2, df, test.p, test=test.name)
