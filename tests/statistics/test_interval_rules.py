"""Each rule of docs/methods.md against its formula, with rows really left out one at a time."""

import numpy as np
import pytest
from reading import bounds
from scipy import optimize, special, stats
from sklearn import metrics as sk

import heldout

Z = stats.norm.ppf(0.975)


def t(df):
    return stats.t.ppf(0.975, df)


def wilson(share, rows, quantile=Z):
    roots = np.roots([1 + quantile**2 / rows, -2 * share - quantile**2 / rows, share**2])
    return pytest.approx(sorted(roots))


def variance_and_df(effects):
    squares = effects @ effects
    df = 2 * squares**2 / ((effects**4).sum() - squares**2 / len(effects))
    return squares, np.clip(df, 2, len(effects) - 1)


def jackknife(statistic, *columns):
    """Each row's effect, scaled so that the squares sum to the variance."""
    rows = len(columns[0])
    values = np.array([statistic(*(np.delete(c, i) for c in columns)) for i in range(rows)])
    return (values.mean() - values) * np.sqrt((rows - 1) / rows)


def delong(y, score):
    wins = (score[y == 1, None] > score[y == 0]) * 1.0
    parts = [wins.mean(1), wins.mean(0)]
    return np.concatenate([(p - wins.mean()) / np.sqrt(len(p) * (len(p) - 1)) for p in parts])


def example(rows=60, positives=20):
    random = np.random.default_rng(1)
    y = (np.arange(rows) < positives).astype(int)
    return y, *(special.expit(gap * (y - 0.5) + random.normal(size=rows)) for gap in (2, 1))


def pooled(share, variance, df, presumed_rows):
    rows = (df + 10) / (df * variance / (share * (1 - share)) + 10 / presumed_rows)
    return wilson(share, rows, t(df + 10))


def test_auc_pools_delongs_variance_with_newcombes():
    y, a, _ = example()
    auc, (variance, df) = sk.roc_auc_score(y, a), variance_and_df(delong(y, a))
    presumed = 20 * 40 / (1 + 29 * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
    expected = pooled(auc, variance, min(df, 20 * 40 / 60), presumed)
    assert bounds(heldout.score(y, a).estimate("auc")) == expected


def test_a_perfect_auc_rests_on_the_presumed_variance():
    y = np.arange(340) >= 270
    rows = 14 / 10 * 270 * 70 / (1 + 169 / 2)
    assert bounds(heldout.score(y, np.arange(340.0)).estimate("auc")) == wilson(1, rows, t(14))


def test_average_precision_presumes_a_share_of_the_positives():
    y, a, _ = example()
    variance, df = variance_and_df(jackknife(sk.average_precision_score, y, a))
    expected = pooled(sk.average_precision_score(y, a), variance, min(df, 40 / 3), 20)
    assert bounds(heldout.score(y, a).estimate("average_precision")) == expected


def test_partial_auc_presumes_twice_the_negatives_in_range():
    y = np.arange(340) >= 270
    found = heldout.score(y, np.arange(340.0)).estimate("partial_auc")
    assert (found.low * 10, found.high * 10) == wilson(1, 14 / 10 * 2 * 27, t(14))


def test_a_loss_has_a_score_interval_that_reaches_further_up():
    random = np.random.default_rng(0)
    y, errors = random.normal(size=50), random.standard_t(4, 50)
    mae, (variance, df) = np.abs(errors).mean(), variance_and_df(jackknife(np.mean, np.abs(errors)))

    def end(quantile, side):
        def beyond(value):
            return (value - mae) ** 2 - quantile**2 * variance * value / mae

        return optimize.brentq(beyond, mae, side)

    expected = end(t(df + 10), 0), end(t(df + 10) * (1 + 5 / (df + 10)), 100)
    assert bounds(heldout.score(y, y + errors).estimate("mae")) == pytest.approx(expected)


def accuracy_in_groups(wrong, truth):
    group = np.arange(len(truth)) // 10
    run = heldout.score(truth=truth, predicted=truth ^ wrong, group=group, metrics="accuracy")
    return bounds(run.estimate("accuracy"))


def test_groups_divide_the_rows_by_the_cluster_jackknifes_design_effect():
    errors = np.array([0, 0, 1, 5, 0, 7, 2, 0, 0, 1, 6, 0])
    wrong = (np.arange(10) < errors[:, None]).ravel()
    effect = (errors / 10).var(ddof=1) / 12 / (wrong.var(ddof=1) / 120)
    expected = wilson(1 - wrong.mean(), 120 / effect, t(11))
    assert accuracy_in_groups(wrong, np.arange(120) % 2) == expected


def test_groups_that_vary_less_than_rows_count_as_rows():
    wrong = np.arange(120) % 10 < 2
    assert accuracy_in_groups(wrong, np.arange(120) % 2) == wilson(0.8, 120, t(11))


def test_with_no_error_the_truth_gives_the_design_effect():
    positives = np.array([2, 8] * 6)
    truth = (np.arange(10) < positives[:, None]).ravel()
    effect = 12 * 3**2 / (120 * 0.25)
    assert accuracy_in_groups(np.zeros(120, bool), truth) == wilson(1, 120 / effect, t(11))


def test_a_picked_threshold_halves_the_rows():
    y, a, _ = example()
    found = heldout.score(y, a, threshold="youden").estimate("sensitivity")
    assert bounds(found) == wilson(found.value, 20 / 2)


def test_a_difference_in_accuracy_is_the_paired_t():
    right = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [100, 31, 8, 25], axis=0)
    y = np.arange(164) % 2
    said = {model: np.where(right[:, i], y, 1 - y) for i, model in enumerate("ab")}
    variance, df = variance_and_df(jackknife(np.mean, right[:, 0] - right[:, 1]))
    found = heldout.score(truth=y, predicted=said).difference("accuracy", "a", "b")
    assert found.p == pytest.approx(2 * stats.t.sf(23 / 164 / np.sqrt(variance), df))
    assert 0.5 < found.p / stats.binomtest(31, 39).pvalue < 1  # the exact test is cautious


def test_models_that_agree_on_every_row_may_differ_on_a_few():
    y = np.arange(200) % 2
    said = y ^ (np.arange(200) < 40)
    found = heldout.score(truth=y, predicted={"a": said, "b": said.copy()})
    assert found.difference("accuracy", "a", "b").high == pytest.approx(t(199) / 200)


def test_a_difference_in_auc_is_delongs_with_a_t_quantile():
    y, a, b = example()
    variance, df = variance_and_df(delong(y, a) - delong(y, b))
    found = heldout.score(y, {"a": a, "b": b}).difference("auc", "a", "b")
    assert found.p == pytest.approx(2 * stats.t.sf(found.value / np.sqrt(variance), df + 5))


def test_a_difference_at_the_top_of_the_ranking_is_widened_like_its_sides():
    y, a, _ = example()
    a = special.expit(special.logit(a) + y)
    b = special.expit(special.logit(a) + np.random.default_rng(0).normal(0, 0.7, 60))
    one, other = (jackknife(sk.average_precision_score, y, score) for score in (a, b))
    run = heldout.score(y, {"a": a, "b": b}, metrics="average_precision")
    widths = [np.ptp(bounds(run.estimate("average_precision", model))) for model in "ab"]
    variance, df = variance_and_df(one - other)
    reach = np.hypot(*widths) / 2 * np.sqrt(variance / (one @ one + other @ other))
    assert reach > t(df) * np.sqrt(variance)
    found = run.difference("average_precision", "a", "b")
    assert found.high - found.value == pytest.approx(reach)


def resampled(learner="logistic", seed=0, rows=100, **options):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    y = x[:, 0] + random.normal(size=rows) > 0.3
    return heldout.compare(x, y, learner, jobs=1, **options)


def held_out(run, entries=None):
    """The first model's truth, probabilities and splits."""
    entries = entries or run.predictions.test
    truth = run.predictions.rows.truth == run.predictions.target.positive
    model = next(name for name in run.models if name != "baseline")
    return truth if entries.row is None else truth[entries.row], entries.outputs[model].scores


def accuracy_inflation(run, between):
    """The accuracy, its rows, and `between` of the folds' variance over the rows' variance."""
    (y, p), split = held_out(run), run.predictions.test.split
    right = (y == (p >= 0.5)) * 1.0
    by_fold = np.bincount(split, right) / np.bincount(split)
    ratio = between * by_fold.var(ddof=1) / (right.var(ddof=1) / len(right))
    return right.mean(), len(right), ratio


def test_cross_validation_takes_the_larger_of_two_variances():
    """One repeat of equal folds, whose jackknife scales each row by √(n/(n − 1))."""
    larger = set()
    for folds, factor in ((4, 2), (10, (t(9) / Z) ** 2), (20, 1.25)):
        for seed in range(4):
            run = resampled(seed=seed, folds=folds, repeats=1, stratify=False, metrics="accuracy")
            between = factor * (1 / folds + 1 / (folds - 1)) * 100 / 99
            value, rows, ratio = accuracy_inflation(run, between)
            found = run.estimate("accuracy", "logistic")
            assert bounds(found) == wilson(value, rows / max(1.5, ratio))
            larger.add((folds, ratio > 1.5))
    assert larger >= {(4, True), (10, True), (20, True), (4, False)}


def test_leave_one_out_divides_the_rows_by_its_factor():
    found = resampled(rows=40, scheme="loo").estimate("accuracy", "logistic")
    assert bounds(found) == wilson(found.value, 40 / 2.25)


def test_forward_chaining_adds_how_far_periods_differ_beyond_their_rows():
    differ = set()
    for seed in range(8):
        run = resampled(seed=seed, rows=120, scheme="time", time=np.arange(120), folds=5)
        value, rows, ratio = accuracy_inflation(run, 1 / 5 * 100 / 99)
        inflation = 1.25 + 2 * max(ratio - 1, 0)
        assert bounds(run.estimate("accuracy", "logistic")) == wilson(value, rows / inflation)
        differ.add(ratio > 1)
    assert differ == {True, False}


def test_a_blended_estimate_is_stretched_to_the_out_of_bag_interval():
    options = {"scheme": "bootstrap", "repeats": 10, "metrics": "accuracy"}
    model = "knn(n_neighbors=1)"
    plain, plus = (resampled(model, estimator=e, **options) for e in ("632", "632plus"))
    plain, plus = (run.estimate("accuracy", model) for run in (plain, plus))
    assert plain.low == pytest.approx(plus.low)
    assert plain.high - plain.value == pytest.approx(plus.high - plus.value)
    assert plain.low < (plain.value - 0.368) / 0.632 - 0.05


@pytest.fixture
def stretch(monkeypatch):
    """How far each bound moves for the biases that can be bounded."""

    def measure(make, metric, model=None):
        stretched = bounds(make().estimate(metric, model))
        monkeypatch.setattr(
            "heldout.analysis.estimation.measures.possible_bias", lambda *_: np.zeros(1)
        )
        return tuple(np.subtract(stretched, bounds(make().estimate(metric, model))))

    return measure


def test_average_precision_is_stretched_down_to_its_pooled_value(stretch):
    run = resampled(repeats=1)
    gap = sk.average_precision_score(*held_out(run))
    gap -= run.estimate("average_precision", "logistic").value
    assert gap < -0.01
    found = stretch(lambda: resampled(repeats=1), "average_precision", "logistic")
    assert found == pytest.approx((gap, 0))


def test_sensitivity_is_stretched_to_the_final_models_readiness_to_call(stretch):
    def make():
        return resampled("cart(max_depth=1)", seed=2, repeats=1)

    run = make()
    (y, p), (all_y, final) = held_out(run), held_out(run, run.predictions.apparent)
    (tn, fp), (fn, tp) = sk.confusion_matrix(y, p >= 0.5)
    trust = min((all_y != (final >= 0.5)).sum() / (fp + fn), 1)
    rows = ((final >= 0.5).sum() - tp - fp) * trust
    near = [(a + 0.5) * (b + 0.5) / (a + b + 1) for a, b in ((tp, fn), (fp, tn))]
    moved = rows * near[0] / sum(near) / (tp + fn)
    assert abs(moved) > 0.01
    found = stretch(make, "sensitivity", "cart(max_depth=1)")
    assert found == pytest.approx((min(moved, 0), max(moved, 0)))


def test_calibration_error_is_stretched_down_by_what_noise_adds(stretch):
    y = np.arange(400) % 5 < 1  # four in five rows are 0.75 off, and the rest 0.25
    noise = np.sqrt(320 * 0.75**2 + 80 * 0.25 * 0.75) / 400
    found = stretch(lambda: heldout.score(y, np.full(400, 0.75)), "calibration_error")
    assert found == pytest.approx((-np.sqrt(2 / np.pi) * noise, 0))


@pytest.mark.parametrize(("metric", "miss"), [("brier", 0.25), ("log_loss", np.log(2))])
def test_a_loss_allows_for_the_errors_that_a_flawless_sample_lacks(metric, miss):
    truth = np.arange(150) % 2
    sure = np.abs(truth - np.random.default_rng(0).uniform(1e-4, 1e-3, 150))
    one_slip = np.where(np.arange(150) == 0, 0.7, sure)
    run = heldout.score(truth=truth, scores={"sure": sure, "slip": one_slip}, metrics=metric)
    found = run.estimate(metric, "sure")
    assert found.high == pytest.approx(found.value + Z**2 * miss / 150)
    assert run.difference(metric, "sure", "slip").verdict == "undecided"
