"""Kernels call ufuncs as their plain functions do, which call them through NumPy."""

import numpy as np
import pytest
from kernel_tools import any_speed, assert_exact, define, kernel

import vecir

RNG = np.random.default_rng(2)
A, B = RNG.integers(-9, 9, (2, 6, 5)).astype(float)
TABLE = np.arange(10.0) ** 2


def half_sum(a, b):
    return (a + b) / 2 if a > 0 else 0.0


def look_up(at):
    return TABLE[at]


def scan(row, start, out):
    for i in range(len(row)):
        out[i] += row[-1 - i] + start


def dot(a, b, out):
    out[0] = (a * b).sum()


def clear(row):
    row[0] = 0


UFUNCS = {
    "fixed": vecir.vectorize(["i2(i2, i2)", "f4(f4, f4)", "f8(f8, f8)"])(half_sum),
    "dynamic": vecir.vectorize(half_sum),
    "look_up": vecir.vectorize(look_up),
    "scan": vecir.guvectorize(["(f8[:], f8, f8[:])"], "(n),()->(n)")(scan),
    "any_scan": vecir.guvectorize("(n),()->(n)")(scan),
    "dot": vecir.guvectorize(["(f8[:], f8[:], f8[:])"], "(n),(n)->()")(dot),
    "clear": vecir.guvectorize(["(f8[:],)"], "(n)")(clear),
}


def calling(body, **names):
    return kernel(f"def f(a, b):\n    {body}", **UFUNCS | names)


@pytest.mark.parametrize("name", ["fixed", "dynamic"])
def test_numbers_take_the_loop_that_numpy_would(name):
    f = calling(
        "return g(a, b), g(a, 3), g(0.5, b), g(7, 2), g(a if b > 1 else b, b)", g=UFUNCS[name]
    )
    for a, b in [(np.int8(5), np.int16(2)), (np.float32(0.1), 0.2), (3, np.uint8(1))]:
        assert [(x, x.dtype) for x in f(a, b)[:4]] == [(x, x.dtype) for x in f.py_func(a, b)[:4]]
        assert_exact(f, a, b)


@pytest.mark.parametrize(
    "body",
    [
        "return fixed(a, b[0]) * 2 + dynamic(a.astype(np.float32), 0.1)",
        "fixed(a[1:], a[:-1], a[1:]); return dynamic(b, 1, out=b)",
        "return look_up(a.astype(np.int8)).sum(), look_up(-1)",
        "unused = look_up(a.astype(np.int8) * 2); b[0] = 1",
        "scan(a, b[:, 0], b); any_scan(a[0], 2, out=b)",
        "scan(a, 1, a); scan(b[:-1], 1, b[1:])",
        "c = b.astype(np.float32); scan(a.astype(np.int8), 0.5, c); return c",
        "return dot(a, b[0]), dot(a[0], b[1]), dot(a[:, None], b)",
        "return dot(a, b[:, 1:])",
        "scan(a, 1, b[:1])",
        "dynamic.at(a[0], b.astype(np.int8) % 5, b); fixed.at(b, (1, 2), 0.5)",
        "at = np.abs(b[0]).astype(np.int16) % 3; look_up.at(at, np.arange(2)); return at",
        "dynamic.at(a[0], np.arange(6), 1.0)",
        "before = a + 1; clear(a); return before",
    ],
)
def test_arrays(body):
    f = calling(body)
    ours, theirs = [A.copy(), B.copy()], [A.copy(), B.copy()]
    try:
        expected = f.py_func(*theirs)
    except (IndexError, ValueError) as error:
        with pytest.raises(type(error)) as raised:
            f(*ours)
        assert not isinstance(raised.value, vecir.Error)
    else:
        np.testing.assert_equal(f(*ours), expected)
    np.testing.assert_equal(ours, theirs)


def test_a_call_on_arrays_is_fused_and_one_in_lanes_gets_simd():
    fused = calling("return (fixed(a, b) * a).sum()")
    assert "memref.alloc" not in fused.inspect(A[0], B[0]).ir
    looped = calling("for i in lanes(len(a), width=4): a[i] = dynamic(a[i], b[i])")
    assert "runs in SIMD at width 4" in looped.inspect(A[0], B[0]).report
    with any_speed():
        assert_exact(looped, A[0], B[0])


def test_a_global_array_is_read_where_the_call_stands():
    table = TABLE.copy()
    g = vecir.vectorize(define("def g(at):\n    return T[at & 7]", T=table))
    f = calling("old = g(a); b[:] = 0; return old", g=g)
    assert np.array_equal(f(np.arange(8), table), TABLE[:8])


def test_a_ufunc_calls_a_ufunc():
    outer = vecir.vectorize(define("def f(x):\n    return look_up(x) + dynamic(x, 1)", **UFUNCS))
    at = np.arange(1, 9)
    assert np.array_equal(outer(at), TABLE[at] + (at + 1) / 2)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("fixed(a)", "half_sum takes 2 inputs"),
        ("fixed(a, b, where=a > 0)", "the only form of this call"),
        ("fixed.reduce(a)", "cannot call half_sum.reduce; write the loop"),
        ("dynamic.at(a, 0)", "half_sum.at takes an array, indices and 1 more"),
        ("narrow(a)", "look_up has no loop for np.float64"),
        ("any_scan(a, 1)", "needs all its outputs"),
        ("dot(a, 1)", "operand 1 of dot is a 0-D array"),
        ("loud(a)", "prints or writes to a global array"),
    ],
)
def test_mistakes(body, message):
    loud = vecir.vectorize(define("def loud(x):\n    print(x)\n    return x"))
    with pytest.raises(vecir.CompileError, match=rf"<kernel \d+>:2:.*{message}"):
        calling(body, loud=loud, narrow=vecir.vectorize("f8(i8)")(look_up))(A, B)
