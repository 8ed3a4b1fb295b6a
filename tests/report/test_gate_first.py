"""What a reader must not miss comes first, and nothing is said over and over."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import heldout
from heldout.report.grids.grid import Cell, Grid
from heldout.report.segment_order import too_small

FAILED = "The gate failed: of 2 rules, 1 is refuted."


@pytest.fixture(scope="module")
def gated():
    """Of 30 sites, one of the smaller is wrong half the time, and five have 8 rows."""
    sizes = [400] * 24 + [120] + [8] * 5
    site = np.repeat([f"s{number:02}" for number in range(30)], sizes)
    rng = np.random.default_rng(0)
    truth = np.arange(len(site)) % 2
    right = rng.random(len(site)) < np.where(site == "s24", 0.5, 0.95)
    table = {"y": truth, "new": np.where(right, truth, 1 - truth), "site": site}
    rules = ["error_rate <= 0.999", "accuracy >= 0.8"]
    return heldout.score(table, "y", predicted="new", by="site", metrics="f1", require=rules)


def text_of(run, form, folder):
    if form == "terminal":
        return " ".join(run.summary().split())
    if form == "notebook":
        return run._repr_html_()
    run.save(folder / f"report.{form}")
    return (folder / f"report.{form}").read_text()


@pytest.mark.parametrize("form", ["terminal", "notebook", "md", "html"])
def test_the_failure_comes_before_the_praise(gated, tmp_path, form):
    text = text_of(gated, form, tmp_path)
    assert text.index(FAILED) < text.index("where site is s24") < text.index("new has F1")
    assert "undecided in 5 segments too small to judge" in text
    opening = text[text.index(FAILED) : text.index("new has F1")]
    assert opening.count("accuracy") == opening.count("error_rate") == 1


def test_the_record_and_the_tables_tell_of_the_gate(gated, binary, tmp_path):
    record = gated.to_dict()
    assert (record["gate"], binary.to_dict()["gate"]) == ("refuted", None)
    assert record["verdict"]["text"].startswith(FAILED)
    paper = text_of(gated, "tex", tmp_path)
    assert paper.index(FAILED) < paper.index("where site is s24") < paper.index("toprule")
    assert all(FAILED in row for row in text_of(gated, "csv", tmp_path).splitlines()[1:])


@pytest.mark.parametrize(("kind", "first"), [("rule", "site=s24"), ("segments", "s24")])
def test_charts_start_with_the_worst_segment_and_leave_out_the_small(gated, kind, first):
    ax = gated.plot(kind, Figure().add_subplot())
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert (names[0], len(names)) == (first, 20)
    assert not any(re.search("s2[5-9]", name) for name in names)


def test_small_segments_are_folded_and_not_lost(gated, tmp_path):
    comment = text_of(gated, "md", tmp_path)
    assert re.findall(r"^\| (s2[3-9]) ", comment, re.MULTILINE) == ["s24", "s23"]
    on_screen = re.findall(r"^ (s\d\d) ", gated.summary(), re.MULTILINE)
    assert (on_screen[0], len(on_screen)) == ("s24", 20)
    assert "The first 20 of 25 rows" in gated.summary()
    assert "s27" in text_of(gated, "html", tmp_path).split("<summary>5 segments too small")[1]


def test_one_model_gets_few_statistics_on_a_screen_and_all_in_a_file(two_models, tmp_path):
    run = heldout.score(truth=two_models["truth"], scores=two_models["scores"]["strong"])
    table = run.summary().split(" Statistics\n")[1].split("\n\n")[0]
    assert len(re.findall(r"\d\)$", table, re.MULTILINE)) == 10
    assert f"has {len(run.results.metrics) - 10} more statistics" in table
    assert "kappa" not in table
    assert "kappa" in text_of(run, "md", tmp_path)


def test_a_finding_of_many_models_is_said_once(two_models):
    risk = two_models["scores"]["strong"]
    run = heldout.score(truth=two_models["truth"], scores={f"m{n}": risk / n for n in range(4, 12)})
    assert [finding.code for finding in run.findings].count("miscalibration") == 8
    text = " ".join(run.summary().split())
    assert text.count("cannot be taken at face value") == 1
    assert re.search(r"The like is found for (m\d+, ){4}m\d+ and 2 more", text)


@pytest.mark.parametrize(
    ("options", "share"),
    [({}, 0.25), ({"prevalence": 0.4}, 0.4), ({"weight": np.resize([3, 1, 1, 1], 400)}, 0.5)],
)
def test_net_benefit_comes_with_that_of_treating_all(options, share):
    truth, risk = np.resize([1, 0, 0, 0], 400), np.linspace(0.01, 0.6, 400)
    run = heldout.score(truth=truth, scores=risk, metrics="net_benefit(threshold=0.2)", **options)
    (said,) = re.findall(r"at 0.2 is (\S+) from treating all", " ".join(run.summary().split()))
    assert float(said) == pytest.approx(share - (1 - share) * 0.2 / 0.8, abs=5e-4)


def test_a_cut_table_keeps_only_the_footnotes_that_it_cites():
    rows = [[Cell("a", mark="1")], [Cell("b", mark="2")]]
    grid = Grid("AUC", [Cell("site")], rows, ["[1] Few rows.", "[2] One class.", "Adjusted."])
    assert grid.cut(1).notes[1:] == ["[1] Few rows.", "Adjusted."]


def test_a_small_segment_stays_folded_though_a_lesser_metric_differs_there():
    truth, site = np.arange(1128) % 2, np.repeat([f"s{at}" for at in range(12)], [100] * 11 + [28])
    risk = 0.35 + 0.3 * truth + np.random.default_rng(0).uniform(-0.2, 0.2, len(truth))
    scores = {
        "new": np.where(site == "s11", risk / 2, risk),
        "old": np.where(site == "s0", 1 - risk, risk),
    }
    results = heldout.score(truth, scores, by=site).results
    assert any(each.verdict == "worse" for each in results.differences if each.segment == "s11")
    assert too_small(results) == {"s11"}
