"""The state of one function while it is translated. A called kernel is inlined, in a new frame."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from .._errors import CompileError
from .arguments import Arguments
from .casts import convert
from .definition import Definition
from .emitter import Emitter
from .liveness import Liveness, Names
from .merging import Forms, Variables, all_types, flatten_all, join_into, rebuild_all
from .outer import Resolver
from .values import BOOL, Const, Refusal, Scalar, Value

# Jumps are flags, so that control flow stays structured. No Python variable has such a name.
SKIPPING = "<skipping>"  # the rest of this iteration, or of the function, is not run
LEAVING = "<leaving>"  # the innermost loop ends
RETURNED = "<returned>"
RESULT = "the result"
JUMP_STATE = frozenset({SKIPPING, LEAVING, RETURNED, RESULT})

# Each call is inlined, and a loop's body is read again if its types widen, so nests multiply.
MOST_NODES = 30_000


@dataclass
class Translation:
    """What all the frames of one compilation share."""

    e: Emitter
    arguments: Arguments
    resolver: Resolver = field(default_factory=Resolver)
    call_stack: list[Definition] = field(default_factory=list)
    warnings: dict[tuple[str, int, str], None] = field(default_factory=dict)
    nodes_read: int = 0

    def from_python(self, name: str, value: Any) -> Value:
        if isinstance(value, np.ndarray):
            return self.arguments.global_array(name, value)
        if isinstance(value, tuple):
            return tuple(self.from_python(f"{name}[{i}]", item) for i, item in enumerate(value))
        if isinstance(value, list | dict | set):
            raise Refusal(f"'{name}' is a {type(value).__name__}; make it a tuple or a NumPy array")
        return Const(value)


class UnsetRead(Exception):
    """A variable has no type yet, though a later part of a loop may still give it one."""


class Frame:
    """A variable that `variables` lacks is one that nothing reads on the present path."""

    def __init__(self, shared: Translation, definition: Definition, variables: Variables) -> None:
        self.shared = shared
        self.e = shared.e
        self.definition = definition
        self.tree = definition.parse()
        self.liveness = Liveness(self.tree.body)
        self.variables = variables
        self.live_at_jumps: Names = frozenset()
        self.live_around_marked_loops: Names = frozenset()
        self.loop_depth = 0
        self.unset_reads: list[CompileError] | None = None
        """Those of this pass over a loop's body; None outside loops."""

    @contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Ops get the place of `node`, and so does a refusal."""
        outer = self.e.location
        place = self.e.location = (
            self.definition.filename,
            node.lineno,
            node.col_offset + 1,
        )
        self.shared.nodes_read += 1
        try:
            if self.shared.nodes_read > MOST_NODES:
                raise Refusal(
                    f"this kernel grows past the limit of {MOST_NODES} statements and expressions "
                    "as its calls are inlined and its loops are typed; split it"
                )
            yield
        except Refusal as refusal:
            raise CompileError(str(refusal), *place) from None
        finally:
            self.e.location = outer

    @contextmanager
    def until_unset_read(self) -> Iterator[None]:
        """Such a read ends this path, in a pass that serves only to find the loop's types."""
        try:
            yield
        except UnsetRead:
            self.variables = {}

    def branch(
        self,
        condition: Scalar | Const,
        if_true: Callable[[], None],
        if_false: Callable[[], None],
        live: Names,
        is_written: bool = False,
    ) -> None:
        """Run one of two actions, and merge the variables that are `live` afterwards.

        The report mentions only a branch that `is_written` in the source.
        """
        if isinstance(condition, Const):
            (if_true if condition.value else if_false)()
            return
        e, before = self.e, self.variables
        blocks, outcomes = [e.new_block()[0], e.new_block()[0]], []
        for block, action in zip(blocks, (if_true, if_false), strict=True):
            self.variables = dict(before)
            with e.inside(block):
                action()
            outcomes.append(self.variables)

        present = {name for outcome in outcomes for name in outcome}
        kept = {
            name
            for name in present
            if all(outcome.get(name, before.get(name)) is before.get(name) for outcome in outcomes)
        }
        if any(getattr(outcome.get(SKIPPING, Const(False)), "value", True) for outcome in outcomes):
            live |= self.live_at_jumps
        changed = sorted((present - kept) & (live | JUMP_STATE))
        forms: Forms = {}
        for outcome in outcomes:
            forms = join_into(forms, outcome, changed)
        for block, outcome in zip(blocks, outcomes, strict=True):
            with e.inside(block):
                e.add("scf.yield", flatten_all(e, outcome, forms))
        marks = {} if is_written else {"vecir.implicit": "unit"}
        results = e.add("scf.if", [convert(e, condition, BOOL)], all_types(forms), marks, blocks)
        self.variables = {name: before[name] for name in kept} | rebuild_all(e, forms, results)

    def choose(
        self,
        condition: Scalar | Const,
        if_true: Callable[[], Value],
        if_false: Callable[[], Value],
        is_written: bool = False,
    ) -> Value:
        """Evaluate one of two expressions."""
        name = "this expression"

        def evaluate(expression: Callable[[], Value]) -> None:
            with suppress(UnsetRead):
                self.variables[name] = expression()

        actions = partial(evaluate, if_true), partial(evaluate, if_false)
        self.branch(condition, *actions, frozenset({name}), is_written)
        if name not in self.variables:
            raise UnsetRead
        return self.variables.pop(name)
