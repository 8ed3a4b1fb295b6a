"""The text of `--help`: examples first, then the options by purpose."""

from typing import Any

from heldout.cli.commands import COMMANDS, Command
from heldout.cli.options import TAKE_SEVERAL, options_of
from heldout.records.options.declaration import Declared, Panel

_PURPOSE = "How good a model is on new data, how sure that is, and whether it beats another."
_NAME_WIDTH = 20
_STATUSES = {
    "0": "Done.",
    "2": "Bad input.",
    "3": "A --require is refuted.",
    "4": "A --require is undecided.",
    "5": "A --learner failed.",
}


def write_overview(formatter: Any) -> None:
    """`formatter` is Click's, which wraps text to the terminal."""
    _begin(formatter, "COMMAND", _PURPOSE)
    with formatter.section("Commands"):
        formatter.write_dl([(command.name, command.summary) for command in COMMANDS])
    with formatter.section("Start with"):
        formatter.write_text("heldout compare data.csv --target COLUMN")
        formatter.write_text("heldout COMMAND --help")
        formatter.write_text("heldout --version")
    with formatter.section("Exit status"):
        formatter.write_dl(list(_STATUSES.items()))


def write(command: Command, formatter: Any) -> None:
    _begin(formatter, f"{command.name} {command.usage}", command.summary)
    with formatter.section("Examples"):
        for example in command.examples:  # unwrapped, so that it can be pasted
            formatter.write(f"  {example}\n")
    options = options_of(command).values()
    for panel in (None, *Panel):
        if rows := [_row(each) for each in options if each.option.panel is panel]:
            with formatter.section(panel.value if panel else "Input"):
                formatter.write_dl(rows, col_max=_NAME_WIDTH)
    if any(map(_takes_several, options)):
        formatter.write_paragraph()
        formatter.write_text("An option with ... takes several values, or can be repeated.")


def _begin(formatter: Any, usage: str, summary: str) -> None:
    formatter.write(f"Usage: heldout {usage} [OPTIONS]\n")
    formatter.write_paragraph()
    formatter.write_text(summary)


def _takes_several(declared: Declared) -> bool:
    return declared.option.kind.repeats and declared.flag in TAKE_SEVERAL


def _row(declared: Declared) -> tuple[str, str]:
    option = declared.option
    flags = ", ".join(filter(None, [declared.flag, declared.off_flag])) if option.panel else ""
    value = f"{option.metavar or ''}{'...' * _takes_several(declared)}"
    return f"{flags} {value}".strip().ljust(_NAME_WIDTH), option.help or ""
