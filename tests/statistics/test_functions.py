"""The plain metric functions never pair a column or a score with the wrong class."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import heldout
from heldout import InputError, metrics


def fitted(labels):
    random = np.random.default_rng(0)
    code = np.arange(90) % len(labels)
    x, y = np.eye(len(labels))[code] * 2 + random.normal(size=(90, len(labels))), labels[code]
    return LogisticRegression().fit(x, y), x, y


@pytest.mark.parametrize("kind", [str, object])
@pytest.mark.parametrize("labels", [["1", "2", "10"], ["no", "Yes"], ["b", "C", "a"]])
def test_a_matrix_is_in_the_order_of_predict_proba(labels, kind):
    model, x, y = fitted(np.array(labels, dtype=kind))
    right = sk.log_loss(y, model.predict_proba(x))
    assert metrics.log_loss(y, model.predict_proba(x)) == pytest.approx(right)
    run = heldout.score(truth=y, scores=model.predict_proba(x))
    assert run.estimate("log_loss").value == pytest.approx(right)


def test_columns_named_after_classes_may_come_in_any_order():
    frame = pl.DataFrame(np.eye(3), schema=["p_b", "p_a", "p_c"])
    assert metrics.brier(["b", "a", "c"], frame) == 0


def test_make_scorer_cannot_flip_a_score():
    model, x, y = fitted(np.array(["neg", "Pos"]))
    with pytest.raises(InputError, match="pos_label"):
        sk.make_scorer(metrics.auc, response_method="predict_proba")(model, x, y)
    scorer = sk.make_scorer(metrics.auc, response_method="predict_proba", pos_label="Pos")
    assert scorer(model, x, y) == pytest.approx(sk.get_scorer("roc_auc")(model, x, y))


def test_a_rating_is_not_read_as_labels():
    with pytest.raises(InputError, match="threshold="):
        metrics.sensitivity([0, 1, 1, 0], [1, 4, 5, 2])
    assert metrics.sensitivity([0, 1, 1, 0], [1, 4, 5, 2], threshold=5) == 0.5


def test_a_vector_of_ones_brings_no_class_zero():
    assert metrics.specificity([1, 2, 2, 1], [1, 1, 1, 1], positive=2) == 1
    with pytest.raises(InputError, match="positive="):
        metrics.f1([1, 2, 2, 1], [1, 1, 1, 1])


@pytest.mark.parametrize(
    "options", [{"threshold": "youden"}, {"threshold": np.nan}, {"weight": np.ones((2, 2))}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        metrics.f1([0, 1], [0.2, 0.7], **options)


def test_many_classes_do_not_excuse_probabilities_that_sum_to_two():
    with pytest.raises(heldout.InputError, match="sum to 1"):
        heldout.metrics.log_loss(np.arange(400), np.full((400, 400), 1 / 200))


def test_perfect_mcc_is_not_rounded_past_one():
    random = np.random.default_rng(0)
    truth = np.arange(30) % 3
    values = [heldout.metrics.mcc(truth, truth, weight=random.random(30)) for _ in range(50)]
    assert min(values) == pytest.approx(1)
    assert max(values) <= 1


def test_a_class_that_is_listed_twice_is_refused():
    with pytest.raises(heldout.InputError, match="named twice"):
        heldout.metrics.accuracy(["no", "yes"], np.eye(3)[1:], classes=["no", "yes", "Yes"])


@pytest.mark.parametrize("name", ["truth", "prediction", "weight"])
def test_masked_values_are_missing(name):
    given = {"truth": [0, 1, 1, 0], "prediction": [0.2, 0.7, 0.1, 0.4], "weight": [1, 1, 1, 1]}
    assert metrics.auc(**given | {name: np.ma.array(given[name])}) == 0.5
    with pytest.raises(InputError, match=rf"{name} is masked at positions \[2\]"):
        metrics.auc(**given | {name: np.ma.array(given[name], mask=[0, 0, 1, 0])})
