"""Arrays. Each is a view of a source, which is a buffer or an expression.

A view is kept as index arithmetic, so that each lane of a loop can have its own.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._core import Type
from ..arithmetic.words import attributes_of_word, from_words, to_words
from ..emitter import Condition, Emitter, Ir
from ..kinds import INT, UINT64, Kind, python_kind
from ..record_layout import words_in_use
from ..signals import Refusal
from ..values.base import Boxed, Counted, Place, Schema, Value
from ..values.numbers import Number, Scalar, from_size

DYNAMIC = -(2**63)  # in an op's list of static sizes, one that an operand gives
LONGEST_STATIC_ROW = 8


class Source(ABC):
    @abstractmethod
    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir: ...

    @abstractmethod
    def buffer(self, e: Emitter) -> Ir:
        """A memref of its elements, which are computed now if they never were."""

    @abstractmethod
    def store(self, e: Emitter, position: Sequence[Ir], element: Ir) -> None: ...

    def stored(self, e: Emitter) -> Source:
        """The source in memory that has its elements."""
        return self


@dataclass(frozen=True)
class Memory(Source):
    memref: Ir

    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir:
        return e.op("memref.load", self.memref, *position)

    def buffer(self, e: Emitter) -> Ir:
        return self.memref

    def store(self, e: Emitter, position: Sequence[Ir], element: Ir) -> None:
        e.add("memref.store", [element, self.memref, *position])


@dataclass(frozen=True)
class Packed(Source):
    """Complex numbers, records or their fields. Each lies in some words of the memref's last axis.

    A position may leave that axis out, and then means its start.
    """

    memref: Ir
    kind: Kind
    word: Kind

    def _places(self, e: Emitter, position: Sequence[Ir], offsets: Iterable[int]) -> list[list[Ir]]:
        *outer, first = [*position, e.index(0)][: len(self.memref.type.shape)]
        return [[*outer, e.shared("arith.addi", first, e.index(offset))] for offset in offsets]

    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir:
        places = self._places(e, position, range(self.kind.count_of(self.word)))
        words = [
            e.add(
                "memref.load",
                [self.memref, *place],
                [],
                attributes_of_word(n, self.word, self.kind),
            )[0]
            for n, place in enumerate(places)
        ]
        return from_words(e, words, self.word, self.kind)

    def buffer(self, e: Emitter) -> Ir:
        return self.memref

    def store(self, e: Emitter, position: Sequence[Ir], element: Ir) -> None:
        words = to_words(e, element, self.kind, self.word)
        offsets = words_in_use(self.kind.dtype, self.word.dtype.itemsize)
        for offset, place in zip(offsets, self._places(e, position, offsets), strict=True):
            attributes = attributes_of_word(offset, self.word, self.kind)
            e.add("memref.store", [words[offset], self.memref, *place], [], attributes)


def source_of(kind: Kind, buffer: Ir, word: Kind | None = None) -> Memory | Packed:
    """`word` is needed for a field, which lies in the words of its record."""
    word = word or kind.word
    return Packed(buffer, kind, word) if word else Memory(buffer)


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
        return len(along) == self.rank and along == sorted(set(along))

    @property
    def word(self) -> Kind | None:
        """The kind of its memref's elements, if each of its own lies in a row of those."""
        return self.source.word if isinstance(self.source, Packed) else self.kind.word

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
                starts[axis.along] = _moved(e, starts[axis.along], axis, position)
        axes = tuple(axis for number, axis in enumerate(self.axes) if number not in positions)
        return replace(self, starts=tuple(starts), axes=axes)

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
        if self.has_python_items and self.kind.is_integral and self.kind != UINT64:
            number = number.cast(e, INT)
        self.source.store(e, self._position(e, position), number.convert(e, self.kind))

    def as_item(self, e: Emitter) -> Value:
        """What indexing gives for this view: its element, if it has no axes."""
        if self.axes:
            return self
        from .expression import will_read
        from .records import Record

        if self.kind.is_record:
            return Record(self)
        will_read(e, self)
        return self.python_item(e, self.element(e, []))

    def python_item(self, e: Emitter, element: Scalar) -> Scalar:
        # A Python int of 64 signed bits could not hold every uint64.
        is_python = self.has_python_items and self.kind != UINT64
        return element.cast(e, python_kind(self.kind)) if is_python else element

    # As a memref.

    def stored(self, e: Emitter) -> Array:
        source = self.source.stored(e)
        gains_words = isinstance(source, Packed) and source is not self.source
        return replace(self, source=source, starts=(*self.starts, *[None] * gains_words))

    def as_words(self, e: Emitter) -> Array:
        """With one more axis for the words of each element, if it has such."""
        if self.word is None:
            return self
        array = self.stored(e)
        last = Axis(e.index(self.kind.count_of(self.word)), len(array.starts) - 1)
        return Array(self.word, Memory(array.source.buffer(e)), array.starts, (*array.axes, last))

    def of_words(self, e: Emitter, kind: Kind) -> Array:
        """The reverse of `as_words`. The last axis must be that of the memref too."""
        source = Packed(self.source.buffer(e), kind, self.kind)
        return Array(kind, source, self.starts, self.axes[:-1])

    def memref(self, e: Emitter, type: Type | None = None) -> Ir:
        """The view as a memref of `type`, which must allow its layout.

        By default a whole buffer keeps its layout, and any other view gets dynamic strides.
        """
        if self.word:
            return self.as_words(e).memref(e, type)
        buffer = self.source.buffer(e)
        general = any_layout_type(e, self.kind, len(self.starts))
        if self.is_whole:
            return e.op("memref.cast", buffer, to=type or any_shape_type(e, self.kind, buffer))
        buffer = e.op("memref.cast", buffer, to=general)
        if not self.is_in_order:
            return self._within(e, layout_of(e, buffer)).memref(e, self.kind)
        moving = [axis.along for axis in self.axes]
        extents = str([DYNAMIC if along in moving else 1 for along in range(len(self.starts))])
        return e.add(
            "memref.subview",
            [
                [buffer],
                [start or e.index(0) for start in self.starts],
                self.sizes,
                [axis.step or e.index(1) for axis in self.axes],
            ],
            [any_layout_type(e, self.kind, self.rank)],
            {
                "static_offsets": str([DYNAMIC] * len(self.starts)),
                "static_sizes": extents,
                "static_strides": extents,
            },
        )[0]

    def _within(self, e: Emitter, whole: Layout) -> Layout:
        offset = whole.offset
        for start, stride in zip(self.starts, whole.strides, strict=True):
            offset = e.op("arith.addi", offset, e.op("arith.muli", start or e.index(0), stride))
        strides = [
            e.index(0)
            if axis.along is None
            else e.op("arith.muli", whole.strides[axis.along], axis.step or e.index(1))
            for axis in self.axes
        ]
        return Layout(whole.base, offset, self.sizes, strides)

    def layout(self, e: Emitter) -> Layout:
        """Where its elements lie. For complex numbers and records, it counts their words."""
        words = self.as_words(e)
        return layout_of(e, words.memref(e, any_layout_type(e, words.kind, words.rank)))

    # As a value.

    def schema(self, e: Emitter) -> Schema:
        from .schemas import schema_of

        return schema_of(e, self.stored(e))

    def boxed(self, e: Emitter) -> Boxed:
        e.effects.plan.wants_lists |= self.has_python_items
        words = self.as_words(e)
        if self.word and not self.kind.is_record and self.kind.count_of(self.word) == 1:
            words = words.at(e, {self.rank: e.index(0)})
        return self.kind.dtype, [words.memref(e)]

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

    # The modules that implement these import this one, so they are imported late.

    def item(self, e: Emitter, key: Value) -> Value:
        from .indexing import subscript

        return subscript(e, self, key).read()

    def place(self, e: Emitter, key: Value) -> Place:
        from .indexing import subscript

        return subscript(e, self, key)

    def attribute(self, e: Emitter, name: str) -> Value:
        from .records import field

        is_field = name in (self.kind.dtype.names or ()) and not hasattr(np.ndarray, name)
        return field(e, self, name) if is_field else super().attribute(e, name)

    def attribute_place(self, e: Emitter, name: str) -> Place:
        from .assignment import assign

        if name not in (self.kind.dtype.names or ("real", "imag")[: 1 + self.kind.is_complex]):
            return super().attribute_place(e, name)
        part = self.stored(e).attribute(e, name)
        assert isinstance(part, Array)
        return Place(lambda: part, lambda value: assign(e, part, value))

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        from .elementwise import apply_operator

        return apply_operator(e, operator, operands)

    def operate_in_place(self, e: Emitter, operator: Any, other: Value) -> bool:
        from .elementwise import apply_in_place

        apply_in_place(e, operator, self, other)
        return True


def _moved(e: Emitter, start: Ir | None, axis: Axis, position: Ir) -> Ir:
    if axis.step is not None:
        position = e.shared("arith.muli", position, axis.step)
    return position if start is None else e.shared("arith.addi", start, position)


def describe_array(kind: Kind, rank: int) -> str:
    return f"a {rank}-D array of {'records' if kind.is_record else kind.dtype}"


def view_of(kind: Kind, source: Source, sizes: Sequence[Ir]) -> Array:
    axes = tuple(Axis(size, along) for along, size in enumerate(sizes))
    return Array(kind, source, (None,) * len(sizes), axes)


def sizes_of(e: Emitter, buffer: Ir) -> Iterator[Ir]:
    for axis, size in enumerate(buffer.type.shape):
        yield e.op("memref.dim", buffer, e.index(axis)) if size is None else e.index(size)


def whole_array(e: Emitter, kind: Kind, buffer: Ir, word: Kind | None = None) -> Array:
    word = word or kind.word
    array = view_of(word or kind, Memory(buffer), list(sizes_of(e, buffer)))
    return array.of_words(e, kind) if word else array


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
