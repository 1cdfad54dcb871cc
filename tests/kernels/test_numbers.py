"""Wide constants, Python's own numbers in other containers, and the corners of sums and powers."""

import array
import ctypes
import enum
import math

import numpy as np
import pytest
from kernel_tools import kernel

import vecir


def wrapped(number):
    return (number + 2**63) % 2**64 - 2**63 if isinstance(number, int) else number


@pytest.mark.parametrize("wide", [2**63, 2**64, 2**64 - 59, -(2**70) + 3, 10**30])
def test_wide_constants(wide):
    compiled = kernel(
        """
        def f(h):
            return (
                h / W, W / h, h // W, h % W, W // h, W % h, W >> (h & 127), min(W, h), max(h, W),
                h < W, float(h) == W, h + W, W - h, h * W, h & W, h ^ W, h | W, W << 3,
            )
        """,
        W=wide,
    )
    for h in (2**62, 3, -7, 64, 100, -(2**63), 2**63 - 1):
        actual, expected = compiled(h), compiled.py_func(h)
        assert actual[:2] == pytest.approx(expected[:2], rel=1e-15)
        assert list(map(wrapped, actual[2:])) == list(map(wrapped, expected[2:]))
        assert actual[7:9] == expected[7:9]


def test_a_hash_that_starts_from_a_wide_constant():
    fnv = kernel("""
        def f(data):
            h = 0xCBF29CE484222325
            for byte in data:
                h = ((h ^ byte) * 0x100000001B3) % 2**64
            return h
    """)
    for data in (b"", b"a", b"foobar"):
        assert fnv(data) % 2**64 == fnv.py_func(data)
    assert kernel("def f():\n    return min(2**63, 3), 2**64")() == (3, 2**64)


def test_a_negative_power_is_a_float():
    halves = kernel("def f(out):\n    for i in range(len(out)):\n        out[i] = 2**-i")
    out = np.zeros(3)
    halves(out)
    assert out.tolist() == [1, 0.5, 0.25]
    power = kernel("def f(x, n):\n    return x**n")
    assert [repr(power(3, n)) for n in (39, 0)] == [repr(3**39), "1"]
    assert power(2, -3) == 0.125


@pytest.mark.parametrize(
    "make",
    [bytes, bytearray, list, lambda v: array.array("B", v), lambda v: memoryview(bytes(v)),
     lambda v: (ctypes.c_uint8 * 2)(*v)],
)  # fmt: skip
def test_the_items_of_pythons_containers_are_its_own_numbers(make):
    compiled = kernel(
        "def f(b):\n    return (b[0] << 8) | b[1], sum(b), max(b) - 201, b[1:][0] * 2"
    )
    assert repr(compiled(make([1, 200]))) == "(456, 201, -1, 400)"


def test_lists_of_booleans_floats_and_numpys_numbers():
    total = kernel("def f(v):\n    t = False\n    for x in v:\n        t += x\n    return t")
    for values in ([True] * 3, [np.True_] * 3, array.array("f", [0.1, 0.2]), range(4)):
        assert repr(total(values)) == repr(total.py_func(values))
    assert kernel("def f(m, x):\n    return m[0][1] * x")([[1, 2]], np.int8(100)) == -56


def test_a_number_must_fit_a_buffer_that_it_is_stored_in():
    with pytest.raises(OverflowError):
        kernel("def f(b, x):\n    b[0] = x")(array.array("B", [0]), np.int64(300))


class Colour(enum.IntEnum):
    RED = 1


class Metres(float):
    pass


@pytest.mark.parametrize("other", [Colour.RED, Metres(0.1)])
def test_subclasses_of_pythons_numbers(other):
    compiled = kernel("def f(a, x):\n    return a[0] + x, G * a[0], x + 1, -x", G=other)
    for a in (np.uint8([255]), np.float32([3])):
        assert repr(compiled(a, other)) == repr(compiled.py_func(a, other))


@pytest.mark.parametrize("call", ["math.gcd(x, 3)", "math.lcm(3, x)", "math.ldexp(1.0, x)"])
def test_integer_functions_refuse_floats(call):
    with pytest.raises(TypeError) as caught:
        kernel(f"def f(x):\n    return {call}")(1.5)
    assert isinstance(caught.value, vecir.CompileError)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_power_one_half(dtype):
    compiled = kernel("def f(x, y):\n    return np.power(x, 0.5), np.power(x, y), x**0.5, x**y")
    for x in (-np.inf, -0.0, -1, 4):
        with np.errstate(all="ignore"):
            assert repr(compiled(dtype(x), 0.5)) == repr(compiled.py_func(dtype(x), 0.5))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_fmin_and_fmax_of_a_signalling_nan(each_cpu, dtype):
    compiled = kernel("""
        def f(a, b, out):
            for i in lanes(len(a)):
                out[0, i], out[1, i] = np.fmin(a[i], b[i]), np.fmax(b[i], a[i])
    """)
    infinities = np.full(40, np.inf, dtype)
    a = (infinities.view(f"u{infinities.itemsize}") + 1).view(dtype)
    a[::2] = np.nan
    with np.errstate(all="ignore"):
        vecir.testing.assert_matches(compiled, a, np.ones(40, dtype), np.zeros((2, 40), dtype))


def test_arrays_without_dimensions():
    compiled = kernel("def f(s, x):\n    return s * x[0], np.array(3.0) * x[0], x[np.array(0)]")
    assert compiled(np.array(3.0), np.array([2.0])) == (6, 6, 2)
    view = kernel("def f(a):\n    v = a[0, ...]\n    a[0] = 5\n    return v + 0, v")
    a = np.zeros(2)
    number, v = view(a)
    assert number == 5 and v.shape == () and np.shares_memory(v, a)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sums_are_as_accurate_as_numpys(dtype):
    total = kernel("def f(a):\n    return a.sum()")
    in_loop = kernel("def f(a):\n    for _ in range(2):\n        t = a[1:].sum()\n    return t")
    tenths = np.full((10**6, 3), 0.1, dtype)
    for a in (tenths, tenths.T, tenths[:, :2], tenths[::-1, 0]):
        for actual, part in ((total(a), a), (in_loop(a), a[1:])):
            exact = math.fsum([float(dtype(0.1))] * 1000) * (part.size / 1000)
            assert abs(actual - exact) <= 32 * np.finfo(dtype).eps * exact
    assert total(np.broadcast_to(np.float32(1), (10**7, 3))) == 3e7
    assert total(np.array([1, np.inf, 1] * 1000, dtype)) == np.inf
