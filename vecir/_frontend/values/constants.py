"""Python objects that are known while compiling: None, strings, dtypes, modules, functions..."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._core import Type
from ..emitter import Condition, Emitter, Ir
from .base import Boxed, Keywords, Schema, Value
from .numbers import Literal


@dataclass(frozen=True, eq=False)
class Constant(Value):
    value: Any
    name: str = "a constant"
    """How the source reached it, for the names of the arrays among its attributes."""

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)

    def describe(self) -> str:
        return "None" if self.value is None else f"a {type(self.value).__name__}"

    def schema(self, e: Emitter) -> Schema:
        return ConstantSchema(self)

    def boxed(self, e: Emitter) -> Boxed:
        return None if self.value is None else [lambda _: self.value, None], []

    def truth(self, e: Emitter) -> Condition:
        return bool(self.value)

    def length(self, e: Emitter) -> Value:
        return Literal(len(self.value)) if self.is_text else super().length(e)

    def attribute(self, e: Emitter, name: str) -> Value:
        return e.outer.attribute(self.value, name, self.name)

    def python_type(self) -> type:
        return type(self.value)

    def contains(self, e: Emitter, wanted: Value) -> Condition | None:
        if isinstance(wanted, Constant) and wanted.is_text and self.is_text:
            return wanted.value in self.value
        return None

    def item(self, e: Emitter, key: Value) -> Value:
        from .texts import constant_item

        return constant_item(e, self, key) or super().item(e, key)

    def operate(self, e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
        from .texts import operate_on_text

        return operate_on_text(e, operator, operands) if self.is_text else None

    def call(self, e: Emitter, name: str, args: Sequence[Value], keywords: Keywords) -> Value:
        from ..callables import call_object

        if not callable(self.value):
            return super().call(e, name, args, keywords)
        return call_object(e, name, self.value, args, keywords)


NONE = Constant(None)


def is_none(value: Value) -> bool:
    return isinstance(value, Constant) and value.value is None


@dataclass(frozen=True, eq=False)
class ConstantSchema(Schema):
    constant: Constant

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConstantSchema):
            return False
        a, b = self.constant.value, other.constant.value
        return a is b or (type(a) is type(b) and isinstance(a, str | np.dtype) and a == b)

    def describe(self) -> str:
        return self.constant.describe()

    def join(self, other: Schema) -> Schema | None:
        from .choices import ChoiceSchema

        return ChoiceSchema((self,), None).join(other)

    def types(self, e: Emitter) -> list[Type]:
        return []

    def flatten(self, e: Emitter, value: Value | None) -> list[Ir]:
        return []

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        return self.constant
