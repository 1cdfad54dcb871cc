"""How a list lies in memory; csrc/dialect/vecir/ops.def describes the ops.

Plain numbers lie as in an array. Any other item is a row of words, with its parts side by side.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from ..._core import Type
from ..arrays.views import Array, whole_array
from ..emitter import Emitter, Ir
from ..kinds import INT64, Kind, numpy_kind
from ..values.base import Schema, Value
from ..values.mixed import NumberSchema
from ..values.numbers import Scalar

LIST_TYPE = "memref<4xindex>"
ORIGIN = 3  # the word with the id of the Python list that it was made from, or 0


def _zeros(e: Emitter, type: Type, *sizes: Ir) -> Ir:
    return e.add("memref.alloc", [list(sizes), []], [type], {"vecir.temporary": "unit"})[0]


def new_handle(e: Emitter) -> Ir:
    return _zeros(e, e.builder.type(LIST_TYPE))


def _words_in(e: Emitter, type: Type) -> int:
    if type.is_memref:
        return 2 + 2 * len(type.shape)
    return -(-sum(lane.width for lane in e.word_types(type)) // 64)


def _to_word(e: Emitter, part: Ir) -> Ir:
    if part.type == e.index_type:
        return e.op("arith.index_cast", part, to=INT64)
    if part.type.is_float:
        part = e.op("arith.bitcast", part, to=e.builder.type(f"i{part.type.width}"))
    return part if part.type.width == 64 else e.op("arith.extui", part, to=INT64)


def _from_word(e: Emitter, word: Ir, type: Type) -> Ir:
    if type == e.index_type:
        return e.op("arith.index_cast", word, to=type)
    if type.width < 64:
        word = e.op("arith.trunci", word, to=e.builder.type(f"i{type.width}"))
    return e.op("arith.bitcast", word, to=type) if type.is_float else word


def _to_words(e: Emitter, part: Ir) -> list[Ir]:
    """The two halves of a complex64 share one word."""
    lanes = e.words(part)
    words = [_to_word(e, lane) for lane in lanes]
    if len(lanes) == 2 and lanes[0].type.width == 32:
        return [e.op("arith.ori", words[0], e.with_int("arith.shli", words[1], 32))]
    return words


class Rows:
    """A table whose rows each hold IR values of these types, laid out as in a function's frame."""

    def __init__(self, e: Emitter, types: Sequence[Type]) -> None:
        *starts, end = accumulate((_words_in(e, type) for type in types), initial=0)
        self._e, self._columns, self._words = e, list(zip(starts, types, strict=True)), max(end, 1)
        self.memref_type = e.memref_type(INT64, [None, self._words])

    def of(self, handle: Ir) -> Ir:
        return self._e.op("vecir.items", handle, to=self.memref_type)

    def resize(self, handle: Ir, count: Ir) -> None:
        holds = {"holds": "unit"} if any(type.is_memref for _, type in self._columns) else {}
        self._e.add("vecir.resize", [handle, count], [], {"bytes": str(8 * self._words), **holds})

    def _read_one(self, rows: Ir, row: Ir, column: int, type: Type) -> Ir:
        e = self._e
        if type.is_memref:
            return e.add("vecir.get", [rows, row], [type], {"column": str(column)})[0]
        return _from_word(e, e.op("memref.load", rows, row, e.index(column)), type)

    def read(self, rows: Ir, row: Ir) -> list[Ir]:
        return [self._read_one(rows, row, *column) for column in self._columns]

    def write(self, rows: Ir, row: Ir, parts: Sequence[Ir]) -> None:
        e = self._e
        for (column, type), part in zip(self._columns, parts, strict=True):
            if type.is_memref:
                e.add("vecir.put", [part, rows, row], [], {"column": str(column)})
                continue
            for at, word in enumerate(_to_words(e, part), column):
                e.add("memref.store", [word, rows, row, e.index(at)])

    def blank(self) -> list[Ir]:
        """Values that only show the types."""
        e = self._e
        zeros = _zeros(e, self.memref_type, e.index(1))
        return [
            self._read_one(zeros, e.index(0), column, type)
            if type.is_memref
            else e.from_words(type, (e.number(0, lane) for lane in e.word_types(type)))
            for column, type in self._columns
        ]


class Storage:
    """The items that one list has now. It is good until that is next resized."""

    def __init__(self, e: Emitter, handle: Ir, schema: Schema) -> None:
        self._e, self._schema, self._rows = e, schema, Rows(e, schema.types(e))
        self._kind = _plain_kind(schema)
        self.numbers: Array | None = None
        """The items as an array, if they are plain numbers."""
        if self._kind:
            kind = self._kind.strong
            self.buffer = e.op("vecir.items", handle, to=e.memref_type(kind, [None]))
            self.numbers = whole_array(e, kind, self.buffer)
        else:
            self.buffer = self._rows.of(handle)

    @property
    def length(self) -> Ir:
        return self._e.op("memref.dim", self.buffer, self._e.index(0))

    def read(self, position: Ir) -> Value:
        e = self._e
        if self.numbers and self._kind:
            return Scalar(self._kind, self.numbers.element(e, [position]).ir)
        return self._schema.rebuild(e, iter(self._rows.read(self.buffer, position)))

    def write(self, position: Ir, parts: Sequence[Ir]) -> None:
        if self.numbers:
            self.numbers.store(self._e, [position], Scalar(self.numbers.kind, parts[0]))
        else:
            self._rows.write(self.buffer, position, parts)


def _plain_kind(schema: Schema) -> Kind | None:
    if not isinstance(schema, NumberSchema) or len(schema.cases) > 1 or schema.cases[0].known:
        return None
    return None if schema.promoted.word else schema.promoted


def resize(e: Emitter, handle: Ir, schema: Schema, count: Ir) -> None:
    if kind := _plain_kind(schema):
        e.add("vecir.resize", [handle, count], [], {"bytes": str(kind.dtype.itemsize)})
    else:
        Rows(e, schema.types(e)).resize(handle, count)


def length_of_any(e: Emitter, handle: Ir) -> Ir:
    """For a list whose type is not known yet."""
    items = e.op("vecir.items", handle, to=e.memref_type(numpy_kind("u1"), [None]))
    return e.op("memref.dim", items, e.index(0))
