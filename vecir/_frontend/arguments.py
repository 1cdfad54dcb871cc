"""The kernel's arguments, from the key that csrc/python/key.h describes them with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._core import Argument, Key
from .arrays.views import Array, whole_array
from .emitter import Emitter
from .kinds import SUPPORTED_DTYPES, Kind, kind_of_type, numpy_kind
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


def declare(e: Emitter, name: str, entries: Iterator[Argument]) -> Value:
    entry = next(entries)
    if entry.sort == "constant":
        return e.outer.value_of(name, entry.detail)
    if entry.sort == "tuple":
        items = tuple(declare(e, f"{name}[{at}]", entries) for at in range(entry.count))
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
