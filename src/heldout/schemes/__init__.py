"""Ways to split rows into training and test rows."""
