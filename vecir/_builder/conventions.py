"""What the table's rows do not say: the parts of an op that its caller may leave out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .spelling import element_of, kind_of

# The arguments of one call of an op's function, by the names in the op's signature.
Call = dict[str, Any]


def _base_if_tensor(call: Call) -> list[str]:
    return [call["base"].type] if kind_of(call["base"].type) == "tensor" else []


# By op and parameter.
DEFAULTS: dict[tuple[str, str], Callable[[Call], Any]] = {
    ("llvm.getelementptr", "noWrapFlags"): lambda call: 0,
    ("vector.scatter", "type"): _base_if_tensor,
}

# The types of a region's arguments. Without a rule here, its function's annotations give them.
REGION_ARGUMENTS: dict[str, Callable[[Call], list[str]]] = {
    "vecir.each_lane": lambda call: ["index", *(element_of(v.type) for v in call["inputs"])],
}

# Ops, other than terminators, whose rules concern the ops around them.
LOOKS_AROUND = {"linalg.index"}
