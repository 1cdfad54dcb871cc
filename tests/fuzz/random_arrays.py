"""Random array programs against NumPy. See shrinking.py for the three functions.

`python tests/fuzz/random_arrays.py FILE` checks a script that a failure printed.
"""

import math
import sys
import warnings
from pathlib import Path

import numpy as np
from array_notation import (
    DTYPES,
    FAULTS,
    MOST_ELEMENTS,
    Expressions,
    Unfit,
    filled,
    in_records,
    is_exact,
    run,
)
from choices import Choices, smaller_trees
from kernel_tools import arranged, define
from random_kernels import Case

import vecir

NAMES = {"filled": filled, "arranged": arranged, "in_records": in_records}
TOLERANCES = {2: 2e-2, 4: 1e-5, 8: 1e-12}


class Program(Expressions):
    def __init__(self, choices):
        super().__init__(choices)
        self.space |= NAMES | {"lanes": vecir.lanes}
        self.makers, self.lines, self.results = [], [], []
        self.has_raised = False
        sizes = [self.pick(3, 2, 5, 1, 4, 0, 9, 19, 37, 3, 8) for _ in range(2)]
        self.sizes = [*sizes, self.pick(3, 1, 2, 4)]

    def add_argument(self):
        name = f"a{len(self.makers)}"
        if self.makers and self.chance(0.2):
            base = self.term(self.pick(*self.names))
            views = ["[::-1]", ".T", "[1:]", "[:-1]", "[...]"] if base.rank else ["[...]"]
            maker = f"{base}{self.pick(*views)}"
        else:
            rank = self.choices.weighted({1: 5, 2: 4, 3: 1.5, 0: 0.7})
            shape = tuple(self.pick(*self.sizes[2 * (n == 2) : 2 + (n > 0)]) for n in range(rank))
            shape = shape if math.prod(shape) <= MOST_ELEMENTS else shape[1:]
            details = self.pick(*DTYPES), shape, self.choices.below(1000), self.chance(0.15)
            layout = self.pick("plain", "plain", "plain", "Fortran", "reversed", "strided")
            maker = f"arranged(filled{details}, {layout if rank else 'plain'!r})"
        self.makers.append(f"{name} = {maker}")
        run(self.makers[-1], self.space, "exec")
        self.names.append(name)

    # Statements. Each gives its lines, and whether it leaves an exact new variable in `name`.

    def definition(self, name):
        if self.chance(0.12):
            return [f"{name} = {self.rounded()}"], False
        text = self.expression()
        try:
            value = self.term(text, must_be_exact=False).value
        except FAULTS:
            return [f"{name} = {text}"], False
        # A kernel's new arrays are in C order, which shows in whether `ravel` copies them.
        if isinstance(value, np.ndarray) and not value.flags.c_contiguous:
            others = [self.space[other] for other in self.names]
            if not any(np.may_share_memory(value, other) for other in others):
                text = f"np.ascontiguousarray({text})"
        return [f"{name} = {text}"], is_exact(value)

    def update(self, _):
        arrays = [self.term(n) for n in self.names if isinstance(self.space[n], np.ndarray)]
        x = self.pick(*arrays)
        key = self.mask(x.shape) if x.rank and self.chance(0.2) else self.key(x)
        try:
            shape = self.term(f"{x}[{key}]").shape
        except FAULTS:
            return [f"{x}[{key}] = 1"], False
        whole = self.chance(0.35)
        y, operator = self.partner(x.shape if whole else shape), self.pick("+=", "-=", "*=")
        given = self.term(str(y))
        # NumPy drops the leading axes of a value in some of these cases, and not in others.
        is_odd = given.rank > len(shape) and (not given.size or not shape) and not whole
        if is_odd or (given.kind == "f" and x.kind == "u"):
            raise Unfit
        if whole:
            lines = [f"{x} {operator} {y}", f"np.maximum({x}, {y}, out={x})", f"{x}[...] = {y}"]
            lines += [f"{x}.sort()", f"np.put({x}, [0, -1, 2], {y})", f"{x}.flat[::2] = {y}"]
            # At a bad index, NumPy's `put` drops its earlier stores if it has worked on a copy.
            can_put = x.size > 2 or (x.size and x.value.flags.c_contiguous)
            return [self.pick(*lines[: 6 if can_put else 3])], False
        lines = [f"{x}[{key}] = {y}", f"{x}[{key}] {operator} {y}"]
        # Through one mask, NumPy stores while it still reads the right side.
        if np.may_share_memory(x.value, given.value) and self.is_one_mask(key):
            del lines[0]
        # An int64 and a uint64 meet as floats, and 2^64 then becomes what the CPU makes of it.
        kinds, common = {x.kind, given.kind}, np.result_type(x.value, given.value)
        meet_as_floats = kinds == {"i", "u"} and common.kind == "f"
        if not set(key) & set(":.N") and "()" not in key and not meet_as_floats:
            lines.append(f"np.{self.pick('add', 'maximum')}.at({x}, ({key},), {y})")
        return [self.pick(*lines)], False

    def is_one_mask(self, key):
        parts = run(f"np.index_exp[{key}]", self.space)
        return len(parts) == 1 and np.asarray(parts[0]).dtype == bool

    def loop(self, name):
        """One expression for each row."""
        tables = [x for x in map(self.term, self.names) if x.rank > 1 and x.size]
        if not tables:
            raise Unfit
        table, names = self.pick(*tables), self.names
        rows = [f"{x}[i]" for x in tables if x.shape[0] == table.shape[0]]
        self.names, self.iterations = names + rows * 2, [{"i": i} for i in range(table.shape[0])]
        try:
            row = self.term(self.expression())
            if len({np.shape(run(row.text, self.space | i)) for i in self.iterations}) > 1:
                raise Unfit
        finally:
            self.names, self.iterations = names, [{}]
        return [
            f"{name} = np.zeros({(table.shape[0], *row.shape)}, np.{np.asarray(row.value).dtype})",
            f"for i in {self.pick('range', 'lanes')}(len({table})):",
            f"    {name}[i] = {row}",
        ], True

    def replay(self):
        """A line that was tried and dropped may have changed an array."""
        run("\n".join(self.makers), self.space, "exec")
        for lines, raises in self.lines:
            if not raises:
                run("\n".join(lines), self.space, "exec")

    def add_statement(self):
        name = f"v{len(self.lines)}"
        make = self.choices.weighted({self.definition: 6, self.update: 3, self.loop: 1})
        try:
            lines, is_reusable = make(name)
        except (Unfit, *FAULTS):
            return False
        try:
            run("\n".join(lines), self.space, "exec")
            if not all(is_exact(self.space[other]) for other in self.names):
                raise Unfit
        except (Unfit, *FAULTS) as error:
            self.replay()
            is_kept = not self.has_raised and not isinstance(error, Unfit) and self.chance(0.15)
            if is_kept:
                self.has_raised = True
                self.lines.append((lines, True))
            return is_kept
        self.lines.append((lines, False))
        if make != self.update:
            self.names += [name] * is_reusable
            self.results.append(name)
        return True

    def text(self):
        self.add_argument()
        for _ in self.choices.several("argument", 1, 3):
            self.add_argument()
        for name in self.names:
            if self.chance(0.1):
                self.makers.append(f"{name} = in_records({name}, {self.pick(*DTYPES)!r})")
                self.lines.append(([f"{name} = {name}['value']"], False))
        self.replay()
        parameters = ", ".join(self.names)
        for _ in self.choices.several("statement", 1, 5):
            any(self.add_statement() for _ in range(8))
        results = [name for name in self.results[:-1] if self.chance(0.4)] + self.results[-1:]
        body = [line for lines, _ in self.lines for line in lines]
        body.append(f"return ({''.join(f'{name}, ' for name in results)})")
        return "\n    ".join(["def arguments():", *self.makers, f"return [{parameters}]"]) + (
            "\n    ".join([f"\ndef f({parameters}):", *body]) + "\n"
        )


def generate(source):
    choices = Choices(source)
    return Case(Program(choices).text(), choices.tree)


def smaller(case):
    return map(generate, smaller_trees(case.tree))


def attempt(function, args):
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return function(*args)
    except FAULTS as error:
        return error


def assert_same(name, actual, expected):
    assert type(actual) is type(expected) or (
        isinstance(actual, np.generic) and np.isscalar(expected)
    ), f"{name} is {actual!r}, but should be {expected!r}"
    expected = np.asarray(expected)
    if expected.dtype.names:
        for field in expected.dtype.names:
            assert_same(f"{name}['{field}']", actual[field], expected[field])
    elif expected.dtype.kind in "fc":
        close = TOLERANCES[expected.real.itemsize]
        np.testing.assert_allclose(actual, expected, close, close, err_msg=name, strict=True)
    else:
        np.testing.assert_array_equal(actual, expected, name, strict=True)


def check(case):
    space = define(case.script + "def space(): return globals()\n", **NAMES)()
    ours, theirs = space["arguments"](), space["arguments"]()
    expected, actual = attempt(space["f"], theirs), attempt(vecir.jit(space["f"]), ours)
    if isinstance(expected, Exception) or isinstance(actual, Exception):
        kinds = [[isinstance(side, fault) for fault in FAULTS] for side in (actual, expected)]
        assert kinds[0] == kinds[1], f"the kernel gave {actual!r}, and NumPy {expected!r}"
        if isinstance(actual, vecir.CompileError):
            return ["raises while compiling"]
    else:
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(f"result {position}", *pair)
    for position, pair in enumerate(zip(ours, theirs, strict=True)):
        assert_same(f"a{position}", *pair)
    pairs = [(a, b) for at, a in enumerate(ours) for b in ours[:at]]
    return [
        f"raises {type(expected).__name__}" if isinstance(expected, Exception) else "returns",
        *["has an empty argument"] * any(a.size == 0 for a in ours),
        *["has a 0-D argument"] * any(a.ndim == 0 for a in ours),
        *["has a strided argument"] * any(not a.flags.c_contiguous for a in ours),
        *["has arguments that overlap"] * any(np.may_share_memory(*pair) for pair in pairs),
        *["has a complex argument"] * any(a.dtype.kind == "c" for a in ours),
        *["has a field of records"] * any(a.dtype.names for a in ours),
        *["has a loop over rows"] * ("for i" in case.script),
    ]


if __name__ == "__main__":
    print(*check(Case(Path(sys.argv[1]).read_text())), sep="\n")
