"""Writes docs/ops.md from the op and pass tables. Run it as `python -m tools.op_reference`."""

from __future__ import annotations

import re
from pathlib import Path

import vecir._core as _core
from vecir._builder.table import dialects, row_of
from vecir._cli.flags import IDLE_FLAGS

PAGE = Path(__file__).parent.parent / "docs" / "ops.md"
ATTRIBUTES = PAGE.parent.parent / "csrc" / "dialect" / "vecir" / "attributes.h"

INTRODUCTION = """\
# Ops and passes

vecir reads the ops on this page, and refuses any other by name. They have MLIR 22's syntax and
meaning, apart from the `vecir` dialect and the [differences](mlir.md#differences-from-mlir).
`python -m tools.op_reference` generates the page from the compiler's tables.

A signature reads `(operands) {attributes} -> (results)`, and then names regions and successors.

| In a signature | Meaning |
|---|---|
| `?`, `*` | optional; any number |
| `int`, `ints` | a signless integer or `index`; that, or a vector or tensor of them |
| `floats`, `bools`, `ptrs` | a float, an `i1` or a pointer; or a vector or tensor of them |
| `memref`, `tensor` | a ranked one |
| `same(x)`, `element(x)`, `mask(x)` | the type of `x`; of its elements; `i1` in its shape |
"""
MLIR_NAMES = """\
A pipeline may also use these names of `mlir-opt`'s passes. Their usual options are accepted, and
change nothing: an index always has 64 bits, for example. The last rows are flags of MLIR's tools.
"""


def code(text: str) -> str:
    return "`" + text.replace("|", "\\|") + "`"


def pass_table() -> str:
    text = "\n## Passes\n\n| Pass | What it does | Options |\n|---|---|---|\n"
    for name, summary, options in sorted(_core.passes()):
        text += f"| {code(name)} | {summary} | {', '.join(map(code, options.split()))} |\n"
    return text


def mlir_table() -> str:
    text = (
        "\n## MLIR's names\n\n"
        + MLIR_NAMES
        + "\n| Pass or flag | What it does here | Runs |\n|---|---|---|\n"
    )
    for names, pipeline, summary in _core.pass_aliases():
        does = summary if pipeline is not None else f"Refused: {summary}"
        runs = code(pipeline) if pipeline else ""
        text += f"| {', '.join(map(code, names.split()))} | {does} | {runs} |\n"
    for command, flags in IDLE_FLAGS.items():
        for reason in dict.fromkeys(flags.values()):
            names = ", ".join(code(f"--{name}") for name in flags if flags[name] == reason)
            text += f"| {names} of `vecir {command}` | Nothing: {reason}. | |\n"
    return text


def op_table(dialect: str, names: list[str]) -> str:
    text = f"\n## {dialect}\n\n| Op | What it does | Signature |\n|---|---|---|\n"
    for row in map(row_of, names):
        signature = " ".join(row.signature.replace("{}", "").split())
        text += f"| {code(row.name)} | {row.summary} | {code(signature)} |\n"
    return text


def attribute_table() -> str:
    """In the header, a comment stands over each group of names, and maybe one beside each name."""
    header = "\n| Attribute | Meaning |\n|---|---|\n"
    grouped, single = "", ""
    groups = re.findall(r"\n/\* ([^/]*) \*/\n((?:#define .*\n)+)", ATTRIBUTES.read_text())
    for comment, lines in groups:
        common = comment.replace("\n * ", " ")
        rows = re.findall(r'"(vecir\.\w+)"(?: +/\* (.*) \*/)?', lines)
        if all(own for _, own in rows):
            grouped += f"\n{common}\n{header}"
            grouped += "".join(f"| {code(name)} | {own} |\n" for name, own in rows)
        else:
            single += f"| {', '.join(code(name) for name, _ in rows)} | {common} |\n"
    others = f"\nThe others stand on various ops.\n{header}{single}"
    return f"\n## vecir's attributes\n{grouped}{others}"


def page() -> str:
    tables = (op_table(dialect, list(ops.values())) for dialect, ops in dialects().items())
    return INTRODUCTION + pass_table() + mlir_table() + "".join(tables) + attribute_table()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
