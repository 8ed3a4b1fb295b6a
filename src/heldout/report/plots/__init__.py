"""Each figure, drawn once on Matplotlib axes for the page, for files and for `plot`."""
