"""The schemas of arrays: how they pass through branches, loops and calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ..._core import Type
from ..emitter import Emitter, Ir
from ..kinds import Kind
from ..values.base import Schema
from .views import (
    Array,
    Axis,
    any_layout_type,
    any_shape_type,
    describe_array,
    sizes_of,
    source_of,
    whole_array,
)


@dataclass(frozen=True)
class MemrefSchema(Schema):
    """Any array of one dtype and rank, as a memref."""

    kind: Kind
    rank: int
    whole_type: Type | None
    """The memref type if only whole buffers meet here, or None if any view may."""
    has_python_items: bool
    word: Kind | None = None

    def describe(self) -> str:
        return describe_array(self.kind, self.rank) + " in records" * (self.word != self.kind.word)

    def join(self, other: Schema) -> Schema | None:
        other = other.as_memref if isinstance(other, ViewSchema) else other
        if not isinstance(other, MemrefSchema):
            return None
        if (self.kind, self.rank, self.word) != (other.kind, other.rank, other.word):
            return None
        type = self.whole_type if self.whole_type == other.whole_type else None
        has_python_items = self.has_python_items and other.has_python_items
        return replace(self, whole_type=type, has_python_items=has_python_items)

    @property
    def _in_memory(self) -> tuple[Kind, int]:
        return (self.word, self.rank + 1) if self.word else (self.kind, self.rank)

    def types(self, e: Emitter) -> list[Type]:
        return [self.whole_type or any_layout_type(e, *self._in_memory)]

    def flatten(self, e: Emitter, value: Array | None) -> list[Ir]:
        [type] = self.types(e)
        if value is not None:
            return [value.memref(e, type)]
        kind, rank = self._in_memory
        single = e.op("memref.alloca", to=e.memref_type(kind, [1] * rank))
        general = e.op("memref.cast", single, to=any_layout_type(e, kind, rank))
        return [e.op("memref.cast", general, to=type)]

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Array:
        array = whole_array(e, self.kind, next(parts), self.word)
        return replace(array, has_python_items=self.has_python_items)


@dataclass(frozen=True)
class ViewSchema(Schema):
    """Views of a buffer that is at hand pass as their indices, so each lane can have its own."""

    buffer: Ir
    along: tuple[int | None, ...]
    has_start: tuple[bool, ...]
    has_step: tuple[bool, ...]
    as_memref: MemrefSchema

    def describe(self) -> str:
        return self.as_memref.describe()

    def join(self, other: Schema) -> Schema | None:
        as_memref = self.as_memref.join(other)
        if not isinstance(as_memref, MemrefSchema) or not isinstance(other, ViewSchema):
            return as_memref
        if (self.buffer, self.along) != (other.buffer, other.along):
            return as_memref
        has_start = tuple(map(max, self.has_start, other.has_start))
        has_step = tuple(map(max, self.has_step, other.has_step))
        return ViewSchema(self.buffer, self.along, has_start, has_step, as_memref)

    def buffers(self) -> Iterator[Ir]:
        yield self.buffer

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        if self.buffer not in buffers:
            return self.as_memref
        return replace(self, buffer=buffers[self.buffer])

    def _has_size(self, along: int | None) -> bool:
        return along is None or self.has_start[along]

    def types(self, e: Emitter) -> list[Type]:
        sizes = sum(map(self._has_size, self.along))
        return [e.index_type] * (sum(self.has_start) + sizes + sum(self.has_step))

    def flatten(self, e: Emitter, value: Array | None) -> list[Ir]:
        if value is None:
            return [e.index(0) for _ in self.types(e)]
        starts = zip(value.stored(e).starts, self.has_start, strict=True)
        steps = zip(value.axes, self.has_step, strict=True)
        return [
            *(start or e.index(0) for start, is_needed in starts if is_needed),
            *(axis.size for axis in value.axes if self._has_size(axis.along)),
            *(axis.step or e.index(1) for axis, is_needed in steps if is_needed),
        ]

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Array:
        whole = list(sizes_of(e, self.buffer))
        starts = tuple(next(parts) if is_given else None for is_given in self.has_start)
        sizes = [
            next(parts) if along is None or self.has_start[along] else whole[along]
            for along in self.along
        ]
        steps = [next(parts) if is_given else None for is_given in self.has_step]
        axes = tuple(map(Axis, sizes, self.along, steps))
        schema = self.as_memref
        source = source_of(schema.kind, self.buffer, schema.word)
        return Array(schema.kind, source, starts, axes, schema.has_python_items)


def schema_of(e: Emitter, array: Array) -> Schema:
    buffer = array.source.buffer(e)
    type = any_shape_type(e, array.word or array.kind, buffer) if array.is_whole else None
    as_memref = MemrefSchema(array.kind, array.rank, type, array.has_python_items, array.word)
    if not e.is_visible(buffer):
        return as_memref
    return ViewSchema(
        buffer,
        tuple(axis.along for axis in array.axes),
        tuple(start is not None for start in array.starts),
        tuple(axis.step is not None for axis in array.axes),
        as_memref,
    )
