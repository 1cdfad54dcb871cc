"""Kernels that call kernels, and the names that they take from around them."""

import functools
from collections import namedtuple

import numpy as np
import pytest
from kernel_tools import any_speed, assert_exact, define, kernel

import vecir


def kernels(source, **names):
    """The last function of `source`, with all that it defines made kernels."""
    space = define(source, **names).__globals__
    own = [name for name, value in space.items() if getattr(value, "__globals__", 0) is space]
    space.update({name: vecir.jit(space[name]) for name in own})
    return space[own[-1]]


def count_compilations(compiled, monkeypatch):
    calls, translate = [], compiled._translate
    monkeypatch.setattr(compiled, "_translate", lambda key: calls.append(key) or translate(key))
    return calls


RECURSIVE = [
    "def f(a, n):\n    return n if n < 2 else f(a, n - 1) + f(a, n - 2)",
    "def f(a, n):\n    if n > 0:\n        return f(a, n - 1) * 0.5 + a[n]\n    return 0",
    "def f(a, n):\n    if len(a) == 0:\n        return -1\n    return max(a[0], f(a[1:], n))",
    "def f(a, n):\n    if n:\n        a[n] += TABLE[n]\n        f(a[::-1], n - 1)",
    "def f(a, n):\n    if n == 0:\n        return a\n    b = f(a, n - 1).copy()\n    b[n] = 1\n"
    "    return b",
    "def f(a, n):\n    return (a[n:], 0) if n > 5 else (f(a, n + 1)[0][1:], n)",
    "def odd(n):\n    return n != 0 and even(n - 1)\n"
    "def even(n):\n    return n == 0 or odd(n - 1)\n"
    "def f(a, n):\n    return even(n), odd(n), even(10)",
    "def f(a, n):\n    t = 0\n    for i in range(n):\n        t += f(a, i) + a[i]\n    return t",
]  # fmt: skip


@pytest.mark.parametrize("source", RECURSIVE)
def test_recursion(source):
    table = np.arange(10, dtype=np.uint32)
    compiled, plain = kernels(source, TABLE=table), define(source, TABLE=table)
    for n in (0, 1, 7):
        vecir.testing.assert_matches(compiled, table + 3, n, reference=plain)


def test_recursion_that_is_too_deep():
    endless = kernels("def f(n):\n    return f(n + 1) + 1")
    deep = kernels(
        "def f(n):\n    t = np.ones(n % 50 + 1)\n    return f(n - 1) + t[-1] if n else 0"
    )
    for call in (lambda: endless(0), lambda: deep(10**9)):
        with pytest.raises(RecursionError):
            call()
    assert deep(5000) == 5000


LARGE = "def g(a, k):\n    t = 0.0\n" + "".join(
    f"    for i in range({n}, len(a)):\n        t += a[i] * k + math.sqrt(a[i - {n}])\n"
    for n in range(8)
) + "    return t\n"  # fmt: skip


def test_a_large_callee_is_one_function_for_each_set_of_types(rng):
    calls = " + ".join([*(f"g(a, {k})" for k in range(50)), *(f"g(a, {k}.5)" for k in range(9))])
    compiled = kernels(f"{LARGE}def f(a):\n    return {calls}")
    a = rng.random(20)
    assert compiled(a) == define(f"{LARGE}def f(a):\n    return {calls}")(a)
    assert compiled.inspect(a).ir.count("func.func private") == 2


def test_types_that_give_the_same_code_share_a_function(rng):
    source = f"{LARGE}def f(a):\n    return g(a, 0.5) + g(a, 1.5) + g(a, a[0]) + g(a, a[1])"
    a = rng.random(20)
    assert kernels(source)(a) == define(source)(a)
    assert kernels(source).inspect(a).ir.count("func.func private") == 1


def test_a_callee_is_inlined_where_simd_needs_it_or_it_is_called_once(rng):
    for body in (
        "return g(m[0], 2)",
        "for i in lanes(len(m), width=4):\n        o[i] = g(m[i], 2) + g(m[i], i)",
    ):
        compiled, args = (
            kernels(f"{LARGE}def f(m, o):\n    {body}"),
            (rng.random((9, 9)), np.zeros(9)),
        )
        assert "call @" not in compiled.inspect(*args).ir
    vecir.testing.assert_matches(compiled, *args)


def test_a_large_callee_may_need_its_constants():
    source = (
        LARGE.replace("    t = 0.0\n", "    t = (a, 0.0)[k]\n") + "def f(a):\n    return g(a, 1)"
    )
    assert kernels(source)(np.ones(9)) == define(source)(np.ones(9))


def test_a_callee_keeps_its_own_line_in_errors():
    compiled = kernels("def g(a, k):\n    return a[k]\ndef f(a):\n    return g(a, 0) + g(a, 9)")
    with pytest.raises(IndexError, match=":2"):
        compiled(np.ones(2))


def test_kernels_dtypes_and_strings_as_arguments():
    compiled = kernel("def f(g, dtype, mode):\n    return g(np.ones(2, dtype))[mode == 'last']")
    pair = kernel("def g(a):\n    return a[0], a[1] + a[1]")
    for args in [(pair, np.float32, "last"), (pair, np.dtype("i2"), "first")]:
        assert repr(compiled(*args)) == repr(compiled.py_func(*args))


def test_a_wrapper_around_a_kernel_is_not_dropped():
    helper = kernel("def helper(x):\n    return x")

    @functools.wraps(helper)
    def doubled(x):
        return 2 * helper(x)

    with pytest.raises(vecir.CompileError, match="decorate it with"):
        kernel("def f(x):\n    return g(x)", g=doubled)(3)
    assert vecir.jit(doubled)(3) == 6


class Scaled:
    factor = 10

    @vecir.jit
    def apply(self, x):
        return self.factor * x

    @staticmethod
    @vecir.jit
    def hidden(x):
        __t = x + 1
        return __t


__t = unused = 100


def test_a_bound_method_gets_its_object():
    scaled = Scaled()
    compiled = kernel("def f(x):\n    return apply(x) + it.apply(x)", apply=scaled.apply, it=scaled)
    assert compiled(2) == 40
    scaled.factor = 1
    assert compiled(2) == 4


def test_a_local_hides_a_global_however_python_keeps_it():
    source = "def f(x):\n    t = x + 1\n    if False:\n        sum(t for _ in x)\n    return t"
    assert kernel(source, t=100)(1) == 2 == Scaled.hidden(1)


def test_changes_to_records_and_defaults_are_noticed():
    params = np.rec.array([(1.5, [1, 2])], [("alpha", "f8"), ("pair", "i8", 2)])[0]
    inner = kernel("def g(x, k=1, *, m=2):\n    return x * k + m")
    outer = kernel("def f(x=1):\n    return g(x) + p.alpha + p.pair[1]", g=inner, p=params)
    changes = [
        lambda: setattr(params, "alpha", 7),
        lambda: setattr(inner.py_func, "__defaults__", (5,)),
        lambda: inner.py_func.__kwdefaults__.update(m=30),
        lambda: setattr(outer.py_func, "__defaults__", (4,)),
    ]
    results = [outer()]
    for change in changes:
        change()
        results.append(outer())
    assert results == [6.5, 12, 16, 44, 59]


Pair = namedtuple("Pair", "low high")


class Settings:
    table = np.arange(4)
    error = None

    @property
    def fresh(self):
        if self.error:
            raise self.error
        return Pair(np.float32("nan"), (np.int8(2), "x" * len(self.table), self.table[1:]))


def test_a_property_that_gives_an_equal_value_compiles_once(monkeypatch):
    settings = Settings()
    compiled = kernel("def f():\n    return s.fresh.high[0] + s.fresh.high[2][0]", s=settings)
    compilations = count_compilations(compiled, monkeypatch)
    assert [compiled() for _ in range(3)] == [3] * 3
    assert len(compilations) == 1
    for settings.error in (KeyboardInterrupt, ZeroDivisionError):
        with pytest.raises(settings.error):
            compiled()


SCRATCH = [
    "t = np.zeros(3)\nfor k in range(3):\n    t[k] = p[i, k] * 2\nout[i] = t[0] + t[1] * t[2]",
    "t = np.zeros((2, 2))\nfor k in range(len(out)):\n    if p[k, 0] > p[i, 1]:\n"
    "        t[0, 1] += 1\nout[i] = t.sum()",
    "t = np.ones(2)\nwhile t[0] < 5 * p[i, 0]:\n    t[0], t[1] = t[0] + t[1], t[0]\nout[i] = t[1]",
    "t = p[i].copy()\nt += p[0]\nout[i] = t.max()",
]  # fmt: skip


@pytest.mark.parametrize("body", SCRATCH)
def test_a_small_scratch_array_lives_in_registers(rng, body):
    body = body.replace("\n", "\n        ")
    compiled = kernel(f"def f(p, out):\n    for i in lanes(len(out), width=4):\n        {body}")
    args = rng.random((41, 3)), np.zeros(41)
    assert "memref.alloc(" not in compiled.inspect(*args).ir
    with any_speed():
        assert_exact(compiled, *args)
