"""A verdict and the interval beside it either agree, or the words say why they do not."""

import numpy as np
import pytest
from reading import verdict_of

import heldout
from heldout.report.formats.exports import FORMATS


def right_on(**rows):
    truth = np.arange(200) % 2
    predicted = {
        name: np.where(np.isin(np.arange(200), right), truth, 1 - truth)
        for name, right in rows.items()
    }
    return {"truth": truth, "predicted": predicted, "metrics": "accuracy"}


@pytest.fixture(scope="module")
def adjusted_away():
    return heldout.score(**right_on(a=range(150), b=range(15, 155), c=range(14, 156)))


def test_a_gap_that_excludes_zero_is_not_called_indistinguishable(adjusted_away):
    gap = adjusted_away.difference("accuracy", "a", "b")
    assert gap.low > 0
    assert gap.verdict == "undecided"
    text = verdict_of(adjusted_away)
    assert "against c, a could still be" in text
    assert "Against b the interval of the gap, 0.05" in text
    assert "one pair alone" in text


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_says_why_beside_the_interval(adjusted_away, extension):
    assert "is for this pair alone" in FORMATS[extension](adjusted_away.results)


def test_the_exact_test_is_named_where_no_adjustment_is_to_blame():
    run = heldout.score(**right_on(a=range(150), b=range(5, 150)), interval="classic")
    gap = run.difference("accuracy", "a", "b")
    assert gap.low > 0
    assert gap.p == pytest.approx(2 / 2**5)
    assert "exact test" in gap.note
    assert "the test, which decides" in verdict_of(run)
    assert "adjusted" not in verdict_of(run)


def test_the_headline_owns_up_to_the_adjustment():
    rows = right_on(a=range(150), baseline=range(15, 155), c=range(14, 156))
    assert "allowing for how many were tried" in verdict_of(heldout.score(**rows))


def test_the_expected_score_is_approximate_where_the_models_own_is():
    rows = right_on(a=range(150), b=range(15, 155))
    run = heldout.score(**rows, group=np.arange(200) % 5)
    assert verdict_of(run).count("approximate 95% CI") == 2
