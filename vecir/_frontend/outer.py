"""The names that a kernel takes from outside: globals, closure variables and their attributes."""

from __future__ import annotations

import builtins
import math
from contextlib import suppress
from types import CellType, FunctionType, ModuleType
from typing import Any

# What the extension checks on each call: a dict or an object, a name, and the value that it had.
Guard = tuple[object, str, object]
ABSENT = ...


def is_fixed(owner: object) -> bool:
    """Whether an attribute of `owner` belongs to a library, and is not worth a check per call."""
    module = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
    return owner is math or module.partition(".")[0] in ("numpy", "vecir")


def _cells(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def outer_variables(function: FunctionType) -> dict[str, Any]:
    """Its globals, and over them its closure."""
    variables = dict(function.__globals__)
    for name, cell in _cells(function).items():
        variables.pop(name, None)
        with suppress(ValueError):
            variables[name] = cell.cell_contents
    return variables


class Resolver:
    """Looks up globals, closure variables and their attributes, and remembers what it saw."""

    def __init__(self) -> None:
        self.guards: dict[tuple[int, str], Guard] = {}

    def _seen(self, owner: object, name: str, value: Any) -> Any:
        self.guards[id(owner), name] = (owner, name, value)
        return value

    def variable(self, function: FunctionType, name: str) -> Any:
        """Raises LookupError if there is none."""
        cells = _cells(function)
        if name in cells:
            try:
                return self._seen(cells[name], "cell_contents", cells[name].cell_contents)
            except ValueError:
                raise LookupError(name) from None
        value = self._seen(function.__globals__, name, function.__globals__.get(name, ABSENT))
        return vars(builtins)[name] if value is ABSENT else value

    def attribute(self, owner: object, name: str) -> Any:
        value = getattr(owner, name)
        if is_fixed(owner):
            return value
        in_module = isinstance(owner, ModuleType) and name in vars(owner)
        return self._seen(vars(owner) if in_module else owner, name, value)
