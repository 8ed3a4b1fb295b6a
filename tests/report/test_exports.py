import csv
import json
import re
from io import StringIO

import numpy as np
import pytest
from markdown_it import MarkdownIt

import heldout
from heldout.report.formats import latex, markdown
from heldout.report.formats.exports import FORMATS

CONTRACT = {
    "estimates": "model metric class segment value low high method note",
    "differences": "model versus metric segment value low high p p_adjusted test verdict",
    "confusion": "model counts",
    "curves": "model kind class x y threshold",
    "models": "model size text fit_seconds error",
    "findings": "code message",
}


def test_json_is_strict_and_keeps_the_contract(any_run):
    record = any_run.to_dict()
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    assert record["format"] == 1
    assert {"task", "n", "classes", "positive"} <= record.keys()
    for part, fields in CONTRACT.items():
        assert all(set(fields.split()) <= item.keys() for item in record[part])


def test_json_has_whole_counts_and_a_reason_for_each_null():
    record = heldout.counts(tp=4, fp=0, fn=1, tn=9).to_dict()
    assert json.dumps(record["confusion"][0]["counts"]) == "[[9, 0], [1, 4]]"
    nulls = {e["metric"]: e["note"] for e in record["estimates"] if e["value"] is None}
    assert "lr_positive" in nulls
    assert all(nulls.values())


def test_csv_has_every_estimate_with_every_digit(multiclass):
    rows = list(csv.DictReader(StringIO(FORMATS[".csv"](multiclass.results))))
    assert [(row["metric"], row["class"] or None, float(row["value"])) for row in rows] == [
        (e.metric, e.class_, e.value) for e in multiclass.results.estimates
    ]


def test_csv_holds_no_formula_and_leaves_numeric_labels_alone():
    labels = np.resize(["-1", "=A1", "+cmd", "@x", "-2+3"], 50)
    results = heldout.score(truth=labels, predicted={"=m()": labels}).results
    rows = list(csv.DictReader(StringIO(FORMATS[".csv"](results))))
    assert {row["class"] for row in rows} == {"", "-1", "'=A1", "'+cmd", "'@x", "'-2+3"}
    assert {row["model"] for row in rows} == {"'=m()"}


@pytest.mark.parametrize(
    "name",
    [
        *("naive_bayes", "_a_", "*a*", "a|b", "a\\|b", "`a`", "[a](b)", "![a](b)", "<b>a</b>"),
        *("&amp;", "~~a~~", "# a", "- a", "1. a", "> a", "a\\", "$a$", "@a", "#1", "https://a"),
    ],
)
def test_markdown_shows_a_name_as_it_is(name):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for text in (markdown.escaped(name), f"| {markdown.escaped(name)} |\n| - |"):
        tokens = parser.parse(text)
        assert tokens[0].type in {"paragraph_open", "table_open"}
        (parts,) = (token.children for token in tokens if token.type == "inline")
        assert [(p.type, p.content.replace("\u2060", "")) for p in parts] == [("text", name)]


def test_markdown_has_the_verdict_and_whole_tables_and_mentions_no_one(awkward):
    text = FORMATS[".md"](awkward.results)
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert page.count("<table>") == 3
    assert "ranks first" in page
    assert "<b " not in page
    assert "@team" not in text


def test_latex_escapes_each_special_character():
    assert latex.escaped(r"[a_b]&5%$#{\x}~^--") == (
        r"{[}a\_b{]}\&5\%\$\#\{\textbackslash{}x\}\textasciitilde{}\textasciicircum{}-{}-"
    )


def test_latex_rows_have_as_many_cells_as_their_table(any_run):
    text = FORMATS[".tex"](any_run.results)
    tables = re.findall(r"^\\begin\{tabular\}\{(.*?)\}\n(.*?)\\bottomrule", text, re.S | re.M)
    assert tables
    for columns, body in tables:
        width = len(re.sub(r"\{.*?\}", "", columns))
        rows = [line for line in body.splitlines() if line.endswith(r"\\")]
        assert {len(re.split(r"(?<!\\)&", row)) for row in rows} == {width}
    assert r"\input" not in text


def test_the_notebook_view_is_a_fragment_with_no_script(awkward):
    view = awkward._repr_html_()
    assert "ranks first" in view
    assert "&lt;/script&gt;" in view
    assert not re.search("<(script|html|b id)", view)


@pytest.mark.parametrize("suffix", [".html", ".json", ".csv", ".md", ".tex"])
def test_a_lone_model_is_named(suffix, tmp_path):
    run = heldout.score(truth=[0, 1, 0, 1], scores={"nomogram": [0.2, 0.9, 0.6, 0.4]})
    run.save(path := tmp_path / f"report{suffix}")
    assert "nomogram" in path.read_text(encoding="utf-8")


def test_markdown_of_many_models_segments_and_metrics_fits_in_a_comment():
    random = np.random.default_rng(0)
    truth = random.random(2400) < 0.5
    scores = {f"m{at}": (truth + 2 * random.random(2400)) / 3 for at in range(10)}
    metrics = ["auc", "brier", "log_loss", "accuracy", "f1", "mcc"]
    run = heldout.score(truth, scores, by=np.arange(2400) % 60, metrics=metrics)
    text = markdown.document(run.results)
    assert len(text) <= 65_536
    assert text.count("The first 30 of 60 rows") == len(metrics)
    assert text.endswith("</details>\n")
