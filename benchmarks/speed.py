"""Times heldout beside its peers, checks that their answers agree, and writes docs/speed.md."""

import argparse
from importlib import metadata
from pathlib import Path

from machine import hardware
from pages import with_tables
from speed_study import (
    breadth,
    joining,
    leaderboards,
    learning,
    processes,
    racing,
    risks,
    scaling,
    scoring,
    survival,
)

PAGE = Path(__file__).resolve().parent.parent / "docs" / "speed.md"
TABLES = {
    "targets": (
        racing.HEADER,
        scoring.JOBS
        | risks.JOBS
        | survival.JOBS
        | leaderboards.JOBS
        | learning.JOBS
        | processes.JOBS
        | joining.JOBS,
    ),
    "scaling": (scaling.HEADER, scaling.JOBS),
    "breadth": (breadth.HEADER, {"breadth": breadth.lines}),
}
JOBS = [name for _, jobs in TABLES.values() for name in jobs]
PACKAGES = (
    "numpy", "numba", "polars", "scikit-learn", "scors", "rapidstats", "polars-ds", "MLstatkit",
    "dcurves"
)  # fmt: skip


def set_up():
    installed = {each.name.lower().replace("_", "-"): each for each in metadata.distributions()}
    versions = [f"{p} {installed[p.lower()].version}" for p in PACKAGES if p.lower() in installed]
    return f"Measured by `python benchmarks/speed.py` on {hardware()},\nwith {', '.join(versions)}."


def measured(header, jobs):
    """A table, printed as it grows."""
    lines = [header]
    print(f"\n{header}")
    for job in jobs:
        for line in job():
            print(line, flush=True)
            lines.append(line)
    return "\n".join(lines)


def write(marker, text):
    page = with_tables(PAGE.read_text(encoding="utf-8"), {marker: text})
    PAGE.write_text(page, encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"only print these, of: {', '.join(JOBS)}")
    chosen = parser.parse_args().jobs
    if unknown := set(chosen) - set(JOBS):
        parser.error(f"no job is called {', '.join(unknown)}")
    for marker, (header, jobs) in TABLES.items():
        if not chosen:
            write(marker, measured(header, jobs.values()))
            write("machine", set_up())
        elif wanted := [jobs[name] for name in chosen if name in jobs]:
            measured(header, wanted)


if __name__ == "__main__":
    main()
