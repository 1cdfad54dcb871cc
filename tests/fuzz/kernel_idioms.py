"""Random loops made of the idioms that have a strategy of their own, in many spellings.

Each needs several things to hold at once, which free-form kernels seldom bring together.
"""

import numpy as np
from kernel_arrays import TABLE
from kernel_expressions import is_float
from kernel_nests import Nest
from kernel_statements import indented


class Idioms(Nest):
    """It reads `x`, `y` and `idx`, stores along `out`, and updates the table `h`."""

    parameters = ("x", "y", "idx", "out", "h", "n", "m")

    def __init__(self, choices):
        super().__init__(choices)
        self.inner = self.pick("range", "range", "lanes")
        self.index_type = self.pick(np.int64, np.int32, np.uint8)
        self.is_nested = self.chance(0.3)
        views = {None: 10, "out": 1.5, "out[1:]": 0.5, "out[::-1]": 0.5}
        self.shared = choices.weighted(views) if self.is_plain else None

    def position(self):
        """An index from -n to n + 2."""
        return self.choices.weighted(
            {
                "i": 3,
                "n - i": 3,
                self.pick("i >> 1", "i // 2", "(i + m) // 3 // 4", "i >> 2", "i // 3"): 2,
                self.pick("i >> 6", "i // m", "i // 10"): 1,
                self.pick("i % m", "(i + 1) % n", "(i + n - 1) % n", "(i + m) % m"): 2,
                self.pick("i - 1", "i + o - 2", "i - m // 8"): 1,
                self.pick("idx[i] & 7", "idx[i] & 15", "idx[i]"): 1,
            }
        )

    def value(self):
        text = f"x[{self.position()}]"
        for _ in self.choices.several("term", 0, 1):
            text = f"({text} {self.pick('+', '-', '*')} {self.pick('x', 'y')}[{self.position()}])"
        return text

    def store(self):
        line = f"out[{self.pick('i', 'i', 'n - i')}] = {self.value()}"
        return [line] if self.chance(0.8) else ["if y[i] > 0:", f"    {line}"]

    def divide(self):
        if is_float(self.type):
            return self.store()
        wide = np.dtype(self.type).itemsize == 8
        divisor = self.pick(3, 7, 10, 127, *[1000003, 2**31 - 1, 2**40 + 1, 2**63 - 1] * wide)
        sign = self.pick("", "", "-") if np.iinfo(self.type).min else ""
        return [f"out[i] = x[i] {self.pick('//', '%')} {sign}{divisor}"]

    def update(self):
        places = self.pick(["k"], ["k"], ["k", "k + 1"], ["k + 1", "k"], ["k", "k - 1", "k + 1"])
        lines = ["k = int(idx[i])", *(f"h[{at}] += {self.value()}" for at in places)]
        return lines if self.chance(0.3) else ["if y[i] > 0:", *indented(lines)]

    def choose(self):
        relation, chosen = (
            self.pick("<", "<=", ">", ">="),
            self.pick("i", "i", "2 * i - m", "idx[i]"),
        )
        if self.chance(0.5):
            return [f"if x[i] {relation} x[at]:", "    at = i"]
        return [f"if y[i] {relation} best:", f"    best, where = y[i], int({chosen})"]

    def extreme(self):
        pair = self.pick("total, {}", "{}, total").format(self.value())
        return [
            f"total = {self.pick('max', 'min')}({pair})",
            *["out[i] = total"] * self.chance(0.3),
        ]

    def look_round(self):
        other = f"(k {self.pick('+ 1', '- 1', '+ 2', '+ 40', '- 19')}) % len(h)"
        line = self.pick(f"out[i] = h[k] - h[{other}]", f"h[{other}] += x[i]; h[k] -= y[i]")
        return [f"k = int(idx[i]){self.pick('', ' + 8', ' - 8')}", line]

    def remember(self):
        return [f"now = {self.value()}", "out[i] = now - before", "before = now"]

    def leave(self):
        return [f"if {self.value()} == 7 and i > m:", "    where = i", "    break"]

    def loops(self):
        idioms = {self.store: 4, self.update: 4, self.choose: 2, self.extreme: 2, self.divide: 1}
        idioms |= {self.remember: 1, self.leave: 1, self.look_round: 1}
        steps = self.choices.several("idiom", 1, 1 + self.chance(0.3))
        body = [line for _ in steps for line in self.choices.weighted(idioms)()]
        bounds = self.pick("n", "n", "n", "1, n", "n - 1, -1, -1")
        loop = [f"for i in {self.inner}({bounds}):", *indented(body)]
        start = f"o, where, at = 1, -1, {self.pick('0', '0', '-1', 'm')}"
        loop = ["for o in range(m % 3 + 1):", *indented(loop)] if self.is_nested else loop
        return [start, "best = before = y[0]", *loop, "h[0] += best", "return (total, where, at)"]

    def arguments(self):
        n, m = self.choices.below(self.pick(20, 90, 90, 700)), 1 + self.choices.below(TABLE)
        size = max(n + 3, TABLE + 1)
        made = {name: self.array(name, (size + 1,)) for name in ("out", "y")}
        short = self.may_fail and self.chance(0.5)
        made["x"] = self.shared or self.array("x", (max(n // 2, 2) if short else size,))
        made["idx"] = self.array("idx", (size,), self.pick("positive", "small"), self.index_type)
        made |= {"h": self.array("h", (TABLE,)), "n": n, "m": m}
        if self.may_fail and self.chance(0.5):
            made[f"idx[{self.choices.below(size)}]"] = 200
        return made
