"""`vecir.testing`, against references and passes that are wrong."""

import warnings

import numpy as np
import pytest
from kernel_tools import kernel

import vecir
from vecir.testing import assert_matches, assert_preserves, index_patterns

DOUBLE = "def f(x, out):\n    for i in lanes(len(x)):\n        out[i] = 2 * x[i]\n    return len(x)"
SWAP = """
func.func @swap(%x: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %x[%c0] : memref<?xf64>
  %b = memref.load %x[%c1] : memref<?xf64>
  memref.store %b, %x[%c0] : memref<?xf64>
  memref.store %a, %x[%c1] : memref<?xf64>
  return
}"""


def wrong_element(x, out):
    out[:] = 2 * x
    out[3] += 0.01
    return len(x)


def wrong_for_views(x, out):
    out[:] = 2 * x * (x.strides[0] > 0)
    return len(x)


def wrong_result(x, out):
    out[:] = 2 * x
    return 0


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (wrong_element, r"'as given': argument 'out' at \[3\] is 6.0, but should be 6.01"),
        (wrong_for_views, r"'reversed': argument 'out' at \[1\]"),
        (wrong_result, "the result is 5, but should be 0"),
        (lambda x, out: x[9], "the kernel returned, but the reference raised IndexError"),
    ],
)
def test_assert_matches_names_the_difference(reference, message):
    out = np.zeros(5)
    with pytest.raises(AssertionError, match=message):
        assert_matches(kernel(DOUBLE), np.arange(5.0), out, reference=reference)
    assert not out.any()


def test_assert_matches_takes_tolerances():
    assert_matches(kernel(DOUBLE), np.arange(5.0), np.zeros(5), reference=wrong_element, atol=0.02)


def test_assert_matches_takes_a_function_of_an_executable():
    swap = vecir.compile(SWAP).swap

    def reference(x):
        x[:2] = x[1], x[0]

    assert_matches(swap, np.arange(3.0), reference=reference)
    with pytest.raises(
        AssertionError, match=r"swap, .*argument 0 at \[0\] is 1.0, but should be 0"
    ):
        assert_matches(swap, np.arange(3.0), reference=lambda x: None)
    with pytest.raises(TypeError, match="give a reference="):
        assert_matches(swap, np.arange(3.0))


def test_assert_matches_warns_if_both_sides_only_raised():
    double = kernel(DOUBLE)
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        assert_matches(double, np.arange(5.0), np.zeros(5))
        assert_matches(double, np.arange(5.0), np.zeros(4))
    [warning] = given
    assert "both sides only raised" in str(warning.message) and warning.filename == __file__


def test_a_compile_error_matches_only_the_exception_that_it_also_is():
    f = kernel("def f(a, is_reached):\n    return a[0, 0] if is_reached else a[0]")
    with pytest.warns(UserWarning, match="both sides only raised.* IndexError"):
        assert_matches(f, np.ones(3), True)
    for reference in f.py_func, lambda *_: 1 // 0:
        with pytest.raises(vecir.CompileError, match="too many indices"):
            assert_matches(f, np.ones(3), False, reference=reference)


def test_assert_preserves_tells_a_wrong_pass_from_a_right_one():
    no_stores = vecir.pattern("memref.store")(lambda op: ())
    two = SWAP + SWAP.replace("@swap", "@other")
    assert_preserves(SWAP, "canonicalize,cse", np.arange(3.0))
    with pytest.raises(AssertionError, match=r"other, .*argument 0 at \[0\] is 0.0"):
        assert_preserves(two, [no_stores], np.arange(3.0), function="other")
    with pytest.raises(
        AssertionError, match="after the passes it returned, but before them it raised"
    ):
        assert_preserves(SWAP, [no_stores, "canonicalize"], np.arange(1.0))
    with pytest.raises(TypeError, match=r"function= must name one of \['swap', 'other'\]"):
        assert_preserves(two, "cse", np.arange(3.0))

    added = vecir.pattern("arith.mulf")(lambda op: op.operands[0] + op.operands[1])
    with pytest.raises(AssertionError, match=r"'out' at \[0\] is 2.0, but should be 0.0"):
        assert_preserves(kernel(DOUBLE), added, np.arange(5.0), np.zeros(5))


@pytest.mark.parametrize(("size", "count"), [(1, 5), (34, 100), (1000, 1000), (10**9, 300), (7, 0)])
def test_index_patterns_are_what_their_names_say(size, count):
    found = index_patterns(size, count)
    assert all((at.shape, at.dtype) == ((count,), np.int64) for at in found.values())
    negative = found.pop("negative")
    assert all(((at >= 0) & (at < size)).all() for at in (*found.values(), negative + size))
    assert found["in order"].tolist() == [i % size for i in range(count)]
    assert found["reversed"].tolist() == [size - 1 - i % size for i in range(count)]
    assert len(set(found["strided"])) == min(size, count)
    assert len(set(np.diff(found["strided"]) % size)) <= 1 >= len(set(found["all the same"]))
    assert (np.diff(found["sorted"]) >= 0).all()
    assert all(np.ptp(found["clustered"][i : i + 64]) < 32 for i in range(0, count, 64))
    same, other = (index_patterns(size, count, seed)["random"] for seed in (0, 1))
    assert np.array_equal(same, found["random"])
    assert np.array_equal(other, found["random"]) == (size == 1 or count == 0)
