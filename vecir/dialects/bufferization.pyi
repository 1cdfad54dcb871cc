# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def alloc_tensor(sizes: Operands, type: str, copy: Operand | None = None, size_hint: Operand | None = None, *, memory_space: Any = None) -> Value:
    """A tensor with a buffer of its own: a copy of `copy`, or else new, with `sizes` for each ?."""
def clone(source: Operand, type: str) -> Value:
    """A new buffer with the elements of `source`."""
def dealloc_tensor(tensor: Operand) -> None:
    """Says that `tensor` is no longer needed. Its buffer is freed without that too."""
def materialize_in_destination(source: Operand, dest: Operand, *, restrict: bool | None = None, writable: bool | None = None, type: str | None = None) -> Any:
    """Puts the elements of `source` in `dest`: a memref, or a tensor whose buffer the result takes over."""
def to_buffer(tensor: Operand, *, read_only: bool | None = None, type: str | None = None) -> Value:
    """A buffer with the elements of `tensor`. Writing to it changes no tensor."""
def to_tensor(buffer: Operand, *, restrict: bool | None = None, writable: bool | None = None, type: str | None = None) -> Value:
    """A tensor with the elements that `buffer` has now."""
