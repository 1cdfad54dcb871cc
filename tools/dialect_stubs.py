"""Writes the type stubs of `vecir.dialects`: python -m tools.dialect_stubs"""

from __future__ import annotations

import re
from inspect import Parameter
from pathlib import Path

from vecir._builder.dialects import WRITTEN_OUT
from vecir._builder.parameters import signature_of
from vecir._builder.table import dialects, row_of

FOLDER = Path(__file__).parents[1] / "vecir" / "dialects"

_HEADER = """\
# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

"""


def _stub(function: str, op: str) -> str:
    if written := WRITTEN_OUT.get(op):
        return f"{function} = _{written.__module__.rpartition('.')[2]}.{written.__name__}\n"
    signature = signature_of(row_of(op))
    parameters = []
    for parameter in signature.parameters.values():
        if parameter.kind == Parameter.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        parameters.append(re.sub("'", "", str(parameter)))
    header = f"def {function}({', '.join(parameters)}) -> {signature.return_annotation}:"
    return f'{header}\n    """{row_of(op).summary}"""\n'


def stubs() -> dict[str, str]:
    """The text of each file, by its name."""
    files = {
        f"{dialect}.pyi": _HEADER + "".join(_stub(*names) for names in ops.items())
        for dialect, ops in dialects().items()
    }
    files["__init__.pyi"] = (
        _HEADER[: _HEADER.index("from")]
        + "from .._builder.regions import Block as Block\n"
        + "from .._builder.values import Value as Value\n"
        + "".join(f"from . import {dialect} as {dialect}\n" for dialect in dialects())
    )
    return files


if __name__ == "__main__":
    for stale in FOLDER.glob("*.pyi"):
        stale.unlink()
    for name, text in stubs().items():
        (FOLDER / name).write_text(text)
