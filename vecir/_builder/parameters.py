"""The parameters of an op's function, which follow the order of the op's text."""

from __future__ import annotations

import re
from inspect import Parameter, Signature
from typing import Any

from .conventions import DEFAULTS
from .table import Row, Slot, python_name

FIXED_TYPES = {"index": "index", "i1": "i1", "i32": "i32", "i64": "i64", "ptr": "!llvm.ptr"}

_ANNOTATIONS = {
    "unit": "bool",
    "bool": "bool",
    "int": "int",
    "int32": "int",
    "ints": "Sequence[int]",
    "ints32": "Sequence[int]",
    "int_list": "Sequence[int]",
    "array": "Sequence[Any]",
    "constant": "Any",
    "any": "Any",
}


def static_twin(row: Row, operand: Slot) -> Slot | None:
    """The attribute that holds the group's constant members, if the op has one."""
    return next((slot for slot in row.attributes if slot.name == f"static_{operand.name}"), None)


def needs_type(row: Row) -> bool:
    """Whether a result has a type that does not follow from the operands."""
    told = {slot.source for slot in row.operands if slot.kind == "same" and slot.arity != "?"}
    return not (row.infers_results or (row.name, "type") in DEFAULTS) and any(
        not (slot.arity or slot.source or slot.kind in FIXED_TYPES or slot.name in told)
        for slot in row.results
    )


def _parameter(name: str, annotation: str, default: Any = Parameter.empty) -> Parameter:
    annotation += " | None" if default is None and annotation != "Any" else ""
    kind = Parameter.POSITIONAL_OR_KEYWORD
    return Parameter(python_name(name), kind, default=default, annotation=annotation)


def _parts(row: Row) -> dict[str, tuple[str, str]]:
    """The annotation and the arity of everything that the caller gives, but the types."""
    parts = {
        slot.name: ("Operands" if slot.arity == "*" else "Operand", slot.arity)
        for slot in row.operands
    }
    for slot in row.attributes:
        if slot.name.startswith("static_") and slot.name.removeprefix("static_") in parts:
            parts[slot.name.removeprefix("static_")] = "Operands", ""
        else:
            parts[slot.name] = _ANNOTATIONS.get(slot.kind, "str"), "keyword" if slot.arity else ""
    parts |= dict.fromkeys(row.regions, ("Callable[..., Any]", ""))
    for name, (annotation, _) in parts.items():
        if (row.name, name) in DEFAULTS:
            parts[name] = annotation, "keyword"
    return parts | dict.fromkeys(row.successors, ("Block", ""))


def signature_of(row: Row) -> Signature:
    parts = _parts(row)
    shown = [*re.findall(r"\$(\w+)", row.syntax), *parts]
    names = sorted(parts, key=shown.index)
    listed = [name for name in names if parts[name][1] in ("", "*")]

    # The groups at the end may be left out. A type that must be given follows the first of them.
    required = len(listed)
    while required and parts[listed[required - 1]][1] == "*":
        required -= 1
    required += needs_type(row) and required < len(listed)

    parameters = [_parameter(name, parts[name][0]) for name in listed[:required]]
    types = "str" if len(row.results) == 1 and row.results[0].arity != "*" else "Sequence[str]"
    parameters += [_parameter("type", types)] if needs_type(row) else []
    parameters += [_parameter(name, parts[name][0], ()) for name in listed[required:]]
    parameters += [_parameter(n, parts[n][0], None) for n in names if parts[n][1] == "?"]
    keywords = [_parameter(n, parts[n][0], None) for n in names if parts[n][1] == "keyword"]
    keywords += [_parameter("type", types, None)] if row.results and not needs_type(row) else []
    parameters += [keyword.replace(kind=Parameter.KEYWORD_ONLY) for keyword in keywords]

    arities = [slot.arity for slot in row.results]
    gives = "Value" if arities == [""] else "Any" if arities else "None"
    return Signature(parameters, return_annotation=gives)
