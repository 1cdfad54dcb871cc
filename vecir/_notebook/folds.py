"""Which lines of IR are folded away at first, so that a view opens on what matters."""

from __future__ import annotations

import re

from .._builder.graph import Op, root_of
from .._core import parse
from .._inspection.main_loops import main_loops

CONSTANT = re.compile(r" *%\S+ = (arith|llvm\.mlir)\.constant")


def constants(lines: list[str]) -> list[str]:
    return ["constants" if CONSTANT.match(line) else "" for line in lines]


def _region_end(lines: list[str], start: int) -> int:
    """The position of the line that closes the region which opens on the line `start`."""
    closing = lines[start][: len(lines[start]) - len(lines[start].lstrip())] + "}"
    return next(at for at in range(start + 1, len(lines)) if lines[at].startswith(closing))


def _op_end(lines: list[str], op: Op) -> int:
    end = op.line - 1
    for _ in op.regions:
        end = _region_end(lines, end)
    return end


def all_but_main_loops(lines: list[str]) -> list[str]:
    """For the lines of a whole module of vector IR, as the printer writes it."""
    loops = main_loops(root_of(parse("\n".join(lines).encode(), "")))
    if not loops:
        return constants(lines)
    folds = ["lines outside the main loop" + "s" * (len(loops) > 1)] * len(lines)
    for loop in loops:
        start, end = loop.line - 1, _op_end(lines, loop) + 1
        folds[start:end] = [""] * (end - start)
        for op in loop.walk():
            if op.name == "scf.if" and "vecir.cold" in op.attributes:
                end = _region_end(lines, op.line - 1)
                folds[op.line : end] = ["lines that rarely run"] * (end - op.line)
    return folds
