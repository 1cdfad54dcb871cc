"""Random kernels against the plain Python, bit for bit. See shrinking.py for the three functions.

`python tests/fuzz/random_kernels.py FILE` checks a script that a failure printed.
"""

import re
import sys
import warnings
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from choices import Choices, Part, smaller_trees
from kernel_arrays import sample
from kernel_generator import Script
from kernel_idioms import Idioms
from kernel_nests import Grid, RaggedRows, row_starts
from kernel_objects import Objects
from kernel_paths import Paths
from kernel_tools import (
    any_speed,
    arranged,
    define,
    memory_of,
    runnable_cpus,
    simd_at_width,
    threads_at_once,
)
from plain_python import spelled

import vecir
from vecir import _core, _options

# How the report tells that each has been used.
STRATEGIES = {
    "SIMD": "runs in SIMD",
    "threads": "runs on threads",
    "guards": "a check fails runs as scalar code",
    "early exits": "a chunk in which the loop ends",
    "overlapping tails": "overlaps the one before",
    "unrolling in part": "is unrolled 4 times",
    "unrolling in full": "is unrolled, since",
    "a hoisted load": "before the loop",
    "an element in a register": "the element stays in a register",
    "a chosen element": "the chosen element stays",
    "a forwarded store": "the iteration before has stored",
    "reversed accesses": "backwards",
    "interleaved loads": "load of whole vectors",
    "interleaved stores": "store of whole vectors",
    "gathered rows": "neighbours",
    "sliding loads": "a gather near the ends",
    "gathers": "gather, since",
    "scatters": "scatter, since",
    "compresses": "compress, since",
    "updates lane by lane": "lane by lane, since",
    "reductions": "reduction",
    "choices": "its own choice",
    "scans": "scan, over",
    "collapsed loops": "is collapsed",
    "previous values": "from the lane before",
    "ordered sums": "takes in the lanes in order",
    "jammed nests": "is jammed",
    "staged rows": "is staged",
    "tables in registers": "gather from registers",
    "slowly rising indices": "its index rises slowly",
    "quotients of the counter": "where its index steps",
    "remainders of the counter": "where its index starts again",
    "neighbours on a ring": "wraps by a comparison",
    "batches": "run in batches",
    "paired updates": "updated as one pair",
}


class Case(NamedTuple):
    script: str
    tree: Part | None = None

    def __str__(self):
        return self.script


def generate(source):
    choices = Choices(source)
    shape = choices.weighted({Script: 15, Grid: 2, RaggedRows: 1, Idioms: 2, Paths: 4, Objects: 3})
    return Case(shape(choices).text(), choices.tree)


def smaller(case):
    return map(generate, smaller_trees(case.tree))


def load(script, jit):
    """The kernel as `jit` makes it, the script's settings, and its makers of arguments."""
    makers = []
    names = {"jit": jit, "call": makers.append, "arranged": arranged, "sample": sample}
    names["row_starts"] = row_starts
    space = define(script + "def space(): return globals()\n", **names)()
    return space["f"], space["settings"], makers


class _ZeroDivisors:
    """Where NumPy's integers only warn, a kernel raises. Scripts use `divmod` for floats."""

    def write(self, message):
        if "floor_divide" in message or "remainder" in message:
            raise ZeroDivisionError(message)


def attempt(function, args):
    try:
        with np.errstate(all="ignore", divide="log", call=_ZeroDivisors()):
            return function(*args)
    except (IndexError, OverflowError, UnboundLocalError, ValueError, ZeroDivisionError) as error:
        return error


def assert_same(name, actual, expected, either_zero):
    """Which NaN it is does not matter."""
    if isinstance(expected, list | str | None) or actual is None:
        assert spelled(actual) == spelled(expected), f"{name} is {actual}, but should be {expected}"
        return
    assert np.shape(actual) == np.shape(expected), f"{name} has the shape {np.shape(actual)}"
    if any(type(side) in (int, float) for side in (actual, expected)):
        # NumPy would round one of Python's numbers to compare it.
        numbers = [np.array(side).item() for side in (actual, expected)]
        assert numbers[0] == numbers[1] or numbers[0] != numbers[0], (
            f"{name} is {actual!r}, but should be {expected!r}"
        )
    actual, expected = np.atleast_1d(actual), np.atleast_1d(expected)
    same = (actual == expected) | ((actual != actual) & (expected != expected))
    if expected.dtype.kind == "f" and not either_zero:
        same &= (expected != 0) | (np.signbit(actual) == np.signbit(expected))
    if not same.all():
        at = np.flatnonzero(~same)[:8]
        raise AssertionError(f"{name} at {at} is {actual[at]}, but should be {expected[at]}")


def details_of(error):
    """The index, the axis and the size that an IndexError names."""
    return re.findall(r"-?\d+", str(error))[:3] if isinstance(error, IndexError) else None


def compare(function, settings, actual, expected):
    """Each side is a result or an exception, and the arguments after the call."""
    results = actual[0], expected[0]
    raises = any(isinstance(result, Exception) for result in results)
    kinds = {type(result).__name__ for result in results}
    if raises and settings["is_exact"]:
        # Python's message for a list has no numbers.
        agree = len(kinds) == 1 and details_of(results[1]) in (details_of(results[0]), [])
    else:
        # Of several iterations that would raise, any may be the first to.
        agree = len(kinds) == 1 or kinds <= set(settings["errors"])
    if not agree:
        raise AssertionError(f"the kernel gave {results[0]!r}, and Python {results[1]!r}")
    if raises and not settings["is_exact"]:
        return
    for position, pair in enumerate([] if raises else zip(*results, strict=True)):
        assert_same(f"result {position}", *pair, either_zero=not settings["is_exact"])
    for name, *pair in zip(function.__code__.co_varnames, actual[1], expected[1], strict=False):
        if name in settings.get("approximate", ()):
            np.testing.assert_allclose(*pair, rtol=1e-14, err_msg=name)
        elif isinstance(pair[0], list) and not raises:
            assert_same(name, *pair, either_zero=False)
        elif isinstance(pair[0], np.ndarray):
            either_zero = name in settings["either_zero"]
            assert_same(f"the memory of {name}", *map(memory_of, pair), either_zero)


@contextmanager
def running_with(settings):
    """Gives the list of the compiler's remarks."""
    cpu = settings["cpu"] if settings["cpu"] in runnable_cpus() else None
    remarks, compile_module = [], _core.compile

    def compile_and_listen(*args):
        functions, said = compile_module(*args)
        remarks.extend(text for _, _, text, _ in said)
        return functions, said

    with (
        mock.patch.object(_options, "running_cpu", cpu),
        mock.patch.object(_core, "compile", compile_and_listen),
        threads_at_once(settings["threads"]),
        simd_at_width(settings["forced_width"]),
        any_speed(),
    ):
        warnings.simplefilter("ignore", UserWarning)
        yield remarks


def check(case):
    function, settings, makers = load(case.script, lambda function: function)
    expected = [(attempt(function, args), args) for args in (make() for make in makers)]
    errors = [type(result).__name__ for result, _ in expected if isinstance(result, Exception)]
    if not set(errors) <= set(settings["errors"]):
        raise RuntimeError(f"the generator is at fault, since plain Python raises {errors}")

    jit = vecir.jit(boundscheck=settings["boundscheck"] or bool(errors), gather=settings["gather"])
    kernel = load(case.script, jit)[0]
    with running_with(settings) as remarks:
        for make, outcome in zip(makers, expected, strict=True):
            args = make()
            compare(function, settings, (attempt(kernel, args), args), outcome)

    said = "\n".join(remarks)
    return [
        f"the loops are {'plain' if settings['is_exact'] else 'marked'}",
        *(f"reaches {name}" for name, remark in STRATEGIES.items() if remark in said),
        *(f"a call raises {error}" for error in errors),
        *["no call raises"] * (not errors),
    ]


if __name__ == "__main__":
    print(*check(Case(Path(sys.argv[1]).read_text())), sep="\n")
