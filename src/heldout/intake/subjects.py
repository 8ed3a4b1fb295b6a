"""Recognises identifiers, and the one that says which rows are of the same subject."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from heldout.common.errors import InputError
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.categories import MISSING, identities
from heldout.tables.column import listing

_SUBJECT = (
    "patient|subject|subj|participant|person|individual|respondent|customer|cust|client|user"
    "|member|donor|student|pupil|employee|child|animal|mouse|rat|speaker|household|volunteer"
)
_SUBJECT_WITH_ID = "pat|pt|sub|case|account|sample|specimen|family|player|driver|borrower|visitor"
_ID = "id|ids|identifier|uid|uuid|guid|no|nr|nbr|num|number|code|key|name|hash"
_SUBJECT_ALONE = re.compile(_SUBJECT)
_SUBJECT_ID = re.compile(
    rf"(.* )?({_SUBJECT}|{_SUBJECT_WITH_ID}) ?(id|identifier|uid|uuid)"
    rf"|({_SUBJECT}) ?({_ID})|id ?({_SUBJECT})|id|pid|mrn|usubjid|eid|uid"
)
_ANY_ID = re.compile(
    r"(.* )?(id|identifier|uid|uuid|guid)|id .*|index|idx|no|nr|key|unnamed \d+"
    r"|(row|record|case|serial|obs) ?(no|nr|num|number|id)?"
)
_FEWEST_WITH_ID = 3
_FEWEST_WITH_DIGITS = 5
_FEWEST_WORDS = 15
_GROUPED = "automatic_group"


def _words(name: str) -> str:
    """`PatientID` and `patient_id` both become `patient id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced))


def is_subject_name(name: str) -> bool:
    return bool(_SUBJECT_ID.fullmatch(words := _words(name)) or _SUBJECT_ALONE.fullmatch(words))


def is_identifier_name(name: str) -> bool:
    return is_subject_name(name) or bool(_ANY_ID.fullmatch(_words(name)))


def repeats_subjects(column: Column) -> bool:
    """Whether a column with a subject's name has a subject's values, some of them repeated."""
    if column.is_nested:
        return False
    codes = identities(column)
    distinct = int(codes.max(initial=MISSING)) + 1
    if distinct == np.count_nonzero(codes != MISSING):
        return False
    if _SUBJECT_ID.fullmatch(_words(column.name)):
        return distinct >= _FEWEST_WITH_ID
    # A bare word may as well head a category (a school subject) or a count (of children).
    if column.early_fractions().any():
        return False
    text = column.text().drop_nulls().head(1000)
    if not text.str.contains(r"\d").all():
        return distinct >= _FEWEST_WORDS
    is_count = text.is_in(["0", "0.0"]).sum() > 0.25 * len(text)
    return distinct >= _FEWEST_WITH_DIGITS and not is_count


def evident_group(candidates: Sequence[Column], findings: list[Finding]) -> Column | None:
    """The one candidate that repeats. Several that group the rows alike count as one."""
    repeating = list(filter(repeats_subjects, candidates))
    if not repeating:
        return None
    first, *others = repeating
    if any(not np.array_equal(identities(first), identities(other)) for other in others):
        raise InputError(
            f"Columns {listing(column.name for column in repeating)} all look like identifiers "
            "that repeat. Which says that rows are of the same subject? Name it with --group, or "
            "pass --group none if the rows are independent."
        )
    same = f"Rows with the same {first.name!r}"
    findings.append(grouping_note(f"{same} are taken to be of one subject, and are kept together."))
    return first


def grouping_note(reason: str, more: str = "") -> Finding:
    """For groups that the user did not name. `more` goes on from how to undo them."""
    return Finding(_GROUPED, f"{reason} Pass --group none if they are independent{more}.", "note")


def without_grouping_note(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.code != _GROUPED]
