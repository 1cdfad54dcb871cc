"""The types of numbers."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .memo import memoized
from .record_layout import word_of_record
from .signals import Refusal

NOT_A_TIME = -(2**63)
SUPPORTED_DTYPES = "bool, numbers other than long doubles, times, or records of those"


class Bounds(NamedTuple):
    """The least and the greatest value of an integer."""

    low: int
    high: int

    def includes(self, other: Bounds) -> bool:
        return self.low <= other.low and other.high <= self.high


@dataclass(frozen=True)
class Kind:
    """A number's type. Python's own are weak: they yield to the NumPy type that they meet."""

    dtype: np.dtype[Any]
    weak: bool = False
    is_derived: bool = False
    """Whether it is a subclass of int or float, such as an IntEnum."""

    @memoized
    def bits(self) -> int:
        return 1 if self.is_bool else 8 * self.dtype.itemsize

    @memoized
    def is_bool(self) -> bool:
        return self.dtype.kind == "b"

    @memoized
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @memoized
    def is_integer(self) -> bool:
        return self.dtype.kind in "iu"

    @memoized
    def is_signed(self) -> bool:
        return self.dtype.kind == "i"

    @memoized
    def is_integral(self) -> bool:
        return self.dtype.kind in "biu"

    @memoized
    def is_real(self) -> bool:
        return self.dtype.kind in "biuf"

    @memoized
    def is_complex(self) -> bool:
        return self.dtype.kind == "c"

    @memoized
    def is_inexact(self) -> bool:
        return self.dtype.kind in "fc"

    @memoized
    def is_time(self) -> bool:
        """Whether it is a datetime64 or a timedelta64."""
        return self.dtype.kind in "Mm"

    @memoized
    def is_record(self) -> bool:
        return self.dtype.kind == "V"

    @memoized
    def has_nan(self) -> bool:
        """Whether it has a value that is unequal to itself. That of times is NaT."""
        return self.dtype.kind in "fcMm"

    @memoized
    def word(self) -> Kind | None:
        """A complex number or a record is a row of words of this kind, in memory and in the IR."""
        if self.is_complex:
            return Kind(np.finfo(self.dtype).dtype, self.weak)
        return Kind(word_of_record(self.dtype)) if self.is_record else None

    def count_of(self, word: Kind) -> int:
        return self.dtype.itemsize // word.dtype.itemsize

    @property
    def is_python_int(self) -> bool:
        return self.weak and self.is_integer

    @property
    def python_type(self) -> type:
        return {"b": bool, "f": float, "c": complex}.get(self.dtype.kind, int)

    @memoized
    def strong(self) -> Kind:
        return Kind(self.dtype) if self.weak else self

    @memoized
    def exact_integers(self) -> Bounds:
        """The run of whole numbers that it holds without a gap."""
        if self.is_time:
            return Bounds(NOT_A_TIME + 1, 2**63 - 1)
        if self.is_record:
            return Bounds(0, 0)
        if self.is_inexact:
            limit = 2 ** (np.finfo(self.dtype).nmant + 1)
            return Bounds(-limit, limit)
        if self.is_signed:
            return Bounds(-(2 ** (self.bits - 1)), 2 ** (self.bits - 1) - 1)
        return Bounds(0, 2**self.bits - 1)

    def fits(self, integer: int) -> bool:
        return self.exact_integers.low <= integer <= self.exact_integers.high

    def __str__(self) -> str:
        if self.is_record:
            return f"a record of {', '.join(self.dtype.names or ())}"
        return self.python_type.__name__ if self.weak else f"np.{self.dtype}"


BOOL = Kind(np.dtype(bool), weak=True)
INT = Kind(np.dtype(np.int64), weak=True)
FLOAT = Kind(np.dtype(np.float64), weak=True)
COMPLEX = Kind(np.dtype(np.complex128), weak=True)
NUMPY_BOOL, INT64, FLOAT64, COMPLEX128 = BOOL.strong, INT.strong, FLOAT.strong, COMPLEX.strong
INT32, UINT64, FLOAT32 = (Kind(np.dtype(name)) for name in ("int32", "uint64", "float32"))


def numpy_kind(dtype: Any) -> Kind:
    try:
        return _kind_of_dtype(np.dtype(dtype))
    except TypeError:
        raise Refusal(f"{dtype!r} is not a dtype") from None


@cache
def _kind_of_dtype(dtype: np.dtype[Any]) -> Kind:
    if dtype.names and dtype.itemsize and not dtype.hasobject:
        return Kind(np.dtype((np.void, dtype)))
    if dtype.kind not in "biufcMm" or dtype.char in "gG":
        raise Refusal(f"the dtype {dtype} is not supported; use {SUPPORTED_DTYPES}")
    return Kind(np.dtype(dtype.name))


def kind_of_type(number_type: type) -> Kind:
    """For one of Python's or NumPy's number types, or a subclass."""
    if issubclass(number_type, np.generic):
        return numpy_kind(number_type)
    kinds = (BOOL, INT, FLOAT, COMPLEX)
    plain = next((kind for kind in kinds if issubclass(number_type, kind.python_type)), FLOAT)
    return plain if number_type is plain.python_type else Kind(plain.dtype, True, is_derived=True)


def python_kind(kind: Kind) -> Kind:
    """The kind of the Python number that `.item()` gives: bool, int, float or complex."""
    return {"b": BOOL, "i": INT, "u": INT, "f": FLOAT, "c": COMPLEX}.get(kind.dtype.kind, kind)


class _DerivedInt(int):
    pass


def seen_by_numpy(kind: Kind) -> Kind:
    """From release 2.1 on, NumPy takes a subclass of int or float for one of its own numbers."""
    if not kind.is_derived:
        return kind
    return python_kind(kind) if (np.int8(0) + _DerivedInt()).dtype == np.int8 else kind.strong


@cache
def promote(a: Kind, b: Kind) -> Kind:
    if a == b and a.is_record:
        return a
    if a.weak and b.weak:
        return max(python_kind(a), python_kind(b), key=(BOOL, INT, FLOAT, COMPLEX).index)
    kinds = map(seen_by_numpy, (a, b))
    if (a.dtype.kind == "M") == (b.dtype.kind == "M"):
        with suppress(TypeError):
            return Kind(np.result_type(*(k.python_type() if k.weak else k.dtype for k in kinds)))
    raise Refusal(f"{a} and {b} have no common type", TypeError)
