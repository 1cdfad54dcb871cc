"""Writes docs/ops.md from the op and pass tables. Run it as `python -m tools.op_reference`."""

from __future__ import annotations

from pathlib import Path

import vecir._core as _core
from vecir._builder.table import dialects, row_of

PAGE = Path(__file__).parent.parent / "docs" / "ops.md"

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


def code(text: str) -> str:
    return "`" + text.replace("|", "\\|") + "`"


def pass_table() -> str:
    text = "\n## Passes\n\n| Pass | What it does | Options |\n|---|---|---|\n"
    for name, summary, options in sorted(_core.passes()):
        text += f"| {code(name)} | {summary} | {', '.join(map(code, options.split()))} |\n"
    return text


def op_table(dialect: str, names: list[str]) -> str:
    """Ops with one signature share a row."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(" ".join(row_of(name).signature.replace("{}", "").split()), []).append(
            name
        )
    text = f"\n## {dialect}\n\n| Ops | Signature |\n|---|---|\n"
    for signature, group in alike.items():
        text += f"| {', '.join(map(code, group))} | {code(signature)} |\n"
    return text


def page() -> str:
    tables = (op_table(dialect, list(ops.values())) for dialect, ops in dialects().items())
    return INTRODUCTION + pass_table() + "".join(tables)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
