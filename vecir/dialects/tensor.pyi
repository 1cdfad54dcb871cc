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
def collapse_shape(source: Operand, reassociation: Sequence[Any], type: str) -> Value:
    """`source` with each group of dimensions in `reassociation` merged into one."""
def concat(dim: int, inputs: Operands, type: str) -> Value:
    """`inputs` one after another along dimension `dim`."""
def dim(source: Operand, dimension: Operand, *, type: str | None = None) -> Value:
    """The size of `source` along `dimension`."""
def empty(sizes: Operands, type: str) -> Value:
    """A tensor whose elements may be anything, with `sizes` for each ? in its type."""
def expand_shape(source: Operand, reassociation: Sequence[Any], output_shape: Operands, type: str) -> Value:
    """`source` with each dimension split into a group of `reassociation`, sized by `output_shape`."""
def extract(base: Operand, indices: Operands = (), *, type: str | None = None) -> Value:
    """The element of `base` at `indices`."""
def extract_slice(source: Operand, offsets: Operands, sizes: Operands, strides: Operands, *, type: str | None = None) -> Value:
    """`sizes` elements of `source`, from `offsets` on and `strides` apart."""
def from_elements(elements: Operands, type: str) -> Value:
    """A tensor of `elements`, in row-major order."""
def gather(source: Operand, indices: Operand, gather_dims: Sequence[int], type: str, *, unique: bool | None = None) -> Value:
    """For each row of `indices`, the slice of `source` that has those coordinates in `gather_dims`."""
def generate(sizes: Operands, body: Callable[..., Any], type: str) -> Value:
    """A tensor of what the body yields for each position, with `sizes` for each ? in its type."""
def insert(value: Operand, base: Operand, indices: Operands = (), *, type: str | None = None) -> Value:
    """`base` with `value` as its element at `indices`."""
def insert_slice(source: Operand, dest: Operand, offsets: Operands, sizes: Operands, strides: Operands, *, type: str | None = None) -> Value:
    """`dest` with `source` in the place of `sizes` elements, from `offsets` on and `strides` apart."""
def pad(source: Operand, low: Operands, high: Operands, body: Callable[..., Any], type: str, *, nofold: bool | None = None) -> Value:
    """`source` with `low` elements before it and `high` after it in each dimension, which the body yields."""
def parallel_insert_slice(source: Operand, dest: Operand, offsets: Operands, sizes: Operands, strides: Operands) -> None:
    """Puts `source` in a slice of `dest`, which is a shared output of the `scf.forall` around it."""
def rank(source: Operand, *, type: str | None = None) -> Value:
    """How many dimensions `source` has."""
def reshape(source: Operand, shape: Operand, type: str) -> Value:
    """The elements of `source` in the same order, with the sizes that the tensor `shape` holds."""
def scatter(source: Operand, dest: Operand, indices: Operand, scatter_dims: Sequence[int], *, unique: bool | None = None, type: str | None = None) -> Value:
    """`dest` with each slice of `source` at the coordinates in `scatter_dims` that its row of `indices` gives."""
def splat(input: Operand, sizes: Operands, type: str) -> Value:
    """A tensor whose elements are all `input`, with `sizes` for each ? in its type."""
def yield_(value: Operand) -> None:
    """Ends the body of a `tensor.generate` or a `tensor.pad`, with one element."""
