"""Where paths meet, a variable keeps its value, whatever types it has on them."""

import sys

import numpy as np
import pytest
from kernel_tools import DTYPES, INT_TYPES, any_speed, kernel

SENTINELS = ["-1", "0", "sys.maxsize", "2**64", "np.inf", "-np.inf", "1e300", "1e-300", "0.1", "n"]


def exactly(value):
    """Python's own numbers compare without rounding."""
    if isinstance(value, tuple):
        return tuple(map(exactly, value))
    return value.item() if isinstance(value, np.generic) else value


def assert_same(compiled, *args):
    with np.errstate(all="ignore"):
        assert exactly(compiled(*args)) == exactly(compiled.py_func(*args))


def samples(dtype):
    high = np.iinfo(dtype).max if dtype in INT_TYPES else 1
    return [np.array(values, dtype) for values in ([], [3, 1], [high - 1, high] * 40)]


@pytest.mark.parametrize("sentinel", SENTINELS)
@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64, np.uint64, np.float32])
def test_a_sentinel_beside_elements(sentinel, dtype):
    compiled = kernel(
        f"""
        def f(a, n):
            low, high, at = {sentinel}, {sentinel}, -1
            for i in range(len(a)):
                high = max(high, a[i])
                if a[i] < low:
                    low, at = a[i], i
            return low, high, at
        """,
        sys=sys,
    )
    for a in samples(dtype):
        assert_same(compiled, a, 2**40 + 1)


def test_a_missing_key_gives_minus_one():
    find = kernel("""
        def f(keys, values, wanted):
            for i in range(len(keys)):
                if keys[i] == wanted:
                    return values[i]
            return -1
    """)
    args = np.array([4, 5]), np.array([7, 2**32 - 1], np.uint32)
    assert [repr(find(*args, key)) for key in (5, 6)] == [repr(args[1][1]), "-1"]


@pytest.mark.parametrize("loop", ["range", "lanes"])
def test_an_argmin_from_infinity_over_timestamps(loop):
    argmin = kernel(f"""
        def f(a):
            best, at = np.inf, -1
            for i in {loop}(len(a)):
                if a[i] < best:
                    best, at = a[i], i
            return at, best
    """)
    a = 17 * 10**17 + np.array([100, 1, 77] * 50)
    assert exactly(argmin(a)) == (1, 17 * 10**17 + 1)
    assert argmin(a[:0]) == (-1, np.inf)
    assert argmin(np.full(3, 2**63 - 1))[0] == 0


def test_signed_and_unsigned_integers_meet_without_rounding():
    compiled = kernel("""
        def f(c, i, u, table):
            x = i[0] if c else u[0]
            return x, x > 2**60, table[x - (x >> 1 << 1)], table[i[1] if c else u[1]]
    """)
    for c in (True, False):
        assert_same(compiled, c, np.array([2**60 + 1, -1]), np.uint64([2**64 - 1, 1]), np.arange(3))


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if dtype is not np.float16])
def test_later_arithmetic_is_that_of_the_path_taken(dtype):
    compiled = kernel("""
        def f(a, n):
            x, y = max(a[0], 16), a[0] if n > 0 else n
            return x - 20, x * 16 + 1, y * 3, y / 4, int(y), y > 0.5, -x
    """)
    for value, n in [(1, 1), (1, -300), (100, 0)]:
        assert_same(compiled, np.array([value]).astype(dtype), n)


def test_a_use_that_only_one_type_allows_raises_on_the_other_path():
    compiled = kernel("def f(a, c):\n    k = a[0] if c else np.inf\n    return a[k]")
    assert compiled(np.array([1, 7]), True) == 7
    with pytest.raises(IndexError):
        compiled(np.array([1, 7]), False)


def test_a_sentinel_that_does_not_fit_raises_where_it_is_stored():
    compiled = kernel("def f(a, c):\n    a[1] = a[0] if c else -1")
    a = np.uint8([9, 0])
    compiled(a, True)
    assert a[1] == 9
    with pytest.raises(OverflowError, match="-1 out of bounds for uint8"):
        compiled(a, False)


COMMON_LOOPS = [
    ("-1", "r = max(r, a[i])", np.uint8),
    ("n", "r = min(r, a[i])", np.int32),
    ("1e30", "if a[i] < r:\n    r = a[i]", np.float32),
    ("np.inf", "r = min(r, a[i])", np.int64),
    ("np.inf", "if a[i] > 3:\n    r = min(r, a[i])", np.int64),
    ("0", "r += max(a[i], 1)", np.int32),
    ("0", "if a[i] > 3:\n    r += a[i]", np.int32),
    ("0.0", "r += min(a[i], 0.1)", np.float32),
    ("0.1", "if a[i] > 3:\n    r += a[i]", np.float32),
    ("0", "r += int(a[i]) ** n", np.int32),
    ("False", "if a[i] > 3:\n    r = True", np.float64),
]


@pytest.mark.parametrize("loop", ["lanes(len(a), width=8)", "prange(len(a))"])
@pytest.mark.parametrize(("start", "step", "dtype"), COMMON_LOOPS)
def test_common_loops_stay_in_simd_and_on_threads(eager_threads, loop, start, step, dtype):
    """A warning that one does not would be an error."""
    body = step.replace("\n", "\n        ")
    source = (
        f"def f(a, n):\n    r = {start}\n    for i in {loop}:\n        {body}\n    return r * 2"
    )
    compiled = kernel(source)
    for a in (np.arange(100).astype(dtype), np.zeros(40, dtype), np.zeros(0, dtype)):
        assert compiled(a, 2) == pytest.approx(compiled.py_func(a, 2), rel=1e-5)


def test_a_long_chain_of_branches():
    links = "".join(f"    elif n == {k}:\n        x = {k * k}\n" for k in range(1, 300))
    returns = "".join(f"    if x == {k * k}:\n        return {k}\n" for k in range(300))
    compiled = kernel(f"def f(n):\n    if n == 0:\n        x = 0\n{links}{returns}    return -1")
    assert [compiled(n) for n in (0, 47, 48, 49, 299)] == [0, 47, 48, 49, 299]
    with pytest.raises(UnboundLocalError):
        compiled(300)
    member = kernel(f"def f(n):\n    return n in {tuple(range(0, 600, 2))}")
    assert (member(598), member(7)) == (True, False)


def test_a_tuple_of_several_types_indexed_at_run_time():
    with any_speed():
        compiled = kernel("def f(a, k):\n    return (a[0], -1, 2**62 + 1, 0.5)[k]")
        for k in range(4):
            assert_same(compiled, np.uint8([200]), k)
