import numpy as np
import pytest
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from heldout.common.errors import InputError
from heldout.learners.naive_bayes import MixedNB

RANDOM = np.random.default_rng(0)
Y = RANDOM.choice(["a", "b", "c"], 300, p=[0.6, 0.3, 0.1])
NUMBERS = RANDOM.normal(size=(300, 2)) * [1, 5] + (Y == "b")[:, None]
CODES = RANDOM.integers([2, 5], size=(300, 2)) + (Y == "c")[:, None]


@pytest.mark.parametrize("weights", [None, RANDOM.exponential(size=300) * (CODES[:, 1] != 2)])
@pytest.mark.parametrize(("numeric", "categorical"), [(2, 2), (2, 0), (0, 2)])
def test_it_is_scikit_learns_two_models_with_one_prior(weights, numeric, categorical):
    joint = 0
    if numeric:
        gaussian = GaussianNB(var_smoothing=0.01).fit(NUMBERS, Y, weights)
        joint += gaussian.predict_joint_log_proba(NUMBERS)
    if categorical:
        counted = CategoricalNB(alpha=0.5, fit_prior=not numeric).fit(CODES, Y, weights)
        joint += counted.predict_joint_log_proba(CODES)
    X = np.hstack([NUMBERS[:, :numeric], CODES[:, :categorical]])
    model = MixedNB(numeric, alpha=0.5, var_smoothing=0.01).fit(X, Y, weights)
    assert model.predict_proba(X) == pytest.approx(softmax(joint, axis=1), abs=1e-12)


def test_a_class_without_weight_is_never_predicted():
    X = np.hstack([NUMBERS, CODES])
    probabilities = MixedNB(2).fit(X, Y, 1.0 * (Y != "a")).predict_proba(X)
    assert not probabilities[:, 0].any()
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_level_that_was_not_taught_counts_as_the_first():
    unseen, first = MixedNB().fit(CODES, Y).predict_proba(np.array([[9, 1], [0, 1]]))
    assert unseen == pytest.approx(first)


@pytest.mark.parametrize("setting", [{"alpha": -1}, {"alpha": "much"}, {"var_smoothing": np.nan}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match="Give a number from 0 up"):
        MixedNB(2, **setting).fit(NUMBERS, Y)
