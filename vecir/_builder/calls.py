"""Calls of kernels, and of the functions of executables, from the module that is being built."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import vecir._core as _core

from .._kernels.kernel import Kernel
from .._modules.module import Compilation
from .._modules.spelling import element_of, kind_of, shape_of
from .._tuples import leaves, tuple_like
from .draft import current_draft, faults_at, invalid, users_place
from .functions import _Built, call
from .ops import op_function
from .values import Value, as_value


def _included(module: _core.Module, name: str) -> str:
    """The name that a function has here. Its module is brought in once, and stays private."""
    draft, text = current_draft(), module.to_located_text()
    if text not in draft.suffixes:
        with faults_at(users_place()):
            draft.suffixes[text] = draft.builder.include_privately(module)
    return name + draft.suffixes[text]


def converted(operand: Any, type: str) -> Value:
    """Changes only how a value is described: a memref's layout, or `index` and `i64`."""
    value = as_value(operand, type)
    if {value.type, type} == {"index", "i64"}:
        value = op_function("arith.index_cast")(value, type)
    elif value.type != type and kind_of(value.type) == kind_of(type) == "memref":
        value = op_function("memref.cast")(value, type)
    elif value.type != type:
        raise invalid(f"expected a value of type {type}, not {value.type}")
    return value


def _call_converting(name: str, operands: Sequence[Any]) -> Any:
    signature = current_draft().builder.function_signature(name)
    assert signature
    if len(operands) != len(inputs := signature[1]):
        shown = name.rpartition(".")[0]
        raise invalid(f"{shown} takes ({', '.join(inputs)}), but got {len(operands)} values")
    return call(name, list(map(converted, operands, inputs)))


def _dtype(element: str) -> np.dtype[Any] | None:
    if element == "i1":
        return np.dtype(bool)
    sized = re.fullmatch(r"(i)(8|16|32|64)|(f)(16|32|64)", element)
    return np.dtype(f"{element[0]}{int(element[1:]) // 8}") if sized else None


def _stand_in(given: Any) -> Any:
    """What a call from Python would have to pass, for the kernel to be compiled for this type."""
    if isinstance(given, tuple):
        return tuple_like(given, map(_stand_in, given))
    if isinstance(given, list | range | np.ndarray):
        raise invalid("a kernel that is called here takes each array as a memref value")
    if not isinstance(given, Value):
        return given
    type = given.type
    if type == "index":
        return 0
    dtype, rank = _dtype(element_of(type)), len(shape_of(type))
    if dtype is None or kind_of(type) in ("vector", "tensor") or "*" in shape_of(type):
        raise invalid(f"a kernel takes numbers and memrefs of NumPy's types, not {type}")
    if kind_of(type) == "scalar":
        return dtype.type(0)
    strides = given._handle.type.strides
    if not strides or strides == (1,):
        return np.zeros([2] * rank, dtype)
    gaps = np.zeros([2] * (rank - 1) + [4], dtype)
    return gaps[..., :2] if strides[-1] == 1 else gaps[..., ::2]


def _at_offset_zero(operand: Any) -> Any:
    """A kernel takes each array by the address of its first element."""
    if not isinstance(operand, Value) or operand._handle.type.offset == 0:
        return operand
    known, rank = operand._handle.type, len(shape_of(operand.type))
    base, offset, *numbers = op_function("memref.extract_strided_metadata")(operand)
    sizes, strides = numbers[:rank], numbers[rank:]
    if known.strides and known.strides[-1] == 1:
        strides[-1] = 1
    spelled = ", ".join("?" if isinstance(stride, Value) else "1" for stride in strides)
    type = f"memref<{'?x' * rank}{element_of(operand.type)}, strided<[{spelled}]>>"
    start = op_function("vecir.advance")(base, offset)
    return op_function("memref.reinterpret_cast")(start, [0], sizes, strides, type=type)


def call_kernel(kernel: Kernel, args: Sequence[Any]) -> Any:
    """`args` are bound already. The results come as a flat tuple."""
    key = kernel._key_of(_stand_in(tuple(args)))
    translated, name = kernel._translate(key), kernel._definition.code.co_name
    for array, _ in translated.hidden:
        raise invalid(
            f"{name} uses the global array {array}, which a module cannot hold; pass it as an "
            "argument"
        )
    entries = (entry for entry in key if entry.sort != "tuple")
    pairs = zip(leaves("", tuple(args)), entries, strict=True)
    operands = [_at_offset_zero(leaf) for (_, leaf), entry in pairs if entry.sort != "constant"]
    return _call_converting(_included(translated.module, name), operands)


def call_compiled(callee: object, args: Sequence[Any]) -> Any:
    if isinstance(callee, Kernel):
        return call_kernel(callee, args)
    if isinstance(callee, _Built):
        return _call_converting(_included(callee._handle, callee._name), args)
    if not isinstance(callee, _core.Function):
        raise TypeError(
            "expected a kernel, a function of an executable or one with @vecir.build, not "
            f"{type(callee).__name__}"
        )
    assert isinstance(callee._origin, Compilation)
    return _call_converting(_included(callee._origin.module._handle, callee.__name__), args)
