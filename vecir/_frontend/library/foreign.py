"""Calls of the functions of executables. Their IR joins the kernel's, so it can be inlined.

The arguments are taken as in a call from Python, which csrc/python/arguments.c defines.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from math import prod
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ... import _options
from ..._core import Function, Type, describe_function, prepare_for_inclusion
from ..._modules.module import Module
from ..._modules.quoting import quoted
from ..._modules.spelling import element_of
from ..arithmetic.comparisons import compare
from ..arithmetic.ufuncs import as_results
from ..arrays.assignment import copy, copy_elements, writing
from ..arrays.reshaping import dense_strides
from ..arrays.shapes import require_equal
from ..arrays.views import DYNAMIC, Array, Layout, any_layout_type, whole_array
from ..emitter import Emitter, Ir
from ..kinds import FLOAT64, INT, INT64, NUMPY_BOOL, Kind
from ..registry import Implementation, recognizes
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE
from ..values.mixed import by_case
from ..values.numbers import Literal, Number, Scalar


@dataclass(frozen=True)
class Parameter:
    label: str
    kind: Kind
    """Of its numbers."""
    type: Type
    is_written: bool

    @property
    def element(self) -> str:
        return element_of(str(self.type))


def _kind_of(name: str, type: str) -> Kind:
    is_memref = type.startswith("memref<") and "*" not in type
    element = element_of(type) if is_memref else type
    if element in ("i1", "index"):
        return NUMPY_BOOL if element == "i1" else INT64
    if not re.fullmatch("i8|[if](16|32|64)", element):
        raise Refusal(
            f"{name} has the type {type} in its signature; a kernel can pass only floats, "
            "signless integers, and ranked memrefs of those"
        )
    return Kind(np.dtype(f"{element[0]}{int(element[1:]) // 8}"))


# Numbers.


def _fitted(e: Emitter, parameter: Parameter, number: Number) -> Value:
    """A signless integer takes either sign."""
    kind = parameter.kind
    if kind.is_float:
        return number.cast(e, FLOAT64).cast(e, kind)
    if number.kind.is_float:
        raise Refusal(f"{parameter.label} must be an integer, not {number.describe()}", TypeError)
    low, high = -(2 ** (kind.bits - 1)), 2 ** (kind.bits - (parameter.element == "index")) - 1
    for relation, limit, is_sure in (
        ("ge", low, number.bounds.low >= low),
        ("le", high, number.bounds.high <= high),
    ):
        if not is_sure:
            message = f"{parameter.label} does not fit in {kind.bits} bits"
            e.check(compare(e, relation, number, Literal(limit)), OverflowError, message)
    return Scalar(INT64, number.convert(e, INT)).cast(e, kind)


def _scalar(e: Emitter, parameter: Parameter, value: Value) -> Ir:
    fitted = by_case(e, partial(_fitted, e, parameter), value.number(e))
    ir = fitted.number(e).convert(e, parameter.kind)
    return e.op("arith.index_cast", ir, to=e.index_type) if parameter.type == e.index_type else ir


def _result(e: Emitter, kind: Kind, ir: Ir) -> Value:
    return Scalar(kind, e.op("arith.index_cast", ir, to=kind) if ir.type == e.index_type else ir)


# Arrays.


def _checked_array(e: Emitter, parameter: Parameter, value: Value) -> Array:
    label, kind, shape = parameter.label, parameter.kind, parameter.type.shape
    if not isinstance(value, Array) or e.type_of(value.kind) != e.type_of(kind):
        raise Refusal(
            f"{label} must be an array of {kind.dtype}, not {value.describe()}", TypeError
        )
    if value.rank != len(shape):
        raise Refusal(f"{label} must be {len(shape)}-D, not {value.describe()}", ValueError)
    for axis, (given, size) in enumerate(zip(value.sizes, shape, strict=True)):
        if size is not None:
            message = f"{label} must have size {{}} along axis {axis}, not {{}}"
            require_equal(e, e.index(size), given, ValueError, message)
    return value.stored(e)


def _static_strides(type: Type) -> list[int | None]:
    if type.strides is not None:
        return list(type.strides)
    inner: list[Any] = [type.shape[axis + 1 :] for axis in range(len(type.shape))]
    return [None if None in sizes else prod(sizes) for sizes in inner]


def _needed_strides(e: Emitter, type: Type, layout: Layout) -> list[Ir]:
    if type.strides is None:
        return dense_strides(e, layout.sizes)
    pairs = zip(type.strides, layout.strides, strict=True)
    return [given if needed is None else e.index(needed) for needed, given in pairs]


def _has_layout(e: Emitter, type: Type, array: Array) -> Ir:
    """The stride of an axis with one element means nothing."""
    layout = array.layout(e)
    axes = zip(layout.sizes, layout.strides, _needed_strides(e, type, layout), strict=True)
    return e.all_of(
        [
            e.op("arith.ori", e.compare("sle", size, 1), e.compare("eq", given, needed))
            for size, given, needed in axes
        ]
    )


def _as_memref(e: Emitter, parameter: Parameter, array: Array) -> Ir:
    """For an array that has the layout."""
    type, layout = parameter.type, array.layout(e)
    distance = e.with_int("arith.subi", layout.offset, type.offset or 0)
    start = e.op("vecir.advance", layout.base, distance)
    if parameter.element == "index":
        start = e.op("vecir.retype", start, to=e.builder.type("memref<index>"))
    operands, attributes = [[start]], {}
    for name, statics, values in (
        ("offsets", [type.offset], [e.index(0)]),
        ("sizes", type.shape, layout.sizes),
        ("strides", _static_strides(type), _needed_strides(e, type, layout)),
    ):
        operands.append([ir for known, ir in zip(statics, values, strict=True) if known is None])
        attributes[f"static_{name}"] = str([DYNAMIC if n is None else n for n in statics])
    return e.add("memref.reinterpret_cast", operands, [type], attributes)[0]


def _needs_only_cast(parameter: Parameter, array: Array, buffer: Type) -> bool:
    type = parameter.type
    if not array.is_whole or parameter.element == "index":
        return False
    if any(len({a, b} - {None}) > 1 for a, b in zip(type.shape, buffer.shape, strict=True)):
        return False
    if type.strides is None:
        return buffer.strides is None
    given = [buffer.offset, *_static_strides(buffer)]
    pairs = zip([type.offset, *type.strides], given, strict=True)
    return all(needed in (None, own) for needed, own in pairs)


class Passed:
    """An array as the callee gets it: itself, or a copy if its layout turns out not to fit."""

    def __init__(self, e: Emitter, parameter: Parameter, value: Value) -> None:
        self.parameter = parameter
        self.array = self._seen = array = _checked_array(e, parameter, value)
        buffer, type = array.source.buffer(e), parameter.type
        self.is_copy: Ir | None = None
        if _needs_only_cast(parameter, array, buffer.type):
            self.memref = e.op("memref.cast", buffer, to=type)
            return
        general = any_layout_type(e, array.kind, array.rank)
        own = array.memref(e, general)
        self.is_copy = e.invert(_has_layout(e, type, array))
        [seen] = e.implicit_if(
            self.is_copy, lambda: [copy(e, array).memref(e, general)], lambda: [own], [own]
        )
        self._seen = whole_array(e, array.kind, seen)
        if type.strides is not None:
            message = f"{parameter.label} must have the strides of {type}, or fit them in C order"
            e.check(_has_layout(e, type, self._seen), ValueError, message)
        self.memref = _as_memref(e, parameter, self._seen)

    def write_back(self, e: Emitter) -> None:
        def store(target: Array) -> list[Ir]:
            copy_elements(e, target, self._seen)
            return []

        with writing(e, self.array) as target:
            if self.is_copy:
                e.implicit_if(self.is_copy, lambda: store(target), list)


def _refuse_overlapping_copy(e: Emitter, a: Passed, b: Passed) -> None:
    """A copy would hide what is written through the other argument."""
    if not a.parameter.is_written and not b.parameter.is_written:
        return
    message = (
        f"{a.parameter.label} and {b.parameter.label} may overlap and one is written to, but the "
        "layout of one needs a copy; pass a copy of your own"
    )
    for is_copy in filter(None, (a.is_copy, b.is_copy)):
        are_apart = e.op("vecir.disjoint", a.array.memref(e), b.array.memref(e))
        e.check(e.op("arith.ori", e.invert(is_copy), are_apart), ValueError, message)


# The call.

_suffixes: WeakKeyDictionary[Emitter, dict[object, str]] = WeakKeyDictionary()


def _included(e: Emitter, function: Function) -> str:
    """The function's name in the kernel's module, into which its own module is copied once."""
    origin: Any = function._origin
    suffixes, name = _suffixes.setdefault(e, {}), function.__name__
    if origin in suffixes:
        return name + suffixes[origin]
    for op in origin.module.walk():
        if op.name.endswith(".global") and "constant" not in op.attributes:
            raise Refusal(
                f"the module of {name} has a global variable, which the kernel could not share "
                "with it; make that constant, or pass it as an array"
            )
        if op.name in ("memref.dealloc", "memref.realloc") and not _is_own(op.operands[0].op):
            raise Refusal(
                f"the {op.name} in line {op.line} of the module of {name} might free one of the "
                "kernel's arrays; leave it out, as buffers are freed when the kernel ends"
            )
    checked = prepare_for_inclusion(*origin.job(_options.running_cpu))
    suffixes[origin] = e.builder.include_privately(checked)
    return name + suffixes[origin]


def _is_own(maker: Any) -> bool:
    return maker is not None and maker.name in ("memref.alloc", "memref.realloc")


def _call(function: Function, e: Emitter, /, *args: Value) -> Value:
    name = function.__name__
    inputs, outputs = describe_function(function)
    if len(args) != len(inputs):
        count = f"{len(inputs)} argument{'s' * (len(inputs) != 1)}"
        raise Refusal(f"{name} takes {count}, not {len(args)}", TypeError)
    kinds = [_kind_of(name, type) for _, type, _ in outputs]
    result_types = [e.builder.type(type) for _, type, _ in outputs]
    if any(type.is_memref for type in result_types):
        raise Refusal(f"{name} returns an array, which a kernel cannot take; pass it one to fill")
    parameters = [
        Parameter(label, _kind_of(name, type), e.builder.type(type), is_written)
        for label, type, is_written in inputs
    ]
    passed = [
        Passed(e, parameter, arg) if parameter.type.is_memref else _scalar(e, parameter, arg)
        for parameter, arg in zip(parameters, args, strict=True)
    ]
    arrays = [each for each in passed if isinstance(each, Passed)]
    for pair in combinations(arrays, 2):
        _refuse_overlapping_copy(e, *pair)

    e.may_raise(Exception)  # Its checks and its output keep their place among the kernel's.
    operands = [each.memref if isinstance(each, Passed) else each for each in passed]
    callee = f"@{quoted(_included(e, function))}"
    results = e.add("func.call", operands, result_types, {"callee": callee})
    for array in arrays:
        if array.parameter.is_written:
            array.write_back(e)
    return as_results(list(map(partial(_result, e), kinds, results))) if results else NONE


@recognizes
def _compiled_function(callee: object) -> Implementation | None:
    if isinstance(callee, Module):
        raise Refusal(
            "a module cannot be called; call a function of vecir.compile(module)", TypeError
        )
    return partial(_call, callee) if isinstance(callee, Function) else None
