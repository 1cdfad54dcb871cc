"""The records of structured arrays, and views of their fields."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core import Type
from ..emitter import Emitter, Ir
from ..kinds import Kind, numpy_kind
from ..signals import Refusal
from ..values.base import Boxed, Method, Place, Schema, Value, joined
from ..values.constants import Constant
from ..values.numbers import Literal, Number, known_int
from ..values.tuples import Tuple
from .assignment import assign, copy
from .expression import allocate, will_read
from .views import Array, Axis, Memory, Packed


def part_of(e: Emitter, array: Array, dtype: np.dtype[Any], offset: int) -> Array:
    """A view of what lies `offset` bytes into each element. `dtype` may have a shape."""
    words, kind = array.as_words(e), numpy_kind(dtype.base)
    word, last, buffer = words.kind, len(words.starts) - 1, words.source.buffer(e)
    view = words.at(e, {array.rank: e.index(offset // word.dtype.itemsize)})
    steps = [kind.count_of(word) * math.prod(dtype.shape[n + 1 :]) for n in range(dtype.ndim)]
    inner = [
        Axis(e.index(size), last, None if step == 1 else e.index(step))
        for size, step in zip(dtype.shape, steps, strict=True)
    ]
    is_word = not kind.word and e.type_of(kind) == e.type_of(word) and dtype.ndim < 2
    source = Memory(buffer) if is_word else Packed(buffer, kind, word)
    return Array(kind, source, view.starts, (*view.axes, *inner))


def field(e: Emitter, array: Array, name: str) -> Array:
    fields: Mapping[str, Any] = array.kind.dtype.fields or {}
    if name not in fields:
        raise Refusal(f"there is no field '{name}'; there are {', '.join(fields)}", ValueError)
    dtype, offset, *_ = fields[name]
    if not dtype.base.isnative and dtype.base.fields is None:
        raise Refusal(f"the field '{name}' has a foreign byte order; convert the array with astype")
    return part_of(e, array, dtype, offset)


def field_place(e: Emitter, array: Array, name: str, is_item: bool = False) -> Place:
    part = field(e, array, name)
    return Place(lambda: part.as_item(e) if is_item else part, lambda x: assign_record(e, part, x))


def assign_record(e: Emitter, target: Array, value: Value) -> None:
    """As `assign`, but a tuple goes into the fields one item at a time, with no record between."""
    if not target.kind.is_record or not isinstance(value, Tuple) or value.is_list:
        assign(e, target, value)
        return
    names = target.kind.dtype.names or ()
    for name, item in zip(names, value.unpack(e, len(names)), strict=True):
        assign_record(e, field(e, target, name), item)


def new_record(e: Emitter, kind: Kind, value: Value) -> Array:
    """A 0-D array, from a tuple of its fields or from one number for them all."""
    record, count = allocate(e, kind, [], will_be_filled=False), len(kind.dtype.names or ())
    if isinstance(value, Tuple):
        assign_record(e, record, value)
    else:
        assign_record(e, record, Tuple((value,) * count))
    return record


@dataclass(frozen=True)
class Record(Value):
    """As in NumPy, it is a view: a store into a field changes the array."""

    array: Array

    @property
    def names(self) -> tuple[str, ...]:
        return self.array.kind.dtype.names or ()

    def describe(self) -> str:
        return str(self.array.kind)

    def schema(self, e: Emitter) -> Schema:
        return RecordSchema(self.array.schema(e))

    def python_type(self) -> type:
        return np.void

    def boxed(self, e: Emitter) -> Boxed:
        spec, parts = self.array.boxed(e)
        return [operator.itemgetter(()), spec], parts

    def number(self, e: Emitter) -> Number:
        will_read(e, self.array)
        return self.array.element(e, [])

    def truth(self, e: Emitter) -> bool:
        raise Refusal("a kernel cannot test a whole record; test one of its fields")

    def length(self, e: Emitter) -> Value:
        return Literal(len(self.names))

    def items(self, e: Emitter) -> Sequence[Value]:
        return [self.attribute(e, name) for name in self.names]

    def item(self, e: Emitter, key: Value) -> Value:
        return self.place(e, key).read()

    def place(self, e: Emitter, key: Value) -> Place:
        number = known_int(key)
        if number is not None and -len(self.names) <= number < len(self.names):
            return self.attribute_place(e, self.names[number])
        if not isinstance(key, Constant) or not key.is_text:
            raise Refusal("a record's index must be the name or number of a field, as a constant")
        return self.attribute_place(e, key.value)

    def attribute(self, e: Emitter, name: str) -> Value:
        if name == "dtype" and name not in self.names:
            return Constant(self.array.kind.dtype)
        if name == "copy" and name not in self.names:
            return Method(self, name, lambda e, record: Record(copy(e, record.array)))
        return self.attribute_place(e, name).read()

    def attribute_place(self, e: Emitter, name: str) -> Place:
        return field_place(e, self.array, name, is_item=True)


@dataclass(frozen=True)
class RecordSchema(Schema):
    array: Schema

    def describe(self) -> str:
        return "a record"

    def join(self, other: Schema) -> Schema | None:
        array = joined(self.array, other.array) if isinstance(other, RecordSchema) else None
        return array and RecordSchema(array)

    def types(self, e: Emitter) -> list[Type]:
        return self.array.types(e)

    def flatten(self, e: Emitter, value: Record | None) -> list[Ir]:
        return self.array.flatten(e, value and value.array)

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        array = self.array.rebuild(e, parts)
        assert isinstance(array, Array)
        return Record(array)

    def buffers(self) -> Iterator[Ir]:
        return self.array.buffers()

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        return RecordSchema(self.array.across_call(buffers, keeps_constants))
