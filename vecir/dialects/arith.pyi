# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def addf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`lhs + rhs`, for floats."""
def addi(lhs: Operand, rhs: Operand, *, overflowFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs + rhs`, wrapping around."""
def addui_extended(lhs: Operand, rhs: Operand, *, type: Sequence[str] | None = None) -> Any:
    """Unsigned `lhs + rhs`, and whether it overflows."""
def andi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in both `lhs` and `rhs`."""
def bitcast(in_: Operand, type: str) -> Value:
    """The bits of `in`, as another type of the same width."""
def ceildivsi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded up."""
def ceildivui(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Unsigned `lhs / rhs`, rounded up."""
def cmpf(predicate: str, lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """Compares the floats `lhs` and `rhs`; with a NaN, an o `predicate` is false and a u one true."""
def cmpi(predicate: str, lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Compares the integers `lhs` and `rhs`; in `predicate`, s is signed and u unsigned."""
constant = _structured.constant
def divf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`lhs / rhs`, for floats."""
def divsi(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded towards zero."""
def divui(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """Unsigned `lhs / rhs`, rounded down."""
def extf(in_: Operand, type: str, *, fastmath: str | None = None) -> Value:
    """Converts `in` to a wider float."""
def extsi(in_: Operand, type: str) -> Value:
    """Widens the integer `in`, keeping its sign."""
def extui(in_: Operand, type: str) -> Value:
    """Widens the integer `in`, filling with zeros."""
def floordivsi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """Signed `lhs / rhs`, rounded down."""
def fptosi(in_: Operand, type: str) -> Value:
    """The float `in`, rounded towards zero, as a signed integer."""
def fptoui(in_: Operand, type: str) -> Value:
    """The float `in`, rounded towards zero, as an unsigned integer."""
def index_cast(in_: Operand, type: str) -> Value:
    """Converts `in` to or from index, as a signed integer."""
def index_castui(in_: Operand, type: str) -> Value:
    """Converts `in` to or from index, as an unsigned integer."""
def maximumf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The greater of `lhs` and `rhs`; NaN if either is."""
def maxnumf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The greater of `lhs` and `rhs`; if one is NaN, the other."""
def maxsi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The greater of `lhs` and `rhs`, as signed integers."""
def maxui(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The greater of `lhs` and `rhs`, as unsigned integers."""
def minimumf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The lesser of `lhs` and `rhs`; NaN if either is."""
def minnumf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The lesser of `lhs` and `rhs`; if one is NaN, the other."""
def minsi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The lesser of `lhs` and `rhs`, as signed integers."""
def minui(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The lesser of `lhs` and `rhs`, as unsigned integers."""
def mulf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`lhs * rhs`, for floats."""
def muli(lhs: Operand, rhs: Operand, *, overflowFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs * rhs`, wrapping around."""
def mulsi_extended(lhs: Operand, rhs: Operand, *, type: Sequence[str] | None = None) -> Any:
    """Both halves of the whole signed product `lhs * rhs`."""
def mului_extended(lhs: Operand, rhs: Operand, *, type: Sequence[str] | None = None) -> Any:
    """Both halves of the whole unsigned product `lhs * rhs`."""
def negf(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`operand` with its sign flipped."""
def ori(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits that are set in `lhs` or in `rhs`."""
def remf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The remainder of `lhs / rhs` with the sign of `lhs`, as C's fmod."""
def remsi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The remainder of signed `lhs / rhs`, with the sign of `lhs`."""
def remui(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The remainder of unsigned `lhs / rhs`."""
def select(condition: Operand, true_value: Operand, false_value: Operand, *, type: str | None = None) -> Value:
    """`true_value` where `condition` holds, and `false_value` elsewhere."""
def shli(lhs: Operand, rhs: Operand, *, overflowFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs` shifted left by `rhs` bits."""
def shrsi(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """`lhs` shifted right by `rhs` bits, keeping its sign."""
def shrui(lhs: Operand, rhs: Operand, *, isExact: bool | None = None, type: str | None = None) -> Value:
    """`lhs` shifted right by `rhs` bits, filling with zeros."""
def sitofp(in_: Operand, type: str) -> Value:
    """The float nearest to the signed integer `in`."""
def subf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`lhs - rhs`, for floats."""
def subi(lhs: Operand, rhs: Operand, *, overflowFlags: str | None = None, type: str | None = None) -> Value:
    """`lhs - rhs`, wrapping around."""
def truncf(in_: Operand, type: str, *, roundingmode: str | None = None, fastmath: str | None = None) -> Value:
    """Rounds `in` to a narrower float, to the nearest unless `roundingmode` says otherwise."""
def trunci(in_: Operand, type: str, *, overflowFlags: str | None = None) -> Value:
    """The low bits of the integer `in`."""
def uitofp(in_: Operand, type: str) -> Value:
    """The float nearest to the unsigned integer `in`."""
def xori(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """The bits in which `lhs` and `rhs` differ."""
