"""What an expression stands for while a kernel is being compiled."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from .._core import Value as _IrValue

Ir: TypeAlias = _IrValue


class Refusal(Exception):
    """The construct at hand cannot be compiled. The caller knows its place, and adds that."""


@dataclass(frozen=True)
class Kind:
    """The type of a scalar. Python's own are weak: they yield to the NumPy type that they meet."""

    dtype: np.dtype[Any]
    weak: bool = False

    @cached_property
    def bits(self) -> int:
        return 1 if self.is_bool else 8 * self.dtype.itemsize

    @cached_property
    def ir(self) -> str:
        return f"{'f' if self.is_float else 'i'}{self.bits}"

    @property
    def is_bool(self) -> bool:
        return self.dtype.kind == "b"

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def is_integer(self) -> bool:
        return self.dtype.kind in "iu"

    @property
    def is_signed(self) -> bool:
        return self.dtype.kind == "i"

    @property
    def python_type(self) -> type:
        return bool if self.is_bool else float if self.is_float else int

    def __str__(self) -> str:
        return self.python_type.__name__ if self.weak else f"np.{self.dtype}"


BOOL = Kind(np.dtype(bool), weak=True)
INT = Kind(np.dtype(np.int64), weak=True)
FLOAT = Kind(np.dtype(np.float64), weak=True)


def numpy_kind(dtype: Any) -> Kind:
    try:
        dtype = np.dtype(dtype)
    except TypeError:
        raise Refusal(f"{dtype!r} is not a dtype") from None
    if dtype.kind not in "biuf" or dtype.char == "g":
        raise Refusal(
            f"the dtype {dtype} is not supported; use bool, an integer type or a float type"
        )
    return Kind(np.dtype(dtype.name))


def promote(a: Kind, b: Kind) -> Kind:
    if a.weak and b.weak:
        return max(a, b, key=(BOOL, INT, FLOAT).index)
    return Kind(
        np.result_type(*(kind.python_type() if kind.weak else kind.dtype for kind in (a, b)))
    )


@dataclass(frozen=True, eq=False)
class Scalar:
    kind: Kind
    ir: Ir


@dataclass(frozen=True, eq=False)
class Const:
    """Any Python object that is known while compiling: a number, None, a function, a module..."""

    value: Any


TRUE, FALSE, NONE = Const(True), Const(False), Const(None)


@dataclass(frozen=True, eq=False)
class Span:
    """An axis of a view: `size` elements of its buffer's axis. All three are of type index."""

    size: Ir
    start: Ir | None = None
    step: Ir | None = None


@dataclass(frozen=True, eq=False)
class Array:
    """A view of a memref, kept as index arithmetic so that each lane can have its own.

    Each axis of the buffer is a Span, or an index that has been fixed and checked.
    """

    kind: Kind
    buffer: Ir
    axes: tuple[Span | Ir, ...]
    is_given: bool = False
    """Whether the buffer is an argument of the kernel, and so at hand everywhere."""

    @property
    def spans(self) -> list[Span]:
        return [axis for axis in self.axes if isinstance(axis, Span)]

    @property
    def is_whole(self) -> bool:
        return all(isinstance(axis, Span) and axis.start is None for axis in self.axes)


@dataclass(frozen=True, eq=False)
class Maybe:
    """A variable that is assigned only if `is_set` holds; `value` is None if it never is."""

    is_set: Scalar | Const
    value: Value | None


UNBOUND = Maybe(FALSE, None)

Value: TypeAlias = "Scalar | Const | Array | Maybe | tuple[Value, ...]"


def is_none(value: Value) -> bool:
    return isinstance(value, Const) and value.value is None


def is_number(value: Value) -> bool:
    return isinstance(value, Scalar) or (
        isinstance(value, Const) and isinstance(value.value, int | float | np.number | np.bool_)
    )


def kind_of(value: Value) -> Kind:
    if isinstance(value, Scalar):
        return value.kind
    if not isinstance(value, Const) or not is_number(value):
        hint = "; index it, or loop over its elements" if isinstance(value, Array) else ""
        raise Refusal(f"expected a number, not {describe(value)}{hint}")
    number = value.value
    if isinstance(number, np.generic):
        return numpy_kind(number.dtype)
    return BOOL if isinstance(number, bool) else INT if isinstance(number, int) else FLOAT


def known_int(value: Value) -> int | None:
    return (
        int(value.value)
        if isinstance(value, Const) and isinstance(value.value, int | np.integer)
        else None
    )


def describe(value: Value) -> str:
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, Array):
        return f"a {len(value.spans)}-D array of {value.kind.dtype}"
    if isinstance(value, Const) and not is_number(value):
        return "None" if value.value is None else f"a {type(value.value).__name__}"
    return "a variable that may be unset" if isinstance(value, Maybe) else str(kind_of(value))
