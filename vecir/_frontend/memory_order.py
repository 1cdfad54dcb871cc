"""Views of one shape, rearranged at run time so that their last axis is as long and as dense as
their strides allow. Elements that stood at the same place in the views still do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .arrays import DYNAMIC, as_memref, memref_type
from .emitter import Emitter
from .values import Array, Ir, Span


@dataclass
class _Axis:
    size: Ir
    strides: list[Ir]  # in each view


def is_dense_along(array: Array, end: int) -> bool:
    """Whether its first axis (0) or its last (-1) is known to have stride 1."""
    axis, layout = array.axes[end], re.search(r"strided<\[(.*?)\]", str(array.buffer.type))
    has_unit_stride = layout[1].split(", ")[end] == "1" if layout else end == -1
    return has_unit_stride and isinstance(axis, Span) and axis.step is None


class MemoryOrder:
    """The first view decides the order."""

    def __init__(self, e: Emitter, views: Sequence[Array]) -> None:
        self._e, self._views, rank = e, views, len(views[0].spans)
        # Each is the base, the offset, the sizes and the strides.
        layouts = [
            e.add("memref.extract_strided_metadata", [as_memref(e, view, any_layout=True)])
            for view in views
        ]
        self._bases = [layout[0] for layout in layouts]
        self._offsets = [layout[1] for layout in layouts]
        axes = [
            _Axis(span.size, [layout[-rank:][axis] for layout in layouts])
            for axis, span in enumerate(views[0].spans)
        ]
        # An axis that is known to be dense stays innermost, so that the compiler knows it too.
        end = next((end for end in (-1, 0) if is_dense_along(views[0], end)), None)
        self.are_dense = [end is not None and is_dense_along(view, end) for view in views]
        innermost = [] if end is None else [axes.pop(end)]
        for axis in axes:
            self._make_rising(axis)
        self._sort(axes)
        self._axes = axes + innermost
        self._merge_into_last()

    def _make_rising(self, axis: _Axis) -> None:
        e = self._e
        falls, last = e.compare("slt", axis.strides[0], 0), e.with_int("arith.subi", axis.size, 1)
        for view, stride in enumerate(axis.strides):
            far_end = e.op("arith.addi", self._offsets[view], e.op("arith.muli", last, stride))
            self._offsets[view] = e.select(falls, far_end, self._offsets[view])
            axis.strides[view] = e.select(falls, e.op("arith.subi", e.index(0), stride), stride)

    def _select(self, condition: Ir, x: _Axis, y: _Axis) -> _Axis:
        pairs = zip(x.strides, y.strides, strict=True)
        strides = [self._e.select(condition, *pair) for pair in pairs]
        return _Axis(self._e.select(condition, x.size, y.size), strides)

    def _sort(self, axes: list[_Axis]) -> None:
        """A bubble sort, which needs no branch. The widest stride comes first."""
        for end in range(len(axes) - 1, 0, -1):
            for at in range(end):
                x, y = axes[at : at + 2]
                swaps = self._e.compare("slt", x.strides[0], y.strides[0])
                axes[at : at + 2] = self._select(swaps, y, x), self._select(swaps, x, y)

    def _merge_into_last(self) -> None:
        """An axis that continues the last one in every view lengthens it, and gets size 1."""
        e, last = self._e, self._axes[-1]
        for axis in reversed(self._axes[:-1]):
            continues = e.integer(1, "i1")
            for outer, inner in zip(axis.strides, last.strides, strict=True):
                is_next = e.compare("eq", outer, e.op("arith.muli", inner, last.size))
                continues = e.op("arith.andi", continues, is_next)
            last.size = e.select(continues, e.op("arith.muli", last.size, axis.size), last.size)
            axis.size = e.select(continues, e.index(1), axis.size)

    def turn_out_dense(self) -> Ir:
        """Whether the last axis has stride 1 in every view."""
        e = self._e
        are_dense = e.integer(1, "i1")
        for stride in self._axes[-1].strides:
            are_dense = e.op("arith.andi", are_dense, e.compare("eq", stride, 1))
        return are_dense

    def views(self, all_dense: bool = False) -> list[Array]:
        return [self._view(n, all_dense or known) for n, known in enumerate(self.are_dense)]

    def _view(self, number: int, is_dense: bool) -> Array:
        view, rank = self._views[number], len(self._axes)
        sizes = [axis.size for axis in self._axes]
        strides = [axis.strides[number] for axis in self._axes][: rank - is_dense]
        statics = {
            "static_offsets": str([DYNAMIC]),
            "static_sizes": str([DYNAMIC] * rank),
            "static_strides": str([DYNAMIC] * len(strides) + [1] * is_dense),
        }
        type = memref_type(view.kind, rank, ["?"] * len(strides) + ["1"] * is_dense, "?")
        operands = [[self._bases[number]], [self._offsets[number]], sizes, strides]
        buffer = self._e.add("memref.reinterpret_cast", operands, [type], statics)[0]
        return replace(view, buffer=buffer, axes=tuple(map(Span, sizes)))
