"""The kernel's arguments, from the key that csrc/python/key.h describes them with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from .._calls.lists import ListLayout
from .._core import Argument, Key
from .arrays.assignment import as_array
from .arrays.views import Array, whole_array
from .effects import ListPassing
from .emitter import Emitter, Ir
from .kinds import SUPPORTED_DTYPES, Kind, kind_of_type, numpy_kind
from .lists.given import Unpacker
from .lists.values import List
from .signals import Refusal
from .values.base import Value
from .values.numbers import Scalar
from .values.tuples import Tuple, named_class


def label(name: str) -> str:
    return f"argument '{name}'"


def _kind_of(name: str, entry: Argument) -> Kind:
    if isinstance(entry.detail, type):
        return kind_of_type(entry.detail)
    try:
        return numpy_kind(entry.detail)
    except Refusal:
        raise TypeError(f"{name} has dtype {entry.detail}; use {SUPPORTED_DTYPES}") from None


def _declare_array(e: Emitter, name: str, kind: Kind, entry: Argument) -> Array:
    e.expects_large_arrays |= entry.is_large
    rank = entry.count
    shape: list[int | None] = [None] * rank
    if entry.row_length:
        shape[-1] = entry.row_length
    unit_axis = {"rows": rank - 1, "columns": 0}.get(entry.order)
    count = kind.count_of(kind.word or kind)
    strides = [count if axis == unit_axis else None for axis in range(rank)]
    if kind.word:
        shape, strides = [*shape, count], [*strides, 1]
    type = e.memref_type(kind.word or kind, shape, None if entry.order == "C" else strides)
    buffer = e.functions.root.add_argument(e, name, type, is_cached=not entry.is_uncached)
    e.effects.parameters.add(buffer)
    return replace(whole_array(e, kind, buffer), has_python_items=entry.has_python_items)


@dataclass
class GivenLists:
    """The lists among a kernel's arguments."""

    as_arrays: set[Ir] = field(default_factory=set)
    """The buffers of those that it takes for arrays."""
    outermost: list[Value] = field(default_factory=list)
    at_any_depth: list[List] = field(default_factory=list)

    def to_write_back(self) -> list[Value]:
        return self.outermost if any(x.type.root.is_changed for x in self.at_any_depth) else []


def _declare_list(
    e: Emitter, name: str, layout: ListLayout, entries: list[Argument], lists: GivenLists
) -> Value:
    passing = e.effects.plan.list_passing
    columns = [_declare_array(e, name, _kind_of(label(name), entry), entry) for entry in entries]
    remaining = iter(columns)
    unpacker = Unpacker(e, remaining)
    make, whole = unpacker.maker(layout, (name,)), next(remaining, None)
    if whole and passing is not ListPassing.AS_LISTS:
        while layout[0] == "lists":
            layout = layout[1]
        lists.as_arrays.add(whole.source.buffer(e))
        return replace(whole, has_python_items=layout != ("numbers", False))
    assert make
    if passing is ListPassing.ALL_AS_ARRAYS:
        stacked = as_array(e, make(e.index(0)).for_numpy(e)).stored(e)
        lists.as_arrays.add(stacked.source.buffer(e))
        return stacked
    lists.outermost.append(make(e.index(0)))
    lists.at_any_depth += unpacker.lists
    return lists.outermost[-1]


def declare(e: Emitter, name: str, entries: Iterator[Argument], lists: GivenLists) -> Value:
    entry = next(entries)
    if entry.sort == "list":
        return _declare_list(e, name, entry.detail, [*islice(entries, entry.count)], lists)
    if entry.sort == "constant":
        return e.outer.value_of(name, entry.detail)
    if entry.sort == "tuple":
        items = tuple(declare(e, f"{name}[{at}]", entries, lists) for at in range(entry.count))
        return Tuple(items, named_class(entry.detail))
    kind = _kind_of(label(name), entry)
    if entry.sort == "array":
        return _declare_array(e, name, kind, entry)
    if kind.is_record:
        return _declare_array(e, name, kind, entry).as_item(e)
    type = e.type_of(kind)
    words = e.words(e.functions.root.add_argument(e, name, type))
    return Scalar(kind, e.from_words(type, iter(words)))


def declare_global(e: Emitter, name: str, array: np.ndarray[Any, Any]) -> Array:
    """A global array is a further argument."""
    try:
        # A subclass is warned about when the call binds it.
        [entry] = Key((np.ndarray.view(array, np.ndarray),), (f"'{name}'",))
        return _declare_array(e, name, _kind_of(f"'{name}'", entry), entry)
    except (TypeError, ValueError) as error:
        raise Refusal(str(error)) from None
