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
def execute_region(body: Callable[..., Any], *, no_inline: bool | None = None, type: Sequence[str] | None = None) -> Any:
    """Runs its body once, which may have several blocks, and gives what that yields."""
for_ = _structured.for_
def forall(lower: Operands, upper: Operands, steps: Operands, outputs: Operands, staticLowerBound: Sequence[int], staticUpperBound: Sequence[int], staticStep: Sequence[int], body: Callable[..., Any], *, mapping: Sequence[Any] | None = None, type: Sequence[str] | None = None) -> Any:
    """A nest of loops from `lower` up to `upper` by `steps`, in any order, whose iterations fill slices of `outputs`."""
def forall_in_parallel(inserts: Callable[..., Any]) -> None:
    """Ends the body of an `scf.forall`, and holds that iteration's parallel inserts."""
if_ = _structured.if_
def index_switch(index: Operand, cases: Sequence[int], *, type: Sequence[str] | None = None) -> Any:
    """Runs the region whose entry in `cases` equals `index`, or else the default one, which comes first."""
def parallel(lower: Operands, upper: Operands, steps: Operands, inits: Operands, body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """A nest of loops from `lower` up to `upper` by `steps`, in any order, with reductions that start as `inits`."""
reduce = _structured.reduce
def reduce_return(value: Operand) -> None:
    """Ends a region of an `scf.reduce`, with the combined `value`."""
while_ = _structured.while_
def yield_(values: Operands = ()) -> None:
    """Ends a region of an scf op, and passes `values` on."""
