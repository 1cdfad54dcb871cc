# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def assert_(condition: Operand, msg: str) -> None:
    """Raises AssertionError with `msg` unless `condition` holds."""
def br(dest: Block, args: Operands = ()) -> None:
    """Jumps to the block `dest`, and passes it `args`."""
def cond_br(condition: Operand, true_dest: Block, false_dest: Block, true_args: Operands = (), false_args: Operands = (), *, branch_weights: Sequence[int] | None = None) -> None:
    """Jumps to `true_dest` if `condition` holds and else to `false_dest`, each with its arguments."""
switch = _structured.switch
