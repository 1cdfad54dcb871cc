"""The body of a random loop. Each array has a role, which decides the dependences that arise."""

import re
from contextlib import contextmanager

import numpy as np
from kernel_arrays import BLOCKS, DIVIDED, LINEAR, OPERATORS, ROW, TABLE, suited
from kernel_expressions import (
    TYPES,
    Expression,
    Expressions,
    constant,
    is_float,
    is_integer,
    low_bits,
    spelled,
    type_of,
)

DEEPEST = 3
COLUMNS = [(0, 1, 2, 3), (0, 1), (1, 0, 2), (3, 1, 2, 0), (0, 2), (2, 3, 1), (1,)]
TOTALS = ("s", "t", "last", "carry", "best", "running")
MOST_STATEMENTS = 5  # roughly; compiling takes most of the time


def indented(lines):
    return ["    " + line for line in lines or ["pass"]]


def names_in(lines, names):
    words = set(re.findall(r"\w+", "\n".join(lines)))
    return [name for name in names if name in words]


class Statements(Expressions):
    """A subclass sets `arrays`, `uniforms`, `threads`, `borrower`, `obstacle` and `is_nested`."""

    def __init__(self, choices):
        super().__init__(choices)
        self.locals = {name: self.pick(*TYPES, int, int, float) for name in ("u", "v")}
        self.totals = {name: self.pick(*TYPES, int) for name in TOTALS}
        self.totals["where"] = int
        self.operators = {name: suited(self.pick(*OPERATORS), self.totals[name]) for name in "st"}
        self.callees = []
        self.budget = MOST_STATEMENTS
        self.counts = 0  # the most that `count` grows by in an iteration
        self.sums_halves = False
        self.scope = {}  # the variables that are surely set, and their types
        self.counters = []  # of the inner loops; each lies in [-1, ROW)
        self.nesting = 0
        self.result = None  # in a called kernel, the type that it returns
        self.in_inner_lanes = False
        self.view = None  # the array that the variable `r` is a view of
        self.carries_locals = False
        self.outer_counter = None  # of a loop around the main one; it lies in [-1, ROW) too

    @contextmanager
    def inside(self, **changes):
        changes = {
            "scope": dict(self.scope),
            "view": self.view,
            "nesting": self.nesting + 1,
        } | changes
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(before)

    # Leaves and indices.

    def name(self, _):
        if self.chance(0.6) and self.obstacle == "peeks" and not self.result:
            name = self.pick("s", "count", "last")
            return Expression(name, self.totals.get(name, int), -(2**40), 2**40)
        known = {"i": int, **self.uniforms, **dict.fromkeys(self.counters, int), **self.scope}
        name = self.pick("i", *self.uniforms, *[*self.scope, *self.counters] * 3)
        return Expression(name, known[name])

    def readable(self):
        array = self.arrays[self.pick("x", "y", "idx", "p", "q", "x", "p")]
        is_hidden = array.role in ("store", "accumulate", "update")
        peeks = self.obstacle == "peeks" and not is_float(array.type)
        return self.arrays["y"] if is_hidden and not peeks else array

    def element(self, depth):
        if self.chance(0.5) and self.view:
            return Expression(self.pick("r[0]", "r[-1]", "r[i % len(r)]"), self.view.type)
        array = self.readable()
        return Expression(self.place(array, depth), array.type)

    def linear(self, array, index):
        array.reached.add(index)
        return index.replace("k", self.counters[-1] if self.counters else self.outer_counter or "1")

    def looked_up(self, depth):
        return self.place(self.arrays["idx"], min(depth, 0) - 1)

    def index(self, array, depth):
        with self.choices.part("index"):
            scatters = array.role in ("store", "accumulate", "update", "any")
            forms = {"family": 1 if scatters else 6, "linear": 2, "looked up": 3, "computed": 1.5}
            form = self.choices.weighted(forms | {"divided": 1})
            if array.role == "own" or form == "family" or (depth < -1 and form != "linear"):
                return self.linear(array, self.pick(*array.family))
            if form == "divided":
                return self.linear(array, self.pick(*DIVIDED))
            if form == "linear":
                return self.linear(
                    array,
                    self.pick(
                        *LINEAR, *["i + k", "i + k", "i + k * k % 4"] * 3 * len(self.counters)
                    ),
                )
            array.reached.add(str(TABLE - 1))
            if self.risks(IndexError) and self.chance(0.2):
                far = self.pick("2**32", "2**31", "-(2**32)", "2**62")
                return f"int({self.looked_up(depth)}) % 8 + (i == 11) * {far}"
            if form == "looked up":
                steps = [f" + ({k} & 3)" for k in self.counters] * 3
                return self.looked_up(depth) + self.pick("", "", "", " + 1", *steps)
            x = self.integer(depth)
            if self.risks(IndexError) and x.type not in (np.uint64, int):
                return x.text
            if x.type is int and self.chance(0.3):
                return f"({x} & 15) - 9"
            return self.pick(f"{x} & 15", f"{x} & 3", f"{x} % 13")

    def column(self, depth):
        if self.chance(0.2) and depth >= -1:
            return f"{self.integer(-1)} & 3"
        return self.pick(
            "0", "3", "-1", "d", "i & 3", *self.counters * 5, self.outer_counter or "1"
        )

    def subscript(self, array, index, column):
        return (
            f"{array.name}[{[index, f'{index}, {column}', f'{column}, {index}'][self.rank(array)]}]"
        )

    @staticmethod
    def rank(array):
        """0 for one axis, 1 if the loop walks the first of two, and 2 if the second."""
        return 0 if array.axis is None else array.axis + 1

    def place(self, array, depth):
        index, column = self.index(array, depth), self.column(depth)
        if not self.chance(0.15):
            return self.subscript(array, index, column)
        if array.axis is not None:
            return self.pick(
                f"{self.subscript(array, index, ':')}[{column}]",
                f"{self.subscript(array, ':', column)}[{index}]",
                f"{self.subscript(array, index, '::-1')}[{column}]",
            )
        views = ["[:]", "[::-1]", "[-9999:9999]"] if array.role != "own" else ["[:]"]
        return f"{array.name}{self.pick(*views)}[{index}]"

    def row(self, array, depth):
        """A view of one to ROW elements."""
        if array.axis is not None:
            return self.subscript(
                array, self.index(array, depth), self.pick(":", "1:", "::-2", "d:")
            )
        array.reached.add(str(TABLE - 1))
        start = f"int({low_bits(self.integer(min(depth, 0)), 7)})"
        return f"{array.name}[{start}:{start} + {self.pick('2', '(i & 3) + 1')}]"

    def summary(self, depth):
        array = self.view or self.arrays[self.pick("x", "y")]
        forms = ["sum({})", "max({})", "min({})", "({}.max() + 0)", "({}.min() + 0)", "len({})"]
        form = self.pick(*forms, "{}[-1]" if is_float(array.type) else "{}.sum()")
        kind = type_of(form.format("np.array([{}])"), array.type)
        return Expression(form.format("r" if self.view else self.row(array, depth)), kind)

    # Assignments.

    def unreordered(self, x):
        """A float that cannot pass for a sum or a maximum, which lanes may take in any order."""
        return Expression(f"-{x}", x.type) if is_float(x.type) and not self.is_plain else x

    def stored(self, array, depth=2):
        x = self.value(depth)
        if array.name == "p" and self.borrower == "idx":
            return low_bits(self.converted(x, array.type), 7)
        if x.type is int and array.type is not np.bool_:
            return self.fitted(x, array.type)
        as_by_astype = np.can_cast(x.type, array.type) or (
            is_float(x.type) and is_float(array.type)
        )
        return x if as_by_astype else self.converted(x, array.type)

    def term(self, kind, operator):
        """Something to accumulate. Float sums and products are exact in any order."""
        if kind is int:
            return self.typed(int, 1)
        if self.is_plain or not is_float(kind) or operator not in ("+=", "-=", "*="):
            return self.typed(kind, 1)
        if operator == "*=":
            return f"{spelled(kind)}({self.pick('-1', '2')} if {self.test(0)} else 1)"
        if kind is np.float16:
            self.sums_halves = True
            return f"np.float16({low_bits(self.integer(1), 1) if not self.counters else 0})"
        if self.chance(0.5):
            return f"np.rint(np.clip({self.typed(kind, 1)}, -50, 50))"
        return f"{spelled(kind)}({low_bits(self.integer(1), 63)}) * 0.25"

    def accumulation(self, target, kind, operator):
        other = suited(self.pick(*OPERATORS), kind)
        if self.obstacle == "operators" and not is_float(kind):
            operator = other
        operator = "+=" if kind is int and (operator == "*=" or "np." in operator) else operator
        term = self.term(kind, operator)
        if operator == "if >":
            return [f"e = {term}", f"if e > {target}:", f"    {target} = e"]
        if operator == "swapped max":
            return [f"{target} = max({term}, {target})"]
        if not operator.endswith("="):
            return [f"{target} = {operator}({target}, {term})"]
        if operator != "-=" and self.chance(0.15):
            return [f"{target} = {term} {operator[0]} {target}"]
        return [f"{target} {operator} {term}"]

    def write_own(self, array):
        target = self.place(array, 0)
        is_shared = self.is_nested or self.in_inner_lanes or array.may_be_shared
        if is_shared and is_float(array.type):
            return [f"{target} = {self.unreordered(self.typed(array.type, 2))}"]
        form = self.choices.weighted({"store": 5, "update": 3, "many": 2})
        if form == "update":
            operator = suited(self.pick("+=", "-=", "*=", "^="), array.type)
            return [f"{target} {operator} {self.typed(array.type, 1)}"]
        if form == "many" and array.axis is not None:
            row, x = self.row(array, 0), self.typed(array.type, 1)
            return [self.pick(f"{row} = {x}", f"{row}.fill({x})")]
        if form == "many" and array.family == BLOCKS:
            array.reached.update(BLOCKS)
            x = self.typed(array.type, 1)
            return ["for b in range(3 * i, 3 * i + 3):", f"    {array.name}[b] = {x}"]
        return [f"{target} = {self.stored(array)}"]

    def write(self):
        array = self.arrays[self.pick("p", "q")]
        if not self.chance(0.7 if "k" in array.family[0] else 0.15) or self.counters:
            return self.write_to(array)
        bounds = self.pick("2", "3", "4", "-1, 4", "d", "i & 3")
        with self.inside(counters=["k0"]):
            return [f"for k0 in range({bounds}):", *indented(self.write_to(array))]

    def write_to(self, array):
        if array.role == "own":
            return self.write_own(array)
        target = self.place(array, 0)
        if array.role == "store":
            return [f"{target} = {self.stored(array)}"]
        if array.role == "accumulate":
            operator = "max" if array.operator == "if >" else array.operator
            if operator == "+=" and is_integer(array.type) and self.chance(0.3):
                wide = self.typed(np.uint64 if np.iinfo(array.type).min == 0 else np.int64, 1)
                return [f"{target} = {spelled(array.type)}({target} + {wide})"]
            return self.accumulation(target, array.type, operator)
        x = self.typed(array.type, 1)
        if array.role == "update":
            sign = "+" if array.type is np.bool_ else "-"
            return [f"{target} = {x} {sign} {target} * {spelled(array.type)}(3)"]
        if self.chance(0.2):
            other = self.place(array, 0)
            return [f"{target}, {other} = {other}, {target}"]
        if self.chance(0.3):
            return [f"if {x} > {target}:", f"    {target} = {self.unreordered(x)}"]
        return [f"{target} = {self.unreordered(x)}"]

    def assign(self):
        name = self.pick(*self.locals)
        kind = self.locals[name]
        x = self.typed(kind, 2)
        if name in self.scope and self.chance(0.5):
            x = self.small(self.applied("{} + {}", Expression(name, kind), x))
        self.scope[name] = kind
        return [
            f"{name} = {self.unreordered(x) if self.in_inner_lanes or self.carries_locals else x}"
        ]

    def interpolate(self):
        """Reads two neighbours, which one load may fetch."""
        array, name = self.arrays[self.pick("x", "y")], self.pick(*self.locals)
        array.reached.add(str(TABLE - 1))
        column, index = self.column(0), self.looked_up(0)
        pair = [Expression(self.subscript(array, at, column), array.type) for at in ("c", "c + 1")]
        x = self.applied(self.pick("{1} - {0}", "{0} * {1}"), *pair)
        self.scope[name] = self.locals[name]
        return [
            f"c = {self.pick(index, f'int({index})')}",
            f"{name} = {self.small(self.converted(x, self.locals[name]))}",
        ]

    def deposit(self):
        """Updates two neighbours, which one load and one store may do."""
        array = self.arrays[self.pick("p", "q")]
        if array.role != "accumulate" or array.operator != "+=":
            return self.write_to(array)
        array.reached.add(str(TABLE - 1))
        column, lines = self.column(0), [f"c = int({self.looked_up(0)})"]
        for at in self.pick(("c", "c + 1"), ("c + 1", "c"), ("c", "c + 1", "c + 2")):
            lines.append(f"{self.subscript(array, at, column)} += {self.term(array.type, '+=')}")
        return lines

    def look(self):
        """A view that differs between lanes. It is of one array, so that branches can merge it."""
        array = self.arrays["y"]
        view = self.row(array, 0)
        if self.chance(0.3):
            view = f"{view} if {self.test(0)} else {self.row(array, 0)}"
        self.view = array
        return [f"r = {view}"]

    def scratch(self):
        name = self.pick(*self.locals)
        kind, term = self.locals[name], self.typed(np.int32, 1)
        total = self.small(self.converted(Expression(f"z[{self.column(0)}]", np.int32), kind))
        lines = [f"z = np.ones({ROW}, np.int32)", f"z[{self.column(0)}] += {term}"]
        self.scope[name] = kind
        return [*lines, f"{name} = {total}"]

    def reduce(self):
        name = self.pick("s", "s", "t")
        return self.accumulation(name, self.totals[name], self.operators[name])

    def remember(self):
        x = self.typed(self.totals["last"], 1)
        return [f"last = {x}"]

    def recur(self):
        kind = self.totals["carry"]
        x = self.applied(self.pick("{} + {}", "{} * {}"), Expression("carry", kind), self.value(1))
        return [f"carry = {self.unreordered(self.small(self.converted(x, kind)))}"]

    def pick_best(self):
        """An argmin or an argmax, under either rule for ties."""
        kind = self.totals["best"]
        test = self.pick("e < best", "e <= best", "e > best", "best <= e", "not e < best")
        test = f"{self.test(0)} and {test}" if self.chance(0.2) else test
        return [f"e = {self.typed(kind, 1)}", f"if {test}:", "    best, where = e, i"]

    def scan(self):
        """A carried value that the iteration also stores."""
        kind, array = self.totals["running"], self.arrays[self.pick("p", "q")]
        x = self.typed(kind, 1)
        exact = ["running += {}"] * 2 if kind is not np.bool_ else []
        forms = ["running = max(running, {})", "running = min({}, running)", "running = {}"]
        step = [self.pick(*exact, *forms).format(x)]
        if self.chance(0.25):
            step = [f"if {self.test(0)}:", *indented(step)]
        running = Expression("running", kind, -(2**40), 2**40)
        if array.role not in ("own", "store") or (array.name, self.borrower) == ("p", "idx"):
            return [f"e = {x}", *self.accumulation("running", kind, "max")]
        store = [f"{self.place(array, -1)} = {self.converted(running, array.type)}"]
        return step + store if self.chance(0.6) else store + step

    def neighbours(self, array):
        """Places that lie side by side in each iteration, in any order."""
        if array.axis is not None:
            index = self.index(array, 0)
            return [self.subscript(array, index, column) for column in self.pick(*COLUMNS)]
        if array.role == "own":
            return [f"{array.name}[{self.linear(array, index)}]" for index in array.family]
        stride = self.pick(2, 3, 4, -2, -3, 5)
        offsets = self.pick(*COLUMNS)[: abs(stride)]
        return [f"{array.name}[{self.linear(array, f'{stride} * i + {k}')}]" for k in offsets]

    def read_row(self):
        array, name = self.arrays[self.pick("x", "y")], self.pick(*self.locals)
        total, *others = (Expression(place, array.type) for place in self.neighbours(array))
        for other in others:
            total = self.applied(self.pick("{} - {}", "{} * {}"), total, other)
        self.scope[name] = self.locals[name]
        return [f"{name} = {self.small(self.converted(total, self.locals[name]))}"]

    def write_row(self):
        array = self.arrays[self.pick("p", "q")]
        if array.role != "own" or (array.name, self.borrower) == ("p", "idx"):
            return self.write_to(array)
        return [
            f"{place} = {self.unreordered(self.typed(array.type, 1))}"
            for place in self.neighbours(array)
        ]

    def compress(self):
        array = self.arrays["out"]
        self.counts += 2 * ROW ** len(self.counters) * (5 if self.is_nested else 1)
        array.reached.add(f"{self.counts} * (n + 3) + 2")
        column = self.column(-2)
        store = f"{self.subscript(array, 'count', column)} = {self.stored(array, 1)}"
        lines = self.pick(
            [store, "count += 1"],
            [store, "count += 1"],
            ["count += 1", store],
            [store, "count += 2"],
            [f"{self.subscript(array, 'count', column)} = count & 1", "count += 1"],
        )
        return [f"if {self.test(0)}:", *indented(lines)] if self.chance(0.8) else lines

    # Control flow.

    def branch(self):
        lines = [f"if {self.test(1)}:", *self.block()]
        if self.chance(0.15):
            lines += [f"elif {self.test(0)}:", *self.block()]
        return [*lines, "else:", *self.block()] if self.chance(0.4) else lines

    def either(self):
        """Both branches end in a store to one element."""
        array = self.arrays[self.pick("p", "q")]
        if array.role not in ("own", "store"):
            return self.write_to(array)
        target, test = self.place(array, -1), self.test(0)
        values = [self.unreordered(self.typed(array.type, 1)) for _ in range(2)]
        return [
            f"if {test}:",
            f"    {target} = {values[0]}",
            "else:",
            f"    {target} = {values[1]}",
        ]

    def chase(self):
        """Arithmetic on an index that has passed its check, and so is known to be small."""
        array, name = self.arrays["y"], self.pick(*self.locals)
        array.reached.add(str(TABLE - 1))
        index, x = (
            f"int({self.looked_up(0)})",
            Expression(self.subscript(array, "c", 0), array.type),
        )
        factor = constant(self.pick(2, 2**28, 2**29 + 1, -(2**30)))
        scaled = self.applied("{} * {}", Expression("c", int, -(2**31), 2**31), factor)
        total = self.applied("{} + {}", self.converted(x, np.int64), scaled)
        total = self.applied("{} >> {}", total, constant(self.pick(0, 1, 28)))
        self.scope[name] = self.locals[name]
        return [f"c = {index}", f"{name} = {self.small(self.converted(total, self.locals[name]))}"]

    def guard(self):
        """An access that would be out of range, were it not for its branch."""
        array, name = self.arrays[self.pick("x", "y")], self.pick(*self.locals)
        index = self.pick(
            "i + 3",
            "2 * i - 9",
            "i - 5",
            "(i << 32) + 1",
            f"int({self.looked_up(0)}) * 5",
            "d * 40",
        )
        kind, size = self.locals[name], f"{array.name}.shape[{array.axis or 0}]"
        x = self.small(self.converted(Expression(self.subscript(array, "c", 0), array.type), kind))
        self.scope[name] = kind
        return [f"c = {index}", f"{name} = {x} if 0 <= c < {size} else {spelled(kind)}(1)"]

    def leave(self):
        ways = ["continue", "break"] if self.counters else []
        if self.result:
            ways.append(f"return {self.typed(self.result, 0)}")
        elif not self.counters:
            ways += ["continue", "break", "return RESULTS"][: 3 if self.obstacle == "exits" else 1]
        return [f"if {self.test(0)}:", f"    {self.pick(*ways)}"]

    def complain(self):
        rare = f"{self.test(0)} and i > {self.pick(0, 9, 30)}"
        return [f"if {rare}:", "    raise ValueError('asked to')"]

    def loop(self):
        k, limit = f"k{len(self.counters)}", f"int({low_bits(self.integer(0), 3)})"
        bounds = self.pick(
            "2", "4", "d", limit, f"-1, {limit}", f"{limit}, 4", "3, -1, -1", "0, 4, (i & 1) + 1"
        )
        form = self.choices.weighted({"range": 5, "while": 3, "row": 1, "lanes": not self.is_plain})
        changes = {"counters": [*self.counters, k]}
        if form == "while":
            more = f" and {self.test(0)}" if self.chance(0.5) else ""
            lines = [f"{k} = -1", f"while {k} < {limit}{more}:", f"    {k} += 1"]
        elif form == "row":
            array, item = self.arrays[self.pick("x", "y")], f"e{len(self.counters)}"
            lines = [f"for {k}, {item} in enumerate({self.row(array, 0)}):"]
            changes["scope"] = self.scope | {item: array.type}
        else:
            lines = [f"for {k} in {form}({bounds}):"]
            changes["in_inner_lanes"] = self.in_inner_lanes or form == "lanes"
        lines += self.block(**changes)
        return [*lines, "else:", *self.block()] if self.chance(0.1) else lines

    def call(self):
        name = self.pick(*self.locals)
        kind = self.locals[name]
        with self.inside(result=kind, counters=[], outer_counter=None, nesting=DEEPEST - 2):
            body = [*self.statements(0, 2), f"return {self.typed(kind, 1)}"]
        given = names_in(
            body, ["i", *self.uniforms, *self.scope, *self.arrays, *["r"] * bool(self.view)]
        )
        heading = f"g{len(self.callees)}({', '.join(given)})"
        self.callees.append(["@jit", f"def {heading}:", *indented(body)])
        self.scope[name] = kind
        return [f"{name} = {heading}"]

    def statement(self):
        in_kernel, may_nest = not self.result, self.nesting < DEEPEST and self.budget > 0
        is_top = self.nesting == 0 or self.obstacle == "carries"
        may_count = not (self.counts or self.counters or self.threads)
        counts_freely = self.obstacle == "counters"
        weights = {
            self.write: 10,
            self.assign: 3,
            self.reduce: 4 * in_kernel,
            self.remember: 0.5 * (in_kernel and (is_top or not self.threads)),
            self.pick_best: 1.5 * (in_kernel and not self.threads),
            self.scan: 1.5 * (in_kernel and is_top and not self.threads),
            self.read_row: 2,
            self.write_row: 1.5,
            self.recur: 5 * (in_kernel and self.obstacle == "carries"),
            self.compress: in_kernel * (10 if counts_freely else 2.5 * may_count),
            self.interpolate: 0.7,
            self.deposit: 2,
            self.guard: 0.7,
            self.either: 1,
            self.chase: 0.7,
            self.look: 0.8,
            self.scratch: 1.5 * (self.threads == "prange" and not self.in_inner_lanes),
            self.leave: 4 if self.counters or self.result or self.obstacle == "exits" else 1,
            self.complain: 5 * (self.hazard is ValueError),
            self.branch: 5 * may_nest,
            self.loop: 3 * (may_nest and len(self.counters) < 2),
            self.call: 1 * (may_nest and in_kernel and not self.counters),
        }
        self.budget -= 1
        return self.choices.weighted(weights)()

    def statements(self, least, most):
        steps = self.choices.several("statement", least, most if self.budget > 0 else least)
        return [line for _ in steps for line in self.statement()]

    def block(self, **changes):
        with self.choices.part("block"), self.inside(**changes):
            return indented(self.statements(1, 2))
