"""Makes small kernels, and compares them with plain Python bit for bit."""

import textwrap

import numpy as np
import pytest
from kernel_tools import arranged, define

import vecir

N = 43  # five chunks of 8, and a tail


def jit(parameters, body, **options):
    source = f"def f({parameters}):\n{textwrap.indent(textwrap.dedent(body), '    ')}"
    return vecir.jit(define(source), **options)


def loop(parameters, body, bounds="n", before="", result="None", kind="range", **options):
    body = textwrap.indent(body, "    ")
    source = f"{before}\nfor i in {kind}({bounds}):\n{body}\nreturn {result}"
    return jit(parameters, source, **options)


def outcome(function, args):
    try:
        with np.errstate(all="ignore"):
            result = function(*args)
    except IndexError as error:
        return str(error).partition(" (")[0]  # A kernel adds its file and line.
    return None if result is None else [float(part).hex() for part in np.atleast_1d(result)]


def assert_same(compiled, *values, views=lambda *args: args, place=np.copy):
    """Both get `views` of their own copy of `values`. Returns whether they have raised."""
    ours, theirs = (
        [copy(value) if isinstance(value, np.ndarray) else value for value in values]
        for copy in (place, np.copy)
    )
    expected = outcome(compiled.py_func, views(*theirs))
    assert outcome(compiled, views(*ours)) == expected
    for actual, wanted in zip(ours, theirs, strict=True):
        if isinstance(actual, np.ndarray) and actual.tobytes() != wanted.tobytes():
            pytest.fail(f"{actual!r} should be {wanted!r}, given {values!r}")
    return isinstance(expected, str)


def at_page_end(values):
    return arranged(values, "plain")


def at_page_start(values):
    return arranged(values, "plain", at_end=False)


def numbers(rng, *shape, dtype=np.int64):
    return rng.integers(1, 50, shape).astype(dtype)


def rough(rng, *shape, dtype=np.float64):
    """Floats of many sizes, whose sum depends on its order."""
    return (rng.normal(size=shape) * 10.0 ** rng.integers(-6, 7, shape)).astype(dtype)
