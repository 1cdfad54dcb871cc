"""Elementwise ops. Operands that would leave a result undefined or open are first moved away."""

import math
import operator

import numpy as np

from .block import maker
from .model import FLOATS, INDEX, dtype_of, lanewise, listed, scalar, to_numpy, width

NUMBERS = "scalar vector tensor"
INTS = ["i1", "i8", "i16", "i32", "i64"]


def is_int(type):
    return not type.is_float


def is_wide_int(type):
    return not type.is_float and type.element != "i1"


def is_float(type):
    return type.is_float


def unsigned(number, element):
    return number % (1 << width(element))


def on_unsigned(function, element):
    return lambda *lanes: function(*(unsigned(lane, element) for lane in lanes))


def extreme(pick):
    """IEEE's minimum or maximum: NaN wins, and -0 is less than 0."""

    def compute(a, b):
        return math.nan if a != a or b != b else pick(a, b, key=lambda x: (x, math.copysign(1, x)))

    return compute


def toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def rounding_up(a, b):
    return -(-a // b)


# A name that ends in "ui" takes its operands as unsigned.
INT_OPS = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    **{"minsi": min, "minui": min, "maxsi": max, "maxui": max},
}
DIVISIONS = {
    "divsi": toward_zero,
    "divui": operator.floordiv,
    "remsi": lambda a, b: a - b * toward_zero(a, b),
    "remui": operator.mod,
    "floordivsi": operator.floordiv,
    "ceildivsi": rounding_up,
    "ceildivui": rounding_up,
}
SHIFTS = {"shli": operator.lshift, "shrsi": operator.rshift, "shrui": operator.rshift}
FLOAT_OPS = {
    **{"addf": np.add, "subf": np.subtract, "mulf": np.multiply, "divf": np.divide},
    **{"minimumf": extreme(min), "maximumf": extreme(max), "minnumf": np.fmin, "maxnumf": np.fmax},
    "remf": np.fmod,
}
UNARY_FLOAT_OPS = {
    "arith.negf": operator.neg,
    "math.absf": abs,
    "math.sqrt": np.sqrt,
    "math.floor": np.floor,
    "math.ceil": np.ceil,
    "math.trunc": np.trunc,
    "math.roundeven": np.rint,
}
RELATIONS = {name: getattr(operator, name) for name in ["eq", "ne", "lt", "le", "gt", "ge"]}


def meaning(name, element):
    function = {**INT_OPS, **DIVISIONS, **SHIFTS, **FLOAT_OPS}[name]
    return on_unsigned(function, element) if name.endswith("ui") else function


def binary(b, name, x, y):
    return b.lanewise(f"arith.{name}", meaning(name, x.type.element), x, y)


def with_number(b, name, x, number):
    return binary(b, name, x, b.constant(x.type, number))


def convert(b, name, function, x, element):
    type = x.type.of(element)
    return b.op(type, f"arith.{name} {x} : {x.type} to {type}", lanewise(function, element), x)


def choose(b, condition, x, y):
    types = x.type if condition.type.kind == "scalar" else f"{condition.type}, {x.type}"
    text = f"arith.select {condition}, {x}, {y} : {types}"
    if condition.type.kind == "scalar":
        return b.op(x.type, text, lambda c, x, y: x if c else y, condition, x, y)
    return b.op(x.type, text, lambda c, x, y: np.where(c != 0, x, y), condition, x, y)


def compare(b, predicate, x, y):
    relation = RELATIONS.get(predicate[-2:])
    if x.type.is_float:
        ordered = relation or (lambda x, y: predicate in ["true", "ord"])
        unordered = predicate[0] in "ut"

        def function(x, y):
            return unordered if x != x or y != y else ordered(x, y)
    else:
        function = on_unsigned(relation, x.type.element) if predicate[0] == "u" else relation
    text = f"arith.cmp{'f' if x.type.is_float else 'i'} {predicate}, {x}, {y} : {x.type}"
    return b.op(x.type.of("i1"), text, lanewise(function, "i1"), x, y)


def without_nan(b, x):
    """The bits of a NaN are open."""
    return choose(b, compare(b, "ord", x, x), x, b.constant(x.type, 3))


def exact(b, type):
    """Integers, or floats whose sums and products are the same in any order and never -0."""
    if not type.is_float:
        return b.value(type)
    with b.hidden():
        draws = [b.dice.array(type.shape, lambda: b.dice.one_of(-2, -1, 1, 2)) for _ in range(2)]
        x = b.constant(type, draws[0])
        return x if b.dice.chance(0.2) else choose(b, b.condition(), x, b.constant(type, draws[1]))


def partner(b, x):
    """A second operand, often one that lets the op fold."""
    how = b.dice.random()
    if how < 0.3:
        corners = [0.0, -0.0, 1.0] if x.type.is_float else [0, 1, -1, b.dice.number(x.type.element)]
        return b.constant(x.type, b.dice.choice(corners))
    return x if how < 0.37 else b.again(("partner", x.type), lambda: b.value(x.type))


@maker(NUMBERS, is_int, keeps_type=True, weight=4)
def int_op(b, x):
    names = b.again("int ops", lambda: b.dice.choices(list(INT_OPS), k=2))
    first, y = x, partner(b, x)
    for name in b.dice.one_of(names[:1], names[:1] * 2, b.dice.sample(["addi", "subi"], 2), names):
        x = binary(b, name, *((x, y) if b.dice.chance(0.7) else (y, x)))
        y = b.dice.one_of(y, y, first)
    return x


@maker(NUMBERS, is_wide_int, keeps_type=True)
def division(b, x):
    """No divisor is 0, and -1 meets no dividend that is even, as the least integer is."""
    name, y = b.dice.choice(list(DIVISIONS)), partner(b, x)
    with b.hidden():
        if name.endswith("ui") or b.dice.chance(0.5):
            y = with_number(b, "maxui" if name.endswith("ui") else "maxsi", y, 1)
        else:
            x, y = with_number(b, "ori", x, 1), with_number(b, "minsi", y, -1)
    return binary(b, name, x, y)


@maker(NUMBERS, is_wide_int, keeps_type=True)
def shift(b, x):
    count = b.below(b.dice.one_of(1, width(x.type.element)), x.type)
    return binary(b, b.dice.choice(list(SHIFTS)), x, count)


@maker("scalar vector", lambda type: type.element in INTS[1:], keeps_type=True)
def bit_op(b, x):
    bits = width(x.type.element)
    counts = {
        "ctpop": int.bit_count,
        "ctlz": lambda n: bits - n.bit_length(),
        "cttz": lambda n: (n & -n).bit_length() - 1 if n else bits,
    }
    name = "ctpop" if b.portable and x.type.rank > 1 else b.dice.one_of(*counts, "absi")
    function = on_unsigned(counts[name], x.type.element) if name in counts else abs
    return b.lanewise(f"math.{name}", function, x)


@maker("scalar vector", lambda type: type.element in INTS)
def extended_op(b, x):
    element, y = x.type.element, partner(b, x)
    name, whole = b.dice.one_of(
        ("addui", on_unsigned(operator.add, element)),
        ("mului", on_unsigned(operator.mul, element)),
        ("mulsi", operator.mul),
    )
    if b.portable and x.type.rank > 1:
        return
    high = x.type.of("i1") if name == "addui" else x.type
    halves = (
        lanewise(whole, element),
        lanewise(lambda *xy: whole(*xy) >> width(element), high.element),
    )
    text = f"arith.{name}_extended {x}, {y} : {x.type}" + f", {high}" * (name == "addui")
    b.several([x.type, high], text, lambda x, y: [half(x, y) for half in halves], x, y)


@maker(NUMBERS, is_float, keeps_type=True, weight=2)
def float_op(b, x):
    name, operands = b.dice.choice(list(FLOAT_OPS)), [x, partner(b, x)]
    operands = operands if b.dice.chance(0.75) else operands[::-1]
    if not name.endswith("numf"):
        return binary(b, name, *operands)
    with b.hidden():
        either_zero = binary(b, name, *operands)
    return with_number(b, "addf", either_zero, 0.0)


@maker(NUMBERS, is_float, keeps_type=True)
def unary_float_op(b, x):
    name = b.dice.one_of("arith.negf", *UNARY_FLOAT_OPS)
    for _ in range(b.dice.one_of(1, 1, 2)):
        x = b.lanewise(name, UNARY_FLOAT_OPS[name], x)
    return x


@maker("vector", is_float, keeps_type=True)
def fused_op(b, x):
    factors = exact(b, x.type), exact(b, x.type)
    name = b.dice.one_of("vector.fma", "math.fma")
    return b.lanewise(name, lambda x, y, z: x * y + z, *factors, x)


@maker("scalar vector")
def comparison(b, x):
    if x.type.is_float:
        predicates = [a + r for a in "ou" for r in RELATIONS] + ["ord", "uno", "true", "false"]
    else:
        predicates = ["eq", "ne", *(a + r for a in "su" for r in list(RELATIONS)[2:])]
    return compare(b, b.dice.choice(predicates), x, partner(b, x))


@maker("scalar vector", lambda type: type.element == "i1", keeps_type=True)
def widened_flag(b, x):
    wide = convert(b, "extui", abs, x, "i8")
    return compare(
        b, b.dice.one_of("ne", "ne", "eq"), wide, b.constant(wide.type, b.dice.randrange(2))
    )


@maker(f"{NUMBERS} memref", keeps_type=True)
def select(b, x):
    by_lane = x.type.kind == "vector" and b.dice.chance(0.7)
    key = ("condition", by_lane and x.type.shape)
    condition = b.again(key, lambda: b.mask(x.type.shape) if by_lane else b.condition())
    y = b.recent(x.type.__eq__) or x if x.type.kind == "memref" else partner(b, x)
    return choose(b, condition, *b.dice.sample([x, y], 2))


def cast_to(b, x, element):
    source, sign = x.type.element, b.dice.choice("su")
    if source == element:
        return x
    if x.type.is_float and element in FLOATS:
        return convert(b, "extf" if width(element) > width(source) else "truncf", float, x, element)
    if "index" in (source, element) and (x.type.is_float or element in FLOATS):
        return cast_to(b, cast_to(b, x, "i32"), element)
    if x.type.is_float:
        with b.hidden():
            x = with_number(b, "maxnumf", x, -1.5 if sign == "s" else 0.25)
            x = with_number(b, "minnumf", x, 0.75 if element == "i1" else 15.5)
        return convert(b, f"fpto{sign}i", int, x, element)
    number = np.int64 if sign == "s" else on_unsigned(np.uint64, source)
    if element in FLOATS:
        return convert(b, f"{sign}itofp", number, x, element)
    if "index" in (source, element):
        return convert(b, "index_cast" + "ui" * (sign == "u"), number, x, element)
    return convert(
        b, f"ext{sign}i" if width(element) > width(source) else "trunci", number, x, element
    )


@maker("scalar vector")
def cast(b, x):
    y = cast_to(b, x, b.dice.one_of(b.element(), "index", *INTS, "f32", "f64"))
    return cast_to(b, y, x.type.element) if b.dice.chance(0.4) else y


def reinterpreted(name, b, x, type, origin):
    """The model takes the bits from `origin`, since a Python float would change a NaN's."""

    def compute(_, lanes):
        flat = to_numpy(np.ravel(lanes), origin.type.element)
        if origin.type.element == "i1":
            flat = np.packbits(flat, bitorder="little")
        if type.element == "i1":
            return (
                -np.unpackbits(flat.view("u1"), bitorder="little").astype(int).reshape(type.shape)
            )
        return flat.view(dtype_of(type.element)).reshape(type.shape)

    return b.op(type, f"{name}.bitcast {x} : {x.type} to {type}", compute, x, origin)


def bitcast_chain(name, b, x, types):
    with b.hidden():
        x = origin = without_nan(b, x) if x.type.is_float else x
        for type in types:
            x = reinterpreted(name, b, x, type, origin)
    return without_nan(b, x) if x.type.is_float else b.share([x])[0]


@maker("scalar vector", lambda type: type.element[1:] in ["32", "64"])
def bitcast(b, x):
    other = x.type.of("fi"[x.type.is_float] + x.type.element[1:])
    return bitcast_chain("arith", b, x, [other, x.type][: b.dice.randint(1, 2)])


@maker("scalar", lambda type: type == INDEX, keeps_type=True)
def affine_op(b, x):
    with b.hidden():
        x = with_number(b, "remsi", x, 1000)
    y, n, m = b.below(8), b.dice.randint(1, 5), b.dice.randint(-5, 5)
    terms = {
        f"d0 * {m} + s0": lambda x, y: x * m + y,
        f"(d0 - s0) floordiv {n}": lambda x, y: (x - y) // n,
        f"(d0 + {m}) ceildiv {n}": lambda x, y: rounding_up(x + m, n),
        f"d0 mod {n} - s0": lambda x, y: x % n - y,
    }
    name, pick, count = b.dice.one_of(("apply", min, 1), ("min", min, 2), ("max", max, 3))
    chosen = b.dice.sample(list(terms), count)
    text = f"affine.{name} affine_map<(d0)[s0] -> ({listed(chosen)})>({x})[{y}]"
    return b.op(scalar("index"), text, lambda x, y: pick(terms[t](x, y) for t in chosen), x, y)
