"""A whole kernel, as a module with one public function."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._errors import CompileError, compile_error
from . import library
from .arguments import declare
from .definition import Definition
from .effects import Plan
from .emitter import Emitter
from .functions import Function, Functions
from .outer import Guard, Resolver
from .signals import Refusal
from .syntax.tree import Tree
from .values.constants import NONE

del library  # Importing it fills the registry.


@dataclass(frozen=True)
class Translated:
    module: _core.Module
    result_form: Any
    guards: tuple[Guard, ...]
    hidden: tuple[tuple[str, Any], ...]
    warnings: list[tuple[str, int, str]]

    def specialization(self, key: _core.Key, function: _core.Function) -> _core.Specialization:
        names = tuple(name for name, _ in self.hidden)
        arrays = tuple(np.ndarray.view(array, np.ndarray) for _, array in self.hidden)
        return _core.Specialization(
            (key, function, self.result_form, self.guards, self.hidden, _core.Key(arrays, names))
        )


def _start(definition: Definition, plan: Plan, trees: dict[Definition, Tree]) -> Emitter:
    e = Emitter(plan)
    e.outer, e.functions = Resolver(e), Functions(e, trees)
    node = e.functions.tree_of(definition).root
    e.location = (definition.filename, node.lineno, node.col_offset + 1)
    e.functions.start(Function(definition.code.co_name, e.new_block()[0], e.location))
    return e


def _emit(e: Emitter, definition: Definition, parameters: list[str], key: _core.Key) -> Any:
    """Gives the form of the result."""
    root, entries = e.functions.root, iter(key)
    try:
        with e.inside(root.block):
            given = {name: declare(e, name, entries) for name in parameters}
            form, results = (e.functions.run(definition, given) or NONE).boxed(e)
            root.end(e, results)
        return form
    except Refusal as refusal:
        raise compile_error(str(refusal), root.location, refusal.error) from None
    except RecursionError:
        raise CompileError(
            "this kernel nests too deeply; split its longest expression or block", *root.location
        ) from None


def translate(definition: Definition, parameters: list[str], key: _core.Key) -> Translated:
    plan, trees = Plan(), dict[Definition, Tree]()
    while True:
        known, e = plan.size(), _start(definition, plan, trees)
        try:
            form = _emit(e, definition, parameters, key)
        except CompileError:
            if plan.keeps_constants or not e.functions.has_dropped_constants:
                raise
            plan.keeps_constants = True
            continue
        if plan.size() == known:
            break
    e.functions.add_to_module()
    hidden = tuple((f"'{name}'", array) for name, array, _ in e.functions.root.globals.values())
    return Translated(
        e.builder.finish(), form, tuple(e.outer.guards.values()), hidden, list(e.warnings)
    )
