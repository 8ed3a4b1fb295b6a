"""Runs saved as Parquet."""
