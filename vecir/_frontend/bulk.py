"""Work on every element of a view: filling, copying, reducing, and making new arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._quoting import quoted
from .arrays import at, memref_type, read, store, whole_array
from .casts import cast, convert
from .emitter import Emitter
from .operators import apply_ufunc
from .traversal import for_each_element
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

CANNOT_BROADCAST = "cannot broadcast an axis of size {} to size {}"


def _sizes(array: Array) -> list[Ir]:
    return [span.size for span in array.spans]


def _fill(e: Emitter, target: Array, value: Value) -> None:
    def visit(elements: list[Array], _: list[Ir]) -> list[Ir]:
        store(e, elements[0], value)
        return []

    for_each_element(e, [target], [], visit)


def _copy_elements(e: Emitter, target: Array, source: Array) -> list[Ir]:
    def visit(elements: list[Array], _: list[Ir]) -> list[Ir]:
        store(e, elements[0], read(e, elements[1]))
        return []

    return for_each_element(e, [target, source], [], visit)


def allocate(e: Emitter, kind: Kind, sizes: list[Ir], will_be_filled: bool) -> Array:
    """The array starts as zeros, unless the caller is about to fill it."""
    if e.in_lanes:
        raise Refusal(
            "an array cannot be made inside a lanes loop; make it before the loop, with a "
            "row for each iteration"
        )
    return _allocate(e, kind, sizes, will_be_filled)


def _allocate(e: Emitter, kind: Kind, sizes: list[Ir], will_be_filled: bool) -> Array:
    e.allocations += 1
    for size in sizes:
        e.check(e.compare("sge", size, 0), ValueError, "negative dimensions are not allowed")
    attributes = {"vecir.name": quoted(e.array_name)} if e.array_name else {}
    if will_be_filled:
        attributes["vecir.scratch"] = "unit"
    buffer = e.add("memref.alloc", [sizes, []], [memref_type(kind, len(sizes))], attributes)[0]
    return whole_array(e, kind, buffer, len(sizes))


def copy(e: Emitter, source: Array) -> Array:
    target = allocate(e, source.kind, _sizes(source), will_be_filled=True)
    _copy_elements(e, target, source)
    return target


def _stretched(e: Emitter, source: Array) -> Array:
    """The view in which each axis of size 1 repeats its element."""

    def stretch(span: Span) -> Span:
        step = e.select(e.compare("eq", span.size, 1), e.index(0), span.step or e.index(1))
        return Span(span.size, span.start or e.index(0), step)

    axes = (stretch(axis) if isinstance(axis, Span) else axis for axis in source.axes)
    return replace(source, axes=tuple(axes))


def _broadcast_copy(e: Emitter, target: Array, source: Array) -> list[Ir]:
    is_alike = e.integer(1, "i1")
    for given, needed in zip(reversed(_sizes(source)), reversed(_sizes(target)), strict=False):
        is_alike = e.op(
            "arith.andi", is_alike, e.usually("arith.cmpi", given, needed, predicate="eq")
        )
    return e.implicit_if(
        is_alike,
        lambda: _copy_elements(e, target, source),
        lambda: _copy_elements(e, target, _stretched(e, source)),
    )


def _are_parallel(target: Array, source: Array) -> bool:
    """Whether two views of one array are rows of it: the same or apart, if it has no overlaps."""
    return all(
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

    def through_a_copy() -> list[Ir]:
        """NumPy reads all of an overlapping source before it writes."""
        spare = _allocate(e, source.kind, _sizes(source), will_be_filled=True)
        _copy_elements(e, spare, source)
        return _broadcast_copy(e, target, spare)

    if target.buffer is not source.buffer:
        apart = e.usually("vecir.disjoint", target.buffer, source.buffer)
        e.implicit_if(apart, lambda: _broadcast_copy(e, target, source), through_a_copy)
    elif not _are_parallel(target, source):
        through_a_copy()
    elif "strided" in str(target.buffer.type):
        apart = e.usually("vecir.injective", target.buffer)
        e.implicit_if(apart, lambda: _copy_elements(e, target, source), through_a_copy)
    else:
        _copy_elements(e, target, source)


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
        _fill(e, target, cast(e, value, target.kind))


def fold_elements(
    e: Emitter,
    array: Array,
    start: Scalar,
    combine: Callable[[Value, Value], Value],
    simd: bool = True,
) -> Scalar:
    def visit(elements: list[Array], carried: list[Ir]) -> list[Ir]:
        element = cast(e, read(e, elements[0]), start.kind)
        return [convert(e, combine(Scalar(start.kind, carried[0]), element), start.kind)]

    return Scalar(start.kind, for_each_element(e, [array], [start.ir], visit, simd)[0])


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
