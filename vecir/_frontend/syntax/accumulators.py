"""Variables that a loop sums into."""

from __future__ import annotations

import ast

from ..emitter import Emitter
from ..values.base import Schema, Value
from ..values.mixed import Mixed, NumberSchema, any_of
from .liveness import Names, names_in


def accumulators(loop: ast.stmt) -> Names:
    """The variables that the loop only adds to, subtracts from or multiplies."""
    summed: set[ast.expr] = set()
    for node in ast.walk(loop):
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
            summed.add(node.target)
        elif isinstance(node, ast.Assign) and isinstance(
            getattr(node.value, "op", None), ast.Add | ast.Sub | ast.Mult
        ):
            read = names_in([node.value], ast.Load)
            summed.update(target for target in node.targets if getattr(target, "id", "") in read)
    others = (node for node in ast.walk(loop) if isinstance(node, ast.Name) and node not in summed)
    return names_in(summed, ast.Store) - names_in(others, ast.Store)


def as_reduction(schema: Schema, wider: Schema, on_entry: Value) -> Schema:
    """A sum whose steps depend on its present type could not be reordered.

    So where Python's numbers are summed with those of one NumPy type, it takes that type at once.
    """
    if not isinstance(wider, NumberSchema):
        return wider
    kind = wider.promoted
    others_yield = all(
        case.kind == kind
        or (case.kind.weak and (kind.is_float or not case.known or case.fits_in(kind)))
        for case in wider.cases
    )
    is_due = schema == any_of(kind) or (isinstance(on_entry, Mixed) and on_entry.was_split)
    return any_of(kind) if is_due and others_yield and not kind.weak else wider


def warn_if_narrow(e: Emitter, name: str, start: Schema, schema: Schema) -> None:
    if isinstance(start, NumberSchema) and isinstance(schema, NumberSchema):
        kind = schema.promoted
        if start.promoted.is_python_int and kind.is_integer and kind.bits <= 16:
            e.warn(
                f"'{name}' becomes {kind} in this loop, as in NumPy, and will wrap early; "
                "start it as np.int64(0) for a wide sum"
            )
