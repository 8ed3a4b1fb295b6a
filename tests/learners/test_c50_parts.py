import math

import numpy as np
import pytest
from scipy import stats

from heldout.learners.c50.cases import sorted_keys
from heldout.learners.c50.conditions import Condition, Matcher, list_rows
from heldout.learners.c50.grouping import best_grouping
from heldout.learners.c50.pruning import pessimistic_errors
from heldout.learners.c50.thresholds import SCRATCH_ROWS, best_cut


def information(labels, weights):
    return weights.sum() * stats.entropy(np.bincount(labels, weights))


def gain(branches, labels, weights):
    parts = (branches == branch for branch in np.unique(branches))
    return information(labels, weights) - sum(information(labels[p], weights[p]) for p in parts)


@pytest.mark.parametrize("n_classes", [2, 3, 12])
@pytest.mark.parametrize("seed", range(4))
def test_the_best_cut_is_that_of_a_full_search(n_classes, seed):
    random = np.random.default_rng(seed)
    labels, weights = random.integers(0, n_classes, 200), random.uniform(0.1, 2, 200)
    values = (labels / n_classes + random.normal(0, 0.5, 200)).round(1)
    cuts = np.unique(values)[:-1]
    gains = {
        int(left.sum()): gain(left, labels, weights) - math.log(len(cuts))
        for left in (values <= cut for cut in cuts)
        if min(weights[left].sum(), weights[~left].sum()) >= 5
    }
    keys, totals = sorted_keys(values[:, None])[0], np.bincount(labels, weights)
    scratch = np.empty((SCRATCH_ROWS, n_classes))
    found, _, n_left = best_cut(keys, labels, weights, totals, 5.0, scratch)
    assert n_left == max(gains, key=gains.get)
    assert found == pytest.approx(gains[n_left])


def test_a_grouping_is_charged_for_the_ways_to_choose_it():
    random = np.random.default_rng(0)
    codes, weights = random.integers(0, 6, 600), random.uniform(0.1, 2, 600)
    labels = (random.random(600) < np.where(codes % 3, 0.1, 0.9)).astype(np.int64)
    keys, totals = sorted_keys(codes[:, None] * 1.0)[0], np.bincount(labels, weights)
    grouping = np.empty(6, np.int64)
    found, _, branches = best_grouping(keys, labels, weights, totals, 2.0, totals.sum(), grouping)
    assert (branches, grouping.tolist()) == (2, [0, 1, 1, 0, 1, 1])
    assert found == pytest.approx(gain(grouping[codes], labels, weights) - math.log(2**5 - 1))


@pytest.mark.parametrize(("cases", "errors"), [(1, 0), (6, 0), (16, 1), (100, 20), (5000, 700)])
def test_pessimistic_errors_follow_the_exact_binomial_limit(cases, errors):
    exact = cases * stats.beta.ppf(0.75, errors + 1, cases - errors)
    counts = np.array([cases - errors, errors], float)
    found = pessimistic_errors(counts, 0.25, stats.norm.ppf(0.75))
    assert found == pytest.approx(exact, rel=0.04 if errors else 1e-9)


def test_conditions_match_rows_and_never_missing_values():
    values = np.random.default_rng(0).choice([0, 1, 2, 5, np.nan], (333, 1))
    matcher, rows, column = Matcher(values), np.empty(333, np.int64), values[:, 0]
    for condition, expected in [
        (Condition(0, codes=(0, 2)), np.isin(column, [0, 2])),
        (Condition(0, threshold=1.0), column <= 1),
        (Condition(0, is_above=True, threshold=1.0), column > 1),
    ]:
        found = rows[: list_rows(matcher.bits(condition), rows)]
        assert found.tolist() == np.flatnonzero(expected).tolist()
