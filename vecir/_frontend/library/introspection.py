"""Questions about dtypes, and about where an array's elements lie."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays.shapes import product, require_equal
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import UINT64, python_kind
from ..registry import Implementation, attribute, implements, method
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import Constant
from ..values.mixed import by_case
from ..values.numbers import Literal, Number, from_condition, from_index
from ..values.texts import computed
from ..values.tuples import Tuple


def _of_types(function: Callable[..., Any]) -> Implementation:
    """Implements a NumPy function whose answer depends only on its arguments' types."""

    def sample(value: Value) -> Value:
        if isinstance(value, Array):
            return Constant(np.zeros((0,) * value.rank, value.kind.dtype))
        if not isinstance(value, Number):
            return value
        zero = np.zeros((), value.kind.dtype)
        return Constant(zero.item() if value.kind.weak else zero[()])

    def emit(e: Emitter, /, *args: Value) -> Value:
        def answer(*cases: Value) -> Value:
            if result := computed(e, function, list(map(sample, cases))):
                return result
            raise Refusal(f"np.{function.__name__} takes dtypes, arrays and numbers here")

        return by_case(e, answer, *args)

    return emit


for _function in (np.issubdtype, np.promote_types, np.result_type, np.can_cast):
    implements(_function)(_of_types(_function))
implements(np.isscalar)(
    lambda e, x: Literal(isinstance(x, Number) or (isinstance(x, Constant) and x.is_text))
)


@method(Array, "item")
def _only_item(e: Emitter, a: Array) -> Value:
    require_equal(e, product(e, a.sizes), e.index(1), ValueError, "the array has {} items, not {}")
    only = a.at(e, dict.fromkeys(range(a.rank), e.index(0))).number(e)
    return only if a.kind == UINT64 else only.cast(e, python_kind(a.kind))


def _byte_strides(e: Emitter, a: Array) -> list[Ir]:
    size = (a.word or a.kind).dtype.itemsize
    return [e.with_int("arith.muli", stride, size) for stride in a.layout(e).strides[: a.rank]]


attribute(Array, "strides")(
    lambda e, a: Tuple(tuple(from_index(e, stride, None) for stride in _byte_strides(e, a)))
)


@dataclass(frozen=True, eq=False)
class Flags(Value):
    array: Array

    def describe(self) -> str:
        return "an array's flags"

    def _is_dense(self, e: Emitter, axes: Sequence[int]) -> Value:
        """`axes` go from the fastest to the slowest."""
        sizes, strides = self.array.sizes, _byte_strides(e, self.array)
        needed, tests = e.index(self.array.kind.dtype.itemsize), []
        for axis in axes:
            is_idle = e.compare("eq", sizes[axis], 1)
            tests.append(e.op("arith.ori", is_idle, e.compare("eq", strides[axis], needed)))
            needed = e.op("arith.muli", needed, sizes[axis])
        return from_condition(e.op("arith.ori", e.compare("eq", needed, 0), e.all_of(tests)))

    def attribute(self, e: Emitter, name: str) -> Value:
        axes = range(self.array.rank)
        if name in ("c_contiguous", "contiguous", "c"):
            return self._is_dense(e, axes[::-1])
        if name in ("f_contiguous", "fortran", "f"):
            return self._is_dense(e, axes)
        raise Refusal("a kernel knows only the flags c_contiguous and f_contiguous")

    def item(self, e: Emitter, key: Value) -> Value:
        return self.attribute(e, str(getattr(key, "value", "")).lower())


attribute(Array, "flags")(lambda e, a: Flags(a))
