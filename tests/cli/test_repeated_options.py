"""An option given twice never loses a value."""

import json

import pytest

SCORE = "score heart_predictions.csv --truth disease --score logistic"


@pytest.mark.parametrize(
    ("words", "option"),
    [
        (f"{SCORE} --truth sex", "--truth"),
        (f"{SCORE} --level 0.9 --level=0.8", "--level"),
        ("compare heart.csv --target disease --group sex --group age", "--group"),
        ("counts --tp 1 --fp 2 --fn 3 --tn 4 --tp 5", "--tp"),
    ],
)
def test_an_option_that_takes_one_value_is_refused_a_second(cli, words, option):
    done = cli(words)
    assert (done.status, f"{option} takes one value" in done.err) == (2, True)


@pytest.mark.parametrize("by", ["--by sex --by ward", "--by sex ward", "--by sex,ward --json"])
def test_by_takes_several_columns(cli, folder, by):
    (folder / "few.csv").write_text(
        "y,p,sex,ward\n" + "".join(f"{n % 2},0.{n % 7},{n % 3},{n % 5}\n" for n in range(90))
    )
    found = json.loads(cli(f"score few.csv --truth y --score p {by} --json").out)
    assert list(found["segments"]) == [
        *(f"sex={n}" for n in "012"),
        *(f"ward={n}" for n in "01234"),
    ]


@pytest.mark.parametrize(
    "words",
    [
        "heart_predictions.csv --truth disease --score logistic cart",
        "--truth disease --score logistic cart heart_predictions.csv",
        "--score logistic --score cart heart_predictions.csv --truth disease",
    ],
)
def test_an_option_that_repeats_takes_several_words(cli, words):
    found = json.loads(cli(f"score {words} --metric auc --json").out)
    assert [card["model"] for card in found["models"]] == ["logistic", "cart"]


def test_a_mistyped_file_after_an_option_is_named(cli):
    assert "no such file as 'hart.csv'" in cli("score --truth disease --score cart hart.csv").err


def test_a_word_after_an_output_is_never_overwritten(cli, folder):
    before = (folder / "heart.csv").read_bytes()
    assert cli(f"{SCORE} --out table.md heart.csv").status == 2
    assert (folder / "heart.csv").read_bytes() == before
