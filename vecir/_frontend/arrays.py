"""Arrays: their types, indexing, slices, and views as memrefs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .casts import convert, from_index, scalar, to_index
from .emitter import Emitter
from .values import (
    NONE,
    Array,
    Const,
    Ir,
    Kind,
    Refusal,
    Scalar,
    Span,
    Value,
    describe,
    is_none,
    is_number,
    kind_of,
    known_int,
)


@dataclass(frozen=True)
class Slice:
    start: Value = NONE
    stop: Value = NONE
    step: Value = NONE


Key = Sequence["Value | Slice"]

DYNAMIC = -(2**63)  # in an op's list of static sizes, one that an operand gives


def memref_type(
    kind: Kind,
    rank: int,
    strides: Sequence[str] | None = None,
    offset: str = "0",
    row_length: int = 0,
) -> str:
    shape = "?x" * (rank - 1) + f"{row_length}x" if row_length else "?x" * rank
    layout = "" if strides is None else f", strided<[{', '.join(strides)}], offset: {offset}>"
    return f"memref<{shape}{kind.ir}{layout}>"


def any_shape_type(array: Array) -> str:
    """The type of its buffer, without the length of short rows."""
    return re.sub(r"x\dx", "x?x", str(array.buffer.type))


def any_layout_type(kind: Kind, rank: int) -> str:
    return memref_type(kind, rank, ["?"] * rank, "?")


def whole_array(e: Emitter, kind: Kind, buffer: Ir, rank: int) -> Array:
    return Array(
        kind, buffer, tuple(Span(e.op("memref.dim", buffer, e.index(axis))) for axis in range(rank))
    )


def shape_of(e: Emitter, array: Array) -> tuple[Scalar, ...]:
    return tuple(from_index(e, span.size) for span in array.spans)


def checked_index(e: Emitter, index: Value, size: Ir, axis: int) -> Ir:
    if not is_number(index) or not kind_of(index).is_integer:
        hint = "loop over its elements" if isinstance(index, Array) else "convert it with int()"
        raise Refusal(f"an index must be an integer or a slice, not {describe(index)}; {hint}")
    flags = ["wrap" if kind_of(index).is_signed else "unsigned", *["check"] * e.boundscheck]
    position = (
        to_index(e, index)
        if isinstance(index, Const) and kind_of(index).weak
        else scalar(e, index).ir
    )
    return e.add(
        "vecir.index",
        [position, size],
        ["index"],
        {"axis": str(axis), **dict.fromkeys(flags, "unit")},
    )[0]


def _in_buffer(e: Emitter, span: Span, position: Ir) -> Ir:
    if span.step is not None:
        position = e.op("arith.muli", position, span.step)
    return position if span.start is None else e.op("arith.addi", span.start, position)


def steps_between(e: Emitter, start: Ir, stop: Ir, step: Ir) -> Ir:
    """len(range(start, stop, step)), for a step that is not 0."""
    falls = e.compare("slt", step, 0)
    low, high = e.select(falls, stop, start), e.select(falls, start, stop)
    distance = e.op("arith.subi", e.op("arith.maxsi", high, low), low)
    stride = e.select(falls, e.op("arith.subi", e.index(0), step), step)
    return e.with_int("arith.minui", e.op("arith.ceildivui", distance, stride), 2**63 - 1)


def _sliced(e: Emitter, span: Span, key: Slice) -> Span:
    if all(map(is_none, (key.start, key.stop, key.step))):
        return span
    is_dense = is_none(key.step) or known_int(key.step) == 1
    step = e.index(1) if is_dense else to_index(e, key.step)
    e.check(e.compare("ne", step, 0), ValueError, "slice step cannot be zero")
    falls = e.compare("slt", step, 0)
    lowest = e.select(falls, e.index(-1), e.index(0))
    highest = e.op("arith.addi", span.size, lowest)

    def bound(given: Value, default: Ir) -> Ir:
        if is_none(given):
            return default
        at = to_index(e, given)
        at = e.select(e.compare("slt", at, 0), e.op("arith.addi", at, span.size), at)
        return e.op("arith.minsi", e.op("arith.maxsi", at, lowest), highest)

    start = bound(key.start, e.select(falls, highest, lowest))
    stop = bound(key.stop, e.select(falls, lowest, highest))
    if is_dense:
        size = e.op("arith.subi", e.op("arith.maxsi", stop, start), start)
        return Span(size, _in_buffer(e, span, start), span.step)
    stride = step if span.step is None else e.op("arith.muli", step, span.step)
    return Span(steps_between(e, start, stop, step), _in_buffer(e, span, start), stride)


def _spelled_out(array: Array, key: Key) -> list[Value | Slice]:
    """One entry for each axis."""
    is_dots = [isinstance(part, Const) and part.value is Ellipsis for part in key]
    missing = len(array.spans) - is_dots.count(False)
    if missing < 0 or sum(is_dots) > 1:
        raise Refusal(f"too many indices for {describe(array)}")
    at = is_dots.index(True) if any(is_dots) else len(key)
    return [*key[:at], *[Slice()] * missing, *key[at + 1 :]]


def subscript(e: Emitter, array: Array, key: Key) -> Array:
    """The view that `key` selects; it has no spans if that is one element."""
    parts = iter(enumerate(_spelled_out(array, key)))
    axes: list[Span | Ir] = []
    for span in array.axes:
        if not isinstance(span, Span):
            axes.append(span)
            continue
        axis, part = next(parts)
        axes.append(
            _sliced(e, span, part)
            if isinstance(part, Slice)
            else _in_buffer(e, span, checked_index(e, part, span.size, axis))
        )
    return replace(array, axes=tuple(axes))


def at(e: Emitter, array: Array, positions: Sequence[Ir]) -> Array:
    """The view at leading positions that are known to be in range."""
    rest = list(positions)
    axes = [
        _in_buffer(e, axis, rest.pop(0)) if rest and isinstance(axis, Span) else axis
        for axis in array.axes
    ]
    return replace(array, axes=tuple(axes))


def _position(element: Array) -> list[Ir]:
    return [axis for axis in element.axes if isinstance(axis, Ir)]


def read(e: Emitter, view: Array) -> Scalar | Array:
    """The element, if the view is of one."""
    return (
        view
        if view.spans
        else Scalar(view.kind, e.op("memref.load", view.buffer, *_position(view)))
    )


def store(e: Emitter, element: Array, value: Value) -> None:
    e.add("memref.store", [convert(e, value, element.kind), element.buffer, *_position(element)])


def as_memref(e: Emitter, array: Array, any_layout: bool) -> Ir:
    """In the buffer's own layout if the view is all of it, unless `any_layout` is set."""
    if array.is_whole and not any_layout:
        return e.op("memref.cast", array.buffer, to=any_shape_type(array))
    general = e.op("memref.cast", array.buffer, to=any_layout_type(array.kind, len(array.axes)))
    if array.is_whole:
        return general
    offsets = [
        (axis.start or e.index(0)) if isinstance(axis, Span) else axis for axis in array.axes
    ]
    sizes = [span.size for span in array.spans]
    steps = [span.step or e.index(1) for span in array.spans]
    extents = str([DYNAMIC if isinstance(axis, Span) else 1 for axis in array.axes])
    statics = {
        "static_offsets": str([DYNAMIC] * len(offsets)),
        "static_sizes": extents,
        "static_strides": extents,
    }
    return e.add(
        "memref.subview",
        [[general], offsets, sizes, steps],
        [any_layout_type(array.kind, len(sizes))],
        statics,
    )[0]
