# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

call = _functions.call
def call_indirect(callee: Operand, operands: Operands = (), *, type: Sequence[str] | None = None) -> Any:
    """Calls the function value `callee` with `operands`."""
def constant(value: str, type: str) -> Value:
    """The function named `value`, as a value that can be passed on and called."""
func = _functions.func
def return_(operands: Operands = ()) -> None:
    """Leaves the function, with `operands` as its results."""
