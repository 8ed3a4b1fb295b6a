from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

import heldout
from heldout.report.prose.methods import paragraph

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=150)
    return pl.DataFrame({"x": x, "y": np.where(x + rng.normal(size=150) > 0, "yes", "no")})


@pytest.fixture(scope="module")
def untidy(table):
    row = pl.int_range(pl.len())
    data = table.with_columns(
        x=pl.when(row % 10 > 0).then("x"), y=pl.when(row >= 7).then("y"), w=1 + row % 3
    )
    return heldout.compare(
        data, "y", ["logistic", "knn"], weight="w", interval="bootstrap", **QUICK
    )


def test_the_paragraph_owns_up_to_rows_that_lacked_a_prediction():
    data = {"y": [0, 1] * 10, "a": [0.2, 0.7] * 10, "b": [None] * 3 + [0.4] * 17}
    results = heldout.score(data, "y", ["a", "b"], drop_missing=True).results
    assert results.procedure.dropped == {"missing_prediction": 3}
    assert "17 rows, after dropping 3 rows with no prediction from some model" in paragraph(results)


def test_the_paragraph_says_what_was_done_to_the_rows_and_learners(untidy):
    text = paragraph(untidy.results)
    assert "143 rows, after dropping 7 rows with no outcome" in text
    assert "logistic regression with a ridge penalty, C = 1 (logistic)" in text
    assert "imputed by the median" in text
    assert "We fitted knn without the weights." in text
    assert "resamples" not in text


def test_the_paragraph_survives_a_saved_run(untidy, tmp_path):
    untidy.save(tmp_path / "run.parquet")
    again = heldout.score(tmp_path / "run.parquet").results
    texts = [paragraph(each).partition("The analysis used")[0] for each in (untidy.results, again)]
    assert texts[0] == texts[1]


def test_an_old_run_claims_nothing_of_its_fitting():
    text = paragraph(heldout.score(Path(__file__).parents[1] / "api/format_1.parquet").results)
    assert "was estimated by" in text
    assert not any(word in text for word in ("ridge", "imputed", "standardised", "in fitting"))


def test_resamples_are_claimed_only_when_they_were_drawn(two_models):
    drawn = heldout.score(**two_models, metrics="auc", interval="bootstrap", resamples=50)
    assert "drew 50 resamples" in paragraph(drawn.results)
    bare = heldout.score(**two_models, metrics="auc", interval="none")
    assert "confidence intervals" not in paragraph(bare.results)


def test_a_models_own_threshold_is_not_called_a_half(table):
    own = FixedThresholdClassifier(LogisticRegression(), threshold=0.2)
    text = paragraph(heldout.compare(table, "y", {"keen": own}, **QUICK).results)
    assert "the model's own" in text
    assert "0.5" not in text.partition("The analysis used")[0]
    assert "imputed" not in text


@pytest.mark.parametrize(
    ("learner", "words"),
    [("logistic(C=0.1)", "ridge penalty, C = 0.1"), ("logistic(l1_ratio=1)", "lasso penalty")],
)
def test_the_penalty_is_the_one_in_force(table, learner, words):
    assert words in paragraph(heldout.compare(table, "y", learner, **QUICK).results)


def test_test_rows_that_were_also_trained_on_are_told_of(table):
    wide = table.with_columns(z=pl.col("x").reverse(), v=pl.col("x").shuffle(0))
    run = heldout.compare(wide.head(100), "y", "logistic", test=wide.tail(53), jobs=1)
    assert "We did not score 3 test rows" in paragraph(run.results)
