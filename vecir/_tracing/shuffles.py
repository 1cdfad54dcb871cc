"""The shuffles of a function: where each lane of a result comes from. They touch no memory, and
are the same in every run, so they are read from the IR."""

from __future__ import annotations

import re
from typing import NamedTuple

import vecir._core as _core

from .._builder.graph import Op, root_of
from .._modules.quoting import quoted
from .._modules.spelling import shape_of

POISON = -1


class Shuffle(NamedTuple):
    op: str
    line: int
    operand_lanes: tuple[int, ...]
    sources: tuple[int, ...]
    """For each lane of the results, its position in the operands, one after the other."""
    is_poison: tuple[bool, ...]
    """For each lane of the operands."""

    def gives_poison(self, lane: int) -> bool:
        return self.sources[lane] == POISON or self.is_poison[self.sources[lane]]

    def summary(self) -> str:
        poison = sum(map(self.gives_poison, range(len(self.sources))))
        counts = f"{len(self.sources)} lanes" + f", {poison} poison" * bool(poison)
        return f"line {self.line}, {self.op}: {counts}"


def _lanes(type: str, axis: int) -> int:
    """A scalable size counts as it runs, with a vscale of 1."""
    return int((shape_of(type) or ["1"])[axis].strip("[]"))


def _shuffle(op: Op, earlier: dict[Op, Shuffle]) -> Shuffle:
    """A `vector.shuffle` picks along the first axis, and the interleavings along the last."""
    is_listed = "mask" in op.attributes
    lanes = tuple(_lanes(type, 0 if is_listed else -1) for type in op.operand_types)
    if is_listed:
        sources = [*map(int, re.findall(r"-?\d+", op.attributes["mask"].partition(":")[2]))]
    elif op.name == "vector.interleave":
        sources = [side * lanes[0] + lane for lane in range(lanes[0]) for side in (0, 1)]
    else:
        sources = [*range(0, lanes[0], 2), *range(1, lanes[0], 2)]

    is_poison: list[bool] = []
    for value, count in zip(op.operands, lanes, strict=True):
        if value.op in earlier and len(earlier[value.op].sources) == count:
            is_poison += map(earlier[value.op].gives_poison, range(count))
        else:
            is_poison += [value.op is not None and value.op.name.endswith(".poison")] * count
    return Shuffle(op.name, op.line, lanes, tuple(sources), tuple(is_poison))


def shuffles_in(module: _core.Module, function: str) -> list[Shuffle]:
    names = "vector.shuffle", "llvm.shufflevector", "vector.interleave", "vector.deinterleave"
    found: dict[Op, Shuffle] = {}
    for symbol in root_of(module).walk():
        if symbol.name.endswith(".func") and symbol.attributes["sym_name"] == quoted(function):
            for op in symbol.walk():
                if op.name in names:
                    found[op] = _shuffle(op, found)
    return list(found.values())
