"""Numbers whose type is known: constants, and those that the running kernel computes."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arithmetic.casts import astype, check_fit, float_to_int
from ..emitter import Condition, Emitter, Ir
from ..kinds import BOOL, FLOAT, INT, UINT64, Bounds, Kind, kind_of_type, numpy_kind
from ..memo import memoized
from ..signals import Refusal
from .base import Boxed, Schema, Value

NUMBER_TYPES = (int, float, complex, np.number, np.bool_, np.datetime64)

# No array has more elements than an address has values.
SIZE_BOUNDS = Bounds(0, 2**47)

# A NumPy scalar has these as its 0-D array does.
SHARED_WITH_ARRAYS = frozenset(
    {"shape", "ndim", "size", "itemsize", "all", "any", "max", "min", "sum", "prod", "mean"}
    | {"round", "clip"}
)


class Number(Value):
    kind: Kind

    def describe(self) -> str:
        return str(self.kind)

    def python_type(self) -> type:
        return self.kind.python_type if self.kind.weak else self.kind.dtype.type

    def number(self, e: Emitter) -> Number:
        return self

    def attribute(self, e: Emitter, name: str) -> Value:
        if name in SHARED_WITH_ARRAYS and not self.kind.weak:
            from ..arrays.assignment import as_array

            return as_array(e, self).attribute(e, name)
        return super().attribute(e, name)

    @property
    def bounds(self) -> Bounds:
        """Of an integer."""
        return self.kind.exact_integers

    @abstractmethod
    def convert(self, e: Emitter, target: Kind) -> Ir:
        """A cast, a store or a promotion. Python's numbers must fit an integer; NumPy's wrap."""

    def cast(self, e: Emitter, target: Kind) -> Scalar:
        keeps_value = self.kind.is_integral and target.exact_integers.includes(self.bounds)
        return Scalar(target, self.convert(e, target), self.bounds if keeps_value else None)

    def truth(self, e: Emitter) -> Condition:
        return self.convert(e, BOOL)

    def to_index(self, e: Emitter) -> Ir:
        """A size, bound or step. One beyond the range of index is clamped to it."""
        if not self.kind.is_integral:
            raise Refusal(f"expected an integer, not {self.describe()}; convert it with int()")
        wide = self.convert(e, INT)
        if self.kind == UINT64:
            wide = e.with_int("arith.minui", wide, 2**63 - 1)
        return e.op("arith.index_cast", wide, to=e.index_type)

    def schema(self, e: Emitter) -> Schema:
        from .mixed import schema_of  # That module imports this one.

        return schema_of(e, self)

    def boxed(self, e: Emitter) -> Boxed:
        kind = self.kind
        if kind.is_record:
            return super().boxed(e)
        python_spec = [complex, kind.dtype] if kind.is_complex else kind.python_type
        return python_spec if kind.weak else kind.dtype, [self.convert(e, kind)]


def _require_real(source: Kind, target: Kind) -> None:
    """Only between its own types does NumPy drop a unit or an imaginary part."""
    if not source.is_real and target.is_real and not target.is_bool:
        if source.weak or target.weak:
            advice = "take its .real" if source.is_complex else "convert it with astype"
            raise Refusal(f"expected a real number, not {source}; {advice}", TypeError)


@dataclass(frozen=True)
class Scalar(Number):
    kind: Kind
    ir: Ir
    known_bounds: Bounds | None = None
    size: Ir | None = None
    """The size that it was read from, so that an array made with it is known to match."""

    @property
    def bounds(self) -> Bounds:
        return self.known_bounds or self.kind.exact_integers

    def convert(self, e: Emitter, target: Kind) -> Ir:
        ir, source = self.ir, self.kind
        _require_real(source, target)
        if source.weak and source.is_float and target.is_integer:
            ir, source = float_to_int(e, ir, source), INT
            check_fit(e, ir, target)
        elif source.is_python_int and target.is_integer:
            if not target.exact_integers.includes(self.bounds):
                check_fit(e, ir, target)
        elif source.is_python_int and target.is_float:
            ir, source = astype(e, ir, INT, FLOAT), FLOAT
        return astype(e, ir, source, target)

    def to_index(self, e: Emitter) -> Ir:
        return self.size or super().to_index(e)


@dataclass(frozen=True, eq=False)
class Literal(Number):
    """A number that is known while compiling. A Python int may have any size."""

    value: Any

    @memoized
    def kind(self) -> Kind:
        value = self.value
        return numpy_kind(value.dtype) if hasattr(value, "dtype") else kind_of_type(type(value))

    @property
    def bounds(self) -> Bounds:
        return Bounds(*[int(self.value)] * 2) if self.kind.is_integral else super().bounds

    @property
    def is_wide(self) -> bool:
        return self.kind.is_python_int and not INT.fits(self.value)

    def __eq__(self, other: object) -> bool:
        """So that a NaN equals itself, and the two zeros differ."""
        if not isinstance(other, Literal) or type(self.value) is not type(other.value):
            return False
        if not self.kind.is_integral:
            own, others = (np.array(x.value).tobytes() for x in (self, other))
            return self.kind == other.kind and own == others
        return bool(self.value == other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))

    def convert(self, e: Emitter, target: Kind) -> Ir:
        """A conversion that raises is left to the running kernel, which may never get there."""
        source, value = self.kind, self.value
        if source.is_python_int and target.is_integer:
            if not target.weak and not target.fits(value) and e.boundscheck:
                shown = int(value) if value.bit_length() <= 256 else "of this size"
                message = f"Python integer {shown} out of bounds for {target.dtype}"
                e.check(False, OverflowError, message)
            return e.number(value, target)
        if source.weak and source.is_real and target.is_real and not target.is_integer:
            try:
                return e.number(bool(value) if target.is_bool else float(value), target)
            except OverflowError:
                raise Refusal("this integer is too large for a float") from None
        if self.is_wide and target.word:
            return self.cast(e, FLOAT).convert(e, target)
        return Scalar(source, e.number(value, source)).convert(e, target)

    def truth(self, e: Emitter) -> Condition:
        return bool(self.value)

    def to_index(self, e: Emitter) -> Ir:
        if not self.kind.is_integral:
            return super().to_index(e)
        return e.index(max(-(2**63), min(int(self.value), 2**63 - 1)))

    def python_type(self) -> type:
        return type(self.value)

    def attribute(self, e: Emitter, name: str) -> Value:
        if callable(getattr(self.value, name, None)):
            return super().attribute(e, name)
        return e.outer.attribute(self.value, name, repr(self.value))

    def boxed(self, e: Emitter) -> Boxed:
        return ([lambda _: self.value, None], []) if self.is_wide else super().boxed(e)


TRUE, FALSE = Literal(True), Literal(False)


def known_int(value: Value) -> int | None:
    return int(value.value) if isinstance(value, Literal) and value.kind.is_integral else None


def from_condition(condition: Condition) -> Number:
    return Literal(condition) if isinstance(condition, bool) else Scalar(BOOL, condition)


def from_size(e: Emitter, size: Ir) -> Scalar:
    return Scalar(INT, e.op("arith.index_cast", size, to=INT), SIZE_BOUNDS, size)


def from_index(e: Emitter, index: Ir, bounds: Bounds | None = SIZE_BOUNDS) -> Scalar:
    return Scalar(INT, e.op("arith.index_cast", index, to=INT), bounds)
