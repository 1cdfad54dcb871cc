"""What a `for` loop runs over: ranges, and the built-ins that combine other iterables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from ..._kernels import loops as _loops
from ..arrays.assignment import as_array
from ..arrays.shapes import common_sizes, one_or_many, product, stretched
from ..arrays.views import Array
from ..emitter import Condition, Emitter, Ir
from ..kinds import Bounds
from ..registry import FUNCTIONS, implements, in_python
from ..signals import Refusal
from ..values.base import Boxed, Counted, Schema, Value, steps_between
from ..values.constants import NONE, is_none
from ..values.indices import checked_index, to_index
from ..values.numbers import FALSE, Literal, from_index, known_int
from ..values.tuples import Tuple, TupleSchema
from .parameters import constant_flag

Items = Counted | Sequence[Value]


@dataclass(frozen=True, eq=False)
class Iterable(Value):
    """A loop uses up an iterator, so one must not outlast the expression that makes it."""

    name: str
    content: Items

    is_iterator = True

    def describe(self) -> str:
        return f"{self.name}(...)"

    def bound_to_name(self, e: Emitter) -> Value:
        raise Refusal(
            f"{self.describe()} can stand only after the 'in' of a for loop; make a list of it"
        )

    def items(self, e: Emitter) -> Items:
        return self.content


@dataclass(frozen=True, eq=False)
class Range(Value):
    start: Value
    stop: Value
    step: Value
    marks: dict[str, str] = field(default_factory=dict)

    @property
    def values(self) -> tuple[Value, ...]:
        return self.start, self.stop, self.step

    def describe(self) -> str:
        return "a range"

    def python_type(self) -> type:
        return range

    def schema(self, e: Emitter) -> Schema:
        if self.marks:
            raise Refusal("lanes and prange must stand in the function of their for loop")
        return RangeSchema(tuple(bound.schema(e) for bound in self.values))

    def boxed(self, e: Emitter) -> Boxed:
        spec, parts = Tuple(self.values).boxed(e)
        return [lambda bounds: range(*bounds), spec], parts

    def items(self, e: Emitter) -> Counted:
        return replace(_counting(e, *self.values), marks=self.marks)

    def length(self, e: Emitter) -> Value:
        return from_index(e, self.items(e).from_zero(e).upper, None)

    def truth(self, e: Emitter) -> Condition:
        return self.length(e).truth(e)

    def item(self, e: Emitter, key: Value) -> Value:
        items = self.items(e).from_zero(e)
        return items.item(checked_index(e, key, items.upper, 0, takes_bool=True))

    def contains(self, e: Emitter, wanted: Value) -> Condition:
        return _is_in_range(e, wanted, *self.values).truth(e)

    def attribute(self, e: Emitter, name: str) -> Value:
        is_bound = name in ("start", "stop", "step")
        return FUNCTIONS[int](e, vars(self)[name]) if is_bound else super().attribute(e, name)


class RangeSchema(TupleSchema):
    def describe(self) -> str:
        return "a range"

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        start, stop, step = (item.rebuild(e, parts) for item in self.items)
        return Range(start, stop, step)


@in_python
def _is_in_range(x: Any, start: Any, stop: Any, step: Any) -> Any:
    is_between = start <= x < stop if step > 0 else stop < x <= start
    return bool(is_between and x == int(x) and int(x) % int(step) == int(start) % int(step))


def _counting(e: Emitter, start: Value, stop: Value, step: Value) -> Counted:
    lower, upper = to_index(e, start), to_index(e, stop)
    first, last = start.number(e).bounds, stop.number(e).bounds
    low, high = max(min(first.low, last.low), -(2**63)), min(max(first.high, last.high), 2**63 - 1)
    direction = known_int(step)
    bounds = Bounds(max(first.low, low) if direction and direction > 0 else low, high)
    if direction == 1:
        return Counted(lower, upper, lambda at: from_index(e, at, bounds), is_plain=True)
    stride = to_index(e, step)

    def item(counter: Ir) -> Value:
        return from_index(e, e.op("arith.addi", lower, e.op("arith.muli", counter, stride)), bounds)

    return Counted(e.index(0), steps_between(e, lower, upper, stride), item)


@implements(range)
def _range(
    e: Emitter, start: Value, stop: Value | None = None, step: Value | None = None, /
) -> Range:
    bounds = (Literal(0), start) if stop is None else (start, stop)
    made = Range(bounds[0].number(e), bounds[1].number(e), (step or Literal(1)).number(e))
    *_, stride = [to_index(e, bound) for bound in made.values]
    if not e.known(stride):
        e.check(e.compare("ne", stride, 0), ValueError, "a range's step must not be zero")
    return made


def _marks(**flags: bool) -> dict[str, str]:
    return {f"vecir.{name}": "unit" for name, is_on in flags.items() if is_on}


@implements(_loops.lanes)
def _lanes(
    e: Emitter,
    start: Value,
    stop: Value | None = None,
    step: Value | None = None,
    /,
    *,
    width: Value = NONE,
    parallel: Value = FALSE,
    assume_independent: Value = FALSE,
) -> Value:
    marks = _marks(
        lanes=True,
        parallel=constant_flag("parallel", parallel),
        independent=constant_flag("assume_independent", assume_independent),
    )
    if not is_none(width):
        if not 1 <= (known_int(width) or 0) <= _loops.MOST_LANES:
            raise Refusal(
                f"width must be a constant from 1 to {_loops.MOST_LANES}, or a global "
                "variable that holds one"
            )
        marks["vecir.lanes"] = str(known_int(width))
    return replace(_range(e, start, stop, step), marks=marks)


@implements(_loops.prange)
def _prange(
    e: Emitter,
    start: Value,
    stop: Value | None = None,
    step: Value | None = None,
    /,
    *,
    assume_independent: Value = FALSE,
) -> Value:
    marks = _marks(
        parallel=True, independent=constant_flag("assume_independent", assume_independent)
    )
    return replace(_range(e, start, stop, step), marks=marks)


def _counted(e: Emitter, iterable: Value) -> Counted:
    """From zero. A tuple is indexed at run time, so its items need a common type."""
    items = iterable.items(e)
    if isinstance(items, Counted):
        return items.from_zero(e)
    if not items:
        return Counted(e.index(0), e.index(0), lambda _: Literal(0))
    whole = Tuple(tuple(items))
    return Counted(e.index(0), e.index(len(items)), lambda at: whole.item(e, from_index(e, at)))


@implements(zip)
def _zip(e: Emitter, first: Value, /, *others: Value, strict: Value = FALSE) -> Value:
    iterables, is_strict = (first, *others), constant_flag("strict", strict)
    rows = [items for value in iterables if isinstance(items := value.items(e), Sequence)]
    if len(rows) == len(iterables) and (len(set(map(len, rows))) == 1 or not is_strict):
        return Iterable("zip", list(map(Tuple, zip(*rows, strict=False))))
    loops = [_counted(e, value) for value in iterables]
    for loop in loops[1:] if is_strict else []:
        counts = loops[0].upper, loop.upper
        e.check(e.compare("eq", *counts), ValueError, "zip() got lengths {} and {}", *counts)

    def shortest(counts: Sequence[Ir]) -> Ir:
        return reduce(partial(e.op, "arith.minsi"), counts)

    count = shortest([loop.upper for loop in loops])
    marks = {name: value for loop in loops for name, value in loop.marks.items()}

    def item(counter: Ir) -> Value:
        return Tuple(tuple(loop.item(counter) for loop in loops))

    def limit() -> Ir:
        return shortest([loop.limit() if loop.limit else loop.upper for loop in loops])

    may_change = any(loop.limit for loop in loops)
    return Iterable(
        "zip", Counted(e.index(0), count, item, marks, limit=limit if may_change else None)
    )


@implements(enumerate)
def _enumerate(e: Emitter, items: Value, /, start: Value = Literal(0)) -> Value:  # noqa: B008
    row, known = items.items(e), known_int(start)
    if isinstance(row, Sequence) and known is not None:
        return Iterable("enumerate", [Tuple((Literal(n), x)) for n, x in enumerate(row, known)])
    loop, offset = _counted(e, items), to_index(e, start)
    bounds = Bounds(0, 2**48) if known is not None and 0 <= known < 2**47 else None

    def item(counter: Ir) -> Value:
        return Tuple(
            (from_index(e, e.op("arith.addi", counter, offset), bounds), loop.item(counter))
        )

    return Iterable("enumerate", replace(loop, item=item))


@implements(reversed)
def _reversed(e: Emitter, items: Value, /) -> Value:
    if isinstance(row := items.items(e), Sequence):
        return Iterable("reversed", row[::-1])
    loop = _counted(e, items)
    last = e.with_int("arith.addi", loop.upper, -1)
    return Iterable(
        "reversed", replace(loop, item=lambda t: loop.item(e.op("arith.subi", last, t)), limit=None)
    )


@implements(map)
def _map(e: Emitter, function: Value, first: Value, /, *others: Value) -> Value:
    rows = _counted(e, _zip(e, first, *others))

    def item(counter: Ir) -> Value:
        return function.call(e, "the function", rows.item(counter).unpack(e, 1 + len(others)), {})

    return Iterable("map", replace(rows, item=item))


def _grid(
    e: Emitter, name: str, sizes: Sequence[Ir], item: Callable[[Sequence[Ir]], Value]
) -> Value:
    def unravelled(counter: Ir) -> Value:
        position: list[Ir] = []
        for size in sizes[:0:-1]:
            position.insert(0, e.op("arith.remui", counter, size))
            counter = e.op("arith.divui", counter, size)
        return item([counter, *position][: len(sizes)])

    return Iterable(
        name,
        Counted(e.index(0), product(e, sizes), unravelled, grid=(sizes, item) if sizes else None),
    )


def _as_tuple(e: Emitter, position: Sequence[Ir]) -> Tuple:
    return Tuple(tuple(from_index(e, index) for index in position))


@implements(np.ndindex)
def _ndindex(e: Emitter, /, *shape: Value) -> Value:
    sizes = [to_index(e, size) for size in (one_or_many(shape[0]) if len(shape) == 1 else shape)]
    for size in sizes:
        e.check(e.compare("sge", size, 0), ValueError, "negative dimensions are not allowed")
    return _grid(e, "np.ndindex", sizes, partial(_as_tuple, e))


@implements(np.ndenumerate)
def _ndenumerate(e: Emitter, arr: Value) -> Value:
    array = as_array(e, arr).stored(e)
    return _grid(
        e,
        "np.ndenumerate",
        array.sizes,
        lambda position: Tuple((_as_tuple(e, position), array.element(e, position))),
    )


@implements(np.nditer)
def _nditer(e: Emitter, op: Value) -> Value:
    """NumPy goes by the order in memory, so that must be C order."""
    given = [as_array(e, x).stored(e) for x in one_or_many(op)]
    sizes = common_sizes(e, given)
    for array in given:
        _require_c_order(e, array)
    arrays = [stretched(e, array, sizes) for array in given]

    def item(position: Sequence[Ir]) -> Value:
        views = tuple(array.at(e, dict(enumerate(position))) for array in arrays)
        return Tuple(views) if len(views) > 1 else views[0]

    return _grid(e, "np.nditer", sizes, item)


def _require_c_order(e: Emitter, array: Array) -> None:
    """Gaps are allowed, and so is any stride on an axis that does not move."""
    least, holds = e.index(0), e.bit(True)
    for size, stride in [*zip(array.sizes, array.layout(e).strides, strict=False)][::-1]:
        moves = e.op("arith.andi", e.compare("sgt", size, 1), e.compare("ne", stride, 0))
        holds = e.select(moves, e.op("arith.andi", holds, e.compare("sge", stride, least)), holds)
        least = e.select(moves, stride, least)
    e.check(holds, ValueError, "in a kernel, np.nditer needs C order; use np.ascontiguousarray")
