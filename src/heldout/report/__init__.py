"""Results as text, pages, figures and tables. Formats, never computes."""
