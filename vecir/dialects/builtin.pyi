# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def module(body: Callable[..., Any], *, sym_name: str | None = None, sym_visibility: str | None = None) -> None:
    """Holds functions, globals and other modules."""
def unrealized_conversion_cast(inputs: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """`inputs` as values of other types, left by a conversion that is half done."""
