"""Numba's types and signatures, read from text or from Numba's objects, without importing Numba.

`str` of a type or a signature is text that parses to the same again, which is how they are stored.
"""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Sort = Literal["number", "array", "tuple", "list", "optional", "none", "any"]


@dataclass(frozen=True)
class Declared:
    """A type, without an array's layout, which changes no value.

    "any" stands for those that convert nothing, such as that of a string or a function.
    """

    sort: Sort
    dtype: np.dtype[Any] | None = None
    """Of a number, or of an array's elements."""
    rank: int = 0
    parts: tuple[Declared, ...] = ()
    """A tuple's items, or the one type that a list or an optional holds."""

    def __str__(self) -> str:
        parts = "".join(f"{part}, " for part in self.parts)
        if self.sort == "tuple":
            return f"Tuple(({parts.removesuffix(' ')}))"
        if self.parts:
            return f"{self.sort.title()}({self.parts[0]})"
        if self.dtype is None:
            return self.sort
        element = _spell_dtype(self.dtype)
        if self.sort == "number":
            return element
        return f"{element}[{', '.join(':' * self.rank)}]" if self.rank else f"Array({element}, 0)"


NONE, ANY = Declared("none"), Declared("any")


@dataclass(frozen=True)
class Signature:
    result: Declared
    """ANY if it was left out."""
    arguments: tuple[Declared, ...]

    def __str__(self) -> str:
        return f"{self.result}({', '.join(map(str, self.arguments))})"


def _spell_dtype(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "mM":
        return f"{'NPDatetime' if dtype.kind == 'M' else 'NPTimedelta'}({dtype.str[4:-1]!r})"
    return dtype.name if dtype.kind in "biufc" else f"Record({dtype.descr})"


def _number(dtype: Any) -> Declared:
    return Declared("number", np.dtype(dtype))


def _array(dtype: Declared, ndim: int, *layout: object, **flags: object) -> Declared:
    if dtype.sort != "number" or not isinstance(ndim, int):
        raise ValueError(f"an array cannot hold {dtype}")
    return Declared("array", dtype.dtype, ndim)


def _holding(sort: Sort, *parts: object) -> Declared:
    return Declared(sort, parts=tuple(map(parse_type, parts)))


def _with_unit(code: str, unit: str = "") -> Declared:
    return _number(f"{code}[{unit}]" if unit else code)


# Text.

_SIZED = re.compile(r"(u?int|float|complex)\d+|[iufc]\d+")
_NAMES = {
    **dict.fromkeys(["void", "none"], NONE),
    **dict.fromkeys(["any", "string", "unicode_type", "pyobject"], ANY),
    **dict.fromkeys(["b1", "bool", "bool_", "boolean"], _number(bool)),
    **dict.fromkeys(["int_", "long_", "intp", "ssize_t", "longlong"], _number("i8")),
    **dict.fromkeys(["uint", "ulong", "uintp", "size_t", "ulonglong"], _number("u8")),
    **dict.fromkeys(["byte", "uchar"], _number("u1")),
    **{name: _number(name) for name in ("short", "ushort", "intc", "uintc", "double")},
    "char": _number("i1"),
    "float_": _number("f4"),
}
_CONSTRUCTORS: dict[str, Any] = {
    "Array": _array,
    "Tuple": lambda types: _holding("tuple", *types),
    "UniTuple": lambda dtype, count: _holding("tuple", *[dtype] * count),
    **dict.fromkeys(["List", "ListType"], lambda dtype, reflected=False: _holding("list", dtype)),
    **dict.fromkeys(["Optional", "optional"], lambda type: _holding("optional", type)),
    "NPDatetime": lambda unit: _with_unit("M8", unit),
    "NPTimedelta": lambda unit: _with_unit("m8", unit),
    "Record": _number,
    **dict.fromkeys(["Omitted", "FunctionType"], lambda _: ANY),
}


def _last_name(node: ast.expr) -> str:
    """`float64` for `numba.types.float64`."""
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _read(node: ast.expr) -> Any:
    """Evaluates the text as Numba would, but runs none of it."""
    if name := _last_name(node):
        if name not in _NAMES and not _SIZED.fullmatch(name):
            raise ValueError(f"there is no type '{name}'")
        return _NAMES.get(name) or _number(name)
    if isinstance(node, ast.Tuple | ast.List):
        return (tuple if isinstance(node, ast.Tuple) else list)(map(_read, node.elts))
    if isinstance(node, ast.Subscript):
        axes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if not all(isinstance(axis, ast.Slice) for axis in axes):
            raise ValueError("each axis of an array is ':' or '::1'")
        return _array(parse_type(_read(node.value)), len(axes))
    if not isinstance(node, ast.Call):
        return ast.literal_eval(node)
    args = list(map(_read, node.args))
    if constructor := _CONSTRUCTORS.get(_last_name(node.func)):
        return constructor(*args, **{str(word.arg): _read(word.value) for word in node.keywords})
    return Signature(parse_type(_read(node.func)), tuple(map(parse_type, args)))


def _from_text(text: str) -> Any:
    try:
        return _read(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError, ValueError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise ValueError(f"cannot read {text!r} as a type or a signature: {cause}") from None


# Numba's objects.


def numba_classes(value: object) -> set[str]:
    """The names of those of Numba's classes that it is an instance of."""
    classes = type(value).__mro__
    return {each.__name__ for each in classes if str(each.__module__).split(".")[0] == "numba"}


def _from_numba(type: Any) -> Declared:
    classes = numba_classes(type)
    if "NoneType" in classes:
        return NONE
    if classes & {"Number", "Boolean"}:
        return _number(getattr(type, "literal_type", type).name)
    if classes & {"NPDatetime", "NPTimedelta"}:
        return _with_unit("M8" if "NPDatetime" in classes else "m8", type.unit)
    if "Record" in classes:
        return _number(type.dtype)
    if "Array" in classes:
        return _array(_from_numba(type.dtype), type.ndim)
    if "BaseTuple" in classes:
        return _holding("tuple", *type.types)
    if classes & {"List", "ListType"}:
        return _holding("list", type.dtype)
    return _holding("optional", type.type) if "Optional" in classes else ANY


# What callers use.


def parse_type(given: object) -> Declared:
    """From text such as "f8[:, ::1]", one of Numba's types, or one of NumPy's or Python's."""
    read = _from_text(given) if isinstance(given, str) else given
    if isinstance(read, Declared):
        return read
    if read is None:
        return NONE
    if "Type" in numba_classes(read):
        return _from_numba(read)
    if isinstance(read, np.dtype) or (
        isinstance(read, type) and issubclass(read, np.generic | int | float | complex)
    ):
        return _number(read)
    raise TypeError(f"{given!r} is not a type; write one as in 'float64' or 'int32[:, :]'")


def parse_signature(given: object) -> Signature:
    """From text such as "f8(f8[:], i4)", a tuple of the arguments' types, or Numba's object."""
    read: Any = _from_text(given) if isinstance(given, str) else given
    if isinstance(read, Signature):
        return read
    if isinstance(read, tuple):
        return Signature(ANY, tuple(map(parse_type, read)))
    if "Signature" in numba_classes(read):
        result = ANY if read.return_type is None else parse_type(read.return_type)
        return Signature(result, tuple(map(parse_type, read.args)))
    raise TypeError(f"{given!r} is not a signature; write one as in 'float64(float64[:], int32)'")


def parse_signatures(given: object) -> tuple[Signature, ...]:
    """One signature, or a list of them."""
    return tuple(map(parse_signature, given if isinstance(given, list) else [given]))
