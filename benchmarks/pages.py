"""Puts generated tables into a page of the docs."""

import re


def with_tables(page, tables):
    """Each table replaces what stands between `<!-- its name -->` and the next `<!-- end -->`."""

    def replaced(match):
        return f"<!-- {match[1]} -->\n{tables[match[1]]}\n<!-- end -->"

    names = "|".join(map(re.escape, tables))
    return re.sub(rf"<!-- ({names}) -->\n.*?<!-- end -->", replaced, page, flags=re.DOTALL)
