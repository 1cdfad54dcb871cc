"""A random kernel with its options and arguments, as a script that needs nothing else."""

import numpy as np
from kernel_arrays import (
    FAMILIES,
    LAYOUTS,
    NEAR_MISSES,
    PLAIN_FAMILIES,
    ROW,
    UNSURE_FAMILIES,
    declare,
)
from kernel_expressions import TYPES, is_float, spelled
from kernel_statements import Statements, indented, names_in

# What may keep a loop out of SIMD. A kernel gets only one, as the first would hide any others.
OBSTACLES = {
    None: 76,
    "near misses": 4,
    "any indices": 2,
    "carries": 2,
    "counters": 2,
    "exits": 2,
    "operators": 3,
    "peeks": 3,
}
BOUNDS = [*["n"] * 7, "1, n", "0, n, 2", "n - 1, -1, -1", "d, n", "-2, n", "n, 0, -3"]
OUTER_LOOPS = {None: 16, "range(2)": 1, "range(d)": 1, "range(-1, 4)": 1, "range(1, d + 1)": 1}
FORCED_WIDTHS = {0: 5, 4: 4, 2: 2, 8: 2, 3: 0.5, 16: 0.5}
WIDTHS = {None: 7, 4: 8, 2: 5, 8: 2, 1: 0.5, 3: 3, 5: 1, 7: 0.5, 16: 0.6, 32: 0.15, 64: 0.03}
STYLES = {"counting": 0.5, "small": 3, "rough": 3, "extreme": 2}
INDEX_STYLES = {"counting": 0.5, "positive": 2, "small": 3, "repeating": 1}


class Script(Statements):
    def __init__(self, choices):
        super().__init__(choices)
        self.is_probe = self.chance(0.35)
        self.threads = choices.weighted({None: 7, "parallel": 2, "prange": 1})
        self.threads = None if self.is_plain else self.threads
        self.obstacle = choices.weighted(OBSTACLES | ({} if self.threads else {"exits": 10}))
        if self.obstacle == "peeks":
            self.totals |= {"s": np.int32, "last": np.int16}
        self.outer = choices.weighted(OUTER_LOOPS | {"prange(3)": not self.is_plain})
        self.is_nested = self.outer is not None
        self.borrower = choices.weighted(
            {None: 17, "x": 2 + 5 * self.is_probe, "q": 0.5, "idx": 0.5}
        )
        self.walks_rows = self.is_probe and self.borrower in (None, "x") and self.chance(0.25)
        self.independent = self.chance(0.05) and not (
            self.borrower or self.obstacle or self.is_probe or self.is_plain
        )
        self.bounds = self.pick(*BOUNDS[: 10 if self.independent else None])
        self.uniforms = {"n": int, "d": int, "w": self.pick(*TYPES, int, float)}
        self.declare_arrays()

    def declare_arrays(self):
        alone = not self.threads or self.obstacle == "any indices"
        roles = {"own": 5, "accumulate": 3, "store": 2 * alone, "update": 0.7 * alone}
        roles["any"] = 10 if self.obstacle == "any indices" else 0.1 * alone
        families = FAMILIES * 2 + UNSURE_FAMILIES
        if self.obstacle == "near misses":
            roles, families = {"own": 1}, NEAR_MISSES
        if self.is_probe:
            roles = {"own": 1}
        if self.independent:
            roles, families = {"own": 1}, PLAIN_FAMILIES
        uses = {"x": {"read": 1}, "y": {"read": 1}, "idx": {"index": 1}, "p": roles, "q": roles}
        uses["out"] = {"compress": 1}
        self.arrays = {name: declare(self.choices, name, uses[name], families) for name in uses}
        for array in self.arrays.values():
            if array.layout == "broadcast" and self.independent:
                array.layout = "plain"
        for name in ("p", "x") if self.walks_rows else ():
            self.arrays[name].axis, self.arrays[name].layout = 0, "plain"
            self.arrays[name].type = self.arrays["p"].type
        if self.borrower:
            self.share(self.arrays["p"], self.arrays[self.borrower])

    def share(self, lender, borrower):
        if borrower.role == "index" and borrower.type is np.uint64:
            borrower.type = np.uint32  # NumPy has no IndexError for an index of 2**63 or more.
        lender.type, lender.axis, lender.operator = borrower.type, borrower.axis, borrower.operator
        lender.layout = lender.layout if lender.layout in LAYOUTS else "plain"
        if self.chance(0.5):
            borrower.family = lender.family
        for array in (lender, borrower):
            array.role = "own" if array.is_reordered else array.role

    def heading(self):
        """The counter may run far from 0, up to either end of its type."""
        counters, lines = self.bounds, []
        if self.chance(0.06) and self.bounds == "n":
            far = self.pick("2**31 - 9", "-(2**31) - 9", "2**32 - 9", "2**63 - 1 - n", "-(2**63)")
            counters, lines = f"{far}, {far} + n", [f"    i = j - ({far})"]
        if (
            self.outer
            and not self.is_probe
            and self.chance(0.3)
            and counters == "n"
            and not self.independent
        ):
            counters, self.bounds = self.pick("o, n", "n - 1 - o % 2"), "-1, n"
        if self.is_plain:
            return self.plain_heading(counters, lines)
        options = [counters]
        if (width := self.choices.weighted(WIDTHS)) and self.threads != "prange":
            options.append(f"width={width}")
        options += ["parallel=True"] * (self.threads == "parallel")
        options += ["assume_independent=True"] * self.independent
        kind = "prange" if self.threads == "prange" else "lanes"
        return [f"for {'j' if lines else 'i'} in {kind}({', '.join(options)}):", *lines]

    def plain_heading(self, counters, lines):
        if lines or counters != "n" or self.chance(0.75):
            return [f"for {'j' if lines else 'i'} in range({counters}):", *lines]
        start, test, step, counter = self.pick(
            ("0", "j < n", "j += 1", "j - 1"),
            ("-1", "j + 1 < n", "j += 1", "j"),
            ("n - 1", "j >= 0", "j -= 1", "j + 1"),
            ("1", "n >= j", "j += 2", "j - 3"),
        )
        return [f"j = {start}", f"while {test}:", f"    {step}", f"    i = {counter}"]

    def probe(self):
        """A few bare accesses whose indices are nearly alike, for the analysis of dependences.

        Each stores a number that tells who stored it, so any change of order shows.
        """
        p, x = self.arrays["p"], self.arrays["x"]
        stride, sweep = self.pick(1, 2, 3, 4, 2, 3, -1, -2, "d"), self.pick("", " + k", " - k")
        column = self.pick("0", "i & 1", *["k0"] * bool(sweep))

        def place(array):
            offset = self.pick(*[""] * (16 if sweep else 4), " + 1", " - 1", " + 2", " + 4", " + 6")
            with self.inside(counters=["k0"]):
                index = self.linear(array, f"{stride} * i{sweep}{offset}")
            return self.subscript(array, index, column)

        def access():
            mark = f"{spelled(p.type)}((4 * i + {'k0' if sweep else 1}) & 127)"
            source = self.pick(None, p, *[x] * (5 if self.borrower == "x" else 1), None)
            source = p if source is x and x.type is not p.type else source
            value = (
                f"{mark} {'^' if p.type is np.bool_ else '-'} {place(source)}" if source else mark
            )
            line = f"{place(p)} = {value}"
            return [f"if {self.test(-1)}:", f"    {line}"] if self.chance(0.15) else [line]

        def sweeping(lines):
            bounds = self.pick("2", "3", "4", "-1, 4", "1, 4", "d")
            return [f"for k0 in range({bounds}):", *indented(lines)] if sweep else lines

        steps = self.choices.several("access", 1, 1 + self.chance(0.5))
        return [line for _ in steps for line in sweeping(access())]

    def row_probe(self):
        """Whole rows at nearby places, as in a nest that can become one loop."""
        p, x = self.arrays["p"], self.arrays["x"]

        def row(array):
            index = self.pick("i", "i", "i", "i + 1", "i - 1", "i + 2", "i + d")
            return self.subscript(array, self.linear(array, index), "k0")

        operator = "^" if p.type is np.bool_ else "-"
        line = f"{row(p)} = {row(x)} {operator} {row(self.pick(x, x, p))}"
        bounds = self.pick("p.shape[1]", "p.shape[1]", ROW, ROW, ROW - 1)
        return [f"for k0 in range({bounds}):", f"    {line}"]

    def main_loop(self):
        lines = self.heading()
        if self.is_probe:
            return lines + indented(self.row_probe() if self.walks_rows else self.probe())
        with self.inside(nesting=0, outer_counter="o" if "p" not in (self.outer or "p") else None):
            lines += indented(self.statements(1, 3))
            with self.choices.part("ending"):
                # What nothing stores would be removed.
                lines += indented(self.write()) if self.chance(0.8) else []
        return [f"for o in {self.outer}:", *indented(lines)] if self.outer else lines

    def prologue(self):
        """A variable from before the loop, and an element that the loop may then overwrite."""
        lines, array = [], self.arrays["p"]
        may_be_unset = self.hazard is UnboundLocalError
        if (self.chance(0.5) and self.obstacle == "carries") or may_be_unset:
            self.carries_locals, self.scope["u"] = True, self.locals["u"]
            lines = [f"u = {spelled(self.locals['u'])}(1)"]
            lines = ["if d > 0:", *indented(lines)] if may_be_unset else lines
        if self.chance(0.1):
            lines.append(f"before = after = {self.subscript(array, 1, 0)}")
        return lines

    def start_of(self, name):
        if name == "count":
            return self.pick("0", "0", "1", "d")
        kind, number = self.totals[name], self.pick(1, 3, 100)
        # A Python number takes the type of what it meets in the loop.
        meets = (
            self.operators.get(name) in ("+=", "-=")
            and kind is not np.bool_
            and self.chance(0.3)
            and self.obstacle is None
        )
        return str(number) if meets else f"{spelled(kind)}({number})"

    def kernel(self):
        """The lines of the kernel and of those that it calls, and its parameters."""
        body = self.prologue()
        for _ in self.choices.several("loop", 1, 1 + self.chance(0.1)):
            body += self.main_loop()
        if names_in(body, ["before"]):
            body.append(f"after = {self.subscript(self.arrays['p'], 1, 0)}")
        results = names_in(body, [*self.totals, "count", "before", "after"])
        starts = {name: f"{name} = {self.start_of(name)}" for name in [*self.totals, "count"]}
        body = [*(starts[name] for name in results if name in starts), *body, "return RESULTS"]
        body = [line.replace("RESULTS", f"({''.join(f'{r}, ' for r in results)})") for line in body]
        parameters = names_in(body, [*self.arrays, *self.uniforms])
        callees = [line for callee in self.callees for line in [*callee, ""]]
        return [*callees, "@jit", f"def f({', '.join(parameters)}):", *indented(body)], parameters

    def array_arguments(self, names, n, d):
        counters = eval(f"range({self.bounds})", {"n": n, "d": d})
        lengths = {name: max(self.arrays[name].length(n, d, counters), 2) for name in names}
        shares = self.borrower in names and "p" in names
        if shares:
            lengths["p"] = max(lengths["p"], lengths[self.borrower]) + 1
        texts = {}
        for name in names:
            with self.choices.part(name):
                holds_indices = name == "idx" or (name == "p" and self.borrower == "idx")
                style = self.choices.weighted(INDEX_STYLES if holds_indices else STYLES)
                length = lengths[name] + self.pick(0, 0, 0, 1, 9)
                if self.risks(IndexError) and self.chance(0.6):
                    length = self.pick(max(lengths[name] - 1, 2), lengths[name] // 2 + 2, length)
                    style = (
                        "stray" if name == "idx" and self.arrays[name].type != np.uint64 else style
                    )
                texts[name] = self.arrays[name].argument(length, style, self.choices.below(1000))
        if shares:
            del texts[self.borrower]
            axis = ":, " * (self.arrays["p"].axis or 0)
            view = self.pick(":", ":", "1:", ":-1") if self.shifts else self.borrowed
            texts[self.borrower] = f"p[{axis}{view}]"
        return texts

    def call_of(self, parameters):
        """A function that makes the arguments."""
        n = self.choices.below(self.choices.weighted({24: 4, 72: 3, 120: 9 * self.walks_rows}))
        if self.chance(0.1 if self.counts else 0.01) and not self.sums_halves:
            n = 500 + self.choices.below(700)
        d = self.pick(1, 2, 3, 0, -1, -2)
        w = self.pick(3, 0, 1, 100, 0.3 if is_float(self.uniforms["w"]) else 7)
        texts = {"n": n, "d": d, "w": f"{spelled(self.uniforms['w'])}({w})"}
        texts |= self.array_arguments([name for name in parameters if name in self.arrays], n, d)
        lines = [f"{name} = {text}" for name, text in texts.items() if name in parameters]
        return [
            "@call",
            "def arguments():",
            *indented([*lines, f"return [{', '.join(parameters)}]"]),
        ]

    def settings(self):
        errors = {self.hazard, IndexError if self.borrower == "idx" else None} - {None}
        loose = [name for name, array in self.arrays.items() if array.is_reordered]
        if self.is_plain:
            # Which zero a ufunc picks in NumPy depends on the dtype and on the CPU.
            loose = [name for name in loose if self.arrays[name].operator.startswith("np.")]
        return {
            "boundscheck": not self.chance(0.25),
            "gather": self.pick("auto", "scalar", "hardware"),
            "cpu": self.pick(None, "x86-64-v3", "x86-64"),
            "threads": self.pick(2, 1, 2, 3, 4, 7),
            "forced_width": self.choices.weighted(FORCED_WIDTHS),
            "is_exact": self.is_plain,
            "errors": sorted(error.__name__ for error in errors),
            "either_zero": loose,
        }

    def text(self):
        with self.choices.part("kernel"):
            lines, parameters = self.kernel()
        # Each layout is compiled anew, so calls differ in their overlap only if that keeps it.
        self.borrowed = self.pick(":", ":", "1:", ":-1", "::-1")
        self.shifts = self.arrays["p"].axis is None and self.borrowed != "::-1"
        with self.choices.part("settings"):
            lines = [f"settings = {self.settings()}", "", *lines]
        for _ in self.choices.several("call", 4, 4):
            lines += ["", *self.call_of(parameters)]
        return "\n".join(lines) + "\n"
