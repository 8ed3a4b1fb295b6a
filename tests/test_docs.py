"""Runs the examples in the README and the docs: Python blocks, and `heldout` lines of shell."""

import re
import shlex
import shutil

import matplotlib
import pytest
from reference import ROOT

from heldout.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND_AND_EXCERPT = re.compile(r"^```sh\n([^`]*)```\s+```text\n([^`]*)```", re.MULTILINE)
STATED_STATUS = re.compile(r"# exit status (\d)")


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run_command(line):
    """A command must succeed, unless a comment on its line states another exit status."""
    words = shlex.split(line, comments=True)[1:]
    if ">" in words:
        words = words[: words.index(">")]
    with pytest.raises(SystemExit) as ending:
        main(words)
    stated = STATED_STATUS.search(line)
    assert ending.value.code == (int(stated[1]) if stated else 0), line


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("beside_examples")
def test_the_tutorial_quotes_real_output(capsys):
    steps = COMMAND_AND_EXCERPT.findall(TUTORIAL.read_text(encoding="utf-8"))
    assert len(steps) == len(blocks(TUTORIAL))
    for command, excerpt in steps:
        run_command(command.replace("\\\n", " "))
        printed = " ".join(capsys.readouterr().out.split())
        for line in excerpt.splitlines():
            assert " ".join(line.split()) in printed, command


@pytest.mark.usefixtures("beside_examples")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page) and page != TUTORIAL], ids=lambda p: p.name
)
def test_examples_run(page):
    matplotlib.use("agg")
    namespace = {"__name__": "__main__"}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("heldout "):
                    run_command(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_site_lists_every_page():
    listed = re.findall(r"[\w-]+\.md", (ROOT / "mkdocs.yml").read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(page.name for page in PAGES[1:])


def test_the_readme_lists_every_page():
    table = PAGES[0].read_text(encoding="utf-8").partition("## Documentation")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []
