"""What users may have stored still opens, and gives the right results.

Each folder here is named by a version of the format, and holds what a release wrote. Those files
are never written again: a change that breaks one must be made to read it.
"""

import math
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import vecir
from vecir import _stored
from vecir._builder.table import dialects

HERE = Path(__file__).parent
X, IDX = np.linspace(-3, 5, 41), (np.arange(41, dtype=np.int32) * 7) % 11 - 4


def unpickled(name, version=1):
    return pickle.loads((HERE / str(version) / f"{name}.pickle").read_bytes())


def each_text_of(name):
    """A kernel's `inspect(...).ir`, its generic form, and the first of its `stages`, as stored."""
    paths = sorted(HERE.glob(f"*/{name}.*mlir"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(HERE)))


def test_each_version_has_samples():
    assert all(any((HERE / str(version + 1)).iterdir()) for version in range(_stored.VERSION))


def test_each_kind_of_record_and_each_new_field_has_a_sample():
    pickles = [path.read_bytes() for path in HERE.glob("*/*.pickle")]
    words = {str(word) for data in pickles for _, word, _ in pickletools.genops(data)}
    assert {*_stored.LOADERS, *_stored.NEW_IN_2} - words == set()


def test_each_op_of_our_own_has_a_sample():
    stored = {op.name for path in HERE.glob("*/*.mlir") for op in vecir.parse(path).walk()}
    assert set(dialects()["vecir"].values()) - stored == set()


def test_kernel():
    roots, idx = unpickled("kernel"), np.array([3, 0, -2] * 9)
    for function in (roots, roots.py_func):
        assert function(idx).dtype == np.float32
        assert function(idx).tolist() == [25.5, 7.5, 19.5] * 9
        assert function(idx, 1, shift=0).tolist() == [12.5, 3.5, 9.5] * 9
    with pytest.raises(IndexError, match=r"samples\.py:16\)"):
        roots(np.array([4]))


def test_module_executable_and_function():
    compiled = vecir.compile(unpickled("module"))
    for load in (compiled.load, unpickled("executable").load, unpickled("function")):
        assert load(X, 40) == 5
        with pytest.raises(IndexError, match=r"<string>:2\)"):
            load(X, 41)


def test_built_module():
    put = vecir.compile(unpickled("built")).put
    image = put(np.zeros((2, 2), np.float32), [0, -1, 1, 1], [1, 0, 0, 0], [1.0, 2.0, 3.0, 4.0])
    assert image.tolist() == [[0, 1], [4, 0]]


def test_passes_and_widths():
    assert np.array_equal(unpickled("kernel_with_passes", 2)(X, X + 1), 3 * (X + 1) - X)
    assert unpickled("executable", 2).add(1.0, 2.0) == 5
    narrow = unpickled("kernel_with_width", 2)
    assert np.array_equal(narrow(X, X), 2 * X) and "at width 2" in narrow.inspect(X, X).report
    subtracting = narrow.with_options(passes=unpickled("pattern", 2))
    assert np.array_equal(subtracting(X, X + 1), X - 3 * (X + 1))


def test_kernels_that_call_each_other():
    is_even = unpickled("recursive", 2)
    is_odd = is_even.py_func.__globals__["is_odd"]
    assert is_odd.py_func.__globals__["is_even"] is is_even
    assert is_even.py_func(0) and not is_odd.py_func(0)


def test_ufuncs():
    cost, larger_size, drain = unpickled("ufuncs", 2)
    assert cost.types == [np.dtype(i).char + f"{f}->{f}" for i, f in (("i4", "f"), ("i8", "d"))]
    assert cost([[0], [2]], [1, 2]).tolist() == [[2, 4], [10, 20]]
    assert larger_size.reduce(X) == 5 and larger_size.reduce(X[:0]) == 0
    rows = np.arange(6.0).reshape(2, 3)
    assert drain(rows).tolist() == [3, 12] and not rows.any()


def test_numbas_options():
    low_bytes, distinct = unpickled("numba_options", 2)
    assert low_bytes(np.array([1, 258, -1])) == 1 + 2 + 255
    with pytest.raises(TypeError):
        low_bytes(X)
    assert distinct(IDX) == len(np.unique(IDX))


def test_error():
    error = unpickled("error")
    assert (type(error), error.line, error.column) == (vecir.ParseError, 2, 3)
    assert str(error).endswith("\n  é\n  ^")


def test_errors_that_are_pythons_too():
    errors = unpickled("compile_errors", 2)
    kinds = TypeError, ValueError, IndexError, np.exceptions.AxisError
    for error, kind in zip(errors, kinds, strict=True):
        assert isinstance(error, vecir.CompileError) and isinstance(error, kind)
        assert str(error) == f"kernels.py:3:5: error: a {kind.__name__}"


@each_text_of("update")
def test_masked_gather(path):
    table, out, update = np.arange(7.0), np.zeros(41), vecir.compile(path).update
    update(table, IDX, X, out)
    assert np.array_equal(out, np.where(X > 0, table[IDX] * X, 0))
    with pytest.raises(IndexError):
        update(table[:3], IDX, X, out)


@each_text_of("deposit")
def test_scatter_add(path, eager_threads):
    grid = np.zeros(7)
    assert vecir.compile(path).deposit(grid, IDX, X) == pytest.approx(X.sum())
    assert np.allclose(grid, np.bincount(IDX % 7, X))


@each_text_of("compress")
def test_compress(path):
    out = np.zeros(41)
    assert np.allclose(out[: vecir.compile(path).compress(X, out)], np.exp(X[X > 0]))


@pytest.mark.parametrize("stage", ["vectorize", "insert-polls"])
def test_later_stages_with_strides_and_allocation(stage):
    image = np.arange(60.0).reshape(6, 10)
    out = np.zeros((12, 30))[::2, ::3]
    vecir.compile(HERE / "1" / f"smooth.{stage}.mlir").smooth(image[::-1, ::-1], out)
    assert np.array_equal(out, 2 * image[::-1, ::-1] + 1)


@each_text_of("report")
def test_loops_printing_and_raising(path, eager_threads, capsys):
    report, steps = vecir.compile(path).report, [int(k).bit_length() for k in IDX]
    assert report(IDX, X).tolist() == steps
    assert capsys.readouterr().out == f"steps {sum(steps)}\n"
    with pytest.raises(ValueError, match="the lengths differ"):
        report(IDX, X[1:])


@each_text_of("rows")
def test_a_list_of_arrays_and_a_view_of_their_bytes(path):
    out = np.zeros(41, np.int64)
    count = vecir.compile(path).rows(X, out)
    assert out[:count].view(np.float64) == pytest.approx([math.gamma(x) for x in X[X > 0]])
