"""A kernel's list arguments, rebuilt from the columns that vecir/_calls/lists.py describes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..._calls.lists import ListLayout
from ..._kernels.numba import without_numba
from ..arrays.views import Array, whole_array
from ..emitter import Emitter, Ir
from ..kinds import numpy_kind
from ..values.base import Counted, Value
from ..values.choices import Choice
from ..values.constants import Constant
from ..values.merging import choose
from ..values.tuples import Tuple, named_class
from .storage import ORIGIN, Rows
from .values import List, new_list

# Makes the item at a position among all those of its depth.
Maker = Callable[[Ir], Value]


class Unpacker:
    def __init__(self, e: Emitter, columns: Iterator[Array]) -> None:
        self._e, self._columns = e, columns
        self.lists: list[List] = []
        """A sample list for each depth and field. All the lists there share its type."""

    def maker(self, layout: ListLayout, place: tuple[Any, ...]) -> Maker | None:
        sort, *details = layout
        return None if sort == "nothing" else getattr(self, f"_{sort}")(place, *details)

    def _word(self, column: Array, position: Ir) -> Ir:
        return column.element(self._e, [position]).to_index(self._e)

    def _numbers(self, place: tuple[Any, ...], are_python: bool) -> Maker:
        column = replace(next(self._columns), has_python_items=are_python)
        return lambda at: column.at(self._e, {0: at}).as_item(self._e)

    def _arrays(self, place: tuple[Any, ...], dtype: Any, rank: int, is_dense: bool) -> Maker:
        e, kind = self._e, numpy_kind(dtype)
        shape: list[int | None] = [None] * rank
        shape += [kind.count_of(kind.word)] if kind.word else []
        strides: list[int | None] = [*[None] * rank, *[1] * bool(kind.word)]
        layout = (None, 0) if is_dense else (strides, None)
        rows = Rows(e, [e.memref_type(kind.word or kind, shape, *layout)])
        table = e.op("memref.cast", next(self._columns).source.buffer(e), to=rows.memref_type)
        return lambda at: whole_array(e, kind, rows.read(table, at)[0])

    def _tuples(self, place: tuple[Any, ...], named: type, *layouts: ListLayout) -> Maker:
        fields = [self.maker(layout, (*place, at)) for at, layout in enumerate(layouts)]
        return lambda at: Tuple(tuple(make(at) for make in fields if make), named_class(named))

    def _choices(
        self, place: tuple[Any, ...], constants: tuple[Any, ...], layout: ListLayout
    ) -> Maker:
        e, column, other = self._e, next(self._columns), self.maker(layout, place)
        known = tuple(Constant(without_numba(constant)) for constant in constants)

        def make(at: Ir) -> Value:
            chosen = column.element(e, [at]).ir
            constant = Choice(chosen, known, None)
            if other is None:
                return constant
            position = e.with_int("arith.subi", self._word(column, at), len(known))
            is_constant = e.compare("slt", position, 0)
            return choose(e, is_constant, lambda: constant, lambda: other(position))

        return make

    def _lists(self, place: tuple[Any, ...], layout: ListLayout) -> Maker:
        e, ids, starts = self._e, next(self._columns), next(self._columns)
        item = self.maker(layout, (*place, None))

        def make(at: Ir) -> Value:
            made = new_list(e, place)
            self.lists.append(made)
            e.add("memref.store", [self._word(ids, at), made.handle, e.index(ORIGIN)])
            if item:
                first, end = (self._word(starts, x) for x in (at, e.with_int("arith.addi", at, 1)))
                made.add_each(e, Counted(first, end, item))
            return made

        return make
