"""Statements, views, new arrays and calls, against the plain Python."""

import resource

import numpy as np
import pytest
from kernel_tools import any_speed, assert_exact, define, kernel

import vecir

BODIES = [
    # Control flow.
    "for i in range(n):\n    if a[i] > 5:\n        return i\nreturn -1",
    "for i in range(n):\n    for j in range(n):\n        if m[i % 4, j % 5] == n:\n          "
    "  return i, j\nreturn n, n",
    "t = 0\nwhile n > 0:\n    n -= 1\n    if a[n] < 0:\n        continue\n    if t > 9:\n    "
    "    break\n    t += a[n]\nelse:\n    t = -t\nreturn t",
    "while True:\n    n += 1\n    if n % 4 == 0:\n        return n",
    "for i in range(n):\n    pass\nreturn i",
    "if n > 2:\n    x = 1\nif n > 0:\n    return x\nreturn 0",
    "if n > 2:\n    if n > 4:\n        return 1\n    n += 10\nn *= 2\nreturn n",
    "if n == 3:\n    raise ValueError('three {}')\nelif n == 0:\n    return 1.5\nelse:\n    "
    "return 2",
    "assert n != 3, 'three'\nreturn n",
    "t = 0\nfor d in (1, 2.5, n):\n    if d == 3:\n        break\n    if d == 1:\n        "
    "continue\n    t += d\nreturn t",
    "x, y = 0, 1\nfor _ in range(n):\n    x, y = y, x + y\nreturn x, (y, None)",
    "t = 0\nfor i in range(n, -n, 2 - n):\n    t = t * 3 + i\nreturn t",
    "t = 0\nfor i, (x, j) in enumerate(zip(a, reversed(range(n))), 2):\n    t += i * x - "
    "j\nreturn t",
    "t = 0\nfor x, y in zip(a, a[n:], strict=True):\n    t += x * y\nreturn t",
    "for i in range(n):\n    if a[i] > 5:\n        return i\nassert False, 'none'",
    "t = 0\nfor i in range(n):\n    if i:\n        t += a[i] * last\n    last = a[i]\nreturn t",
    "for i in range(n):\n    for j in range(i):\n        a[j] = y\n    if i > 2 or n == 2:\n"
    "        m[0, 0] = x\n    x, y = i, (y if i else 0) + 1",
    # Expressions.
    "u = np.uint64(n)\nreturn max(u, -n), min(np.uint8(n), 300)",
    pytest.param(
        "return np.clip(np.int8(n), -999, 2 + n)",
        marks=pytest.mark.skipif(
            np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy refuses such a bound"
        ),
    ),
    "x = a[n] * 12.345\nreturn round(x, 2), round(np.float32(x), -1), np.round(n / 7, 3)",
    "return 0 < n < 5 > a[n], n and 10 // n, not n or a[n], n in (1, 3), (n, 1) == (3, 1)",
    "return (1, 2.5, 7)[n], m.shape[-1], m.shape[:1], m.size, m.ndim, len(m.shape)",
    "p = (n, 1) + (2,)\nreturn max(p), min(*p), sum(p), a[p[0]], m[p[1:]]",
    "return np.iinfo(a.dtype).max, np.finfo(np.float32).eps, math.pi, float('inf'), a.dtype "
    "== np.int64",
    # Views.
    "return a[n:], a[:-n], a[::-1], a[n::-2], a[-99:99:3], a[1:][n:][::2]",
    "return a[::n]",
    "return m[n], m[:, n], m[1:, ::-2], m[..., 0], m[n][::-1][1]",
    "row = m[n % 4]\nrow[-1] = 99\nx, y = row[3:]\nreturn x + y",
    "v = a if n > 2 else m[1]\nv[0] = 77\nreturn len(v)",
    "v = a\nwhile len(v) > n:\n    v = v[::-1][1:]\n    v[:1] = len(v)\nreturn v",
    "v = m[1] if n > 2 else m[:, 2]\nw = m[n % 4] if n else m[0, ::2]\nreturn v, w",
    "a[:n] = (7,)\nm[0] = m[n % 4]",
    "a[n:] = 7\nm[:, 1].fill(n)\nm[0] = a[:5]\nm[1, :2] = n, -n",
    "a[n:] = a[: len(a) - n]\nm[:] = m[::-1, :1]",
    "m[0] = a[:n]",
    "return a[n:].sum(), m.sum(), m[:, 1].min(), np.max(m), sum(a), max(a)",
    "return a[:n].min()",
    # New arrays.
    "return np.zeros((n, 2), np.int8), np.ones(n), np.full(3, n), np.full_like(a, 2.5), "
    "m[::-1].copy()",
    "return np.zeros_like(m, dtype=bool), np.ones_like(a), np.zeros(()), np.empty((0, n), "
    "dtype='f4')",
    "return np.zeros(2 - n)",
    "x, y = a.copy(), np.zeros_like(a)\nfor _ in range(n):\n    for i in lanes(len(x)):\n    "
    "    y[i] = x[i - 1] + 1\n    x, y = y, x\nreturn x, y, x[1:]",
    "x = a\nfor i in range(n):\n    t = np.full(3, i)\n    x = x.copy()\n    x[i] += "
    "t[1]\nreturn x",
]


@pytest.mark.parametrize("body", BODIES)
def test_matches_python(rng, body):
    compiled = kernel("def f(a, m, n):\n    " + body.replace("\n", "\n    "))
    a, m = rng.integers(-9, 9, 8), rng.integers(0, 9, (4, 5))
    for n in (0, 1, 2, 3, 5, 7):
        assert_exact(compiled, a, m, n)


def test_results_have_pythons_types():
    compiled = kernel(
        "def f(a, n):\n    return n, n / 2, n > 0, a[0], a[0] > 0, a, None, (1, np.int8(1))"
    )
    a = np.ones(2, np.uint16)
    assert repr(compiled(a, 3)) == repr(compiled.py_func(a, 3))
    assert compiled(a, 3)[5] is a


def test_a_returned_view_shares_memory_and_keeps_its_owner():
    a = np.arange(6)
    kernel("def f(a):\n    return a[1::2]")(a)[:] = -1
    assert a.tolist() == [0, -1, 2, -1, 4, -1]
    view = kernel("def f():\n    return np.full(100000, 7)[5:]")()
    np.zeros(100000)
    assert view.sum() == 7 * 99995


def test_arrays_made_in_a_loop_are_freed_as_it_goes():
    compiled = kernel(
        """
        def f(x, n):
            for i in range(n):
                x = x.copy()
                x[0] += 1
            return x[0]
        """
    )
    x = np.zeros(2**17)
    compiled(x, 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert compiled(x, 2000) == 2000
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 200_000


def test_an_allocation_that_is_too_large():
    with pytest.raises(MemoryError):
        kernel("def f(n):\n    return np.zeros((n, n))")(2**40)


def test_a_variable_takes_the_promoted_type():
    compiled = kernel("def f(x):\n    s = 0\n    for v in x:\n        s += v\n    return s")
    assert repr(compiled(np.ones(3, np.float32))) == repr(np.float32(3))
    with pytest.warns(UserWarning, match="'s' becomes np.uint8"):
        assert repr(compiled(np.full(3, 100, np.uint8))) == repr(np.uint8(44))


def test_the_loop_counter_must_fit_where_it_is_stored():
    compiled = kernel("def f(out):\n    for i in lanes(len(out)):\n        out[i] = i")
    for n in (128, 129):
        assert_exact(compiled, np.zeros(n, np.int8))


def test_boundscheck_off_keeps_negative_indices_and_wraps_ints():
    compiled = vecir.jit(
        define("def f(a, k, n):\n    for i in lanes(len(k)):\n        a[k[i]] = n"),
        boundscheck=False,
    )
    a = np.zeros(3, np.uint8)
    compiled(a, np.full(20, -1), 257)
    assert a.tolist() == [0, 0, 1]
    assert "vecir.fail" not in compiled.inspect(a, np.full(20, -1), 257).llvm


def test_fastmath_keeps_nan():
    plain = define(
        """
        def f(x, y):
            for i in lanes(len(x)):
                x[i] = 1 if np.isnan(x[i] * y + y) else 0
        """
    )
    x = np.array([np.nan, 1.0] * 20)
    assert "fastmath<" in vecir.jit(plain, fastmath=True).inspect(x, 2.0).ir
    assert_exact(vecir.jit(plain, fastmath=True), x, 2.0)


def test_calls_bind_keywords_and_defaults(rng):
    inner = kernel("""
        def first_above(row, limit=2, *, missing=-1):
            for j in range(len(row)):
                if row[j] > limit:
                    return j, row[j:]
            return missing, row[:0]
    """)
    outer = kernel(
        """
        def f(m, out):
            for i in lanes(len(m)):
                j, rest = g(m[i], missing=9)
                out[i] = j + rest.sum()
        """,
        g=inner,
    )
    with any_speed():
        assert_exact(outer, rng.integers(0, 4, (40, 5)), np.zeros(40, int))


def test_print_writes_what_python_does(capsys):
    compiled = kernel(
        """
        def f(x, n):
            print('é {n}', n, n / 3, n > 0, x[0], (x[0], n), None, x.shape)
            print(1, 2, sep='-', end='!')
        """
    )
    compiled.py_func(np.float32([0.1]), 7)
    expected = capsys.readouterr().out
    compiled(np.float32([0.1]), 7)
    assert capsys.readouterr().out == expected


def test_a_raised_message_is_the_users_own():
    with pytest.raises(KeyError) as caught:
        kernel("def f():\n    raise KeyError('é \"{}\" %s')")()
    assert caught.value.args == ('é "{}" %s',)


def test_unsigned_and_negative_indices():
    take = kernel(
        "def f(t, k, out):\n    for i in lanes(len(k)):\n        out[i] = t[k[i]] + t[-i]"
    )
    assert_exact(take, np.arange(1000)[300:556], np.full(40, 200, np.uint8), np.zeros(40, int))
    with pytest.raises(IndexError, match=f"index {2**64 - 1} is"):
        take(np.arange(256), np.full(40, 2**64 - 1, np.uint64), np.zeros(40, int))


@pytest.mark.parametrize("index", [0, -1])
def test_an_empty_base_raises_only_for_an_active_lane(each_cpu, index):
    compiled = kernel(
        """
        def f(t, k, on):
            for i in lanes(len(k)):
                if on[i]:
                    k[i] = t[k[i]] + t[0]
        """
    )
    for on in (np.zeros(40, bool), np.arange(40) == 33):
        assert_exact(compiled, np.zeros(0, int), np.full(40, index), on)
