"""Policy: which metrics, which intervals, the verdict and the checks."""
