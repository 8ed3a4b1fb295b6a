"""Every metric as a function of truth and prediction."""
