"""Tuples, whose length and item types are known while compiling."""

from __future__ import annotations

import operator as operators
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..._core import Type
from ..emitter import Condition, Emitter, Ir
from ..signals import Refusal
from .base import Boxed, Counted, Schema, Value, joined
from .indices import Slice, checked_index
from .merging import choose, select
from .numbers import Literal, known_int

MOST_ITEMS = 10_000
ORDERINGS = (operators.lt, operators.le, operators.gt, operators.ge)


def _describe(length: int, named: type | None) -> str:
    return f"a {named.__name__}" if named else f"a tuple of {length}"


@dataclass(frozen=True, eq=False)
class Tuple(Value):
    values: tuple[Value, ...]
    named: type | None = None
    """The class of a named tuple."""

    is_container = True
    is_list = False

    def __post_init__(self) -> None:
        if self._size() > MOST_ITEMS:
            raise Refusal(f"these tuples hold more items than the limit of {MOST_ITEMS}")

    def _size(self) -> int:
        return sum(1 + item._size() if isinstance(item, Tuple) else 1 for item in self.values)

    def describe(self) -> str:
        return _describe(len(self.values), self.named)

    def schema(self, e: Emitter) -> Schema:
        return TupleSchema(tuple(item.schema(e) for item in self.values), self.named)

    def bound_to_name(self, e: Emitter) -> Value:
        return replace(self, values=tuple(item.bound_to_name(e) for item in self.values))

    def as_argument(self, e: Emitter) -> Value:
        return replace(self, values=tuple(item.as_argument(e) for item in self.values))

    def will_be_kept(self) -> None:
        for item in self.values:
            item.will_be_kept()

    def for_numpy(self, e: Emitter) -> Value:
        return replace(self, values=tuple(item.for_numpy(e) for item in self.values))

    def python_type(self) -> type:
        return list if self.is_list else self.named or tuple

    def boxed(self, e: Emitter) -> Boxed:
        boxes = [item.boxed(e) for item in self.values]
        specs = tuple(spec for spec, _ in boxes)
        parts = [part for _, parts in boxes for part in parts]
        return [partial(tuple.__new__, self.named), specs] if self.named else specs, parts

    def truth(self, e: Emitter) -> Condition:
        return bool(self.values)

    def length(self, e: Emitter) -> Value:
        return Literal(len(self.values))

    def items(self, e: Emitter) -> Counted | Sequence[Value]:
        return self.values

    def item(self, e: Emitter, key: Value) -> Value:
        values, count = self.values, len(self.values)
        if isinstance(key, Slice):
            return Tuple(values[key.known()])
        known = known_int(key)
        if not values or (known is not None and not -count <= known < count):
            raise Refusal(f"this index is out of range for {self.describe()}")
        if known is not None:
            return values[known]
        position, chosen = checked_index(e, key, e.index(count), 0, takes_bool=True), values[0]
        for at, item in enumerate(values[1:], 1):
            chosen = select(e, e.compare("eq", position, at), item, chosen)
        return chosen

    def attribute(self, e: Emitter, name: str) -> Value:
        fields = getattr(self.named, "_fields", ())
        if name == "_fields" and fields:
            return e.outer.value_of(name, fields)
        return self.values[fields.index(name)] if name in fields else super().attribute(e, name)

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        left, right = operands[0], operands[-1]
        if any(isinstance(side, Tuple) and side.is_list for side in operands):
            return None
        if operator is operators.add and isinstance(left, Tuple) and isinstance(right, Tuple):
            return Tuple(left.values + right.values)
        if operator in ORDERINGS and isinstance(left, Tuple) and isinstance(right, Tuple):
            return _ordered(e, operator, left.values, right.values)
        times = known_int(right if left is self else left)
        if operator is operators.mul and times is not None:
            values = tuple(item.bound_to_name(e) for item in self.values)
            return Tuple(values * max(0, min(times, MOST_ITEMS + 1)))
        return None


def _ordered(e: Emitter, operator: Any, left: Sequence[Value], right: Sequence[Value]) -> Value:
    """The first items that differ decide."""
    from ..arithmetic.operators import operate
    from ..arithmetic.relations import are_equal

    if not left or not right:
        return Literal(operator(len(left), len(right)))
    return choose(
        e,
        are_equal(e, left[0], right[0]).truth(e),
        lambda: _ordered(e, operator, left[1:], right[1:]),
        lambda: operate(e, operator, [left[0], right[0]]),
    )


def named_class(given: type) -> type | None:
    return given if hasattr(given, "_fields") else None


@dataclass(frozen=True)
class TupleSchema(Schema):
    items: tuple[Schema, ...]
    named: type | None = None

    def describe(self) -> str:
        return _describe(len(self.items), self.named)

    def _with(self, items: Sequence[Schema | None]) -> Schema | None:
        found = tuple(filter(None, items))
        return replace(self, items=found) if len(found) == len(items) else None

    def _pairs_with(self, other: TupleSchema) -> bool:
        ours, theirs = ((type(schema), schema.named, len(schema.items)) for schema in (self, other))
        return ours == theirs

    def join(self, other: Schema) -> Schema | None:
        if not isinstance(other, TupleSchema) or not self._pairs_with(other):
            return None
        return self._with(list(map(joined, self.items, other.items)))

    def loosened(self) -> Schema:
        return replace(self, items=tuple(item.loosened() for item in self.items))

    def widened(self, start: Schema, outcome: Schema) -> Schema | None:
        if not (isinstance(start, TupleSchema) and isinstance(outcome, TupleSchema)):
            return joined(self, outcome)
        if not self._pairs_with(outcome):
            return None
        triples = zip(self.items, start.items, outcome.items, strict=True)
        return self._with([a.widened(start, b) or joined(a, b) for a, start, b in triples])

    def buffers(self) -> Iterator[Ir]:
        return (buffer for item in self.items for buffer in item.buffers())

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        items = tuple(item.across_call(buffers, keeps_constants) for item in self.items)
        return replace(self, items=items)

    def types(self, e: Emitter) -> list[Type]:
        return [type for item in self.items for type in item.types(e)]

    def flatten(self, e: Emitter, value: Tuple | None) -> list[Ir]:
        values = value.values if value else [None] * len(self.items)
        pairs = zip(self.items, values, strict=True)
        return [part for schema, item in pairs for part in schema.flatten(e, item)]

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        return Tuple(tuple(item.rebuild(e, parts) for item in self.items), self.named)


class SliceSchema(TupleSchema):
    def describe(self) -> str:
        return "a slice"

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        return Slice(*(item.rebuild(e, parts) for item in self.items))
