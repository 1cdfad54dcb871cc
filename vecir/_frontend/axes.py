"""Calls whose `axis` shows only at run time."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.exceptions import AxisError

from .emitter import Emitter
from .registry import Implementation
from .signals import UnknownAxis
from .values.base import Keywords, Value
from .values.merging import choose
from .values.numbers import Literal, Number


def for_each_axis(
    e: Emitter,
    unknown: UnknownAxis,
    implementation: Implementation,
    args: Sequence[Value],
    keywords: Keywords,
) -> Value:
    """Makes the call in one branch for each axis."""
    axis, rank = unknown.axis, unknown.rank
    uses = sum(value is axis for value in (*args, *keywords.values()))
    if uses != 1 or not rank or not isinstance(axis, Number) or not axis.kind.is_integer:
        raise unknown
    given = axis.to_index(e)
    number = e.select(e.compare("slt", given, 0), e.with_int("arith.addi", given, rank), given)
    e.check(e.compare("ult", number, rank), AxisError, f"a {rank}-D array has no axis {{}}", given)

    def along(at: int) -> Value:
        named = {name: Literal(at) if value is axis else value for name, value in keywords.items()}
        return implementation(e, *(Literal(at) if x is axis else x for x in args), **named)

    def from_axis(at: int) -> Value:
        if at == rank - 1:
            return along(at)
        return choose(e, e.compare("eq", number, at), lambda: along(at), lambda: from_axis(at + 1))

    return from_axis(0)
