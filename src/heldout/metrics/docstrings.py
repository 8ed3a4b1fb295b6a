"""The docstrings of the functions in `heldout.metrics`."""

from heldout.metrics.declaration import Declaration

_PREDICTIONS = {
    "labels": "Classes; or probabilities, cut at 0.5; or any scores, with `threshold`.",
    "scores": "Scores that are higher for the positive class, or a column for each class.",
    "probabilities": "Probabilities of the positive class, or a column for each class.",
    "values": "The predicted numbers.",
    "hazards": "Scores that rise with the risk. `truth` says whether the event was seen.",
}
_TIMING = (
    "`follow_up`, each row's time to the event or to censoring; and optionally `horizon`, the "
    "time up to which events count."
)


def docstring(declared: Declaration) -> str:
    defaults = ", ".join(f"`{key}={value}`" for key, value in declared.defaults.items())
    settings = f"Those of the definition; by default {defaults}." if defaults else "It takes none."
    threshold = (
        f"As in the definition; by default {declared.defaults['threshold']}."
        if "threshold" in declared.defaults
        else "For a metric of predicted classes, the score from which a row is positive."
    )
    return f"""{declared.explanation}

{declared.definition} NaN when {declared.undefined}.

Args:
    truth: The true outcome of each row.
    prediction: {_PREDICTIONS[declared.needs]}
    positive: The positive class, unless a label such as 1 or "yes" makes it evident. With more
        than two classes, the one to set against the rest.
    classes: Their order, and that of the columns of a matrix of scores. By default a frame's
        column names, or else sorted.
    threshold: {threshold}
    weight: A weight for each row.
    pos_label: scikit-learn's name for `positive`, which `make_scorer` needs.
    sample_weight: scikit-learn's name for `weight`.
    **settings: {_TIMING if declared.needs == "hazards" else settings}
"""
