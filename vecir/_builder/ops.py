"""The function that a row of the op table gives."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from .._modules.quoting import quoted
from .._modules.spelling import element_of, kind_of, shape_of, shaped, with_element
from .conventions import DEFAULTS, LOOKS_AROUND, REGION_ARGUMENTS, TERMINATORS, Call
from .draft import Scope, current_draft, invalid
from .parameters import FIXED_TYPES, needs_type, signature_of, static_twin
from .regions import Block, annotated_types, end_region, run_region
from .table import Row, Slot, has_op, python_name, row_of
from .values import Value, as_list, as_value, emit, literal_text, own_type, returned, types_of

_DYNAMIC = -(2**63)
_VECTOR_CLASSES = {"vector", "int_vector", "mask"}


def _attribute_text(row: Row, slot: Slot, given: Any) -> str:
    if isinstance(given, np.ndarray | np.generic) and slot.kind != "constant":
        given = given.tolist()
    if slot.kind in ("string", "symbol") and not isinstance(given, str):
        raise invalid(f"'{slot.name}' must be a str, not {given!r}")
    if slot.kind in ("string", "symbol"):
        return "@" * (slot.kind == "symbol") + quoted(given)
    if slot.name == "iterator_types":
        return _plain_text([f"#{row.dialect}.iterator_type<{kind}>" for kind in given])
    if slot.kind == "unit":
        return "unit"
    if slot.kind.startswith("#") and not str(given).startswith(("#", "<")):
        return f"<{given}>"
    if slot.kind == "constant" and not isinstance(given, str):
        return literal_text(given, own_type(given))
    return _plain_text(given)


def _plain_text(given: Any) -> str:
    """A str is MLIR text already, though an affine map may go without its name."""
    if isinstance(given, list | tuple | range):
        return f"[{', '.join(map(_plain_text, given))}]"
    if isinstance(given, Value):
        raise invalid("this must be known while the op is built, so it cannot be a value")
    if isinstance(given, bool | np.bool_):
        return str(given).lower()
    return f"affine_map<{given}>" if str(given).startswith("(") else str(given)


class _Typing:
    """Finds the types that the numbers among an op's operands must take."""

    def __init__(self, row: Row, groups: dict[str, list[Any]], results: list[str]) -> None:
        self.row, self.groups, self.results = row, groups, results
        self.slots = {slot.name: slot for slot in row.operands + row.results}

    def type_in(self, slot: Slot, literal: Any) -> str:
        if slot.kind in FIXED_TYPES:
            return FIXED_TYPES[slot.kind]
        if known := self._known(slot):
            return known
        if not slot.source:
            return self._guess(slot, literal)
        source = self.type_in(self.slots[slot.source], literal)
        return {"same": source, "element": element_of(source), "mask": with_element(source, "i1")}[
            slot.kind
        ]

    def _known(self, slot: Slot) -> str | None:
        if self.row.results == [slot] and self.results:
            return self.results[0]
        twins = [s for s in self.slots.values() if (s.kind, s.source) == ("same", slot.name)]
        for member in self.groups.get(slot.name, []):
            if isinstance(member, Value) and (slot.kind, slot.arity) != ("any", "*"):
                return member.type
        return next(filter(None, map(self._known, twins)), None)

    def _nearest(self, *kinds: str) -> str | None:
        values = [v for group in self.groups.values() for v in group if isinstance(v, Value)]
        return next((t for t in self.results + types_of(values) if kind_of(t) in kinds), None)

    def _guess(self, slot: Slot, literal: Any) -> str:
        """Data takes the element type of the op's buffer or vector, and that vector's shape."""
        classes = set(slot.kind.split("|"))
        own = own_type(literal, "i64" if self.row.dialect == "llvm" else "index")
        vector, element = self._nearest("vector"), element_of(own)
        if classes & {"mask", "bools"}:
            element = "i1"
        elif classes == {"floats"} and not element.startswith("f"):
            element = "f64"
        elif classes & {"scalar", "vector", "any"} and not self.row.is_elementwise:
            peer = self._nearest("memref", "tensor") or (classes != {"any"} and vector)
            element = element_of(peer) if peer and not self.row.is_terminator else element
        if kind_of(own) == "scalar" and vector:
            if self.row.is_elementwise or classes <= _VECTOR_CLASSES:
                return shaped("vector", shape_of(vector), element)
        return with_element(own, element)


def _operands(row: Row, call: Call, types: list[str]) -> dict[str, list[Value]]:
    """Takes the integers of a mixed group out to its attribute, and makes constants of the rest."""
    groups = {}
    for slot in row.operands:
        given = call[slot.name]
        members = as_list(given) if slot.arity == "*" or given is None else [given]
        if twin := static_twin(row, slot):
            call[twin.name] = [_DYNAMIC if isinstance(m, Value) else m for m in members]
            members = [member for member in members if isinstance(member, Value)]
        groups[slot.name] = members
    typing = _Typing(row, groups, types)
    for slot in row.operands:
        for i, member in enumerate(groups[slot.name]):
            if not isinstance(member, Value):
                groups[slot.name][i] = as_value(member, typing.type_in(slot, member))
    return groups


def _build_region(row: Row, body: Callable[..., Any], call: Call) -> tuple[Scope, list[Value]]:
    rule = REGION_ARGUMENTS.get(row.name)
    scope, outcome = run_region(body, rule(call) if rule else annotated_types(body))
    terminator = TERMINATORS.get(row.name, f"{row.dialect}.yield")
    return scope, end_region(scope, terminator if has_op(terminator) else None, outcome)


def _result_types(row: Row, call: Call, given: list[str], yielded: list[Value]) -> list[str]:
    """An empty list leaves it to the core to infer them."""
    if not given and (rule := DEFAULTS.get((row.name, "type"))):
        return as_list(rule(call))
    if not given and row.regions and not row.infers_results:
        return types_of(yielded)
    if given and row.is_elementwise and needs_type(row) and kind_of(given[0]) == "scalar":
        return [with_element(call[row.operands[0].name].type, given[0])]
    return given


def _build(row: Row, call: Call) -> Any:
    draft = current_draft()
    given = [draft.spelled(type) for type in as_list(call["type"] if row.results else None)]
    if given:
        call["type"] = given[0]
    groups = _operands(row, call, given)
    call |= {
        s.name: groups[s.name] if s.arity == "*" else returned(groups[s.name]) for s in row.operands
    }
    for name in [slot.name for slot in row.attributes] + row.regions:
        if call[name] is None and (rule := DEFAULTS.get((row.name, name))):
            call[name] = rule(call)
    attributes = {
        slot.name: _attribute_text(row, slot, call[slot.name])
        for slot in row.attributes
        if call[slot.name] is not None and (slot.kind != "unit" or call[slot.name])
    }
    regions = [_build_region(row, call[name], call) for name in row.regions]
    results = emit(
        row.name,
        list(groups.values()),
        _result_types(row, call, given, regions[-1][1] if regions else []),
        attributes,
        [scope for scope, _ in regions],
        [Block._scope_of(call[name]) for name in row.successors],
        stands_alone=row.name not in LOOKS_AROUND,
    )
    return returned(results)


@cache
def op_function(name: str) -> Callable[..., Any]:
    row = row_of(name)
    signature = signature_of(row)
    names = [slot.name for slot in row.operands + row.attributes] + row.regions + row.successors
    own_names = {python_name(name): name for name in names}

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{name}({', '.join(signature.parameters)}): {error}") from None
        bound.apply_defaults()
        return _build(row, {own_names.get(key, key): v for key, v in bound.arguments.items()})

    function.__name__ = function.__qualname__ = python_name(name.partition(".")[2])
    function.__module__ = f"vecir.dialects.{row.dialect}"
    function.__doc__ = f"{row.summary}\n\n{name} {row.signature}"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function
