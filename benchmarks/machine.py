"""The machine that a benchmark ran on."""

import os
import platform
import re
from pathlib import Path


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()} with "
        f"{memory:.0f} GB, under {platform.system()} and Python {platform.python_version()}"
    )
