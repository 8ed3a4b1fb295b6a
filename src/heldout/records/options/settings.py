"""The options that apply once there are predictions, and so to a saved run too."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal, TypeAlias

from heldout.records.options import kinds
from heldout.records.options.declaration import Option, Panel
from heldout.records.thresholds import Threshold, parse_thresholds

IntervalKind: TypeAlias = Literal["auto", "classic", "bootstrap", "none"]


@dataclass(frozen=True)
class Settings:
    """The choices that turn predictions into results. Saved runs and the JSON keep them."""

    metrics: Annotated[
        tuple[str, ...],
        Option(
            kinds.METRICS,
            Panel.METRICS,
            "NAME",
            "Report only these, such as auc, f1, rmse, 'fbeta(beta=2)' or your own module:name. "
            "The first ranks the models.",
            flag="--metric",
        ),
    ] = ()
    # As written, for the record. Analysis reads `threshold_for`.
    threshold: Annotated[
        str | float | tuple[str, ...] | None,
        Option(
            kinds.THRESHOLD,
            Panel.METRICS,
            "RULE",
            "A number, youden, f1, cost:FP,FN, or a floor on sensitivity, specificity or "
            "precision, as in 'sensitivity>=0.9'. Default for probabilities: 0.5. "
            "MODEL=RULE is for that model alone.",
        ),
    ] = None
    cuts: Annotated[
        tuple[float, ...],
        Option(
            kinds.CUTS,
            Panel.METRICS,
            "A,B,C",
            "Give a likelihood ratio for each range of a marker between these values.",
        ),
    ] = ()
    level: Annotated[
        float, Option(kinds.NUMBER, Panel.INTERVALS, "P", "The confidence level. Default: 0.95.")
    ] = 0.95
    interval: Annotated[
        IntervalKind,
        Option(
            kinds.TEXT,
            Panel.INTERVALS,
            "KIND",
            "auto (the default), classic (as in R), bootstrap or none.",
        ),
    ] = "auto"
    resamples: Annotated[
        int, Option(kinds.WHOLE, Panel.INTERVALS, "N", "For --interval bootstrap. Default: 2000.")
    ] = 2000
    seed: Annotated[
        int, Option(kinds.WHOLE, Panel.INTERVALS, "N", "Fixes all that is random. Default: 0.")
    ] = 0
    prevalence: Annotated[
        float | None,
        Option(kinds.NUMBER, Panel.METRICS, "P", "Restate the figures for this prevalence."),
    ] = None

    @property
    def thresholds(self) -> tuple[Threshold, ...]:
        """All that `--threshold` asks for."""
        return tuple(dict.fromkeys(self.threshold_by_model.values()))

    @property
    def threshold_by_model(self) -> Mapping[str | None, Threshold]:
        """That of None is for the models that are not named."""
        given = self.threshold if isinstance(self.threshold, tuple) else (self.threshold,)
        return parse_thresholds(tuple(str(each) for each in given if each is not None))

    def threshold_for(self, model: str) -> Threshold | None:
        """What `--threshold` asks for this model."""
        return self.threshold_by_model.get(model, self.threshold_by_model.get(None))

    def keeping_thresholds_of(self, saved: "Settings") -> "Settings":
        """A new threshold for a named model leaves those of the other models as they were."""
        new = self.threshold_by_model
        if None in new or saved.threshold_by_model.keys() <= new.keys():
            return self
        merged = {**saved.threshold_by_model, **new}.items()
        texts = (rule.given if model is None else f"{model}={rule.given}" for model, rule in merged)
        return replace(self, threshold=tuple(texts))


@dataclass(frozen=True)
class Gate:
    """What the results must show. A saved run does not keep it."""

    require: Annotated[
        tuple[str, ...],
        Option(
            kinds.TEXTS,
            Panel.CHECKS,
            "RULE",
            "'auc >= 0.8' or 'auc(new) - auc(old) >= -0.01', judged on the interval. Exit status "
            "3 if refuted, 4 if undecided.",
            on_saved_run=True,
        ),
    ] = ()
