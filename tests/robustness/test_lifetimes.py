"""A kernel's arrays are freed after their last use, and small ones are used again."""

import numpy as np
import pytest
from kernel_tools import any_speed, kernel
from resources import IS_SANITIZED

from vecir import _core

N = 2**17  # a megabyte of float64

ones = kernel("def g(n):\n    t = np.ones(n)\n    return t[1:] if n else np.ones(3)")

BODIES = [
    "i = 0\nwhile np.full(N, i)[k] < 300:\n    i += 1\nreturn i",
    "t = 0.0\nfor i in range(300):\n    t += ones(N)[k]\nreturn t",
    "x = np.zeros(N)\nfor i in range(300):\n"
    "    x = x.copy() if i % 2 else np.full(N, x[k] + 2)\nreturn x[k]",
    "t = 0.0\n" + "x = np.ones(N)\nt += x[k]\n" * 300 + "return t",
    "t = 0.0\nfor i in prange(300):\n    t += np.ones(N)[k]\nreturn t",
]  # fmt: skip


def peak_megabytes():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


@pytest.mark.skipif(IS_SANITIZED, reason="ASan holds freed memory")
@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_arrays_do_not_pile_up(body):
    compiled = kernel("def f(k):\n    " + body.replace("\n", "\n    "), N=N, ones=ones)
    with pytest.raises(IndexError):
        compiled(N)
    with open("/proc/self/clear_refs", "w") as reset:
        reset.write("5")
    before = peak_megabytes()
    assert compiled(5) == 300
    assert peak_megabytes() - before < 50


@pytest.mark.parametrize("loop", ["range", "lanes"])
def test_a_scratch_array_is_not_allocated_for_each_iteration(loop):
    compiled = kernel(f"""
        def f(k, out):
            for i in {loop}(len(out)):
                counts = np.zeros(50 + i % 7, np.int64)
                counts[k[i]] += i
                out[i] = counts.sum()
    """)
    k, out = np.arange(5000) % 50, np.zeros(5000, int)
    with any_speed():
        compiled(k, out)
    _core.exchange_allocations_until_failure(100)
    try:
        compiled(k, out)
    finally:
        assert 90 < _core.exchange_allocations_until_failure(0) < 100
    assert out.tolist() == list(range(5000))
