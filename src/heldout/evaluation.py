"""The result of an evaluation."""
