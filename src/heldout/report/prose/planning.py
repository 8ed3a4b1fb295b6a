"""A plan in words."""

import math

from heldout.common.phrases import counted
from heldout.metrics.registry import find
from heldout.records.results import Plan
from heldout.report.digits import level

_AIMS = {
    "shrinkage": "for coefficients that need to be shrunk by 10% at most",
    "optimism": "for an apparent R² within 0.05 of the true one",
    "overall_risk": "to know the overall risk within 0.05",
    "residual_spread": "to know the residual standard deviation within 10%",
}


def in_words(plan: Plan) -> str:
    return _to_test(plan) if plan.parameters is None else _to_develop(plan, plan.parameters)


def _to_develop(plan: Plan, parameters: int) -> str:
    rows = f"{plan.rows:,} rows"
    if plan.positives is not None:
        each = plan.positives / parameters
        rows += f" ({counted(plan.positives, 'event')}, {each:.1f} for each parameter)"
    width = len(f"{plan.rows:,}")
    return "\n".join(
        [
            f"{rows} are the fewest to develop a model",
            f"of {counted(parameters, 'parameter')} with an {find(plan.metric).label} of "
            f"{plan.expected:g}. By Riley's criteria it takes:",
            *(f"  {size:>{width},} {_AIMS[aim]}" for aim, size in plan.criteria.items()),
        ]
    )


def _to_test(plan: Plan) -> str:
    digits = max(3, 1 - math.floor(math.log10(plan.width)))
    rows = f"{plan.rows:,} test rows"
    if plan.positives and plan.negatives:
        rows += f" ({plan.positives:,} positive, {plan.negatives:,} negative)"
    metric = find(plan.metric).label
    return (
        f"{rows} give a {level(plan.level)} interval about {plan.width:.{digits}f} wide.\n"
        f"If the {metric} comes out at {plan.expected:g}, it runs from {plan.low:.{digits}f} to "
        f"{plan.high:.{digits}f}."
    )
