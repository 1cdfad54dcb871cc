"""A whole kernel, as a module with one public function."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from .. import _core
from .._errors import CompileError, compile_error
from . import library
from .arguments import GivenLists, declare
from .definition import Definition
from .effects import ListPassing, Plan
from .emitter import Emitter
from .functions import Function, Functions
from .outer import Guard, Resolver
from .signals import Refusal
from .syntax.tree import Tree
from .values.constants import NONE
from .values.tuples import Tuple

del library  # Importing it fills the registry.

MOST_TRANSLATIONS = 200


@dataclass(frozen=True)
class Translated:
    module: _core.Module
    result_spec: Any
    guards: tuple[Guard, ...]
    hidden: tuple[tuple[str, Any], ...]
    warnings: list[tuple[str, int, str]]

    def specialization(self, key: _core.Key, function: _core.Function) -> _core.Specialization:
        names = tuple(name for name, _ in self.hidden)
        arrays = tuple(np.ndarray.view(array, np.ndarray) for _, array in self.hidden)
        return _core.Specialization(
            (key, function, self.result_spec, self.guards, self.hidden, _core.Key(arrays, names))
        )


class _Translation:
    """It goes through the kernel again for as long as that changes the plan."""

    def __init__(
        self, definition: Definition, parameters: list[str], key: _core.Key, plan: Plan
    ) -> None:
        self._definition, self._parameters, self._key = definition, parameters, key
        self._builder, self._plan, self._trees = _core.Builder(), plan, dict[Definition, Tree]()
        self.lists = GivenLists()

    def _start(self) -> Emitter:
        definition, e = self._definition, Emitter(self._builder, self._plan)
        self._plan.lists.start_translation()
        self.lists = GivenLists()
        e.outer, e.functions = Resolver(e), Functions(e, self._trees)
        node = e.functions.tree_of(definition).root
        e.location = (definition.filename, node.lineno, node.col_offset + 1)
        e.functions.start(Function(definition.code.co_name, e.new_block()[0], e.location))
        return e

    def _emit(self, e: Emitter) -> Any:
        """Gives the spec of the result."""
        root, entries = e.functions.root, iter(self._key)
        try:
            with e.inside(root.block):
                given = {name: declare(e, name, entries, self.lists) for name in self._parameters}
                result = e.functions.run(self._definition, given) or NONE
                changed = self.lists.to_write_back()
                spec, results = (Tuple((result, *changed)) if changed else result).boxed(e)
                root.end(e, results)
            return [itemgetter(0), spec] if changed else spec
        except Refusal as refusal:
            raise compile_error(str(refusal), root.location, refusal.error) from None
        except RecursionError:
            raise CompileError(
                "this kernel nests too deeply; split its longest expression or block",
                *root.location,
            ) from None

    def _finds_more_types(self) -> bool:
        lists = self._plan.lists
        lists.is_exploring = True
        with suppress(CompileError):
            self._emit(self._start())
        lists.is_exploring = False
        return lists.is_stale

    def run(self) -> Translated:
        plan = self._plan
        for _ in range(MOST_TRANSLATIONS):
            known, e = plan.size(), self._start()
            try:
                spec = self._emit(e)
            except CompileError:
                if plan.lists.is_stale or (plan.lists.lacks_item and self._finds_more_types()):
                    continue
                if plan.keeps_constants or not e.functions.has_dropped_constants:
                    raise
                plan.keeps_constants = True
                continue
            if plan.size() == known and not plan.lists.is_stale:
                return self._finish(e, spec)
        raise CompileError("the types of this kernel's lists keep changing", *e.location)

    def _finish(self, e: Emitter, spec: Any) -> Translated:
        effects, root = e.effects, e.functions.root
        self._plan.wants_lists |= any(
            effects.origin_of(written) in self.lists.as_arrays or not effects.is_traced(written)
            for written in effects.writes
        )
        e.functions.add_to_module()
        hidden = tuple((f"'{name}'", array) for name, array, _ in root.globals.values())
        guards = tuple(e.outer.guards.values())
        return Translated(e.builder.finish(), spec, guards, hidden, list(e.warnings))


def translate(definition: Definition, parameters: list[str], key: _core.Key) -> Translated:
    """List arguments pass in the first way that compiles, and that gives what lists would.

    If no way does both, a kernel that uses a list of numbers as an array gets an array.
    """
    if not any(entry.sort == "list" for entry in key):
        return _Translation(definition, parameters, key, Plan()).run()
    translated: dict[ListPassing, Translated] = {}
    errors: dict[ListPassing, CompileError] = {}
    for passing in ListPassing:
        plan = Plan(list_passing=passing)
        translation = _Translation(definition, parameters, key, plan)
        try:
            translated[passing] = translation.run()
        except CompileError as error:
            errors[passing] = error
            continue
        if not (plan.wants_lists and translation.lists.as_arrays):
            return translated[passing]
    if ListPassing.NUMBERS_AS_ARRAYS in errors:
        raise errors[ListPassing.AS_LISTS]
    return translated[ListPassing.NUMBERS_AS_ARRAYS]
