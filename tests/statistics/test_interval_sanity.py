"""What must hold of the default intervals in every run, whatever their coverage."""

import math

import numpy as np
import pytest
from reading import width
from scipy import special, stats

import heldout

SEEDS = range(4)


def risks(random, rows, gaps=(1.5,), prevalence=0.3):
    truth = (np.arange(rows) < rows * prevalence).astype(int)
    noise = random.normal(size=(len(gaps), rows))
    return truth, *special.expit(np.array(gaps)[:, None] * (truth - 0.5) + noise)


@pytest.mark.parametrize("level", [0.95, 0.997])
@pytest.mark.parametrize("metric", ["auc", "partial_auc", "average_precision"])
def test_one_error_gives_nearly_the_bound_of_none(metric, level):
    truth, perfect = np.arange(340) >= 270, np.linspace(0.01, 0.99, 340)
    flawed = perfect.copy()
    flawed[[269, 270]] = perfect[[270, 269]]
    run = heldout.score(truth, {"none": perfect, "one": flawed}, metrics=metric, level=level)
    none, one = (width(run.estimate(metric, model)) for model in ("none", "one"))
    assert one == pytest.approx(none, rel=0.1)
    assert none < 0.15 * run.estimate(metric, "none").value


@pytest.mark.parametrize("seed", SEEDS)
def test_well_separated_classes_keep_a_high_lower_bound(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(300) % 3
    scores = special.softmax(4.5 * np.eye(3)[truth] + random.normal(size=(300, 3)), axis=1)
    run = heldout.score(truth=truth, scores=scores, metrics=["auc_hand_till", "auc_macro"])
    assert min(each.low for each in run.results.estimates) > 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_more_rows_never_give_a_much_wider_interval(seed):
    random = np.random.default_rng(seed)
    truth, risk = risks(random, 800, gaps=(1 + seed * 0.7,))
    order, names = random.permutation(800), ["auc", "average_precision", "accuracy", "f1"]
    widths = np.array(
        [
            [width(each) for each in run.results.estimates]
            for rows in (100, 200, 400, 800)
            for run in [heldout.score(truth[order[:rows]], risk[order[:rows]], metrics=names)]
        ]
    )
    assert (widths[1:] < 1.3 * widths[:-1]).all()


@pytest.mark.parametrize("gap", [1.5, 5, 12])
@pytest.mark.parametrize("seed", SEEDS)
def test_groups_dealt_at_random_cost_little_more_than_the_t_quantile(seed, gap):
    random = np.random.default_rng(seed)
    truth, risk = risks(random, 3000, gaps=(gap,))
    names = ["auc", "accuracy", "sensitivity", "f1"]
    alone, grouped = (
        heldout.score(truth=truth, scores=risk, group=group, metrics=names).results.estimates
        for group in (None, random.permutation(3000) % 30)
    )
    # At a bound a width goes with the variance and the quantile's square, not with their roots.
    most = (1.35 * stats.t.ppf(0.975, 29) / 1.96) ** (1 if gap < 2 else 2)
    for one, other in zip(alone, grouped, strict=True):
        assert 0.99 < width(other) / width(one) < most


def test_a_flawless_model_gains_nothing_from_copies_of_its_rows():
    truth, group = np.arange(40) % 2, np.arange(40).repeat(8)
    single = heldout.score(truth=truth, predicted=truth).estimate("accuracy")
    copied = heldout.score(truth=truth[group], predicted=truth[group], group=group)
    assert width(copied.estimate("accuracy")) == pytest.approx(width(single), rel=0.1)


@pytest.mark.parametrize("group", [None, np.arange(200) % 12])
def test_a_known_value_has_no_interval(group):
    truth, risk = risks(np.random.default_rng(0), 200)
    run = heldout.score(truth=truth, scores={"flat": np.full(200, 0.3), "risk": risk}, group=group)
    for name, value in {"auc": 0.5, "sensitivity": 0, "kappa": 0, "balanced_accuracy": 0.5}.items():
        known = run.estimate(name, "flat")
        assert known.value == pytest.approx(value)
        assert (known.known, math.isnan(known.low), known.note) == (True, True, None)
    assert width(run.estimate("accuracy", "flat")) > 0.1  # the prevalence is not known
    own, gain = run.estimate("auc", "risk"), run.difference("auc", "risk", "flat")
    assert (gain.low, gain.high) == pytest.approx((own.low - 0.5, own.high - 0.5))


def test_a_gate_judges_a_known_value():
    run = heldout.score(truth=np.arange(50) % 2, scores=np.full(50, 0.3))
    assert run.require("auc >= 0.4")[0].status == "holds"
    with pytest.raises(heldout.RequirementError, match="refuted"):
        run.require("auc >= 0.6")


def test_a_model_that_happened_to_flag_no_row_is_not_known_to_flag_none():
    truth, risk = risks(np.random.default_rng(0), 200)
    assert heldout.score(truth=truth, scores=risk / 3).estimate("sensitivity").high > 0.05


@pytest.mark.parametrize("discordant", [(31, 8), (3, 0), (0, 0)])
def test_a_difference_in_accuracy_ignores_the_classes(discordant):
    right = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [100, *discordant, 25], axis=0)
    found = []
    for classes in (2, 7, len(right)):
        truth = np.arange(len(right)) % classes
        said = {m: np.where(right[:, i], truth, (truth + 1) % classes) for i, m in enumerate("ab")}
        run = heldout.score(truth=truth, predicted=said, metrics="accuracy", task="classification")
        gap = run.difference("accuracy", "a", "b")
        found.append((gap.low, gap.high, gap.p))
    assert found[1:] == [pytest.approx(found[0])] * 2


def assert_verdicts_agree_with_intervals(run):
    judged = 0
    for gap in run.results.differences:
        one, other = (run.estimate(gap.metric, model) for model in (gap.model, gap.versus))
        if math.isnan(gap.p):
            continue
        (low, high), (other_low, other_high) = (
            np.nan_to_num([each.low, each.high], nan=each.value) for each in (one, other)
        )
        decided, judged = gap.verdict != "undecided", judged + 1
        assert decided == (gap.low > 0 or gap.high < 0), gap
        if low > other_high or high < other_low:
            assert decided, gap
        if decided:
            assert (low - other_low) * gap.value >= 0, gap
            assert (high - other_high) * gap.value >= 0, gap
    assert judged


@pytest.mark.parametrize("seed", range(20))
def test_a_verdict_never_contradicts_the_intervals(seed):
    random = np.random.default_rng(seed)
    rows, gaps = random.choice([30, 80, 300]), random.uniform(0, 4, 2)
    truth, a, b = risks(random, rows, gaps, prevalence=random.uniform(0.1, 0.5))
    group = random.integers(8, size=rows) if seed % 2 else None
    scores = {"a": a, "b": b if seed % 3 else np.full(rows, 0.4)}
    assert_verdicts_agree_with_intervals(heldout.score(truth=truth, scores=scores, group=group))


@pytest.mark.parametrize("scheme", ["cv", "time", "bootstrap"])
@pytest.mark.parametrize("seed", range(3))
def test_a_learner_beats_the_baseline_just_when_its_interval_clears_chance(seed, scheme):
    random = np.random.default_rng(seed)
    x = random.normal(size=(90, 2))
    options = {"time": np.arange(90)} if scheme == "time" else {"repeats": 4}
    y = x[:, 0] * (0.3 + 0.3 * seed) + random.normal(size=90) > 0
    run = heldout.compare(x, y, "logistic", scheme=scheme, metrics="auc", jobs=1, **options)
    beats = run.difference("auc", "logistic", "baseline").verdict == "better"
    assert beats == (run.estimate("auc", "logistic").low > 0.5)


@pytest.mark.parametrize("unit", [1e160, 1e-160, 1e300])
@pytest.mark.parametrize("task", ["classes", "numbers", "learning"])
def test_the_unit_of_the_weights_changes_nothing(unit, task):
    random = np.random.default_rng(0)
    truth, a, b = risks(random, 120, gaps=(1.5, 1))
    weight = random.lognormal(0, 0.5, 120)

    def figures(weight):
        if task == "learning":
            run = heldout.compare(np.c_[a, b], truth, "logistic", weight=weight, repeats=1, jobs=1)
        else:
            told = truth if task == "classes" else a + b
            run = heldout.score(told, {"a": a, "b": b}, weight=weight, group=np.arange(120) // 3)
        assert run.summary()
        assert run.to_dict()["estimates"]
        return [(e.value, e.low, e.high) for e in run.results.estimates + run.results.differences]

    np.testing.assert_allclose(figures(weight * unit), figures(weight), rtol=1e-5, atol=1e-9)
    assert heldout.metrics.mcc(truth, a, weight=weight * unit) == pytest.approx(
        heldout.metrics.mcc(truth, a, weight=weight)
    )
