"""The module that is being built, the block that is being filled, and the user's line."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import TYPE_CHECKING

import vecir._core as _core

from .._cells import readable_name
from .._errors import Error, VerifyError

if TYPE_CHECKING:
    from .values import Value

Place = tuple[str, int]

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
    """A block. Its values can be used until its region is closed."""

    def __init__(self, draft: Draft, types: Sequence[str], outer: Scope | None) -> None:
        with faults_at(users_place()):
            self.block, self.arguments = draft.builder.new_block(list(types))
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
    def __init__(self) -> None:
        self.builder = _core.Builder()
        self.scopes: list[Scope] = []
        self.unfinished: dict[object, VerifyError] = {}  # what to raise if each stays so

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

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
        raise invalid("ops can be built only inside a function that has @vecir.build")
    return draft


@contextmanager
def new_draft() -> Iterator[Draft]:
    draft = Draft()
    token = _draft.set(draft)
    try:
        yield draft
    finally:
        _draft.reset(token)
