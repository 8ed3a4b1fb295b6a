"""Gives the columns of a table their roles."""
