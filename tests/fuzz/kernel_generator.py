"""Random kernels whose result is defined exactly: integers only, and no division by zero."""

import numpy as np

ARRAYS = ["a", "b", "c"]
SIZE = 90


class Writer:
    """Variables are np.int64 throughout, so that plain Python wraps as the kernel does."""

    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.names = 0
        self.written = [name for name in [*ARRAYS, "m"] if rng.random() < 0.5]
        self.habits = {
            name: self.pick("own", "own", "add", "max", "store", "any") for name in self.written
        }
        self.own = {name: self.linear() for name in [*ARRAYS, "m"]}

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def linear(self):
        return self.pick(
            "i",
            "i",
            "i",
            "i + 1",
            "i - 2",
            "-i",
            "n - 1 - i",
            "2 * i",
            "2 * i + 1",
            "i + d",
            "i * d",
            "i - n",
        )

    def index(self, scope):
        counters = [name for name in scope if name[0] == "k"] or ["0"]
        k = self.pick(*counters)
        return self.pick(
            self.linear(),
            self.linear(),
            "idx[i]",
            "idx[i] + 1",
            f"{self.value(scope, 1)} % 9",
            k,
            f"i + {k}",
            f"2 * i + {k}",
            "d",
        )

    def element(self, name, scope):
        own = self.habits.get(name) == "own" and self.rng.random() < 0.95
        index = self.own[name] if own else self.index(scope)
        return f"m[{index}, {self.value(scope, 0)} % 3]" if name == "m" else f"{name}[{index}]"

    def value(self, scope, depth=2):
        readable = [
            name for name in [*ARRAYS, "m"] if self.habits.get(name, "own") in ("own", "any")
        ]
        kind = self.rng.integers(9 if depth else 3)
        if kind < 2:
            return f"np.int64({self.pick('i', 'd', 'idx[i]', self.rng.integers(-5, 9))})"
        if kind == 2 or (kind < 5 and not readable):
            return f"np.int64({self.pick(*scope, 'i')})"
        if kind < 5:
            return f"np.int64({self.element(self.pick(*readable), scope if depth > 1 else [])})"
        x, y = self.value(scope, depth - 1), self.value(scope, depth - 1)
        choice = f"({x} if {self.test(scope, depth - 1)} else {y})"
        return self.pick(
            f"({x} {self.pick(*'+-*&^')} {y})", f"max({x}, {y})", f"({x} // ({y} | 1))", choice
        )

    def test(self, scope, depth=1):
        simple = f"{self.value(scope, depth)} {self.pick('<', '>', '!=')} {self.value(scope, 0)}"
        if depth and self.rng.random() < 0.3:
            return f"({simple} {self.pick('and', 'or')} {self.test(scope, 0)})"
        return self.pick(simple, simple, simple, "d > 0", "i % 3 == 0")

    def store(self, scope):
        name = self.pick(*self.written)
        target, value = self.element(name, scope), self.value(scope)
        habit = self.habits[name]
        if habit == "max":
            return f"{target} = max({target}, {name}.dtype.type({value}))"
        operator = {"add": "+=", "store": "="}.get(habit) or self.pick("=", "+=", "^=")
        return f"{target} {operator} {name}.dtype.type({value})"

    def fresh(self, letter):
        self.names += 1
        return f"{letter}{self.names}"

    def block(self, scope, indent, in_loop):
        scope = list(scope)
        for _ in range(self.rng.integers(1, 4)):
            self.statement(scope, indent, in_loop)

    def statement(self, scope, indent, in_loop):
        def emit(*lines):
            self.lines += ["    " * indent + line for line in lines]

        kind = self.rng.integers(14 if indent < 5 else 9)
        variables = [name for name in scope if name[0] == "v"]
        if kind < 3 and self.written:
            emit(self.store(scope))
        elif kind < 5:
            name = self.pick(*variables, self.fresh("v"))
            emit(f"{name} = {self.value(scope)}")
            scope.append(name)
        elif kind < 7:
            value = self.value(scope)
            emit(
                self.pick(
                    f"s += {value}",
                    f"s -= {value}",
                    f"t = max(t, {value})",
                    f"last = {value}" if indent == 2 else f"s += {value}",
                )
            )
        elif kind == 7:
            emit(
                *self.pick(
                    ["out[count] = " + self.value(scope), "count += 1"],
                    ["count += 1", "out[count] = i"],
                    ["out[i] = count", "count += 2"],
                )
            )
        elif kind == 8:
            emit(
                f"if {self.test(scope)}:",
                f"    {self.pick('continue', 'break') if in_loop else 'continue'}",
            )
        elif kind < 12:
            emit(f"if {self.test(scope)}:")
            self.block(scope, indent + 1, in_loop)
            if self.rng.random() < 0.5:
                emit("else:")
                self.block(scope, indent + 1, in_loop)
        else:
            name, trips = self.fresh("k"), self.pick("2", "d", f"{self.value(scope, 1)} % 4")
            if kind == 12:
                emit(f"for {name} in range({self.pick('0', '0', '-1', 'i % 2')}, {trips}):")
            else:
                emit(
                    f"{name} = np.int64(0)", f"while {name} < min({trips}, 4):", f"    {name} += 1"
                )
            self.block([*scope, name], indent + 1, True)


def random_kernel(seed):
    """The source of a kernel, and arguments for it."""
    rng = np.random.default_rng(seed)
    writer = Writer(rng)
    width, bounds = (
        writer.pick(None, None, 1, 3, 4, 16),
        writer.pick("n", "n", "1, n", "d, n", "0, n, 2", "n, 0, -1"),
    )
    loop = writer.pick(
        *[f"lanes({bounds}, width={width})"] * 3,
        f"lanes({bounds}, parallel=True)",
        f"prange({bounds})",
    )
    writer.block([], 2, False)
    source = "\n".join(
        [
            "def f(a, b, c, m, idx, out, n, d):",
            "    s = t = last = np.int64(0)",
            "    count = 0",
            f"    for i in {loop}:",
            *writer.lines,
            "    return s, t, last, count",
        ]
    )

    def array(*shape):
        return rng.integers(-9, 9, shape).astype(
            writer.pick(np.int8, np.uint16, np.int32, np.int64)
        )

    a, b, c = array(SIZE), array(SIZE), array(writer.pick(SIZE, SIZE, SIZE, 30))
    b = writer.pick(b, b, b, b, b, a, a[1:], a[::-1])
    idx = rng.integers(writer.pick(0, -9), 9, SIZE).astype(writer.pick(np.int8, np.int32, np.int64))
    return source, (
        a,
        b,
        c,
        array(SIZE, 3),
        idx,
        np.zeros(writer.pick(400, 400, 20), np.int64),
        int(rng.integers(40)),
        int(rng.integers(-2, 4)),
    )
