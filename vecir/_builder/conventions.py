"""What the table's rows do not say: the parts of an op that its caller may leave out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._modules.spelling import element_of, kind_of, shape_of

# The arguments of one call of an op's function, by the names in the op's signature.
Call = dict[str, Any]


def _base_if_tensor(call: Call) -> list[str]:
    return [call["base"].type] if kind_of(call["base"].type) == "tensor" else []


def _transferred_rank(call: Call) -> int:
    """The vector's dimensions, but for those that each element of the base covers."""
    vector = call["value"].type if "value" in call else call["type"]
    return len(shape_of(vector)) - len(shape_of(element_of(call["base"].type)))


def _last_dimensions(call: Call) -> str:
    dimensions = [f"d{d}" for d in range(len(shape_of(call["base"].type)))]
    last = dimensions[max(0, len(dimensions) - _transferred_rank(call)) :]
    return f"({', '.join(dimensions)}) -> ({', '.join(last)})"


def _elements(call: Call) -> list[str]:
    outputs = call["outputs"]
    operands = call["inputs"] + (outputs if isinstance(outputs, list) else [outputs])
    return [v.type if kind_of(v.type) == "vector" else element_of(v.type) for v in operands]


def _position(call: Call) -> list[str]:
    return ["index"] * len(shape_of(call["type"]))


_LINALG_WITH_BODIES = ["linalg.generic", "linalg.map", "linalg.reduce"]


def has_implied_body(op: str) -> bool:
    """The core writes it, so the op's function takes none."""
    return op.startswith("linalg.") and op not in _LINALG_WITH_BODIES


# By op and parameter.
DEFAULTS: dict[tuple[str, str], Callable[[Call], Any]] = {
    ("llvm.getelementptr", "noWrapFlags"): lambda call: 0,
    ("affine.for", "step"): lambda call: 1,
    ("vector.scatter", "type"): _base_if_tensor,
    ("vector.transfer_read", "in_bounds"): lambda call: [False] * _transferred_rank(call),
    ("vector.transfer_read", "permutation_map"): _last_dimensions,
    ("vector.transfer_write", "in_bounds"): lambda call: [False] * _transferred_rank(call),
    ("vector.transfer_write", "permutation_map"): _last_dimensions,
}

# The types of a region's arguments. Without a rule here, its function's annotations give them.
REGION_ARGUMENTS: dict[str, Callable[[Call], list[str]]] = {
    "affine.parallel": lambda call: ["index"] * len(call["steps"]),
    "affine.for": lambda call: ["index", *(v.type for v in call["inits"])],
    **dict.fromkeys(_LINALG_WITH_BODIES, _elements),
    "memref.generic_atomic_rmw": lambda call: [element_of(call["base"].type)],
    "tensor.generate": _position,
    "tensor.pad": _position,
    "scf.forall": lambda call: (
        ["index"] * len(call["staticStep"]) + [v.type for v in call["outputs"]]
    ),
    "scf.parallel": lambda call: ["index"] * len(call["lower"]),
    "vecir.each_lane": lambda call: ["index", *(element_of(v.type) for v in call["inputs"])],
}

# What ends a region, where that is not the `yield` of the op's dialect.
TERMINATORS = {
    "memref.alloca_scope": "memref.alloca_scope.return",
    "memref.generic_atomic_rmw": "memref.atomic_yield",
    "scf.forall": "scf.forall.in_parallel",
    "scf.forall.in_parallel": "",
    "scf.parallel": "scf.reduce",
}

# Ops, other than terminators, whose rules concern the ops around them.
LOOKS_AROUND = {"linalg.index", "tensor.parallel_insert_slice"}
