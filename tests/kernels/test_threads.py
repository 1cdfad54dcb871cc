"""prange and lanes(parallel=True)."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kernel_tools import any_speed, assert_exact, kernel
from processes import forks_and_starts_threads, run_python

import vecir

pytestmark = pytest.mark.usefixtures("eager_threads")
TOTAL = "def f(x):\n    s = 0\n    for i in prange(len(x)):\n        s += x[i]\n    return s"


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_reductions_and_accumulation(rng, count):
    vecir.set_num_threads(count)
    compiled = kernel("""
        def f(x, rows, cols, grid, peak):
            total, least, last = 0, 99, -1
            for i in prange(len(x)):
                grid[rows[i], cols[i]] += x[i]
                peak[rows[i]] = max(peak[rows[i]], x[i])
                total += x[i]
                least, last = min(least, x[i]), x[i]
            return total, least, last
    """)
    for n in (0, 1, 5, 500):
        rows, cols = rng.integers(-3, 3, (2, n))
        assert_exact(
            compiled, rng.integers(-50, 50, n), rows, cols, np.ones((3, 4), int), np.full(3, -60)
        )


def test_float_sums_repeat_for_each_thread_count(rng):
    compiled, x = kernel(TOTAL), rng.random(9600, np.float32)
    for threads in (2, 1):
        vecir.set_num_threads(threads)
        (total,) = {compiled(x) for _ in range(50)}
        assert total == pytest.approx(x.sum(dtype=float), rel=1e-5)


def test_each_iteration_may_have_arrays_of_its_own(rng):
    compiled = kernel("""
        def f(x, out):
            for r in prange(len(x)):
                counts = np.zeros(4, np.int64)
                for c in lanes(x.shape[1]):
                    counts[x[r, c]] += 1
                out[r] = counts.max()
    """)
    assert_exact(compiled, rng.integers(0, 4, (9, 40)), np.zeros(9, int))


@pytest.mark.parametrize("body", ["a[k[i]] = i", "a[i] = a[i - 1] + 1", "print(i)"])
def test_what_threads_would_race_on_runs_on_one(rng, body):
    compiled = kernel(f"def f(a, k):\n    for i in prange(len(k)):\n        {body}")
    with pytest.warns(vecir.PerformanceWarning, match="on one thread"):
        assert_exact(compiled, np.zeros(40, int), rng.integers(0, 5, 40))


@pytest.mark.parametrize("index", ["i", "k[i]"])
def test_an_error_reaches_the_caller(index):
    compiled = kernel(
        f"""
        def f(x, k):
            s = 0
            for i in prange(len(k)):
                s += x[{index}]
            return s
        """
    )
    with pytest.raises(IndexError, match="index 1000 is out of bounds"):
        compiled(np.ones(1000, int), np.arange(1001))
    assert compiled(np.ones(1000, int), np.arange(1000)) == 1000


def test_calls_from_several_python_threads():
    compiled = kernel(TOTAL)
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda n: compiled(np.arange(n)), range(5000, 5400)))
    assert totals == [n * (n - 1) // 2 for n in range(5000, 5400)]


SCRIPT = """
import os
import numpy as np, vecir

@vecir.jit
def total(x):
    s = 0
    for i in vecir.prange(len(x)):
        s += x[i]
    return s

def threads_started(n):
    before = len(os.listdir("/proc/self/task"))
    assert total(np.arange(n)) == n * (n - 1) // 2
    return len(os.listdir("/proc/self/task")) - before

print(vecir.get_num_threads(), threads_started(100), threads_started(10**6), flush=True)
if os.fork() == 0:
    print(threads_started(10**6), flush=True)
    os._exit(0)
print(os.wait()[1], threads_started(10**6))
"""


@forks_and_starts_threads
def test_the_pool_starts_for_large_loops_only_and_again_after_fork(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert run_python(tmp_path / "script.py", VECIR_NUM_THREADS="3") == "3 0 2\n2\n0 0\n"


@pytest.mark.parametrize("count", [0, -1, 10**6])
def test_a_bad_thread_count_is_refused(count):
    with pytest.raises(ValueError, match="from 1 to"):
        vecir.set_num_threads(count)


@pytest.mark.parametrize("n", [0, 5])
def test_an_inner_loop_that_only_leaves_its_last_value(n):
    compiled = kernel(
        """
        def f(n):
            last = np.int64(1)
            for _ in prange(3):
                for i in lanes(n):
                    last = np.int64(i)
            return last
        """
    )
    with any_speed():
        assert compiled(n) == compiled.py_func(n)
