# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def advance(buffer: Operand, count: Operand, *, type: str | None = None) -> Value:
    """The buffer that starts `count` elements further on than `buffer`, unchecked."""
def attempt(body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """Runs its body, and gives what that yields, unless a guard ends it early."""
def check(condition: Operand, error: str, message: str, values: Operands = (), *, verbatim: bool | None = None) -> None:
    """Raises the Python exception `error` unless `condition` holds, with `values` in the {} of `message`."""
def disjoint(buffers: Operands = (), *, type: str | None = None) -> Value:
    """True only if the two `buffers` share no byte."""
def each_lane(mask: Operand, inputs: Operands, body: Callable[..., Any], *, type: Sequence[str] | None = None) -> Any:
    """Runs its body on the elements of `inputs`, for one lane after another where `mask` is on."""
def gamma(operand: Operand, *, log: bool | None = None, type: str | None = None) -> Value:
    """The gamma function of an f64, or with `log` the logarithm of its magnitude."""
def get(rows: Operand, row: Operand, column: int, type: str) -> Value:
    """The memref whose descriptor lies in `rows`."""
def guard(condition: Operand, values: Operands = ()) -> None:
    """Unless `condition` holds, ends the innermost `vecir.attempt`, whose results become `values`."""
def identical(buffers: Operands = (), *, type: str | None = None) -> Value:
    """True only if the two `buffers` have each element at the same address."""
def index(index: Operand, size: Operand, axis: int, type: str, mask: Operand | None = None, *, check: bool | None = None, wrap: bool | None = None, unsigned: bool | None = None) -> Value:
    """Python's indexing: `index`, with `size` added if it is negative and `wrap` is set; `check` raises if it is out of range."""
def injective(buffers: Operands = (), *, type: str | None = None) -> Value:
    """True only if no two elements of the buffer have the same address."""
def items(list: Operand, type: str) -> Value:
    """The items that `list` has now, along the first axis."""
def launch(tasks: Operand, callee: str, args: Operands = ()) -> None:
    """Calls `callee` on threads, with each number below `tasks` and then `args`, and waits for all."""
def mark(*, type: str | None = None) -> Value:
    """Notes which buffers exist now, for a later `vecir.sweep`."""
def poll() -> None:
    """Lets Python run the handlers of pending signals, and fails if one raises."""
def prefetch(array: Operand, position: Operands = (), *, distant: bool | None = None) -> None:
    """Asks for the cache line of the element of `array` at `position`, which need not exist."""
def print(template: str, values: Operands = ()) -> None:
    """Python's print of `values`, formatted by `template`."""
def put(value: Operand, rows: Operand, row: Operand, column: int) -> None:
    """Writes the descriptor of `value` into a list's `rows`, which hold its buffer from then on, so that no sweep frees it."""
def resize(list: Operand, count: Operand, bytes: int, *, holds: bool | None = None) -> None:
    """Gives `list` `count` items of `bytes` each, of which the new ones are unset. If it `holds` buffers, it lets go of those in the items that it loses."""
def retype(buffer: Operand, type: str) -> Value:
    """`buffer`, with its bytes taken for elements of another type, unchecked."""
def small(buffers: Operands = (), *, type: str | None = None) -> Value:
    """True only if the buffer's sizes, and the distance across its elements, are below 2^28."""
def sweep(mark: Operand, kept: Operands = ()) -> None:
    """Frees the buffers allocated since `mark`, but for those that `kept` are views of."""
def threads_for(work: Operand, *, balanced: bool | None = None, type: str | None = None) -> Value:
    """Into how many tasks to split a job of about `work` ops."""
def yield_(values: Operands = ()) -> None:
    """Ends a region of a vecir op, and passes `values` on."""
