"""datetime64 and timedelta64, against NumPy."""

import numpy as np
import pytest
from kernel_tools import kernel

import vecir
from vecir.testing import assert_matches

# NumPy 2.5 warns of an integer beside a time, but still computes with it.
pytestmark = pytest.mark.filterwarnings("ignore:The 'generic' unit:DeprecationWarning")
random = np.random.default_rng(11)


def times(dtype, limit, count=60):
    array = random.integers(-limit, limit, count).astype(dtype)
    array[random.integers(0, count, 4)] = np.array([0, 0, -(2**63), -(2**63)]).view(dtype)
    return array


def assert_like_numpy(expression, **given):
    compiled = kernel(f"def f({', '.join(given)}): return {expression}")
    with np.errstate(all="ignore"):
        results = zip(compiled(**given), compiled.py_func(**given), strict=True)
    for actual, expected in results:
        assert type(actual) is type(expected)
        np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    "expression",
    [
        "t + d, t - d, t - t[::-1], d + w, -d, abs(d), t + 1, t[3] - t[4] + d[5]",
        "d * 3, d * 0.3, d / 7, d // -7, d / 0, d / 2.5, d / w, d // w, d % w",
        "t < t[7], t != t, d >= w, np.isnat(t), np.minimum(d, w), np.fmax(d, w), d > 0",
        "t.max(), np.nanmin(t), t.argmin(), d.sum(), d[d == d].mean(), np.cumsum(d), np.diff(t)",
        "np.sort(t), np.searchsorted(np.sort(t), t), np.where(d > w, d, w), t.view(np.int64)",
        "t > np.datetime64('1970-03'), d / np.timedelta64(1, 'h'), np.timedelta64(len(t), 'D')",
    ],
)
def test_arithmetic(expression):
    assert_like_numpy(
        expression, t=times("M8[h]", 10**6), d=times("m8[s]", 9999), w=times("m8[m]", 9)
    )


@pytest.mark.parametrize("dtype", ["M8[D]", "M8[M]", "M8[Y]", "M8[15m]", "m8[W]", "m8[M]"])
def test_units(dtype):
    casts = ", ".join(f"t.astype('{dtype[:2]}[{unit}]')" for unit in "Y M W D 6h s".split())
    assert_like_numpy(casts, t=np.arange(-200_000, 200_000).astype(dtype))
    assert_like_numpy(casts, t=times(dtype, 10**7))


def test_a_loop_over_timestamps():
    @vecir.jit
    def longest_gap(t, since):
        longest, total = np.timedelta64(0, "D"), 0
        for i in range(1, len(t)):
            if t[i] >= since:
                longest = max(longest, t[i] - t[i - 1])
                total += t[i] - since
        return longest, total

    stamps = np.sort(random.integers(0, 10**12, 70)).astype("M8[ms]")
    assert_matches(longest_gap, stamps, np.datetime64("1980-01-01"))


def test_each_unit_is_compiled_for():
    compiled = kernel("def f(d): return d / np.timedelta64(1, 's')")
    assert [compiled(np.timedelta64(2, unit)) for unit in ("s", "ms", "m")] == [2, 0.002, 120]


@pytest.mark.parametrize("expression", ["t + t", "t[0] < t[0] - t[1]", "t[t[0]]", "t[0] * 2"])
def test_what_numpy_refuses(expression):
    with pytest.raises((TypeError, IndexError)) as caught:
        kernel(f"def f(t): return {expression}")(times("M8[s]", 9))
    assert isinstance(caught.value, vecir.CompileError)
