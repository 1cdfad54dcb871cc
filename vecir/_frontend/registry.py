"""The one table of what a kernel may call, other than kernels.

An implementation takes the emitter and then the call's own arguments, as values. So its signature
says which forms of the call are supported. With `in_python` it is an ordinary kernel instead.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar, cast, overload

from .definition import Definition, Options
from .emitter import Emitter
from .signals import Refusal, UnknownAxis

if TYPE_CHECKING:
    from .values.base import Value

Implementation: TypeAlias = "Callable[..., Value]"
Same = TypeVar("Same", bound=Implementation)

FUNCTIONS: dict[object, Implementation] = {}

# By the class of value that has them, and their name. They take the owner first.
METHODS: dict[tuple[type, str], Implementation] = {}
ATTRIBUTES: dict[tuple[type, str], Implementation] = {}

# For the callees that users make, which no table can list. Each gives None for those of others.
Recognizer: TypeAlias = "Callable[[Any], Implementation | None]"
RECOGNIZERS: list[Recognizer] = []


def _adding_to(table: dict[Any, Implementation], keys: Sequence[object]) -> Callable[[Same], Same]:
    def add(implementation: Same) -> Same:
        table.update(dict.fromkeys(keys, implementation))
        return implementation

    return add


def implements(*functions: object) -> Callable[[Same], Same]:
    return _adding_to(FUNCTIONS, functions)


def method(owner: type, name: str) -> Callable[[Same], Same]:
    return _adding_to(METHODS, [(owner, name)])


def attribute(owner: type, name: str) -> Callable[[Same], Same]:
    return _adding_to(ATTRIBUTES, [(owner, name)])


def recognizes(recognizer: Recognizer) -> Recognizer:
    RECOGNIZERS.append(recognizer)
    return recognizer


class LibraryKernel(Protocol):
    """The front end calls it with the emitter and values; other library kernels call it plainly."""

    @overload
    def __call__(self, e: Emitter, /, *args: Value, **keywords: Value) -> Value: ...
    @overload
    def __call__(self, *args: Any, **keywords: Any) -> Any: ...


def in_python(function: Any, fastmath: bool = False, takes_iterator: bool = False) -> LibraryKernel:
    """An implementation in the kernels' own language. Its errors name the line that calls it.

    One that `takes_iterator` must loop over that argument only once, and do nothing else with it.
    """

    @cache
    def definition() -> Definition:
        return Definition(function, Options(boundscheck=True, fastmath=fastmath, is_library=True))

    @wraps(function)
    def call(e: Emitter, /, *args: Value, **keywords: Value) -> Value:
        if takes_iterator and any(arg.is_iterator for arg in args):
            return e.functions.inline(definition(), args, keywords)
        return e.functions.call(definition(), args, keywords)

    # Other such kernels call it by its own name.
    FUNCTIONS[call] = call
    return cast(LibraryKernel, call)


def call_with(
    e: Emitter,
    name: str,
    implementation: Implementation,
    args: Sequence[Value],
    keywords: dict[str, Value],
) -> Value:
    try:
        return implementation(e, *args, **keywords)
    except UnknownAxis as unknown:
        from .axes import for_each_axis

        return for_each_axis(e, unknown, implementation, args, keywords)
    except TypeError as error:
        # Only a TypeError from binding the arguments is the user's fault.
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
    parameters = inspect.signature(implementation).parameters.values()
    usage = ", ".join(
        "*" * (part.kind is part.VAR_POSITIONAL) + part.name
        for part in parameters
        if part.name != "e"
    )
    raise Refusal(f"in a kernel, the only form of this call is {name}({usage})")
