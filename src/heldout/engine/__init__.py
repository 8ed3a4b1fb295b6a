"""Fits learners on splits and collects their predictions."""
