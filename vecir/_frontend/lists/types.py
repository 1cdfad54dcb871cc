"""The type of a list's items, which the whole kernel has a say in.

An empty list has none yet, and a later `append` may widen it. So each place that makes lists has a
ListType, which lasts from one translation of the kernel to the next. If it changes after code has
relied on it, the kernel is translated again.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ..signals import Refusal

if TYPE_CHECKING:
    from ..._kernels.signatures import Declared
    from ..values.base import Schema


class ListTypes:
    """Those of one kernel."""

    def __init__(self) -> None:
        self._by_place: dict[Hashable, ListType] = {}
        self.relied_on: set[ListType] = set()
        self.is_stale = False
        """Whether this translation has relied on a type that has changed since."""
        self.is_exploring = False
        """Whether this translation only looks for types, and skips what needs one that is unknown.
        Taking a list for an empty one, ahead of its first `append`, may have led to an error."""

    @property
    def lacks_item(self) -> bool:
        return not all(each.has_item for each in self.relied_on)

    def start_translation(self) -> None:
        self.relied_on, self.is_stale = set(), False

    def at(self, place: Hashable) -> ListType:
        return self._by_place.setdefault(place, ListType(self))


class ListType:
    """Lists that meet in one variable share a type, that of their root."""

    def __init__(self, types: ListTypes) -> None:
        self._types, self._parent = types, self
        self._item: Schema | None = None
        self.declared: Declared | None = None
        """What items are cast to, in one of Numba's typed lists."""
        self.is_changed = False
        """Whether the kernel may change a list of this type once it is made."""

    @property
    def root(self) -> ListType:
        return self if self._parent is self else self._parent.root

    def describe(self) -> str:
        item = self.root._item
        return f"a list of ({item.describe()})" if item else "an empty list"

    def item(self) -> Schema | None:
        """For code that relies on it. None if nothing is ever put into such a list."""
        self._types.relied_on.add(self.root)
        return self.root._item

    @property
    def has_item(self) -> bool:
        return self.root._item is not None

    def _widen_to(self, item: Schema | None) -> None:
        self._types.is_stale |= item != self._item and self in self._types.relied_on
        self._item = item

    def include(self, schema: Schema) -> None:
        from ..values.base import joined

        root = self.root
        wider = joined(root._item, schema) if root._item else schema
        if wider is None:
            raise Refusal(
                f"{self.describe()} cannot hold {schema.describe()} too; a list's items need one "
                "type, so use a tuple, or two lists"
            )
        root._widen_to(wider)

    def unite(self, other: ListType) -> bool:
        """False if their items have no common type."""
        from ..values.base import joined

        ours, theirs = self.root, other.root
        if ours is theirs:
            return True
        item = ours._item or theirs._item
        if ours._item and theirs._item and not (item := joined(ours._item, theirs._item)):
            return False
        for each in (ours, theirs):
            each._widen_to(item)
        theirs._parent = ours
        ours.declared = ours.declared or theirs.declared
        ours.is_changed |= theirs.is_changed
        if theirs in self._types.relied_on:
            self._types.relied_on.add(ours)
        return True
