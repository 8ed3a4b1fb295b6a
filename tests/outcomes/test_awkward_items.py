"""Per-item results as language models really give them."""

import numpy as np
import pytest

import heldout


@pytest.mark.parametrize(
    ("shape", "least", "most"),
    [
        (lambda z: np.exp(2 * z), 0.85, 1),
        (lambda z: np.exp(z), 0, 0.05),
        (lambda z: np.maximum(z - 1, 0), 0, 0.05),
        (lambda z: z + 10, 0, 0),
    ],
)
def test_only_a_tail_too_long_for_the_rows_is_marked(shape, least, most):
    values = shape(np.random.default_rng(0).normal(size=(30, 200)))
    run = heldout.score(values={f"m{at}": x for at, x in enumerate(values)}, metrics="mean")
    assert least <= np.mean([each.approximate for each in run.results.estimates]) <= most


def test_an_empty_answer_is_wrong_in_a_small_benchmark_too():
    gold = [f"answer {row}" for row in range(100)]
    given = [answer if row % 4 else None for row, answer in enumerate(gold)]
    assert heldout.score(truth=gold, predicted=given).estimate("accuracy").value == 0.75
    with pytest.raises(heldout.InputError, match="empty"):
        heldout.score(truth=list("ABCD") * 25, predicted=[None, *"BCD"] * 25)


def test_words_among_numeric_answers_point_to_exact_match():
    gold = [str(7 * row) for row in range(100)]
    given = [answer if row % 4 else "unsure" for row, answer in enumerate(gold)]
    with pytest.raises(heldout.InputError, match="--task classification"):
        heldout.score(truth=np.arange(100) * 7, predicted=given)
    run = heldout.score(truth=gold, predicted=given, task="classification", metrics="accuracy")
    assert run.estimate("accuracy").value == 0.75


@pytest.mark.parametrize(("usual", "stray"), [("pass", "pas"), ("pass", "i"), ("C", "0.5")])
def test_a_stray_word_is_blamed_and_not_the_usual_ones(usual, stray):
    with pytest.raises(heldout.InputError, match=f"holds '{stray}'. Most rows hold '{usual}'"):
        heldout.score(values=[usual] * 9 + [stray])


def test_a_segment_in_full_width_letters_and_a_nul_in_an_early_row(tmp_path):
    rows = ["v,sex,note", "1,\uff4d\uff41\uff4c\uff45,a\0", *["0,male,b", "1,male,c"] * 5]
    (tmp_path / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    run = heldout.score(tmp_path / "t.csv", values="v", by="sex")
    assert run.estimate("mean").value == pytest.approx(6 / 11)
    assert "segment_spelling" in [finding.code for finding in run.findings]
