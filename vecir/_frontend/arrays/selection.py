"""The elements that a boolean mask selects."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..emitter import Emitter, Ir
from ..kinds import BOOL, INT64
from ..values.numbers import Number, from_index
from .expression import (
    CHEAP,
    Expression,
    Operand,
    adopt,
    allocate,
    unstored,
    will_read,
    will_traverse,
)
from .traversal import ANY_ORDER, IN_ORDER, LoopEmitter, nest
from .views import Array


def count_true(e: Emitter, mask: Array) -> Ir:
    def visit(position: list[Ir], carried: list[Ir]) -> list[Ir]:
        is_on = e.op(
            "arith.index_castui", mask.element(e, position).convert(e, BOOL), to=e.index_type
        )
        return [e.op("arith.addi", carried[0], is_on)]

    will_traverse(e, [mask], mask.sizes)
    return nest(e, mask.sizes, [e.index(0)], visit, ANY_ORDER)[0]


def where_true(
    e: Emitter,
    mask: Array,
    inits: list[Ir],
    visit: Callable[[list[Ir], list[Ir]], list[Ir]],
    marks: dict[str, str] = IN_ORDER,
    innermost: LoopEmitter | None = None,
) -> list[Ir]:
    """As `nest`, over the positions that are on."""

    def visit_if_on(position: list[Ir], carried: list[Ir]) -> list[Ir]:
        is_on = mask.element(e, position).convert(e, BOOL)
        return e.implicit_if(is_on, lambda: visit(position, carried), lambda: carried, carried)

    return nest(e, mask.sizes, inits, visit_if_on, marks, innermost)


def number_the_true(
    e: Emitter, mask: Array, count: Ir, visit: Callable[[list[Ir], Ir], None]
) -> None:
    """`visit` takes each position that is on, and how many came before it."""

    def visit_and_count(position: list[Ir], carried: list[Ir]) -> list[Ir]:
        # Another thread may have changed the mask since it was counted.
        flags = {"axis": "0", "unsigned": "unit", "check": "unit"}
        visit(position, e.add("vecir.index", [carried[0], count], [e.index_type], flags)[0])
        return [e.with_int("arith.addi", carried[0], 1)]

    where_true(e, mask, [e.index(0)], visit_and_count)


class Selection(Expression):
    """`dense[mask]`. What goes through all its elements can go through `dense` under the mask."""

    def __init__(self, e: Emitter, dense: Array, mask: Array, count: Ir) -> None:
        self.dense, self.mask = dense, mask
        operands = [Operand(mask), Operand(dense)]
        super().__init__(e, dense.kind, [count], self._refuse, operands, CHEAP, frozenset())

    def _refuse(self, position: Sequence[Ir]) -> Number:
        raise AssertionError("the place of a selected element is not known")

    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir:
        if self.memory is None:
            # The nth element cannot be found alone. Any number will do until the next translation.
            self.store_early(e)
            return e.number(0, self.kind)
        return super().load(e, position)

    def compute_all(self, e: Emitter) -> Array:
        self.announce(e)
        result = allocate(e, self.kind, self.sizes)

        def copy(position: list[Ir], before: Ir) -> None:
            result.store(e, [before], self.dense.element(e, position))

        number_the_true(e, self.mask, self.sizes[0], copy)
        return result

    def announce(self, e: Emitter) -> None:
        """As `will_traverse`, for a loop over `dense` under the mask."""
        if self.is_outdated(e):
            self.store_early(e)
        will_traverse(e, [self.mask, self.dense], self.mask.sizes)


def selected(e: Emitter, dense: Array, mask: Array, count: Ir | None = None) -> Array:
    """`dense[mask]`, for a mask of the same shape."""
    if (expression := unstored(dense)) and any(part.errors for part in expression.parts()):
        will_read(e, dense)
    return adopt(e, Selection(e, dense, mask, count or count_true(e, mask)))


def selection_of(e: Emitter, array: Array) -> Selection | None:
    source = unstored(array)
    if not isinstance(source, Selection) or not array.is_whole:
        return None
    if source.is_outdated(e):
        source.store_early(e)
    return source


def nonzero(e: Emitter, mask: Array) -> list[Array]:
    count = count_true(e, mask)
    results = [allocate(e, INT64, [count]) for _ in mask.axes]

    def record(position: list[Ir], before: Ir) -> None:
        for result, index in zip(results, position, strict=True):
            result.store(e, [before], from_index(e, index))

    will_traverse(e, [mask], mask.sizes)
    number_the_true(e, mask, count, record)
    return results
