"""Each strategy for a nest or an idiom gives what Python does, and stays inside its arrays.

The arrays are exactly as long as the loops need, and start or end at a page which faults.
"""

from itertools import product

import numpy as np
import pytest
from kernel_tools import kernel, simd_at_width
from plain_loops import N, assert_same, at_page_end, at_page_start, jit, loop, numbers, rough

from vecir.testing import assert_matches

PLACES = [at_page_end, at_page_start]


def assert_same_at_pages(compiled, *values, **options):
    """Returns whether they have raised."""
    (has_raised,) = {assert_same(compiled, *values, place=place, **options) for place in PLACES}
    return has_raised


def report_of(compiled, *args):
    """For a fixed CPU, so that it is the same on every host."""
    return compiled.inspect(*args, cpu="x86-64-v3").report


# Unroll and jam. `a` and `p` have n rows of m elements, `u` has n elements and `v` has m.

JAMMED = {
    "row sums": "s = 0.0\nfor j in range(m):\n    s += a[i, j] * v[j]\nu[i] = u[i - 1] * s",
    "into one row": "for j in range(m):\n    v[j] += u[i] * a[i, j]",
    "a wavefront": "for j in range(1, m):\n    p[i, j] = a[i, j] + p[i, j - 1] * 0.5 - p[i - 1, j]",
    "a while": "j = 1\nwhile j <= m - 1:\n    p[i, j] = p[i - 1, j] + p[i, j - 1]\n    j += 1",
}


def grid_arguments(rng, n, m):
    return *rough(rng, 2, n, m), rough(rng, n), rough(rng, m), m, n


@pytest.mark.parametrize("body", JAMMED.values(), ids=JAMMED)
def test_a_jammed_nest(rng, each_cpu, body):
    compiled = loop("a, p, u, v, m, n", body, "1, n")
    assert "is jammed" in report_of(compiled, *grid_arguments(rng, 9, 20))
    for n, m in product(range(2, 12), [2, 9, 20, 37]):
        a, p, u, v, *_ = grid_arguments(rng, n, m)
        assert not assert_same_at_pages(compiled, a, p, u, v, m, n)
        assert assert_same_at_pages(compiled, a, p, u, v, m, n + 1)
        assert assert_same_at_pages(compiled, a, p, u, v, m + 1, n)


@pytest.mark.parametrize("body", JAMMED.values(), ids=JAMMED)
def test_a_jammed_nest_on_arrays_that_overlap(rng, body):
    compiled = loop("a, p, u, v, m, n", body, "1, n")
    for view in (lambda p: (p, p, p[3], p[5]), lambda p: (p[1:], p[:-1], p[0], p[0])):
        assert_same(compiled, rough(rng, 12, 12), views=lambda p, v=view: (*v(p), 11, 11))


def test_a_nest_that_reads_ahead_in_the_row_above_is_not_jammed(rng):
    body = "for j in range(1, m - 1):\n    p[i, j] = p[i, j - 1] * 0.5 + p[i - 1, j + 1]"
    compiled, args = loop("a, p, u, v, m, n", body, "1, n"), grid_arguments(rng, 11, 20)
    assert "is jammed" not in report_of(compiled, *args)
    assert_same(compiled, *args)


def test_a_transpose_is_jammed(rng, each_cpu):
    compiled = loop("a, out, m, n", "for j in range(m):\n    out[i, j] = a[j, i]")
    for n, m in product([2, 4, 9, 13], [2, 9, 16, 21]):
        assert not assert_same_at_pages(compiled, rough(rng, m, n), rough(rng, n, m), m, n)


# Ragged rows

ROWS = {
    "sum": "s = x[0]\nfor j in range(p[i], p[i + 1]):\n    s += a[j] * x[k[j]]\nout[i] = s",
    "in memory": "for j in range(p[i], p[i + 1]):\n    out[i] += x[k[j]]",
    "least": "s = x[1]\nfor j in range(p[i], p[i + 1]):\n    s = min(s, x[k[j]])\nout[i] = s",
}


def ragged_arguments(rng, n, longest):
    starts = np.append(0, rng.integers(0, longest, n).cumsum())
    a, x, out = (numbers(rng, size, dtype=np.int32) for size in (starts[-1], 11, n))
    return [starts, rng.integers(0, 11, starts[-1]), a, x, out, n]


@pytest.mark.parametrize("body", ROWS.values(), ids=ROWS)
def test_staged_rows(rng, each_cpu, body):
    compiled = loop("p, k, a, x, out, n", body)
    assert "is staged" in report_of(compiled, *ragged_arguments(rng, 99, 9))
    for n, longest in product([2, 63, 64, 400], [4, 12, 30, 90]):
        assert not assert_same_at_pages(compiled, *ragged_arguments(rng, n, longest))


@pytest.mark.parametrize("body", ROWS.values(), ids=ROWS)
def test_staging_does_not_raise_ahead_of_the_rows(rng, body):
    compiled = loop("p, k, a, x, out, n", body)
    for position, index in product([0, 5, 700, 1023, 1024, -1], [11, -1, -12]):
        args = ragged_arguments(rng, 400, 12)
        args[1][position] = index
        assert assert_same_at_pages(compiled, *args) == (index != -1)


@pytest.mark.parametrize("start", [-7, 0, 1500, 10**6])
def test_staged_rows_that_are_long_or_go_backwards(rng, start):
    compiled, args = loop("p, k, a, x, out, n", ROWS["sum"]), ragged_arguments(rng, 400, 12)
    args[0][50] = start
    assert assert_same_at_pages(compiled, *args) == (start == 10**6)


def test_short_rows_take_a_scalar_loop_and_long_ones_chunks(rng, each_cpu):
    body = "s = 0.0\nfor j in lanes(p[i], p[i + 1]):\n    s += x[k[j]]\nout[i] = s"
    compiled = loop("p, k, a, x, out, n", body)
    starts, k, *floats, n = ragged_arguments(rng, 50, 90)
    assert not assert_same_at_pages(compiled, starts, k, *(a.astype(float) for a in floats), n)


# A last chunk that overlaps the one before

REPEATED = {
    "elementwise": "out[i, j] = a[i, j] + a[i, j]",
    "from the row above": "out[i, j] = out[i - 1, j] + a[i, j]",
    "a maximum": "s = max(s, a[i, j])",
}


def row_by_row(statement):
    body = f"for j in lanes(m):\n    {statement}"
    return loop("a, out, m, n", body, "1, n", "s = a[0, 0]", "s")


@pytest.mark.parametrize("statement", REPEATED.values(), ids=REPEATED)
def test_an_overlapping_tail(rng, each_cpu, statement):
    compiled = row_by_row(statement)
    with simd_at_width(16):
        assert "overlaps the one before" in report_of(compiled, *np.ones((2, 3, 9), np.uint8), 9, 3)
        for m in range(2, 50):
            a, out = numbers(rng, 2, 3, m, dtype=np.uint8)
            assert not assert_same_at_pages(compiled, a, out, m, 3)
            assert_same(compiled, a, views=lambda a, m=m: (a, a, m, 3))


@pytest.mark.parametrize("statement", ["out[i, j] += a[i, j]", "s += a[i, j]", "s ^= a[i, j]"])
def test_an_iteration_that_must_not_run_twice_does_not(rng, statement):
    compiled = row_by_row(statement)
    with simd_at_width(16):
        for m in range(15, 35):
            assert_same(compiled, *numbers(rng, 2, 3, m, dtype=np.uint8), m, 3)


# Idioms of one loop. Each has the words of its report, and the length of `t` for n iterations.

IDIOMS = {
    "shift": ("out[i] = x[i] * t[i >> 6]", "where its index steps", lambda n: (n + 63) // 64),
    "quotient": ("out[i] = t[i // m]", "where its index steps", lambda n: (n + 10) // 11),
    "slow rise": ("out[i] = t[i >> 1]", "rises slowly", lambda n: (n + 1) // 2),
    "period": ("out[i] = x[i] + t[i % m]", "where its index starts again", lambda n: min(n, 11)),
    "next round": ("out[i] = t[(i + n - 1) % n]", "t: load of consecutive", lambda n: n),
    "ring": ("j = int(k[i]); out[i] = t[j] - t[(j + 1) % len(t)]", "by a comparison", lambda n: 8),
    "small table": ("out[i] = t[k[i] & 7]", "from registers, since", lambda n: 8),
    "short table": ("out[i] = t[k[i]]", "from registers instead", lambda n: 8),
    "batches": ("if x[i] > 0: t[k[i]] += x[i]", "in batches", lambda n: 8),
    "pairs": (
        "j = k[i]; w = x[i] / x[0]; t[j] += w; t[j + 1] += 1 / w",
        "as one pair",
        lambda n: 9,
    ),
    "backwards": ("out[n - 1 - i] = t[n - 1 - i] * x[0]", "backwards", lambda n: n),
    "ordered sum": ("s += x[i] * t[i]", "in order", lambda n: n),
    "position": ("if t[i] < t[at]: at = i", "chosen element stays", lambda n: n),
    "scan": ("s = max(s, t[i]); out[i] = s", "scan, over", lambda n: n),
    "forward fill": ("if t[i] > 0: s = t[i]\nout[i] = s", "scan, over", lambda n: n),
    "previous value": ("v = t[i]; out[i] = v - s; s = v", "from the lane before", lambda n: n),
    "swapped max": ("s = max(t[i], s)", "runs in SIMD", lambda n: n),
}


@pytest.mark.parametrize(("body", "words", "length"), IDIOMS.values(), ids=IDIOMS)
def test_an_idiom(rng, each_cpu, always_simd, body, words, length):
    compiled = loop("x, k, t, out, m, n", body, before="s, at = x[0], 0", result="s, at")
    for n in [*range(1, 20), 63, 64, 65, 255, 256, 257, 700]:
        x, out, t = (rough(rng, size, dtype=np.float32) for size in (n, n, length(n)))
        k = np.append(rng.integers(0, 8, n - 1), 7).astype(np.int32)
        assert not assert_same_at_pages(compiled, x, k, t, out, 11, n)
        assert_same_at_pages(compiled, x, k, t[:-1], out, 11, n)
    with simd_at_width(8):
        assert words in report_of(compiled, x, k, t, out, 11, n)


@pytest.mark.parametrize(
    "step", ["s = max(x[i], s)", "s = min(x[i], s)", "s = max(s, x[i])", "if x[i] >= s: s = x[i]"]
)
@pytest.mark.parametrize("store", ["", "\nout[i] = s"], ids=["reduction", "scan"])
def test_an_extreme_among_zeros_and_nan(rng, is_forced, step, store):
    compiled = loop("x, out, n", step + store, before="s = x[0]", result="s")
    for pool, n in product([[0.0, -0.0], [*range(30), np.nan], [np.nan, 1]], [*range(1, N), 200]):
        assert_same(compiled, rng.choice(pool, n), np.zeros(n), n)


@pytest.mark.parametrize("step", ["+ 1", "- 1", "+ 25", "- 25"])
def test_a_neighbour_on_a_ring(rng, is_forced, step):
    compiled = loop("t, k, out, n", f"out[i] = t[(k[i] {step}) % len(t)] - t[k[i]]")
    for size in 1, 2, 11, 60:
        t, k = numbers(rng, size), rng.integers(-size, size, N)
        assert not assert_same_at_pages(compiled, t, k, numbers(rng, N), N)
        k[20] = size
        assert assert_same_at_pages(compiled, t, k, numbers(rng, N), N)


@pytest.mark.parametrize("view", ["x", "x[:20]", "x[3:]"])
def test_a_chosen_position_is_checked_as_python_does(rng, is_forced, view):
    compiled = loop("x, at, n", "if x[i] >= y[at]: at = i", before=f"y = {view}", result="at")
    for at, n in product([0, 7, -1, -N, -N - 1, N], [0, 1, N, N + 1]):
        assert_same_at_pages(compiled, numbers(rng, N), at, n)


def test_bytes_are_summed_in_narrow_lanes(rng, each_cpu, always_simd):
    compiled = loop("x, out, n", "out[i] = (int(x[i]) + int(x[i + 1]) + int(x[i + 2])) // 3")
    for n in range(1, N):
        x, out = rng.integers(0, 256, n + 2, np.uint8), np.zeros(n, np.uint8)
        assert not assert_same_at_pages(compiled, x, out, n)
    assert "vector<8xi16>" in compiled.inspect(x, out, n, cpu="x86-64-v3").ir


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_wide_lanes_are_divided_by_constants(rng, always_simd, dtype):
    limits = np.iinfo(dtype)
    for divisor in [3, 7, 1000003, 2**31 - 1, 2**40 + 1, 2**63 - 1, *[-7] * (limits.min < 0)]:
        compiled = loop("x, q, r, n", f"q[i], r[i] = x[i] // {divisor}, x[i] % {divisor}")
        near = [base + step for base in (0, divisor, limits.min, limits.max) for step in (-1, 0, 1)]
        x = rng.integers(limits.min, limits.max, N, dtype)
        near = [value for value in near if limits.min <= value <= limits.max]
        x[: len(near)] = near
        assert_same(compiled, x, x, x, N)


def test_only_fastmath_turns_a_division_into_a_product(rng, is_forced):
    x, exact, fast = rng.random(N), np.zeros(N), np.zeros(N)
    loop("x, d, out, n", "out[i] = x[i] / d")(x, 49.0, exact, N)
    loop("x, d, out, n", "out[i] = x[i] / d", fastmath=True)(x, 49.0, fast, N)
    assert np.array_equal(exact, x / 49) and np.array_equal(fast, x * (1 / 49))
    assert not np.array_equal(exact, fast)


def test_a_store_that_is_overwritten_stays_if_an_error_can_come_between(rng, is_forced):
    compiled = loop("t, k, out, n", "out[i] = 1\nv = t[k[i]]\nout[i] = v")
    k = rng.integers(0, 9, N)
    k[20] = 9
    assert assert_same(compiled, numbers(rng, 9), k, numbers(rng, N), N)


# New arrays

FILLED = {
    "a loop": "out = np.empty(n)\nfor i in range(n): out[i] = x[i]",
    "both branches": "out = np.empty_like(x)\nfor i in lanes(len(out)):\n"
    "    if x[i] > 0: out[i] = 1\n    else: out[i] = x[i]",
    "a sum": "out = np.zeros(n)\nfor i in range(n):\n    out[i] = 1\n"
    "    for j in range(i): out[i] += x[j]",
    "a nest": "out = np.empty((n, 9))\nfor j in range(9):\n    for i in range(n): out[i, j] = j",
    "columns": "out = np.empty((n, 2))\nfor i in range(n): out[i, 1], out[i, 0] = x[i], i",
}
PARTLY_FILLED = {
    "a late start": "out = np.zeros(n)\nfor i in range(1, n): out[i] = x[i]",
    "an early end": "out = np.zeros(n)\nfor i in range(n - 1): out[i] = x[i]",
    "one branch": "out = np.zeros(n)\nfor i in range(n):\n    if x[i] > 0: out[i] = 1",
    "a break": "out = np.zeros(n)\nfor i in range(n):\n    if i > 5: break\n    out[i] = 1",
    "an update": "out = np.zeros(n)\nfor i in range(n): out[i] += x[i]",
    "a read ahead": "out = np.zeros(n)\nfor i in range(n): out[i] = 1 + out[n - 1 - i]",
    "a read before": "out = np.zeros(n)\ns = out.sum()\nfor i in range(n): out[i] = s",
    "a diagonal": "out = np.zeros((n, n))\nfor i in range(n): out[i, i] = 1",
    "a column left": "out = np.zeros((n, 3))\nfor i in range(n): out[i, 0], out[i, 2] = x[i], i",
    "no rounds": "out = np.zeros(n)\nfor k in range(n - 43):\n    for i in range(n): out[i] = 1",
}


@pytest.mark.parametrize("name", [*FILLED, *PARTLY_FILLED])
def test_a_new_array_is_zeroed_unless_it_is_filled_first(rng, name):
    compiled, x = jit("x, n", (FILLED | PARTLY_FILLED)[name] + "\nreturn out"), rough(rng, N)
    assert ("vecir.scratch" in compiled.inspect(x, N).ir) == (name in FILLED)
    assert np.array_equal(compiled(x, N), compiled.py_func(x, N))


def test_a_store_of_its_own_stays_out_of_an_accumulation():
    compiled = kernel(
        """
        def f(x, keys):
            counts, is_small = np.zeros(len(x)), np.empty(len(keys), bool)
            for i in lanes(len(keys), width=8):
                is_small[i] = x[keys[i]] < 3
                counts[keys[i] // 2] += 1
            return counts, is_small
        """
    )
    args = np.arange(9.0), np.arange(50) % 9
    assert_matches(compiled, *args)
    assert "is_small: store of consecutive elements" in compiled.inspect(*args).report
