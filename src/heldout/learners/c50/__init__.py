"""Quinlan's C5.0: decision trees, rule sets and boosting, from the published descriptions."""

from heldout.learners.c50.classifier import C50Classifier

__all__ = ["C50Classifier"]
