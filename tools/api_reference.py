"""Writes docs/api.md from the docstrings. Run it as `python -m tools.api_reference`."""

from __future__ import annotations

import ast
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import vecir
from vecir._builder.dialects import WRITTEN_OUT
from vecir._builder.graph import Region
from vecir._builder.table import dialects
from vecir._tracing.decode import Statistics

PAGE = Path(__file__).parent.parent / "docs" / "api.md"

INTRODUCTION = """\
# API reference

Every public name of the package is on this page, and any other name is private.
`python -m tools.api_reference` generates it from the docstrings.
"""

# Each topic has the page that teaches it, and its names in `vecir`.
TOPICS = {
    "Kernels": ("kernels.md", "jit njit Kernel lanes prange set_num_threads get_num_threads"),
    "Ufuncs": ("ufuncs.md", "vectorize guvectorize"),
    "Experiments": ("experiments.md", "Inspection compare Comparison trace Trace"),
    "Modules": ("mlir.md", "parse Module passes compile Executable"),
    "Scripting": ("scripting.md", "build pattern Op"),
    "Errors": (
        "mlir.md#errors-and-checks",
        "Error ParseError VerifyError CompileError PerformanceWarning",
    ),
}
# The classes that have no public name, each after the one that gives them.
GIVEN_BY = {"vecir.Trace": Statistics, "vecir.Op": Region}


def as_markdown(docstring: str | None, name: str) -> str:
    """A paragraph in columns, each row a name and what it means, becomes a table."""
    if not docstring:
        raise LookupError(f"{name} has no docstring")
    paragraphs = []
    for paragraph in inspect.cleandoc(docstring).split("\n\n"):
        rows = [re.split(" {2,}", line) for line in paragraph.split("\n")]
        if all(len(row) == 2 for row in rows):
            cells = (f"| `{key}` | {meaning} |" for key, meaning in rows)
            paragraph = "\n".join(["| Name | Meaning |", "|---|---|", *cells])
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def call_of(name: str, function: Any) -> str:
    """Without `self`, and without the annotations, which the package has for type checkers."""
    parameters = inspect.signature(function).parameters.values()
    bare = [part.replace(annotation=part.empty) for part in parameters if part.name != "self"]
    return f"{name}{inspect.Signature(bare)}".replace("'", '"')


def body_of(cls: type) -> list[ast.stmt]:
    """`inspect` cannot find the source of a class that has changed its `__module__`."""
    for name, module in list(sys.modules.items()):
        if name.startswith("vecir._") and vars(module).get(cls.__name__) is cls:
            for node in ast.parse(inspect.getsource(module)).body:
                if isinstance(node, ast.ClassDef) and node.name == cls.__name__:
                    return node.body
    raise LookupError(f"cannot find the source of {cls}")


def members(cls: type) -> Iterator[tuple[str, str | None]]:
    """How each public one is written, with its docstring, which for a field comes after it."""
    for node, following in pairwise([*body_of(cls), None]):
        if isinstance(node, ast.FunctionDef):
            member = vars(cls).get(node.name)
            written = call_of(node.name, member) if inspect.isfunction(member) else node.name
            text = ast.get_docstring(node)
        elif isinstance(node, ast.AnnAssign):
            written = ast.unparse(node.target)
            text = following.value.value if isinstance(following, ast.Expr) else None
        else:
            continue
        if not written.startswith("_"):
            yield written, text


def entry(name: str, thing: Any) -> str:
    text = f"\n### `{name}`\n\n"
    if not inspect.isclass(thing):
        text += f"```python\n{call_of(name.rpartition('.')[2], thing)}\n```\n\n"
    text += as_markdown(thing.__doc__, name) + "\n"
    listed = [
        f"- **`{written}`**:\n{textwrap.indent(as_markdown(doc, f'{name}.{written}'), '  ')}\n"
        for written, doc in (members(thing) if inspect.isclass(thing) else ())
    ]
    text += "\n" * bool(listed) + "".join(listed)
    given = GIVEN_BY.get(name)
    return text + (entry(given.__name__, given) if given else "")


def topic(title: str, page: str, module: Any, names: list[str]) -> str:
    entries = (entry(f"{module.__name__}.{name}", getattr(module, name)) for name in names)
    return f"\n## {title}\n\n[The manual]({page}) has examples.\n{''.join(entries)}"


def dialect_functions() -> str:
    links = ", ".join(f"[`{name}`](ops.md#{name})" for name in dialects())
    text = "\n### `vecir.dialects`\n\n" + textwrap.fill(
        f"It has a module for each dialect: {links}. Each has a function for each op, whose "
        "[arguments](builder.md#ops) follow from the op's signature. The exceptions are below.",
        100,
    )
    return f"{text}\n" + "".join(
        entry(f"{dialect}.{function}", WRITTEN_OUT[op])
        for dialect, ops in dialects().items()
        for function, op in ops.items()
        if op in WRITTEN_OUT
    )


def page() -> str:
    return "".join(
        [
            INTRODUCTION,
            *(topic(title, at, vecir, names.split()) for title, (at, names) in TOPICS.items()),
            topic("Testing", "experiments.md", vecir.testing, vecir.testing.__all__),
            topic("Building IR", "builder.md", vecir.dialects, ["Value", "Block"]),
            dialect_functions(),
            topic("Jupyter", "jupyter.md", vecir, ["load_ipython_extension"]),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
