"""The ops that the loop optimizer adds: `vecir.attempt`, `vecir.guard` and `vecir.prefetch`."""

import re
from itertools import takewhile

import numpy as np
import pytest
from kernel_tools import fenced, kernel

import vecir

# Sums and clears the elements before the first negative one. Also gives where that is, or -1.
PROGRAM = """
func.func @f(%m: memref<?xi64>) -> (i64, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant -1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %m, %c0 : memref<?xi64>
  %r:2 = vecir.attempt {
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (i64) {
      %ahead = arith.addi %i, %n : index
      vecir.prefetch %m[%i] : memref<?xi64>
      vecir.prefetch distant %m[%ahead] : memref<?xi64>
      %x = memref.load %m[%i] : memref<?xi64>
      %ok = arith.cmpi sge, %x, %zero : i64
      vecir.guard %ok else %s, %i : i64, index
      memref.store %zero, %m[%i] : memref<?xi64>
      %next = arith.addi %s, %x : i64
      scf.yield %next : i64
    }
    vecir.yield %total, %none : i64, index
  } : () -> (i64, index)
  return %r#0, %r#1 : i64, index
}"""


def assert_round_trips(text):
    printed = str(vecir.parse(text))
    assert str(vecir.parse(printed)) == printed
    return printed


def test_the_ops_round_trip():
    printed = assert_round_trips(PROGRAM)
    for spelling in ("attempt {", "guard %", "prefetch %", "prefetch distant %"):
        assert f"vecir.{spelling}" in printed


def test_what_the_optimizer_makes_round_trips(always_simd):
    compiled = kernel("""
        def f(t, k, out):
            for i in range(len(out)):
                out[i] = t[k[i]]
    """)
    printed = assert_round_trips(compiled.inspect(np.zeros(2**22), np.arange(9), np.zeros(9)).ir)
    assert all(f"vecir.{name}" in printed for name in ("attempt", "guard", "prefetch"))


def test_a_guard_leaves_the_loop_and_a_prefetch_never_faults():
    compiled = vecir.compile(str(vecir.parse(PROGRAM)))
    for bad in range(21):
        values = [-1 if i in (bad, bad + 2) else i + 1 for i in range(20)]
        before = list(takewhile(lambda x: x >= 0, values))
        array = fenced(np.array(values))
        assert compiled.f(array) == (sum(before), bad if bad < 20 else -1)
        assert array.tolist() == [0] * len(before) + values[len(before) :]


def test_a_guard_ends_only_the_innermost_attempt():
    compiled = vecir.compile("""
        func.func @f(%inner: i1, %outer: i1, %x: i32) -> i32 {
          %r = vecir.attempt {
            %y = vecir.attempt {
              vecir.guard %inner else %x : i32
              %square = arith.muli %x, %x : i32
              vecir.yield %square : i32
            } : () -> i32
            vecir.guard %outer else %y : i32
            %twice = arith.addi %y, %y : i32
            vecir.yield %twice : i32
          } : () -> i32
          return %r : i32
        }""")
    results = [compiled.f(inner, outer, 5) for inner in (False, True) for outer in (False, True)]
    assert results == [5, 10, 25, 50]


# The section sign stands before the op at fault.
REFUSED = [
    ("§vecir.guard %c", "must stand in a 'vecir.attempt'"),
    ("scf.if %c { §vecir.guard %c }", "must stand in a 'vecir.attempt'"),
    (
        "%on = arith.constant dense<true> : vector<4xi1> vecir.attempt {"
        " vecir.each_lane %on { ^lane(%k: index): §vecir.guard %c vecir.yield }"
        " : (vector<4xi1>) -> () vecir.yield } : () -> ()",
        "only loops and branches between",
    ),
    ("%r = vecir.attempt { §vecir.guard %c vecir.yield %i : index } : () -> index", "(index)"),
    (
        "%r = vecir.attempt { §vecir.guard %c else %c : i1 vecir.yield %i : index } : () -> index",
        "(index)",
    ),
    ("%r = vecir.attempt { §vecir.yield %c : i1 } : () -> index", "(index)"),
    (
        "%r = §vecir.attempt { vecir.yield %m : memref<?xf32> } : () -> memref<?xf32>",
        "gives numbers and vectors",
    ),
    ("§vecir.prefetch %m[%i, %i] : memref<?xf32>", "one index for each dimension"),
]


@pytest.mark.parametrize(("ops", "reason"), REFUSED)
def test_refused_at_the_op(ops, reason):
    text = f"func.func @f(%c: i1, %i: index, %m: memref<?xf32>) {{ {ops} return }}"
    with pytest.raises(vecir.VerifyError, match=re.escape(reason)) as caught:
        vecir.parse(text.replace("§", ""))
    assert caught.value.column == text.index("§") + 1
