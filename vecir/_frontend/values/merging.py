"""Where branches or iterations meet, the values of each variable take one schema."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from ..._core import Block, Type
from ..emitter import IMPLICIT, Condition, Emitter, Ir
from ..signals import DeadEnd, Refusal
from .base import Schema, Value, joined

# The key is a variable's name, or an object whose `str` describes the slot. A path may leave out a
# slot that nothing reads after it.
Slots: TypeAlias = "dict[Any, Value]"
Schemas: TypeAlias = "dict[Any, Schema]"


class Subject:
    """The key of a slot that is no variable."""

    def __init__(self, description: str) -> None:
        self._description = description

    def __str__(self) -> str:
        return self._description


EXPRESSION = Subject("this expression")


def mismatch(slot: Hashable, a: Schema, b: Schema) -> Refusal:
    subject = f"'{slot}'" if isinstance(slot, str) else slot
    return Refusal(
        f"{subject} is {a.describe()} on one path and {b.describe()} on another; "
        "give it one type on both"
    )


def join(slot: Hashable, a: Schema, b: Schema) -> Schema:
    schema = joined(a, b)
    if schema is None:
        raise mismatch(slot, a, b)
    return schema


def types_of(e: Emitter, schemas: Schemas) -> list[Type]:
    return [type for schema in schemas.values() for type in schema.types(e)]


def flatten(e: Emitter, schemas: Schemas, slots: Slots) -> list[Ir]:
    return [part for slot, schema in schemas.items() for part in schema.flatten(e, slots.get(slot))]


def rebuild(e: Emitter, schemas: Schemas, parts: Iterable[Ir]) -> Slots:
    remaining = iter(parts)
    return {slot: schema.rebuild(e, remaining) for slot, schema in schemas.items()}


def merge_branches(
    e: Emitter,
    condition: Ir,
    blocks: Sequence[Block],
    outcomes: Sequence[Slots],
    wanted: Iterable[Hashable],
    is_written: bool,
) -> Slots:
    """Ends the two blocks, and makes them an `scf.if` that gives the `wanted` slots.

    The report mentions only a branch that `is_written` in the source.
    """
    schemas: Schemas = {}
    for slot in wanted:
        found = [outcome[slot].schema(e) for outcome in outcomes if slot in outcome]
        if found:
            schemas[slot] = join(slot, found[0], found[-1])
    for block, outcome in zip(blocks, outcomes, strict=True):
        with e.inside(block):
            e.add("scf.yield", flatten(e, schemas, outcome))
    attributes = {} if is_written else IMPLICIT
    return rebuild(
        e, schemas, e.add("scf.if", [condition], types_of(e, schemas), attributes, blocks)
    )


def choose(
    e: Emitter,
    condition: Condition,
    if_true: Callable[[], Value],
    if_false: Callable[[], Value],
    is_written: bool = False,
) -> Value:
    """Evaluates one of two expressions."""
    if isinstance(condition, bool):
        return if_true() if condition else if_false()
    blocks = [e.new_block()[0], e.new_block()[0]]
    outcomes: list[Slots] = [{}, {}]
    for block, outcome, expression in zip(blocks, outcomes, (if_true, if_false), strict=True):
        with e.inside(block), suppress(DeadEnd):
            outcome[EXPRESSION] = expression()
    merged = merge_branches(e, condition, blocks, outcomes, [EXPRESSION], is_written)
    if not merged:
        raise DeadEnd
    return merged[EXPRESSION]


def select(e: Emitter, condition: Condition, if_true: Value, if_false: Value) -> Value:
    """One of two values that are both at hand, without a branch."""
    if isinstance(condition, bool):
        return if_true if condition else if_false
    schema = join(EXPRESSION, if_true.schema(e), if_false.schema(e))
    pairs = zip(schema.flatten(e, if_true), schema.flatten(e, if_false), strict=True)
    return schema.rebuild(e, iter([e.select(condition, *pair) for pair in pairs]))
