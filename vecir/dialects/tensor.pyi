# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def cast(source: Operand, type: str) -> Value:
    """`source`, with a type that says more or less of its shape."""
def dim(source: Operand, dimension: Operand, *, type: str | None = None) -> Value:
    """The size of `source` along `dimension`."""
def empty(sizes: Operands, type: str) -> Value:
    """A tensor whose elements may be anything, with `sizes` for each ? in its type."""
def extract(base: Operand, indices: Operands = (), *, type: str | None = None) -> Value:
    """The element of `base` at `indices`."""
def extract_slice(source: Operand, offsets: Operands, sizes: Operands, strides: Operands, *, type: str | None = None) -> Value:
    """`sizes` elements of `source`, from `offsets` on and `strides` apart."""
def from_elements(elements: Operands, type: str) -> Value:
    """A tensor of `elements`, in row-major order."""
def insert(value: Operand, base: Operand, indices: Operands = (), *, type: str | None = None) -> Value:
    """`base` with `value` as its element at `indices`."""
def insert_slice(source: Operand, dest: Operand, offsets: Operands, sizes: Operands, strides: Operands, *, type: str | None = None) -> Value:
    """`dest` with `source` in the place of `sizes` elements, from `offsets` on and `strides` apart."""
