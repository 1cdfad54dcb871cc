"""Adds ops to the module that is being built."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .._calls.raised import name_of
from .._core import Block, Builder, Type, Value
from .._modules.quoting import quoted
from .effects import Effects, Plan
from .kinds import NOT_A_TIME, Kind
from .signals import Refusal

if TYPE_CHECKING:
    from .functions import Functions
    from .outer import Resolver

Ir: TypeAlias = Value
Condition: TypeAlias = "Ir | bool"
Sizes: TypeAlias = "Sequence[int | None]"

FAST_OPS = {"arith.addf", "arith.subf", "arith.mulf", "arith.divf"}
LONGEST_ROW = 512  # words of a record that is one value
IMPLICIT = {"vecir.implicit": "unit"}


class Nesting(IntEnum):
    """The loops that stand around an op."""

    NONE = 0
    PLAIN = 1
    MARKED = 2


def _spelled(sizes: Sizes) -> list[str]:
    return ["?" if size is None else str(size) for size in sizes]


class Emitter:
    functions: Functions
    outer: Resolver

    def __init__(self, builder: Builder, plan: Plan) -> None:
        self.builder = builder
        self.index_type, self.bool_type = map(self.builder.type, ("index", "i1"))
        self._types: dict[Kind, Type] = {}
        self._rows: dict[Type, list[Type]] = {}
        """The types of the words, for each vector type that stands for a row of them."""
        self._words: dict[Ir, Sequence[Ir]] = {}
        self._integers: dict[Ir, int] = {}
        self.expects_large_arrays = False
        self.warnings: dict[tuple[str, int, str], None] = {}
        self._shared: dict[tuple[object, ...], Ir] = {}
        self.broadcast_sizes: dict[Ir, frozenset[Ir]] = {}
        """For the size of a broadcast axis, the sizes that were checked to agree with it."""
        self.has_read_nesting = False
        """Whether the code so far depends on the loops around it, and so fits only such a place."""

        # Where ops go, and how they are made. `with_settings` changes these for a while.
        self.blocks: tuple[Block, ...] = (self.builder.top_block(),)
        """The function's open blocks, from the outside in."""
        self.location = ("", 0, 0)
        self.place: Hashable = None
        """Tells the expression at hand from all others in the source."""
        self.call_sites: frozenset[Hashable] = frozenset()
        """The places of the calls that have led here."""
        self.effects = Effects(plan)
        self.errors: list[type[BaseException]] = []
        """What the ops so far may raise."""
        self.boundscheck = True
        self.fastmath = False
        self.nesting = Nesting.NONE
        self.loop: object = None
        """The innermost loop of the source."""
        self.is_fusing = False
        """Whether this is inside the loop that computes an array expression."""
        self.is_on_arrays = False
        """Whether arithmetic is on the elements of arrays, which may be divided by zero."""
        self.array_name: str | None = None
        """What the report calls an array that is made now."""

    @contextmanager
    def with_settings(self, **settings: Any) -> Iterator[None]:
        state = vars(self)
        before = {name: state[name] for name in settings}
        state.update(settings)
        try:
            yield
        finally:
            state.update(before)

    def warn(self, message: str) -> None:
        self.warnings[self.location[0], self.location[1], message] = None

    def is_within(self, nesting: Nesting) -> bool:
        self.has_read_nesting = True
        return self.nesting >= nesting

    # Types.

    def type_of(self, kind: Kind | Type) -> Type:
        if isinstance(kind, Type):
            return kind
        if kind in self._types:
            return self._types[kind]
        if kind.word:
            type = self._row_type([self.type_of(kind.word)] * kind.count_of(kind.word))
        else:
            type = self.builder.type(f"{'f' if kind.is_float else 'i'}{kind.bits}")
        return self._types.setdefault(kind, type)

    def _row_type(self, words: list[Type]) -> Type:
        if len(words) > LONGEST_ROW:
            raise Refusal("this record is too large to copy whole; copy its fields one by one")
        type = self.builder.type(f"vector<{len(words)}x{words[0]}>")
        self._rows[type] = words
        return type

    def memref_type(
        self, kind: Kind, shape: Sizes, strides: Sizes | None = None, offset: int | None = 0
    ) -> Type:
        """None stands for a number that is known only at run time."""
        text = "x".join([*_spelled(shape), str(self.type_of(kind))])
        if strides is not None:
            text += f", strided<[{', '.join(_spelled(strides))}], offset: {_spelled([offset])[0]}>"
        return self.builder.type(f"memref<{text}>")

    # Ops.

    def add(
        self,
        name: str,
        operands: list[Ir] | list[list[Ir]],
        types: Sequence[Type] = (),
        attributes: dict[str, str] | None = None,
        bodies: Sequence[Block] = (),
    ) -> list[Ir]:
        block = self.blocks[-1]
        return self.builder.add_op(
            block, self.location, name, operands, list(types), attributes or {}, list(bodies)
        )

    def op(self, name: str, *operands: Ir, to: Kind | Type | None = None) -> Ir:
        """An op with one result, of type `to` if its operands do not imply one."""
        flags = (
            {"fastmath": "<reassoc,contract,arcp>"} if self.fastmath and name in FAST_OPS else None
        )
        return self.add(name, list(operands), [self.type_of(to)] if to else [], flags)[0]

    def shared(self, name: str, *operands: Ir) -> Ir:
        """As `op`, but the same value as last time, if that is still at hand."""
        result = self._shared.get((name, *operands))
        if result is None or not self.is_visible(result):
            result = self._shared[(name, *operands)] = self.op(name, *operands)
        return result

    def integer(self, value: int, like: Kind | Type) -> Ir:
        type = self.type_of(like)
        half = 1 << type.width - 1
        wrapped = (value + half) % (2 * half) - half
        [constant] = self.add("arith.constant", [], [], {"value": f"{wrapped} : {type}"})
        self._integers[constant] = wrapped
        return constant

    def known(self, integer: Ir) -> int | None:
        """The value of a constant that `self.integer` has made, or else None."""
        return self._integers.get(integer)

    def index(self, value: int) -> Ir:
        return self.integer(value, self.index_type)

    def bit(self, condition: Condition) -> Ir:
        return condition if isinstance(condition, Ir) else self.integer(condition, self.bool_type)

    def number(self, value: Any, like: Kind | Type) -> Ir:
        if isinstance(like, Kind) and like.word:
            parts = [value.real, value.imag] if like.is_complex else [0] * like.count_of(like.word)
            return self.row([self.number(part, like.word) for part in parts])
        if isinstance(like, Kind) and like.is_time:
            value = NOT_A_TIME if value != value else np.array(value).astype(np.int64)
        type = self.type_of(like)
        if not type.is_float:
            return self.integer(int(value), type)
        with np.errstate(all="ignore"):
            bits = int(np.array(value, f"f{type.width // 8}").view(f"u{type.width // 8}"))
        return self.add("arith.constant", [], [], {"value": f"{bits:#x} : {type}"})[0]

    def with_int(self, name: str, left: Ir, right: int) -> Ir:
        return self.op(name, left, self.integer(right, left.type))

    def compare(self, predicate: str, left: Ir, right: Ir | int) -> Ir:
        type = left.type
        operands = [left, self.number(right, type) if isinstance(right, int) else right]
        name = "arith.cmpf" if type.is_float else "arith.cmpi"
        return self.add(name, operands, [], {"predicate": predicate})[0]

    def usually(self, name: str, *operands: Ir, **attributes: str) -> Ir:
        """A condition that a loop around it may test once, and take its fallback if it fails."""
        return self.add(name, list(operands), [], {**attributes, "vecir.usual": "unit"})[0]

    def select(self, condition: Ir, if_true: Ir, if_false: Ir) -> Ir:
        if if_true.type in self._rows:
            pairs = zip(self.words(if_true), self.words(if_false), strict=True)
            return self.row([self.select(condition, *pair) for pair in pairs])
        return self.op("arith.select", condition, if_true, if_false)

    def invert(self, bits: Ir) -> Ir:
        return self.with_int("arith.xori", bits, -1)

    def negate(self, condition: Condition) -> Condition:
        return self.invert(condition) if isinstance(condition, Ir) else not condition

    def all_of(self, conditions: Sequence[Ir]) -> Ir:
        result = self.bit(True)
        for condition in conditions:
            result = self.op("arith.andi", result, condition)
        return result

    def may_raise(self, error: type[BaseException], unless: Ir | None = None) -> None:
        self.errors.append(error)
        if self.effects.unchecked and not self.is_fusing:
            self.effects.may_raise(self, error, unless)

    def check(
        self,
        condition: Condition,
        error: type[BaseException],
        message: str,
        *values: Ir,
        is_verbatim: bool = False,
    ) -> None:
        """Raise `error` unless `condition` holds. Each {} in `message` takes one of `values`."""
        condition = self.bit(condition)
        self.may_raise(error, condition)
        attributes = {"error": quoted(name_of(error)), "message": quoted(message)}
        if is_verbatim:
            attributes["verbatim"] = "unit"
        self.add("vecir.check", [condition, *values], [], attributes)

    # Rows of words. They pass through branches, loops and calls word by word, so the vectors fold
    # away, and the loop optimizer sees only scalars.

    def row(self, words: Sequence[Ir]) -> Ir:
        type = self._row_type([word.type for word in words])
        row = self.op("vector.from_elements", *words, to=type)
        self._words[row] = words
        return row

    def words(self, value: Ir) -> Sequence[Ir]:
        """A scalar is its own only word."""
        if value.type not in self._rows:
            return [value]
        return self._words.get(value) or self.add("vector.to_elements", [value])

    def word_types(self, type: Type) -> list[Type]:
        return self._rows.get(type, [type])

    def from_words(self, type: Type, words: Iterator[Ir]) -> Ir:
        rows = self._rows
        return self.row([next(words) for _ in rows[type]]) if type in rows else next(words)

    def _spread(self, values: Sequence[Ir]) -> list[Ir]:
        return [word for value in values for word in self.words(value)]

    def _regrouped(self, types: Sequence[Type], words: Sequence[Ir]) -> list[Ir]:
        remaining = iter(words)
        return [self.from_words(type, remaining) for type in types]

    def _spread_types(self, types: Sequence[Type]) -> list[Type]:
        return [word for type in types for word in self.word_types(type)]

    # Regions.

    def new_block(self, types: Sequence[Type] = ()) -> tuple[Block, list[Ir]]:
        return self.builder.new_block(list(types))

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.blocks = self.blocks, (*self.blocks, block)
        try:
            yield
        finally:
            self.blocks = outer
            self.effects.check_early(x for x in self.effects.unchecked if x.block == block)

    @contextmanager
    def trial(self) -> Iterator[list[type[BaseException]]]:
        """The ops that are made meanwhile are thrown away. Gives what they may raise."""
        with self.inside(self.new_block()[0]), self.with_settings(errors=[], is_fusing=True):
            yield self.errors

    def is_visible(self, value: Ir) -> bool:
        """Whether the next op may use it."""
        return value.block in self.blocks

    def region(
        self, types: Sequence[Type], body: Callable[..., list[Ir]], end: str = "scf.yield"
    ) -> Block:
        """A block that ends with what `body` makes of its arguments."""
        block, args = self.new_block(self._spread_types(types))
        with self.inside(block):
            self.add(end, self._spread(body(*self._regrouped(types, args))))
        return block

    def implicit_if(
        self,
        condition: Ir,
        then: Callable[[], list[Ir]],
        otherwise: Callable[[], list[Ir]],
        like: Sequence[Ir] = (),
    ) -> list[Ir]:
        """A branch that the source does not have. Its results have the types of `like`."""
        regions = [self.region([], then), self.region([], otherwise)]
        types = [value.type for value in like]
        results = self.add("scf.if", [condition], self._spread_types(types), IMPLICIT, regions)
        return self._regrouped(types, results)

    def counted_loop(
        self,
        count: Ir,
        inits: list[Ir],
        body: Callable[..., list[Ir]],
        marks: dict[str, str] | None = None,
        start: Ir | None = None,
    ) -> list[Ir]:
        """`body` takes the counter and the carried values, and returns their next ones."""
        types = [init.type for init in inits]
        block = self.region([self.index_type, *types], body)
        operands = [start or self.index(0), count, self.index(1), *self._spread(inits)]
        results = self.add("scf.for", operands, [], self.loop_marks(marks or {}), [block])
        return self._regrouped(types, results)

    def while_loop(
        self, inits: list[Ir], test: Callable[..., Ir], body: Callable[..., list[Ir]]
    ) -> list[Ir]:
        types = [init.type for init in inits]
        before = self.region(types, lambda *state: [test(*state), *state], "scf.condition")
        regions = [before, self.region(types, body)]
        results = self.add("scf.while", self._spread(inits), self._spread_types(types), {}, regions)
        return self._regrouped(types, results)

    def loop_marks(self, marks: dict[str, str]) -> dict[str, str]:
        return {**marks, "vecir.large": "unit"} if self.expects_large_arrays else marks
