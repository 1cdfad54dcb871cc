"""Work on every element of an array or a view, in each layout, against NumPy."""

import numpy as np
import pytest
from kernel_tools import arranged, define, fenced

import vecir

LAYOUTS = ["plain", "Fortran", "strided", "reversed"]
SHAPES = [(7, 6, 3), (37, 5, 3), (2, 1, 40)]

STATEMENTS = [
    "b[:] = a",
    "b[1:] = a[:-1]",
    "b[1:] = b[:-1]",
    "b[::2] = a[::2]",
    "b[:, :, 1:] = a[:, :, :-1]",
    "b[1] = a[0]",
    "b[:] = a[0]",
    "b[:] = a[1, 0]",
    "b[:] = a[:1]",
    "b[:] = a[:, :, 1:2]",
    "b[:] = b[:1, :, 2:3]",
    "b[0, :, :] = a[:1, 0, :]",
    "b[1:, 1:] = 9",
    "b.fill(3)",
    "return a.copy()",
    "return a[1:].copy()",
    "return np.full(a.shape, a[1, 0, 2])",
    "return a.sum(), a.min(), a.max()",
    "return a[1:].sum(), a[1].min(), a[:, -1:].max()",
    "for k in range(2): b[k] = a[k]; a[k, 0, 0] += b[1 - k].max()",
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_it_matches_numpy(statement):
    function = define(f"def f(a, b):\n    {statement}")
    kernel, rng = vecir.jit(function), np.random.default_rng(0)
    layouts = [*zip(LAYOUTS, LAYOUTS, strict=True), ("plain", "Fortran")]
    for shape, pair in [(SHAPES[1], layouts[0]), *((s, p) for s in SHAPES[::2] for p in layouts)]:
        theirs = list(rng.integers(-99, 99, (2, *shape), np.int16))
        ours = [arranged(values, layout) for values, layout in zip(theirs, pair, strict=True)]
        np.testing.assert_equal(kernel(*ours), function(*theirs))
        np.testing.assert_equal(ours, theirs)


def random_view(rng, shape):
    """A function that takes a view of this shape from a 1-D array, and that array's length."""
    order = rng.permutation(3)
    steps = rng.choice([1, 1, 1, -1, 2], 3)
    keys = tuple(slice(None, None, step) for step in steps)
    sizes = [
        size * abs(step) + rng.choice([0, 0, 1]) for size, step in zip(shape, steps, strict=True)
    ]

    def view(memory):
        block = memory[: np.prod(sizes)].reshape([sizes[axis] for axis in order])
        return block.transpose(np.argsort(order))[keys][tuple(map(slice, shape))]

    return view, np.prod(sizes)


@pytest.mark.parametrize("statement", ["b[:] = a", "b.fill(3)", "return a.sum(), a.min(), a.max()"])
def test_axes_in_any_order_and_direction(rng, statement):
    function = define(f"def f(a, b):\n    {statement}")
    kernel = vecir.jit(function)
    for _ in range(150):
        shape = rng.choice([1, 2, 9, 35], 3)
        first = random_view(rng, shape)
        views = first, first if rng.random() < 0.7 else random_view(rng, shape)
        theirs = [rng.integers(-9999, 9999, size, np.int16) for _, size in views]
        ours = [fenced(memory, at_end=rng.random() < 0.5) for memory in theirs]
        actual, expected = (
            call(*(view(memory) for (view, _), memory in zip(views, memories, strict=True)))
            for call, memories in ((kernel, ours), (function, theirs))
        )
        assert actual == expected
        assert all(map(np.array_equal, ours, theirs))


def test_a_row_is_read_whole_before_one_that_it_overlaps_is_written():
    memory = np.arange(5.0)
    windows = np.lib.stride_tricks.sliding_window_view(memory, 4, writeable=True)
    vecir.jit(define("def f(a):\n    a[1] = a[0]"))(windows)
    assert memory.tolist() == [0, 0, 1, 2, 3]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_prange_with_a_copy_in_each_iteration_runs_on_threads(rng, eager_threads, layout):
    kernel = vecir.jit(
        define("""
        def f(a, out):
            for i in prange(len(out)):
                t = a.copy()
                t[0, 0] += i
                out[i] = t.sum()
        """)
    )
    a, out = arranged(rng.integers(0, 9, (5, 6)), layout), np.zeros(99, int)
    assert "runs on threads" in kernel.inspect(a, out).report
    kernel(a, out)
    assert np.array_equal(out, a.sum() + np.arange(99))


def test_an_array_without_elements_is_copied():
    kernel = vecir.jit(define("def f(a):\n    return a.copy(), a.sum()"))
    for shape in (0, 3), (3, 0), (2, 0, 2):
        copy, total = kernel(np.zeros(shape))
        assert (copy.shape, total) == (shape, 0)


def test_a_read_only_array_is_refused_as_a_target():
    kernel, target = vecir.jit(define("def f(a):\n    a[:] = 1")), np.zeros((4, 4))
    target.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        kernel(target)
    assert not target.any()
