"""Names for IPython's cells, whose code claims to come from files that no user has seen."""

from __future__ import annotations

import linecache
import sys


def cell_name(filename: str) -> str | None:
    """Such as "In[3]", if `filename` is that of a cell."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    # IPython 7 has no names for its cells.
    if shell is None or not hasattr(shell.compile, "format_code_name"):
        return None
    label = shell.compile.format_code_name(filename)
    return str(label[1]) if label else None


def readable_name(filename: str) -> str:
    """What messages call a file. `linecache` finds the same lines under that name."""
    name = cell_name(filename)
    if name is None:
        return filename
    lines = linecache.getlines(filename)
    # Cells that run without a place in the history share their number with the next one.
    entry = linecache.cache.setdefault(name, (len("".join(lines)), None, lines, name))
    return name if entry[2:3] == (lines,) else filename
