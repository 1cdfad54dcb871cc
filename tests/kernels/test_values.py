"""Named tuples, functions, constants, None and ranges as values, against plain Python."""

import enum
import functools
import math
from collections import namedtuple

import numpy as np
import pytest
from kernel_tools import kernel
from plain_python import assert_as_python

import vecir

Point = namedtuple("Point", "x y", defaults=[3])
Side = enum.Enum("Side", "LEFT RIGHT")
NAMES = {"Point": Point, "Side": Side, "functools": functools}
A, M = np.array([1.5, -2, 4, 3]), np.arange(6, dtype=np.int16).reshape(2, 3)

# A | parts the lines.
BODIES = [
    "p = Point(n, y=a)|return p, p.x, p[1], Point(2), p._replace(x=0.5), p._fields, (*p, 1)",
    "p = Point(0, 0.0)|for v in a: p = Point(p.x + 1, p.y + v)|x, y = p|return p, x, y",
    "t = a, a[::-1], a * 2|t[n][0] = 7|return t[n].sum(), [row[1] for row in t]",
    "p, *rest, q = n, 1, 2, a|return p, rest, q, (n, 2) < (1, 3), (1, 2).index(n)",
    "scale = 2|g = lambda v, by=n: v * by * scale|scale = 3|return g(a[0]), g(a, by=1)",
    "def clip(v):|    if v > n: return a[0]|    return v|return [clip(v) for v in a]",
    "return isinstance(a, np.ndarray), isinstance(n, (float, int)), type(a[0]) is np.float64",
    "flag = n > 1|return flag is True, flag is not False, n is True, (a[0] > 0) is True",
    "best = None|for v in a[:n]:|    if best is None or v > best: best = v|return best",
    "x = a if n > 1 else None|return x, x is None, x[0]",
    "x = None if n else (1, 2.0)|p, q = x|return p + q",
    "mode = 'low' if n < 2 else 'high'|return mode, mode == 'low', mode in ('high', 'mid')",
    "side = Side.LEFT if n else Side.RIGHT|return side, side is Side.LEFT, side.value",
    "r = range(1, 9, n)|return r, r.stop, len(r), 5 in r, 5.5 in r, r[-2], list(r), sum(r)",
    "r = range(n) if n > 1 else range(5, 0, -2)|return [k for k in r], max(r)",
    "return list(np.ndindex(n, 2, 1)), list(np.ndenumerate(m.T)), list(np.ndindex())",
    "i = -1|for i, j in np.ndindex(2, n):|    if j == 1: continue|    m[i, j] -= i|return i",
    "for at, v in np.ndenumerate(m):|    if v == 2 * n: return at|return -1, -1",
    "for i, j in np.ndindex(m.shape):|    if m[i, j] > n: break|else: i = 9|return i, j",
    "return [v.item() for v in np.nditer(m[:, ::2])], [p * q for p, q in np.nditer((m, a[:3]))]",
    "return pow(n, 70, 10**18 + 9), pow(-7, n + 1, -13), pow(3, -1, n)",
    "return round(2.675 * n, 2), round(n / 8, 2), round(-n * 1e-9, 3), round(n * 1e300, 9)",
    "return list(map(abs, a)), list(filter(lambda v: v > n, a)), max(zip(a, a), key=min)",
    "return functools.reduce(lambda s, v: s * 2 + v, a[:n]), math.isclose(n, 2 + 1e-12)",
    "def g(v):|    m[0, 0] += 1|    return v|return max(map(g, a[:n])), min(map(g, a), key=g)",
    "def g(v):|    m[0, 0] += 1|    return v > n|return any(map(g, a)), all(map(g, a[:n]))",
    "def g(v): raise KeyError(n)|return sum(map(g, a[:n])), any(map(g, a)) if n else 0",
    "g = lambda v: 2**60 + 1 if v > n else v|return int(max(map(g, a))), sum(reversed(a))",
    "def g(v):|    m[0, 0] += 1|    return v|return functools.reduce(lambda s, v: s + m[0, 0], "
    "map(g, m[1]))",
    "return bool(a[:n].flat), not m.flat",
    "return m.strides, m.T[::n or 1].strides, m[:, :n].flags.c_contiguous, m.T.flags['F']",
    "return np.result_type(m, n, a[0]), np.issubdtype(m.dtype, np.integer), a[n : n + 1].item()",
    "gs = [lambda v, k=k: v * k + n for k in range(3)]|return gs[n](2)",
    "def make(k): return lambda v, k=k: v * k|return make(n)(2)",
    "row = m[np.array(n % 2)]|row[0] = 9|m[np.array(0)] += 1|none = []|return row, a[none]",
    "if n > 2: raise KeyError(n)|assert n, f'{n} is too small'|return np.isscalar(n)",
]


@pytest.mark.parametrize("lines", BODIES)
def test_values_act_as_pythons(lines):
    source = "def f(a, m, n):\n" + "".join(f"    {line}\n" for line in lines.split("|"))
    assert_as_python(source, *((A, M, n) for n in (0, 1, 2, 3, -1)), **NAMES)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("gs = [lambda: k for k in range(3)]|return gs[0]()", "'k' may change"),
        ("k = 1|g = lambda: k|gs = [(0, lambda: g())]|k = 2|return gs[0][1]()", "'k' may change"),
        ("g = same(lambda: a)|a = a[1:]|return g()", "'a' may change"),
        ("def make(k): return lambda: k|return make(1)()", "once make has returned"),
        ("rest = a.flat|for v in rest: break|for v in rest: return v", "write '.flat' after"),
    ],
)
def test_what_would_read_an_outdated_state_is_refused(lines, message):
    source = "def f(a):\n" + "".join(f"    {line}\n" for line in lines.split("|"))
    with pytest.raises(vecir.CompileError, match=message):
        kernel(source, same=kernel("def same(g):\n    return g"))(A)


def test_the_truth_of_a_whole_record_is_refused():
    with pytest.raises(vecir.CompileError, match="test one of its fields"):
        kernel("def f(a):\n    return bool(a[0])")(np.zeros(1, "i4, f8"))


def test_kernels_dtypes_strings_and_named_tuples_as_arguments():
    source = """
        def f(g, dtype, how, point, side, weights=None):
            out = np.zeros(2, dtype)
            out[0] = g(point.x) if how == "first" else g(point.y[0])
            if weights is not None and side == Side.LEFT:
                out *= weights
            return out, point
    """
    twice, point = kernel("def g(x):\n    return 2 * x"), Point(4, A)
    calls = [(twice, np.int8, "first", point, Side.LEFT, 3), (abs, "f4", "last", point, Side.RIGHT)]
    assert_as_python(source, *calls, **NAMES)


def test_an_inner_function_goes_into_a_callee():
    source = """
        @jit
        def total(g, a):
            s = 0.0
            for v in a:
                s += g(v)
            return s

        def f(a, shift):
            return total(lambda v: v * a[0] + shift, a), total(math.fabs, a)
    """
    assert_as_python(source, (A, 2))


def test_gamma_functions():
    both = kernel("def f(x):\n    return math.gamma(x), math.lgamma(x)")
    for x in (1e-9, 0.5, 3, 10.0, 170.5, -2.5):
        assert both(x) == pytest.approx((math.gamma(x), math.lgamma(x)), rel=1e-13)
    assert both(0.0) == (math.inf, math.inf) and math.isnan(both(-1.0)[0])


def test_python_rounds_the_exact_value():
    compiled = kernel("def f(x):\n    return [round(float(v), 3) for v in x]")
    near_ties = (np.arange(-3000, 3000) + 0.5) / 1000
    assert compiled(near_ties) == compiled.py_func(near_ties)


@pytest.mark.parametrize(
    ("expression", "feature", "way_round"),
    [
        ("{1: 2}", "dicts", "np.unique"),
        ("dict()", "dicts", "np.unique"),
        ("{n}", "sets", "array of flags"),
        ("set(a)", "sets", "array of flags"),
        ("len(str(n))", "strings", "integer codes"),
        ("next(iter(a))", "generators", "list"),
        ("(yield n)", "generators", "list"),
        ("np.random.rand()", "random numbers", "draw them outside"),
    ],
)
def test_what_stays_out_is_named(expression, feature, way_round):
    with pytest.raises(vecir.CompileError, match=f"{feature} .*not supported.*{way_round}"):
        kernel(f"def f(a, n):\n    return {expression}")(A, 1)


def test_nditer_refuses_another_order():
    compiled = kernel("def f(m):\n    return [v.item() for v in np.nditer(m)]")
    for m in (M.T, M[:, ::-1]):
        with pytest.raises(ValueError, match="needs C order"):
            compiled(m)
