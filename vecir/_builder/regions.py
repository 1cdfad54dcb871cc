"""A region is a Python function: it takes the block's arguments, and returns what to yield."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from .draft import Place, Scope, current_draft, invalid
from .values import Value, as_values, emit, returned


def annotated_types(body: Callable[..., Any]) -> list[str]:
    """The types in `def body(i: "index")`."""
    annotations = [p.annotation for p in inspect.signature(body).parameters.values()]
    if not all(isinstance(annotation, str) for annotation in annotations):
        raise invalid('each parameter needs a type, as in `def body(i: "index")`')
    return [annotation.strip("'\"") for annotation in annotations]


def arguments_of(scope: Scope) -> list[Value]:
    return [Value._made(argument, scope) for argument in scope.arguments]


def run_in(scope: Scope, body: Callable[..., Any]) -> Any:
    arguments = arguments_of(scope)
    try:
        inspect.signature(body).bind(*arguments)
    except TypeError:
        types = ", ".join(argument.type for argument in arguments)
        raise invalid(f"expected a function that takes ({types}), not {body!r}") from None
    with scope.draft.filling(scope):
        return body(*arguments)


def run_region(body: Callable[..., Any], types: Sequence[str]) -> tuple[Scope, Any]:
    """Its block, which has no terminator unless `body` built one, and what `body` returned."""
    draft = current_draft()
    scope = Scope(draft, types, draft.scope)
    return scope, run_in(scope, body)


def end_region(
    scope: Scope,
    terminator: str | None,
    outcome: Any,
    types: Sequence[str] = (),
    place: Place | None = None,
) -> list[Value]:
    """Closes the region, and gives what it yields. `types` are for the numbers in `outcome`."""
    with scope.draft.filling(scope):
        if terminator and not (scope.has_ended and outcome is None):
            emit(terminator, [as_values(outcome, types)], place=place)
    scope.is_closed = True
    return list(scope.yielded)


class Block:
    """One more block of the current region, to branch to. Fill it in a `with` statement."""

    __module__ = "vecir.dialects"

    def __init__(self, *types: str) -> None:
        draft = current_draft()
        if not draft.scope.first.is_new:
            raise invalid("a pass can add blocks only to the regions that it builds")
        self._scope = Scope(draft, types, draft.scope)
        self._scope.first = draft.scope.first
        self._scope.first.others.append(self._scope)

    def __enter__(self) -> Any:
        self._scope.draft.scopes.append(self._scope)
        return returned(arguments_of(self._scope))

    def __exit__(self, *exception: object) -> None:
        self._scope.draft.scopes.pop()

    @staticmethod
    def _scope_of(block: object) -> Scope:
        if not isinstance(block, Block) or block._scope.first is not current_draft().scope.first:
            raise invalid("a branch needs a vecir.dialects.Block of its own region")
        return block._scope
