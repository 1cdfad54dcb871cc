"""The function's arguments, from the key that csrc/python/dispatch.c describes them with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .._core import Argument, Key
from .._quoting import quoted
from .arrays import memref_type, whole_array
from .emitter import Emitter
from .values import BOOL, FLOAT, INT, Array, Const, Ir, Kind, Refusal, Scalar, Value, numpy_kind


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

    def _add(self, name: str, type: str, is_cached: bool = False) -> Ir:
        self.types.append(type)
        self.attributes.append(f"{{vecir.name = {quoted(name)}{', vecir.cached' * is_cached}}}")
        return self._e.builder.add_argument(self._e.entry, type)

    def _add_array(self, name: str, kind: Kind, entry: Argument) -> Array:
        self._e.expects_large_arrays |= entry.is_large
        rank, row_length = entry.count, entry.row_length
        unit_axis = {"rows": rank - 1, "columns": 0}.get(entry.order)
        strides = ["1" if axis == unit_axis else "?" for axis in range(rank)]
        buffer = self._add(
            name,
            memref_type(kind, rank, None if entry.order == "C" else strides, row_length=row_length),
            is_cached=not entry.is_uncached,
        )
        with self._e.inside(self._e.entry):
            return replace(whole_array(self._e, kind, buffer, rank), is_given=True)

    def declare(self, name: str, entries: Iterator[Argument]) -> Value:
        entry = next(entries)
        if entry.sort == "constant":
            return Const(entry.detail)
        if entry.sort == "tuple":
            return tuple(self.declare(f"{name}[{i}]", entries) for i in range(entry.count))
        if isinstance(entry.detail, type):
            kind = BOOL if entry.detail is bool else INT if issubclass(entry.detail, int) else FLOAT
        elif entry.detail.kind in "biuf" and entry.detail.char != "g":
            kind = numpy_kind(entry.detail)
        else:
            raise TypeError(
                f"{label(name)} has dtype {entry.detail}; a kernel takes bool, integers, float16, "
                "float32 and float64"
            )
        if entry.sort == "array":
            return self._add_array(name, kind, entry)
        return Scalar(kind, self._add(name, kind.ir))

    def global_array(self, name: str, array: np.ndarray[Any, Any]) -> Value:
        if id(array) not in self._globals:
            try:
                self._globals[id(array)] = self.declare(name, iter(Key((array,), (f"'{name}'",))))
            except (TypeError, ValueError) as error:
                raise Refusal(str(error)) from None
            self.hidden.append((f"'{name}'", array))
        return self._globals[id(array)]
