"""Random nests of the two shapes that the optimizer rebuilds: grids, and ragged rows.

One op that may fail keeps such a nest as it is, so free-form kernels seldom get that far. Here all
arithmetic is on one NumPy type. The scripts are like those of kernel_generator.py.
"""

import numpy as np
from kernel_arrays import TABLE
from kernel_expressions import is_float, spelled
from kernel_statements import indented, names_in

ELEMENTS = [np.float64, np.int64, np.float32, np.int32, np.uint8, np.int16, np.uint64]
ROW_LENGTHS = {"random": 6, "equal": 0.5, "a long one": 1, "some backwards": 1, "negative": 0.5}


def row_starts(dtype, rows, mean, style, seed):
    """Where each row starts, and where the last one ends. Reproducers call this."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, 2 * mean + 1, rows + 1)
    if style == "equal":
        lengths[:] = mean
    if style == "a long one":
        lengths[rng.integers(rows + 1)] = rng.choice([1023, 1024, 1025, 1300])
    starts = lengths.cumsum()
    if style == "some backwards":
        starts = np.where(rng.random(rows + 1) < 0.05, rng.permutation(starts), starts)
    if style == "negative" and np.dtype(dtype).kind == "i":
        starts -= starts[rows // 3]
    return starts.astype(dtype)


class Nest:
    """A subclass has `parameters`, and makes the `arguments`, and the `loops` with their return."""

    def __init__(self, choices):
        self.choices, self.pick, self.chance = choices, choices.pick, choices.chance
        self.type = self.pick(*ELEMENTS)
        self.zero = f"{spelled(self.type)}(0)"
        self.may_fail = self.chance(0.2)
        self.layouts = {
            name: choices.weighted({"plain": 20, "strided": 1, "reversed": 1, "Fortran": 1})
            for name in self.parameters
        }
        self.outer = self.inner = "range"

    @property
    def is_plain(self):
        return self.outer == self.inner == "range"

    def array(self, name, shape, style=None, dtype=None):
        # Small whole numbers give the same sum in any order.
        rough = self.pick("rough", "rough", "extreme", "zeros") if self.is_plain else "small"
        style, seed = style or self.pick("small", rough, rough), self.choices.below(1000)
        values = f"sample('{np.dtype(dtype or self.type)}', {shape}, '{style}', {seed})"
        return f"arranged({values}, '{self.layouts[name]}', at_end={seed % 4 != 3})"

    def settings(self):
        return {
            "boundscheck": not self.chance(0.25),
            "gather": self.pick("auto", "scalar", "hardware"),
            "cpu": self.pick(None, "x86-64-v3", "x86-64"),
            "threads": self.pick(1, 2, 3),
            "forced_width": self.choices.weighted({0: 8, 4: 1, 2: 1}),
            "is_exact": self.is_plain,
            "errors": ["IndexError"] * self.may_fail,
            "either_zero": [] if self.is_plain else [*self.parameters],
        }

    def text(self):
        with self.choices.part("kernel"):
            body = [f"total = {self.zero}", *self.loops()]
        used = ", ".join(names_in(body, self.parameters))
        with self.choices.part("settings"):
            lines = [f"settings = {self.settings()}", "", "@jit", f"def f({used}):"]
        lines += indented(body)
        for _ in self.choices.several("call", 4, 4):
            made = [f"{name} = {text}" for name, text in self.arguments().items()]
            lines += ["", "@call", "def arguments():", *indented([*made, f"return [{used}]"])]
        return "\n".join(lines) + "\n"


class Grid(Nest):
    """Two loops over matrices `p` and `x` and vectors `u` and `v`. It stores in `p` and `u`."""

    parameters = ("p", "x", "u", "v", "n", "m")

    def __init__(self, choices):
        super().__init__(choices)
        if not is_float(self.type):
            self.outer, self.inner = (self.pick("range", "range", "lanes") for _ in range(2))
        self.shared = choices.weighted(
            {None: 12, "x = p": 1, "x = p[1:]": 1, "v = u": 1, "v = u[1:]": 1, "v = p[2]": 1}
        )

    def near(self, counter):
        return counter + self.pick("", "", "", " - 1", " + 1")

    def place(self, names, counters):
        name = self.pick(*names)
        first, last = self.near(counters[0]), self.near(counters[-1])
        if name in "uv":
            return f"{name}[{self.pick(last, last, first)}]"
        last = last if len(counters) > 1 else self.pick("0", "1", "m - 1", last)
        return f"{name}[{last}, {first}]" if self.chance(0.12) else f"{name}[{first}, {last}]"

    def value(self, counters, scalars):
        text = self.place("xxvpu", counters)
        for _ in self.choices.several("term", 0, 2):
            term = self.pick(*(self.place("xvvpu", counters) for _ in range(3)), *scalars)
            text = self.pick("({} + {})", "{} * {}", "({} - {})", "min({}, {})").format(text, term)
        return text

    def statement(self):
        value = self.value("ij", ["c", "c", "s"])
        line = self.choices.weighted(
            {
                f"s += {value}": 4,
                f"s = s * c - {value}": 2,
                f"{self.place('pu', 'ij')} {self.pick('=', '+=')} {value}": 3,
                f"u[j] += c * {value}": 2,
                f"p[i, j] = p[i, j - 1] * c + {value}": 3,
            }
        )
        return [f"if {self.place('xv', 'ij')} > 1:", f"    {line}"] if self.chance(0.1) else [line]

    def beside(self, value):
        """Statements before or after the inner loop."""
        return [
            self.pick(f"{self.place('pu', 'i')} = {value}", f"total = total * c + {value}")
            for _ in self.choices.several("beside", 0, 1)
        ]

    def loops(self):
        body = [f"c = {self.place('vxu', 'i')}", f"s = {self.pick(self.zero, self.zero, 'c')}"]
        body += self.beside("c") if self.chance(0.2) else []
        rows, columns = (
            self.choices.weighted({f"1, {size}": 8, f"{size} - 1, 0, -1": 1, f"2, {size}, 2": 0.3})
            for size in "nm"
        )
        steps = self.choices.several("statement", 1, 2)
        body.append(f"for j in {self.inner}({columns}):")
        body += indented([line for _ in steps for line in self.statement()])
        body += [*self.beside("s"), self.pick("total += s", "u[i] = s")]
        return [f"for i in {self.outer}({rows}):", *indented(body), "return (total,)"]

    def arguments(self):
        n, m = self.choices.below(15), self.choices.below(self.pick(12, 40))
        size = max(n, m, 2) + 1 - (self.may_fail and self.chance(0.5))
        size += bool(self.shared)
        made = {name: self.array(name, (size, size)) for name in "px"}
        made |= {name: self.array(name, (size,)) for name in "uv"}
        return made | dict([self.shared.split(" = ")] if self.shared else []) | {"n": n, "m": m}


class RaggedRows(Nest):
    """Row `i` has the entries from `starts[i]` to `starts[i + 1]` of `a` and `idx`."""

    parameters = ("starts", "idx", "a", "x", "out", "n")

    def __init__(self, choices):
        super().__init__(choices)
        self.outer = self.pick("range", "range", "range", "lanes", "prange")
        self.inner = self.pick("range", "lanes")
        self.starts_type, self.index_type = (
            self.pick(np.int64, np.int32, np.uint32, np.int16) for _ in range(2)
        )
        self.overlaps = self.chance(0.1) and self.is_plain
        self.exits = self.chance(0.15) and self.outer == "range"

    def heading(self):
        """Lines that open the inner loop and set `j`."""
        low, high = "starts[i]", "starts[i + 1]"
        if self.inner == "range" and self.chance(0.2):
            opening = [f"k = int({low})", f"while k < {high}:"]
            return [*opening, "    j = k", "    k += 1"]
        if self.chance(0.1) and self.inner == "range":
            return [f"for j, _ in enumerate(a[{low} : {high}], int({low})):"]
        if self.chance(0.2):
            opening = [f"low = int({low})", f"for k in {self.inner}(int({high}) - low):"]
            return [*opening, "    j = low + k"]
        return [f"for j in {self.inner}({low}, {high}):"]

    def step(self, total):
        entry = self.pick("a[j] * x[idx[j]]", "x[idx[j]]", "x[idx[j] + 1] - a[j]", "x[idx[j] & 7]")
        entry = self.pick(entry, entry, entry, f"({entry}) * c", f"abs({entry})")
        return self.pick(
            [f"{total} += {entry}"],
            [f"{total} += {entry}"],
            [f"{total} = max({total}, {entry})"],
            [f"{total} = min({entry}, {total})"],
            [f"e = {entry}", f"if e < {total}:", f"    {total} = e"],
            ["if a[j] > 2:", f"    {total} += {entry}"],
        )

    def loops(self):
        body = ["c = x[i & 7]", f"s = t = {self.pick(self.zero, 'c')}", *self.heading()]
        first = self.pick("s", "s", "s", "out[i]")
        body += indented(self.step(first) + (self.step("t") if self.chance(0.2) else []))
        body.append("out[i] = s - t" if first == "s" else "total = max(total, t)")
        body += ["if i > 70 and s > 3:", "    break"] * self.exits
        rows = self.pick("n", "n", "1, n")
        return [f"for i in {self.outer}({rows}):", *indented(body), "return (total,)"]

    def arguments(self):
        n = self.choices.below(self.pick(200, 200, 400, 70))
        shape = self.pick(3, 1, 5, 9, 14), self.choices.weighted(ROW_LENGTHS)
        starts = np.dtype(self.starts_type).name, n, *shape, self.choices.below(1000)
        entries = max(int(abs(row_starts(*starts).astype(int)).max()), 2)
        fails = self.choices.weighted({None: 1, "short": self.may_fail, "stray": self.may_fail})
        made = {
            "starts": f"arranged(row_starts{starts}, '{self.layouts['starts']}')",
            "idx": self.array(
                "idx", (entries,), self.pick("positive", "positive", "small"), self.index_type
            ),
            "a": self.array("a", (max(entries - (fails == "short"), 2),)),
            "out": self.array("out", (max(n, TABLE),)),
            "x": "out" if self.overlaps and self.chance(0.5) else self.array("x", (TABLE,)),
            "n": n,
        }
        if fails == "stray":
            made[f"idx[{self.choices.below(entries)}]"] = 30000
        return made
