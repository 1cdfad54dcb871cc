"""A block that is being filled, and where its ops find their operands."""

import math
import random
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from .model import (
    BOOL,
    FLOATS,
    INDEX,
    Op,
    Region,
    Type,
    Value,
    attribute,
    fit,
    lanewise,
    listed,
    scalar,
    width,
)

MOST_LANES = 24
FLOAT_CORNERS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, math.inf, -math.inf, math.nan, 1e-40, 3e38, 0.1]


@dataclass(frozen=True)
class Maker:
    """`make(block, x)` adds ops that use x, a value of one of `kinds` whose type passes `test`."""

    make: Callable
    family: str
    kinds: tuple
    test: Callable
    keeps_type: bool

    def accepts(self, type):
        return type.kind in self.kinds and self.test(type)


MAKERS = []
MAKER_OF = {}  # for the ops that a program can be focused on


def maker(kinds, test=lambda type: True, keeps_type=False, weight=1, ops=()):
    def register(make):
        family = make.__module__.rpartition(".")[2]
        MAKERS.extend([Maker(make, family, tuple(kinds.split()), test, keeps_type)] * weight)
        MAKER_OF.update(dict.fromkeys(ops, MAKERS[-1]))
        return make

    return register


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def one_of(self, *options):
        return self.choice(options)

    def permutation(self, count):
        return self.sample(range(count), count)

    def number(self, element):
        if self.chance(0.5):
            return fit(self.randint(-20, 20), element)
        if element in FLOATS:
            return fit(self.choice(FLOAT_CORNERS), element)
        least = 1 << width(element) - 1
        return fit(self.one_of(0, 1, -1, least, least - 1, self.getrandbits(64)), element)

    def array(self, shape, draw):
        return np.array([draw() for _ in range(math.prod(shape))], object).reshape(shape)

    def contents(self, type):
        return self.array(type.shape, lambda: self.number(type.element))


@dataclass
class Theme:
    """A program that keeps to a few ops and types meets their rare combinations sooner."""

    dice: Dice
    prefix: str
    makers: list
    elements: list
    portable: bool  # it avoids what MLIR 22 cannot lower, or lowers wrongly
    budget: int
    most_parameters: int  # with few, most operands are constants
    kind: str | None  # of the values that it works on where it has the choice
    count: int = 0
    focus: str | None = None  # an op that it makes wherever it has the choice
    inserts_slices: bool = False

    def serial(self):
        self.count += 1
        return self.count


class Block:
    """`pool` holds the values that any op may use. The others serve one op, or keep it defined."""

    def __init__(self, theme, outer=None, takes_branches=True, isolated=False):
        self.theme, self.dice, self.portable = theme, theme.dice, theme.portable
        self.takes_branches = takes_branches
        self.depth = outer.depth + 1 if outer else 0
        shares = outer and not isolated
        self.parameters = outer.parameters if shares else []
        self.pool = list(outer.pool) if shares else []
        self.memory = dict(outer.memory) if shares else {}
        self.free = outer.free if outer else set()  # every value that has been in a pool
        self.ops = []

    def fresh(self, type):
        return Value(f"%v{self.theme.serial()}", type)

    def share(self, values):
        self.pool += values
        self.free.update(values)
        return values

    def add(self, text, results, compute, operands=(), regions=(), definition=""):
        self.ops.append(Op(tuple(results), text, compute, tuple(operands), regions, definition))
        return self.share(list(results))

    def several(self, types, text, compute, *operands, regions=(), definition=""):
        results = [self.fresh(type) for type in types]
        text = f"{listed(results)} = {text}" if results else text
        return self.add(text, results, compute, operands, regions, definition)

    def op(self, type, text, compute, *operands, **more):
        return self.several([type], text, lambda *args: [compute(*args)], *operands, **more)[0]

    def effect(self, text, compute, *operands, **more):
        self.several([], text, lambda *args: [compute(*args)][:0], *operands, **more)

    def region(self, args, outputs):
        return Region(tuple(args), tuple(self.ops), tuple(outputs))

    @contextmanager
    def hidden(self):
        count = len(self.pool)
        yield
        self.free.difference_update(self.pool[count:])
        del self.pool[count:]

    def again(self, key, make):
        """Often what was made for this key before, since patterns look for ops that agree."""
        if key not in self.memory or self.dice.chance(0.4):
            self.memory[key] = make()
        return self.memory[key]

    def one_op_of(self, names):
        return self.theme.focus if self.theme.focus in names else self.dice.choice(list(names))

    # Types.

    def element(self):
        return self.dice.choice(self.theme.elements)

    def shape(self, least=1, most=3):
        rank = self.dice.randint(least, self.dice.randint(least, most))
        sizes = [(), (1, 2, 3, 4, 4, 8), (1, 2, 2, 3, 4), (1, 2, 2)][rank]
        return self.again(("shape", rank), lambda: tuple(self.dice.choices(sizes, k=rank)))

    def type(self, kind):
        if kind in ["scalar", "vector"]:
            shape = () if kind == "scalar" or self.dice.chance(0.05) else self.shape()
            return Type(kind, shape, self.element())
        element = self.element()
        element = "i8" if element == "i5" or (element == "i1" and self.portable) else element
        shape = self.dice.one_of(
            (4,), (9,), (4, 4), (3, 3), (2, 4), (3, 5), (2, 3, 4), self.shape()
        )
        shape = self.again("base", lambda: shape)
        dynamic = frozenset(d for d in range(len(shape)) if self.dice.chance(0.15))
        return Type(kind, shape, element, dynamic)

    # Operands.

    def recent(self, test):
        found = [value for value in [*self.parameters, *self.pool] if test(value.type)]
        return self.dice.choice(found[-self.dice.one_of(1, 1, 2, 3, 99) :]) if found else None

    def constant(self, type, content):
        content = np.broadcast_to(np.asarray(content, object), type.shape)
        content = lanewise(lambda lane: lane, type.element)(content)
        plain = type.static(type.kind)
        text = f"arith.constant {attribute(content, plain)} : {plain}"
        with self.hidden():
            return self.cast(self.op(plain, text, lambda: content), type)

    def cast(self, x, type):
        if x.type == type:
            return x
        return self.op(type, f"{type.kind}.cast {x} : {x.type} to {type}", lambda x: x, x)

    def parameter(self, type):
        self.parameters.append(self.fresh(type))
        self.free.add(self.parameters[-1])
        return self.parameters[-1]

    def new_value(self, type):
        has_room = len(self.parameters) < self.theme.most_parameters
        if type.kind == "memref" or (has_room and self.dice.chance(0.6)):
            return self.parameter(type)
        if type.kind == "vector" and self.dice.chance(0.3):
            return self.splat(self.value(scalar(type.element)), type)
        same = self.dice.chance(0.4)
        return self.constant(type, self.dice.contents(scalar(type.element) if same else type))

    def value(self, type):
        found = self.recent(type.__eq__)
        return found if found and (type.layout or self.dice.chance(0.8)) else self.new_value(type)

    def splat(self, x, type):
        text = f"vector.broadcast {x} : {x.type} to {type}"
        return self.op(type, text, lambda x: np.broadcast_to(x, type.shape), x)

    def lanewise(self, name, function, *operands):
        type = operands[0].type
        text = f"{name} {listed(operands)} : {type}"
        return self.op(type, text, lanewise(function, type.element), *operands)

    def with_number(self, name, function, x, number):
        return self.lanewise(name, function, x, self.constant(x.type, number))

    def below(self, limit, type=INDEX):
        """Integers from 0 to limit - 1."""
        if self.dice.chance(0.45):
            return self.constant(
                type, self.dice.array(type.shape, lambda: self.dice.randrange(limit))
            )
        x, modulus = self.value(type), 1 << width(type.element)
        with self.hidden():
            if limit & (limit - 1) == 0:
                return self.with_number("arith.andi", int.__and__, x, limit - 1)
            return self.with_number("arith.remui", lambda x, n: x % modulus % n, x, limit)

    def mask(self, shape, how=None):
        type, how = Type("vector", tuple(shape), "i1"), how or self.dice.random()
        if how < 0.2:
            return self.constant(type, self.dice.randrange(2))
        if how < 0.7:
            return self.value(type)
        numbers = [self.dice.randint(-1, size + 1) for size in shape or [1]]
        if how < 0.8:
            numbers = [min(max(n, 1), size) for n, size in zip(numbers, shape or [1], strict=True)]
            text = f"vector.constant_mask {numbers} : {type}"
            return self.op(type, text, lambda: corner_mask(shape, numbers))
        bounds = [
            self.constant(INDEX, n) if self.dice.chance(0.5) else self.bound() for n in numbers
        ]
        text = f"vector.create_mask {listed(bounds)} : {type}"
        return self.op(type, text, lambda *bounds: corner_mask(shape, bounds), *bounds)

    def bound(self):
        """MLIR cuts the bounds of a mask to 32 bits."""
        return self.below(6) if self.portable or self.dice.chance(0.6) else self.value(INDEX)

    def condition(self):
        return self.value(BOOL)

    # Statements.

    def statement(self):
        self.theme.budget -= 1
        chosen = self.dice.choice(self.theme.makers)
        kind = self.theme.kind
        keeps_to_kind = kind in chosen.kinds and self.dice.chance(0.6 if kind == "scalar" else 0.9)
        kinds = [kind] if keeps_to_kind else chosen.kinds
        x = self.recent(lambda type: type.kind in kinds and chosen.test(type))
        for _ in range(0 if x else 5):
            type = self.type(self.dice.choice(kinds))
            if chosen.accepts(type):
                x = self.new_value(type)
                break
        if x:
            chosen.make(self, x)

    def statements(self, most):
        for _ in range(min(self.dice.randint(0, most), self.theme.budget)):
            self.statement()

    def update(self, x):
        """Another value of x's type, mostly made from x."""
        makers = [m for m in self.theme.makers if m.keeps_type and m.accepts(x.type)]
        self.theme.budget -= 1
        result = self.dice.choice(makers).make(self, x) if makers else None
        if x.type.kind == "tensor" and self.dice.chance(0.15):
            self.statement()
        return result or self.recent(x.type.__eq__) or x


def corner_mask(shape, bounds):
    if not shape:
        return -int(bounds[0] > 0)
    lanes = np.zeros(shape, int)
    lanes[tuple(slice(max(bound, 0)) for bound in bounds)] = -1
    return lanes
