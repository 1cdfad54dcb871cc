"""The names that a kernel takes from outside: globals, closure variables and their attributes."""

from __future__ import annotations

import builtins
import cmath
import inspect
import math
from contextlib import suppress
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .._kernels.advice import advice_on
from .._kernels.numba import without_numba
from .definition import Definition, signature_of
from .emitter import Emitter
from .signals import Refusal
from .values.base import Value
from .values.constants import Constant
from .values.indices import Slice
from .values.numbers import NUMBER_TYPES, Literal
from .values.tuples import Tuple, named_class

# What the extension checks on each call: a dict or an object, a name, and the value that it had.
Guard = tuple[object, str, object]
ABSENT = ...


def is_fixed(owner: object) -> bool:
    """Whether an attribute of `owner` belongs to a library, and is not worth a check per call."""
    if isinstance(owner, np.void):
        return False  # A record is a view of an array.
    module = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
    return owner is math or owner is cmath or module.partition(".")[0] in ("numpy", "vecir")


def _cells(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def outer_variables(function: FunctionType) -> dict[str, Any]:
    """Its globals and its closure variables, which hide globals of the same name."""
    variables = dict(function.__globals__)
    for name, cell in _cells(function).items():
        variables.pop(name, None)
        with suppress(ValueError):
            variables[name] = cell.cell_contents
    return variables


class Resolver:
    """Looks up globals, closure variables and their attributes, and remembers what it saw."""

    def __init__(self, e: Emitter) -> None:
        self._e = e
        self.guards: dict[tuple[int, str], Guard] = {}

    def _seen(self, owner: object, name: str, value: Any) -> Any:
        """Records a guard. A property that gives several values counts with its first."""
        return self.guards.setdefault((id(owner), name), (owner, name, value))[2]

    def value_of(self, name: str, value: Any) -> Value:
        if isinstance(value, NUMBER_TYPES):
            return Literal(value)
        if isinstance(value, np.ndarray):
            return self._e.functions.global_array(name, value)
        # The attributes of an np.record stay constants, as those of any other object do.
        if type(value) is np.void and value.dtype.names:
            return self._e.functions.global_array(name, np.asarray(value)).as_item(self._e)
        if isinstance(value, tuple):
            items = (self.value_of(f"{name}[{at}]", item) for at, item in enumerate(value))
            return Tuple(tuple(items), named_class(type(value)))
        if isinstance(value, list | dict | set | frozenset):
            advice = advice_on(type(value)) or "make it a tuple or a NumPy array, or pass it in"
            raise Refusal(f"'{name}' is a {type(value).__name__}; {advice}")
        if isinstance(value, slice):
            return Slice(*(self.value_of(name, x) for x in (value.start, value.stop, value.step)))
        return Constant(without_numba(value), name)

    def variable(self, function: FunctionType, name: str) -> Value:
        cell, variables = _cells(function).get(name), function.__globals__
        with suppress(ValueError, KeyError):
            if cell is not None:
                value = self._seen(cell, "cell_contents", cell.cell_contents)
            elif (value := self._seen(variables, name, variables.get(name, ABSENT))) is ABSENT:
                value = vars(builtins)[name]
            return self.value_of(name, value)
        raise Refusal(f"the name '{name}' is not defined")

    def attribute(self, owner: object, name: str, owner_name: str) -> Value:
        try:
            value = getattr(owner, name)
        except AttributeError:
            raise Refusal(f"'{owner_name}' has no attribute '{name}'") from None
        if not is_fixed(owner) and not isinstance(owner, int | float | str):
            in_module = isinstance(owner, ModuleType) and name in vars(owner)
            value = self._seen(vars(owner) if in_module else owner, name, value)
        return self.value_of(f"{owner_name}.{name}", value)

    def signature(self, definition: Definition) -> inspect.Signature:
        """With the defaults as they are now."""
        function = definition.function
        if not definition.options.is_library:
            self._seen(function, "__defaults__", function.__defaults__)
            keywords = self._seen(function, "__kwdefaults__", function.__kwdefaults__)
            for name, value in (keywords or {}).items():
                self._seen(keywords, name, value)
        return signature_of(function)
