"""Python objects that are known while compiling: None, strings, dtypes, modules, functions..."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import MethodType
from typing import Any

import numpy as np

from ..._core import Dispatcher, Type
from ..emitter import Condition, Emitter, Ir
from ..registry import FUNCTIONS, RECOGNIZERS, call_with
from ..signals import Refusal
from .base import Boxed, Form, Keywords, Value
from .numbers import Literal


@dataclass(frozen=True, eq=False)
class Constant(Value):
    value: Any
    name: str = "a constant"
    """How the source reached it, for the names of the arrays among its attributes."""

    def describe(self) -> str:
        return "None" if self.value is None else f"a {type(self.value).__name__}"

    def form(self, e: Emitter) -> Form:
        return ConstantForm(self)

    def boxed(self, e: Emitter) -> Boxed:
        return (None, []) if self.value is None else super().boxed(e)

    def truth(self, e: Emitter) -> Condition:
        return bool(self.value)

    def length(self, e: Emitter) -> Value:
        return Literal(len(self.value)) if isinstance(self.value, str) else super().length(e)

    def attribute(self, e: Emitter, name: str) -> Value:
        return e.outer.attribute(self.value, name, self.name)

    def call(self, e: Emitter, name: str, args: Sequence[Value], keywords: Keywords) -> Value:
        function = self.value
        if not callable(function):
            return super().call(e, name, args, keywords)
        if isinstance(function, MethodType) and isinstance(function.__func__, Dispatcher):
            args = [e.outer.value_of("self", function.__self__), *args]
            function = function.__func__
        if isinstance(function, Dispatcher):
            return e.functions.call(vars(function)["_definition"], args, keywords)
        if function.__hash__ and function in FUNCTIONS:
            return call_with(e, name, FUNCTIONS[function], args, keywords)
        for recognize in RECOGNIZERS:
            if implementation := recognize(function):
                return call_with(e, name, implementation, args, keywords)
        is_own = inspect.isfunction(function) or inspect.ismethod(function)
        if is_own and not str(function.__module__).startswith("numpy"):
            raise Refusal(f"'{name}' cannot be called in a kernel; decorate it with @vecir.jit")
        raise Refusal(
            f"'{name}' cannot be called in a kernel; call it outside, and pass its result in"
        )


NONE = Constant(None)


def is_none(value: Value) -> bool:
    return isinstance(value, Constant) and value.value is None


@dataclass(frozen=True, eq=False)
class ConstantForm(Form):
    constant: Constant

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConstantForm):
            return False
        a, b = self.constant.value, other.constant.value
        return a is b or (type(a) is type(b) and isinstance(a, str | np.dtype) and a == b)

    def describe(self) -> str:
        return self.constant.describe()

    def join(self, other: Form) -> Form | None:
        return None

    def types(self, e: Emitter) -> list[Type]:
        return []

    def flatten(self, e: Emitter, value: Value | None) -> list[Ir]:
        return []

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        return self.constant
