"""Storing into all elements of a view, as NumPy does: as if all of the value were read first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce

from ..emitter import Emitter, Ir
from ..kinds import FLOAT64, Kind, promote
from ..signals import Refusal
from ..values.base import Value
from ..values.numbers import Number
from ..values.tuples import Tuple
from .expression import Operand, allocate, lazy, reads_of, unstored, will_traverse
from .shapes import fitted, require_equal, stretched
from .traversal import traverse
from .views import Array


def _kind_of(e: Emitter, value: Value) -> Kind:
    if isinstance(value, Tuple):
        return reduce(promote, [_kind_of(e, item) for item in value.values] or [FLOAT64])
    return value.kind if isinstance(value, Array) else value.number(e).kind.strong


def _spells_record(e: Emitter, value: Value, kind: Kind) -> bool:
    """A tuple gives a record one value for each field, and a number gives all fields that one."""
    if not kind.is_record:
        return False
    if isinstance(value, Tuple):
        return not value.is_list
    return not (isinstance(value, Array) and value.axes) and not _kind_of(e, value).is_record


def as_array(e: Emitter, value: Value, kind: Kind | None = None) -> Array:
    """`np.asarray(value)`. Numbers are converted to `kind`, if one is given."""
    value = value.for_numpy(e)
    if kind and _spells_record(e, value, kind):
        from .records import new_record

        return new_record(e, kind, value)
    if isinstance(value, Array):
        return replace(value, has_python_items=False)
    kind = kind or _kind_of(e, value)
    if not isinstance(value, Tuple):
        number = value.number(e).cast(e, kind)
        return lazy(e, kind, [], lambda _: number, cost=0)
    rows = [as_array(e, item, kind) for item in value.values]
    sizes = rows[0].sizes if rows else []
    for row in rows:
        if row.rank != len(sizes):
            raise Refusal("the items of this sequence differ in shape", ValueError)
        for given, needed in zip(row.sizes, sizes, strict=True):
            require_equal(e, given, needed, ValueError, "these items have the sizes {} and {}")
    result = allocate(e, kind, [e.index(len(rows)), *sizes])
    for at, row in enumerate(rows):
        copy_elements(e, result.at(e, {0: e.index(at)}), row)
    return result


def copy_elements(e: Emitter, target: Array, source: Array) -> None:
    """The source broadcasts to the target, and does not overlap it."""

    def visit(arrays: Sequence[Array], position: list[Ir], _: list[Ir]) -> list[Ir]:
        arrays[0].store(e, position, arrays[1].element(e, position))
        return []

    will_traverse(e, [source], target.sizes)
    if not unstored(source):
        source = source.stored(e)
    traverse(e, [target, stretched(e, source, target.sizes)], [], visit)


def copy(e: Emitter, source: Array, kind: Kind | None = None) -> Array:
    target = allocate(e, kind or source.kind, source.sizes)
    copy_elements(e, target, source)
    return target


def fill(e: Emitter, target: Array, number: Number) -> None:
    element = number if target.has_python_items else number.cast(e, target.kind)

    def visit(arrays: Sequence[Array], position: list[Ir], _: list[Ir]) -> list[Ir]:
        arrays[0].store(e, position, element)
        return []

    traverse(e, [target], [], visit)


@contextmanager
def writing(e: Emitter, target: Array) -> Iterator[Array]:
    """Gives the view to store into."""
    buffer = target.source.buffer(e)
    e.effects.will_write(buffer)
    yield target.stored(e)
    e.effects.writes.append(buffer)


def _are_parallel(target: Array, source: Array) -> bool:
    """Whether two views of one buffer differ only in fixed indices, as `a[i]` and `a[j]` do.

    Such views are either identical or disjoint, unless the buffer overlaps itself.
    """
    moving = [axis.along for axis in target.axes if axis.along is not None]
    return target.axes == source.axes and all(target.starts[n] == source.starts[n] for n in moving)


def _overlap_tests(e: Emitter, target: Array, operand: Operand) -> list[Ir] | None:
    """What must hold if a loop is to read `operand` while it stores. None if it never can."""
    written, tests = target.source.buffer(e), []
    expression = unstored(operand.array)
    for read in reads_of(expression) if expression else [operand]:
        is_aligned = read.is_aligned and operand.is_aligned
        is_aligned &= not expression or operand.array.is_whole
        buffer = read.array.source.buffer(e)
        if not e.effects.may_overlap(written, buffer):
            continue
        if e.effects.origin_of(buffer) != e.effects.origin_of(written):
            tests.append(e.usually("vecir.disjoint", written, buffer))
        elif buffer != written or not is_aligned or not _are_parallel(target, read.array):
            return None
        elif written.type.strides is not None:
            tests.append(e.usually("vecir.injective", written))
    return tests


def apart_from(
    e: Emitter, target: Array, operands: Sequence[Operand], store: Callable[..., None]
) -> None:
    """Calls `store` with the operands' arrays, or with copies of those that overlap the target."""
    arrays, tests = [], []
    for operand in operands:
        needed = _overlap_tests(e, target, operand)
        arrays.append(copy(e, operand.array) if needed is None else operand.array)
        tests.append(needed or [])

    def run(makes_copies: bool) -> list[Ir]:
        pairs = zip(arrays, tests, strict=True)
        store(*(copy(e, array) if makes_copies and needed else array for array, needed in pairs))
        return []

    for array in arrays:
        will_traverse(e, [array], array.sizes)
    with e.with_settings(is_fusing=True):
        if any(tests):
            are_apart = e.all_of([test for needed in tests for test in needed])
            e.implicit_if(are_apart, lambda: run(False), lambda: run(True))
        else:
            run(False)


def assign(e: Emitter, target: Array, value: Value) -> None:
    """`target[...] = value`"""
    if isinstance(value, Tuple) and len(value.values) == 1 and target.axes:
        value = value if _spells_record(e, value, target.kind) else value.values[0]
    if not isinstance(value, Array | Tuple) and not _spells_record(e, value, target.kind):
        number = value.number(e)
        with writing(e, target) as view:
            fill(e, view, number)
        return
    source = fitted(e, as_array(e, value, target.kind), target.sizes)
    if source != target:
        with writing(e, target) as view:
            operand = Operand(source, is_aligned=True)
            apart_from(e, view, [operand], lambda apart: copy_elements(e, view, apart))
