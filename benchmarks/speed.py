"""Times heldout beside its peers, checks that their answers agree, and writes docs/speed.md."""

import argparse
import os
import platform
import re
from importlib import metadata
from pathlib import Path

from speed_study import learning, processes, scoring
from speed_study.racing import HEADER

PAGE = Path(__file__).resolve().parent.parent / "docs" / "speed.md"
JOBS = scoring.JOBS | learning.JOBS | processes.JOBS
PACKAGES = (
    "numpy", "numba", "polars", "scikit-learn", "scors", "rapidstats", "polars-ds", "MLstatkit"
)  # fmt: skip


def machine():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    installed = {each.name.lower().replace("_", "-"): each for each in metadata.distributions()}
    versions = [f"{p} {installed[p.lower()].version}" for p in PACKAGES if p.lower() in installed]
    return (
        f"Measured by `python benchmarks/speed.py` on {os.cpu_count()} cores of "
        f"{named[1] if named else platform.machine()} with {memory:.0f} GB, under "
        f"{platform.system()} and Python {platform.python_version()},\nwith {', '.join(versions)}."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"only print these, of: {', '.join(JOBS)}")
    chosen = parser.parse_args().jobs
    if unknown := set(chosen) - set(JOBS):
        parser.error(f"no job is called {', '.join(unknown)}")
    lines = [HEADER]
    print(HEADER)
    for name in chosen or JOBS:
        for line in JOBS[name]():
            print(line, flush=True)
            lines.append(line)
    if not chosen:
        table = "\n".join([*lines, "", machine()])
        page = PAGE.read_text(encoding="utf-8")
        marked = r"(<!-- targets -->\n).*?(<!-- end -->)"
        page = re.sub(marked, rf"\g<1>{table}\n\g<2>", page, count=1, flags=re.DOTALL)
        PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
