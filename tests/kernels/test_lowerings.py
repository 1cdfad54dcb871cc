"""The rules that make kernels fast: each where it fires, where it must not, and at its edges."""

import re

import numpy as np
import pytest
from kernel_tools import INT_TYPES, assert_exact, fenced, kernel, runnable_cpus

import vecir
from vecir import _options, jit, lanes

N = 75


def assert_alike(compiled, *args):
    """In the arguments' own layout only, which is the one that these rules are about."""
    ours, theirs = ([array.copy() for array in args] for _ in range(2))
    compiled(*ours)
    compiled.py_func(*theirs)
    assert all(np.array_equal(*pair) for pair in zip(ours, theirs, strict=True))


def stage(compiled, name, *args, cpu="x86-64-v3"):
    return [text for done, text in compiled.inspect(*args, cpu=cpu).stages if done == name][-1]


@jit
def descend(feature, threshold, samples, out):
    for i in lanes(len(out)):
        node = 0
        while feature[node] >= 0:
            node = 2 * node + 1 + (samples[i, feature[node]] > threshold[node])
        out[i] = node


def tree_arguments(rng):
    feature = np.where(np.arange(63) < 31, rng.integers(0, 4, 63), -1).astype(np.int32)
    feature[[5, 20]] = -1
    return feature, rng.random(63, "f"), rng.random((N, 4), "f"), np.zeros(N, np.int32)


def test_a_checked_index_is_carried_in_32_bits(each_cpu, rng):
    args = tree_arguments(rng)
    assert_exact(descend, *args)
    loop = re.search(r"scf\.while.*vector<.*", descend.inspect(*args).ir)[0]
    assert "xi32>" in loop and "xi64>" not in loop


def test_the_rows_that_a_chase_picks_from_are_prefetched(rng):
    assert "vecir.prefetch %arg2[" in descend.inspect(*tree_arguments(rng)).ir


@pytest.mark.parametrize(("index", "lines"), [("int(x[i])", 2), ("i", 0)])
def test_only_a_loop_that_gathers_prefetches_its_streams(index, lines):
    compiled = kernel(f"""
        def f(table, x, out):
            for i in lanes(len(x), width=8):
                out[i] = table[{index}] + x[i]
    """)
    assert stage(compiled, "prefetch", *np.zeros((3, N))).count("intr.prefetch") == lines


@pytest.mark.parametrize(
    "element", ["t[k[i]]", "t[k[i] - 1]", "t[2 * k[i + 1] & 1023]", "rows[k[i], 1]"]
)
@pytest.mark.parametrize("loop", ["lanes", "range"])
def test_only_a_large_table_is_prefetched_however_it_is_indexed(loop, element):
    compiled = kernel(f"""
        def f(t, rows, k, out):
            for i in {loop}(len(out)):
                out[i] = {element}
    """)
    for size in (2**10, 2**21):
        table = np.zeros(size)
        report = compiled.inspect(table, table.reshape(-1, 2), np.arange(9), np.zeros(8)).report
        assert ("prefetched" in report) == (size > 2**10)


@pytest.mark.parametrize("cpu", ["haswell", "x86-64-v3"])
def test_only_intel_cpus_blend_their_loads(cpu, rng):
    text = stage(descend, "lower-vecir", *tree_arguments(rng), cpu=cpu)
    assert ("arithmetic.fence" in text) == (cpu == "haswell")


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32, np.float64])
def test_blended_lanes_keep_their_order_and_bits(dtype, monkeypatch, rng):
    if "x86-64-v3" not in runnable_cpus():
        pytest.skip("needs AVX2")
    monkeypatch.setattr(_options, "running_cpu", "haswell")

    @jit
    def take(table, idx, out):
        for i in lanes(len(idx), width=32):
            out[i] = table[idx[i]]

    table = rng.integers(0, 256, 800, np.uint8).view(dtype)
    idx, out = rng.integers(0, len(table), N), np.zeros(N, dtype)
    take(table, idx, out)
    assert out.tobytes() == table[idx].tobytes()


@pytest.mark.parametrize(
    "step",
    [
        "k = k * 1000003 + 1",
        "k = int(a[i]) + k",
        "k = k + int(a[i]) if t[k % 7] else -k",
        "k = int(a[i]) - 1",
        "k = -int(a[i])",
        "k = int(a[i]) // -1",
        "k = int(a[i]) * int(a[i])",
        "k = int(a[i]) << 3",
        "k = int(a[i]) >> 3",
        "k = int(a[i]) // 3 + int(a[i]) % 8",
        "k = min(int(a[i]), 2**40) + max(int(a[i]), 0)",
        "k = int(a[i]) & -2",
        "k = int(np.uint32(a[i]))",
        "k = int(np.uint8(a[i])) * 2**23 + int(np.uint8(a[i]))",
        "k = int(np.uint8(a[i])) * 2**24",
        "k = int(np.int8(a[i])); k = (k + int(t[k])) * 2**30",
        "k = int(np.int8(a[i])); k = k * 2**26 if t[k] else k",
    ],
)
def test_python_ints_keep_all_their_bits(step, each_cpu, rng):
    compiled = kernel(f"""
        def steps(a, t, out):
            for i in lanes(len(a)):
                k = 1
                for _ in range(3):
                    {step}
                out[i] = k
    """)
    a = rng.choice(np.int32([-(2**31), 2**31 - 1, -1, 0, 1, 255, 127, -128, 12345]), N)
    assert_alike(compiled, a, rng.random(128) < 0.5, np.zeros(N, np.int64))


def test_a_lane_counts_up_to_the_greatest_int32(each_cpu):
    @jit
    def count(low, high, out):
        for i in lanes(len(out)):
            for j in range(low[i], high[i]):
                out[i] += j

    high = np.full(N, 2**31 - 1, np.int32)
    assert_exact(count, high - np.arange(N, dtype=np.int32) % 5, high, np.zeros(N, np.int64))


@pytest.mark.parametrize("dtype", INT_TYPES)
def test_division_by_floats_is_exact(dtype, each_cpu, rng):
    @jit
    def divide(x, y, out):
        for i in lanes(len(x)):
            out[0, i], out[1, i] = divmod(x[i], y[i])
            out[2, i] = np.fmod(x[i], y[i])
            out[3, i] = x[i] // 7 + x[i] % 8

    limits = np.iinfo(dtype)
    for low, high in ((limits.min, limits.max), (0, min(limits.max, 2**31 - 1))):
        corners = np.array([low, low + 1, high, high - 1, high // 2, 0, 1, 3], dtype)
        drawn = rng.integers(low, high, 24, dtype) >> rng.integers(0, 8, 24).astype(dtype)
        values = np.concatenate([corners, drawn, np.array([-1 if low else 2], dtype)])
        x, y = (grid.ravel() for grid in np.meshgrid(values, values[values != 0]))
        out = np.zeros((4, len(x)), dtype)
        divide(x, y, out)
        with np.errstate(over="ignore"):
            assert np.array_equal(out, [*np.divmod(x, y), np.fmod(x, y), x // 7 + x % 8])
    assert "arith.divf" in stage(divide, "expand-math", x, y, out)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "odd", [0.5, 2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2.0**62, -(2.0**63)]
)
def test_64_bit_conversions_leave_32_bits_when_a_lane_needs_it(dtype, odd, each_cpu, rng):
    @jit
    def convert(x, whole, back):
        for i in lanes(len(x)):
            whole[i] = int(x[i])
            back[i] = whole[i]

    x = rng.uniform(-1e6, 1e6, N).astype(dtype)
    x[20] = odd
    assert_alike(convert, x, np.zeros(N, np.int64), np.zeros_like(x))


@jit
def delayed(x, delays, out):
    for i in lanes(len(out)):
        for k in range(len(delays)):
            if i - delays[k] < len(x):
                out[i, k] = x[i - delays[k]]


@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize("size", [7, 16, N])
def test_a_sliding_load_wraps_and_stays_inside(always_simd, size, at_end, each_cpu, rng):
    x, delays, out = (
        fenced(rng.random(size), at_end),
        np.array([0, 7, -3, -70, 1]),
        np.zeros((N, 5)),
    )
    expected = out.copy()
    delayed.py_func(x, delays, expected)
    delayed(x, delays, out)
    assert np.array_equal(out, expected)
    assert "x: load of consecutive elements" in delayed.inspect(x, delays, out).report
    with pytest.raises(IndexError, match=f"index {-size - 1} is out"):
        delayed(x, np.array([size + 1]), out)


@pytest.mark.parametrize("last_row", [0, 1])
def test_stores_to_one_element_in_all_branches_need_no_mask(always_simd, last_row, each_cpu, rng):
    compiled = kernel(f"""
        def choose(x, table, out):
            for i in lanes(len(x)):
                if x[i] < 0.3:
                    out[0, i] = table[int(x[i] * 10)]
                elif x[i] < 0.6:
                    out[0, i] = 2
                else:
                    out[{last_row}, i] = -x[i]
    """)
    args = rng.random(N), rng.random(3), np.zeros((2, N))
    assert_exact(compiled, *args)
    chunks = compiled.inspect(*args).ir.partition("vector.create_mask")[0]
    assert ("maskedstore" in chunks) == (last_row == 1)


def test_an_update_keeps_the_order_of_errors(always_simd, each_cpu):
    @jit
    def count(idx, out):
        for i in lanes(len(idx)):
            out[idx[i]] += 1

    @jit
    def share(idx, parts, out):
        for i in lanes(len(idx)):
            out[idx[i]] += 100 // parts[i]

    idx, out = np.arange(N) % 9 - 4, np.zeros(5, np.int64)
    assert_exact(count, idx, out)
    idx[30] = 5
    with pytest.raises(IndexError, match="index 5 is out"):
        count(idx, out)
    with pytest.raises(IndexError):
        share(idx, np.where(idx == 5, 0, 1), out)


def test_the_columns_of_a_row_share_their_offsets(each_cpu, rng):
    @jit
    def norms(points, idx, out):
        for i in lanes(len(idx), width=8):
            if idx[i] != 3:
                out[i] = points[idx[i], 0] + points[idx[i], 1] * points[idx[i], -1]

    args = rng.random((9, 3)), rng.integers(-9, 9, N), np.zeros(N)
    assert_exact(norms, *args)
    chunks = stage(norms, "cse", *args).partition("vector.create_mask")[0]
    assert chunks.count("vector<8xi32> to vector<4xi64>") == 1


@pytest.mark.parametrize(("cpu", "wide"), [("x86-64-v3", True), ("x86-64-v4", False)])
def test_masks_cross_blocks_as_integers_without_mask_registers(cpu, wide, rng):
    text = stage(descend, "widen-masks", *tree_arguments(rng), cpu=cpu)
    assert ("xi1>" not in re.search(r"scf\.while.*vector<.*", text)[0]) == wide
    assert vecir.parse(text)
