"""Functions of complex numbers, as kernels.

The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987), so the
sign of a zero chooses the side of a cut.
"""

from __future__ import annotations

import math
from typing import Any

from ..registry import in_python

# Beyond these, a sum of two parts may overflow, or lose digits.
HUGE, TINY = 2.0**1020, 2.0**-1000

# NumPy and Python multiply out a power with a whole exponent below this.
MOST_FACTORS = 100


@in_python
def divide(a: complex, b: complex) -> complex:
    """Smith's method, which never squares a part."""
    is_flat = abs(b.real) >= abs(b.imag)
    large, small = (b.real, b.imag) if is_flat else (b.imag, b.real)
    x, y = (a.real, a.imag) if is_flat else (a.imag, a.real)
    ratio = 0.0 if small == 0 else small / large
    scale = large + small * ratio
    if large == 0 and small == 0:
        return complex(a.real / 0.0, a.imag / 0.0)
    return complex((x + y * ratio) / scale, (y - x * ratio if is_flat else x * ratio - y) / scale)


@in_python
def reciprocal(z: complex) -> Any:
    return complex(math.nan, math.nan) if z == 0 else divide(1 + 0j, z)


@in_python
def sign(z: complex) -> complex:
    x, y = z.real, z.imag
    if math.isinf(x) and math.isinf(y):
        return complex(math.nan, math.nan)
    if math.isinf(x) or math.isinf(y):
        x, y = math.copysign(math.isinf(x), x), math.copysign(math.isinf(y), y)
    size = math.hypot(x, y)
    return 0j if size == 0 else complex(x / size, y / size)


@in_python
def sqrt(z: complex) -> complex:
    largest = max(abs(z.real), abs(z.imag))
    scale = 0.5 if largest > HUGE else 2.0**50 if largest < TINY else 1.0
    x, y = z.real * scale**2, z.imag * scale**2
    major = math.sqrt((abs(x) + math.hypot(x, y)) / 2) / scale
    minor = 0.0 if major == 0 else abs(z.imag) / (2 * major)
    if math.isinf(y):
        return complex(math.inf, y)
    real, imaginary = (major, minor) if x >= 0 else (minor, major)
    return complex(real, math.copysign(imaginary, y))


@in_python
def exp(z: complex) -> complex:
    # The size may overflow although the parts do not.
    shift = 700.0 if z.real > 700 else 0.0
    size, rest = math.exp(z.real - shift), math.exp(700.0) if z.real > 700 else 1.0
    angle = 0.0 if size == 0 and not math.isfinite(z.imag) else z.imag
    imaginary = angle if angle == 0 else size * math.sin(angle) * rest
    return complex(size * math.cos(angle) * rest, imaginary)


@in_python
def exp2(z: complex) -> Any:
    return exp(complex(z.real * math.log(2), z.imag * math.log(2)))


@in_python
def expm1(z: complex) -> complex:
    real = math.expm1(z.real) * math.cos(z.imag) - 2 * math.sin(z.imag / 2) ** 2
    return complex(real, math.exp(z.real) * math.sin(z.imag))


@in_python
def log(z: complex) -> complex:
    x, y = abs(z.real), abs(z.imag)
    large, small = (x, y) if x > y else (y, x)
    size = math.hypot(x, y)
    if 0.7 < size < 1.5:
        real = math.log1p((large - 1) * (large + 1) + small * small) / 2
    else:
        real = math.log(math.hypot(x / 2, y / 2)) + math.log(2) if size > HUGE else math.log(size)
    return complex(real, math.atan2(z.imag, z.real))


@in_python
def log2(z: complex) -> complex:
    natural = log(z)
    return complex(natural.real / math.log(2), natural.imag / math.log(2))


@in_python
def log10(z: complex) -> complex:
    natural = log(z)
    return complex(natural.real / math.log(10), natural.imag / math.log(10))


@in_python
def log1p(z: complex) -> Any:
    return log(complex(z.real + 1, z.imag))


@in_python
def power(base: complex, exponent: complex) -> Any:
    count = abs(exponent.real)
    if base == 0 and exponent != 0:
        return 0j if exponent.real > 0 else complex(math.nan, math.nan)
    if exponent.imag != 0 or not count < MOST_FACTORS or count % 1 != 0:
        return exp(exponent * log(base))
    result, bits = 1 + 0j, int(count)
    while bits:
        result = result * base if bits & 1 else result
        base, bits = base * base, bits >> 1
    return divide(1 + 0j, result) if exponent.real < 0 else result


@in_python
def _scaled(size: float, share: float) -> float:
    """A share of zero stays zero, even of an infinite size."""
    return share * math.copysign(1, size) if share == 0 else size * share


@in_python
def sinh(z: complex) -> complex:
    real = _scaled(math.cos(z.imag), math.sinh(z.real))
    return complex(real, _scaled(math.cosh(z.real), math.sin(z.imag)))


@in_python
def cosh(z: complex) -> complex:
    return complex(
        math.cosh(z.real) * math.cos(z.imag), _scaled(math.sinh(z.real), math.sin(z.imag))
    )


@in_python
def tanh(z: complex) -> complex:
    tangent = math.tan(z.imag)
    slope = 1 + tangent * tangent
    if abs(z.real) > 22:
        rest = 4 * tangent / slope * math.exp(-2 * abs(z.real))
        return complex(math.copysign(1, z.real), 0.0 if math.isinf(z.real) else rest)
    sine = math.sinh(z.real)
    scale = 1 + slope * sine * sine
    return complex(slope * math.cosh(z.real) * sine / scale, tangent / scale)


@in_python
def arcsinh(z: complex) -> complex:
    a, b = sqrt(complex(1 + z.imag, -z.real)), sqrt(complex(1 - z.imag, z.real))
    real = math.asinh(a.real * b.imag - b.real * a.imag)
    return complex(real, math.atan2(z.imag, a.real * b.real - a.imag * b.imag))


@in_python
def arccos(z: complex) -> complex:
    a, b = sqrt(complex(1 - z.real, -z.imag)), sqrt(complex(1 + z.real, z.imag))
    return complex(2 * math.atan2(a.real, b.real), math.asinh(b.real * a.imag - b.imag * a.real))


@in_python
def arccosh(z: complex) -> complex:
    angle = arccos(z)
    return complex(abs(angle.imag), math.copysign(angle.real, z.imag))


@in_python
def arctanh(z: complex) -> complex:
    x, y, size = abs(z.real), z.imag, abs(z)
    if size > 2.0**500:
        real = 0.0 if math.isinf(size) else x / size / size
        return complex(math.copysign(real, z.real), math.copysign(math.pi / 2, y))
    gap = math.hypot(1 - x, y)
    real = math.log1p(4 * x / gap / gap) / 4 if gap > 2.0**-500 else math.log(2 / gap) / 2
    return complex(math.copysign(real, z.real), math.atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2)


# The circular functions are the hyperbolic ones, turned by a right angle.


@in_python
def _swapped(z: complex) -> complex:
    return complex(z.imag, z.real)


@in_python
def sin(z: complex) -> Any:
    return _swapped(sinh(_swapped(z)))


@in_python
def cos(z: complex) -> Any:
    return cosh(complex(-z.imag, z.real))


@in_python
def tan(z: complex) -> Any:
    return _swapped(tanh(_swapped(z)))


@in_python
def arcsin(z: complex) -> Any:
    return _swapped(arcsinh(_swapped(z)))


@in_python
def arctan(z: complex) -> Any:
    return _swapped(arctanh(_swapped(z)))
