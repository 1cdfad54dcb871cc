"""Reductions over segments: `ufunc.reduceat`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays.assignment import as_array
from ..arrays.expression import DEAR, Operand, lazy, will_read
from ..arrays.folding import reduce_with
from ..arrays.shapes import axis_number
from ..arrays.traversal import ANY_ORDER, nest
from ..emitter import Emitter, Ir
from ..registry import FUNCTIONS, Implementation
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE
from ..values.numbers import Literal, Number
from .parameters import integer_array, kind_from
from .reductions import REDUCING_UFUNCS, result_kind

FIRST = Literal(0)


def _reduce_at(ufunc: np.ufunc) -> Implementation:
    def emit(
        e: Emitter, a: Value, indices: Value, axis: Value = FIRST, dtype: Value = NONE
    ) -> Value:
        array, starts = as_array(e, a), integer_array(e, "the indices", indices)
        if starts.rank != 1:
            raise Refusal(f"the indices must have one axis, not {starts.rank}", ValueError)
        number, kind = (
            axis_number(axis, array.rank),
            kind_from(dtype, result_kind(ufunc, array.kind)),
        )
        [count], length = starts.sizes, array.sizes[number]

        def checked_start(at: Ir) -> Ir:
            first = starts.element(e, [at]).to_index(e)
            message = "index {} is out of bounds for a reduction over {} elements"
            e.check(e.compare("ult", first, length), IndexError, message, first, length)
            return first

        def check_start(position: list[Ir], _: list[Ir]) -> list[Ir]:
            checked_start(position[0])
            return []

        def segment(position: Sequence[Ir]) -> Number:
            """It has at least its first element, even if the next segment starts before it."""
            first = checked_start(position[number])
            following = e.with_int("arith.addi", position[number], 1)
            is_last = e.compare("eq", following, count)
            end = starts.element(e, [e.select(is_last, position[number], following)]).to_index(e)
            end = e.select(is_last, length, e.op("arith.minsi", end, length))
            second = e.with_int("arith.addi", first, 1)
            others = e.op("arith.subi", e.op("arith.maxsi", end, second), second)
            row = array.at(e, {n: at for n, at in enumerate(position) if n != number})
            start = row.element(e, [first]).cast(e, kind)
            return reduce_with(e, ufunc, row.sliced(e, 0, second, others, None), start)

        if array.rank > 1:  # If another axis is empty, no segment is there to check its start.
            will_read(e, starts)
            e.effects.may_raise(e, IndexError)
            nest(e, [count], [], check_start, ANY_ORDER)
        sizes = [*array.sizes[:number], count, *array.sizes[number + 1 :]]
        reads = [Operand(array, is_covered=False), Operand(starts, is_covered=False)]
        return lazy(e, kind, sizes, segment, reads, DEAR, frozenset([IndexError]))

    return emit


FUNCTIONS.update({ufunc.reduceat: _reduce_at(ufunc) for ufunc in REDUCING_UFUNCS})
