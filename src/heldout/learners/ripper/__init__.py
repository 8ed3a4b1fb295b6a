"""RIPPER, written from Cohen (1995), "Fast effective rule induction"."""

from heldout.learners.ripper.classifier import RipperClassifier

__all__ = ["RipperClassifier"]
