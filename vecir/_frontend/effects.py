"""What a function has written so far, and what it has put off.

An array expression is not computed where it stands, but in the loop that uses it. That must not
show, in its values or in its errors. Whether it would show turns out only later, so the finding is
noted in the Plan, and the kernel is translated again.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from .lists.types import ListTypes

if TYPE_CHECKING:
    from .arrays.expression import Expression
    from .emitter import Emitter, Ir


class ListPassing(Enum):
    """What a kernel takes its list arguments for, in the order in which the ways are tried."""

    NUMBERS_AS_ARRAYS = auto()
    """Numbers that are only read need no list, and run faster as an array."""
    AS_LISTS = auto()
    ALL_AS_ARRAYS = auto()
    """Lists of tuples or arrays too, for a kernel that indexes them as `rows[i, j]`."""


@dataclass
class Plan:
    """What one translation of a kernel has learned for the next. The sets hold places."""

    stored: set[Hashable] = field(default_factory=set)
    """These expressions are computed into new arrays at once."""
    checked: set[Hashable] = field(default_factory=set)
    """These raise their errors at once."""
    keeps_constants: bool = False
    """Whether even a large callee is compiled for the constants that it is given."""
    lists: ListTypes = field(default_factory=ListTypes)
    list_passing: ListPassing = ListPassing.NUMBERS_AS_ARRAYS
    wants_lists: bool = False
    """Whether a list that passed as an array was used in a way in which the two differ."""

    def size(self) -> int:
        return len(self.stored) + len(self.checked)


class Effects:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.writes: list[Ir] = []
        """The buffers that were written, in the order of the source."""
        self.unchecked: list[Expression] = []
        """The expressions that may raise, and that no loop has been through yet."""
        self.parameters: set[Ir] = set()
        self.allocated: set[Ir] = set()
        self.origins: dict[Ir, Ir] = {}
        """Maps a reshaped buffer to the one that it was made from."""
        self.prints = False

    def origin_of(self, buffer: Ir) -> Ir:
        return self.origins.get(buffer, buffer)

    def is_private(self, buffer: Ir) -> bool:
        """Whether nobody can see it once the function has raised."""
        return self.origin_of(buffer) in self.allocated

    def is_traced(self, buffer: Ir) -> bool:
        """Whether it is known to be one certain allocation or argument."""
        return self.is_private(buffer) or self.origin_of(buffer) in self.parameters

    def may_overlap(self, a: Ir, b: Ir) -> bool:
        a, b = self.origin_of(a), self.origin_of(b)
        are_traced = self.is_traced(a) and self.is_traced(b)
        return a == b or not are_traced or (a in self.parameters and b in self.parameters)

    def will_write(self, buffer: Ir) -> None:
        if not self.is_private(buffer):
            self.check_early(self.unchecked)

    def will_print(self) -> None:
        self.prints = True
        self.check_early(self.unchecked)

    def check_early(self, expressions: Iterable[Expression]) -> None:
        """Plans to check these expressions where they stand: their errors must precede this op."""
        for expression in list(expressions):
            if expression in self.unchecked:
                self.unchecked.remove(expression)
                self.plan.checked.add(expression.place)

    def may_raise(self, e: Emitter, error: type[BaseException], unless: Ir | None = None) -> None:
        """Notes that the next op may raise `error`, unless the condition `unless` holds.

        An expression that was put off, and may raise another type of error, must raise first.
        """
        earlier = [other for other in self.unchecked if other.errors != {error}]
        if unless is not None and earlier and all(x.block == e.blocks[-1] for x in earlier):
            self.check_if(e, e.invert(unless), list(self.unchecked))
        else:
            self.check_early(earlier)

    def check_if(self, e: Emitter, condition: Ir, expressions: list[Expression]) -> None:
        """Raises their errors on a path that is rarely taken."""

        def check_all() -> list[Ir]:
            for expression in expressions:
                expression.check(e, is_rare=True)
            return []

        waiting, self.unchecked = self.unchecked, []
        e.add("scf.if", [condition], [], {"vecir.cold": "unit"}, [e.region([], check_all)])
        self.unchecked = waiting
