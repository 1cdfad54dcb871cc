"""Lists as values. One is a handle, so all its names see what is done through one of them."""

from __future__ import annotations

import operator as operators
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..._calls.lists import as_list
from ..._core import Type
from ..arithmetic.operators import operate
from ..arrays.assignment import as_array
from ..arrays.expression import Operand, allocate, lazy
from ..arrays.views import Array, whole_array
from ..emitter import Condition, Emitter, Ir
from ..kinds import FLOAT64, INT
from ..registry import METHODS
from ..signals import DeadEnd, Refusal
from ..values.base import Boxed, Counted, Place, Schema, Value
from ..values.choices import ChoiceSchema
from ..values.indices import Slice, checked_index
from ..values.mixed import NumberSchema
from ..values.numbers import Literal, Number, from_index, from_size, known_int
from ..values.tuples import Tuple, TupleSchema
from .storage import LIST_TYPE, ORIGIN, Rows, Storage, length_of_any, new_handle, resize
from .types import ListType

# `[x] * n` stays a Display up to this length, so that it can still serve as a shape.
LONGEST_REPEATED_DISPLAY = 8


@dataclass(frozen=True, eq=False)
class List(Value):
    handle: Ir
    type: ListType

    is_container = True

    def describe(self) -> str:
        return self.type.describe()

    def schema(self, e: Emitter) -> Schema:
        return ListSchema(self.type)

    def python_type(self) -> Any:
        return list

    # Reading.

    def storage(self, e: Emitter) -> Storage | None:
        """None for a list that is always empty."""
        schema = self.type.item()
        return Storage(e, self.handle, schema) if schema else None

    def size(self, e: Emitter) -> Ir:
        storage = self.storage(e) if self.type.has_item else None
        return storage.length if storage else length_of_any(e, self.handle)

    def length(self, e: Emitter) -> Value:
        return from_size(e, self.size(e))

    def truth(self, e: Emitter) -> Condition:
        return e.compare("ne", self.size(e), 0)

    def _locate(self, e: Emitter, index: Value) -> tuple[Storage, Ir]:
        if isinstance(index, Tuple):
            raise Refusal("a list takes one index at a time, as in x[i][j]", TypeError)
        if storage := self.storage(e):
            return storage, checked_index(e, index, storage.length, 0, takes_bool=True)
        e.check(False, IndexError, "the list is empty")
        raise DeadEnd

    def item(self, e: Emitter, key: Value) -> Value:
        if not isinstance(key, Slice):
            storage, position = self._locate(e, key)
            return storage.read(position)
        first, count, step = key.within(e, self.size(e))

        def picked(counter: Ir) -> Value:
            distance = e.op("arith.muli", counter, step) if step else counter
            return self.item(e, from_index(e, e.op("arith.addi", first, distance)))

        part = List(new_handle(e), self.type)
        part.add_each(e, Counted(e.index(0), count, picked))
        return part

    def items(self, e: Emitter) -> Counted | Sequence[Value]:
        def item(counter: Ir) -> Value:
            with e.with_settings(boundscheck=True):
                return self.item(e, from_index(e, counter))

        if self.type.item() is None and not e.effects.plan.lists.is_exploring:
            return ()
        return Counted(e.index(0), self.size(e), item, limit=partial(self.size, e))

    def unpack(self, e: Emitter, count: int) -> Sequence[Value]:
        if count and self.type.item() is None:
            e.check(False, ValueError, f"expected {count} values to unpack, got 0")
            raise DeadEnd
        return super().unpack(e, count)

    def contains(self, e: Emitter, wanted: Value) -> Condition:
        return METHODS[List, "__contains__"](e, self, wanted).truth(e)

    # Changing.

    def _parts_of(self, e: Emitter, value: Value) -> tuple[Schema, list[Ir]]:
        from ..declared import cast

        if declared := self.type.root.declared:
            value = cast(e, value, declared, "this item", is_final=True)
        value = value.as_argument(e)
        value.will_be_kept()
        self.type.include(value.schema(e).across_call({}, keeps_constants=False).loosened())
        schema = self.type.item()
        assert schema
        if _has_optional_list(e, schema):
            raise Refusal("a list in a list cannot be None; use an empty one")
        return schema, schema.flatten(e, value)

    def _note_change(self, e: Emitter) -> None:
        self.type.root.is_changed = True
        e.effects.writes.append(self.handle)

    def add(self, e: Emitter, value: Value) -> None:
        """As `append`, while the list is being made."""
        schema, parts = self._parts_of(e, value)
        end = self.size(e)
        resize(e, self.handle, schema, e.with_int("arith.addi", end, 1))
        Storage(e, self.handle, schema).write(end, parts)

    def add_each(self, e: Emitter, items: Counted | Sequence[Value]) -> None:
        """The number of items is taken once, so they may be the list's own."""
        if not isinstance(items, Counted):
            for item in items:
                self.add(e, item)
            return

        def iteration(counter: Ir) -> list[Ir]:
            with suppress(DeadEnd):
                self.add(e, items.item(counter))
            return []

        e.counted_loop(items.upper, [], iteration, start=items.lower)

    def fill_by_repeating(self, e: Emitter, pattern: List, count: Ir) -> None:
        """For a new list of the same type. `count` is a multiple of the pattern's length."""
        schema, source = self.type.item(), pattern.storage(e)
        if not schema or not source:
            return
        resize(e, self.handle, schema, count)
        target, length = Storage(e, self.handle, schema), source.length
        rounds = e.op("arith.divui", count, e.with_int("arith.maxui", length, 1))

        def spread(position: Ir) -> list[Ir]:
            parts = schema.flatten(e, source.read(position))

            def store(round: Ir) -> list[Ir]:
                target.write(e.op("arith.addi", e.op("arith.muli", round, length), position), parts)
                return []

            return e.counted_loop(rounds, [], store)

        e.counted_loop(length, [], spread)

    def append(self, e: Emitter, value: Value) -> None:
        self.add(e, value)
        self._note_change(e)

    def extend(self, e: Emitter, iterable: Value) -> None:
        self.add_each(e, iterable.items(e))
        self._note_change(e)

    def truncate(self, e: Emitter, count: Ir) -> None:
        """`count` is from 0 up to its length."""
        if schema := self.type.item():
            resize(e, self.handle, schema, count)
        self._note_change(e)

    def _store(self, e: Emitter, key: Value, value: Value) -> None:
        if isinstance(key, Slice):
            METHODS[List, "__setitem__"](e, self, key, value)
            return
        parts = self._parts_of(e, value)[1]
        storage, position = self._locate(e, key)
        storage.write(position, parts)
        self._note_change(e)

    def place(self, e: Emitter, key: Value) -> Place:
        return Place(partial(self.item, e, key), partial(self._store, e, key))

    # Operators.

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        if _is_for_numpy(operator, operands):
            return operate(e, operator, [operand.for_numpy(e) for operand in operands])
        left, right = (operands[at].bound_to_name(e) for at in (0, -1))
        are_lists = isinstance(left, List) and isinstance(right, List)
        if operator is operators.mul and not are_lists:
            return METHODS[List, "__mul__"](e, self, right if left is self else left)
        is_other_sort = any(isinstance(side, Tuple | Number) for side in (left, right))
        if operator in (operators.eq, operators.ne) and is_other_sort:
            return Literal(operator is operators.ne)
        if are_lists and (implementation := METHODS.get((List, f"__{operator.__name__}__"))):
            return implementation(e, left, right)
        raise Refusal("a list has no arithmetic; convert it with np.array", TypeError)

    def operate_in_place(self, e: Emitter, operator: Any, other: Value) -> bool:
        if operator is operators.add:
            self.extend(e, other)
        elif operator is operators.mul:
            self._store(e, Slice(), METHODS[List, "__mul__"](e, self, other))
        return operator in (operators.add, operators.mul)

    # For NumPy and Python.

    def for_numpy(self, e: Emitter) -> Value:
        schema, storage = self.type.item(), self.storage(e)
        if not storage and e.effects.plan.lists.is_exploring:
            raise DeadEnd
        if not storage:
            return allocate(e, FLOAT64, [e.index(0)])
        if not isinstance(schema, NumberSchema):
            return METHODS[List, "__array__"](e, self)
        kind, read = schema.promoted.strong, Operand(whole_array(e, FLOAT64, storage.buffer))
        return lazy(e, kind, [storage.length], lambda at: storage.read(at[0]).number(e), [read])

    def _boxed_items(self, e: Emitter) -> Boxed:
        schema, storage = self.type.item(), self.storage(e)
        if not storage:
            return [list, ()], []
        if storage.numbers and isinstance(schema, NumberSchema):
            return [np.ndarray.tolist if schema.promoted.weak else list, schema.promoted.dtype], [
                storage.buffer
            ]
        boxes, found = new_handle(e), []

        def box(position: Ir) -> list[Ir]:
            item_spec, parts = storage.read(position).boxed(e)
            rows = Rows(e, [part.type for part in parts])
            rows.resize(boxes, e.with_int("arith.addi", position, 1))
            rows.write(rows.of(boxes), position, parts)
            found.append((item_spec, rows))
            return []

        e.counted_loop(storage.length, [], box)
        [(item_spec, rows)] = found
        return [None, item_spec], [rows.of(boxes), *rows.blank()]

    def boxed(self, e: Emitter) -> Boxed:
        spec, parts = self._boxed_items(e)
        only_compared = {"vecir.compared": "unit"}
        [address] = e.add(
            "memref.extract_aligned_pointer_as_index", [self.handle], [], only_compared
        )
        origin = e.op("memref.load", self.handle, e.index(ORIGIN))
        words = [e.op("arith.index_cast", word, to=INT) for word in (address, origin)]
        return [partial(as_list, self.type.root.is_changed), (dict, int, int, spec)], words + parts


def _is_for_numpy(operator: Any, operands: Sequence[Value]) -> bool:
    """Whether NumPy would convert the list to an array. `*` by a NumPy number repeats it."""
    return any(
        (isinstance(x, Array) and not x.has_python_items)
        or (isinstance(x, Number) and not x.kind.weak and operator is not operators.mul)
        for x in operands
    )


def _has_optional_list(e: Emitter, schema: Schema) -> bool:
    """What stands in for a missing list is on the stack, and must not outlive its function."""
    if isinstance(schema, TupleSchema):
        return any(_has_optional_list(e, item) for item in schema.items)
    return isinstance(schema, ChoiceSchema) and e.builder.type(LIST_TYPE) in schema.types(e)


def place_here(e: Emitter) -> Hashable:
    """A function that is called from two places may make lists of two types."""
    return e.place, e.call_sites


def new_list(e: Emitter, place: Hashable = None) -> List:
    return List(new_handle(e), e.effects.plan.lists.at(place or place_here(e)))


@dataclass(frozen=True, eq=False)
class ListSchema(Schema):
    type: ListType

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ListSchema) and self.type.root is other.type.root

    def describe(self) -> str:
        return self.type.describe()

    def join(self, other: Schema) -> Schema | None:
        return self if isinstance(other, ListSchema) and self.type.unite(other.type) else None

    def types(self, e: Emitter) -> list[Type]:
        return [e.builder.type(LIST_TYPE)]

    def flatten(self, e: Emitter, value: Value | None) -> list[Ir]:
        if value and isinstance(made := value.bound_to_name(e), List):
            return [made.handle]
        empty = e.op("memref.alloca", to=self.types(e)[0])
        for word in range(ORIGIN + 1):
            e.add("memref.store", [e.index(0), empty, e.index(word)])
        return [empty]

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        return List(next(parts), self.type)


@dataclass(frozen=True, eq=False)
class Display(Tuple):
    """`[a, b]`. Where it is used at once it acts as a tuple does, and needs no memory."""

    source: Hashable = None
    """Where it stands in the source, as `place_here` gives it."""

    is_list = True

    def describe(self) -> str:
        return f"a list of {len(self.values)}"

    def bound_to_name(self, e: Emitter) -> List:
        made = new_list(e, self.source)
        made.add_each(e, self.values)
        return made

    def as_argument(self, e: Emitter) -> Value:
        return self.bound_to_name(e)

    def schema(self, e: Emitter) -> Schema:
        return ListSchema(e.effects.plan.lists.at(self.source))

    def item(self, e: Emitter, key: Value) -> Value:
        is_known = known_int(key) in range(-len(self.values), len(self.values))
        return super().item(e, key) if is_known else self.bound_to_name(e).item(e, key)

    def place(self, e: Emitter, key: Value) -> Place:
        return self.bound_to_name(e).place(e, key)

    def attribute(self, e: Emitter, name: str) -> Value:
        return self.bound_to_name(e).attribute(e, name)

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        left, right = operands[0], operands[-1]
        if operator is operators.add and isinstance(left, Display) and isinstance(right, Display):
            return replace(left, values=left.values + right.values)
        times = known_int(right if left is self else left)
        if operator is operators.mul and times is not None:
            if 0 < times * len(self.values) <= LONGEST_REPEATED_DISPLAY:
                return replace(self, values=tuple(x.bound_to_name(e) for x in self.values) * times)
        if _is_for_numpy(operator, operands):
            return operate(e, operator, [as_array(e, x) if x is self else x for x in operands])
        made = self.bound_to_name(e)
        return made.operate(e, operator, [made if x is self else x for x in operands])
