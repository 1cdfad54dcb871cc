"""Iterations that share elements or values: what runs in SIMD, and that all match Python."""

import numpy as np
import pytest
from kernel_tools import any_speed, assert_exact, define, fenced, kernel

import vecir
from vecir.testing import assert_matches

N = 70


def loop(body, header="lanes(n)"):
    lines = "".join(f"\n        {line}" for line in body.split("\n"))
    return kernel(
        "def f(a, b, k, n):\n    s, m, c = np.int64(0), np.int64(0), 0\n    for i in "
        f"{header}:{lines}\n    return s, m, c"
    )


def arguments(rng):
    return rng.integers(-50, 50, 3 * N), rng.integers(-50, 50, 3 * N), rng.integers(-5, 5, N), N


IN_SIMD = {
    "a[i] += b[i]": "a: store of consecutive",
    "a[2 * i] = b[i]\na[2 * i + 1] = a[2 * i] + 1": "a: store of whole vectors",
    "a[-i] = a[-i] + b[i - 1]": "b: load of consecutive",
    "for j in range(3):\n    a[3 * i + j] += j * a[3 * i + j]": "a: store of whole vectors",
    "for j in range(3):\n    a[i] += b[i + j]": "b: load of consecutive",
    "a[k[i]] = b[i]": "a: scatter, since each lane",
    "a[k[i]] = b[i]\na[k[i] + 1] = i": "runs lane by lane",
    "a[0] = b[i]": "a: the element stays in a register",
    "a[k[i]] += b[i]\na[k[i] + 1] -= 1": "a: scatter that accumulates",
    "a[k[i]] = max(a[k[i]], b[i])": "a: scatter that accumulates",
    "a[k[i]] = a[k[i]] // 2 + b[i]": "a: scatter that accumulates",
    "if b[i] > 0:\n    a[3] += b[i]": "reduction",
    "s += b[i] * b[1]\nm = max(m, b[i])": "b: one scalar load, before the loop",
    "if b[i] > m:\n    m = b[i]": "reduction",
    "for j in range(k[i]):\n    s -= b[j]": "each lane has its own bounds",
    "m = b[i]": "runs in SIMD",
    "if b[i] > 0:\n    a[c] = b[i]\n    c += 1": "a: compress",
    "if b[i] > 0:\n    c += 1\n    a[c] = b[i]": "a: compress",
    "if b[i] > 0:\n    a[i] = c\n    c += 2": "a: masked store",
    "if k[i] != 0:\n    a[i] = b[i] // k[i]": "the branch becomes a mask",
    "for j in range(n):\n    if b[i + j] > 20:\n        break\na[i] = j": "a: store of consecutive",
    "for j in range(2):\n    t = b[i + j]\na[i] = t": "a: store of consecutive",
    "if b[i] > 0:\n    a[c] = b[i]\n    a[c + 1] = i\n    c += 2": "runs lane by lane",
    "if b[i] > 0:\n    a[c : c + 2] = b[i : i + 2]\n    c += 2": "runs lane by lane",
    "v = b[i:] if k[i] > 0 else b[::-2]\na[i] = v[1] + len(v)": "b: gather",
    "a[i] = a[i + 1]": "a: load of consecutive",
    "a[i] = a[i + k[0]]": "a: load of consecutive",
    "a[i] = a[i - 1] + b[i]": "scan",
    "s += b[i]\na[i] = s": "scan",
    "a[i] = m\nm = max(m, b[i])": "scan",
    "if k[i] > 0:\n    m = b[i]\na[i] = m": "scan",
    "a[i] = b[i] - m\nm = b[i]": "from the lane before",
    "if b[i] > m:\n    m, c = b[i], i": "its own choice",
    "if k[i] > 0 and b[i] >= m:\n    m, c = b[i], i": "its own choice",
    "if k[i] > 0:\n    m = b[k[i]]": "its own choice",
    "a[i] = b[n - i]": "b: load of consecutive elements, backwards",
    "a[i] = b[k[i] + 9] - b[k[i] + 8]": "b: gather of 2 neighbours",
    "if b[i] > 45:\n    break\na[i] = 1": "a chunk in which the loop ends",
    "for j in range(k[i] + 6 * (i == 0)):\n    t = j\na[i] = t": "scan",
    "for j in lanes(2):\n    a[i] += j": "runs as a range",
}

IN_ORDER = {
    "a[i + 1] = a[i] * 3 + b[i]": "value from line 4",
    "a[i + 2] = a[i]": "line 4 writes to a",
    "a[2 * i + 6] = a[2 * i]": "line 4 writes to a",
    "if b[i] > a[k[i]]:\n    a[k[i]] = b[i]": "line 5 writes to a",
    "a[k[i]] += 1\na[k[i] + 1] *= 2": "line 4 writes to a",
    "a[k[i]] += 1\nb[i] = a[k[i]]": "line 4 writes to a",
    "a[i] = s\ns += b[s % 7]": "value from line 5",
    "s = s * 2 + b[i]": "value from line 4",
    "s = b[i] - s": "value from line 4",
    "if b[i] > m:\n    m = b[i]\n    c += 1": "needs a value",
    "a[c] = b[i]\nif b[i] > 0:\n    c += 1": "needs a value",
    "for j in range(2 * i, 2 * i + 3):\n    a[j] = a[j] * 3 + i\n    a[j] ^= 5": "writes to a",
    "a[i + 1 : i + 4] = a[i : i + 3]": "line 4",
    "a[i] = 1\nif a[k[i]] > 45:\n    break": "must follow a store",
}


@pytest.mark.parametrize(("body", "remark"), IN_SIMD.items())
def test_runs_in_simd(rng, always_simd, body, remark):
    compiled = loop(body)
    assert remark in compiled.inspect(*arguments(rng), cpu="x86-64-v3").report
    assert_exact(compiled, *arguments(rng))


@pytest.mark.parametrize(
    "body", ["if b[i] > 0:\n    a[c] = b[i]\n    c += 1", "if b[i] > 0:\n    a[k[i]] = b[i]"]
)
def test_each_cpu_packs_and_scatters(rng, always_simd, each_cpu, body):
    for dtype in (np.int8, np.int32, np.float64):
        a, b, k, n = arguments(rng)
        assert_exact(loop(body), a.astype(dtype), b.astype(dtype), k, n)


@pytest.mark.parametrize(("body", "reason"), IN_ORDER.items())
def test_runs_in_order_with_a_warning(rng, body, reason):
    compiled = loop(body)
    with pytest.warns(vecir.PerformanceWarning, match=reason) as caught:
        assert_exact(compiled, *arguments(rng))
    assert (caught[0].filename, caught[0].lineno) == (compiled.py_func.__code__.co_filename, 3)


def test_an_index_that_starts_in_range_only_from_the_loops_start(rng):
    body = "a[2 * i - 1] = a[2 * i] + b[i]\na[2 * i] = i"
    assert_exact(loop(body, "lanes(1, n)"), *arguments(rng))
    with any_speed():
        assert_exact(loop(body), *arguments(rng))


@pytest.mark.parametrize("header", ["lanes(n)", "prange(n)"])
@pytest.mark.parametrize("trips", [0, 5])
@pytest.mark.parametrize("opening", ["pass", "j = -7"])
def test_an_inner_loops_variable_after_it(rng, eager_threads, header, trips, opening):
    compiled = kernel(f"""
        def f(a, b, n, trips):
            {opening}
            for i in {header}:
                for j in range(trips):
                    if b[i + j] > 0:
                        break
                a[i] = j
            return j
    """)
    a, b, _, n = arguments(rng)
    assert_exact(compiled, a, b, n, trips)


@pytest.mark.parametrize("header", ["lanes", "prange"])
@pytest.mark.parametrize("end", ["i * step + size", "min(len(a), size + i * step)"])
def test_each_iteration_has_its_own_block(rng, eager_threads, header, end):
    compiled = kernel(f"""
        def f(a, first, step, size):
            for i in {header}(first, 9):
                for j in range(i * step, {end}):
                    a[j] = a[j] * 3 + i
                    a[j] ^= j
    """)
    a = rng.integers(0, 9, 43)
    for case in [(0, 5, 5), (0, 4, 3), (0, 2, 5), (0, 0, 2), (-8, 4, 4), (-8, -4, 4)]:
        assert_exact(compiled, a, *case)


def test_rows_are_copied_in_lanes_even_if_they_overlap(rng):
    compiled = kernel("def f(a, b):\n    for i in lanes(len(a)):\n        a[i] = b[i]")
    rows = rng.random((N, 4))
    for pair in [(rows, rows + 1), (rows, rows), (rows[:, 1:], rows[:, :3]), (rows[1:], rows)]:
        assert_exact(compiled, *pair)


@pytest.mark.parametrize("header", ["lanes(n)", "prange(n)"])
def test_extremes_of_python_ints_accumulate_in_narrow_types(rng, eager_threads, header):
    compiled = loop("a[k[i]] = max(a[k[i]], 300 * i - 20_000)\nb[0] = min(b[0], 200 - i)", header)
    a, b, k, n = arguments(rng)
    assert_exact(compiled, a.astype(np.int16), b.astype(np.int8), k, n)
    assert_exact(compiled, a.astype(np.int8), b.astype(np.int8), k, n)


def test_only_the_dependent_statements_run_in_order(rng):
    compiled = kernel("""
        def f(x, k, best):
            for i in lanes(len(x)):
                v = np.exp(x[i]) * np.sin(x[i])
                if v > best[k[i]]:
                    best[k[i]] = v
    """)
    args = rng.random(N), rng.integers(0, 5, N), np.zeros(5)
    assert "lane by lane" in compiled.inspect(*args).report
    assert_matches(compiled, *args)


@pytest.mark.parametrize("width", [1, 3, 4, 16, 100, None])
def test_duplicate_indices_lose_no_update(eager_threads, width):
    compiled = kernel(
        "def f(h, k):\n    for i in lanes(len(k), width=W, parallel=True):\n        h[k[i]] += 1",
        W=width,
    )
    for n in (3, 1000):
        h = np.zeros(4, np.int32)
        compiled(h, np.full(n, 2))
        assert h.tolist() == [0, 0, n, 0]


@pytest.mark.parametrize(
    "body",
    ["a[i] = b[i] + 1", "a[k[i]] = b[i]", "a[i] = b[k[i]]", "a[b[i] % 9] += 1", "a[b[i] % 9] = i"],
)
def test_overlapping_arrays(rng, body):
    a, _, k, n = arguments(rng)
    compiled, table = loop(body), a.reshape(-1, 2)
    for x, y in [
        (a, a),
        (a[1:], a),
        (a, a[1:]),
        (a, a[::-1]),
        (table[:, 0], table[:, 1]),
        (table[1:, 0], table[:, 0]),
    ]:
        assert_exact(compiled, x, y, k, n)


def test_an_index_array_that_is_overwritten_is_checked_afresh():
    idx = np.array([1, 0, 0] + [0] * 30)
    with pytest.raises(IndexError, match="index 99 "):
        loop("a[k[i]] = b[i]")(idx, np.full(33, 99), idx, 33)


def test_a_written_array_that_overlaps_itself(rng):
    _, b, k, n = arguments(rng)
    assert_exact(
        loop("a[i] += b[i]"), np.lib.stride_tricks.as_strided(np.zeros(1, int), (N,), (0,)), b, k, n
    )


@pytest.mark.parametrize(
    "header",
    ["lanes(-n, n)", "lanes(-n, 0)", "lanes(n, -n, -3)", "lanes(0, n, k[0] | 1)", "lanes(5, 2)"],
)
def test_an_index_that_changes_sign(rng, header):
    a, b, k, n = arguments(rng)
    assert_exact(loop("a[i] = a[i] * 2 + b[i]", header), a[: N + 9], b, k, n)


def test_a_counter_that_runs_out_of_room(rng):
    _, b, k, n = arguments(rng)
    compiled, kept = loop("if b[i] > 0:\n    a[c] = b[i]\n    c += 1"), int((b[:N] > 0).sum())
    room = np.zeros(N, int)
    assert compiled(room[:kept], b, k, n)[2] == kept
    with pytest.raises(IndexError):
        compiled(room[kept : 2 * kept - 1], b, k, n)
    assert not room[2 * kept - 1 :].any()


@pytest.mark.parametrize(
    "step",
    ["max(m, x[i])", "max(x[i], m)", "min(m, x[i])", "np.maximum(m, x[i])", "np.fmin(m, x[i])"],
)
@pytest.mark.parametrize("header", ["lanes", "prange"])
def test_extremes_treat_nan_as_python_does(rng, eager_threads, header, step):
    compiled = kernel(
        f"def f(x, m):\n    for i in {header}(len(x)):\n        m = {step}\n    return m"
    )
    x = -rng.random(N) - 1
    with any_speed():
        for start in (-np.inf, np.nan):
            assert_exact(compiled, x, start)
            assert_exact(compiled, np.where(np.arange(N) % 23 == 20, np.nan, x), start)


def test_a_masked_maximum_ignores_the_lanes_that_are_off():
    compiled = kernel("""
        def f(x):
            m = -100
            for i in lanes(len(x)):
                if i < 3:
                    m = max(m, x[i])
            return m
    """)
    assert compiled(np.array([-3, -2, -5, 9])) == -2


def test_assume_independent_is_believed_and_stays_safe(rng):
    compiled = loop("a[k[i]] = a[k[i]] + a[k[i] + 1]", "lanes(n, assume_independent=True)")
    a, b, _, n = arguments(rng)
    assert_exact(compiled, a, b, 2 * rng.permutation(N), n)
    with pytest.raises(IndexError):
        compiled(a, b, np.full(N, len(a) - 1), n)


def test_plain_python_gets_ranges():
    assert vecir.lanes(2, 9, 3, width=4, parallel=True) == range(2, 9, 3)
    assert define("def f():\n    return prange(5, assume_independent=True)")() == range(5)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int64])
def test_a_long_compress_fills_exactly_its_part(rng, each_cpu, dtype):
    compiled = loop("if b[i] > 2:\n    a[c] = b[i]\n    c += 1")
    b = rng.integers(0, 9, 3001).astype(dtype)
    kept = b[b > 2]
    room = np.full(len(b), 77, dtype)
    assert compiled(room[: len(kept)], b, b, len(b))[2] == len(kept)
    assert room.tolist() == [*kept, *[77] * (len(b) - len(kept))]
    with pytest.raises(IndexError, match="index 700 is out of bounds for axis 0 with size 700"):
        compiled(fenced(room[:700]), b, b, len(b))


def test_a_while_reuses_the_load_of_its_test(rng, always_simd):
    compiled = loop("j = i\nwhile b[j] > 0:\n    j += b[j]\na[i] = j")
    a, _, k, n = arguments(rng)
    b = np.concatenate([rng.integers(0, 3, 2 * N), [0, 0]])
    assert compiled.inspect(a, b, k, n).ir.count("vector.gather") == 1
    assert_exact(compiled, a, b, k, n)


def test_an_update_whose_index_was_checked_before_the_loop():
    compiled = kernel("""
        def f(p, k):
            before = p[1, 0]
            for i in lanes(len(k)):
                p[k[i], 0] += i
            return before
    """)
    assert_exact(compiled, np.ones((3, 4), int), np.arange(N) % 3)
