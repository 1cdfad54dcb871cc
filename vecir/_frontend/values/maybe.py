"""Variables that only some paths have assigned."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..._core import Type
from ..emitter import Condition, Emitter, Ir
from .base import Schema, Value, joined

DESCRIPTION = "a variable that may be unset"


@dataclass(frozen=True, eq=False)
class Maybe(Value):
    is_set: Condition
    value: Value | None
    """None if no path has assigned it."""

    def describe(self) -> str:
        return DESCRIPTION

    def schema(self, e: Emitter) -> Schema:
        return MaybeSchema(self.value.schema(e) if self.value else None)


UNSET = Maybe(False, None)


@dataclass(frozen=True)
class MaybeSchema(Schema):
    inner: Schema | None

    def describe(self) -> str:
        return self.inner.describe() if self.inner else DESCRIPTION

    def join(self, other: Schema) -> Schema | None:
        theirs = other.inner if isinstance(other, MaybeSchema) else other
        if self.inner is None or theirs is None:
            return MaybeSchema(self.inner or theirs)
        inner = joined(self.inner, theirs)
        return inner and MaybeSchema(inner)

    def types(self, e: Emitter) -> list[Type]:
        return [e.bool_type, *self.inner.types(e)] if self.inner else []

    def flatten(self, e: Emitter, value: Value | None) -> list[Ir]:
        maybe = value if isinstance(value, Maybe) else Maybe(True, value)
        return [e.bit(maybe.is_set), *self.inner.flatten(e, maybe.value)] if self.inner else []

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        return Maybe(next(parts), self.inner.rebuild(e, parts)) if self.inner else UNSET
