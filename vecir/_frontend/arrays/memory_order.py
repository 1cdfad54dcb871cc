"""Views of one shape, rearranged at run time so that their last axis is as long and as dense as
their strides allow. Elements that stood at the same place in the views still do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..emitter import Emitter, Ir
from .views import Array, Layout, Memory, view_of


@dataclass
class _Axis:
    size: Ir
    strides: list[Ir]  # in each view


def is_dense_along(array: Array, number: int) -> bool:
    """Whether that axis is known to have stride 1."""
    axis = array.axes[number]
    if axis.along is None or axis.step is not None:
        return False
    strides = array.source.memref.type.strides if isinstance(array.source, Memory) else None
    return strides[axis.along] == 1 if strides else axis.along == len(array.starts) - 1


class MemoryOrder:
    """The first view decides the order."""

    def __init__(self, e: Emitter, views: Sequence[Array]) -> None:
        self._e, self._views = e, views
        layouts = [view.layout(e) for view in views]
        self._bases = [layout.base for layout in layouts]
        self._offsets = [layout.offset for layout in layouts]
        axes = [
            _Axis(size, [layout.strides[axis] for layout in layouts])
            for axis, size in enumerate(views[0].sizes)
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
            continues = e.bit(True)
            for outer, inner in zip(axis.strides, last.strides, strict=True):
                is_next = e.compare("eq", outer, e.op("arith.muli", inner, last.size))
                continues = e.op("arith.andi", continues, is_next)
            last.size = e.select(continues, e.op("arith.muli", last.size, axis.size), last.size)
            axis.size = e.select(continues, e.index(1), axis.size)

    def turn_out_dense(self) -> Ir:
        """Whether the last axis has stride 1 in every view."""
        e = self._e
        are_dense = e.bit(True)
        for stride in self._axes[-1].strides:
            are_dense = e.op("arith.andi", are_dense, e.compare("eq", stride, 1))
        return are_dense

    def views(self, all_dense: bool = False) -> list[Array]:
        return [self._view(n, all_dense or known) for n, known in enumerate(self.are_dense)]

    def _view(self, number: int, is_dense: bool) -> Array:
        view, sizes = self._views[number], [axis.size for axis in self._axes]
        strides = [axis.strides[number] for axis in self._axes]
        layout = Layout(self._bases[number], self._offsets[number], sizes, strides)
        moved = view_of(view.kind, Memory(layout.memref(self._e, view.kind, is_dense)), sizes)
        return replace(moved, has_python_items=view.has_python_items)
