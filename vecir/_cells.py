"""IPython's cells, whose code claims to come from files that no user has seen, and other files
whose names cannot be shown as they are."""

from __future__ import annotations

import ast
import linecache
import sys
from typing import Any


def running_shell() -> Any:
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()


def cell_name(filename: str) -> str | None:
    """Such as "In[3]", if `filename` is that of a cell."""
    shell = running_shell()
    # IPython 7 has no names for its cells.
    if shell is None or not hasattr(shell.compile, "format_code_name"):
        return None
    label = shell.compile.format_code_name(filename)
    return str(label[1]) if label else None


def cell_statements(filename: str, text: str) -> list[ast.Module]:
    """What IPython compiles, one by one, for a cell. Empty for any other file."""
    if cell_name(filename) is None:
        return []
    return [ast.Module([node], []) for node in running_shell().transform_ast(ast.parse(text)).body]


def readable_name(filename: str) -> str:
    """What messages call a file, in valid UTF-8. `linecache` finds the same lines under it."""
    cell = cell_name(filename)
    name = cell or filename.encode(errors="backslashreplace").decode()
    if name == filename:
        return filename
    lines = linecache.getlines(filename)
    # Cells that run without a place in the history share their number with the next one.
    if cell and name in linecache.cache and linecache.getlines(name) != lines:
        return filename
    linecache.cache[name] = sum(map(len, lines)), None, lines, name
    return name
