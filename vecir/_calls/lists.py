"""How lists pass between Python and a kernel.

On the way in, all items at one depth become a few flat arrays, their columns. A layout says what
those stand for. It is part of the call's key, and is one of these tuples:

    ("nothing",)                         there is no item to tell a type by; no column
    ("numbers", are_python)              one column
    ("arrays", dtype, rank, is_dense)    a row for each, with its descriptor
    ("tuples", class, *layouts)          the columns of each field in turn
    ("choices", constants, layout)       which constant each is, or else which of the others
    ("lists", layout)                    the id of each, and where its items start and end
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from .._frontend.kinds import numpy_kind
from .arrays import Array, as_array

ListLayout = tuple[Any, ...]
Packed = tuple[ListLayout, list[Array]]

NUMBERS = (int, float, complex, np.generic)
DEEPEST_LIST = 32


def _is_list_class(kind: type) -> bool:
    return issubclass(kind, list) or (kind.__name__ == "List" and hasattr(kind, "_numba_type_"))


def _is_constant(item: object) -> bool:
    return item is None or isinstance(item, str | np.dtype) or callable(item)


class _Packer:
    def __init__(self, name: str, lent: dict[Any, Any]) -> None:
        self._name, self._lent = name, lent

    def items(self, items: Sequence[Any], depth: int) -> Packed:
        kinds = set(map(type, items))
        if not kinds:
            return ("nothing",), []
        if depth > DEEPEST_LIST:
            raise ValueError(f"{self._name} holds itself, or nests more than {DEEPEST_LIST} deep")
        if all(issubclass(kind, NUMBERS) and kind is not np.str_ for kind in kinds):
            are_python = not isinstance(items[0], np.generic)
            column = np.array(items) if len(kinds) == 1 else as_array(items, self._name)
            column.flags.writeable = False
            return ("numbers", are_python), [column]
        if all(map(_is_list_class, kinds)):
            return self._lists(items, depth)
        if any(map(_is_constant, items)):
            return self._choices(items, depth)
        if len(kinds) == 1 and isinstance(items[0], tuple) and len(set(map(len, items))) == 1:
            fields = [self.items(field, depth + 1) for field in zip(*items, strict=True)]
            layouts = (layout for layout, _ in fields)
            return ("tuples", *kinds, *layouts), [c for _, columns in fields for c in columns]
        if any(issubclass(kind, (*NUMBERS, tuple, list)) for kind in kinds):
            raise self._mixed(" and ".join(sorted(kind.__name__ for kind in kinds)))
        if kinds != {np.ndarray}:
            items = [as_array(item, f"an item of {self._name}") for item in items]
        return self._arrays(items)

    def _mixed(self, found: str) -> TypeError:
        found = "tuples of several lengths" if found == "tuple" else found
        return TypeError(
            f"{self._name} holds {found}; a list's items need one type, so use a tuple"
        )

    def _lists(self, lists: Sequence[Any], depth: int) -> Packed:
        self._lent.update(zip(map(id, lists), lists, strict=True))
        layout, columns = self.items(list(chain.from_iterable(lists)), depth + 1)
        starts = np.array([0, *accumulate(map(len, lists))], np.int64)
        return ("lists", layout), [np.array([*map(id, lists)], np.int64), starts, *columns]

    def _choices(self, items: Sequence[Any], depth: int) -> Packed:
        constants = tuple(dict.fromkeys(filter(_is_constant, items)))
        positions = {constant: at for at, constant in enumerate(constants)}
        others: list[Any] = []
        chosen = np.empty(len(items), np.int64)
        for at, item in enumerate(items):
            chosen[at] = positions[item] if _is_constant(item) else len(constants) + len(others)
            others += [item] * (not _is_constant(item))
        layout, columns = self.items(others, depth + 1)
        return ("choices", constants, layout), [chosen, *columns]

    def _arrays(self, given: Sequence[Array]) -> Packed:
        arrays = list(map(_in_place, given))
        types = {(array.dtype, array.ndim) for array in arrays}
        if arrays[0].dtype.hasobject:
            raise TypeError(f"{self._name} holds Python objects; use numbers, or arrays of them")
        if len(types) > 1:
            raise self._mixed(" and ".join(sorted(f"{n}-D arrays of {t}" for t, n in types)))
        [(dtype, rank)] = types
        views = list(map(_as_words, arrays)) if dtype.kind in "cV" else arrays
        addresses = [view.ctypes.data for view in views]
        self._lent.update(zip(addresses, views, strict=True))
        self._lent[id(views)] = views  # Several may start at one address.
        pairs = zip(addresses, views, strict=True)
        rows = np.array([(at, 0, *view.shape, *view.strides) for at, view in pairs], np.int64)
        rows[:, 2 + views[0].ndim :] //= views[0].itemsize
        # The kernel counts a store to any of the arrays as one to these rows.
        rows.flags.writeable = all(array.flags.writeable for array in arrays)
        return ("arrays", dtype, rank, all(array.flags.c_contiguous for array in arrays)), [rows]


def _in_place(array: Array) -> Array:
    """One that compiled code cannot read where it lies is copied, and then cannot be written."""
    flags = array.flags
    is_regular = flags.c_contiguous or not any(stride % array.itemsize for stride in array.strides)
    if flags.aligned and array.dtype.isnative and is_regular:
        return array
    copy = np.array(array, array.dtype.newbyteorder("="))
    copy.flags.writeable = False
    return copy


def _as_words(array: Array) -> Array:
    """Compiled code takes a complex number or a record for a row of words."""
    word = numpy_kind(array.dtype).word if array.dtype.kind == "c" or array.dtype.names else None
    return array[..., None].view(word.dtype) if word else array


def _as_one_array(layout: ListLayout, columns: list[Array]) -> Array | None:
    """For numbers, in lists whose lengths agree at each depth."""
    shape: list[int] = []
    while layout[0] == "lists":
        (_, starts, *columns), layout = columns, layout[1]
        if len(starts) > 2 and np.diff(starts, 2).any():
            return None
        shape.append(starts[1])
    if layout[0] == "nothing":
        return as_array([], "a list").reshape(shape)
    return columns[0].reshape(shape) if layout[0] == "numbers" else None


def pack(given: Any, name: str, lent: dict[Any, Any]) -> tuple[Any, ...]:
    """The layout, the columns, and then the list as one array if it can be that.

    The extension calls this. `lent` gets what the columns refer to by address.
    """
    layout, columns = _Packer(name, lent).items([given], 0)
    whole = _as_one_array(layout, columns)
    return (layout, *columns) if whole is None else (layout, *columns, whole)


def as_list(is_changed: bool, parts: tuple[dict[Any, Any], int, int, list[Any]]) -> Any:
    """The object for one of a kernel's lists: the argument that it was made from, or a new one."""
    known, address, origin, items = parts
    if not origin:
        return known.setdefault(("made", address), items)
    original = known[origin]
    first_address, was_changed = known.setdefault(("given", origin), (address, is_changed))
    if first_address != address and (is_changed or was_changed):
        raise ValueError(
            "one list stands in two places among the arguments, and the kernel changes it; pass a "
            "copy for one of them"
        )
    if is_changed and isinstance(original, list):
        original[:] = items
    elif is_changed:
        original.clear()
        for item in items:
            original.append(type(original)(item) if isinstance(item, list) else item)
    return original
