"""The module that is being built, the block that is being filled, and the user's line."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

import vecir._core as _core

from .._cells import readable_name
from .._errors import Error, VerifyError

if TYPE_CHECKING:
    from .values import Value

Place = tuple[str, int]
Wrapper = TypeVar("Wrapper")

_OWN_FOLDER = os.path.dirname(__file__) + os.sep


def users_place() -> Place:
    frame: FrameType = sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_OWN_FOLDER)
        or frame.f_globals.get("__name__") == "contextlib"
    ):
        frame = frame.f_back
    return readable_name(frame.f_code.co_filename), frame.f_lineno


def invalid(message: str, place: Place | None = None) -> VerifyError:
    return VerifyError(message, *(place or users_place()))


@contextmanager
def faults_at(place: Place) -> Iterator[None]:
    """Whatever the core refuses is invalid IR of that line, be it the text of a type."""
    try:
        yield
    except Error as error:
        raise invalid(error.message, place) from None


class Scope:
    """A block, or the place before the op `anchor`. Its values last until its region is closed."""

    def __init__(
        self,
        draft: Draft,
        types: Sequence[str],
        outer: Scope | None,
        anchor: _core.Op | None = None,
    ) -> None:
        self.arguments: list[_core.Value] = []
        if anchor:
            self.block = anchor.block
        else:
            with faults_at(users_place()):
                self.block, self.arguments = draft.builder.new_block(list(types))
        self.is_new = anchor is None
        self.anchor: _core.Op | None = outer.anchor if outer else anchor
        self.draft = draft
        self.first = self  # the first block of its region
        self.entry: Scope = outer.entry if outer else self  # and that of its function
        self.others: list[Scope] = []  # the region's other blocks, in its first one
        self.is_closed = False
        self.terminator = ""
        self.yielded: list[Value] = []  # the terminator's operands
        self.results: list[list[_core.Value]] = []  # of each op so far
        self.constants: dict[str, _core.Value] = {}  # of the function, in its first block

    @property
    def has_ended(self) -> bool:
        return bool(self.terminator)

    @property
    def blocks(self) -> list[_core.Block]:
        return [scope.block for scope in (self, *self.others)]


class Draft:
    """A module that is being built, or a copy of one that is being read."""

    def __init__(self, builder: _core.Builder) -> None:
        self.builder = builder
        self.scopes: list[Scope] = []
        self.unfinished: dict[object, VerifyError] = {}  # what to raise if each stays so
        self.suffixes: dict[str, str] = {}  # of the private copy of each module, by its text
        self._objects: WeakValueDictionary[object, Any] = WeakValueDictionary()

    def object_for(self, kind: type[Wrapper], handle: object) -> Wrapper:
        """The one `Op` or `Value` for a handle, so that `is` can compare them."""
        found: Wrapper | None = self._objects.get(handle)
        if found is None:
            new = object.__new__(kind)
            vars(new).update(_draft=self, _handle=handle)
            found = self._objects.setdefault(handle, new)
        return found

    @property
    def scope(self) -> Scope:
        if not self.scopes:
            raise invalid("a pass builds ops inside `with op.before():`")
        return self.scopes[-1]

    def require_editable(self, place: Place) -> None:
        raise invalid("ops can be changed only inside a pass or a pattern", place)

    def edit_by(self, author: Place) -> Place:
        """Notes that this line is about to change the module."""
        self.require_editable(author)
        return author

    def require_usable(self, scope: Scope | None, place: Place) -> None:
        """That a value which was made in `scope` can be an operand here."""
        if scope is None:
            return  # it comes from the graph, and is left to the verifier
        if scope.entry is not self.scope.entry:
            raise invalid("this value belongs to another function; pass it as an argument", place)
        if scope.first.is_closed:
            raise invalid(
                "this value was made in a region that has ended; return it from there", place
            )

    @contextmanager
    def whole_statements(self) -> Iterator[None]:
        """Each `for` or `with` statement of the builder that starts in here must end in here."""
        waiting = set(self.unfinished)
        try:
            yield
        finally:
            faults = [
                self.unfinished.pop(key) for key in list(self.unfinished) if key not in waiting
            ]
        if faults:
            raise faults[0]

    @contextmanager
    def filling(self, scope: Scope) -> Iterator[None]:
        depth = len(self.scopes)
        self.scopes.append(scope)
        try:
            yield
        finally:
            del self.scopes[depth:]

    def spelled(self, type: str) -> str:
        """The type in the printer's spelling."""
        return str(Scope(self, [type], None).arguments[0].type)


_draft: ContextVar[Draft | None] = ContextVar("vecir builder", default=None)


def is_building() -> bool:
    return _draft.get() is not None


def current_draft() -> Draft:
    draft = _draft.get()
    if draft is None:
        raise invalid(
            "ops can be built only inside a function that has @vecir.build, a pass or a pattern"
        )
    return draft


@contextmanager
def building(draft: Draft) -> Iterator[Draft]:
    token = _draft.set(draft)
    try:
        yield draft
    finally:
        _draft.reset(token)
