"""Puts generated tables into a page of the docs."""

import re

from threadpoolctl import threadpool_limits


def with_tables(page, tables):
    """Each table replaces what stands between `<!-- its name -->` and the next `<!-- end -->`."""

    def replaced(match):
        return f"<!-- {match[1]} -->\n{tables[match[1]]}\n<!-- end -->"

    names = "|".join(map(re.escape, tables))
    return re.sub(rf"<!-- ({names}) -->\n.*?<!-- end -->", replaced, page, flags=re.DOTALL)


def measure_into(path, parts, only=None):
    """Make each table on one thread and write it at once, so that a stopped run keeps its work."""
    for name in only or parts:
        with threadpool_limits(1):
            print(written := parts[name](), end="\n\n", flush=True)
        page = with_tables(path.read_text(encoding="utf-8"), {name: written})
        path.write_text(page, encoding="utf-8")


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
