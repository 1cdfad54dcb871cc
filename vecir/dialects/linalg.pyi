# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def fill(inputs: Operands = (), outputs: Operands = (), *, body: Callable[..., Any] | None = None, type: Sequence[str] | None = None) -> Any:
    """Sets every element of the output to the scalar input."""
def generic(inputs: Operands, outputs: Operands, indexing_maps: Sequence[Any], iterator_types: Sequence[Any], body: Callable[..., Any], *, doc: str | None = None, library_call: str | None = None, type: Sequence[str] | None = None) -> Any:
    """A loop nest whose body turns elements of `inputs` and `outputs`, chosen by `indexing_maps`, into new elements of `outputs`."""
def index(dim: int, *, type: str | None = None) -> Value:
    """The counter of loop `dim` of the linalg op around it."""
def yield_(values: Operands = ()) -> None:
    """Ends the body of a linalg op, with one new element for each output."""
