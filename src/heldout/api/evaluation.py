"""The result of `compare`, `score` and `counts`."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from heldout.analysis import analyse, with_charts
from heldout.analysis.gate import check_rules, find_model, judge, parse_rules
from heldout.api import outputs
from heldout.api.outputs import AnyPath
from heldout.common.errors import InputError, RequirementError
from heldout.common.keywords import as_tuple
from heldout.common.labels import label_key
from heldout.diagnosis import judged_lately, split_figures
from heldout.metrics.asking import find_among, without_code
from heldout.metrics.metric import Metric
from heldout.outcomes import outcome_of
from heldout.records.drift import SplitFigure
from heldout.records.predictions import Predictions
from heldout.records.results import Difference, Estimate, Finding, Requirement, Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMATS_WITH_CHARTS = frozenset({".html", ".json"})


class _Text(str):
    """Text that a prompt or a notebook shows as it is, without quotes and escapes."""

    def __repr__(self) -> str:
        return str(self)


class Evaluation:
    """Estimates, differences and a verdict, with the predictions that they rest on.

    `compare`, `score` and `counts` make one. It shows itself at a prompt and in a notebook.

    Attributes:
        results: Every figure, as dataclasses whose fields are named as those of the JSON.
        predictions: Every model's output for each row and split. For a table of them, save a
            .parquet file.
    """

    def __init__(
        self,
        predictions: Predictions,
        results: Results,
        *,
        asked: Iterable[Metric] = (),
        rules: Iterable[str] = (),
        inputs: Iterable[Path] = (),
        final_models: Callable[[str], Any] | None = None,
    ) -> None:
        self.predictions = predictions
        self.results = results
        self._asked = tuple(asked)
        self._inputs = tuple(inputs)
        self._final_models = final_models
        self._further: dict[str, Results] = {}
        self.results = replace(results, requirements=self._judge(rules))

    @property
    def models(self) -> tuple[str, ...]:
        """The names of the models, best first."""
        return tuple(card.model for card in self.results.models)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What to look at, and the choices that were made for you."""
        return self.results.findings

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        """The judgements of the rules that were given as `require=`."""
        return self.results.requirements

    def estimate(
        self, metric: str, model: str | None = None, *, class_: Any = None, segment: Any = None
    ) -> Estimate:
        """A metric on new data, with its interval.

        Args:
            metric: Its name. One that the run left out is computed now.
            model: Optional if there is one besides the baseline.
            class_: The class, for a metric that has a value for each.
            segment: One of `results.segments`. By default, all the rows.
        """
        wanted = self._metric(metric)
        metric = wanted.name
        model, segment = self._working_model(model), self._segment(segment)
        if class_ is not None:
            class_ = _find_label("class", class_, self.results.classes)
        by_class = {
            found.class_: found
            for found in self._results_with(wanted, (), segment is not None).estimates
            if (found.metric, found.model, found.segment) == (metric, model, segment)
        }
        if class_ in by_class:
            return by_class[class_]
        if None in by_class:
            if class_ == self.results.positive:
                return by_class[None]
            raise InputError(f"{metric} has no separate value for class {class_!r}.")
        if by_class:
            raise InputError(
                f"{metric} has a value for each class. Give class_=, or ask for its _macro or "
                "_weighted average."
            )
        if self.results.validation and model not in self.results.verdict.ranking[:1]:
            raise InputError(
                f"{model!r} was not chosen on the validation rows, so it was not scored on the "
                "test rows. Its validation figures are in results.validation."
            )
        raise InputError(f"{metric} does not apply to the predictions of {model!r}.")

    def difference(
        self, metric: str, model: str, versus: str, *, segment: Any = None
    ) -> Difference:
        """`model` minus `versus`, with its interval, p-values and verdict.

        Args:
            metric: The name of a metric that gives each model one overall value.
            model: The model that the verdict is about.
            versus: The model that it is compared with.
            segment: One of `results.segments`. By default, all the rows.
        """
        wanted, segment = self._metric(metric), self._segment(segment)
        metric = wanted.name
        model, versus = self._working_model(model), self._working_model(versus)
        for found in self._results_with(wanted, (model, versus), segment is not None).differences:
            same_pair = {found.model, found.versus} == {model, versus}
            if same_pair and (found.metric, found.segment) == (metric, segment):
                return found if found.model == model else found.reversed()
        if self.results.validation and segment not in {e.segment for e in self.results.validation}:
            raise InputError(
                f"Models are compared on the validation rows, and segment {segment!r} has none."
            )
        raise InputError(
            f"There is no difference in {metric} between {model!r} and {versus!r}. It takes two "
            "different models, and a metric that gives each of them one overall value."
        )

    def by_split(self, *metrics: Any) -> tuple[SplitFigure, ...]:
        """Each model's figures on the held-out rows of each split, ready for `pandas.DataFrame`.

        Splits share training rows, so the spread of these figures is no standard error: `estimate`
        has the interval.

        Args:
            *metrics: Their names. By default, all the run's that have one value for a model.
        """
        if not self.predictions.design.has_fits:
            raise InputError("These predictions were given, so the run has no splits.")
        wanted = [self._metric(metric) for metric in metrics or self.results.metrics]
        for metric in wanted if metrics else ():
            if not outcome_of(self.results).has_one_value(metric):
                raise InputError(f"{metric.name} has a value for each class. Ask for its average.")
            outcome_of(self.results).check_metric(metric)
        return split_figures(self.predictions, self.results, wanted)

    def fitted(self, model: str | None = None) -> Any:
        """The model fitted on all the training rows, as a scikit-learn estimator.

        It holds its preparation, so it takes the raw table, and it predicts your own labels. Each
        call fits it anew, with the run's seed. Only the result of `compare` has models.

        Args:
            model: Its name. Optional if there is one besides the baseline.
        """
        if self._final_models is None:
            raise InputError(
                "This run holds predictions but no models: a saved or pickled run keeps none, and "
                "score and counts fit none. Call fitted() on what heldout.compare(...) returns."
            )
        return self._final_models(self._working_model(model))

    def require(self, *rules: str | Iterable[str]) -> tuple[Requirement, ...]:
        """Raise unless every rule is shown to hold, and return the judgements.

        Args:
            *rules: Such as "auc(new) >= 0.8" or "auc(new) - auc(old) >= -0.01". Each is judged on
                the interval, overall and in every segment. By default, those given as `require=`.

        Raises:
            RequirementError: If a rule is refuted or undecided. It is an `AssertionError`.
        """
        __tracebackhide__ = True  # pytest then points at the caller's line
        texts = [text for rule in rules for text in as_tuple(rule)]
        judged = self._judge(texts) if rules else self.requirements
        if not judged:
            raise InputError("require() needs a rule, such as 'auc >= 0.8'.")
        if any(found.status != "holds" for found in judged):
            from heldout.report.prose import gating
            from heldout.report.text import printable

            said = gating.lines(replace(self.results, requirements=judged))
            lines = (f"{status}: {text}" for status, text in said if status != "holds")
            raise RequirementError("\n".join(map(printable, lines)))
        return judged

    def summary(self, *, show_models: bool = False) -> str:
        """The table, the verdict and the findings, as the command line prints them.

        Args:
            show_models: Whether to add the fitted rules, trees and coefficients.
        """
        from heldout.report.formats import terminal

        return _Text(terminal.plain_text(self.results, show_models=show_models))

    def to_dict(self) -> dict[str, Any]:
        """Everything, as a .json report has it. An undefined or infinite value is None."""
        from heldout.report.formats import plain_data

        return plain_data.to_dict(self._charted)

    def plot(self, kind: str, ax: "Axes | None" = None) -> "Axes":
        """Draw a figure, and return its axes.

        Args:
            kind: Such as "estimates", "roc", "calibration" or "confusion". For one that this run
                lacks, the error lists those that it has.
            ax: The Matplotlib axes to draw on. By default, new ones.
        """
        from heldout.report.plots import figures

        return figures.draw(self._charted, kind, ax)

    def save(self, path: AnyPath) -> None:
        """Write a report or a saved run, in place of any file of that name.

        Args:
            path: Its ending gives the format: .html, .json, .csv, .md or .tex; .splits.csv for the
                figures of `by_split`; or .parquet for a run that `score` can read back.
        """
        from heldout import saved
        from heldout.report.formats.exports import FORMATS, splits_csv

        suffix = Path(path).suffix.lower()
        with outputs.replacing("--out", outputs.check_output(path, self._inputs)) as draft:
            if suffix == outputs.SAVED_RUN:
                saved.write_run(draft, self.predictions, self.results.settings)
            elif Path(path).name.lower().endswith(".splits.csv"):
                draft.write_bytes(splits_csv(self.by_split()).encode(errors="replace"))
            else:
                results = self._charted if suffix in _FORMATS_WITH_CHARTS else self.results
                draft.write_bytes(FORMATS[suffix](results).encode(errors="replace"))

    def save_figures(self, folder: AnyPath, format: str = "svg") -> None:
        """Write every figure that applies, each in a file named after its kind.

        Args:
            folder: It is made if need be.
            format: "svg", "pdf" or "png".
        """
        from heldout.report.plots import figures

        folder = outputs.check_figures(folder, format)
        outputs.make_folder("--figures", folder)
        for kind in figures.kinds(self._charted):
            file = outputs.check_file("--figures", folder / f"{kind}.{format}", self._inputs)
            with outputs.replacing("--figures", file) as draft:
                draft.write_bytes(figures.render(self._charted, kind, format))

    def __getstate__(self) -> dict[str, Any]:
        """The training table, the learners and the metrics' code stay behind."""
        asked = tuple(without_code(metric) for metric in self._asked if metric.declared.own)
        return {**vars(self), "_final_models": None, "_asked": asked}

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        from heldout.report.formats import html

        return html.notebook_view(self._charted)

    @cached_property
    def _charted(self) -> Results:
        results, design = with_charts(self.results, self.predictions), self.predictions.design
        if not design.has_fits or design.kind == "loo" or not results.verdict.ranking:
            return results
        return replace(results, splits=self.by_split(results.verdict.metric))

    def _metric(self, metric: Any) -> Metric:
        return find_among(metric, self._asked, self.results.settings)

    def _results_with(
        self, metric: Metric, pair: Collection[str | None] = (), in_segments: bool = False
    ) -> Results:
        """Results that hold a metric, and a pair's differences. What is lacking is computed now."""

        def holds(results: Results) -> bool:
            of_pair = (d for d in results.differences if d.model in pair and d.versus in pair)
            figures: Iterable[Difference | Estimate] = of_pair if pair else results.estimates
            return any(
                each.metric == metric.name and (each.segment is not None or not in_segments)
                for each in figures
            )

        for results in (self.results, self._further.get(metric.name)):
            if results and holds(results):
                return results
        # The ranking metric stays first, because it may have chosen the model to be tested.
        first = self._metric(self.results.verdict.metric)
        settings = replace(self.results.settings, metrics=(first.name, metric.name))
        listed = [model for model in pair if model]
        self._further[metric.name] = analyse(self.predictions, settings, (first, metric), listed)
        return self._further[metric.name]

    def _judge(self, texts: Iterable[str]) -> tuple[Requirement, ...]:
        rules = parse_rules(texts, self.results.settings, self.models, self._asked)
        check_rules(rules, self.predictions.target)
        found: list[Requirement] = []
        for rule in rules:
            pair = (rule.model, rule.versus) if rule.versus else ()
            results = self._results_with(rule.metric, pair, bool(self.results.segments))
            judged, in_time = judge(rule, results), self.results.drift
            found += judged_lately(judged, rule, self.predictions, results) if in_time else judged
        return tuple(found)

    def _working_model(self, name: str | None) -> str:
        model = find_model(name, self.models)
        if error := self.results.models[self.models.index(model)].error:
            raise InputError(f"{model!r} failed, so it has no figures: {error}")
        return model

    def _segment(self, name: Any) -> str | None:
        return None if name is None else _find_label("segment", name, self.results.segments)


def _find_label(kind: str, wanted: Any, labels: Iterable[str]) -> str:
    labels = list(labels)
    for spelling in (str, label_key):
        for label in labels:
            if spelling(label) == spelling(wanted):
                return label
    raise InputError(f"There is no {kind} {wanted!r}. This run has {labels[:20] or 'none'}.")
