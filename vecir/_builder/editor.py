"""Runs a pass or some patterns, written in Python, on a private copy of a module."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import vecir._core as _core

from .._cells import readable_name
from .._errors import CompileError, Error, VerifyError
from .._modules.passes import Pattern, name_of
from .draft import Draft, Place, Scope, building, invalid
from .graph import Op


def _place_of(function: Callable[..., Any]) -> Place:
    """Of its definition, if it has one."""
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return (readable_name(code.co_filename), code.co_firstlineno) if code else ("", 0)


class Editor(Draft):
    """The copy while its pass runs. The IR may be invalid until that ends."""

    def __init__(self, builder: _core.Builder) -> None:
        super().__init__(builder)
        self.is_open = True
        self.edit_count = 0
        self.authors: set[Place] = set()

    def require_editable(self, place: Place) -> None:
        if not self.is_open:
            raise invalid("the pass that this op belongs to has ended", place)

    def edit_by(self, author: Place) -> Place:
        self.require_editable(author)
        self.edit_count += 1
        self.authors.add(author)
        return author

    def require_usable(self, scope: Scope | None, place: Place) -> None:
        """Left to the verifier, since a pass may move on to any part of the module."""

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with building(self):
                yield
        finally:
            self.is_open = False

    def finish(self, functions: Sequence[Callable[..., Any]]) -> _core.Module:
        try:
            return self.builder.finish()
        except VerifyError as error:
            place, where = (error.filename, error.line), ""
            if place not in self.authors:
                # The fault is in an op that was left alone, such as the call of an erased function.
                where = f" ({error.filename}:{error.line})" if error.line else ""
                place = _place_of(functions[0])
            names = ", ".join(map(name_of, functions))
            raise invalid(f"{names} left invalid IR: {error.message}{where}", place) from None


def run_pass(function: Callable[[Op], object], builder: _core.Builder) -> _core.Module:
    editor = Editor(builder)
    with editor.running():
        outcome = function(Op._of(editor, builder.root()))
    if outcome is not None:
        raise TypeError(
            f"the pass {name_of(function)} returned {type(outcome).__name__}; a pass changes the "
            "module that it is given, and a function of one op needs @vecir.pattern"
        )
    return editor.finish([function])


def _apply(pattern: Pattern, place: Place, op: Op) -> None:
    with op.before():
        outcome = pattern._function(op)
    if outcome is not None:
        try:
            op._replace(outcome, place)
        except Error as error:
            raise invalid(f"in what {name_of(pattern)} returned: {error.message}", place) from None


def run_patterns(patterns: Sequence[Pattern], builder: _core.Builder) -> _core.Module:
    editor = Editor(builder)
    candidates: dict[str, list[tuple[Pattern, Place]]] = {}
    for pattern in patterns:
        for name in pattern._names:
            candidates.setdefault(name, []).append((pattern, _place_of(pattern)))
    latest: deque[Pattern] = deque(maxlen=100)

    def visit(handle: _core.Op) -> None:
        op = Op._of(editor, handle)
        for pattern, place in candidates[handle.name]:
            edits_before = editor.edit_count
            _apply(pattern, place, op)
            if editor.edit_count != edits_before:
                latest.append(pattern)
            if handle.is_erased:
                break

    with editor.running():
        unsettled = builder.rewrite(tuple(candidates), visit)
    if unsettled:
        names = [name_of(pattern) for pattern in patterns if pattern in latest]
        raise CompileError(
            (
                f"the pattern {names[0]} never settles"
                if len(names) == 1
                else f"the patterns {', '.join(names)} never settle"
            )
            + f", as a '{unsettled.name}' is rewritten over and over; return None, and build "
            "nothing with an effect, for an op that is as it should be",
            *_place_of(latest[-1]),
        )
    return editor.finish(patterns)
