"""`array[key]`, to read and to assign: integers, slices, None, `...`, index arrays and masks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..emitter import Emitter, Ir
from ..kinds import INT64, UINT64
from ..signals import Refusal
from ..values.base import Place, Value
from ..values.constants import Constant, is_none
from ..values.indices import Slice, checked_index
from ..values.numbers import Number
from ..values.tuples import Tuple
from .assignment import apart_from, as_array, writing
from .expression import GATHER, Operand, lazy, lazy_copy, unstored
from .records import assign_record, field_place
from .selection import count_true, nonzero, number_the_true, selected, selection_of, where_true
from .shapes import common_sizes, fitted, one_or_many, require_equal, stretched, with_new_axes
from .traversal import ANY_ORDER, nest
from .views import Array

WRONG_MASK = "a boolean index of size {} does not match an axis of size {}"


def _is_ellipsis(part: Value) -> bool:
    return isinstance(part, Constant) and part.value is Ellipsis


def _is_mask(part: Value) -> bool:
    return isinstance(part, Array) and part.kind.is_bool


def _axes_taken(part: Value) -> int:
    if is_none(part) or _is_ellipsis(part):
        return 0
    return part.rank if isinstance(part, Array) and _is_mask(part) else 1


def _as_index(e: Emitter, part: Value) -> Value:
    """An empty sequence counts as one of integers, though alone it makes an array of floats."""
    part = as_array(e, part) if isinstance(part, Tuple) else part
    if isinstance(part, Array) and part.kind.is_float and 0 in map(e.known, part.sizes):
        return lazy_copy(e, part, INT64)
    return part


def _parts_of(e: Emitter, array: Array, key: Value) -> list[Value]:
    """The key's parts, with sequences as arrays and `...` expanded. An empty `...` becomes ()."""
    parts = [key] if isinstance(key, Tuple) and key.is_list else list(one_or_many(key))
    parts = [_as_index(e, part) for part in parts]
    for part in parts:
        if isinstance(part, Array) and (
            not part.kind.is_integral or (_is_mask(part) and not part.axes)
        ):
            raise Refusal(
                f"{part.describe()} cannot be an index; convert it with astype(np.intp)", IndexError
            )
    missing = array.rank - sum(map(_axes_taken, parts))
    dots = [at for at, part in enumerate(parts) if _is_ellipsis(part)]
    if missing < 0 or len(dots) > 1:
        raise Refusal(f"too many indices for {array.describe()}", IndexError)
    at = dots[0] if dots else len(parts)
    whole: list[Value] = [*[Slice()] * missing] or [*[Tuple(())] * len(dots)]
    return [*parts[:at], *whole, *parts[at + 1 :]]


@dataclass
class Indexed:
    """The elements that index arrays pick from a view."""

    view: Array
    indices: dict[int, Array]
    """By the number of the view's axis."""
    names: dict[int, int]
    """For messages, the numbers that those axes have in the array as it was written."""
    index_sizes: list[Ir]
    first: int
    """Where in the result the axes of the indices start."""

    @property
    def sizes(self) -> list[Ir]:
        others = [size for n, size in enumerate(self.view.sizes) if n not in self.indices]
        return [*others[: self.first], *self.index_sizes, *others[self.first :]]

    def _checked(self, e: Emitter, indices: Sequence[Array], at: Sequence[Ir]) -> dict[int, Ir]:
        return {
            n: checked_index(e, index.element(e, at), self.view.sizes[n], self.names[n])
            for n, index in zip(self.indices, indices, strict=True)
        }

    def _stretched(self, e: Emitter, indices: Sequence[Array]) -> list[Array]:
        return [stretched(e, index, self.index_sizes) for index in indices]

    def _locate(self, e: Emitter, indices: Sequence[Array], position: Sequence[Ir]) -> list[Ir]:
        end = self.first + len(self.index_sizes)
        picked = self._checked(e, indices, position[self.first : end])
        others = iter([*position[: self.first], *position[end:]])
        return [picked.get(n) or next(others) for n in range(self.view.rank)]

    def _check_indices(self, e: Emitter, indices: Sequence[Array]) -> None:
        def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
            self._checked(e, indices, position)
            return []

        nest(e, self.index_sizes, [], visit, ANY_ORDER)

    def _check_if_empty(self, e: Emitter, indices: Sequence[Array]) -> None:
        """Indices are checked as elements are read, so an empty result needs a separate check."""
        others = [size for n, size in enumerate(self.view.sizes) if n not in self.indices]
        tests = [e.compare("ne", size, 0) for size in others if not e.known(size)]
        if tests and indices and e.boundscheck:
            probe = lazy(e, INT64, self.index_sizes, lambda at: self._probe(e, indices, at), cost=0)
            e.effects.may_raise(e, IndexError)
            e.effects.check_if(e, e.invert(e.all_of(tests)), list(filter(None, [unstored(probe)])))

    def _probe(self, e: Emitter, indices: Sequence[Array], position: Sequence[Ir]) -> Number:
        self._checked(e, indices, position)
        return indices[0].element(e, position)

    def gather(self, e: Emitter) -> Array:
        given = list(self.indices.values())
        indices = self._stretched(e, given)
        self._check_if_empty(e, indices)
        return lazy(
            e,
            self.view.kind,
            self.sizes,
            lambda position: self.view.element(e, self._locate(e, indices, position)),
            [Operand(self.view, is_covered=False), *map(Operand, given)],
            GATHER,
            frozenset([IndexError] * e.boundscheck),
        )

    def scatter(
        self, e: Emitter, value: Value, combine: Callable[[Number, Number], Number] | None = None
    ) -> None:
        """In order, so the last of equal indices wins. `combine` takes the old element too."""
        source = as_array(e, value, None if combine else self.view.kind)
        if combine and source.rank > len(self.sizes):
            raise Refusal(f"{source.describe()} has more axes than its targets", ValueError)
        source = fitted(e, source, self.sizes)

        def store_all(values: Array, *given: Array) -> None:
            indices, values = self._stretched(e, given), stretched(e, values, self.sizes)
            # NumPy stores nothing if any index is bad.
            if e.effects.is_private(view.source.buffer(e)):
                self._check_if_empty(e, indices)
            elif e.boundscheck:
                self._check_indices(e, indices)

            def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
                at, new = self._locate(e, indices, position), values.element(e, position)
                view.store(e, at, combine(view.element(e, at), new) if combine else new)
                return []

            nest(e, self.sizes, [], visit)

        e.effects.may_raise(e, IndexError)
        with writing(e, self.view) as view:
            apart_from(e, view, [Operand(a) for a in (source, *self.indices.values())], store_all)


def scatter_all(
    e: Emitter, found: Array | Indexed, value: Value, combine: Callable[[Number, Number], Number]
) -> None:
    """As `ufunc.at` does, also where no index is an array."""
    if isinstance(found, Array):
        found = Indexed(found, {}, {}, [], 0)
    found.scatter(e, value, combine)


def _check_mask(e: Emitter, mask: Array, sizes: Sequence[Ir]) -> None:
    for given, needed in zip(mask.sizes, sizes, strict=False):
        require_equal(e, given, needed, IndexError, WRONG_MASK)


def locate(e: Emitter, array: Array, key: Value) -> Array | Indexed:
    """The view that `key` selects, with the index arrays that are still to apply, if any."""
    parts = _parts_of(e, array, key)
    indices: dict[int, Array] = {}
    names: dict[int, int] = {}
    # NumPy counts integers among the index arrays, when it decides where their axes go.
    places: list[int] = []
    view, axis, taken, first = array, 0, 0, 0
    for place, part in enumerate(parts):
        if is_none(part):
            view, axis = with_new_axes(e, view, [axis]), axis + 1
        elif isinstance(part, Slice):
            if not part.is_whole:
                view = view.sliced(e, axis, *part.within(e, view.sizes[axis]))
            axis += 1
        elif not isinstance(part, Tuple):
            first = first if places else axis
            places.append(place)
            if isinstance(part, Array) and part.axes:
                if _is_mask(part):
                    _check_mask(e, part, view.sizes[axis:])
                for offset, index in enumerate(nonzero(e, part) if _is_mask(part) else [part]):
                    # NumPy casts an index array to intp, so a huge uint64 counts from the end.
                    index = lazy_copy(e, index, INT64) if index.kind == UINT64 else index
                    indices[axis], names[axis], axis = index, taken + offset, axis + 1
            else:
                view = view.at(e, {axis: checked_index(e, part, view.sizes[axis], taken)})
        taken += 0 if isinstance(part, Tuple) else _axes_taken(part)
    if not indices:
        return view
    are_adjacent = places[-1] - places[0] == len(places) - 1
    sizes = common_sizes(e, list(indices.values()), IndexError)
    return Indexed(view, indices, names, sizes, first if are_adjacent else 0)


def _assign_where(e: Emitter, array: Array, mask: Array, value: Value) -> None:
    source = as_array(e, value, array.kind)
    if source.rank > 1:
        raise Refusal(f"cannot store {source.describe()} through a boolean index", TypeError)
    selection = selection_of(e, source)
    if selection and selection.mask == mask:
        source = selection.dense
    elif source.axes:
        count = count_true(e, mask)
        source = fitted(e, source, [count])
    is_numbered = bool(source.axes) and not (selection and source is selection.dense)

    def store_all(values: Array, on: Array) -> None:
        if is_numbered:
            values = stretched(e, values, [count])
            number_the_true(e, on, count, lambda at, n: view.store(e, at, values.element(e, [n])))
            return

        def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
            view.store(e, position, values.element(e, position[: values.rank]))
            return []

        where_true(e, on, [], visit, ANY_ORDER)

    with writing(e, array) as view:
        apart_from(e, view, [Operand(source, not is_numbered), Operand(mask, True)], store_all)


def subscript(e: Emitter, array: Array, key: Value) -> Place:
    if array.kind.is_record and isinstance(key, Constant) and key.is_text:
        return field_place(e, array, key.value)
    if isinstance(key, Array) and _is_mask(key) and key.rank == array.rank > 0:
        mask = key
        _check_mask(e, mask, array.sizes)
        return Place(
            lambda: selected(e, array, mask), lambda value: _assign_where(e, array, mask, value)
        )
    found = locate(e, array, key)
    if isinstance(found, Indexed):
        return Place(lambda: found.gather(e), lambda value: found.scatter(e, value))
    is_view = bool(found.axes) or any(map(_is_ellipsis, one_or_many(key)))

    def write(value: Value) -> None:
        if not is_view and not found.kind.is_record and isinstance(value, Array | Tuple):
            value = _single(e, value)
        assign_record(e, found, value)

    def read() -> Value:
        if not is_view:
            return found.as_item(e)
        # A 0-D array selects as an integer does, but gives a copy as any index array does.
        is_copy = any(isinstance(part, Array) for part in one_or_many(key))
        return lazy_copy(e, found) if is_copy else found

    return Place(read, write)


def _single(e: Emitter, value: Array | Tuple) -> Number:
    if isinstance(value, Tuple) or value.axes:
        raise Refusal(f"cannot store {value.describe()} in one element", ValueError)
    return value.number(e)
