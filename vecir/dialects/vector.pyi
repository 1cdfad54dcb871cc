# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def bitcast(source: Operand, type: str) -> Value:
    """The bits of each row of `source`, as lanes of another type."""
def broadcast(source: Operand, type: str) -> Value:
    """Repeats `source` along new leading dimensions, and along its own of size 1."""
def compressstore(base: Operand, indices: Operands, mask: Operand, value: Operand, *, alignment: int | None = None) -> None:
    """Writes the lanes of `value` where `mask` is on next to each other in `base`, from `indices` on."""
def constant_mask(mask_dim_sizes: Sequence[int], type: str) -> Value:
    """A mask that is on where each coordinate is below its entry in `mask_dim_sizes`."""
def contract(lhs: Operand, rhs: Operand, acc: Operand, indexing_maps: Sequence[Any], iterator_types: Sequence[Any], *, kind: str | None = None, type: str | None = None) -> Value:
    """Adds products of `lhs` and `rhs` to `acc`; `indexing_maps` say which lanes meet."""
def create_mask(bounds: Operands, type: str) -> Value:
    """A mask that is on where each coordinate is below its entry in `bounds`."""
def deinterleave(source: Operand, *, type: Sequence[str] | None = None) -> Any:
    """The even lanes of `source` and its odd ones, along the last dimension."""
def expandload(base: Operand, indices: Operands, mask: Operand, pass_thru: Operand, *, alignment: int | None = None, type: str | None = None) -> Value:
    """Spreads elements of `base` from `indices` on over the lanes where `mask` is on; the rest come from `pass_thru`."""
def extract(source: Operand, position: Operands, *, type: str | None = None) -> Value:
    """The lane or the smaller vector of `source` at `position`."""
def extract_strided_slice(source: Operand, offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int], *, type: str | None = None) -> Value:
    """The box of `source` that starts at `offsets` and has `sizes`."""
def fma(lhs: Operand, rhs: Operand, acc: Operand, *, type: str | None = None) -> Value:
    """`lhs * rhs + acc` in each lane, rounded once."""
def from_elements(elements: Operands, type: str) -> Value:
    """A vector of `elements`, in row-major order."""
def gather(base: Operand, indices: Operands, index_vectors: Operands, mask: Operand, pass_thru: Operand, *, alignment: int | None = None, type: str | None = None) -> Value:
    """Reads each lane from `base` at `indices` plus its `index_vectors` where `mask` is on; the rest come from `pass_thru`."""
def insert(value: Operand, dest: Operand, position: Operands, *, type: str | None = None) -> Value:
    """`dest` with `value` as its lane or its smaller vector at `position`."""
def insert_strided_slice(value: Operand, dest: Operand, offsets: Sequence[int], strides: Sequence[int], *, type: str | None = None) -> Value:
    """`dest` with `value` in the box that starts at `offsets`."""
def interleave(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The lanes of `lhs` and `rhs` in turn, along the last dimension."""
def load(base: Operand, indices: Operands, type: str, *, nontemporal: bool | None = None, alignment: int | None = None) -> Value:
    """Reads consecutive elements of `base`, from `indices` on."""
mask = _structured.mask
def maskedload(base: Operand, indices: Operands, mask: Operand, pass_thru: Operand, *, alignment: int | None = None, type: str | None = None) -> Value:
    """Reads consecutive elements of `base` from `indices` on where `mask` is on; the rest come from `pass_thru`."""
def maskedstore(base: Operand, indices: Operands, mask: Operand, value: Operand, *, alignment: int | None = None) -> None:
    """Writes the lanes of `value` where `mask` is on to their places in `base`, from `indices` on."""
def multi_reduction(kind: str, source: Operand, acc: Operand, reduction_dims: Sequence[int], *, type: str | None = None) -> Value:
    """Combines `source` along `reduction_dims`, and `acc`, by `kind`."""
def outerproduct(lhs: Operand, rhs: Operand, acc: Operand | None = None, *, kind: str | None = None, type: str | None = None) -> Value:
    """The product of each lane of `lhs` with each of `rhs`, added to `acc`."""
def print(source: Operand | None = None, *, punctuation: str | None = None, stringLiteral: str | None = None) -> None:
    """Prints `source`, or `stringLiteral`, and then `punctuation`."""
def reduction(kind: str, vector: Operand, acc: Operand | None = None, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """Combines the lanes of the 1-D `vector`, and `acc`, into a scalar by `kind`."""
def scalable_extract(source: Operand, pos: int, type: str) -> Value:
    """The lanes of the 1-D `source` from `pos` on."""
def scalable_insert(value: Operand, dest: Operand, pos: int, *, type: str | None = None) -> Value:
    """The 1-D `dest` with `value` in its lanes from `pos` on."""
def scan(kind: str, source: Operand, initial_value: Operand, reduction_dim: int, inclusive: bool, *, type: Sequence[str] | None = None) -> Any:
    """The running totals of `source` along `reduction_dim` by `kind`, and the last of them."""
def scatter(base: Operand, indices: Operands, index_vectors: Operands, mask: Operand, value: Operand, *, alignment: int | None = None, type: str | None = None) -> Any:
    """Writes each lane of `value` where `mask` is on to `base`, at `indices` plus its `index_vectors`."""
def shape_cast(source: Operand, type: str) -> Value:
    """The lanes of `source` in the same order, in another shape."""
def shuffle(v1: Operand, v2: Operand, mask: Sequence[int], *, type: str | None = None) -> Value:
    """The lanes or rows that `mask` picks, counting through `v1` and then `v2`."""
def step(type: str) -> Value:
    """The vector 0, 1, 2 and so on."""
def store(value: Operand, base: Operand, indices: Operands = (), *, nontemporal: bool | None = None, alignment: int | None = None) -> None:
    """Writes `value` to consecutive elements of `base`, from `indices` on."""
def to_elements(source: Operand, *, type: Sequence[str] | None = None) -> Any:
    """Each lane of `source`, in row-major order."""
def transfer_read(base: Operand, indices: Operands, padding: Operand, type: str, mask: Operand | None = None, *, permutation_map: str | None = None, in_bounds: Sequence[Any] | None = None) -> Value:
    """Reads a box of `base` from `indices` on; lanes past its end or off in `mask` are `padding`."""
def transfer_write(value: Operand, base: Operand, indices: Operands = (), mask: Operand | None = None, *, permutation_map: str | None = None, in_bounds: Sequence[Any] | None = None, type: str | None = None) -> Any:
    """Writes `value` to a box of `base` from `indices` on, but no lanes past its end or off in `mask`."""
def transpose(source: Operand, permutation: Sequence[int], *, type: str | None = None) -> Value:
    """`source` with its dimensions in the order `permutation`."""
def type_cast(source: Operand, *, type: str | None = None) -> Value:
    """A view of `source` as a memref that holds one vector."""
def vscale(*, type: str | None = None) -> Value:
    """The factor by which scalable dimensions are multiplied."""
def yield_(values: Operands = ()) -> None:
    """Ends the body of a `vector.mask`, and passes `values` on."""
