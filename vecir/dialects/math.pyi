# Made from the op table by `python -m tools.dialect_stubs`.
# ruff: noqa
# fmt: off
from collections.abc import Callable, Sequence
from typing import Any

from .._builder import functions as _functions, structured as _structured
from .._builder.regions import Block
from .._builder.values import Operand, Operands, Value

def absf(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The absolute value of the float `operand`."""
def absi(operand: Operand, *, type: str | None = None) -> Value:
    """The absolute value of the integer `operand`."""
def acos(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The angle whose cosine is `operand`."""
def acosh(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The inverse hyperbolic cosine of `operand`."""
def asin(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The angle whose sine is `operand`."""
def asinh(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The inverse hyperbolic sine of `operand`."""
def atan(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The angle whose tangent is `operand`."""
def atan2(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The angle of the point whose y is `lhs` and whose x is `rhs`."""
def atanh(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The inverse hyperbolic tangent of `operand`."""
def cbrt(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The cube root of `operand`."""
def ceil(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`operand` rounded up to a whole number."""
def clampf(value: Operand, min: Operand, max: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`value`, held between `min` and `max`."""
def copysign(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The magnitude of `lhs` with the sign of `rhs`."""
def cos(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The cosine of `operand`, in radians."""
def cosh(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The hyperbolic cosine of `operand`."""
def ctlz(operand: Operand, *, type: str | None = None) -> Value:
    """How many zero bits lie above the highest set bit of `operand`."""
def ctpop(operand: Operand, *, type: str | None = None) -> Value:
    """How many bits of `operand` are set."""
def cttz(operand: Operand, *, type: str | None = None) -> Value:
    """How many zero bits lie below the lowest set bit of `operand`."""
def erf(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The error function of `operand`."""
def erfc(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`1 - erf(operand)`, accurate for large values too."""
def exp(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """e to the power `operand`."""
def exp2(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """2 to the power `operand`."""
def expm1(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`exp(operand) - 1`, accurate near zero too."""
def floor(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`operand` rounded down to a whole number."""
def fma(a: Operand, b: Operand, c: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`a * b + c`, rounded once."""
def fpowi(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The float `lhs` to the power of the signed integer `rhs`."""
def ipowi(lhs: Operand, rhs: Operand, *, type: str | None = None) -> Value:
    """`lhs` to the power `rhs`, for signed integers."""
def isfinite(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """Whether `operand` is neither NaN nor an infinity."""
def isinf(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """Whether `operand` is an infinity."""
def isnan(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """Whether `operand` is NaN."""
def isnormal(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """Whether `operand` is finite, and neither zero nor subnormal."""
def log(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The natural logarithm of `operand`."""
def log10(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The logarithm of `operand` to base 10."""
def log1p(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`log(1 + operand)`, accurate near zero too."""
def log2(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The logarithm of `operand` to base 2."""
def powf(lhs: Operand, rhs: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`lhs` to the power `rhs`, for floats."""
def round(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`operand` rounded to a whole number, with halves away from zero."""
def roundeven(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`operand` rounded to a whole number, with halves to the even one."""
def rsqrt(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """1 over the square root of `operand`."""
def sin(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The sine of `operand`, in radians."""
def sincos(operand: Operand, *, fastmath: str | None = None, type: Sequence[str] | None = None) -> Any:
    """The sine and the cosine of `operand`, in radians."""
def sinh(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The hyperbolic sine of `operand`."""
def sqrt(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The square root of `operand`."""
def tan(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The tangent of `operand`, in radians."""
def tanh(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """The hyperbolic tangent of `operand`."""
def trunc(operand: Operand, *, fastmath: str | None = None, type: str | None = None) -> Value:
    """`operand` rounded towards zero to a whole number."""
