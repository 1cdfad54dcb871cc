"""Reducing all elements of an array to a few carried values."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..arithmetic import ufuncs
from ..emitter import Emitter, Ir, Nesting
from ..kinds import COMPLEX128, FLOAT64, Kind
from ..values.numbers import Scalar
from .expression import unstored, will_traverse
from .memory_order import is_dense_along
from .selection import selection_of, where_true
from .shapes import product
from .traversal import ANY_ORDER, LoopEmitter, traverse
from .views import Array

# It takes the carried values and an element, and returns their next ones.
Step = Callable[[list[Ir], Scalar], list[Ir]]

# A float sum adds this many elements in its lanes, before it adds them to its total with care.
BLOCK = 1024


def fold(
    e: Emitter,
    array: Array,
    inits: list[Ir],
    step: Step,
    marks: dict[str, str] = ANY_ORDER,
    innermost: LoopEmitter | None = None,
) -> list[Ir]:
    if selection := selection_of(e, array):
        selection.announce(e)
        dense = selection.dense
        return where_true(
            e,
            selection.mask,
            inits,
            lambda at, old: step(old, dense.element(e, at)),
            marks,
            innermost,
        )
    will_traverse(e, [array], array.sizes)

    def visit(arrays: Sequence[Array], position: list[Ir], carried: list[Ir]) -> list[Ir]:
        return step(carried, arrays[0].element(e, position))

    return traverse(
        e, [array if unstored(array) else array.stored(e)], inits, visit, marks, innermost
    )


def combine(e: Emitter, ufunc: np.ufunc, kind: Kind, total: Ir, element: Scalar) -> Ir:
    operands = [Scalar(kind, total), element.cast(e, kind)]
    with e.with_settings(is_on_arrays=True):
        return ufuncs.apply(e, ufunc, operands).number(e).convert(e, kind)


def reduce_with(e: Emitter, ufunc: np.ufunc, array: Array, start: Scalar) -> Scalar:
    """In any order, and in the kind of `start`."""
    kind = start.kind
    if ufunc is np.add and kind.is_float:
        return _float_sum(e, array, start)
    if ufunc is np.add and kind.is_complex and kind != COMPLEX128:
        return reduce_with(e, ufunc, array, start.cast(e, COMPLEX128)).cast(e, kind)
    [total] = fold(e, array, [start.ir], lambda old, x: [combine(e, ufunc, kind, old[0], x)])
    return Scalar(kind, total)


def _add_with_error(e: Emitter, total: Ir, error: Ir, term: Ir) -> list[Ir]:
    """Knuth's TwoSum: `error` collects exactly what each addition has rounded away."""
    with e.with_settings(fastmath=False):
        rounded = e.op("arith.addf", total, term)
        taken = e.op("arith.subf", rounded, total)
        lost = e.op("arith.subf", total, e.op("arith.subf", rounded, taken))
        lost = e.op("arith.addf", lost, e.op("arith.subf", term, taken))
        return [rounded, e.op("arith.addf", error, lost)]


def _float_sum(e: Emitter, array: Array, start: Scalar) -> Scalar:
    """As accurate as NumPy's pairwise sum. Narrow floats get there by adding in float64."""
    known = [e.known(size) for size in array.sizes]
    is_short = None not in known and np.prod([size or 0 for size in known], dtype=object) <= BLOCK
    kind = start.kind if is_short and start.kind.bits > 16 else FLOAT64
    first, zero = start.convert(e, kind), e.number(0, kind)

    def step(carried: list[Ir], element: Scalar) -> list[Ir]:
        return [combine(e, np.add, kind, carried[0], element.cast(e, start.kind)), *carried[1:]]

    # Scalar code, which a strided array may get, has only one sum for a whole block.
    length = (
        BLOCK if array.axes and any(is_dense_along(array, end) for end in (0, -1)) else BLOCK // 8
    )

    def in_blocks(
        count: Ir, carried: list[Ir], body: Callable[..., list[Ir]], marks: dict[str, str]
    ) -> list[Ir]:
        def add_block(block: Ir, total: Ir, error: Ir) -> list[Ir]:
            begin = e.with_int("arith.muli", block, length)
            end = e.op("arith.minsi", e.with_int("arith.addi", begin, length), count)
            long = marks | {"vecir.long": "unit"}
            [part] = e.counted_loop(end, [zero], body, long, start=begin)
            return _add_with_error(e, total, error, part)

        blocks = e.with_int("arith.ceildivui", count, length)
        return e.counted_loop(blocks, carried, add_block, {"vecir.final": "unit"})

    def plainly() -> list[Ir]:
        return fold(e, array, [first], step)

    def with_care() -> list[Ir]:
        total, error = fold(e, array, [first, zero], step, innermost=in_blocks)
        return [e.select(e.op("math.isfinite", total), e.op("arith.addf", total, error), total)]

    if is_short or start.kind != FLOAT64 or e.is_within(Nesting.MARKED):
        [total] = plainly()
    elif e.is_within(Nesting.PLAIN) and not selection_of(e, array):
        will_traverse(e, [array], array.sizes)
        with e.with_settings(is_fusing=True):
            [total] = e.implicit_if(
                e.compare("sle", product(e, array.sizes), BLOCK), plainly, with_care, [first]
            )
    else:
        [total] = with_care()
    return Scalar(kind, total).cast(e, start.kind)
