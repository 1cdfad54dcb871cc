"""The four basic gather and scatter kernels, against NumPy."""

import platform
import re
import tracemalloc

import numpy as np
import pytest
from kernel_tools import INT_TYPES, fenced
from processes import run_python

import vecir
from benchmarks import workloads

LENGTHS = [*range(71), 2**20]
TABLE = 100
VIEWS = {
    "plain": lambda a: a,
    "strided": lambda a: np.repeat(a, 3)[::3],
    "reversed": lambda a: a[::-1].copy()[::-1],
}


def indices(rng, n, dtype):
    return rng.integers(-TABLE if np.dtype(dtype).kind == "i" else 0, TABLE, n).astype(dtype)


def take(rng, n, real, index):
    table, idx = rng.random(TABLE).astype(real), indices(rng, n, index)
    return (table, idx, np.zeros(n, real)), table[idx]


def lut_lerp(rng, n, real, index):
    table, x, scale = (
        rng.random(TABLE).astype(real),
        rng.uniform(-1, 1, n).astype(real),
        real(TABLE - 2),
    )
    k = (x * scale).astype(np.int32)
    t = x * scale - k.astype(np.float32)
    return (table, x, scale, np.zeros(n, real)), table[k] * (1 - t) + table[k + 1] * t


def scatter_add(rng, n, real, index):
    idx, weights, expected = (
        indices(rng, n, index),
        rng.random(n).astype(real),
        np.zeros(TABLE, real),
    )
    np.add.at(expected, idx, weights)
    return (idx, weights, np.zeros(TABLE, real)), expected


def masked_update(rng, n, real, index):
    table, idx, x = (
        rng.random(TABLE).astype(real),
        indices(rng, n, index),
        rng.uniform(-1, 1, n).astype(real),
    )
    return (table, idx, x, np.full(n, 7, real)), np.where(x > 0, table[idx] * x, 7)


CASES = [take, lut_lerp, scatter_add, masked_update]


def jit(case, **options):
    return vecir.jit(getattr(workloads, case.__name__), **options)


def check(compiled, case, rng, n, real, index, view):
    args, expected = case(rng, n, real, index)
    args = [view(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
    compiled(*args)
    assert np.array_equal(args[-1], expected), n


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("case", "index"),
    [(case, index) for case in CASES for index in (INT_TYPES if case is not lut_lerp else [None])],
)
def test_every_length_type_and_view(rng, case, index, real):
    compiled = jit(case)
    for view in VIEWS.values():
        for n in LENGTHS:
            check(compiled, case, rng, n, real, index, view)


@pytest.mark.parametrize(
    "options", [{"gather": "hardware"}, {"gather": "scalar"}, {"boundscheck": False}], ids=str
)
@pytest.mark.parametrize("case", CASES)
def test_each_lowering_stays_inside_its_arrays(rng, each_cpu, case, options):
    compiled = jit(case, **options)
    for real, index in [(np.float32, np.int32), (np.float64, np.int64)]:
        for n in range(40):
            check(compiled, case, rng, n, real, index, fenced)
            check(compiled, case, rng, n, real, index, lambda a: fenced(a, at_end=False))


@pytest.mark.parametrize("bad", [TABLE, -TABLE - 1, 2**31 - 1, -(2**31), 2**32, -(2**63)])
@pytest.mark.parametrize("case", [take, scatter_add, masked_update])
def test_a_bad_index_raises_and_the_next_call_works(rng, case, bad):
    compiled = jit(case)
    index = np.int32 if abs(bad) <= 2**31 else np.int64
    function = compiled.py_func
    line = function.__code__.co_firstlineno + (3 if case is masked_update else 2)
    message = (
        f"index {bad} is out of bounds for axis 0 with size {TABLE} ({workloads.__file__}:{line})"
    )
    for at in (0, 17, 69):
        args, _ = case(rng, 70, np.float32, index)
        args = [fenced(np.abs(arg) if arg.dtype != index else arg) for arg in args]
        next(arg for arg in args if arg.dtype == index)[at] = bad
        with pytest.raises(IndexError, match=re.escape(message)):
            compiled(*args)
        check(compiled, case, rng, 70, np.float32, index, fenced)


NAN_IS_NO_INDEX = pytest.mark.skipif(
    platform.machine() == "aarch64", reason="a NaN becomes 0 there"
)


@pytest.mark.parametrize("x", [1.0, -1.03, pytest.param(np.nan, marks=NAN_IS_NO_INDEX), 1e30])
def test_the_second_of_a_pair_is_checked_too(each_cpu, x):
    table, out = fenced(np.ones(TABLE, np.float32)), np.zeros(40, np.float32)
    with pytest.raises(IndexError):
        jit(lut_lerp)(table, np.full(40, x, np.float32), np.float32(TABLE - 1), out)


def test_a_short_output_is_not_overrun(rng):
    (table, idx, _), expected = take(rng, 70, np.float32, np.int32)
    room = np.zeros(70, np.float32)
    with pytest.raises(IndexError, match="index 50 is out of bounds for axis 0 with size 50"):
        jit(take)(table, idx, room[:50])
    assert np.array_equal(room, np.where(np.arange(70) < 50, expected, 0))


def test_a_lane_that_is_off_neither_stores_nor_raises(rng, each_cpu):
    (table, idx, x, out), expected = masked_update(rng, 70, np.float32, np.int32)
    idx[x <= 0] = 10**9
    jit(masked_update)(table, idx, x, out)
    assert np.array_equal(out, expected)


@pytest.mark.parametrize(
    ("cpu", "register"),
    [
        ("x86-64", "%xmm"),
        ("znver3", "%ymm"),
        ("icelake-server", "%[yz]mm"),
        ("neoverse-n1", r"\.4s"),
    ],
)
@pytest.mark.parametrize("case", CASES)
def test_the_assembly_has_vector_instructions(rng, always_simd, case, cpu, register):
    args, _ = case(rng, 8, np.float32, np.int32)
    assembly = jit(case).inspect(*args, cpu=cpu).asm
    assert re.search(rf"\t(v?pcmp|v?pmax|cm)\w+\t.*{register}", assembly)


@pytest.mark.parametrize(
    ("cpu", "gather", "native"),
    [
        ("znver3", "auto", False),
        ("znver3", "hardware", True),
        ("sapphirerapids", "auto", True),
        ("sapphirerapids", "scalar", False),
    ],
)
def test_the_cpu_and_the_option_choose_the_gather(rng, cpu, gather, native):
    args, _ = take(rng, 8, np.float32, np.int32)
    assert ("vgather" in jit(take, gather=gather).inspect(*args, cpu=cpu).asm) == native


@pytest.mark.parametrize("case", CASES)
def test_a_call_allocates_nothing_that_grows(rng, case):
    compiled = jit(case)
    args, _ = case(rng, 2**20, np.float32, np.int32)
    compiled(*args)
    tracemalloc.start()
    compiled(*args)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Far below a byte for each element, with room for what other threads allocate meanwhile.
    assert peak < 200_000
    assert "vecir.allocate" not in compiled.inspect(*args).llvm


@pytest.mark.parametrize("case", CASES)
def test_every_stage_parses_and_the_vector_ir_compiles(rng, case):
    args, expected = case(rng, 70, np.float32, np.int32)
    seen = jit(case).inspect(*args)
    for _, text in seen.stages:
        assert str(vecir.parse(text)) == text
    vecir.compile(seen.ir)[case.__name__](*args)
    assert np.array_equal(args[-1], expected)


def test_the_demo_checks_itself():
    output = run_python("-m", "vecir", "demo")
    assert "results match NumPy's" in output
    assert "masked gather" in output


@pytest.mark.parametrize("name", [name for name in workloads.WORKLOADS if name != "take_dram"])
def test_workloads_match_numpy(rng, name):
    function, args, reference = workloads.WORKLOADS[name](rng)
    compiled, expected = vecir.jit(function), reference()
    compiled(*args)
    np.testing.assert_allclose(args[-1][: len(expected)], expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_looking_ahead_in_a_large_table_stays_inside_the_indices(rng, index):
    table = np.arange(2**22 + 64, dtype=np.float32)
    idx, out = fenced(rng.integers(-(2**16), 2**16, 300).astype(index)), np.zeros(300, np.float32)
    jit(take)(table, idx, out)
    assert np.array_equal(out, table[idx])

    bag = vecir.jit(workloads.embedding_bag)
    args = table.reshape(-1, 64), idx.reshape(-1, 5), np.zeros((60, 64), np.float32)
    bag(*args)
    np.testing.assert_allclose(args[2], args[0][args[1]].sum(1), rtol=1e-6)
    assert "llvm.prefetch" in bag.inspect(*args).llvm
    assert "llvm.prefetch" in jit(take).inspect(table, idx, out).llvm
