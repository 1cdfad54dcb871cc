"""Adds ops to the function that is being built."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from .. import _core
from .._core import Block
from .._quoting import quoted
from .values import Ir, Kind

FAST_OPS = {"arith.addf", "arith.subf", "arith.mulf", "arith.divf"}


class Emitter:
    def __init__(self) -> None:
        self.builder = _core.Builder()
        self.entry, _ = self.builder.new_block([])
        self.block = self.entry
        self.location = ("", 0, 0)
        self.boundscheck = True
        self.fastmath = False
        self.in_lanes = False
        self.in_marked_loop = False
        self.in_loop = False
        self.expects_large_arrays = False
        self.allocations = 0
        self.array_name: str | None = None

    def add(
        self,
        name: str,
        operands: list[Ir] | list[list[Ir]],
        types: Sequence[str] = (),
        attributes: dict[str, str] | None = None,
        bodies: Sequence[Block] = (),
    ) -> list[Ir]:
        return self.builder.add_op(
            self.block, self.location, name, operands, list(types), attributes or {}, list(bodies)
        )

    def op(self, name: str, *operands: Ir, to: str = "") -> Ir:
        """An op with one result, of type `to` if its operands do not imply one."""
        flags = (
            {"fastmath": "<reassoc,contract,arcp>"} if self.fastmath and name in FAST_OPS else None
        )
        return self.add(name, list(operands), [to] if to else [], flags)[0]

    def integer(self, value: int, type: str) -> Ir:
        bits = 64 if type == "index" else int(type[1:])
        wrapped = (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)
        return self.add("arith.constant", [], [], {"value": f"{wrapped} : {type}"})[0]

    def index(self, value: int) -> Ir:
        return self.integer(value, "index")

    def number(self, value: float, kind: Kind) -> Ir:
        if not kind.is_float:
            return self.integer(int(value), kind.ir)
        with np.errstate(all="ignore"):
            bits = int(np.array(value, kind.dtype).view(f"u{kind.dtype.itemsize}"))
        return self.add("arith.constant", [], [], {"value": f"{bits:#x} : {kind.ir}"})[0]

    def with_int(self, name: str, left: Ir, right: int) -> Ir:
        return self.op(name, left, self.integer(right, str(left.type)))

    def compare(self, predicate: str, left: Ir, right: Ir | int) -> Ir:
        type = str(left.type)
        if isinstance(right, int):
            right = (
                self.number(right, Kind(np.dtype(f"float{type[1:]}")))
                if type[0] == "f"
                else self.integer(right, type)
            )
        return self.add(
            "arith.cmpf" if type[0] == "f" else "arith.cmpi",
            [left, right],
            [],
            {"predicate": predicate},
        )[0]

    def usually(self, name: str, *operands: Ir, **attributes: str) -> Ir:
        """A condition that a loop around it may test once, and take its fallback if it fails."""
        return self.add(name, list(operands), [], {**attributes, "vecir.usual": "unit"})[0]

    def select(self, condition: Ir, if_true: Ir, if_false: Ir) -> Ir:
        return self.op("arith.select", condition, if_true, if_false)

    def invert(self, bits: Ir) -> Ir:
        return self.with_int("arith.xori", bits, -1)

    def check(self, condition: Ir, error: type[BaseException], message: str, *values: Ir) -> None:
        """Raise `error` unless `condition` holds. Each {} in `message` takes one of `values`."""
        attributes = {"error": quoted(error.__name__), "message": quoted(message)}
        self.add("vecir.check", [condition, *values], [], attributes)

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.block = self.block, block
        try:
            yield
        finally:
            self.block = outer

    @contextmanager
    def naming_arrays(self, name: str | None) -> Iterator[None]:
        """The report calls the arrays that are made meanwhile by this name."""
        outer, self.array_name = self.array_name, name
        try:
            yield
        finally:
            self.array_name = outer

    def new_block(self, types: Sequence[str] = ()) -> tuple[Block, list[Ir]]:
        return self.builder.new_block(list(types))

    def region(
        self, types: Sequence[str], body: Callable[..., list[Ir]], end: str = "scf.yield"
    ) -> Block:
        """A block that ends with what `body` makes of its arguments."""
        block, args = self.new_block(types)
        with self.inside(block):
            self.add(end, body(*args))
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
        types = [str(value.type) for value in like]
        return self.add("scf.if", [condition], types, {"vecir.implicit": "unit"}, regions)

    def counted_loop(
        self,
        count: Ir,
        inits: list[Ir],
        body: Callable[..., list[Ir]],
        marks: dict[str, str] | None = None,
    ) -> list[Ir]:
        """`body` takes the counter and the carried values, and returns their next ones."""
        block = self.region(["index", *(str(init.type) for init in inits)], body)
        bounds = [self.index(0), count, self.index(1)]
        return self.add("scf.for", [*bounds, *inits], [], self.loop_marks(marks or {}), [block])

    def while_loop(
        self, inits: list[Ir], test: Callable[..., Ir], body: Callable[..., list[Ir]]
    ) -> list[Ir]:
        types = [str(init.type) for init in inits]
        before = self.region(types, lambda *state: [test(*state), *state], "scf.condition")
        return self.add("scf.while", inits, types, {}, [before, self.region(types, body)])

    def loop_marks(self, marks: dict[str, str]) -> dict[str, str]:
        return {**marks, "vecir.large": "unit"} if self.expects_large_arrays else marks
