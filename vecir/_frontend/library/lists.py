"""The methods of lists, and the functions that make them."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from ..._kernels.signatures import ANY, Declared, parse_type
from ..arrays.assignment import as_array
from ..arrays.expression import allocate
from ..arrays.views import Array
from ..emitter import Emitter
from ..lists.storage import new_handle
from ..lists.values import List, new_list
from ..registry import FUNCTIONS, Implementation, implements, in_python, method
from ..values.base import Value
from ..values.constants import NONE, Constant
from ..values.indices import Slice, to_index
from ..values.merging import choose
from ..values.numbers import FALSE, Literal, from_index
from ..values.tuples import Tuple
from .loops import Iterable
from .objects import count_of, position_of

# Making lists.


@implements(list, "numba.List")
def as_new_list(e: Emitter, iterable: Value = Tuple(()), /) -> List:  # noqa: B008
    made = new_list(e)
    made.add_each(e, iterable.items(e))
    return made


@implements("numba.List.empty_list")
def _typed_list(e: Emitter, item_type: Value, allocated: Value = NONE) -> Value:
    made, given = new_list(e), item_type.value if isinstance(item_type, Constant) else ANY
    declared = given if isinstance(given, Declared) else parse_type(given)
    if declared.sort in ("number", "tuple"):
        made.type.root.declared = declared
    return made


@implements(filter)
def _filter(e: Emitter, function: Value, iterable: Value, /) -> Value:
    return Iterable("filter", _passing(e, function, as_new_list(e, iterable)).items(e))


@in_python
def _passing(function: Any, items: Any) -> Any:
    return [item for item in items if (item if function is None else function(item))]


@implements(functools.reduce)
def _reduce(e: Emitter, function: Value, iterable: Value, /, *initial: Value) -> Value:
    return _folded(e, function, iterable, *initial)


@functools.partial(in_python, takes_iterator=True)
def _folded(function: Any, items: Any, *initial: Any) -> Any:
    has_total = len(initial) > 0
    if has_total:
        total = initial[0]
    for item in items:
        total, has_total = function(total, item) if has_total else item, True
    if not has_total:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


@in_python
def _nested_lists(array: Any) -> Any:
    if array.ndim == 0:
        return array[()].item()
    if array.ndim == 1:
        return [number.item() for number in np.asarray(array)]
    return [row.tolist() for row in array]


@method(Array, "tolist")
def _to_list(e: Emitter, array: Array) -> Value:
    with e.with_settings(call_sites=e.call_sites | {array.rank}):
        return _nested_lists(e, array)


method(List, "copy")(lambda e, items: items.item(e, Slice()))


@method(List, "__array__")
def _stacked(e: Emitter, items: List) -> Value:
    """`np.array` of a list of sequences. For an empty list, sizes that are not constant are 0."""

    def nothing() -> Value:
        with e.trial():
            sample = as_array(e, items.item(e, Literal(0)))
        sizes = [e.index(e.known(size) or 0) for size in sample.sizes]
        return allocate(e, sample.kind, [e.index(0), *sizes])

    return choose(e, items.truth(e), lambda: FUNCTIONS[np.stack](e, items), nothing)


@method(List, "__add__")
def _joined(e: Emitter, left: List, right: List) -> Value:
    both = as_new_list(e, left)
    both.add_each(e, right.items(e))
    return both


@method(List, "__mul__")
def _repeated(e: Emitter, items: List, times: Value) -> Value:
    whole, count = List(new_handle(e), items.type), to_index(e, times)
    total, excess = e.add(
        "arith.mului_extended", [items.size(e), e.with_int("arith.maxsi", count, 0)]
    )
    fits = e.op("arith.andi", e.compare("eq", excess, 0), e.compare("sge", total, 0))
    e.check(fits, MemoryError, "this list would be too long")
    whole.fill_by_repeating(e, items, total)
    return whole


# Changing lists.


def _procedure(name: str) -> Implementation:
    def emit(e: Emitter, items: List, value: Value, /) -> Value:
        getattr(items, name)(e, value)
        return NONE

    return emit


method(List, "append")(_procedure("append"))
method(List, "extend")(_procedure("extend"))


def _truncate(items: Any, count: int) -> None:
    """The kernels below call this, and `_keep_first` implements it."""
    del items[count:]


@implements(_truncate)
@method(List, "clear")
def _keep_first(e: Emitter, items: List, count: Value = Literal(0), /) -> Value:  # noqa: B008
    items.truncate(e, to_index(e, count))
    return NONE


@method(List, "pop")
def _pop(e: Emitter, items: List, index: Value | None = None, /) -> Value:
    if index is not None:
        return _pop_at(e, items, index)
    size = items.size(e)
    e.check(e.compare("ne", size, 0), IndexError, "pop from empty list")
    last = e.with_int("arith.addi", size, -1)
    with e.with_settings(boundscheck=False):
        item = items.item(e, from_index(e, last))
    items.truncate(e, last)
    return item


@in_python
def _pop_at(items: Any, index: Any) -> Any:
    item = items[index]
    for at in range(int(index) % len(items) + 1, len(items)):
        items[at - 1] = items[at]
    items.pop()
    return item


@method(List, "insert")
@in_python
def _insert(items: Any, index: Any, item: Any, /) -> None:
    place = max(0, int(index) + len(items)) if index < 0 else min(int(index), len(items))
    items.append(item)
    for at in range(len(items) - 1, place, -1):
        items[at] = items[at - 1]
    items[place] = item


@method(List, "remove")
@in_python
def _remove(items: Any, item: Any, /) -> None:
    items.pop(items.index(item))


@method(List, "reverse")
@in_python
def _reverse(items: Any) -> None:
    for at in range(len(items) // 2):
        items[at], items[~at] = items[~at], items[at]


def _span(e: Emitter, items: List, key: Slice) -> list[Value]:
    first, count, step = key.within(e, items.size(e))
    return [from_index(e, x, None) for x in (first, count, step or e.index(1))]


@method(List, "__delitem__")
def _delete(e: Emitter, items: List, key: Value, /) -> Value:
    if isinstance(key, Slice):
        return _delete_span(e, items, *_span(e, items, key))
    _pop_at(e, items, key)
    return NONE


@in_python
def _delete_span(items: Any, first: int, count: int, step: int) -> None:
    if count == 0:
        return
    kept = lowest = min(first, first + (count - 1) * step)
    for at in range(lowest, len(items)):
        if (at - lowest) % abs(step) or (at - lowest) // abs(step) >= count:
            items[kept] = items[at]
            kept += 1
    _truncate(items, kept)


@method(List, "__setitem__")
def _store_slice(e: Emitter, items: List, key: Slice, values: Value, /) -> Value:
    return _store_span(e, items, *_span(e, items, key), as_new_list(e, values))


@in_python
def _store_span(items: Any, first: int, count: int, step: int, values: Any) -> None:
    if len(values) == count:
        for at, value in enumerate(values):
            items[first + at * step] = value
        return
    if step != 1:
        raise ValueError(f"cannot assign {len(values)} items to an extended slice of {count}")
    rest = items[first + count :]
    _truncate(items, first)
    items.extend(values)
    items.extend(rest)


# Searching and comparing.

method(List, "index")(position_of)
method(List, "count")(count_of)


@method(List, "__contains__")
@in_python
def _contains(items: Any, wanted: Any, /) -> Any:
    for item in items:
        if item == wanted:
            return True
    return False


@in_python
def _compared(left: Any, right: Any, relation: Any) -> Any:
    """The first items that differ decide."""
    for x, y in zip(left, right, strict=False):
        if x != y:
            return bool(relation(x, y))
    return relation(len(left), len(right))


def _comparison(relation: Any) -> Implementation:
    return lambda e, left, right: _compared(e, left, right, Constant(relation))


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    method(List, f"__{_name}__")(_comparison(getattr(operator, _name)))


# Sorting.


@in_python
def _stable_order(keys: Any) -> Any:
    """A merge sort, which like Python's asks only whether one key is less than another."""
    count, width = len(keys), 1
    order, merged = np.arange(count), np.empty(count, np.int64)
    while width < count:
        for first in range(0, count, 2 * width):
            middle, end = min(first + width, count), min(first + 2 * width, count)
            left, right = first, middle
            for at in range(first, end):
                if right < end and (left == middle or keys[order[right]] < keys[order[left]]):
                    merged[at], right = order[right], right + 1
                else:
                    merged[at], left = order[left], left + 1
        order, merged, width = merged, order, 2 * width
    return order


@method(List, "sort")
@in_python
def _sort(items: Any, *, key: Any = None, reverse: bool = False) -> None:
    unsorted = items[::-1] if reverse else items[:]
    order = _stable_order(unsorted if key is None else [key(item) for item in unsorted])
    for at in range(len(order)):
        items[~at if reverse else at] = unsorted[order[at]]


@implements(sorted)
def _sorted(e: Emitter, iterable: Value, /, *, key: Value = NONE, reverse: Value = FALSE) -> Value:
    items = as_new_list(e, iterable)
    _sort(e, items, key=key, reverse=reverse)
    return items
