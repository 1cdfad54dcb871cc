"""The warning of `njit`. Numba computes with narrow integers in 64 bits, and NumPy does not."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from ..values.base import Value
from ..values.mixed import alternatives
from ..values.numbers import Number, known_int
from .frame import Frame

NAMES = {
    ast.Add: "sum",
    ast.Sub: "difference",
    ast.Mult: "product",
    ast.Pow: "power",
    ast.LShift: "shift",
}


def _is_likely_to_fit(node: ast.BinOp | ast.AugAssign, operands: Sequence[Value]) -> bool:
    """For int32, the type of indices: a small step from one, or the distance between two."""
    steps = [abs(step) for operand in operands if (step := known_int(operand)) is not None]
    is_step = isinstance(node.op, ast.Add) and any(step < 2**8 for step in steps)
    return is_step or isinstance(node.op, ast.Sub)


def warn_if_numba_widens(
    frame: Frame, node: ast.BinOp | ast.AugAssign, operands: Sequence[Value], result: Value
) -> None:
    # In `a[i] += x`, the store would cut Numba's wider result to the same type.
    is_update = isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript)
    if is_update and getattr(operands[0], "kind", None) == getattr(result, "kind", None):
        return
    if type(node.op) not in NAMES or not isinstance(result, Number):
        return
    for _, number in alternatives(result):
        kind = number.kind
        if not kind.is_integer or kind.bits == 64:
            continue
        if not (kind.bits == 32 and kind.is_signed and _is_likely_to_fit(node, operands)):
            frame.e.warn(
                f"this {NAMES[type(node.op)]} is {kind} and may wrap, as in NumPy, where Numba "
                "would compute in 64 bits; convert an operand with int(), or use vecir.jit if "
                "NumPy's result is meant"
            )
