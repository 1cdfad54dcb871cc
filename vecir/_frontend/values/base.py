"""What all values can be asked to do, and how they pass through branches, loops and calls."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from ..._core import Type
from ..emitter import Condition, Emitter, Ir
from ..registry import ATTRIBUTES, METHODS, Implementation, call_with
from ..signals import Refusal

if TYPE_CHECKING:
    from .numbers import Number

Keywords: TypeAlias = "dict[str, Value]"

# How to make a Python object of some results (see `call_function` in csrc/python/function.h), and
# those results.
Boxed: TypeAlias = "tuple[Any, list[Ir]]"


class Value(ABC):
    """Whatever a kind of value does not override is refused."""

    is_container = False
    """Whether its methods and its items take values as they are, without `for_numpy`."""
    is_iterator = False
    """Whether its items are made one by one, by the only loop that ever runs over it."""

    @abstractmethod
    def describe(self) -> str:
        """For messages, such as "a tuple of 3"."""

    def schema(self, e: Emitter) -> Schema:
        """The narrowest schema that can carry this value to the block where `e` now adds ops."""
        raise Refusal(f"{self.describe()} must be used at once, where it is made")

    def bound_to_name(self, e: Emitter) -> Value:
        """What a variable holds after this is assigned to it."""
        return self

    def as_argument(self, e: Emitter) -> Value:
        """What another kernel gets for this."""
        return self.bound_to_name(e)

    def will_be_kept(self) -> None:  # noqa: B027 (most values have nothing to check)
        """Announces that what `as_argument` gave goes into a list, or is a kernel's result."""

    def for_numpy(self, e: Emitter) -> Value:
        """What NumPy's functions and arrays get for this: if it can be, a number or an array."""
        return self

    def boxed(self, e: Emitter) -> Boxed:
        raise Refusal(f"a kernel cannot return {self.describe()}")

    def python_type(self) -> type:
        raise Refusal(f"the type of {self.describe()} is not known in a kernel")

    def contains(self, e: Emitter, wanted: Value) -> Condition | None:
        """`wanted in self`, or None to use the general rule for tuples and arrays."""
        return None

    def number(self, e: Emitter) -> Number:
        raise Refusal(f"expected a number, not {self.describe()}")

    def truth(self, e: Emitter) -> Condition:
        return True

    def length(self, e: Emitter) -> Value:
        raise Refusal(f"{self.describe()} has no length")

    def item(self, e: Emitter, key: Value) -> Value:
        raise Refusal(f"{self.describe()} cannot be indexed")

    def place(self, e: Emitter, key: Value) -> Place:
        raise Refusal(f"cannot store into {self.describe()}; use an array")

    def items(self, e: Emitter) -> Counted | Sequence[Value]:
        """What a `for` loop runs over. A loop over a sequence is unrolled."""
        raise Refusal(
            f"cannot loop over {self.describe()}; use a range, an array, a list or a tuple"
        )

    def unpack(self, e: Emitter, count: int) -> Sequence[Value]:
        items = self.items(e)
        if isinstance(items, Counted):
            items = items.from_zero(e)
            message = f"expected {count} values to unpack, got {{}}"
            e.check(e.compare("eq", items.upper, count), ValueError, message, items.upper)
            return [items.item(e.index(position)) for position in range(count)]
        if len(items) != count:
            raise Refusal(f"cannot unpack {self.describe()} into {count} variables")
        return items

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        """For a function of the module `operator`. None leaves it to the other operand."""
        return None

    def operate_in_place(self, e: Emitter, operator: Any, other: Value) -> bool:
        """Whether this value has been changed, as by `+=`, and so needs no new one."""
        return False

    def attribute(self, e: Emitter, name: str) -> Value:
        for owner in type(self).__mro__:
            if (owner, name) in ATTRIBUTES:
                return ATTRIBUTES[owner, name](e, self)
            if (owner, name) in METHODS:
                return Method(self, name, METHODS[owner, name])
        own = (known for owner, known in ATTRIBUTES | METHODS if isinstance(self, owner))
        known = sorted(known for known in own if not known.startswith("__"))
        others = f"; it has {', '.join(known)}" if known else ""
        raise Refusal(f"{self.describe()} has no attribute '{name}' in a kernel{others}")

    def attribute_place(self, e: Emitter, name: str) -> Place:
        raise Refusal("a kernel can assign only to variables, array elements and their fields")

    def call(self, e: Emitter, name: str, args: Sequence[Value], keywords: Keywords) -> Value:
        """`name` is how the source spells the callee."""
        raise Refusal(f"'{name}' is {self.describe()}, which cannot be called")


@dataclass(frozen=True)
class Place:
    """The target of `x[key] = ...`, whose key has been evaluated."""

    read: Callable[[], Value]
    write: Callable[[Value], None]


@dataclass(frozen=True)
class Counted:
    """A counter from `lower` up to `upper`, and the item that each of its values stands for."""

    lower: Ir
    upper: Ir
    item: Callable[[Ir], Value]
    marks: dict[str, str] = field(default_factory=dict)
    is_plain: bool = False
    """Whether each item is the counter itself."""
    limit: Callable[[], Ir] | None = None
    """Reads `upper` anew, if the loop's body may change it. `lower` is then 0."""
    grid: tuple[Sequence[Ir], Callable[[Sequence[Ir]], Value]] | None = None
    """A shape that the counter goes through, and the item at a position in it. A `for` loop
    runs over that as a nest, which needs no division."""

    def from_zero(self, e: Emitter) -> Counted:
        count = steps_between(e, self.lower, self.upper, e.index(1))
        return replace(
            self,
            lower=e.index(0),
            upper=count,
            item=lambda t: self.item(e.op("arith.addi", self.lower, t)),
            is_plain=False,
            grid=None,
        )


def steps_between(e: Emitter, start: Ir, stop: Ir, step: Ir) -> Ir:
    """len(range(start, stop, step)), for a step that is not 0."""
    falls = e.compare("slt", step, 0)
    low, high = e.select(falls, stop, start), e.select(falls, start, stop)
    distance = e.op("arith.subi", e.op("arith.maxsi", high, low), low)
    stride = e.select(falls, e.op("arith.subi", e.index(0), step), step)
    return e.with_int("arith.minui", e.op("arith.ceildivui", distance, stride), 2**63 - 1)


@dataclass(frozen=True, eq=False)
class Method(Value):
    owner: Value
    name: str
    implementation: Implementation

    def describe(self) -> str:
        return f"the method '{self.name}'"

    def call(self, e: Emitter, name: str, args: Sequence[Value], keywords: Keywords) -> Value:
        if not self.owner.is_container:
            args, keywords = all_for_numpy(e, args, keywords)
        return call_with(e, self.name, self.implementation, [self.owner, *args], keywords)


def all_for_numpy(
    e: Emitter, args: Sequence[Value], keywords: Keywords
) -> tuple[list[Value], Keywords]:
    return [x.for_numpy(e) for x in args], {name: x.for_numpy(e) for name, x in keywords.items()}


class Schema(ABC):
    """A type together with its layout as a flat list of IR values, its parts.

    Values pass through branches, loops and calls as their parts. What a schema knows already, such
    as a constant, needs no part. Equal schemas compare equal.
    """

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def join(self, other: Schema) -> Schema | None:
        """A schema that can carry the values of both, if this class knows of any."""

    @abstractmethod
    def types(self, e: Emitter) -> list[Type]: ...

    @abstractmethod
    def flatten(self, e: Emitter, value: Any) -> list[Ir]:
        """`value` is None where nothing reads it, and any parts will do."""

    @abstractmethod
    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value: ...

    def loosened(self) -> Schema:
        """The first guess for a variable that a loop assigns: any value of the same type."""
        return self

    def widened(self, start: Schema, outcome: Schema) -> Schema | None:
        """The next guess, given the schema before the loop and that after an iteration."""
        return joined(self, outcome)

    def buffers(self) -> Iterator[Ir]:
        """The memrefs that the schema refers to directly, and so needs no parts for."""
        return iter(())

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        """This schema as another function sees it.

        That function can refer to no IR value of this one. `buffers` maps each memref to the value
        that stands for it there.
        """
        return self


def joined(a: Schema, b: Schema) -> Schema | None:
    return a if a == b else a.join(b) or b.join(a)
