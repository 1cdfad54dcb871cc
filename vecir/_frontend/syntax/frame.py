"""The state of one function while it is translated."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager

from ..._errors import CompileError, compile_error
from ..declared import cast
from ..emitter import Emitter
from ..signals import Refusal
from ..values.base import Value
from ..values.closures import Scope
from ..values.maybe import UNSET
from ..values.merging import Slots
from .liveness import Names
from .paths import Path
from .tree import Tree


class Frame:
    def __init__(
        self, e: Emitter, tree: Tree, parameters: Slots, outer: Scope | None = None
    ) -> None:
        self.e = e
        self.tree = tree
        self._outer = outer
        self.liveness = tree.liveness
        self.path = Path(e, dict.fromkeys(tree.local_names, UNSET) | parameters)
        self.live_around_marked_loops: Names = frozenset()
        self.loop_depth = 0
        self.has_returned = False
        self.unset_reads: list[CompileError] | None = None
        """The reads of unassigned variables in this pass over a loop's body; None outside loops."""
        for name in parameters.keys() & tree.declared.keys():
            self.bind(name, parameters[name])

    def lookup(self, name: str) -> Value | None:
        if name in self.tree.local_names:
            if self.has_returned:
                raise Refusal(
                    f"an inner function cannot read '{name}' once {self.tree.root.name} has "
                    f"returned; give it a parameter {name}={name}"
                )
            return self.path.slots.get(name, UNSET)
        return self._outer.lookup(name) if self._outer else None

    def is_rebound(self, name: str) -> bool:
        if name in self.tree.local_names:
            return self.tree.is_rebound(name)
        return self._outer is not None and self._outer.is_rebound(name)

    def bind(self, name: str, value: Value) -> None:
        if name in self.tree.declared:
            value = cast(self.e, value, self.tree.declared[name], f"'{name}'")
        self.path.slots[name] = value.bound_to_name(self.e)

    @contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Ops get the place of `node`, and so does a refusal."""
        e, definition = self.e, self.tree.definition
        outer = e.location, e.place
        if not definition.options.is_library:
            e.location = (definition.filename, node.lineno, node.col_offset + 1)
        e.place = node
        try:
            e.functions.count_node()
            yield
        except Refusal as refusal:
            error = compile_error(str(refusal), e.location, refusal.error)
            # The file may have been edited, or lie on another machine.
            if not definition.options.is_library and (line := definition.text.line(error.line)):
                error._show(line)
            raise error from None
        finally:
            e.location, e.place = outer
