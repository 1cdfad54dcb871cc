# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def add(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs + rhs`, wrapping around."""
def and_(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in both `lhs` and `rhs`."""
def bool_constant(value: bool, *, type: str | None = None) -> Value:
    """The truth value `value`."""
def casts(in_: Operand, type: str) -> Value:
    """Converts `in` to or from index, as a signed integer."""
def castu(in_: Operand, type: str) -> Value:
    """Converts `in` to or from index, as an unsigned integer."""
def ceildivs(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded up."""
def ceildivu(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Unsigned `lhs / rhs`, rounded up."""
def cmp(lhs: Operand, rhs: Operand, pred: str, *, type: str | None = None) -> Value:
    """Compares `lhs` and `rhs`; in `pred`, s is signed and u unsigned."""
def constant(value: Any, *, type: str | None = None) -> Value:
    """The index `value`."""
def divs(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded towards zero."""
def divu(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Unsigned `lhs / rhs`, rounded down."""
def floordivs(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded down."""
def maxs(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The greater of `lhs` and `rhs`, as signed integers."""
def maxu(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The greater of `lhs` and `rhs`, as unsigned integers."""
def mins(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The lesser of `lhs` and `rhs`, as signed integers."""
def minu(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The lesser of `lhs` and `rhs`, as unsigned integers."""
def mul(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs * rhs`, wrapping around."""
def or_(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in `lhs` or in `rhs`."""
def rems(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The remainder of signed `lhs / rhs`, with the sign of `lhs`."""
def remu(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The remainder of unsigned `lhs / rhs`."""
def shl(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs` shifted left by `rhs` bits."""
def shrs(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs` shifted right by `rhs` bits, keeping its sign."""
def shru(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs` shifted right by `rhs` bits, filling with zeros."""
def sizeof(*, type: str | None = None) -> Value:
    """How many bits an index has: 64."""
def sub(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs - rhs`, wrapping around."""
def xor(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits in which `lhs` and `rhs` differ."""
