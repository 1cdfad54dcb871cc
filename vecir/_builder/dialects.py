"""The modules in `vecir.dialects`. Each makes its functions when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import functions, structured
from .ops import op_function

WRITTEN_OUT: dict[str, Callable[..., Any]] = {
    "arith.constant": structured.constant,
    "cf.switch": structured.switch,
    "func.call": functions.call,
    "func.func": functions.func,
    "llvm.call": functions.call,
    "llvm.func": functions.llvm_func,
    "llvm.mlir.constant": structured.llvm_constant,
    "scf.for": structured.for_,
    "scf.if": structured.if_,
    "scf.reduce": structured.reduce,
    "scf.while": structured.while_,
    "vector.mask": structured.mask,
}


def dialect_module(dialect: str, ops: dict[str, str]) -> ModuleType:
    def find(name: str) -> Callable[..., Any]:
        if name not in ops:
            raise AttributeError(f"the {dialect} dialect has no op {name!r}")
        return WRITTEN_OUT.get(ops[name]) or op_function(ops[name])

    module = ModuleType(f"vecir.dialects.{dialect}", f"The ops of the {dialect} dialect.")
    vars(module).update(__all__=list(ops), __getattr__=find, __dir__=lambda: list(ops))
    return module
