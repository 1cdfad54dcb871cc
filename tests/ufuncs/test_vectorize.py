"""`vecir.vectorize`, against NumPy's own ufuncs and plain loops."""

import functools
import gc
import os
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kernel_tools import arranged, define, threads_at_once

import vecir
from vecir._ufuncs.fixed import owner_of

RNG = np.random.default_rng(0)
X, Y = RNG.integers(-50, 50, (2, 1003)).astype(float)
TABLE = np.arange(10.0) ** 2


def minus(a, b):
    """The difference."""
    return a - b


def larger(a, b):
    return a if a > b else b


def look_up(at):
    return TABLE[at]


MINUS = vecir.vectorize(["i4(i4, i4)", "f4(f4, f4)", "f8(f8, f8)"])(minus)
ANY_MINUS = vecir.vectorize(minus)
both = pytest.mark.parametrize("f", [MINUS, ANY_MINUS], ids=["signatures", "dynamic"])


def assert_same(actual, expected):
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_it_is_one_of_numpys_ufuncs():
    assert type(MINUS) is np.ufunc and MINUS.types == ["ii->i", "ff->f", "dd->d"]
    for f in (MINUS, ANY_MINUS):
        assert (f.__name__, f.nin, f.nout, f.identity, f.signature) == ("minus", 2, 1, None, None)
        assert f.__doc__.endswith("The difference.")


@both
@pytest.mark.parametrize("layout", ["plain", "strided", "reversed", "field", "swapped"])
def test_layouts_at_guard_pages(f, layout):
    for count in (0, 1, 67):
        x, y, out = (arranged(values[:count], layout) for values in (X, Y, X))
        assert_same(f(x, y), X[:count] - Y[:count])
        assert f(x, 3.0, out=out) is out and np.array_equal(out, X[:count] - 3)


@both
def test_broadcasting_scalars_and_lists(f):
    grid = X[:1000].reshape(40, 25)
    for a, b in [(grid, Y[:25]), (grid[:, :1], Y[:25]), (grid.T, 2.0), (1.5, 2.0), ([1.0], [2.0])]:
        assert_same(f(a, b), np.subtract(a, b))
    assert_same(f.outer(X[:5], Y[:70]), np.subtract.outer(X[:5], Y[:70]))
    masked = f(np.ma.masked_less(X, 0), Y)
    assert np.array_equal(masked.mask, X < 0) and np.array_equal(masked[X >= 0], (X - Y)[X >= 0])


@both
def test_where_and_outputs_that_overlap_or_are_cast(f):
    def run(ufunc):
        a, b, c, narrow = X.copy(), X.copy(), X.copy(), np.zeros(len(X), "f4")
        ufunc(a, Y, out=a, where=np.sin(Y) > 0)
        ufunc(b[:-1], b[1:], b[1:])
        ufunc(Y, c, out=(c,))
        ufunc(c, c[0], out=c)
        ufunc(X, Y, out=narrow)
        return np.array([a, b, c, narrow])

    assert_same(run(f), run(np.subtract))


@both
def test_reduce_accumulate_and_reduceat_keep_their_order(f):
    grid = X[:1000].reshape(40, 25) / 7
    for axis in (0, 1):
        assert_same(f.reduce(grid, axis), np.subtract.reduce(grid, axis))
        assert_same(f.accumulate(grid, axis), np.subtract.accumulate(grid, axis))
        assert_same(f.reduceat(grid, [0, 9, 4], axis), np.subtract.reduceat(grid, [0, 9, 4], axis))
    options = {"axis": 1, "initial": 3, "where": grid > 0, "keepdims": True}
    assert_same(f.reduce(grid, **options), np.subtract.reduce(grid, **options))
    assert_same(f.reduce(X, dtype="f4"), np.subtract.reduce(X, dtype="f4"))
    with pytest.raises(ValueError, match="no identity"):
        f.reduce(X[:0])
    with pytest.raises(ValueError, match="not reorderable"):
        f.reduce(grid, axis=None)


@pytest.mark.parametrize("signatures", [["f8(f8, f8)"], []])
def test_identity(signatures):
    grid = X[:1000].reshape(40, 25)
    f = vecir.vectorize(signatures, identity=-np.inf)(larger)
    assert f.identity == f.reduce(X[:0]) == -np.inf and f.reduce(grid, axis=None) == grid.max()
    f = vecir.vectorize(signatures, identity="reorderable")(larger)
    assert f.identity is None and f.reduce(grid, axis=(0, 1)) == grid.max()


@both
def test_at_repeats_indices(f):
    idx, ours, theirs = RNG.integers(-9, 9, len(X)), np.zeros(9), np.zeros(9)
    for ufunc, target in ((f, ours), (np.subtract, theirs)):
        ufunc.at(target, idx, X)
        ufunc.at(target, [1, 1], 0.5)
    assert_same(ours, theirs)


def test_complex_numbers():
    z = (X + 1j * Y)[:1000].reshape(40, 25)
    assert_same(ANY_MINUS(z[:, 1:].astype("c8"), 1j), z[:, 1:].astype("c8") - 1j)
    assert_same(ANY_MINUS.accumulate(z, 1), np.subtract.accumulate(z, 1))
    assert_same(vecir.vectorize("f8(c16)")(define("def f(z):\n    return z.imag"))(z), z.imag)


def test_forceobj_runs_any_python():
    digits = vecir.vectorize("i8(i8)", forceobj=True)(lambda n: len(str(n)))
    assert digits([5, 500]).tolist() == [1, 3]


def test_numpy_chooses_among_the_signatures():
    for dtype, loop in [("i2", "i4"), ("f2", "f4"), ("u4", "f8"), ("i8", "f8"), ("f4", "f4")]:
        assert_same(MINUS(np.ones(3, dtype), 2), np.full(3, -1, loop))
    assert MINUS(X, Y, dtype="f4").dtype == "f4"
    with pytest.raises(TypeError, match="not supported for the input types"):
        MINUS(X, 1j)
    with pytest.raises(OverflowError):
        MINUS(np.ones(3, "i4"), 2**40)


def test_a_result_is_cast_as_by_astype_or_is_inferred():
    f = define("def f(x):\n    return int(x) * 100 if x else 0")
    values = np.arange(5, dtype="f4")
    assert_same(vecir.vectorize("i1(f4)")(f)(values), (values.astype(int) * 100).astype("i1"))
    assert vecir.vectorize(["(f4,)", (np.uint8,)])(f).types == ["f->l", "B->l"]


def test_without_signatures_types_are_numpys_whatever_came_before():
    f, small = vecir.vectorize(minus), np.arange(4, dtype="u1")
    for a, b in [
        (X, Y),
        (small, small[::-1]),
        (small, 2),
        (small, np.int64(2)),
        (X.astype("f4"), 0.1),
    ]:
        assert_same(f(a, b), a - b)
    assert f.types == ["dd->d", "BB->B", "Bl->B", "Bl->l", "fd->f"]
    quotient = vecir.vectorize(define("def f(a, b):\n    return a / b"))
    assert_same(quotient.reduce(np.arange(1, 6)), np.divide.reduce(np.arange(1, 6)))


def test_without_signatures_a_dtype_is_that_of_all_operands():
    add, small = vecir.vectorize(define("def add(a, b):\n    return a + b")), np.full(3, 99, "i1")
    assert_same(add(small, small, dtype="f4"), np.add(small, small, dtype="f4"))
    assert_same(add.accumulate(small), np.add.accumulate(small, dtype="i1"))


def test_a_global_that_changes_is_seen():
    plain = define("def f(x):\n    return x * SCALE", SCALE=2)
    dynamic, given, inferred = (vecir.vectorize(s)(plain) for s in ([], ["f8(i8)"], ["(i8,)"]))
    values = np.arange(3)
    assert [f(values).tolist() for f in (dynamic, given, inferred)] == [[0, 2, 4]] * 3
    plain.__globals__["SCALE"] = 0.5
    assert_same(dynamic(values), values * 0.5)
    assert_same(given(values), values * 0.5)
    with pytest.raises(vecir.CompileError, match="now returns float64, but its loop was made for"):
        inferred(values)


@pytest.mark.parametrize("signatures", [["f8(i8)"], []])
@pytest.mark.parametrize("count", [3, 20_000], ids=["with the GIL", "without"])
@pytest.mark.parametrize("dtype", ["i8", "i2"])
def test_an_index_error_reaches_the_caller_and_stops_the_loop(signatures, count, dtype):
    f, at, out = vecir.vectorize(signatures)(look_up), np.full(count, -1, dtype), np.zeros(count)
    assert_same(f(at), TABLE[at])
    at[1] = 10
    with pytest.raises(IndexError, match=r"index 10 is out of bounds .*test_vectorize.py:\d+"):
        f(at, out=out)
    assert out[0] == 81 and not out[1:].any()
    with ThreadPoolExecutor(1) as pool:
        assert isinstance(pool.submit(f, at, where=True, out=out).exception(), IndexError)


def test_errors_in_each_method():
    f = vecir.vectorize("i8(i8, i8)")(define("def f(a, b):\n    return a + T[b]", T=np.arange(9)))
    bad = np.arange(2000) % 10
    for call in (
        lambda: f.reduce(bad),
        lambda: f.accumulate(bad),
        lambda: f.reduceat(bad, [0, 5]),
        lambda: f.outer(bad[:3], bad),
        lambda: f.at(bad.copy(), bad, bad),
        lambda: f(bad, bad, out=bad.copy(), where=bad > 3),
    ):
        with pytest.raises(IndexError, match="index 9 is out of bounds"):
            call()
    assert f(0, bad, out=np.zeros_like(bad), where=bad < 9).sum() == bad[bad < 9].sum()


def test_a_global_array_that_needs_a_copy():
    f = vecir.vectorize("f8(i8)")(define("def f(at):\n    return T[at]", T=TABLE.astype(">f8")))
    at = np.arange(20_000, dtype="i2") % 10
    assert_same(f(at), TABLE[at])


def test_floats_give_no_warnings_also_beside_a_cast():
    f, out = vecir.vectorize("f8(f8)")(define("def f(x):\n    return 1 / x")), np.ones(9, "f4")
    assert np.isinf(f(np.zeros(9), out=out)).all()
    with pytest.warns(RuntimeWarning, match="overflow"):
        f(np.full(9, 1e-300), out=out)


def test_each_form_of_run_gets_simd():
    f = vecir.vectorize("f4(f4, f4)")(define("def f(a, b):\n    return np.exp(a) * b"))
    [loop], x = owner_of(f).loops, np.ones(64, "f4")
    for operands in [(x, x, x), (x, x[0, ...], x), (None, x, x), (x[::2], x[:32], x[::-2])]:
        assert "runs in SIMD" in loop.kernel.inspect(32, operands).report


def test_threads():
    f, x = vecir.vectorize(["f8(f8, f8)"], target="parallel")(minus), np.tile(X / 7, 9)
    with threads_at_once(3):
        assert_same(f(x, x[::-1]), x - x[::-1])
        assert_same(f.reduce(x), np.subtract.reduce(x))
        assert_same(f.accumulate(x), np.subtract.accumulate(x))
        with pytest.raises(IndexError, match="index 10 "):
            vecir.vectorize(target="parallel")(look_up)(np.arange(9000))


@pytest.mark.parametrize("signatures", [["f8(f8, f8)"], []])
def test_first_calls_from_threads_with_small_stacks(signatures):
    f, before = vecir.vectorize(signatures)(minus), threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(3) as pool:
            results = list(pool.map(f, [X, X.astype("i4"), X], [Y] * 3))
    finally:
        threading.stack_size(before)
    assert all(np.array_equal(result, X - Y) for result in results)


def test_nothing_is_kept():
    plain = define("def f(at):\n    return T[at]", T=TABLE.copy())
    f, table = vecir.vectorize("f8(i8)")(plain), plain.__globals__["T"]
    plain.__globals__["f"] = f
    f([0, 1])
    count = sys.getrefcount(table)
    for _ in range(20):
        f([0, 1])
        with pytest.raises(IndexError):
            f([0, 10])
    assert sys.getrefcount(table) == count
    alive = weakref.ref(plain)
    del f, plain
    gc.collect()
    assert alive() is None


def test_plain_python_when_the_jit_is_disabled(monkeypatch):
    monkeypatch.setitem(os.environ, "VECIR_DISABLE_JIT", "1")
    seen = []
    f = vecir.vectorize("f8(f8, f8)")(lambda a, b: seen.append(b) or a - b)
    assert f.reduce(X[:9]) == functools.reduce(minus, X[:9]) and seen == list(X[1:9])
    assert_same(f(X[:9], 2), X[:9] - 2)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: vecir.vectorize("f8(f8)")(minus), TypeError, "cannot call minus with 1 operands"),
        (lambda: vecir.vectorize(["f8(f8, f8)", "f8(f8)"])(minus), TypeError, "takes 2 arguments"),
        (lambda: vecir.vectorize("f8(f8[:], f8)")(minus), TypeError, "operand 0 .* be a number"),
        (lambda: vecir.vectorize("void(f8, f8)")(minus), TypeError, "operand 2 .* be a number"),
        (lambda: vecir.vectorize("f8(f9"), ValueError, "cannot read 'f8\\(f9'"),
        (lambda: vecir.vectorize(target="cuda"), ValueError, "'cpu' or 'parallel', not 'cuda'"),
        (lambda: vecir.vectorize(identity="zero"), ValueError, "identity must be a number"),
        (lambda: vecir.vectorize(minus, speed=1), TypeError, "no option 'speed'"),
        (lambda: vecir.vectorize()(abs), TypeError, "from a Python function, not builtin"),
        (lambda: ANY_MINUS(X), TypeError, "takes from 2 to 3 arguments, not 1"),
        (lambda: ANY_MINUS(X, "a"), TypeError, "takes numbers, not the dtype <U1"),
        (lambda: vecir.vectorize(look_up).reduce(X), ValueError, "a function of two numbers"),
        (
            lambda: vecir.vectorize(define("def f(x):\n    return x, x"))(X),
            vecir.CompileError,
            r"<kernel \d+>:1:.*f must return a number, not a tuple of 2",
        ),
        (
            lambda: vecir.vectorize("f8(f8)")(define("def f(x):\n    return y"))(X),
            vecir.CompileError,
            r"<kernel \d+>:2:.*'y' is not defined",
        ),
    ],
)
def test_mistakes(make, error, message):
    with pytest.raises(error, match=message):
        make()
