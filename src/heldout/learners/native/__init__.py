"""What C5.0 and RIPPER share: input with text and missing values, and the wording of rules."""

from heldout.learners.native.base import NativeClassifier, Training

__all__ = ["NativeClassifier", "Training"]
