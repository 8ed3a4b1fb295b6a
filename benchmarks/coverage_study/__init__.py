"""The coverage study: data with a known truth, and how often intervals hold it."""
