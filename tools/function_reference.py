"""Writes docs/functions.md from the registry. Run it as `python -m tools.function_reference`."""

from __future__ import annotations

import builtins
import cmath
import heapq
import inspect
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vecir._frontend import library
from vecir._frontend.registry import ATTRIBUTES, FUNCTIONS, METHODS, Implementation

PAGE = Path(__file__).parent.parent / "docs" / "functions.md"

INTRODUCTION = """\
# Supported functions

A kernel may call these, with the parameters that are shown; one that ends in `=` is optional. They
mean what they do in Python and NumPy, but for the [listed differences](kernels.md#the-promise). A
`dtype`, a tuple of axes, a flag such as `keepdims`, and a word such as `side` must be known while
compiling: a literal, a global, or a dtype or string that the kernel got as an argument.
`python -m tools.function_reference` generates the page from the front end's registry.

A ufunc also has `at` if it gives one result, and `outer` if it takes two operands.
"""
MODULES = {"": builtins, "math.": math, "cmath.": cmath, "heapq.": heapq, "np.": np}
MODULES |= {"np.linalg.": np.linalg, "np.lib.stride_tricks.": np.lib.stride_tricks}


def _parameters(implementation: Implementation, skipped: int) -> str:
    parameters = list(inspect.signature(implementation).parameters.values())
    return ", ".join(
        "*" * (part.kind is part.VAR_POSITIONAL)
        + part.name
        + "=" * (part.default is not part.empty)
        for part in [part for part in parameters if part.name != "e"][skipped:]
    )


def _functions() -> Iterator[tuple[str, object]]:
    for prefix, module in MODULES.items():
        for name, function in vars(module).items():
            if not name.startswith("_"):
                yield prefix + name, function
                if isinstance(function, np.ufunc) and function.__name__ == name:
                    for method in ("reduce", "accumulate", "reduceat"):
                        yield f"np.{name}.{method}", getattr(function, method)


def _entries() -> Iterator[tuple[str, str, Implementation]]:
    """Each with its name and its parameters."""
    for name, function in _functions():
        if callable(function) and type(function).__hash__ and function in FUNCTIONS:
            yield name, f"({_parameters(FUNCTIONS[function], 0)})", FUNCTIONS[function]
    for (owner, name), method in METHODS.items():
        if not name.startswith("__"):
            yield f"{owner.__name__.lower()}.{name}", f"({_parameters(method, 1)})", method
    for (owner, name), attribute in ATTRIBUTES.items():
        yield f"{owner.__name__.lower()}.{name}", "", attribute


def page() -> str:
    topics: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, parameters, implementation in sorted(_entries(), key=lambda entry: entry[0].lower()):
        if implementation.__module__.startswith(library.__name__):
            topics[implementation.__module__][parameters].append(f"`{name}`")
    text = INTRODUCTION
    for module, rows in sorted(topics.items()):
        title = (sys.modules[module].__doc__ or "").splitlines()[0].removesuffix(".")
        text += f"\n## {title}\n\n| Names | Parameters |\n|---|---|\n"
        for parameters, names in rows.items():
            text += f"| {', '.join(names)} | {f'`{parameters}`' if parameters else 'None'} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
