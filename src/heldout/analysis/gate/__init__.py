"""The gate: rules such as `auc(new) - auc(old) >= -0.01`, judged on the interval."""

from heldout.analysis.gate.judging import describe_requirement, judge
from heldout.analysis.gate.rules import Rule, find_model, parse_rules

__all__ = ["Rule", "describe_requirement", "find_model", "judge", "parse_rules"]
