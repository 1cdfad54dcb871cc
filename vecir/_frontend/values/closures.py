"""Inner functions and lambdas. A call translates the body in its place."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from ..._core import Type
from ..emitter import Emitter, Ir
from ..signals import Refusal
from .base import Keywords, Schema, Value, joined
from .tuples import Tuple

if TYPE_CHECKING:
    from ..syntax.tree import Tree


class Scope(Protocol):
    def lookup(self, name: str) -> Value | None:
        """None for a name that is no variable of this function, or of one around it."""

    def is_rebound(self, name: str) -> bool:
        """Whether that variable may be assigned more than once."""


@dataclass(frozen=True, eq=False)
class Closure(Value):
    tree: Tree
    scope: Scope | None
    """The enclosing function's scope. As in Python, it is read when the closure is called."""
    names: tuple[str, ...]
    held: Tuple
    """The values of `names`: parameter defaults and, if there is no scope, captured variables."""
    rebound: frozenset[str] = frozenset()
    """The variables that it holds, and that the function around it may assign again."""

    def describe(self) -> str:
        return f"the inner function {self.tree.root.name}"

    def lookup(self, name: str) -> Value | None:
        if name in self.names:
            return self.held.values[self.names.index(name)]
        return self.scope.lookup(name) if self.scope else None

    def is_rebound(self, name: str) -> bool:
        if name in self.names or not self.scope:
            return name in self.rebound
        return self.scope.is_rebound(name)

    def as_argument(self, e: Emitter) -> Value:
        """Nothing can assign its variables while the callee runs, so it takes them along."""
        wanted = sorted({*self.names, *self.tree.free_names})
        found = {name: x.as_argument(e) for name in wanted if (x := self.lookup(name))}
        rebound = frozenset(filter(self.is_rebound, found))
        return Closure(self.tree, None, tuple(found), Tuple(tuple(found.values())), rebound)

    def will_be_kept(self) -> None:
        if self.rebound:
            name = min(self.rebound)
            raise Refusal(
                f"{self.describe()} cannot be kept, since '{name}' may change before it is "
                f"called; give it a parameter {name}={name}"
            )
        self.held.will_be_kept()

    def schema(self, e: Emitter) -> Schema:
        return ClosureSchema(self.tree, self.scope, self.names, self.held.schema(e), self.rebound)

    def call(self, e: Emitter, name: str, args: Sequence[Value], keywords: Keywords) -> Value:
        return e.functions.expand(self, args, keywords)


@dataclass(frozen=True)
class ClosureSchema(Schema):
    tree: Tree
    scope: Scope | None
    names: tuple[str, ...]
    held: Schema
    rebound: frozenset[str]

    def describe(self) -> str:
        return f"the inner function {self.tree.root.name}"

    def join(self, other: Schema) -> Schema | None:
        if not isinstance(other, ClosureSchema) or replace(other, held=self.held) != self:
            return None
        held = joined(self.held, other.held)
        return held and replace(self, held=held)

    def buffers(self) -> Iterator[Ir]:
        return self.held.buffers()

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        if self.scope:
            raise Refusal(f"{self.describe()} cannot outlive the kernel that defines it")
        return replace(self, held=self.held.across_call(buffers, keeps_constants))

    def types(self, e: Emitter) -> list[Type]:
        return self.held.types(e)

    def flatten(self, e: Emitter, value: Closure | None) -> list[Ir]:
        return self.held.flatten(e, value and value.held)

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        held = self.held.rebuild(e, parts)
        assert isinstance(held, Tuple)
        return Closure(self.tree, self.scope, self.names, held, self.rebound)
