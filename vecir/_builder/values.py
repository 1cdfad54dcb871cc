"""Values, their operators, and the one function that adds an op."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

import vecir._core as _core

from .._modules.spelling import (
    constant_text,
    element_of,
    is_float,
    kind_of,
    numpy_constant,
    own_element,
    shaped,
    with_element,
)
from .draft import Draft, Place, Scope, current_draft, faults_at, invalid, users_place
from .table import row_of

if TYPE_CHECKING:
    from .graph import Op

Operand: TypeAlias = "Value | float | np.generic | NDArray[Any] | Sequence[Any]"
Operands: TypeAlias = "Operand | Sequence[Operand]"

_Operator: TypeAlias = "Callable[[Value, Operand], Value]"
_Rule: TypeAlias = "str | Callable[[Value, Value], Value]"


def _apply(name: str, *operands: Value, type: str = "", **attributes: str) -> Value:
    return emit(name, [[operand] for operand in operands], [type] if type else [], attributes)[0]


def _alike(first: Operand, second: Operand) -> tuple[Value, Value]:
    """A number takes the other operand's type, and a scalar its shape."""
    types = [operand.type for operand in (first, second) if isinstance(operand, Value)]
    like = max(types, key=lambda type: kind_of(type) == "vector")

    def shaped_like(operand: Operand) -> Value:
        value = as_value(operand, like)
        if kind_of(like) != "vector" or kind_of(value.type) != "scalar":
            return value
        return _apply("vector.broadcast", value, type=with_element(like, value.type))

    return shaped_like(first), shaped_like(second)


def _operator(on_integers: _Rule, on_floats: _Rule) -> tuple[_Operator, _Operator]:
    """The method and its reflected twin."""

    def combine(first: Operand, second: Operand) -> Value:
        lhs, rhs = _alike(first, second)
        rule = on_floats if is_float(lhs.type) else on_integers
        return _apply(rule, lhs, rhs) if isinstance(rule, str) else rule(lhs, rhs)

    return combine, lambda self, other: combine(other, self)


def _comparison(on_integers: str, on_floats: str) -> _Operator:
    return _operator(
        lambda lhs, rhs: _apply("arith.cmpi", lhs, rhs, predicate=on_integers),
        lambda lhs, rhs: _apply("arith.cmpf", lhs, rhs, predicate=on_floats),
    )[0]


def _refused(advice: str) -> _Rule:
    def refuse(lhs: Value, rhs: Value) -> NoReturn:
        raise invalid(f"{lhs.type} {advice}")

    return refuse


def _modulo(lhs: Value, rhs: Value) -> Value:
    """As in Python, the remainder takes the divisor's sign."""
    rest = _apply("arith.remf" if is_float(lhs.type) else "arith.remsi", lhs, rhs)
    return _apply("arith.select", (rest != 0) & ((rest < 0) ^ (rhs < 0)), rest + rhs, rest)


class Value:
    """An op's result or a block's argument. Operators build ops, and take integers as signed."""

    __module__ = "vecir.dialects"
    __array_ufunc__ = None
    __iter__ = None

    _draft: Draft
    _handle: _core.Value
    _scope: Scope | None = None  # where the builder made it

    @classmethod
    def _of(cls, draft: Draft, handle: _core.Value) -> Value:
        return draft.object_for(cls, handle)

    @classmethod
    def _made(cls, handle: _core.Value, scope: Scope) -> Value:
        value = cls._of(scope.draft, handle)
        value._scope = scope
        return value

    @staticmethod
    def _build_call(callee: Any, args: tuple[Any, ...]) -> Any:
        """The extension calls this for a kernel or a compiled function that is given a value."""
        from .calls import call_compiled

        return call_compiled(callee, args)

    @property
    def type(self) -> str:
        """Its type, as MLIR spells it."""
        return str(self._handle.type)

    @property
    def op(self) -> Op | None:
        """The op whose result it is; None for a block's argument."""
        from .graph import Op

        op = self._handle.op
        return op and Op._of(self._draft, op)

    @property
    def users(self) -> tuple[Op, ...]:
        """The ops that have it as an operand, each once."""
        from .graph import Op

        return tuple(Op._of(self._draft, op) for op in dict.fromkeys(self._handle.users()[::-1]))

    @property
    def constant(self) -> Any:
        """What a constant op gives, as a NumPy scalar or a read-only array; or else None."""
        bits = self._handle.constant_bits()
        return None if bits is None else numpy_constant(bits, self.type)

    def __repr__(self) -> str:
        return f"<vecir value of type {self.type}>"

    def __bool__(self) -> NoReturn:
        raise invalid(
            "a value is not known until the program runs; use scf.if_ or arith.select, "
            "and &, | and ~ for and, or and not"
        )

    def __index__(self) -> NoReturn:
        raise invalid("a value is not known until the program runs; to loop, use scf.for_")

    __add__, __radd__ = _operator("arith.addi", "arith.addf")
    __sub__, __rsub__ = _operator("arith.subi", "arith.subf")
    __mul__, __rmul__ = _operator("arith.muli", "arith.mulf")
    __truediv__, __rtruediv__ = _operator(_refused("has no /; use //"), "arith.divf")
    __floordiv__, __rfloordiv__ = _operator(
        "arith.floordivsi", _refused("has no //; use math.floor(a / b)")
    )
    __mod__, __rmod__ = _operator(_modulo, _modulo)
    __pow__, __rpow__ = _operator("math.ipowi", "math.powf")
    __and__, __rand__ = _operator("arith.andi", "arith.andi")
    __or__, __ror__ = _operator("arith.ori", "arith.ori")
    __xor__, __rxor__ = _operator("arith.xori", "arith.xori")
    __lshift__, __rlshift__ = _operator("arith.shli", "arith.shli")
    __rshift__, __rrshift__ = _operator("arith.shrsi", "arith.shrsi")

    __lt__ = _comparison("slt", "olt")
    __le__ = _comparison("sle", "ole")
    __gt__ = _comparison("sgt", "ogt")
    __ge__ = _comparison("sge", "oge")
    __eq__ = _comparison("eq", "oeq")  # type: ignore[assignment]
    __ne__ = _comparison("ne", "une")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __pos__(self) -> Value:
        return self

    def __neg__(self) -> Value:
        return _apply("arith.negf", self) if is_float(self.type) else 0 - self

    def __abs__(self) -> Value:
        return _apply("math.absf" if is_float(self.type) else "math.absi", self)

    def __invert__(self) -> Value:
        return self ^ (True if element_of(self.type) == "i1" else -1)

    def __getitem__(self, position: Operands) -> Value:
        from .ops import op_function

        name = "memref.load" if kind_of(self.type) == "memref" else f"{kind_of(self.type)}.extract"
        if kind_of(self.type) == "scalar":
            raise invalid(f"{self.type} has no elements to index")
        element: Value = op_function(name)(self, position)
        return element

    def __setitem__(self, position: Operands, element: Operand) -> None:
        from .ops import op_function

        if kind_of(self.type) != "memref":
            raise invalid(f"{self.type} cannot be changed; an insert op gives a changed copy")
        op_function("memref.store")(element, self, position)


def _handle_of(value: Value, draft: Draft, place: Place) -> _core.Value:
    if value._draft is not draft:
        raise invalid("this value belongs to another function; pass it as an argument", place)
    draft.require_usable(value._scope, place)
    return value._handle


def _location(scope: Scope, place: Place) -> tuple[str, int, int]:
    return *(scope.draft.edit_by(place) if scope.anchor else place), 0


def emit(
    name: str,
    operands: Sequence[Sequence[Value]] = (),
    types: Sequence[str] = (),
    attributes: Mapping[str, str] = {},
    regions: Sequence[Scope] = (),
    successors: Sequence[Scope] = (),
    *,
    place: Place | None = None,
    stands_alone: bool = True,
) -> list[Value]:
    """Adds an op, given one list of operands for each slot; later slots may be left out.

    It is verified at once if it `stands_alone`. Otherwise its rules concern the ops around it, so
    it is verified with the finished module.
    """
    draft, row, place = current_draft(), row_of(name), place or users_place()
    scope = draft.scope
    if scope.has_ended:
        raise invalid(f"'{name}' cannot follow the terminator of its block", place)
    groups = [[_handle_of(value, draft, place) for value in group] for group in operands]
    groups += [[] for _ in row.operands[len(groups) :]]
    with faults_at(place):
        results = draft.builder.add_op(
            draft.builder.top_block() if "sym_name" in attributes else scope.block,
            _location(scope, place),
            name,
            groups,
            list(types),
            dict(attributes),
            [region.blocks for region in regions],
            [successor.block for successor in successors],
            stands_alone and not row.is_terminator,
            scope.anchor,
        )
    if row.is_terminator:
        scope.terminator, scope.yielded = name, [value for group in operands for value in group]
    scope.results.append(results)
    return [Value._made(result, scope) for result in results]


def own_type(literal: Any, integer: str = "index") -> str:
    try:
        element, shape = own_element(literal, integer), np.shape(literal)
    except ValueError:
        raise invalid("the rows of this constant differ in length") from None
    return shaped("vector", shape, element) if shape else element


def literal_text(literal: Any, type: str) -> str:
    try:
        return constant_text(literal, type)
    except (ValueError, OverflowError) as error:
        raise invalid(str(error)) from None


def as_value(operand: Operand, type: str | None = None) -> Value:
    """A number becomes a constant outside the open regions, as a mask's may hold only one op."""
    if isinstance(operand, Value):
        return operand
    draft, place = current_draft(), users_place()
    entry = draft.scope.entry
    text = literal_text(operand, type or own_type(operand))
    if text not in entry.constants:
        with faults_at(place):
            [entry.constants[text]] = draft.builder.add_op(
                entry.block,
                _location(entry, place),
                "arith.constant",
                [],
                [],
                {"value": text},
                [],
                [],
                True,
                entry.anchor,
            )
    return Value._made(entry.constants[text], entry)


def as_list(operands: Any) -> list[Any]:
    """A group of operands, which may be given as its only member, or as None."""
    if isinstance(operands, list | tuple | range):
        return list(operands)
    return [] if operands is None else [operands]


def as_values(operands: Any, types: Sequence[str] = ()) -> list[Value]:
    return [
        as_value(operand, types[i] if i < len(types) else None)
        for i, operand in enumerate(as_list(operands))
    ]


def types_of(values: Sequence[Value]) -> list[str]:
    return [value.type for value in values]


def returned(results: Sequence[Value]) -> Any:
    """As from a Python function: nothing, one value, or a tuple."""
    return tuple(results) if len(results) > 1 else results[0] if results else None
