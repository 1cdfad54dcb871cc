"""The short form of `make leaks`. It counts the heap, which is exact, and so allows far less."""

import gc
import re
import sys
import weakref
from pathlib import Path

import leaks
import numpy as np
import pytest
from resources import heap_bytes

import vecir


def code_bytes():
    """Their size and not their number, since Linux merges neighbouring mappings."""
    gc.collect()
    mappings = re.findall(r"^(\w+)-(\w+) r-xp ", Path("/proc/self/maps").read_text(), re.M)
    return sum(int(end, 16) - int(start, 16) for start, end in mappings)


def python_objects():
    gc.collect()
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
