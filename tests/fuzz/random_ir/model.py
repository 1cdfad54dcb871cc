"""Types, values and ops, and what they mean.

The model keeps elements as Python numbers in arrays of objects. Integers are signed, so a true
`i1` is -1. An element that is poison or was never written is None.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
NAME = re.compile(r"%v\d+")


def width(element):
    return 64 if element == "index" else int(element[1:])


def fit(number, element):
    """Rounds or wraps a number to the type."""
    if element in FLOATS:
        return float(FLOATS[element](number))
    half = 1 << width(element) - 1
    return (int(number) + half) % (2 * half) - half


def lanewise(function, element):
    def compute(*operands):
        each = np.frompyfunc(lambda *lanes: fit(function(*lanes), element), len(operands), 1)
        return each(*(np.asarray(operand, object) for operand in operands))

    return compute


def dtype_of(element):
    if element in FLOATS:
        return np.dtype(FLOATS[element])
    return np.dtype(bool if element == "i1" else f"i{max(1, width(element) // 8)}")


def to_numpy(value, element):
    return np.asarray(lanewise(lambda lane: lane, element)(value)).astype(dtype_of(element))


def listed(items):
    return ", ".join("?" if item is None else str(item) for item in items)


def literal(value, element):
    if np.ndim(value):
        return f"[{listed(literal(part, element) for part in value)}]"
    number = np.asarray(value, object)[()]
    if element not in FLOATS:
        return str(number & 1 if element == "i1" else number)
    if math.isfinite(number) and abs(number) < 1000 and number * 8 % 1 == 0:
        return str(number)
    return hex(dtype_of(element).type(number).view(f"u{width(element) // 8}"))


def attribute(value, type):
    is_splat = len({repr(lane) for lane in np.ravel(value)}) == 1
    text = literal(np.ravel(value)[0] if is_splat else value, type.element)
    return text if type.kind == "scalar" else f"dense<{text}>"


@dataclass(frozen=True)
class Type:
    kind: str
    shape: tuple
    element: str
    dynamic: frozenset = frozenset()  # dimensions whose size the text does not tell
    layout: tuple | None = None  # a memref's strides and then its offset, with None for ?

    def __str__(self):
        return self.text

    @cached_property
    def text(self):
        if self.kind == "scalar":
            return self.element
        sizes = "".join("?x" if d in self.dynamic else f"{n}x" for d, n in enumerate(self.shape))
        if self.layout is None:
            return f"{self.kind}<{sizes}{self.element}>"
        strides, offset = listed(self.layout[:-1]), listed(self.layout[-1:])
        return f"memref<{sizes}{self.element}, strided<[{strides}], offset: {offset}>>"

    @property
    def rank(self):
        return len(self.shape)

    @property
    def size(self):
        return math.prod(self.shape)

    @property
    def is_float(self):
        return self.element in FLOATS

    def of(self, element):
        return replace(self, element=element)

    def static(self, kind):
        return Type(kind, self.shape, self.element)


def scalar(element):
    return Type("scalar", (), element)


def vector(shape, element):
    return Type("vector", tuple(shape), element)


def part(shape, element):
    """What is left of a vector when dimensions are taken away."""
    return vector(shape, element) if len(shape) else scalar(element)


INDEX, BOOL = scalar("index"), scalar("i1")


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    type: Type

    def __str__(self):
        return self.name


def types(values):
    return listed(value.type for value in values)


def declared(values):
    return listed(f"{value}: {value.type}" for value in values)


def typed(values):
    return f"{listed(values)} : {types(values)}" if values else ""


@dataclass(frozen=True)
class Region:
    args: tuple
    ops: tuple
    outputs: tuple


@dataclass(frozen=True)
class Op:
    """`compute` takes a function for each region, and then the operands. In `text` and in the
    `definition` that goes outside the function, $0 and $1 stand for the ops of the regions."""

    results: tuple
    text: str
    compute: Callable
    operands: tuple = ()
    regions: tuple = ()
    definition: str = ""


def all_ops(region):
    for op in region.ops:
        yield op
        for inner in op.regions:
            yield from all_ops(inner)


def spell(region, definitions):
    lines = []
    for op in region.ops:
        text, definition = op.text, op.definition
        for i, inner in enumerate(op.regions):
            body = spell(inner, definitions)
            text, definition = text.replace(f"${i}", body), definition.replace(f"${i}", body)
        definitions[definition] = None
        lines.append(text)
    return "\n".join(filter(None, lines))


class Run:
    """One call of the model. It raises where the IR would be undefined, or would not end."""

    def __init__(self):
        self.values = {}
        self.fuel = 20_000

    def region(self, region, *args):
        self.bind(region.args, args)
        for op in region.ops:
            bodies = [lambda *args, r=inner: self.region(r, *args) for inner in op.regions]
            results = op.compute(*bodies, *(self.values[operand] for operand in op.operands))
            self.bind(op.results, results)
        self.fuel -= 1 + len(region.ops)
        if self.fuel < 0:
            raise TimeoutError("the model has run out of fuel")
        return [self.values[output] for output in region.outputs]

    def bind(self, values, contents):
        for value, content in zip(values, contents, strict=True):
            array = np.asarray(content, object)
            assert array.shape == value.type.shape, f"{value} has the shape {array.shape}"
            self.values[value] = array[()] if value.type.kind == "scalar" else array


def inside(array, position):
    if not all(0 <= at < size for at, size in zip(position, array.shape, strict=True)):
        raise IndexError(position)
    return tuple(position)
