"""The built-in learners."""
