"""Quinlan's C5.0: decision trees, rule sets and boosting, from the published descriptions."""
