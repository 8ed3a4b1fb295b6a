"""Users' text made safe to show. Each output format adds its own escaping to this."""

import re
from collections.abc import Iterable

from rich.cells import cell_len, chop_cells

# Control characters, line separators, overrides of the writing direction, and what XML forbids.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_WORD_ENDS = re.compile(r"(?<= )|(?<=[:/])(?! )|(?<=\w\()|(?<==)(?=[^\W\d])")
_JOINTS = re.compile(r"(?<=\w[_.,-])(?=[^\W\d])|(?<=[a-z])(?=[A-Z])")


def printable(text: str) -> str:
    """`text` on one line, with each control character spelt out as Python would (`\\x1b`)."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> str:
    """As `printable`, for text that is meant to have several lines."""
    return "\n".join(map(printable, text.rstrip().split("\n")))


def folded(name: str, width: int) -> list[str]:
    """`name` in lines of at most `width` columns, broken at spaces or punctuation if it can be."""
    lines = [""]
    for word in _WORD_ENDS.split(name):
        for piece in [word] if cell_len(word.rstrip()) <= width else syllables(word):
            if cell_len(lines[-1] + piece.rstrip()) <= width:
                lines[-1] += piece
            else:
                lines += chop_cells(piece, width)
    return [line.rstrip() for line in lines if line.strip()] or [""]


def syllables(name: str) -> list[str]:
    """The pieces between which a name can break: `max_|depth`, `Random|Forest`."""
    return [piece for word in _WORD_ENDS.split(name) for piece in _JOINTS.split(word) if piece]


def listed(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def sentence(text: str) -> str:
    """`text` with a full stop."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def capitalised(label: str) -> str:
    """A label of ours as it starts a heading. Never for users' names, whose case matters."""
    return label[:1].upper() + label[1:]
