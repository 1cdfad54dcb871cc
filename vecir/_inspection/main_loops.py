"""Which loops of the optimized IR do the work, as opposed to the ones around and beside them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._builder.graph import Op, Region

LOOPS = "scf.for", "scf.while"


def _is_substitute(op: Op) -> bool:
    """Whether it is a loop that runs only the iterations that a faster one has left."""
    return bool({"vecir.fallback", "vecir.remainder"} & op.attributes.keys())


def _usual_regions(op: Op) -> tuple[Region, ...]:
    """Without a branch that is rarely taken, which is the first of an op with `vecir.cold`."""
    regions = op.regions
    if not regions or _is_substitute(op):
        return ()
    return regions[1:] if "vecir.cold" in op.attributes else regions


def usual_ops(root: Op) -> Iterator[Op]:
    """Those inside `root` that run on ordinary data."""
    for region in _usual_regions(root):
        for op in region:
            yield op
            yield from usual_ops(op)


def main_loops(root: Op) -> list[Op]:
    """The innermost loops among the usual ops. One over a vector's lanes or bits does not count."""
    inner = [loop for region in _usual_regions(root) for op in region for loop in main_loops(op)]
    if inner or root.name not in LOOPS:
        return inner
    # A loop that only polls, or resumes, may stand around a substitute.
    loops = [root, *(op for op in root.regions[0] if op.name in LOOPS)]
    is_minor = "vecir.brief" in root.attributes or any(map(_is_substitute, loops))
    return [] if is_minor else [root]
