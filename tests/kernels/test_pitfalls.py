"""Faults that users of other array compilers have met, each on the small input that shows it."""

import subprocess
import sys

import numpy as np
import pytest
from kernel_tools import any_speed, kernel, threads_at_once

import vecir

TAKE = "def f(t, k, out):\n    for i in lanes(len(k)):\n        out[i] = t[k[i]]"


@pytest.mark.parametrize(
    "loop", [*(f"lanes(3, width={2**k}, parallel=True)" for k in range(9)), "lanes(3)", "prange(3)"]
)
def test_duplicate_indices_at_each_width_and_thread_count(loop):
    compiled = kernel(f"def f(h, k):\n    for i in {loop}:\n        h[k[i]] += 1")
    for threads in (1, 2, 3, 4, 16):
        h = np.zeros(3, int)
        with threads_at_once(threads):
            compiled(h, np.array([2, 2, 2]))
        assert h.tolist() == [0, 0, 3]


@pytest.mark.parametrize("gather", ["hardware", "scalar"])
def test_an_unsigned_index_is_widened_before_it_is_scaled(each_cpu, gather):
    take = vecir.jit(kernel(TAKE), gather=gather)
    for table in (np.arange(256.0), np.arange(768.0)[::3]):
        out = np.zeros(41)
        take(table, np.full(41, 200, np.uint8), out)
        assert (out == table[200]).all()


def test_a_negative_index_counts_from_the_end_of_the_view(each_cpu):
    compiled = kernel("""
        def f(a, k, out):
            for i in lanes(len(k)):
                out[i] = 1000 * a[-i] + a[k[i]]
    """)
    k, out = -np.arange(41), np.zeros(41, int)
    compiled(np.arange(300)[100:200], k, out)
    assert out.tolist() == [1001 * value for value in (100, *range(199, 159, -1))]
    assert k.tolist() == list(range(0, -41, -1))


@pytest.mark.parametrize("index", [0, -1])
def test_an_empty_base_without_a_mask(each_cpu, index):
    take = kernel(TAKE)
    take(np.zeros(0), np.full(0, index), np.zeros(0))
    with pytest.raises(IndexError, match=f"index {index} is out of bounds for axis 0 with size 0"):
        take(np.zeros(0), np.full(1, index), np.zeros(1))


@pytest.mark.parametrize("guard", ["d[i] != 0", "True"])
@pytest.mark.parametrize("dtype", [np.int32, np.uint64])
def test_lanes_that_are_off_divide_by_nothing(each_cpu, dtype, guard):
    compiled = kernel(f"""
        def f(n, d, q):
            for i in lanes(len(d), width=4):
                if {guard}:
                    q[i] = n[i] // d[i]
    """)
    for length in range(10):
        d = (np.arange(length) % 3 + (guard == "True")).astype(dtype)
        q = np.full(length, 9, dtype)
        compiled(np.full(length, 6, dtype), d, q)
        assert q.tolist() == [6 // divisor if divisor else 9 for divisor in d]


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.int64])
def test_the_corners_of_division_in_lanes_and_folded(dtype):
    least = np.iinfo(dtype).min
    compiled = kernel(
        """
        def f(x, y, out):
            for i in lanes(len(x)):
                out[0, i], out[1, i] = x[i] // y[i], x[i] % y[i]
                out[2, i], out[3, i] = x[i] // T(-1), x[i] % T(-1)
            return T(1) // T(-2), T(1) % T(-2), T(LEAST) // T(-1), T(LEAST) % T(-1)
        """,
        T=dtype,
        LEAST=least,
    )
    out = np.zeros((4, 42), dtype)
    folded = compiled(np.array([1, least] * 21, dtype), np.array([-2, -1] * 21, dtype), out)
    assert folded == (-1, -1, least, 0)
    assert out.tolist() == [[-1, least] * 21, [-1, 0] * 21, [-1, least] * 21, [0, 0] * 21]


@pytest.mark.parametrize("x", ["x[i]", "math.nan", "1e30"])
def test_a_float_that_is_no_index_keeps_its_check(each_cpu, x):
    """LLVM folds such a cast of a constant to poison, and then a branch on it to nothing."""
    compiled = kernel(f"""
        def f(t, x, out):
            for i in lanes(len(x)):
                out[i] = t[np.int32(np.float64({x}))]
    """)
    for value in (np.nan, 1e30):
        out = np.zeros(41)
        try:
            compiled(np.array([0, 5.0, 5, 5, 0])[1:4], np.full(41, value), out)
        except IndexError:
            continue
        assert (out == 5).all()


@pytest.mark.parametrize("bound", ["%given", "%constant"])
def test_a_mask_bound_of_two_to_the_51(each_cpu, bound):
    compiled = vecir.compile(f"""func.func @f(%given: index) -> vector<16xi1> {{
      %constant = arith.constant {2**51} : index
      %mask = vector.create_mask {bound} : vector<16xi1>
      return %mask : vector<16xi1>
    }}""")
    assert compiled.f(2**51).tolist() == [True] * 16


def test_odd_strides_after_a_contiguous_call():
    compiled = kernel("def f(x, out):\n    for i in lanes(len(x)):\n        out[i] = x[i] + 1")
    records = np.zeros(41, [("flag", "u1"), ("value", "f8")])
    records["flag"], records["value"] = 7, np.arange(41)
    assert records.itemsize == 9
    plain = np.arange(41.0)
    for x in (plain, plain[::-1], np.broadcast_to(2.5, 41), records["value"], plain):
        out = np.zeros(41)
        compiled(x, out)
        assert np.array_equal(out, x + 1)
    compiled(plain, records["value"])
    assert records.tolist() == [(7, value + 1) for value in range(41)]


def test_a_write_to_a_column_changes_its_parent():
    m = np.zeros((41, 3))
    kernel(TAKE)(np.arange(41.0), np.arange(41), m[:, 0])
    assert m.tolist() == [[row, 0, 0] for row in range(41)]
    kernel("def f(m):\n    out = m[:, 0]\n    for i in lanes(len(out)):\n        out[i] = -1")(m)
    assert m.tolist() == [[-1, 0, 0]] * 41


@pytest.mark.parametrize("same", ["src", "idx"])
def test_a_scatter_into_its_own_source_or_indices(rng, each_cpu, same):
    compiled = kernel("""
        def f(out, idx, src):
            for i in lanes(len(idx)):
                out[idx[i]] = src[i]
    """)
    start, results = rng.integers(0, 41, (2, 41)), []
    for function in (compiled, compiled.py_func):
        arrays = dict(zip(["idx", "src"], start.copy(), strict=True))
        with any_speed():
            function(arrays[same], **arrays)
        results.append(arrays[same].tolist())
    assert results[0] == results[1]


def test_one_index_vector_does_not_run_over_the_rows_of_a_view(each_cpu):
    view = "memref<3x3xf32, strided<[4, 1]>>"
    compiled = vecir.compile(f"""func.func @f(%buffer: memref<4x4xf32>) -> vector<8xf32> {{
      %view = memref.subview %buffer[0, 0] [3, 3] [1, 1] : memref<4x4xf32> to {view}
      %0 = arith.constant 0 : index
      %at = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : vector<8xi32>
      %on = arith.constant dense<true> : vector<8xi1>
      %off = arith.constant dense<0.0> : vector<8xf32>
      %r = vector.gather %view[%0, %0] [%at], %on, %off
        : {view}, vector<8xi32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
      return %r : vector<8xf32>
    }}""")
    with pytest.raises(IndexError):
        compiled.f(np.zeros((4, 4), np.float32))


@pytest.mark.parametrize("attribute", ["", "{bufferization.writable = true}"])
def test_each_iteration_reads_the_original_of_a_tensor_that_it_scatters_into(attribute):
    compiled = vecir.compile(f"""!T = tensor<4xi32>  !V = vector<2xi32>  !M = vector<2xi1>
    func.func @f(%t: !T {attribute}, %n: index, %seen: memref<?x2xi32>) -> !T {{
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %at = arith.constant dense<[3, 1]> : !V
      %on = arith.constant dense<true> : !M
      %none = tensor.empty() : !T
      %last = scf.for %i = %0 to %n step %1 iter_args(%unused = %none) -> !T {{
        %old = vector.gather %t[%0] [%at], %on, %at : !T, !V, !M, !V into !V
        vector.store %old, %seen[%i, %0] : memref<?x2xi32>, !V
        %twice = arith.addi %old, %old : !V
        %new = vector.scatter %t[%0] [%at], %on, %twice : !T, !V, !M, !V -> !T
        scf.yield %new : !T
      }}
      return %last : !T
    }}""")
    seen = np.zeros((5, 2), np.int32)
    assert compiled.f(np.array([10, 11, 12, 13], np.int32), 5, seen).tolist() == [10, 22, 12, 26]
    assert seen.tolist() == [[13, 11]] * 5


def test_a_kernel_typed_at_the_prompt_runs_or_says_what_to_do():
    typed = "import vecir\n@vecir.jit\ndef f(x):\n    return x + 1\n\nprint('got', f(1))\n"
    done = subprocess.run([sys.executable, "-i"], input=typed, capture_output=True, text=True)
    advice = "at the plain prompt before Python 3.13; define it in a file"
    # From 3.13 on, the prompt keeps what was typed.
    assert advice in done.stderr or (sys.version_info >= (3, 13) and "got 2" in done.stdout)
