# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def global_(sym_name: str, type: str, *, sym_visibility: str | None = None, value: Any = None, is_mutable: bool | None = None) -> None:
    """Defines the variable `sym_name`, which starts as `value` and lasts as long as the code."""
def global_load(global_: str, type: str) -> Value:
    """The value that the variable `global` has now."""
def global_load_const(global_: str, type: str) -> Value:
    """The value of the variable `global`, which is not mutable."""
def global_store(global_: str, value: Operand) -> None:
    """Sets the mutable variable `global` to `value`."""
