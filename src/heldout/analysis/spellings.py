"""Segments that are one group under two spellings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from heldout.common.phrases import counted, first_few
from heldout.records.predictions import Rows
from heldout.records.results import Finding

_LONGEST_CODE = 2  # the case of a short code means something, as in the genotypes AA, Aa and aa


def stray_spellings(rows: Rows) -> Iterator[Finding]:
    for segments in rows.by:
        alike = defaultdict(list)
        names = [label.removeprefix(f"{segments.name}=") for label in segments.labels]
        for code, name in enumerate(names):
            folded = unicodedata.normalize("NFKC", name).casefold()
            alike[re.sub(r"[\s_]+|(?<=[^\W\d])-(?=\w)|\.$", "", folded)].append(code)
        clashes = [codes for key, codes in alike.items() if codes[1:] and key[_LONGEST_CODE:]]
        if not clashes:
            continue
        counts = np.bincount(segments.codes, minlength=len(names))
        ranked = (sorted(codes, key=lambda code: -counts[code]) for codes in clashes)
        changes = (
            f"{names[stray]!r} ({counted(counts[stray], 'row')}) as {names[usual]!r}"
            for usual, *strays in ranked
            for stray in strays
        )
        message = (
            f"Column {segments.name!r} has values that differ only by case or spacing, and each is "
            f"a segment of its own. If they are the same, respell {first_few(changes)} in the data."
        )
        yield Finding("segment_spelling", message)
