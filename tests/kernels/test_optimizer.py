"""Plain `range` and `while` loops do exactly what Python does, however they are optimized.

That covers each bit that is stored, the text of an IndexError, and the stores that precede it.
"""

import mmap
from itertools import product

import numpy as np
import pytest
from kernel_tools import assert_exact, fenced, kernel
from plain_loops import N, assert_same, at_page_end, at_page_start, jit, loop, numbers, rough

from vecir import _options

SIMD = "runs in SIMD"


# Bad indices

INDIRECT = {
    "gather": "a[i] = t[k[i]] + b[i]",
    "scatter": "t[k[i]] = a[i] + b[i]",
    "scatter-add": "t[k[i]] += a[i] * b[i]",
    "store, then gather": "a[i] = -1\nb[i] = t[k[i]]",
    "store, then scatter": "a[i] += b[i]\nt[k[i]] = i",
    "masked gather": "if b[i] > 15:\n    a[i] = t[k[i]]",
    "neighbours": "a[i] = t[k[i] + 1] - t[k[i]] + b[i]",
    "two gathers": "a[i] = t[k[i]] + b[k[n - 1 - i]]",
}


@pytest.mark.parametrize("body", INDIRECT.values(), ids=INDIRECT)
def test_a_bad_index_at_each_position(rng, is_forced, body):
    compiled = loop("a, b, t, k, n", body)
    a, b, t, k = numbers(rng, N), numbers(rng, N), numbers(rng, 11), rng.integers(0, 10, N)
    assert not is_forced or SIMD in compiled.inspect(a, b, t, k, N).report
    assert not assert_same(compiled, a, b, t, k, N)
    for position, index in product(range(N), [10, 11, -1, -11, -12, 2**32 + 1, -(2**62)]):
        odd = k.copy()
        odd[position] = index
        assert_same(compiled, a, b, t, odd, N)


def test_the_first_of_several_bad_indices_is_named(rng, is_forced):
    compiled = loop("a, t, k, n", "a[i] = t[k[i]]")
    for position in range(N):
        k = rng.integers(-11, 11, N, np.int32)
        k[position:] = 500 - np.arange(position, N)
        assert assert_same(compiled, numbers(rng, N), numbers(rng, 11), k, N)


@pytest.mark.parametrize(
    "body", ["a[i] = b[i + d] + 1", "a[i + d] += b[i]", "a[i] = b[d - i]", "a[i] = b[2 * i + d]"]
)
def test_a_linear_index_wraps_or_runs_off_an_end(rng, is_forced, body):
    compiled, a, b = loop("a, b, d, n", body), numbers(rng, N), numbers(rng, N)
    assert not is_forced or SIMD in compiled.inspect(a, b, 0, N).report
    for d, n in product(range(-N - 2, N + 2), [0, 19, N, N + 1]):
        assert_same(compiled, a, b, d, n)


@pytest.mark.parametrize(
    "body",
    [
        "a[i] = b[i] + 1",
        "a[i] = b[k[i]] + 1",
        "a[k[i]] += b[i]",
        "a[i] = k[i] + 3 * (i == 29) * n\nb[k[i]] = i",
        "if b[i] > 9:\n    a[i] = k[b[i]]",
    ],
)
def test_arguments_that_overlap(rng, is_forced, body):
    compiled = loop("a, b, k, n", body)
    for shift, shared, bad in product(range(-9, 10), "bk", [None, 3, 21, N - 1]):
        memory, other = rng.integers(0, N - 9, (2, N + 18))
        if bad:
            memory[9 + shift + bad] = N

        def views(memory, other, shift=shift, shared=shared):
            pair = memory[9 + shift :][:N], other[:N]
            return memory[9:][:N], *(pair if shared == "b" else pair[::-1]), N

        assert_same(compiled, memory, other, views=views)


# Values that pass from one iteration to the next


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "body",
    [
        "s += x[i]",
        "s += x[i] * x[k[i]]",
        "if x[i] > 0:\n    s -= x[i]",
        "s += x[i]\nout[i] = s",
        "out[0] += x[i]",
        "out[k[i] % 3] += x[i]",
        "for j in range(k[i]):\n    out[i] += x[j]",
        "for j in range(3):\n    s += x[i - j]",
    ],
)
def test_a_float_sum_keeps_its_order(rng, is_forced, body, dtype):
    compiled = loop("x, k, out, n", body, before="s = x[0]", result="s")
    for n in (1, 8, N, 150):
        x, out = rough(rng, 2, n, dtype=dtype)
        assert_same(compiled, x, rng.integers(0, n, n), out, n)


@pytest.mark.parametrize(
    "body",
    [
        "if x[i] < 0:\n    return i",
        "if x[i] < 0:\n    break\nout[i] = x[i]\ns += x[i]",
        "out[i] = x[i]\ns += 1\nif x[i] < 0:\n    break",
        "if x[i] < 0:\n    s = i\n    break\nif x[i] > 30:\n    continue\nout[i] = x[x[i] % 2]",
    ],
)
def test_an_early_exit_comes_before_the_end_of_a_short_array(rng, is_forced, body):
    compiled = loop("x, out, n", body, before="s = 0", result="s")
    x, out = numbers(rng, 2, N)
    assert not is_forced or SIMD in compiled.inspect(x, out, N).report
    assert assert_same(compiled, x, out, N + 1)
    for position in range(N):
        marked = x.copy()
        marked[position::3] = -1
        assert not assert_same(compiled, marked, out, N)
        assert_same(compiled, marked[: position + 1], out, 1000, place=at_page_end)


@pytest.mark.parametrize("test", ["x[i] < best", "x[i] <= best", "x[i] > best", "not x[i] >= best"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_argmin_with_ties_and_nan(rng, is_forced, test, dtype):
    body = f"if {test}:\n    best, where = x[i], i"
    compiled = loop("x", body, "len(x)", "best, where = x[0], -1", "best, where")
    if is_forced and "not" not in test:
        assert SIMD in compiled.inspect(np.ones(N, dtype)).report
    pools = [[0.0, -0.0], [1, 2, 3], [1, -1, np.nan], [np.nan], [np.inf, -np.inf, 0], range(40)]
    for pool, n in product(pools, [*range(1, N), 300]):
        assert_same(compiled, rng.choice(pool, n).astype(dtype))


SCANS = {
    "sum": ("s += x[i]\nout[i] = s", np.int64),
    "sum that wraps": ("s += x[i] * x[i]\nout[i] = s", np.int8),
    "exclusive sum": ("out[i] = s\ns += x[i]", np.int32),
    "masked sum": ("if x[i] > 0:\n    s += x[i]\nout[i] = s", np.int64),
    "through memory": ("out[i] = out[i - 1] + x[i]", np.int64),
    "maximum": ("s = max(s, x[i])\nout[i] = s", np.int16),
    "float maximum": ("s = max(s, x[i])\nout[i] = s", np.float64),
    "forward fill": ("if x[i] == x[i]:\n    s = x[i]\nout[i] = s", np.float32),
    "previous value": ("out[i] = x[i] ^ s\ns = x[i]", np.int64),
}


@pytest.mark.parametrize(("body", "dtype"), SCANS.values(), ids=SCANS)
def test_scans(rng, is_forced, body, dtype):
    compiled = loop("x, out, n", body, "1, n", "s = x[0]", "s")
    assert not is_forced or SIMD in compiled.inspect(*np.ones((2, N), dtype), N).report
    for n in [*range(1, N), 200]:
        x = (rng.integers(-30, 9, n) + np.arange(n) // 3).astype(dtype)
        if x.dtype.kind == "f":
            x[rng.random(n) < 0.2] = np.nan
        assert_same(compiled, x, numbers(rng, n, dtype=dtype), n)
        assert_same(compiled, x, numbers(rng, n // 2, dtype=dtype), n)


@pytest.mark.parametrize(
    ("test", "step"),
    [
        ("i < stop", "i += 1"),
        ("i <= stop", "i += 3"),
        ("stop > i", "i += 2; j += 1"),
        ("i > stop", "i -= 1"),
        ("i >= stop", "i -= 2; j -= 1"),
        ("i != stop", "i += 1"),
        ("i < stop and x[i] != 7", "i += 1"),
    ],
)
def test_a_counted_while(rng, is_forced, test, step):
    body = f"j = 0\nwhile {test}:\n    out[i] += x[j] + i\n    {step}\nreturn i, j"
    compiled, (x, out) = jit("x, out, i, stop", body), numbers(rng, 2, N)
    if is_forced and test == "i < stop":
        assert SIMD in compiled.inspect(x, out, 0, N).report
    ends = [-(2**63), -N - 1, -N, -5, -1, 0, 1, 8, 17, N - 1, N, N + 1, 2**63 - 1]
    for start, stop in product(ends[1:-1], ends):
        assert_same(compiled, x, out, start, stop)


# Nests


@pytest.mark.parametrize(
    "statement",
    [
        "out[i, j] = u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]",
        "out[i, j] += u[j, i]",
        "out[i, 0] += u[i, i + j]",
        "if j > 0 and i < n - 1: out[i, j] = u[i + 1, j - 1]",
        "out[i, j] = u[(i + 1) % n, (j - 1) % 19]",
    ],
)
def test_a_nest_fails_at_its_edge(rng, is_forced, statement):
    compiled = loop("u, out, low, n, m", f"for j in range(low, m):\n    {statement}", "low, n")
    u, out = numbers(rng, 2, 12, 19)
    raised = {
        assert_same(compiled, u, out, *bounds, place=at_page_end)
        for bounds in product([-13, -1, 0, 1], [1, 7, 11, 12, 13], [0, 1, 12, 13, 18, 19, 20])
    }
    assert raised == {False, True}


def test_a_triangular_nest_fails_in_its_last_rows(rng, is_forced):
    compiled = loop("x, out, d, n", "for j in range(i, 2 * i + d):\n    out[j] += x[j - i]")
    for d, n in product(range(-3, 4), [0, 1, 20, 21, 22, 23, 24]):
        assert_same(compiled, *numbers(rng, 2, N), d, n, place=at_page_end)


def row_loop(statement, length):
    body = f"for c in range({length}):\n    {statement}"
    return loop("a, out, d, n", body, before="s = 0", result="s")


@pytest.mark.parametrize("length", range(1, 10))
def test_short_rows(rng, is_forced, length):
    compiled = row_loop("out[i, c] = a[i + d, c] + 1", "out.shape[1]")
    dtype = [np.uint8, np.float32, np.int64][length % 3]
    for rows, d, place in product([2, 3, 8, 21], [-1, 0, 1], [at_page_end, at_page_start]):
        a, out = numbers(rng, 2, rows, length, dtype=dtype)
        for n in (-1, rows - 1, rows, rows + 1):
            assert_same(compiled, a, out, d, n, place=place)


ROW_VIEWS = {
    "contiguous": lambda a, b: (a.reshape(-1, 3)[:N], b.reshape(-1, 3)[:N]),
    "padded rows": lambda a, b: (a[:N, :3], b[:N, 1:4]),
    "longer rows": lambda a, b: (a[:N], b[:N]),
    "rows too short": lambda a, b: (a.reshape(-1, 2)[:N], b.reshape(-1, 3)[:N]),
    "every second row": lambda a, b: (a.reshape(-1, 3)[::2], b.reshape(-1, 3)[:N]),
    "reversed columns": lambda a, b: (a.reshape(-1, 3)[:N, ::-1], b.reshape(-1, 3)[:N]),
    "Fortran": lambda a, b: (a.reshape(-1, 3)[:N], b.reshape(3, -1).T),
    "in place": lambda a, b: (a.reshape(-1, 3)[:N],) * 2,
    "one element apart": lambda a, b: (a.reshape(-1, 3)[:N], a.ravel()[1:-2].reshape(-1, 3)),
}


@pytest.mark.parametrize(
    "statement",
    [
        "out[i, c] = a[i + d, c] * 3",
        "out[i + 1, c] = out[i, c] + a[i + d, c]",
        "s += a[i + d, c]; out[i, c] = s",
        "if a[i, c] > 20: out[i + d, c] = 0",
    ],
)
def test_rows_that_do_not_follow_each_other(rng, is_forced, statement):
    compiled, values = row_loop(statement, 3), numbers(rng, 2, N, 6)
    for view, d, n in product(ROW_VIEWS.values(), [-1, 0, 1], [N - 1, N]):
        assert_same(compiled, *values, d, n, views=lambda a, b, *rest, v=view: (*v(a, b), *rest))


def test_only_rows_that_follow_each_other_are_collapsed(rng, always_simd):
    compiled, values = row_loop("out[i, c] = a[i + d, c] * 3", 3), numbers(rng, 2, N, 6)
    for name in ("contiguous", "padded rows", "longer rows", "Fortran"):
        report = compiled.inspect(*ROW_VIEWS[name](*values), 0, N).report
        assert ("is collapsed" in report) == (name == "contiguous")


# Elements in registers

IN_REGISTERS = {
    "forwarded": "a[i] = a[i - 1] * 3 + b[i]",
    "forwarded twice": "a[i] = a[i - 1] * 3 - a[i - 2] + b[i]",
    "forwarded past a store": "a[i] = a[i - 1] * 3 + 1\nb[i] = i",
    "forwarded past a scatter": "a[i] = a[i - 1] * 3 + 1\na[b[i] % n] = i",
    "stored in a branch": "if b[i] % 3:\n    a[i] = a[i - 1] * 3",
    "read again": "a[i] = b[i - 1] * b[i] + b[i - 2]",
    "accumulator": "a[5] = a[5] * 3 + b[i]",
    "sum": "a[5] += b[i]",
    "accumulator in a branch": "if b[i] % 3:\n    a[5] = a[5] * 3 + b[i]",
    "accumulator among the elements": "a[5] += a[i] + b[i]",
    "two accumulators": "a[5] += i\nb[3] ^= a[5]",
    "accumulator of an inner loop": "for j in range(i):\n    a[i] += b[j]",
    "invariant": "a[i] = b[4] + i",
}


@pytest.mark.parametrize("body", IN_REGISTERS.values(), ids=IN_REGISTERS)
def test_an_element_in_a_register_sees_each_store(rng, is_forced, body):
    compiled = loop("a, b, n", body, "2, n")
    for shift, n in product([*range(-9, 10), N], [2, 3, N, N + 1]):

        def views(memory, shift=shift, n=n):
            return memory[9:][:N], memory[9 + shift :][:N], n

        assert_same(compiled, numbers(rng, 2 * N + 9), views=views)


@pytest.mark.parametrize("name", ["forwarded", "accumulator"])
def test_the_report_tells_of_a_register(rng, name):
    compiled = loop("a, b, n", IN_REGISTERS[name], "2, n")
    assert "stays in a register" in compiled.inspect(*numbers(rng, 2, N), N).report


def test_an_accumulator_that_is_never_reached_need_not_exist(is_forced):
    compiled = loop("a, b, j, n", "if b[i] > 0:\n    a[j] += b[i]")
    for j, n, last in product([-5, -4, 3, 4, 2**40], [0, N], [0, 1]):
        b = np.append(np.zeros(N - 1, int), last)
        assert_same(compiled, np.arange(4), b, j, n, place=at_page_end)


# Accesses that are joined into wider ones

# The sizes of `a` and `out` are the least that n iterations need.
JOINED = {
    "pair": ("out[i] = a[k[i] + 1] - a[k[i]]", lambda n: (7, n)),
    "three neighbours": ("out[i] = a[k[i]] + a[k[i] + 1] * a[k[i] + 2]", lambda n: (8, n)),
    "masked pair": ("if k[i] < 5: out[i] = a[k[i] + 1] - a[k[i]]", lambda n: (6, n)),
    "picked row": ("out[i] = a[k[i], 0] + a[k[i], 1] * a[k[i], 2]", lambda n: ((6, 3), n)),
    "ends of a row": ("out[i] = a[i, 0] - a[i, 2]", lambda n: ((n, 3), n)),
    "every second": ("out[i] = a[2 * i]", lambda n: (2 * n - 1, n)),
    "two of three": ("out[i] = a[3 * i] + a[3 * i + 1]", lambda n: (3 * n - 1, n)),
    "store with gaps": ("out[2 * i] = a[i]", lambda n: (n, 2 * n - 1)),
    "store of pairs": ("out[i, 0] = a[i, 1]; out[i, 1] = a[i, 0]", lambda n: ((n, 2), (n, 2))),
    "store of a column": ("out[i, 1] += a[i]", lambda n: (n, (n, 3))),
    "masked store of pairs": (
        "if k[i] < 3: out[2 * i] = a[i]; out[2 * i + 1] = 0",
        lambda n: (n, 2 * n),
    ),
}


@pytest.mark.parametrize(("body", "shapes"), JOINED.values(), ids=JOINED)
@pytest.mark.parametrize(
    ("dtype", "gather"), [(np.uint8, "auto"), (np.float32, "hardware"), (np.float64, "scalar")]
)
def test_a_joined_access_stays_inside(rng, always_simd, body, shapes, dtype, gather):
    compiled = loop("a, out, k, n", body, gather=gather)
    for n, place in product([*range(2, 19), 32, N], [at_page_end, at_page_start]):
        a, out = (rng.integers(1, 50, shape).astype(dtype) for shape in shapes(n))
        k = rng.choice([0, 4, 5], n)
        assert not assert_same(compiled, a, out, k, n, place=place)
    assert SIMD in compiled.inspect(a, out, k, n).report


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int64])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_lane_that_is_off_does_not_store_even_what_was_there(is_forced, dtype, step):
    """The elements of the lanes that are off lie in a page that faults."""
    stores = "; ".join(f"out[{step} * i + {c}] = x[i]" for c in range(step))
    compiled = loop("x, out, n", f"if x[i] > 0: {stores}")
    for on in range(1, 20):
        inside = fenced(np.zeros(on * step, dtype))
        out = np.lib.stride_tricks.as_strided(inside, [N * step])
        assert out.nbytes <= mmap.PAGESIZE
        compiled((np.arange(N) < on).astype(dtype), out, N)
        assert inside.all()


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = t[k[i]] * x[i] + t[k[i] + 1]",
        "if x[i] > 0:\n    out[i] = t[k[i]] / x[i]",
        "out[k[i]] += t[k[i]] * x[i]",
        "s += t[k[i]] * x[i]",
    ],
)
def test_each_gather_lowering_gives_the_same_bits(rng, is_forced, body):
    t, x, out = rough(rng, 3, 203, dtype=np.float32)
    k = rng.integers(0, 202, 203, np.int32)
    args, results = (t, x, k), set()
    for gather in _options.GATHER_CHOICES:
        compiled = loop("t, x, k, out", body, "len(x)", "s = x[0]", "s", gather=gather)
        assert_same(compiled, *args, out)
        # With `lanes` the order of a sum is free, but must not depend on the lowering.
        free = loop("t, x, k, out", body, "len(x)", "s = x[0]", "s", "lanes", gather=gather)
        stored = out.copy()
        results.add((float(free(*args, stored)).hex(), stored.tobytes()))
    assert len(results) == 1


# The report


def test_the_report_has_a_line_for_each_loop(rng, is_forced):
    body = """\
        seen = np.zeros(len(x), np.int64)
        for i in range(len(x)):
            seen[k[i]] += 1
        for row in range(len(m)):
            for c in range(3):
                m[row, c] += 1
        for row in range(1, len(m)):
            for j in range(row):
                x[j] = x[j - 1] * 0.5 + seen[j]
        n = k[0]
        while n > 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
        return n"""
    args = np.ones(N), np.arange(N), numbers(rng, N, 3)
    lines = jit("x, k, m", body).inspect(*args).report.splitlines()
    heads = [line for line in map(str.strip, body.splitlines()) if line.endswith(":")]
    assert len(heads) == 6
    for head in heads:
        (at,) = (at for at, line in enumerate(lines) if line.endswith(head))
        assert lines[at + 1].startswith("    ")
    if is_forced:
        assert any(line.startswith("    seen: scatter") for line in lines)


def test_the_report_tells_how_a_gather_is_lowered(always_simd):
    hardware, scalar = (
        loop("t, k, out, n", "out[i] = t[k[i]]", gather=gather)
        .inspect(np.ones(N), np.arange(N), np.ones(N), N, cpu="x86-64-v3")
        .report
        for gather in ("hardware", "scalar")
    )
    assert "the CPU's instruction" in hardware and "the CPU's instruction" not in scalar
    assert "a scalar load for each lane" in scalar and "a scalar load for each lane" not in hardware


def test_a_window_with_rounded_bounds_is_not_peeled():
    compiled = kernel("""
        def f(x, out, scale):
            for i in range(len(out)):
                first, last, total = int(i * scale), int((i + 1) * scale), 0.0
                for j in range(first, last + 1):
                    total += x[j] * (0.5 if j == first else 1.0)
                out[i] = total
    """)
    args = np.arange(400.0), np.zeros(100), 3.3
    assert_exact(compiled, *args)
    # A peeled first iteration would need a driver, which goes back to the fast loop after it.
    assert "vecir.resumes" not in compiled.inspect(*args, cpu="x86-64").ir
