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
def delinearize_index(index: Operand, basis: Operands, *, type: Sequence[str] | None = None) -> Any:
    """The coordinates of row-major position `index` in an array whose sizes are `basis`, of which the first may be left out."""
def for_(lower: Operands, upper: Operands, inits: Operands, lowerBoundMap: str, upperBoundMap: str, body: Callable[..., Any], *, step: Any = None, type: Sequence[str] | None = None) -> Any:
    """A loop from the greatest result of one map up to the least of another, which carries `inits`."""
def if_(operands: Operands, condition: Any, then: Callable[..., Any], else_: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """Runs `then` if `operands` lie in the affine set `condition` and otherwise `else`, and gives what that region yields."""
def linearize_index(coordinates: Operands, basis: Operands, *, disjoint: bool | None = None, type: str | None = None) -> Value:
    """The row-major position of `coordinates` in an array whose sizes are `basis`, of which the first may be left out."""
def load(base: Operand, operands: Operands, map: str, *, type: str | None = None) -> Value:
    """Reads the element of `base` at the position that `map` makes of `operands`."""
def max(operands: Operands, map: str, *, type: str | None = None) -> Value:
    """The greatest result of `map`, whose dimensions and then symbols are `operands`."""
def min(operands: Operands, map: str, *, type: str | None = None) -> Value:
    """The least result of `map`, whose dimensions and then symbols are `operands`."""
def parallel(operands: Operands, lowerBoundsMap: str, lowerBoundsGroups: Any, upperBoundsMap: str, upperBoundsGroups: Any, steps: Sequence[int], reductions: Sequence[int], body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """A nest of loops in any order, with bounds from two maps of `operands`, which combines what its body yields by `reductions`."""
def prefetch(array: Operand, operands: Operands, map: str, isWrite: bool, localityHint: int, isDataCache: bool) -> None:
    """Asks for the cache line of the element of `array` at the position that `map` makes of `operands`."""
def store(value: Operand, base: Operand, operands: Operands, map: str) -> None:
    """Writes `value` to `base`, at the position that `map` makes of `operands`."""
def vector_load(base: Operand, operands: Operands, map: str, type: str) -> Value:
    """Reads consecutive elements of `base`, from the position that `map` makes of `operands` on."""
def vector_store(value: Operand, base: Operand, operands: Operands, map: str) -> None:
    """Writes `value` to consecutive elements of `base`, from the position that `map` makes of `operands` on."""
def yield_(values: Operands = ()) -> None:
    """Ends a region of an affine op, and passes `values` on."""
