"""`vecir.guvectorize`, against NumPy's own functions."""

import numpy as np
import pytest
from kernel_tools import arranged, define, threads_at_once

import vecir

RNG = np.random.default_rng(1)
A, B = RNG.integers(-9, 9, (2, 40, 3, 5)).astype(float)


@vecir.guvectorize(
    ["(i8[:, :], i8[:], i8[:])", "void(f8[:, :], f8[::1], f8[:])"], "(m, n),(n)->(m)"
)
def apply(matrix, vector, out):
    for i in range(len(out)):
        out[i] = (matrix[i] * vector).sum()


def take(table, at, out):
    out[0] = table[at]


def count_up(labels, step, counts):
    for label in labels:
        counts[label] += step


@pytest.mark.parametrize("layout", ["plain", "strided", "reversed", "Fortran", "field"])
def test_layouts_at_guard_pages(layout):
    a, b = arranged(A, layout), arranged(B[:, 0], layout)
    assert np.array_equal(apply(a, b), np.einsum("kmn,kn->km", A, B[:, 0]))


def test_numpy_broadcasts_casts_and_moves_axes():
    assert type(apply) is np.ufunc and apply.signature == "(m,n),(n)->(m)"
    assert np.array_equal(apply(A[0], B), np.einsum("mn,ijn->ijm", A[0], B))
    assert np.array_equal(apply(A, B[0, :, 0], axes=[(2, 1), 0, 0]), (B[0, :, 0] @ A).T)
    assert apply(A.astype("i1"), [1, 2, 3, 4, 5]).dtype == np.int64
    assert apply(A[:0], B[0, 0]).shape == (0, 3) and not apply(A[..., :0], []).any()
    with pytest.raises(ValueError, match="mismatch in its core dimension"):
        apply(A, B[..., :2])
    with pytest.raises(ValueError, match="non-broadcastable output"):
        apply(A, B[0, 0], np.zeros((1, 3)))


@pytest.mark.parametrize(("type", "at"), [("i8", "at"), ("i8[:]", "at[0]")])
def test_an_operand_without_core_dimensions(type, at):
    plain = define(f"def f(table, at, out):\n    out[0] = table[{at}]")
    f = vecir.guvectorize([f"void(f8[:], {type}, f8[:])"], "(n),()->()")(plain)
    assert np.array_equal(f(A, -1), A[..., -1]) and f(A[0, 0], 2) == A[0, 0, 2]
    assert np.array_equal(f(A[:, 0], np.arange(40) % 5), A[np.arange(40), 0, np.arange(40) % 5])
    with pytest.raises(IndexError, match=r"index 5 is out of bounds .*<kernel \d+>:2"):
        f(A[0, 0], np.arange(9000))


def test_two_outputs_and_a_fixed_size():
    @vecir.guvectorize("(f8[:], f8[:], i8[:])", "(n)->(2),()")
    def extremes(row, both, where):
        both[0], both[1], where[0] = row.min(), row.max(), row.argmax()

    both, where = extremes(A)
    assert np.array_equal(both, np.stack([A.min(-1), A.max(-1)], -1))
    assert np.array_equal(where, A.argmax(-1))


def test_an_output_keeps_its_values_and_inputs_are_read_first():
    @vecir.guvectorize("(f8[:], f8[:])", "(n)->(n)")
    def add_reversed(row, out):
        for i in range(len(row)):
            out[i] += row[-1 - i]

    same, narrow = A.copy(), B.astype("f4")
    add_reversed(same, same)
    add_reversed(A, narrow)
    assert np.array_equal(same, A + A[..., ::-1]) and np.array_equal(narrow, B + A[..., ::-1])


@pytest.mark.parametrize("named", [(), ("counts",), (2,)])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_an_input_that_is_written_to(named, dtype):
    f = vecir.guvectorize("(i8[:], f8, f8[:])", "(n),(),(k)", writable_args=named)(count_up)
    labels, counts = RNG.integers(0, 4, (6, 30)), np.zeros((6, 4), dtype)
    f(labels, 0.5, counts)
    assert np.array_equal(counts, [np.bincount(row, minlength=4) / 2 for row in labels])


def test_a_read_only_input_is_not_written_to():
    f = vecir.guvectorize("(i8[:], f8, f8[:])", "(n),(),(k)")(count_up)
    counts = np.frombuffer(bytes(16))
    with pytest.raises(ValueError, match="read-only"):
        f([0, 1], 1, counts)
    assert not counts.any()


def test_without_signatures_the_outputs_choose_the_loop_too():
    f = vecir.guvectorize("(n),()->()")(take)
    for dtype in ("i4", "f8"):
        out = np.zeros((40, 3), dtype)
        assert f(A / 2, 1, out) is out and np.array_equal(out, (A[..., 1] / 2).astype(dtype))
    assert np.array_equal(f(A, 0, out=out), A[..., 0]) and f.signature == "(n),()->()"
    with pytest.raises(TypeError, match="needs all its outputs"):
        f(A, 1)


def test_threads():
    f = vecir.guvectorize("(i8[:], f8, f8[:])", "(n),(),(k)", target="parallel")(count_up)
    labels, counts, total = RNG.integers(0, 4, (60, 30)), np.zeros((60, 4)), np.zeros(4)
    with threads_at_once(3):
        f(labels, 1, counts)
        f(labels, 1, total)
    assert np.array_equal(counts, [np.bincount(row, minlength=4) for row in labels])
    assert np.array_equal(total, np.bincount(labels.ravel()))


@pytest.mark.parametrize(
    ("args", "options", "error", "message"),
    [
        ((), {}, TypeError, "takes signatures and a layout"),
        ((["(f8[:], i8, f8[:])"],), {}, TypeError, "a layout is text"),
        (("(n m)->()",), {}, ValueError, "cannot read the layout"),
        (("(n)->()",), {}, TypeError, "cannot call take with 2 operands"),
        (("(f8, i8, f8[:])", "(n),()->()"), {}, TypeError, "operand 0 of take must be a 1-D array"),
        (("(f8[:], i8, f8)", "(n),()->()"), {}, TypeError, "operand 2 of take must be a 1-D array"),
        (("f8(f8[:], i8, f8[:])", "(n),()->()"), {}, TypeError, "must return void"),
        (("(n),()->()",), {"writable_args": ["x"]}, ValueError, "'x', which is no operand"),
    ],
)
def test_mistakes(args, options, error, message):
    with pytest.raises(error, match=message):
        vecir.guvectorize(*args, **options)(take)
