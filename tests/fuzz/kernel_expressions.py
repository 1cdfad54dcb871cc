"""Random expressions whose value the promise fixes to the bit.

Each has one type on every path, so that no merge promotes it. Python ints stay within 64 bits, and
floats become integers only where they fit. An expression raises only what its `hazard` allows.
"""

import functools
import math
import warnings
from itertools import product
from typing import NamedTuple

import numpy as np
from kernel_tools import FLOAT_TYPES, INT_TYPES

TYPES = [np.int64, np.float64, np.int32, np.float32, *INT_TYPES, *FLOAT_TYPES, np.bool_]
SMALL = 2**15  # bounds the Python ints that have names

UNARY = (
    "-{} ~{} abs({}) np.square({}) np.sign({}) np.sqrt({}) np.floor({}) np.ceil({}) np.rint({}) "
    "np.trunc({}) np.isnan({}) np.isfinite({}) np.bitwise_count({}) np.logical_not({})"
).split()
BINARY = [
    *(f"{{}} {sign} {{}}" for sign in "+ - * + - * + & | ^ / << >>".split()),
    *(f"np.{name}({{}}, {{}}) + 0" for name in ("minimum", "maximum", "fmin", "fmax")),
]
RELATIONS = "> < >= <= != ==".split()
FLOATS = "1.0 0.5 -2.25 0.1 0.0 -0.0 3.0 1e-7 70000.0 1e30 math.inf math.nan".split()


class Expression(NamedTuple):
    text: str
    type: type
    low: int = -SMALL  # of a Python int
    high: int = SMALL

    def __format__(self, _):
        return self.text


def is_float(kind):
    return kind is float or issubclass(kind, np.floating)


def is_integer(kind):
    return kind is int or issubclass(kind, np.integer)


def spelled(kind):
    return kind.__name__ if kind in (bool, int, float) else f"np.{np.dtype(kind).name}"


def constant(number):
    return Expression(f"({number})" if number < 0 else str(number), int, number, number)


def low_bits(x, mask):
    return Expression(f"({x} & {mask})", x.type, 0, mask)


@functools.cache
def type_of(template, *kinds):
    """What Python and NumPy make of these types, or None if they refuse them."""
    text = template.format(*(f"{spelled(kind)}(1)" for kind in kinds))
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("error")
        try:
            return type(eval(text, {"np": np, "math": math}))
        except (TypeError, DeprecationWarning):
            return None


class Expressions:
    """A subclass has a `scope`, and makes the leaves: `name`, `element` and `summary`."""

    def __init__(self, choices):
        self.choices = choices
        self.pick, self.chance = choices.pick, choices.chance
        hazards = {None: 40, IndexError: 4, OverflowError: 2, ZeroDivisionError: 1, ValueError: 1}
        self.is_plain = choices.chance(0.5)  # no loop is marked, so nothing may be reordered
        hazards[None] = 12 if self.is_plain else hazards[None]
        self.hazard = choices.weighted(hazards | {UnboundLocalError: 0.5})

    def risks(self, error):
        return self.chance(0.4) and self.hazard is error

    def fitted(self, x, kind):
        """`x`, made small enough to meet `kind` if it is a Python int."""
        if x.type is not int or not issubclass(kind, np.integer):
            return x
        fits = np.iinfo(kind).min <= x.low and x.high <= np.iinfo(kind).max
        return x if fits or self.risks(OverflowError) else low_bits(x, 127)

    def converted(self, x, kind):
        if x.type is kind:
            return x
        if is_float(x.type) and is_integer(kind):
            low = -100 if kind is int or np.iinfo(kind).min else 0
            return Expression(f"{spelled(kind)}(np.fmin(np.fmax({x}, {low}), 100))", kind, low, 100)
        if kind is int and x.type is np.uint64:
            x = self.converted(x, np.int64)
        limits = np.iinfo(x.type if is_integer(x.type) else np.int8)
        return Expression(f"{spelled(kind)}({self.fitted(x, kind)})", kind, limits.min, limits.max)

    def small(self, x, limit=SMALL):
        return low_bits(x, 1023) if x.type is int and max(-x.low, x.high) > limit else x

    def typed(self, kind, depth):
        return self.small(self.converted(self.value(depth), kind))

    def integer(self, depth):
        x = self.value(depth)
        return x if is_integer(x.type) else self.converted(x, self.pick(int, np.int32))

    def value(self, depth):
        with self.choices.part("value"):
            leaves = {
                self.name: 3 + 5 * bool(self.scope),
                self.element: 8 * (depth >= 0),
                self.number: 1.5,
            }
            others = {
                self.binary: 12,
                self.unary: 2,
                self.division: 1.5,
                self.cast: 1.5,
                self.choice: 2,
                self.test: 1,
                self.summary: 0.7,
            }
            weights = leaves | {make: weight * (depth > 0) for make, weight in others.items()}
            return self.choices.weighted(weights)(depth - 1)

    def number(self, _):
        if self.chance(0.3):
            return Expression(f"({self.pick(*FLOATS)})", float)
        return constant(
            self.pick(1, 0, 2, 3, -1, 7, 8, -5, 100, 127, 255, -129, 70000, 2**30, 2**31)
        )

    def applied(self, template, *operands):
        """Operands of a type that the operation refuses become integers."""
        if not type_of(template, *(x.type for x in operands)):
            operands = [self.converted(x, np.int32) for x in operands]
        kind = type_of(template, *(x.type for x in operands))
        if kind is not int:
            operands = [self.fitted(x, kind) for x in operands]
            return Expression(f"({template.format(*operands)})", kind)
        operands = [self.small(self.converted(x, int), 2**31) for x in operands]
        reach = 2 * math.prod(max(-x.low, x.high, 1) + 1 for x in operands)
        if template[3:4] in ("+", "-", "*"):
            ends = product(*((f"({x.low})", f"({x.high})") for x in operands))
            corners = [eval(template.format(*corner)) for corner in ends]
            return Expression(f"({template.format(*operands)})", int, min(corners), max(corners))
        return Expression(f"({template.format(*operands)})", int, -8 * reach, 8 * reach)

    def unary(self, depth):
        return self.applied(self.pick(*UNARY), self.value(depth))

    def binary(self, depth):
        template, x, y = self.pick(*BINARY), self.value(depth), self.value(depth)
        among_python_numbers = {x.type, y.type} <= {bool, int, float}
        if among_python_numbers and "/" in template:
            x = self.converted(x, np.float64)
        elif among_python_numbers and ("<<" in template or ">>" in template):
            x = self.converted(x, int)
            y = low_bits(self.converted(y, int), 3)
            return Expression(f"({template.format(self.small(x), y)})", int, -8 * SMALL, 8 * SMALL)
        return self.applied(template, x, y)

    def division(self, depth):
        x, y = self.value(depth), self.value(depth)
        if is_float(type_of("{} + {}", x.type, y.type)):
            x = self.converted(x, np.float64) if x.type in (bool, int, float) else x
            return self.applied(self.pick("divmod({}, {})[0]", "divmod({}, {})[1]"), x, y)
        template = self.pick("{} // {}", "{} % {}")
        kind = type_of(template, x.type, y.type)
        y = self.small(self.fitted(y, kind))
        if self.risks(ZeroDivisionError):
            return self.applied(template, x, y)
        if self.chance(0.5):
            divisors = 2, 3, 8, 7, 1, 10, 127, *[-3, -8, 1000003, 2**31 - 1] * (kind is np.int64)
            return self.applied(template, x, constant(self.pick(*divisors)))
        result = self.applied(template, x, y)
        return result._replace(text=f"({result} if {y} != 0 else {spelled(result.type)}(0))")

    def cast(self, depth):
        return self.converted(self.value(depth), self.pick(*TYPES, int, float, bool))

    def choice(self, depth):
        x, y = self.small(self.value(depth)), self.small(self.value(depth))
        # A Python int may merge with a NumPy type, where a cast then undoes the promotion.
        mixes = (
            y.type is int and issubclass(x.type, np.integer) and self.hazard is not OverflowError
        )
        y = self.fitted(y, x.type) if mixes else self.small(self.converted(y, x.type))
        form = self.pick("max({}, {})", "min({}, {})", "({} or {})", "({} and {})", None, None)
        text = form.format(x, y) if form else f"({x} if {self.test(depth)} else {y})"
        return Expression(f"{spelled(x.type)}({text})" if mixes else text, x.type)

    def test(self, depth):
        with self.choices.part("test"):
            forms = {"compare": 8, "fixed": 2, "truth": 1, "logic": 2 * (depth >= 0), "chain": 0.5}
            form = self.choices.weighted(forms)
            if form == "fixed":
                return Expression(
                    f"({self.pick('i & 1 == 0', 'd > 0', 'i % 3 != 0', 'i > 4')})", bool
                )
            if form == "logic":
                x, y = self.test(depth - 1), self.test(depth - 1)
                return Expression(f"bool({x} {self.pick('and', 'or', 'and not')} {y})", bool)
            x = self.value(max(depth, 0))
            if form == "truth":
                return Expression(f"(not {x})", bool)
            if form == "chain":
                return Expression(f"bool(-3 < {x} <= {self.value(-1)})", bool)
            y = self.value(0) if self.chance(0.4) else constant(self.pick(0, 2, 5, -1))
            template = f"{{}} {self.pick(*RELATIONS)} {{}}"
            return Expression(f"({template.format(x, y)})", type_of(template, x.type, y.type))
