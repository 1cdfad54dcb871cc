"""Arrays. Each is a view of a source, which is a buffer or an expression.

A view is kept as index arithmetic, so that each lane of a loop can have its own.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._core import Type
from ..emitter import Condition, Emitter, Ir
from ..kinds import INT, UINT64, Kind, python_kind
from ..signals import Refusal
from ..values.base import Boxed, Counted, Form, Place, Value
from ..values.numbers import Number, Scalar, from_size

DYNAMIC = -(2**63)  # in an op's list of static sizes, one that an operand gives
LONGEST_STATIC_ROW = 8


class Source(ABC):
    @abstractmethod
    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir: ...

    @abstractmethod
    def buffer(self, e: Emitter) -> Ir:
        """A memref of its elements, which are computed now if they never were."""

    def store(self, e: Emitter, position: Sequence[Ir], element: Ir) -> None:
        e.add("memref.store", [element, self.buffer(e), *position])


@dataclass(frozen=True)
class Memory(Source):
    memref: Ir

    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir:
        return e.op("memref.load", self.memref, *position)

    def buffer(self, e: Emitter) -> Ir:
        return self.memref


@dataclass(frozen=True)
class Axis:
    size: Ir
    along: int | None
    """The axis of the source that it steps along. With None, all its elements are the same one."""
    step: Ir | None = None


@dataclass(frozen=True)
class Array(Value):
    kind: Kind
    source: Source
    starts: tuple[Ir | None, ...]
    """Where its first element lies on each axis of the source; None if it has all of that axis."""
    axes: tuple[Axis, ...]
    has_python_items: bool = False
    """Whether it stands for a list, bytes or the like, whose items are Python's numbers."""

    @property
    def rank(self) -> int:
        return len(self.axes)

    @property
    def sizes(self) -> list[Ir]:
        return [axis.size for axis in self.axes]

    @property
    def has_all_of_source(self) -> bool:
        return all(start is None for start in self.starts)

    @property
    def is_in_order(self) -> bool:
        """Whether its axes are some of the source's, in their order."""
        along = [axis.along for axis in self.axes if axis.along is not None]
        return len(along) == self.rank and along == sorted(along)

    @property
    def is_whole(self) -> bool:
        return self.has_all_of_source and self.is_in_order

    def describe(self) -> str:
        return describe_array(self.kind, self.rank)

    # Elements.

    def at(self, e: Emitter, positions: dict[int, Ir]) -> Array:
        """The view without these axes, at positions that are known to be in range."""
        starts = list(self.starts)
        for number, position in positions.items():
            axis = self.axes[number]
            if axis.along is not None:
                starts[axis.along] = self._in_source(e, axis, position)
        axes = tuple(axis for number, axis in enumerate(self.axes) if number not in positions)
        return replace(self, starts=tuple(starts), axes=axes)

    def _in_source(self, e: Emitter, axis: Axis, position: Ir) -> Ir:
        assert axis.along is not None
        start = self.starts[axis.along]
        if axis.step is not None:
            position = e.shared("arith.muli", position, axis.step)
        return position if start is None else e.shared("arith.addi", start, position)

    def sliced(self, e: Emitter, number: int, first: Ir, size: Ir, step: Ir | None) -> Array:
        axis = self.axes[number]
        if step is not None and axis.step is not None:
            step = e.op("arith.muli", step, axis.step)
        axes = list(self.axes)
        axes[number] = Axis(size, axis.along, step or axis.step)
        return replace(self.at(e, {number: first}), axes=tuple(axes))

    def with_axes(self, axes: Sequence[Axis]) -> Array:
        return replace(self, axes=tuple(axes))

    def _position(self, e: Emitter, position: Sequence[Ir]) -> list[Ir]:
        return [start for start in self.at(e, dict(enumerate(position))).starts if start]

    def element(self, e: Emitter, position: Sequence[Ir]) -> Scalar:
        return Scalar(self.kind, self.source.load(e, self._position(e, position)))

    def store(self, e: Emitter, position: Sequence[Ir], number: Number) -> None:
        if self.has_python_items and not self.kind.is_float and self.kind != UINT64:
            number = number.cast(e, INT)
        self.source.store(e, self._position(e, position), number.convert(e, self.kind))

    def as_item(self, e: Emitter) -> Value:
        """What indexing gives for this view: its element, if it has no axes."""
        if self.axes:
            return self
        from .expression import will_read

        will_read(e, self)
        return self.python_item(e, self.element(e, []))

    def python_item(self, e: Emitter, element: Scalar) -> Scalar:
        # A Python int of 64 signed bits could not hold every uint64.
        is_python = self.has_python_items and self.kind != UINT64
        return element.cast(e, python_kind(self.kind)) if is_python else element

    # As a memref.

    def stored(self, e: Emitter) -> Array:
        return replace(self, source=Memory(self.source.buffer(e)))

    def memref(self, e: Emitter, type: Type | None = None) -> Ir:
        """Of that type, which must allow it. The default is its buffer's, or else any layout."""
        buffer = self.source.buffer(e)
        general = any_layout_type(e, self.kind, len(self.starts))
        if self.is_whole:
            return e.op("memref.cast", buffer, to=type or any_shape_type(e, self.kind, buffer))
        buffer = e.op("memref.cast", buffer, to=general)
        moving = {axis.along: axis for axis in self.axes if axis.along is not None}
        ordered = [moving[along] for along in sorted(moving)]
        extents = str([DYNAMIC if along in moving else 1 for along in range(len(self.starts))])
        [part] = e.add(
            "memref.subview",
            [
                [buffer],
                [start or e.index(0) for start in self.starts],
                [axis.size for axis in ordered],
                [axis.step or e.index(1) for axis in ordered],
            ],
            [any_layout_type(e, self.kind, len(ordered))],
            {
                "static_offsets": str([DYNAMIC] * len(self.starts)),
                "static_sizes": extents,
                "static_strides": extents,
            },
        )
        if self.is_in_order:
            return part
        layout = layout_of(e, part)
        strides = dict(zip(sorted(moving), layout.strides, strict=True))
        steps = [e.index(0) if axis.along is None else strides[axis.along] for axis in self.axes]
        return replace(layout, sizes=self.sizes, strides=steps).memref(e, self.kind)

    def layout(self, e: Emitter) -> Layout:
        return layout_of(e, self.memref(e, any_layout_type(e, self.kind, self.rank)))

    # As a value.

    def form(self, e: Emitter) -> Form:
        from .forms import form_of

        return form_of(e, self.stored(e))

    def boxed(self, e: Emitter) -> Boxed:
        return self.kind.dtype, [self.memref(e)]

    def number(self, e: Emitter) -> Number:
        if self.axes:
            raise Refusal(
                f"expected a number, not {self.describe()}; index it, or loop over its elements",
                TypeError,
            )
        return self.as_item(e).number(e)

    def truth(self, e: Emitter) -> Condition:
        if self.has_python_items and self.axes:
            return e.compare("ne", self.sizes[0], 0)
        if self.axes:
            raise Refusal(
                "an array has no truth value; test an element or its length, or use any or all",
                ValueError,
            )
        return self.number(e).truth(e)

    def length(self, e: Emitter) -> Value:
        if not self.axes:
            raise Refusal("a 0-D array has no length", TypeError)
        return from_size(e, self.sizes[0])

    def items(self, e: Emitter) -> Counted:
        if not self.axes:
            raise Refusal("cannot loop over a 0-D array", TypeError)
        return Counted(e.index(0), self.sizes[0], lambda at: self.at(e, {0: at}).as_item(e))

    # These are built on the class itself.

    def item(self, e: Emitter, key: Value) -> Value:
        from .indexing import subscript

        return subscript(e, self, key).read()

    def place(self, e: Emitter, key: Value) -> Place:
        from .indexing import subscript

        return subscript(e, self, key)

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        from .elementwise import apply_operator

        return apply_operator(e, operator, operands)

    def operate_in_place(self, e: Emitter, operator: Any, other: Value) -> bool:
        from .elementwise import apply_in_place

        apply_in_place(e, operator, self, other)
        return True


def describe_array(kind: Kind, rank: int) -> str:
    return f"a {rank}-D array of {kind.dtype}"


def view_of(kind: Kind, source: Source, sizes: Sequence[Ir]) -> Array:
    axes = tuple(Axis(size, along) for along, size in enumerate(sizes))
    return Array(kind, source, (None,) * len(sizes), axes)


def sizes_of(e: Emitter, buffer: Ir) -> Iterator[Ir]:
    for axis, size in enumerate(buffer.type.shape):
        yield e.op("memref.dim", buffer, e.index(axis)) if size is None else e.index(size)


def whole_array(e: Emitter, kind: Kind, buffer: Ir) -> Array:
    return view_of(kind, Memory(buffer), list(sizes_of(e, buffer)))


def any_shape_type(e: Emitter, kind: Kind, buffer: Ir) -> Type:
    """The buffer's type, without the length of short rows."""
    type = buffer.type
    return e.memref_type(kind, [None] * len(type.shape), type.strides, type.offset)


def any_layout_type(e: Emitter, kind: Kind, rank: int) -> Type:
    return e.memref_type(kind, [None] * rank, [None] * rank, None)


@dataclass(frozen=True)
class Layout:
    """Where an array's elements lie, counted in elements from the start of its allocation."""

    base: Ir
    offset: Ir
    sizes: list[Ir]
    strides: list[Ir]

    def memref(self, e: Emitter, kind: Kind, is_dense: bool = False) -> Ir:
        """If it `is_dense`, the compiler is told that its last stride is 1."""
        rank = len(self.sizes)
        strides = self.strides[: rank - is_dense]
        statics = {
            "static_offsets": str([DYNAMIC]),
            "static_sizes": str([DYNAMIC] * rank),
            "static_strides": str([DYNAMIC] * len(strides) + [1] * is_dense),
        }
        known: list[int | None] = [*[None] * len(strides), *[1] * is_dense]
        type = e.memref_type(kind, [None] * rank, known, None)
        operands = [[self.base], [self.offset], self.sizes, strides]
        return e.add("memref.reinterpret_cast", operands, [type], statics)[0]


def layout_of(e: Emitter, buffer: Ir) -> Layout:
    base, offset, *rest = e.add("memref.extract_strided_metadata", [buffer])
    rank = len(rest) // 2
    return Layout(base, offset, rest[:rank], rest[rank:])
