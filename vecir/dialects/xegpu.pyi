# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def load(address: Operand, offsets: Operand, mask: Operand, type: str) -> Value:
    """Reads each lane from `offsets` elements past `address`, where `mask` is on."""
def store(value: Operand, address: Operand, offsets: Operand, mask: Operand) -> None:
    """Writes each lane of `value` to `offsets` elements past `address`, where `mask` is on."""
