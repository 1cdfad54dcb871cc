"""Running out of memory raises MemoryError, leaks nothing, and leaves the library usable."""

import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from kernel_tools import kernel
from processes import run_python
from resources import IS_SANITIZED, heap_bytes

import vecir
from vecir import _core
from vecir.dialects import arith, vector

TEXT = """func.func @put(%base: tensor<?xf32>, %at: vector<2xi32>, %x: vector<2xf32>)
    -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %all = vector.constant_mask [2] : vector<2xi1>
  %0 = vector.scatter %base[%c0] [%at], %all, %x
    : tensor<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}"""
COUNT = """
    def f(x):
        out = np.zeros(len(x), np.int64)
        for r in prange(len(x)):
            counts = np.zeros(SIZE, np.int64)
            counts[x[r]] += r
            out[r] = counts.max()
        return out, x.copy()
"""


def put(module):
    return vecir.compile(module).put(np.zeros(3, "f4"), [2, 0], [1, 2]).tolist()


def build():
    @vecir.build("tensor<?xf32>", "vector<2xi32>", "vector<2xf32>")
    def put(base, at, x):
        return vector.scatter(base, [0], at, at >= 0, x)

    return put


def compile_kernel():
    return kernel("def f(x):\n    for i in lanes(len(x)):\n        x[i] += i\n    return x")


def make_call():
    compiled, x = kernel(COUNT, SIZE=4), np.array([3, 1, 2])
    return lambda: compiled(x)[0].tolist()


def make_list_call():
    compiled = kernel("""
        def f(rows):
            made = [[row + k for k in range(5)] for row in rows for _ in range(3)]
            made[0].pop()
            return [len(part) for part in made], made[1][:2]
    """)
    return lambda: repr(compiled([np.ones(2), np.ones(3)]))


def make_passes():
    module = vecir.parse(TEXT)
    return lambda: str(module.run_passes("canonicalize,one-shot-bufferize"))


def make_kernel_compile():
    function = compile_kernel().py_func
    return lambda: vecir.jit(function)(np.ones(3)).tolist()


@vecir.pattern("arith.constant")
def widen_constants(op):
    if op.result_types == ("index",):
        return arith.index_cast(op.results[0].constant, "index")


# Each gives an action, which gives the same each time. The number is the most allocations that are
# failed: all, or else the first and the last ones and a sample between, to keep the test short.
ACTIONS = {
    "parse": (lambda: lambda: str(vecir.parse(TEXT)), 10**6),
    "walk": (lambda: lambda: list(vecir.parse(TEXT).walk()), 10**6),
    "passes": (make_passes, 10**6),
    "patterns": (lambda: lambda: str(vecir.parse(TEXT).run_passes(widen_constants)), 10**6),
    "builder": (lambda: lambda: str(build()), 10**6),
    "call": (make_call, 10**6),
    "lists": (make_list_call, 10**6),
    "compile": (lambda: lambda: put(TEXT), 400),
    "inspect": (lambda: lambda: vecir.parse(TEXT).inspect().asm, 30),
    "kernel": (make_kernel_compile, 100),
}


@contextmanager
def failing(number):
    _core.exchange_allocations_until_failure(number)
    try:
        yield
    finally:
        _core.exchange_allocations_until_failure(0)


def count_allocations(action):
    with failing(2**62):
        action()
        return 2**62 - _core.exchange_allocations_until_failure(0)


def spread(count, most):
    if count <= most:
        return range(1, count + 1)
    ends = most // 4
    between = np.linspace(ends + 1, count - ends, most - 2 * ends, dtype=int).tolist()
    return [*range(1, ends + 1), *between, *range(count - ends + 1, count + 1)]


def fail_each(action, numbers):
    """A run may need a few allocations less than the last: it reuses a freed buffer only if that
    happens to be aligned. So it may succeed, but only if it never came to the failure."""
    raised = 0
    for number in numbers:
        try:
            with failing(number):
                action()
                assert _core.exchange_allocations_until_failure(0) > 0
        except MemoryError:
            raised += 1
    assert raised > 0.9 * len(numbers)


@pytest.mark.usefixtures("eager_threads")
@pytest.mark.parametrize("name", ACTIONS)
def test_each_allocation_may_fail(name):
    make, most = ACTIONS[name]
    action = make()
    expected = action()
    count = count_allocations(action)
    numbers = spread(count, count if os.environ.get("VECIR_FAIL_EVERY_ALLOCATION") else most)
    assert count > 0
    before = heap_bytes()
    fail_each(action, numbers)
    assert action() == expected
    # The smallest thing to lose is a context, of 4 KB. Python's and malloc's caches vary a little.
    assert heap_bytes() - before < 100_000


@pytest.mark.parametrize("size", [10**5, 10**6])
def test_a_loop_needs_no_memory_of_its_own(size):
    compiled = kernel("""
        def f(table, idx, sums, kept):
            n = 0
            for i in lanes(len(idx)):
                sums[idx[i]] += table[idx[i]]
                if table[idx[i]] > 0:
                    kept[n] = idx[i]
                    n += 1
    """)
    args = np.arange(9.0), np.arange(size) % 9, np.zeros(9), np.zeros(size, int)
    compiled(*args)
    assert count_allocations(lambda: compiled(*args)) == 0


def test_a_builder_goes_on_after_a_failure():
    for number in range(1, 60):
        builder = _core.Builder()
        place = builder.top_block(), ("", 0, 0)
        constant = *place, "arith.constant", [], [], {"value": "dense<[1, 2]> : vector<2xi8>"}, []
        try:
            with failing(number):
                builder.add_op(*constant)
        except MemoryError:
            builder.add_op(*constant)
        assert builder.finish().to_text(False).count("dense<[1, 2]>") == 1


@pytest.mark.usefixtures("eager_threads")
@pytest.mark.parametrize("size", [2**50, 2**62])
def test_a_kernel_may_ask_for_too_much(size):
    serial = kernel("def f(n):\n    kept = np.ones(10**6)\n    return kept, np.zeros(n)")
    threaded = kernel("""
        def f(sizes):
            total = 0
            for i in prange(len(sizes)):
                total += np.ones(sizes[i], np.int8).sum()
            return total
    """)
    assert (len(serial(3)[1]), threaded(np.array([1, 2]))) == (3, 3)
    before = heap_bytes()
    with pytest.raises(MemoryError, match="cannot allocate"):
        serial(size)
    for sizes in ([1, size], [size, 1]):
        with pytest.raises(MemoryError, match="cannot allocate"):
            threaded(np.array(sizes))
    assert heap_bytes() - before < 10**6
    assert threaded(np.array([4, 5])) == 9


@pytest.mark.skipif(IS_SANITIZED, reason="ASan ends the process if it cannot map its own memory")
@pytest.mark.parametrize("case", ["address_space", "python_objects"])
def test_in_a_starved_process(case):
    if case == "python_objects":
        pytest.importorskip("_testcapi")
    assert run_python(Path(__file__).with_name("starved.py"), case) == "recovered\n"
