import inspect
import json
import re
import shlex

import pytest
from reference import reference

import heldout
from heldout.cli.commands import COMMANDS
from heldout.records.options import DECLARED

SCORE = "score heart_predictions.csv --truth disease --score logistic"
TARGETS = {
    "concrete": "compressive_strength",
    "credit": "status",
    "german_credit": "risk",
    "glass": "type",
    "heart": "disease",
    "ionosphere": "signal",
    "remote_work": "remote",
    "sacramento": "price",
    "titanic": "survived",
    "vehicle": "vehicle",
    "votes": "party",
}


def test_the_first_command(cli):
    done = cli("compare heart.csv --target disease")
    assert (done.status, "Traceback" in done.err) == (0, False)
    for part in ("303 rows", "10-fold CV × 5", "95% CI", "training", "ranks first", "baseline"):
        assert part in done.out
    assert max(map(len, done.out.splitlines())) <= 80


@pytest.mark.parametrize("name", TARGETS)
def test_compare_runs_on_the_reference_data(cli, name):
    path = reference(f"data/{name}.csv")
    done = cli(f"compare --target {TARGETS[name]} --folds 3 --repeats 1 --json", path)
    models = json.loads(done.out)["models"]
    assert len(models) >= 4
    assert [model["error"] for model in models] == [None] * len(models)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compare absent.csv --target y", "absent.csv"),
        ("compare heart.csv --target diseas", "diseas"),
        ("compare one_class.csv --target y", "class"),
        ("compare empty.csv --target y", "empty.csv"),
        ("compare header.csv --target y", "rows"),
        ("compare tiny.csv --target y --folds 10", "--folds"),
        ("compare heart.csv --target disease --learner nope", "nope"),
        ("compare heart.csv --target disease --scheme nope", "--scheme"),
        ("compare heart.csv --target disease --metric rmse", "rmse"),
        (f"{SCORE} --level 95", "--level"),
        (f"{SCORE} --interval exact", "--interval"),
        (f"{SCORE} --threshold best", "--threshold"),
        (f"{SCORE} --task ranking", "--task"),
        (f"{SCORE} --require auc", "--require"),
        (f"{SCORE} --figure-format png", "--figures"),
        (f"{SCORE} --positive \x1b[2J[bold]", "[bold]"),
        ("score heart_predictions.csv", "--truth"),
        ("score absent.parquet", "absent.parquet"),
        ("counts --tp -1 --fp 1 --fn 1 --tn 1", "--tp"),
        ("plan --metric auc --expected 0.8", "--width"),
    ],
)
def test_bad_input_gets_one_message(cli, folder, words, message):
    (folder / "one_class.csv").write_text("x,y\n" + "".join(f"{i % 7},a\n" for i in range(40)))
    (folder / "empty.csv").write_text("")
    (folder / "header.csv").write_text("x,y\n")
    (folder / "tiny.csv").write_text("x,y\n1.5,a\n2.5,b\n0.5,a\n3.5,b\n")
    done = cli(words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert "\x1b" not in done.err


def test_bad_usage_is_status_2(cli):
    assert cli("compare heart.csv").status == cli(f"{SCORE} --seed x").status == 2


@pytest.mark.parametrize(
    ("rules", "status"),
    [(["auc>0.8"], 0), (["auc>0.8", "auc>0.9"], 4), (["auc>0.9", "auc>0.99"], 3)],
)
def test_the_gate_sets_the_exit_status(cli, folder, rules, status):
    done = cli(f"{SCORE} --json --out gate.md --require", *rules)
    assert (done.status, json.loads(done.out)["n"]) == (status, 303)
    assert done.err.count("auc>") == len(rules)
    assert (folder / "gate.md").exists()


def test_the_reported_command_reproduces_the_run(cli):
    options = {"folds": 3, "repeats": 1, "stratify": False, "ignore": ["age", "sex"], "seed": 4}
    run = heldout.compare("heart.csv", "disease", ["knn(n_neighbors=3)"], **options)
    done = cli("", *shlex.split(run.results.command)[1:], "--json")
    assert json.loads(done.out)["estimates"] == run.to_dict()["estimates"]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_keyword_is_declared_and_has_an_option(cli, command):
    shown = cli(command.name, "--help").out
    for name, parameter in inspect.signature(getattr(heldout, command.name)).parameters.items():
        declared = DECLARED[command.name][name]
        assert name in ("data", "progress") or declared.flag in shown
        # Any other default would pass for a given value, and override that of a saved run.
        assert parameter.default in (
            parameter.empty,
            declared.default if declared.is_switch else None,
        )


@pytest.mark.parametrize("name", ["compare", "score"])
def test_every_declaration_is_in_the_signature(name):
    taken = set(inspect.signature(getattr(heldout, name)).parameters)
    # The ranges of a marker are a setting that runs save, but only `score` has markers.
    assert set(DECLARED[name]) ^ taken == ({"cuts"} if name == "compare" else set())


def test_counts(cli):
    done = cli("counts --tp 731 --fp 270 --fn 78 --tn 1500 --json --metric recall specificity")
    values = {one["metric"]: one["value"] for one in json.loads(done.out)["estimates"]}
    assert values == pytest.approx({"sensitivity": 731 / 809, "specificity": 1500 / 1770})


def test_plan(cli):
    # Wilson's interval at one half is z / sqrt(n + z²) wide, which is 0.1 at n = 380.3.
    words = "plan --metric accuracy --expected 0.5 --width 0.1"
    assert json.loads(cli(words, "--json").out)["rows"] == 381
    assert cli(words).out.startswith("381 test rows give a 95% interval about 0.100 wide")


def test_help_and_version(cli):
    groups = {part.split(":")[0]: part for part in cli("compare --help").out.split("\n\n")}
    assert "--folds K" in groups["Resampling"]
    assert "--require RULE..." in groups["Gates and breakdowns"]
    assert re.search(r"--json +Print", groups["Output"])
    assert "Exit status" in cli("--help").out
    assert cli("--version").out == f"heldout {heldout.__version__}\n"
