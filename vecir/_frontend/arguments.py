"""The function's arguments, from the key that csrc/python/dispatch.c describes them with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._core import Dispatcher
from .._quoting import quoted
from .arrays import memref_type, whole_array
from .emitter import Emitter
from .values import BOOL, FLOAT, INT, NONE, Array, Ir, Refusal, Scalar, Value, numpy_kind

TAG_NONE, TAG_BOOL, TAG_INT, TAG_FLOAT, TAG_SCALAR, TAG_ARRAY, TAG_TUPLE = range(7)
LAYOUT_C, LAYOUT_ROWS, LAYOUT_COLUMNS, LAYOUT_ANY = range(4)
IS_LARGE, IS_UNCACHED, ROW_LENGTH_SHIFT = 4, 8, 4


def words_of(key: bytes) -> Iterator[tuple[int, ...]]:
    return (tuple(key[at : at + 4]) for at in range(0, len(key), 4))


def label(name: str) -> str:
    return f"argument '{name}'"


class Arguments:
    """Those that the caller gives, and then the global arrays that the kernel turns out to use."""

    def __init__(self, e: Emitter) -> None:
        self._e = e
        self._globals: dict[int, Value] = {}
        self.types: list[str] = []
        self.attributes: list[str] = []
        self.hidden: list[tuple[str, np.ndarray[Any, Any]]] = []
        self.hidden_key = b""

    def _add(self, name: str, type: str, is_cached: bool = False) -> Ir:
        self.types.append(type)
        self.attributes.append(f"{{vecir.name = {quoted(name)}{', vecir.cached' * is_cached}}}")
        return self._e.builder.add_argument(self._e.entry, type)

    def _add_array(self, name: str, dtype: int, rank: int, layout: int) -> Array:
        kind = numpy_kind(chr(dtype))
        self._e.expects_large_arrays |= bool(layout & IS_LARGE)
        row_length, order = layout >> ROW_LENGTH_SHIFT, layout & IS_LARGE - 1
        unit_axis = {LAYOUT_ROWS: rank - 1, LAYOUT_COLUMNS: 0}.get(order)
        strides = ["1" if axis == unit_axis else "?" for axis in range(rank)]
        buffer = self._add(
            name,
            memref_type(kind, rank, None if order == LAYOUT_C else strides, row_length=row_length),
            is_cached=not layout & IS_UNCACHED,
        )
        with self._e.inside(self._e.entry):
            return replace(whole_array(self._e, kind, buffer, rank), is_given=True)

    def declare(self, name: str, words: Iterator[tuple[int, ...]]) -> Value:
        tag, detail, rank, layout = next(words)
        if tag == TAG_NONE:
            return NONE
        if tag == TAG_TUPLE:
            return tuple(self.declare(f"{name}[{position}]", words) for position in range(detail))
        if tag == TAG_ARRAY:
            return self._add_array(name, detail, rank, layout)
        kind = numpy_kind(chr(detail)) if tag == TAG_SCALAR else (BOOL, INT, FLOAT)[tag - TAG_BOOL]
        return Scalar(kind, self._add(name, kind.ir))

    def global_array(self, name: str, array: np.ndarray[Any, Any]) -> Value:
        if id(array) not in self._globals:
            try:
                key = Dispatcher._key_of((array,), (f"'{name}'",))
            except (TypeError, ValueError) as error:
                raise Refusal(str(error)) from None
            self._globals[id(array)] = self.declare(name, words_of(key))
            self.hidden.append((f"'{name}'", array))
            self.hidden_key += key
        return self._globals[id(array)]
