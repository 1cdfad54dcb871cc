"""Nested tuples, as a kernel takes and returns them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Everything in it that is no tuple, each with a name such as "name[1][0]"."""
    if isinstance(value, tuple):
        for position, item in enumerate(value):
            yield from leaves(f"{name}[{position}]", item)
    else:
        yield name, value


def tuple_like(original: tuple[Any, ...], items: Iterable[Any]) -> tuple[Any, ...]:
    """A named tuple keeps its class."""
    made: tuple[Any, ...] = getattr(original, "_make", tuple)(items)
    return made
