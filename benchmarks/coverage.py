"""Measures how often the intervals hold the truth, and writes the tables of docs/coverage.md."""

# Numba imports a package called `coverage` if it finds one, and scripts here would offer this file.
if __name__ == "coverage":
    raise ImportError("benchmarks/coverage.py is a script, not coverage.py the package")

import argparse
from pathlib import Path

from coverage_study import scenarios, tables
from coverage_study.trials import run_scenario
from joblib import Memory, Parallel, delayed
from pages import with_tables

PAGE = Path(__file__).resolve().parent.parent / "docs" / "coverage.md"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=150, help="twice as many on one test set")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--resume", metavar="DIR", help="keep finished scenarios in this folder")
    parser.add_argument(
        "--choice", action="store_true", help="print the scenarios that the rules were chosen on"
    )
    options = parser.parse_args()
    run = Memory(options.resume, verbose=0).cache(run_scenario)
    outcomes = Parallel(options.jobs, verbose=10)(
        delayed(run)(scenario, options.runs * (1 if scenario.learners else 2))
        for scenario in (scenarios.CHOICE if options.choice else scenarios.REPORT)
    )
    written = tables.all_tables(outcomes)
    print(*written.values(), sep="\n\n")
    if not options.choice:
        PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), written), encoding="utf-8")


if __name__ == "__main__":
    main()
