"""Where branches or iterations meet, the values of each variable take one form."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from ..._core import Block, Type
from ..emitter import IMPLICIT, Condition, Emitter, Ir
from ..signals import DeadEnd, Refusal
from .base import Form, Value, joined

# The key is a variable's name, or an object whose `str` describes the slot. A path may leave out a
# slot that nothing reads after it.
Slots: TypeAlias = "dict[Any, Value]"
Forms: TypeAlias = "dict[Any, Form]"


class Subject:
    """The key of a slot that is no variable."""

    def __init__(self, description: str) -> None:
        self._description = description

    def __str__(self) -> str:
        return self._description


EXPRESSION = Subject("this expression")


def mismatch(slot: Hashable, a: Form, b: Form) -> Refusal:
    subject = f"'{slot}'" if isinstance(slot, str) else slot
    return Refusal(
        f"{subject} is {a.describe()} on one path and {b.describe()} on another; "
        "give it one type on both"
    )


def join(slot: Hashable, a: Form, b: Form) -> Form:
    form = joined(a, b)
    if form is None:
        raise mismatch(slot, a, b)
    return form


def types_of(e: Emitter, forms: Forms) -> list[Type]:
    return [type for form in forms.values() for type in form.types(e)]


def flatten(e: Emitter, forms: Forms, slots: Slots) -> list[Ir]:
    return [part for slot, form in forms.items() for part in form.flatten(e, slots.get(slot))]


def rebuild(e: Emitter, forms: Forms, parts: Iterable[Ir]) -> Slots:
    remaining = iter(parts)
    return {slot: form.rebuild(e, remaining) for slot, form in forms.items()}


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
    forms: Forms = {}
    for slot in wanted:
        found = [outcome[slot].form(e) for outcome in outcomes if slot in outcome]
        if found:
            forms[slot] = join(slot, found[0], found[-1])
    for block, outcome in zip(blocks, outcomes, strict=True):
        with e.inside(block):
            e.add("scf.yield", flatten(e, forms, outcome))
    marks = {} if is_written else IMPLICIT
    return rebuild(e, forms, e.add("scf.if", [condition], types_of(e, forms), marks, blocks))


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
    form = join(EXPRESSION, if_true.form(e), if_false.form(e))
    pairs = zip(form.flatten(e, if_true), form.flatten(e, if_false), strict=True)
    return form.rebuild(e, iter([e.select(condition, *pair) for pair in pairs]))
