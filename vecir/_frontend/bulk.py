"""Work on every element of a view: filling, copying, reducing, and making new arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from .._quoting import quoted
from .arrays import at, memref_type, read, store, whole_array
from .casts import cast, convert
from .emitter import Emitter
from .operators import apply_ufunc
from .values import (
    Array,
    Const,
    Ir,
    Kind,
    Refusal,
    Scalar,
    Span,
    Value,
    describe,
    numpy_kind,
    promote,
)

Step = Callable[[list[Ir], list[Ir]], list[Ir]]
CANNOT_BROADCAST = "cannot broadcast an axis of size {} to size {}"


def _element_loops(
    e: Emitter, sizes: Sequence[Ir], inits: list[Ir], step: Step, simd: bool = True
) -> list[Ir]:
    """`step` takes a position and the carried values, and returns their next ones."""
    if not sizes:
        return step([], inits)

    def inner(counter: Ir, *carried: Ir) -> list[Ir]:
        return _element_loops(
            e, sizes[1:], list(carried), lambda rest, values: step([counter, *rest], values), simd
        )

    return e.counted_loop(sizes[0], inits, inner, simd and len(sizes) == 1)


def _sizes(array: Array) -> list[Ir]:
    return [span.size for span in array.spans]


def _store_each(e: Emitter, target: Array, element: Callable[[list[Ir]], Value]) -> list[Ir]:
    def step(position: list[Ir], _: list[Ir]) -> list[Ir]:
        store(e, at(e, target, position), element(position))
        return []

    return _element_loops(e, _sizes(target), [], step)


def allocate(e: Emitter, kind: Kind, sizes: list[Ir]) -> Array:
    """The runtime's buffers start as zeros."""
    if e.in_lanes:
        raise Refusal(
            "an array cannot be made inside a lanes loop; make it before the loop, with a "
            "row for each iteration"
        )
    return _allocate(e, kind, sizes)


def _allocate(e: Emitter, kind: Kind, sizes: list[Ir]) -> Array:
    e.allocations += 1
    for size in sizes:
        e.check(e.compare("sge", size, 0), ValueError, "negative dimensions are not allowed")
    name = {"vecir.name": quoted(e.array_name)} if e.array_name else {}
    buffer = e.add("memref.alloc", [sizes, []], [memref_type(kind, len(sizes))], name)[0]
    return whole_array(e, kind, buffer, len(sizes))


def _copied_to(e: Emitter, target: Array, source: Array) -> Array:
    _store_each(e, target, lambda position: read(e, at(e, source, position)))
    return target


def copy(e: Emitter, source: Array) -> Array:
    return _copied_to(e, allocate(e, source.kind, _sizes(source)), source)


def _broadcast_copy(e: Emitter, target: Array, source: Array) -> list[Ir]:
    stretches = [e.compare("eq", size, 1) for size in _sizes(source)]

    def element(position: list[Ir]) -> Value:
        trailing = position[len(position) - len(stretches) :]
        return read(
            e,
            at(
                e,
                source,
                [e.select(one, e.index(0), p) for one, p in zip(stretches, trailing, strict=True)],
            ),
        )

    return _store_each(e, target, element)


def _are_parallel(target: Array, source: Array) -> bool:
    """Whether two views are rows of one array, and so either the same or apart."""
    return target.buffer is source.buffer and all(
        a is b or not (isinstance(a, Span) or isinstance(b, Span))
        for a, b in zip(target.axes, source.axes, strict=True)
    )


def _assign_array(e: Emitter, target: Array, source: Array) -> None:
    if len(source.spans) > len(target.spans):
        raise Refusal(
            f"cannot store {describe(source)} in "
            f"{describe(target) if target.spans else 'one element'}"
        )
    for given, needed in zip(reversed(_sizes(source)), reversed(_sizes(target)), strict=False):
        matches = e.op("arith.ori", e.compare("eq", given, needed), e.compare("eq", given, 1))
        e.check(matches, ValueError, CANNOT_BROADCAST, given, needed)
    if _are_parallel(target, source):
        _broadcast_copy(e, target, source)
        return

    def through_a_copy() -> list[Ir]:
        """NumPy reads all of an overlapping source before it writes."""
        spare = _allocate(e, source.kind, _sizes(source))
        return _broadcast_copy(e, target, _copied_to(e, spare, source))

    if target.buffer is source.buffer:
        through_a_copy()
        return
    apart = e.usually("vecir.disjoint", target.buffer, source.buffer)
    direct = e.region([], lambda: _broadcast_copy(e, target, source))
    e.add("scf.if", [apart], [], {"vecir.implicit": "unit"}, [direct, e.region([], through_a_copy)])


def assign(e: Emitter, target: Array, value: Value) -> None:
    """`target[...] = value`"""
    if isinstance(value, Array):
        _assign_array(e, target, value)
    elif isinstance(value, tuple) and len(value) == 1 and target.spans:
        assign(e, target, value[0])
    elif isinstance(value, tuple) and target.spans:
        length = e.index(len(value))
        size = target.spans[-1].size
        e.check(e.compare("eq", size, length), ValueError, CANNOT_BROADCAST, length, size)
        if len(target.spans) > 1:
            raise Refusal("a tuple can be stored only in a 1-D view; assign to one row at a time")
        for position, item in enumerate(value):
            store(e, at(e, target, [e.index(position)]), item)
    else:
        element = cast(e, value, target.kind)
        _store_each(e, target, lambda _: element)


def fold_elements(
    e: Emitter,
    array: Array,
    start: Scalar,
    combine: Callable[[Value, Value], Value],
    simd: bool = True,
) -> Scalar:
    def step(position: list[Ir], carried: list[Ir]) -> list[Ir]:
        element = cast(e, read(e, at(e, array, position)), start.kind)
        return [convert(e, combine(Scalar(start.kind, carried[0]), element), start.kind)]

    return Scalar(start.kind, _element_loops(e, _sizes(array), [start.ir], step, simd)[0])


def first_element(e: Emitter, array: Array) -> Scalar:
    for size in _sizes(array):
        e.check(e.compare("ne", size, 0), ValueError, "an empty array has no minimum or maximum")
    return cast(e, read(e, at(e, array, [e.index(0)] * len(array.spans))), array.kind)


def total(e: Emitter, array: Array) -> Scalar:
    """NumPy sums integers in 64 bits, and float16 in float32."""
    kind = numpy_kind(np.zeros(0, array.kind.dtype).sum().dtype)
    working = promote(kind, numpy_kind(np.float32)) if kind.is_float else kind
    start = cast(e, Const(0), working)
    return cast(e, fold_elements(e, array, start, lambda *pair: apply_ufunc(e, np.add, pair)), kind)


def extreme(e: Emitter, array: Array, ufunc: np.ufunc) -> Scalar:
    return fold_elements(
        e, array, first_element(e, array), lambda *pair: apply_ufunc(e, ufunc, pair)
    )
