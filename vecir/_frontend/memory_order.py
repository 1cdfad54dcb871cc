"""Views of one shape, rearranged at run time so that their last axis is as long and as dense as
their strides allow. Elements that stood at the same place in the views still do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from .arrays import DYNAMIC, as_memref, memref_type
from .emitter import Emitter
from .values import Array, Ir, Span

Axis = list[Ir]  # its size, and then its stride in each view


def is_dense_along(array: Array, end: int) -> bool:
    """Whether its first axis (0) or its last (-1) is known to have stride 1."""
    axis, layout = array.axes[end], re.search(r"strided<\[(.*?)\]", array.buffer.type())
    has_unit_stride = layout[1].split(", ")[end] == "1" if layout else end == -1
    return has_unit_stride and isinstance(axis, Span) and axis.step is None


class MemoryOrder:
    """The first view decides the order."""

    def __init__(self, e: Emitter, views: Sequence[Array]) -> None:
        self._e, self._views, rank = e, views, len(views[0].spans)
        parts = [
            e.add("memref.extract_strided_metadata", [as_memref(e, view, any_layout=True)])
            for view in views
        ]
        self._bases, self._offsets = [part[0] for part in parts], [part[1] for part in parts]
        axes = [
            [span.size, *(part[2 + rank + axis] for part in parts)]
            for axis, span in enumerate(views[0].spans)
        ]
        end = next((end for end in (-1, 0) if is_dense_along(views[0], end)), None)
        self.are_dense = [end is not None and is_dense_along(view, end) for view in views]
        innermost = [] if end is None else [axes.pop(end)]
        for axis in axes:
            self._make_rising(axis)
        self._sort(axes)
        self._axes = axes + innermost
        self._merge_into_last()

    def _make_rising(self, axis: Axis) -> None:
        e = self._e
        falls, last = e.compare("slt", axis[1], 0), e.with_int("arith.subi", axis[0], 1)
        for view, stride in enumerate(axis[1:]):
            far_end = e.op("arith.addi", self._offsets[view], e.op("arith.muli", last, stride))
            self._offsets[view] = e.select(falls, far_end, self._offsets[view])
            axis[1 + view] = e.select(falls, e.op("arith.subi", e.index(0), stride), stride)

    def _sort(self, axes: list[Axis]) -> None:
        e = self._e
        for count in range(len(axes), 1, -1):
            for outer, inner in pairwise(axes[:count]):
                swaps = e.compare("slt", outer[1], inner[1])
                pairs = list(zip(outer, inner, strict=True))
                outer[:] = [e.select(swaps, y, x) for x, y in pairs]
                inner[:] = [e.select(swaps, x, y) for x, y in pairs]

    def _merge_into_last(self) -> None:
        """An axis that continues the last one in every view lengthens it, and gets size 1."""
        e, last = self._e, self._axes[-1]
        for axis in reversed(self._axes[:-1]):
            continues = e.integer(1, "i1")
            for outer, inner in zip(axis[1:], last[1:], strict=True):
                is_next = e.compare("eq", outer, e.op("arith.muli", inner, last[0]))
                continues = e.op("arith.andi", continues, is_next)
            last[0] = e.select(continues, e.op("arith.muli", last[0], axis[0]), last[0])
            axis[0] = e.select(continues, e.index(1), axis[0])

    def turn_out_dense(self) -> Ir:
        """Whether the last axis has stride 1 in every view."""
        e = self._e
        are_dense = e.integer(1, "i1")
        for stride in self._axes[-1][1:]:
            are_dense = e.op("arith.andi", are_dense, e.compare("eq", stride, 1))
        return are_dense

    def views(self, all_dense: bool = False) -> list[Array]:
        return [self._view(n, all_dense or known) for n, known in enumerate(self.are_dense)]

    def _view(self, number: int, is_dense: bool) -> Array:
        view, rank = self._views[number], len(self._axes)
        sizes = [axis[0] for axis in self._axes]
        strides = [axis[1 + number] for axis in self._axes][: rank - is_dense]
        statics = {
            "static_offsets": str([DYNAMIC]),
            "static_sizes": str([DYNAMIC] * rank),
            "static_strides": str([DYNAMIC] * len(strides) + [1] * is_dense),
        }
        type = memref_type(view.kind, rank, ["?"] * len(strides) + ["1"] * is_dense, "?")
        operands = [[self._bases[number]], [self._offsets[number]], sizes, strides]
        buffer = self._e.add("memref.reinterpret_cast", operands, [type], statics)[0]
        return replace(view, buffer=buffer, axes=tuple(map(Span, sizes)))
