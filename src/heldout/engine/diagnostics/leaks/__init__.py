"""Signs that the held-out figures are too good: what learners saw that new data will not offer."""

from collections.abc import Iterable, Iterator

from heldout.engine.diagnostics.leaks.follow_up import follow_up_times
from heldout.engine.diagnostics.leaks.formulas import exact_formula, perfect_fits
from heldout.engine.diagnostics.leaks.overlap import without_shared_rows
from heldout.engine.diagnostics.leaks.prefit import prefit_models
from heldout.engine.diagnostics.leaks.restated_times import restated_times
from heldout.engine.diagnostics.leaks.searched_rows import Cause, Sample
from heldout.engine.diagnostics.leaks.telling import telling_features
from heldout.engine.fit_data import FitData
from heldout.engine.learner import Learner
from heldout.records.dataset import Dataset
from heldout.records.predictions import Entries
from heldout.records.results import Finding

__all__ = ["find_leaks", "without_shared_rows"]


def find_leaks(
    dataset: Dataset,
    table: FitData,
    learners: Iterable[Learner],
    tested: Entries,
    apparent: Entries,
) -> Iterator[Finding]:
    """One finding for each cause. A cause whose columns are all meant gets none."""
    yield from prefit_models(learners, tested, apparent, external=dataset.external_rows > 0)
    sample = Sample.of(dataset, table)
    causes = restated_times(table)
    if sample is None:
        yield from _unsettled(causes, dataset)
        return
    causes += telling_features(sample, table.learning.telling_share, table.learning.doubted_share)
    doubted = {n for cause in causes if cause.finding.severity == "doubt" for n in cause.columns}
    if "follow_up" in table.learning.checks:
        causes += follow_up_times(sample, besides=doubted)
    if not doubted and "formula" in table.learning.checks:
        causes += exact_formula(sample) or perfect_fits(sample, table, tested)
    yield from _unsettled(causes, dataset)


def _unsettled(causes: Iterable[Cause], dataset: Dataset) -> Iterator[Finding]:
    return (cause.finding for cause in causes if not dataset.meant.issuperset(cause.columns))
