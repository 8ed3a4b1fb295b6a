"""A field inside a record is named as in `meta.topic`, and reads as a column of its own would."""

import json

import numpy as np
import polars as pl
import pytest

import heldout

RANDOM = np.random.default_rng(0)
FLAT = pl.DataFrame(
    {
        "y": RANDOM.integers(0, 2, 60),
        "p": RANDOM.random(60),
        "topic": RANDOM.choice(["law", "maths"], 60),
        "n": RANDOM.permutation(60),
    }
)
NESTED = FLAT.select("y", "p", meta=pl.struct("topic", source=pl.struct("n", "p")))
RECORDS = NESTED.to_dicts()
WRITERS = {
    "lines": NESTED.write_ndjson,
    "array": NESTED.write_json,
    "parquet": NESTED.write_parquet,
    "with NaN": lambda path: path.write_text(
        "\n".join(json.dumps(record | {"loss": float("nan")}) for record in RECORDS)
    ),
}


def figures(run):
    return [(each.metric, each.value) for each in run.results.estimates if each.value == each.value]


@pytest.mark.parametrize("form", WRITERS)
def test_any_role_may_be_a_nested_field(form, tmp_path):
    WRITERS[form](path := tmp_path / "log")
    found = heldout.score(path, truth="y", scores="meta.source.p", by="meta.topic")
    assert figures(found) == figures(heldout.score(FLAT, truth="y", scores="p", by="topic"))
    with pytest.raises(heldout.InputError, match=r"Did you mean 'meta\.topic'"):
        heldout.score(path, truth="y", scores="p", by="meta.topc")


def test_files_are_joined_on_one():
    files = {"a": NESTED.drop("p"), "b": NESTED.drop("y").reverse()}
    found = heldout.score(
        list(files.values()), truth="y", scores="p", id="meta.source.n", by="meta.topic"
    )
    assert figures(found) == figures(heldout.score(FLAT, truth="y", scores="p", by="topic"))


def test_it_makes_segments_in_compare_but_is_no_feature():
    found = heldout.compare(NESTED, "y", "logistic", by="meta.topic", repeats=1)
    expected = heldout.compare(FLAT["y", "p"], "y", "logistic", by=FLAT["topic"], repeats=1)
    assert figures(found) == figures(expected)
    with pytest.raises(heldout.InputError, match="nested field"):
        heldout.compare(NESTED, "y", keep="meta.topic")
