"""The short form of `make leaks`. It counts the heap, which is exact, and so allows far less."""

import gc
import re
import sys
import weakref
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import leaks
import numpy as np
import pytest
from kernel_tools import kernel
from resources import heap_bytes

import vecir


def code_bytes():
    """Their size and not their number, since Linux merges neighbouring mappings."""
    gc.collect()
    mappings = re.findall(r"^(\w+)-(\w+) r-xp ", Path("/proc/self/maps").read_text(), re.M)
    return sum(int(end, 16) - int(start, 16) for start, end in mappings)


def python_objects():
    # The cache of attribute look-ups keeps up to some thousand strings alive.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    gc.collect()
    gc.collect()  # Free-threaded Python frees some of the first one's blocks only now.
    return sys.getallocatedblocks()


@pytest.mark.parametrize(
    ("action", "count", "measure", "allowed"),
    [
        (leaks.compile_and_drop, 40, heap_bytes, 100_000),
        (leaks.compile_and_drop, 10, code_bytes, 1),
        (leaks.call, 40_000, heap_bytes, 50_000),
        (leaks.call, 40_000, python_objects, 1000),
    ],
)
def test_memory_does_not_grow(action, count, measure, allowed):
    assert leaks.growth(action, count, measure) < allowed


def test_a_call_keeps_no_argument():
    compiled, table = leaks.make_kernel(2), np.arange(4.0)
    compiled(table, [0])
    with pytest.raises(IndexError):
        compiled(table, [4])
    gone = weakref.ref(table)
    del table
    assert gone() is None


def test_results_outlive_their_code():
    compiled = leaks.make_kernel(2)
    exe = vecir.compile("""
        memref.global @g : memref<3xi8> = dense<[1, 2, 3]>
        func.func @f() -> (memref<3xi8>, tensor<2xi8>) {
          %0 = memref.get_global @g : memref<3xi8>
          %1 = arith.constant dense<[4, 5]> : tensor<2xi8>
          return %0, %1 : memref<3xi8>, tensor<2xi8>
        }""")
    results, function = [compiled(np.arange(4.0), [3, 1])[0], *exe.f()], exe.f
    before, gone = code_bytes(), weakref.ref(compiled)
    del compiled, exe
    assert function()[1].tolist() == [4, 5]
    del function
    assert code_bytes() < before and gone() is None
    assert [result.tolist() for result in results] == [[6, 2], [1, 2, 3], [4, 5]]


LISTS = """
    def f(rows, fault):
        found = [[row * 2.0] for row in rows]
        for k in range(40):
            found[k % 2].append(np.ones(k))
            rows.append(found[0].pop() if k % 3 == 2 else rows[0])
        if fault == 1:
            raise ValueError("no")
        return found[fault], np.zeros(2 - fault)
"""


@pytest.mark.parametrize("measure", [heap_bytes, python_objects])
def test_lists_leak_nothing_however_a_call_ends(measure):
    compiled = kernel(LISTS)

    def call(count):
        for _ in range(count):
            compiled([np.ones(9), np.ones(3)], 0)
            for fault, error in ((1, ValueError), (2, IndexError)):
                with pytest.raises(error):
                    compiled([np.ones(9), np.ones(3)], fault)

    assert leaks.growth(call, 300, measure) < (50_000 if measure is heap_bytes else 300)


@pytest.mark.parametrize(
    "step",
    [
        "queue.append(np.ones(SIZE)); queue.pop(0)",
        "queue[0] = np.ones(SIZE)",
        "queue = [[np.ones(SIZE)], queue][0]",
        "renew(queue); renew(queue)",
    ],
)
def test_what_a_list_lets_go_of_is_freed_during_the_call(step):
    renew = kernel(
        "def renew(queue):\n    if len(queue) > 1: renew(queue[1:])\n    queue[0] = np.ones(SIZE)",
        SIZE=1000,
    )
    renew.py_func.__globals__["renew"] = renew
    lines = ["queue = [np.ones(SIZE)]", "for _ in range(2000):", f"    {step}", "print(len(queue))"]
    compiled = kernel("def f():\n    " + "\n    ".join(lines), SIZE=1000, renew=renew)
    seen = []
    with redirect_stdout(SimpleNamespace(write=lambda _: seen.append(heap_bytes()))):
        compiled()
    assert seen[0] - heap_bytes() < 1_000_000
