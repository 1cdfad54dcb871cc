# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def alloc(sizes: Operands, type: str, symbols: Operands = (), *, alignment: int | None = None) -> Value:
    """A new buffer on the heap, with `sizes` for each ? in its type."""
def alloca(sizes: Operands, type: str, symbols: Operands = (), *, alignment: int | None = None) -> Value:
    """A new buffer that lasts until the function returns, with `sizes` for each ? in its type."""
def alloca_scope(body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """Runs its body once, and gives what that returns."""
def alloca_scope_return(values: Operands = ()) -> None:
    """Ends the body of a `memref.alloca_scope`, with its results."""
def assume_alignment(source: Operand, alignment: int, *, type: str | None = None) -> Value:
    """`source`, with the promise that its address is a multiple of `alignment`."""
def atomic_rmw(kind: str, value: Operand, base: Operand, indices: Operands = (), *, type: str | None = None) -> Value:
    """Combines the element of `base` at `indices` with `value` by `kind` in one step, and gives what it held before."""
def atomic_yield(value: Operand) -> None:
    """Ends the body of a `memref.generic_atomic_rmw`, with the new `value`."""
def cast(source: Operand, type: str) -> Value:
    """`source`, with a type that says more or less of its shape and layout."""
def collapse_shape(source: Operand, reassociation: Sequence[Any], type: str) -> Value:
    """A view of `source` with each group of dimensions in `reassociation` merged into one."""
def copy(source: Operand, target: Operand) -> None:
    """Copies the elements of `source` into `target`, which has the same shape."""
def dealloc(base: Operand) -> None:
    """Frees the buffer `base`."""
def dim(source: Operand, dimension: Operand, *, type: str | None = None) -> Value:
    """The size of `source` along `dimension`."""
def expand_shape(source: Operand, reassociation: Sequence[Any], output_shape: Operands, type: str) -> Value:
    """A view of `source` with each dimension split into a group of `reassociation`, sized by `output_shape`."""
def extract_aligned_pointer_as_index(source: Operand, *, type: str | None = None) -> Value:
    """The address of the buffer under `source`, without its offset."""
def extract_strided_metadata(source: Operand, *, type: Sequence[str] | None = None) -> Any:
    """The buffer under `source`, and then its offset, its sizes and its strides."""
def generic_atomic_rmw(base: Operand, indices: Operands, body: Callable[..., Any], *, type: str | None = None) -> Value:
    """Replaces the element of `base` at `indices` with what the body makes of it in one step, and gives what it held before."""
def get_global(name: str, type: str) -> Value:
    """The buffer of the global called `name`."""
def global_(sym_name: str, type: str, *, sym_visibility: str | None = None, initial_value: Any = None, constant: bool | None = None, alignment: int | None = None) -> None:
    """Defines the buffer `sym_name`, which starts as `initial_value` and lasts as long as the code."""
def load(base: Operand, indices: Operands = (), *, nontemporal: bool | None = None, alignment: int | None = None, type: str | None = None) -> Value:
    """Reads the element of `base` at `indices`."""
def memory_space_cast(source: Operand, type: str) -> Value:
    """`source`, with a type that names another memory space."""
def prefetch(array: Operand, position: Operands, isWrite: bool, localityHint: int, isDataCache: bool) -> None:
    """Asks for the cache line of the element of `array` at `position`; `localityHint` says how near to keep it, from 0 to 3."""
def rank(source: Operand, *, type: str | None = None) -> Value:
    """How many dimensions `source` has."""
def realloc(source: Operand, type: str, size: Operand | None = None, *, alignment: int | None = None) -> Value:
    """Frees the 1-D `source`, and gives a buffer of length `size` that starts with its elements."""
def reinterpret_cast(source: Operand, offsets: Operands, sizes: Operands, strides: Operands, type: str) -> Value:
    """An unchecked view of the buffer under `source`, with a new offset, `sizes` and `strides`."""
def reshape(source: Operand, shape: Operand, type: str) -> Value:
    """A view of the elements of `source`, with the sizes that `shape` holds."""
def store(value: Operand, base: Operand, indices: Operands = (), *, nontemporal: bool | None = None, alignment: int | None = None) -> None:
    """Writes `value` to the element of `base` at `indices`."""
def subview(source: Operand, offsets: Operands, sizes: Operands, strides: Operands, *, type: str | None = None) -> Value:
    """A view of `sizes` elements of `source`, from `offsets` on and `strides` apart."""
def transpose(source: Operand, permutation: str, *, type: str | None = None) -> Value:
    """A view of `source` with its dimensions in the order of the map `permutation`."""
def view(source: Operand, byte_shift: Operand, sizes: Operands, type: str) -> Value:
    """The bytes of `source` from `byte_shift` on, as elements of any type, with `sizes` for each ? in its type."""
