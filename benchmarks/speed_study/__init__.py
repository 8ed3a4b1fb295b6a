"""The jobs that benchmarks/speed.py times."""
