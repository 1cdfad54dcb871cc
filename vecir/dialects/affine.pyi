# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def apply(operands: Operands, map: str, *, type: str | None = None) -> Value:
    """The one result of `map`, whose dimensions and then symbols are `operands`."""
def for_(lower: Operands, upper: Operands, inits: Operands, lowerBoundMap: str, upperBoundMap: str, body: Callable[..., Any], *, step: Any = None, type: Sequence[str] | None = None) -> Any:
    """A loop from the greatest result of one map up to the least of another, which carries `inits`."""
def load(base: Operand, operands: Operands, map: str, *, type: str | None = None) -> Value:
    """Reads the element of `base` at the position that `map` makes of `operands`."""
def max(operands: Operands, map: str, *, type: str | None = None) -> Value:
    """The greatest result of `map`, whose dimensions and then symbols are `operands`."""
def min(operands: Operands, map: str, *, type: str | None = None) -> Value:
    """The least result of `map`, whose dimensions and then symbols are `operands`."""
def store(value: Operand, base: Operand, operands: Operands, map: str) -> None:
    """Writes `value` to `base`, at the position that `map` makes of `operands`."""
def yield_(values: Operands = ()) -> None:
    """Ends a region of an affine op, and passes `values` on."""
