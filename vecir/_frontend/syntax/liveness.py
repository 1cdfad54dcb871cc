"""Which variables may be read later, so that only those are merged and carried."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

Names = frozenset[str]


def _loads_and_stores(node: ast.AST) -> tuple[Names, Names]:
    """They are kept on the node, since walking is much of the front end's time."""
    if "loads_and_stores" not in vars(node):
        names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
        vars(node)["loads_and_stores"] = (
            frozenset(name.id for name in names if isinstance(name.ctx, ast.Load)),
            frozenset(name.id for name in names if not isinstance(name.ctx, ast.Load)),
        )
    found: tuple[Names, Names] = vars(node)["loads_and_stores"]
    return found


def names_in(nodes: Iterable[ast.AST | None], context: type[ast.expr_context]) -> Names:
    """To delete a variable counts as a store. The nodes must not change afterwards."""
    found = (_loads_and_stores(node)[context is ast.Store] for node in nodes if node is not None)
    return frozenset[str]().union(*found)


def jumps_in(body: Sequence[ast.stmt], own_loop: bool = True) -> Iterator[ast.stmt]:
    """The returns in `body`, and the breaks and continues of the loop that it belongs to."""
    for node in body:
        if isinstance(node, ast.Return) or (
            own_loop and isinstance(node, ast.Break | ast.Continue)
        ):
            yield node
        elif isinstance(node, ast.If | ast.For | ast.While):
            yield from jumps_in(node.body, own_loop and isinstance(node, ast.If))
            yield from jumps_in(node.orelse, own_loop)


def always_jumps(body: Sequence[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return always_jumps(last.body) and always_jumps(last.orelse)
    return isinstance(last, ast.Return | ast.Break | ast.Continue)


class Liveness:
    def __init__(self, body: Sequence[ast.stmt], captured: Names) -> None:
        """An inner function may read those that are `captured` wherever it is called."""
        self._captured = captured
        self.after: dict[ast.stmt, Names] = {}
        """For a jump, what is live where it leads."""
        self.between_iterations: dict[ast.stmt, Names] = {}
        self.overwritten: dict[ast.stmt, Names] = {}
        """What is read after a loop, and assigned by any one iteration before it is read."""
        self._block(body, frozenset(), frozenset(), frozenset())

    def _block(
        self, body: Sequence[ast.stmt], live: Names, at_break: Names, at_continue: Names
    ) -> Names:
        for node in reversed(body):
            targets = {ast.Break: at_break, ast.Continue: at_continue, ast.Return: frozenset[str]()}
            live = self.after[node] = targets.get(type(node), live)
            live = self._before(node, live, at_break, at_continue) | self._captured
        return live

    def _before(self, node: ast.stmt, live: Names, at_break: Names, at_continue: Names) -> Names:
        if isinstance(node, ast.If):
            branches = (
                self._block(body, live, at_break, at_continue) for body in (node.body, node.orelse)
            )
            return names_in([node.test], ast.Load).union(*branches)
        if isinstance(node, ast.For | ast.While):
            return self._before_loop(
                node, live, self._block(node.orelse, live, at_break, at_continue)
            )
        read = names_in([node], ast.Load)
        if isinstance(node, ast.AugAssign):
            return live | read | names_in([node.target], ast.Store)
        only_declares = isinstance(node, ast.AnnAssign) and node.value is None
        return live if only_declares else (live - names_in([node], ast.Store)) | read

    def _before_loop(self, loop: ast.For | ast.While, at_break: Names, at_end: Names) -> Names:
        header = loop.target if isinstance(loop, ast.For) else loop.test
        head = at_end | names_in([header], ast.Load)
        targets = names_in([header], ast.Store)
        while not (needed := self._block(loop.body, head, at_break, head) - targets) <= head:
            head |= needed
        self.overwritten[loop] = at_end - needed - names_in([header], ast.Load)
        self.between_iterations[loop] = head
        return head | names_in([loop.iter], ast.Load) if isinstance(loop, ast.For) else head
