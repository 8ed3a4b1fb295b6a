"""The sentences of the verdict about predicted risks."""

from collections.abc import Iterator

from heldout.common.phrases import first_few
from heldout.records.results import Results
from heldout.report import lookup
from heldout.report.prose.wording import as_subject

_MOST_EXPLAINED = 2
_ONE_IN = (5, 10, 20, 50, 100, 200, 500, 1000, 10_000)


def miscalibration(results: Results) -> Iterator[str]:
    faults = results.verdict.miscalibrated
    for each in faults[:_MOST_EXPLAINED]:
        yield f"{as_subject(each.model)} has poor calibration: {each.reason}."
    if rest := [each.model for each in faults[_MOST_EXPLAINED:]]:
        yield f"Calibration is poor for {first_few(rest)} too."


def choosing_a_threshold(results: Results) -> Iterator[str]:
    if results.verdict.idle_threshold:
        yield (
            "The default threshold of 0.5 misses most of the rarer class. Give the risk at which "
            f"you would act: {_example(results)}."
        )


def _example(results: Results) -> str:
    """A round threshold near the prevalence, where a model's risks mostly lie."""
    share = results.settings.prevalence or lookup.positive_share(results) or 0.0
    one_in = min(_ONE_IN, key=lambda each: abs(each * min(share, 1 - share) - 1))
    if share > 0.5:
        cut, trade = 1 - 1 / one_in, f"a false alarm is as bad as {one_in - 1:,} missed positives"
    else:
        cut, trade = 1 / one_in, f"a missed positive is as bad as {one_in - 1:,} false alarms"
    return f"--threshold {cut:g} says that {trade}"
