"""Every kind of figure: how to draw it, when it applies, and how much room it takes."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import TypeAlias

from matplotlib.axes import Axes

from heldout.outcomes import outcome_of
from heldout.records.results import Results
from heldout.report import lookup
from heldout.report.plots import (
    diagnosis,
    distributions,
    forest,
    line_plots,
    rank_ranges,
    risk_plots,
    rules,
    style,
    survival_curves,
    trends,
    whiskers,
)
from heldout.report.prose import wording

WIDTH = 4.8  # inches
_HEIGHT = 4.0

_Query: TypeAlias = Callable[[Results, Sequence[str]], Sized]


@dataclass(frozen=True)
class Kind:
    title: str
    caption: str  # how to read it
    draw: Callable[[Axes, Results, Sequence[str]], None]
    items: _Query  # what there is to draw of these models; empty when the kind does not apply
    row_height: float = 0  # in inches, when each item has a row of its own
    one_model: bool = False
    row_names: Callable[[Results], Iterable[str]] = lambda results: results.verdict.ranking
    of_estimates: bool = False  # it draws the reported figures, and not the held-out predictions
    restated: bool = False  # --prevalence changes it
    footer: float = 0  # in inches, of what it writes beneath the axis's label
    most_models: int = 0  # where it leaves out the rest

    def heading(self, results: Results) -> str:
        """The title, with what sets the figure apart from the run's own estimates or rows."""
        remarks = [] if self.of_estimates else wording.basis(results, restated=self.restated)
        models = lookup.contenders(results)
        of_one = outcome_of(results).class_by_class and not self.of_estimates
        if 0 < self.most_models < len(models) and not of_one:
            remarks.append(f"first {self.most_models} of {len(models):,} models")
        return wording.qualified(self.title, remarks)

    def height(self, results: Results, models: Sequence[str]) -> float:
        if not self.row_height:
            return _HEIGHT
        names = self.row_names(results)
        lines = max(
            (style.wrapped(name, style.NAME_WIDTH).count("\n") + 1 for name in names), default=1
        )
        return max(
            2,
            0.8
            + len(self.items(results, models)) * max(self.row_height, style.LINE * (lines + 0.4)),
        )


def _curves(kind: str) -> _Query:
    return lambda results, models: line_plots.of_kind(results, kind, models)


KINDS = {
    "estimates": Kind(
        "Performance on new data",
        "The dot is the estimate, and the line its interval. Lines that overlap can still hide a "
        "real difference, because the models were scored on the same rows.",
        whiskers.estimates,
        lambda results, _: whiskers.ranked(results),
        row_height=0.34,
        of_estimates=True,
        most_models=whiskers.MOST_ROWS,
    ),
    "differences": Kind(
        "Distance from the first model",
        "A filled dot is a real difference, and a hollow one may be chance. The dots allow for "
        "the number of pairs compared; the lines do not.",
        whiskers.differences,
        lambda results, _: whiskers.ranked(results) if whiskers.gaps(results) else (),
        row_height=0.34,
        of_estimates=True,
        most_models=whiskers.MOST_ROWS,
    ),
    "ranks": Kind(
        "Range of ranks",
        "The dot is the rank on this data. The bar holds every rank that the data allows, for all "
        "the models at once.",
        rank_ranges.draw,
        lambda results, _: rank_ranges.leading(results),
        row_height=0.24,
        of_estimates=True,
        most_models=whiskers.MOST_ROWS,
    ),
    "roc": Kind(
        "ROC curve",
        "Each point is one threshold. Nearer the top left is better; the area underneath is the "
        "AUC. Tied scores make a diagonal step.",
        line_plots.roc,
        _curves("roc"),
        most_models=lookup.MOST_LEADERS,
    ),
    "precision_recall": Kind(
        "Precision and recall",
        "How many of the flagged rows are right, as more of the positives are found. Higher is "
        "better; the area underneath is the average precision (AP).",
        line_plots.precision_recall,
        _curves("precision_recall"),
        restated=True,
        most_models=lookup.MOST_LEADERS,
    ),
    "gains": Kind(
        "Cumulative gains",
        "How many of the positives are found by following up only the highest scores.",
        line_plots.gains,
        _curves("gains"),
        restated=True,
        most_models=lookup.MOST_LEADERS,
    ),
    "calibration": Kind(
        "Calibration curve",
        "On the diagonal, a predicted 30% comes true 30% of the time. Below it the probabilities "
        "are too high, and above it too low. Dots are groups of like risk. With two classes the "
        "line is a lowess curve, and the bars beneath show where the predictions lie.",
        risk_plots.calibration,
        _curves("calibration"),
        restated=True,
        most_models=lookup.MOST_LEADERS,
    ),
    "kaplan_meier": Kind(
        "Kaplan-Meier curves by risk group",
        "The rows in thirds by score, up to the horizon. The further apart the curves, the better "
        "the model tells who has the event early. A curve is rough where few are at risk.",
        survival_curves.kaplan_meier,
        _curves("kaplan_meier"),
        footer=0.62,
        one_model=True,
    ),
    "scores": Kind(
        "Distribution of scores",
        "The scores of each true class. The less they overlap, the better they are told apart.",
        distributions.scores,
        distributions.histograms,
        row_height=0.5,
        most_models=lookup.MOST_LEADERS,
    ),
    "decision": Kind(
        "Decision curve",
        "Find the risk at which you would act. A model is worth using there if its line is above "
        "both treating all and treating none. The band is for each threshold alone.",
        risk_plots.decision,
        _curves("decision"),
        restated=True,
        most_models=lookup.MOST_LEADERS,
    ),
    "confusion": Kind(
        "Confusion matrix",
        "Shaded by the share of each actual class. Right answers lie on the diagonal.",
        distributions.confusion,
        lambda results, models: [table for table in results.confusion if table.model in models],
        one_model=True,
    ),
    "predicted": Kind(
        "Predicted against actual",
        "Perfect predictions would lie on the diagonal.",
        distributions.predicted,
        _curves("predicted"),
        one_model=True,
    ),
    "residuals": Kind(
        "Residuals",
        "A curve means a missed pattern; a funnel means that errors grow with the prediction.",
        distributions.residuals,
        _curves("predicted"),
        one_model=True,
    ),
    "segments": Kind(
        "Performance by segment",
        "Of many segments, these are the ten worst and the ten largest of the rest. "
        "A small segment has a wide interval.",
        whiskers.segments,
        whiskers.by_segment,
        row_height=0.62,
        row_names=lambda results: results.segments,
        of_estimates=True,
        most_models=whiskers.MOST_MODELS_A_SEGMENT,
    ),
    "rule": Kind(
        "A rule against its bound",
        "The dashed line is the rule's bound. It holds only where the whole interval lies on the "
        "side that it asks for. The worst come first.",
        rules.draw,
        lambda results, _: rules.worst(results),
        row_height=0.26,
        row_names=rules.names,
        of_estimates=True,
    ),
    "drift": Kind(
        "Performance by period",
        "The band is each period's own interval. The test for a trend takes them all together.",
        trends.drift,
        lambda results, _: results.drift,
        of_estimates=True,
    ),
    "forest": Kind(
        "Forest plot",
        "A square is a segment, with its events, if any, and rows in brackets. The diamond is the "
        "random-effects mean, and the bar beneath is where a new segment's true value may lie. "
        "Of many segments it shows the 40 largest.",
        forest.draw,
        forest.lines,
        row_height=0.28,
        one_model=True,
        row_names=lambda results: results.segments,
        of_estimates=True,
    ),
    "weak_segments": Kind(
        "Weak segments",
        "The filled dot is the segment, the hollow one the other rows, and the tick the baseline "
        "in the segment.",
        diagnosis.weak_segments,
        lambda results, _: diagnosis.weakest(results),
        row_height=0.4,
        row_names=lambda results: (one.text for one in diagnosis.weakest(results)),
        of_estimates=True,
    ),
    "hardest": Kind(
        "The worst misses",
        "The filled dot is what the model said. For a number, the hollow one is the truth.",
        diagnosis.hardest,
        lambda results, _: diagnosis.misses(results),
        row_height=0.24,
        row_names=lambda results: (row.id or "" for row in diagnosis.misses(results)),
    ),
    "importance": Kind(
        "Permutation importance",
        "A filled dot is a column that the model clearly leans on. That does not make it a cause.",
        diagnosis.importance,
        lambda results, _: diagnosis.weightiest(results),
        row_height=0.38,
        row_names=diagnosis.weightiest,
    ),
    "learning_curve": Kind(
        "Learning curve",
        "The same test rows, predicted from more and more training rows. The dotted line is a "
        "cautious range for twice the rows.",
        diagnosis.learning_curve,
        lambda results, _: diagnosis.found(results).outlook,
    ),
    "shift": Kind(
        "Telling test rows from training rows",
        "At 0.5 the two are alike, and at 1 they have nothing in common.",
        diagnosis.shift,
        lambda results, _: diagnosis.told_apart(results),
        row_height=0.34,
        of_estimates=True,
    ),
    "size": Kind(
        "Performance against size",
        "Further left is easier for a person to read. A small model that scores about as well is "
        "often the better choice.",
        whiskers.size,
        lambda results, _: whiskers.sized(results),
        of_estimates=True,
        most_models=whiskers.MOST_ROWS,
    ),
}
