"""Ops as Python sees them: read anywhere, and changed inside passes and patterns."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar, cast

import vecir._core as _core

from .._modules.spelling import element_of
from .draft import Draft, Place, Scope, building, invalid, users_place
from .table import row_of
from .values import Operand, Operands, Value, as_list, as_value

Field = TypeVar("Field")


class _described(Generic[Field]):
    """A property that gives way to a stored value, which is all that an unpickled op has."""

    def __init__(self, read: Callable[[Op], Field]) -> None:
        self._read, self.__doc__ = read, read.__doc__

    def __get__(self, op: Op | None, owner: type) -> Field:
        return cast(Field, self) if op is None else self._read(op)


class Region(tuple["Op", ...]):
    """The ops that stand directly in a region, in the order of their text."""

    arguments: tuple[Value, ...]
    """The arguments of its first block."""


class Op:
    """One op of a module. Types and attributes are given as MLIR spells them."""

    __module__ = "vecir"

    _draft: Draft
    _handle: _core.Op

    @classmethod
    def _of(cls, draft: Draft, handle: _core.Op) -> Op:
        return draft.object_for(cls, handle)

    # What describes it.

    @_described
    def name(self) -> str:
        """Such as "arith.addf"."""
        return self._handle.name

    @_described
    def operand_types(self) -> tuple[str, ...]:
        """The type of each operand."""
        return tuple(str(value.type) for value in self._handle.operands)

    @_described
    def result_types(self) -> tuple[str, ...]:
        """The type of each result."""
        return tuple(str(value.type) for value in self._handle.results)

    @_described
    def attributes(self) -> dict[str, str]:
        """The text of each attribute, by its name."""
        return dict(self._handle.attributes())

    @_described
    def filename(self) -> str:
        """The source file that it comes from."""
        return self._handle.place[0]

    @_described
    def line(self) -> int:
        """Its line in that file."""
        return self._handle.place[1]

    def __getstate__(self) -> dict[str, Any]:
        fields = "name", "operand_types", "result_types", "attributes", "filename", "line"
        return {field: getattr(self, field) for field in fields}

    def __repr__(self) -> str:
        return (
            f"Op({', '.join(f'{name}={value!r}' for name, value in self.__getstate__().items())})"
        )

    def __eq__(self, other: object) -> bool:
        """Ops of one module are equal only to themselves; others, if they are described alike."""
        if not isinstance(other, Op):
            return NotImplemented
        if vars(self).get("_draft", self) is vars(other).get("_draft", other):
            return self is other
        return self.__getstate__() == other.__getstate__()

    __hash__ = object.__hash__

    # The graph.

    def _values(self, handles: list[_core.Value]) -> tuple[Value, ...]:
        return tuple(Value._of(self._draft, handle) for handle in handles)

    @property
    def operands(self) -> tuple[Value, ...]:
        """The values that it takes."""
        return self._values(self._handle.operands)

    @property
    def results(self) -> tuple[Value, ...]:
        """The values that it gives."""
        return self._values(self._handle.results)

    def _group(self, name: str) -> tuple[range, bool]:
        """The positions of the operands with this name, and whether there may be several."""
        slots, ends = row_of(self.name).operands, [0, *self._handle.group_ends()]
        for number, slot in enumerate(slots):
            if slot.name == name:
                return range(*ends[number : number + 2]), slot.arity == "*"
        known = ", ".join(slot.name for slot in slots) or "none"
        raise KeyError(f"'{self.name}' has no operand {name!r}; it has {known}")

    def operand(self, name: str) -> Any:
        """The operand with that name in the op's signature: a tuple for a group, None if absent."""
        positions, is_group = self._group(name)
        values = self._values(self._handle.operands[positions.start : positions.stop])
        return values if is_group else values[0] if values else None

    @property
    def regions(self) -> tuple[Region, ...]:
        """Its bodies, each as a tuple of ops."""
        regions = []
        for arguments, ops in self._handle.regions():
            regions.append(Region(Op._of(self._draft, op) for op in ops))
            regions[-1].arguments = self._values(arguments)
        return tuple(regions)

    @property
    def parent(self) -> Op | None:
        """The op in whose region it stands. None for the module, and once it is erased."""
        parent = self._handle.parent
        return parent and Op._of(self._draft, parent)

    def walk(self) -> Iterator[Op]:
        """Every op inside it, in the order of the text, but for those built or erased meanwhile."""
        return (Op._of(self._draft, op) for op in self._handle.nested() if not op.is_erased)

    # Changes.

    @contextmanager
    def before(self) -> Iterator[None]:
        """In a `with` statement, makes the builder's functions insert before this op."""
        self._draft.require_editable(users_place())
        if self._handle.parent is None:
            raise invalid(
                f"this '{self.name}' has been erased"
                if self._handle.is_erased
                else f"nothing can be built before this '{self.name}', which is in no other op"
            )
        draft = self._draft
        with building(draft), draft.whole_statements():
            with draft.filling(Scope(draft, (), None, self._handle)):
                yield

    def erase(self) -> None:
        """Removes it. Its results must have no users."""
        self._draft.builder.erase(self._handle, self._draft.edit_by(users_place()))

    def _as_value(self, given: Operand, type: str) -> _core.Value:
        if isinstance(given, Value):
            return given._handle
        if isinstance(given, bool) and element_of(type) != "i1":
            raise invalid(f"expected a value or a number of type {type}, not {given}")
        with self.before():
            return as_value(given, type)._handle

    def replace(self, values: Operands) -> None:
        """Erases it, and gives the users of its results these values, which have the same types."""
        self._replace(values, users_place())

    def _replace(self, values: Any, author: Place) -> None:
        given, types = as_list(values), self.result_types
        types += ("index",) * (len(given) - len(types))  # the core refuses the count
        handles = [self._as_value(*pair) for pair in zip(given, types, strict=False)]
        self._draft.builder.replace(self._handle, handles, self._draft.edit_by(author))

    def set_operand(self, which: int | str, value: Operand) -> None:
        """Changes the operand at a position among `operands`, or the single one with a name."""
        types = self.operand_types
        if isinstance(which, str):
            positions, _ = self._group(which)
            if len(positions) != 1:
                raise invalid(f"this '{self.name}' has {len(positions)} values for {which!r}")
            which = positions[0]
        if not -len(types) <= operator.index(which) < len(types):
            raise IndexError(f"this '{self.name}' has no operand {which}; it has {len(types)}")
        handle, author = self._as_value(value, types[which]), self._draft.edit_by(users_place())
        self._draft.builder.set_operand(self._handle, which % len(types), handle, author)


def root_of(module: _core.Module) -> Op:
    """The op that holds a copy of the whole module, to read."""
    draft = Draft(_core.Builder(module))
    return Op._of(draft, draft.builder.root())
