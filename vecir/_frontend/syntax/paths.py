"""What holds on one path through a function: its variables, and the jump that it has taken.

The IR has no jumps. A path that has jumped runs on with a flag set, past code that the flag guards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import IntEnum

from ..emitter import Condition, Emitter
from ..signals import DeadEnd
from ..values.base import Value
from ..values.maybe import Maybe
from ..values.merging import Slots, Subject, merge_branches
from ..values.numbers import FALSE, TRUE, from_condition
from .liveness import Names


class Jump(IntEnum):
    """Each jump goes further than the one before, and also sets the flags of the lesser ones.

    So after a `return`, the flags of BREAK and CONTINUE are set too.
    """

    CONTINUE = 1
    BREAK = 2
    RETURN = 3


RESULT = Subject("the result")


class Path:
    """Its slots hold the variables, a flag for each Jump, and the result.

    Slots that nothing will read are left out, so a path that has raised has no flags.
    """

    def __init__(self, e: Emitter, variables: Slots) -> None:
        self._e = e
        self.slots = variables
        self.resume()
        self.live_at_jumps: Names = frozenset()
        """The variables that are read where a break or a continue leads."""

    def has_taken(self, jump: Jump) -> Condition:
        """Whether it has taken this jump, or one that goes further."""
        return self.slots.get(jump, TRUE).truth(self._e)

    def take(self, jump: Jump, live: Names, result: Value | None = None) -> None:
        self.slots = {name: value for name, value in self.slots.items() if name in live}
        self.slots |= {flag: from_condition(flag <= jump) for flag in Jump}
        if result is not None:
            self.slots[RESULT] = result

    def resume(self) -> None:
        """For a place that only paths without a jump reach."""
        self.slots = self.slots | dict.fromkeys(Jump, FALSE)

    def end(self) -> None:
        """It has raised. Its variables stay, so that a loop sees them go on unchanged."""
        self.slots = {
            name: value
            for name, value in self.slots.items()
            if isinstance(name, str) and not isinstance(value, Maybe)
        }

    def follow(self, action: Callable[[], None]) -> None:
        with suppress(DeadEnd):
            return action()
        self.end()

    def branch(
        self,
        condition: Condition,
        if_true: Callable[[], None],
        if_false: Callable[[], None],
        live: Names,
        is_written: bool = False,
    ) -> None:
        """Runs one of two actions, and merges the variables that are `live` afterwards."""
        if isinstance(condition, bool):
            (if_true if condition else if_false)()
            return
        e, before = self._e, self.slots
        blocks, outcomes = [e.new_block()[0], e.new_block()[0]], []
        for block, action in zip(blocks, (if_true, if_false), strict=True):
            self.slots = dict(before)
            with e.inside(block):
                self.follow(action)
            outcomes.append(self.slots)

        if any(outcome.get(Jump.CONTINUE, FALSE) != FALSE for outcome in outcomes):
            live |= self.live_at_jumps
        present = outcomes[0] | outcomes[1]
        kept = {
            slot: before[slot]
            for slot in present
            if slot in before
            and all(path.get(slot, before[slot]) is before[slot] for path in outcomes)
        }
        changed = in_order(slot for slot in present if slot not in kept and is_needed(slot, live))
        self.slots = kept | merge_branches(e, condition, blocks, outcomes, changed, is_written)

    def unless(self, jump: Jump, action: Callable[[], None], live: Names, implied: Jump) -> None:
        """Runs `action` unless `jump` was taken. If it was, so were all jumps up to `implied`."""

        def skip() -> None:
            self.slots |= {flag: TRUE for flag in Jump if jump <= flag <= implied}

        def go_on() -> None:
            self.resume()
            action()

        self.branch(self.has_taken(jump), skip, go_on, live)


def is_needed(slot: object, live: Names) -> bool:
    return not isinstance(slot, str) or slot in live


def in_order(slots: Iterable[object]) -> list[object]:
    return sorted(slots, key=lambda slot: (isinstance(slot, str), str(slot)))
