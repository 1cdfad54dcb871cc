"""Types and literals as MLIR spells them, which is how the core takes them."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

_SHAPED = re.compile(
    r"(vector|memref|tensor)<((?:(?:\d+|\?|\*|\[\d+\])x)*)(vector<[^>]*>|!llvm\.ptr<\d+>|[!.\w]+)"
)

# The width of each float type, and how many of its bits are the fraction.
_FLOATS = {"f16": (16, 10), "bf16": (16, 7), "f32": (32, 23), "f64": (64, 52)}


def kind_of(type: str) -> str:
    """One of vector, memref, tensor and scalar."""
    match = _SHAPED.match(type)
    return match[1] if match else "scalar"


def shape_of(type: str) -> list[str]:
    match = _SHAPED.match(type)
    return match[2].split("x")[:-1] if match else []


def element_of(type: str) -> str:
    match = _SHAPED.match(type)
    return match[3] if match else type


def shaped(kind: str, shape: Any, element: str) -> str:
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def with_element(type: str, element: str) -> str:
    return element if kind_of(type) == "scalar" else shaped(kind_of(type), shape_of(type), element)


def is_float(type: str) -> bool:
    return element_of(type) in _FLOATS


def own_element(literal: Any, integer: str = "index") -> str:
    """The element type of numbers that nothing around them gives one."""
    dtype = np.asarray(literal).dtype
    if dtype.kind == "b":
        return "i1"
    if dtype.kind == "f" or isinstance(literal, np.ndarray | np.generic):
        return f"{'f' if dtype.kind == 'f' else 'i'}{8 * dtype.itemsize}"
    return integer


def _float_text(number: float, element: str) -> str:
    """MLIR has no words for infinity and NaN, so they are written as their bits."""
    if math.isfinite(number):
        return f"{number:.17e}"
    width, fraction = _FLOATS[element]
    sign, quiet = 1 << (width - 1), 1 << (fraction - 1)
    infinity = sign - (1 << fraction)
    if math.isnan(number):
        return hex(infinity | quiet)
    return hex(infinity | sign if number < 0 else infinity)


def numbers_text(literal: Any, element: str) -> str:
    """A number, or nested lists of them. Raises ValueError if `element` cannot hold that kind."""
    if isinstance(literal, np.ndarray | np.generic):
        literal = literal.tolist()
    if isinstance(literal, list | tuple | range):
        return f"[{', '.join(numbers_text(item, element) for item in literal)}]"
    if not isinstance(literal, int | float):
        raise ValueError(f"expected a value or a number, not {literal!r}")
    if element in _FLOATS:
        return _float_text(float(literal), element)
    if isinstance(literal, float):
        raise ValueError(f"{literal!r} is not an integer, so it cannot be of type {element}")
    return str(int(literal))


def constant_text(literal: Any, type: str) -> str:
    numbers = numbers_text(literal, element_of(type))
    return f"{numbers} : {type}" if kind_of(type) == "scalar" else f"dense<{numbers}> : {type}"


def numpy_constant(bits: bytes, type: str) -> Any:
    """From an int64 for each element, or one for all. None if NumPy has no such value."""
    words, element, shape = np.frombuffer(bits, np.int64), element_of(type), shape_of(type)
    integer = re.fullmatch(r"([su]?)i(\d+)", "i64" if element == "index" else element)
    if not (integer or element in _FLOATS) or not all(size.isdigit() for size in shape):
        return None
    if element == "i1":
        numbers: Any = words != 0
    elif element == "bf16":
        numbers = (words << 16).astype(np.uint32).view(np.float32)
    elif integer:
        width = int(integer[2])
        dtype = np.min_scalar_type(2**width - 1 if integer[1] == "u" else -(2 ** (width - 1)))
        wide = words.view(np.uint64) & (2**width - 1) if integer[1] == "u" else words
        numbers = wide.astype(dtype)
    else:
        size = _FLOATS[element][0] // 8
        numbers = words.astype(f"i{size}").view(f"f{size}")
    if kind_of(type) == "scalar":
        return numbers[0]
    sizes = tuple(map(int, shape))
    return np.broadcast_to(numbers.reshape(() if len(numbers) == 1 else sizes), sizes)
