"""Slices, and indices that are wrapped and checked."""

from __future__ import annotations

from dataclasses import dataclass

from ..emitter import Emitter, Ir
from ..signals import Refusal
from .base import Schema, Value, steps_between
from .constants import NONE, is_none
from .mixed import Mixed, index_by_case
from .numbers import Literal, Number, known_int


def checked_index(e: Emitter, index: Value, size: Ir, axis: int, takes_bool: bool = False) -> Ir:
    number = index.number(e)
    if isinstance(number, Mixed):
        if not number.is_exact or not all(c.kind.is_integer for c in number.carrier.cases):
            return index_by_case(e, lambda x: checked_index(e, x, size, axis, takes_bool), number)
        number = number.common
    kind = number.kind
    if not kind.is_integral or (kind.is_bool and not takes_bool):
        raise Refusal(
            f"an index must be an integer or a slice, not {kind}; convert it with int()", IndexError
        )
    is_index = kind.is_bool or (isinstance(number, Literal) and kind.weak)
    flags = ["wrap" if kind.is_signed else "unsigned", *["check"] * e.boundscheck]
    e.may_raise(IndexError)
    return e.add(
        "vecir.index",
        [number.to_index(e) if is_index else number.convert(e, kind), size],
        [e.index_type],
        {"axis": str(axis), **dict.fromkeys(flags, "unit")},
    )[0]


def to_index(e: Emitter, value: Value) -> Ir:
    number: Number = value.number(e)
    return number.to_index(e)


@dataclass(frozen=True, eq=False)
class Slice(Value):
    start: Value = NONE
    stop: Value = NONE
    step: Value = NONE

    def describe(self) -> str:
        return "a slice"

    def python_type(self) -> type:
        return slice

    def schema(self, e: Emitter) -> Schema:
        from .tuples import SliceSchema

        return SliceSchema(tuple(bound.schema(e) for bound in self.values))

    def attribute(self, e: Emitter, name: str) -> Value:
        return vars(self).get(name) or super().attribute(e, name)

    @property
    def values(self) -> tuple[Value, ...]:
        return self.start, self.stop, self.step

    @property
    def is_whole(self) -> bool:
        return all(map(is_none, self.values))

    def known(self) -> slice:
        bounds = self.values
        are_known = all(is_none(bound) or known_int(bound) is not None for bound in bounds)
        if not are_known or known_int(self.step) == 0:
            raise Refusal("a tuple's slice needs constant integer bounds")
        return slice(*map(known_int, bounds))

    def within(self, e: Emitter, size: Ir) -> tuple[Ir, Ir, Ir | None]:
        """Its first position, its length and its step, or None for a step of 1."""
        is_dense = is_none(self.step) or known_int(self.step) == 1
        step = e.index(1) if is_dense else to_index(e, self.step)
        if not e.known(step):
            e.check(e.compare("ne", step, 0), ValueError, "slice step cannot be zero")
        falls = e.compare("slt", step, 0)
        lowest = e.select(falls, e.index(-1), e.index(0))
        highest = e.op("arith.addi", size, lowest)

        def bound(given: Value, default: Ir) -> Ir:
            if is_none(given):
                return default
            at = to_index(e, given)
            at = e.select(e.compare("slt", at, 0), e.op("arith.addi", at, size), at)
            return e.op("arith.minsi", e.op("arith.maxsi", at, lowest), highest)

        start = bound(self.start, e.select(falls, highest, lowest))
        stop = bound(self.stop, e.select(falls, lowest, highest))
        if is_dense:
            return start, e.op("arith.subi", e.op("arith.maxsi", stop, start), start), None
        return start, steps_between(e, start, stop, step), step
