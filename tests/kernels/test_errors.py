"""What cannot be compiled is refused at the user's line, and what a kernel raises reads well."""

import re
import traceback

import numpy as np
import pytest
from kernel_tools import define, kernel

import vecir

REFUSED = [
    ("x = [1, a]", "x =", "use a tuple"),
    ("x = sum(v for v in a)", "(v for", "build a list"),
    ("x = a[0.5]", "a[0.5]", "convert it with int()"),
    ("x = a[a]", "a[a]", "convert it with astype"),
    ("x = a[0, 0]", "a[0, 0]", "too many indices"),
    ("x = np.fft.fft(a)", "np.fft", "call it outside"),
    ("x = helper(a)", "helper", "decorate it with @vecir.jit"),
    ("x = a.base", "a.base", "it has T, all, any"),
    ("x = a.fill()", "a.fill", "the only form of this call is fill(array, value)"),
    ("x = np.max(a, dtype=int)", "np.max", "max(a, axis, keepdims, initial)"),
    ("x = np.any(a, 0, bool)", "np.any", "any(a, axis, keepdims)"),
    ("x = pow(2)", "pow", "the only form of this call is pow(base, exp, mod)"),
    ("x = round(float(a[0]), -2)", "round", "use np.round"),
    ("x = missing", "missing", "'missing' is not defined"),
    ("x = LIST[0]", "LIST", "make it a tuple or a NumPy array"),
    ("x = a[0] & 1", "a[0]", "NumPy has no bitwise_and"),
    ("x = zip(a, a)", "x =", "only after the 'in'"),
    ("x = x + 1", "x + 1", "read before it is assigned"),
    ("for i in range(3): x += 1", "x +=", "read before it is assigned"),
    ("for a[x] in a: x += 1", "x] in", "read before it is assigned"),
    ("x = a if a[0] else 0", "a if", "give it one type"),
    ("if a: pass", "a:", "no truth value"),
    ("with a: pass", "with", "put it around the call"),
    ("raise a", "raise", "only a new exception"),
    ("for i in 3: pass", "3", "cannot loop over int"),
    ("for i in range(a[0]): pass", "range", "convert it with int()"),
    ("for i in lanes(3, width=0): pass", "lanes", "width must be"),
    ("é = 'é'; x = {}", "{}", "dicts are not supported"),
]


@pytest.mark.parametrize(("line", "culprit", "advice"), REFUSED)
def test_refusals_show_the_line_and_the_way_out(line, culprit, advice):
    compiled = kernel(
        f"def f(a):\n    pass\n    {line}",
        helper=define("def g(a): pass"),
        LIST=[1],
    )
    compiled.py_func.__globals__["f"] = compiled
    with pytest.raises(vecir.CompileError) as caught:
        compiled(np.zeros(3))
    column = 4 + line.index(culprit)
    first, *shown = str(caught.value).split("\n")
    assert first.startswith(f"{compiled.py_func.__code__.co_filename}:3:{column + 1}: error: ")
    assert advice in first
    assert shown == [f"    {line}", " " * column + "^"]
    assert not any("_frontend" in frame.filename for frame in traceback.extract_tb(caught.tb))


def test_a_function_without_source_says_what_to_do():
    space = {}
    exec("def f(x): return x", space)
    with pytest.raises(vecir.CompileError, match="define it in a file"):
        vecir.jit(space["f"])(1)


def test_a_very_long_expression_is_refused():
    with pytest.raises(vecir.CompileError, match="nests too deeply"):
        kernel(f"def f(x):\n    return x{' + x' * 700}")(1)


def test_other_misuse():
    with pytest.raises(TypeError, match="its options are"):
        vecir.jit(colour=True)
    with pytest.raises(ValueError, match="'hardware' or 'scalar'"):
        vecir.jit(gather="fast")
    with pytest.raises(ValueError, match="'pentium9' is no CPU"):
        kernel("def f(): pass").inspect(cpu="pentium9")


def test_a_float_in_a_raised_message_is_spelled_as_python_does():
    @vecir.jit
    def refuse(x):
        raise ValueError(f"got {x}")

    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, 0.1, 100.0, 1e-4, 9e-5, 1e15, 1e16, 1e23, 5e-324, np.inf, -np.inf, -np.nan]
    ordinary = rng.normal(size=300) * 10.0 ** rng.integers(-6, 19, 300)
    for x in [*edges, *ordinary.tolist(), *np.frombuffer(rng.bytes(800)).tolist()]:
        with pytest.raises(ValueError, match=f"^got {re.escape(repr(x))}$"):
            refuse(x)
