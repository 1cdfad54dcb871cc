# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def condition(condition: Operand, args: Operands = ()) -> None:
    """Passes `args` to the body of its `scf.while` if `condition` holds, and else makes them its results."""
for_ = _structured.for_
if_ = _structured.if_
def parallel(lower: Operands, upper: Operands, steps: Operands, inits: Operands, body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """A nest of loops from `lower` up to `upper` by `steps`, in any order, with reductions that start as `inits`."""
reduce = _structured.reduce
def reduce_return(value: Operand) -> None:
    """Ends a region of an `scf.reduce`, with the combined `value`."""
while_ = _structured.while_
def yield_(values: Operands = ()) -> None:
    """Ends a region of an scf op, and passes `values` on."""
