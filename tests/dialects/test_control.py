"""Loops, branches and calls against plain Python, also after each pass that changes them."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest

import vecir

MODULE = vecir.parse(Path(__file__).parents[1] / "programs" / "control.mlir")
PIPELINES = [
    "",
    "canonicalize,cse,loop-invariant-code-motion",
    "inline",
    "flatten-modules,lower-affine,lower-control-flow",
    "insert-checks,convert-to-llvm",
]


@pytest.fixture(scope="module", params=PIPELINES)
def exe(request):
    return vecir.compile(str(MODULE.run_passes(request.param)))


def grid(rows):
    return np.arange(rows * 3).reshape(rows, 3) ** 2 - 20


def test_affine_maps(exe):
    for i, n in itertools.product(range(-9, 10), [1, 5]):
        rounded = -i // 3 - math.ceil(i / 4)
        assert exe.apply(i, n) == (
            3 * i - 2 * n - 1,
            rounded,
            -(i % n),
            min(i + 4, n),
            max(i, -i, 2),
        )
    with pytest.raises(ZeroDivisionError):
        exe.apply(1, 0)


@pytest.mark.parametrize("n", [0, 1, 4, 10])
def test_affine_loops(exe, n):
    source, ours, theirs = grid(10), grid(10), grid(10)
    for i, j in itertools.product(range(1, n), [-1, 0]):
        theirs[n - i, -j] = source[i - 1, j + 1]
    assert exe.mirror(source, ours, n) == source[1:n, 0].sum()
    np.testing.assert_array_equal(ours, theirs)


def test_affine_accesses_are_checked(exe):
    with pytest.raises(IndexError):
        exe.mirror(grid(5), grid(3), 5)


@pytest.mark.parametrize("rows, step", [(0, 1), (7, 1), (7, 3)])
def test_parallel(exe, rows, step):
    data = grid(7)
    read = data[:rows:step, 1:]
    assert exe.parallel(data, rows, step) == (100 + read.sum(), read.min(initial=100))
    assert (data[:rows, 0] == 100 + read.sum()).all()


def test_counters_do_not_wrap(exe):
    ends = [-128, -1, 0, 100, 127]
    for start, stop, step in itertools.product(ends, ends, [1, 100, 127]):
        counts = len(range(start, stop, step)), len(range(start % 256, stop % 256, step))
        assert exe.count(start, stop, step) == counts
    with pytest.raises(ValueError, match="step must be positive"):
        exe.count(0, 1, 0)


def test_while(exe):
    assert [exe.gcd(a, 36) for a in range(40)] == [math.gcd(a, 36) for a in range(40)]


def test_switch(exe):
    cases = {-3: 50 - 8, 0: 0, 7: 8 - 50, 9: 8}
    assert all(exe.switch(flag, 50, 8) == cases.get(flag, 50) for flag in range(-5, 12))


def test_indirect_calls(exe):
    assert (exe.choose(True, 30, 12), exe.choose(False, 40, 12)) == (6 - 12, 40 - 12 - 12)


def test_recursion(exe):
    expected = 0
    for n in range(1, 10):
        expected = (expected ^ n) * n
    assert exe.recurse(9) == expected
    with pytest.raises(AssertionError, match=r"^\{\} is negative"):
        exe.recurse(-1)
    with pytest.raises(RecursionError):
        exe.recurse(10**9)


def test_nested_modules_keep_their_own_symbols(exe):
    assert (exe.nested(1), exe["inner.gcd"](2), exe["module.gcd"](3)) == (1001, 1002, 3)


@pytest.mark.parametrize("step", [0, -1])
@pytest.mark.parametrize(
    "loop",
    ["scf.for %i = %zero to %n step %step", "scf.parallel (%i) = (%zero) to (%n) step (%step)"],
)
def test_a_step_that_folds_to_a_bad_one_raises_when_the_loop_runs(loop, step):
    module = vecir.parse(f"""func.func @f(%n: index) {{
        %zero = arith.constant 0 : index
        %bad = arith.constant {step} : index
        %step = arith.addi %zero, %bad : index
        {loop} {{ vector.print %i : index }}
        return
    }}""")
    for form in (module, module.run_passes("canonicalize")):
        with pytest.raises(ValueError, match="step must be positive"):
            vecir.compile(form).f(3)
