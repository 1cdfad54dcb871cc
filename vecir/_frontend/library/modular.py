"""`pow` with a modulus."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..emitter import Emitter
from ..kinds import INT, UINT64
from ..registry import implements, in_python
from ..values.base import Value
from ..values.numbers import Number, Scalar


def _product_modulo(x: int, y: int, modulus: int) -> int:
    return x * y % modulus


@implements(_product_modulo)
def _wide_product(e: Emitter, x: Number, y: Number, modulus: Number) -> Value:
    """For numbers from 0 up to the modulus. Their product may need 128 bits."""
    a, b, m = (number.convert(e, INT) for number in (x, y, modulus))
    [result] = e.implicit_if(
        e.compare("ule", m, 2**32),
        lambda: [e.op("arith.remui", e.op("arith.muli", a, b), m)],
        lambda: [
            _by_doubling(e, *(Scalar(UINT64, ir) for ir in (a, b, m))).number(e).convert(e, INT)
        ],
        like=[a],
    )
    return Scalar(INT, result)


@in_python
def _by_doubling(x: Any, y: Any, modulus: Any) -> Any:
    total = x - x
    while y:
        if y & 1:
            total += x
            total = total - modulus if total >= modulus else total
        x, y = x + x, y >> 1
        x = x - modulus if x >= modulus else x
    return total


@in_python
def _inverse(x: Any, modulus: Any) -> Any:
    """By Euclid's extended algorithm."""
    a, b, factor, following = x, modulus, 1, 0
    while b:
        quotient = a // b
        a, b, factor, following = b, a - quotient * b, following, factor - quotient * following
    if a != 1:
        raise ValueError("base is not invertible for the given modulus")
    return factor % modulus


@in_python
def modular_power(base: Any, exponent: Any, modulus: Any) -> Any:
    size, left = abs(int(modulus)), np.uint64(exponent if exponent >= 0 else ~exponent)
    if size == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    if size < 0 or int(modulus) != modulus or int(base) != base:
        raise OverflowError("pow takes a base and a modulus of at most 63 bits")
    square, result = int(base) % size, 1 % size
    if exponent < 0:
        square, left = _inverse(square, size), left + 1
    while left:
        if left & 1:
            result = _product_modulo(result, square, size)
        square, left = _product_modulo(square, square, size), left >> 1
    return result - size if modulus < 0 and result else result
