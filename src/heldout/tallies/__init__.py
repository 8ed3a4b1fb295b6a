"""The summaries of rows that metrics are formulas over."""
