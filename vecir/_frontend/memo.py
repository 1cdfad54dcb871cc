"""A property that is computed once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class memoized(Generic[Result]):
    """Unlike `cached_property` before Python 3.12, it has no lock that a fork could copy."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Result:
        result = vars(instance)[self._compute.__name__] = self._compute(instance)
        return result
