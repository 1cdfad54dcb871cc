"""Arrays from pandas, SciPy and DLPack: used where they lie, and never altered in silence."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from kernel_tools import kernel

import vecir

# An array that a kernel returns is a view of the memory that it was given.
seen = kernel("def f(x):\n    return x")
double = kernel("def f(x):\n    for i in lanes(len(x)):\n        x[i] *= 2")
spmv = kernel("""
    def f(indptr, indices, data, x):
        out = np.zeros(len(indptr) - 1)
        for row in range(len(out)):
            for k in lanes(indptr[row], indptr[row + 1]):
                out[row] += data[k] * x[indices[k]]
        return out
""")
ir_seen = vecir.compile("""
    func.func @array(%x: memref<?xf64, strided<[?]>>) -> memref<?xf64, strided<[?]>> {
      return %x : memref<?xf64, strided<[?]>>
    }
    func.func @vector(%x: vector<2xf64>) -> vector<2xf64> { return %x : vector<2xf64> }
""")


def assert_same_memory(got, expected):
    assert np.shares_memory(got, expected)
    assert (got.dtype, got.tolist()) == (expected.dtype, expected.tolist())


@pytest.mark.parametrize(
    ("wrap", "part"),
    [
        (lambda a: pd.Series(a[0], copy=False), lambda a: a[0]),
        (lambda a: pd.Series(a[0], index=[3, 2, 1, 0], copy=False), lambda a: a[0]),
        (lambda a: pd.Series(a[0], copy=False).iloc[::-2], lambda a: a[0, ::-2]),
        (lambda a: pd.Series(a[0], copy=False).array, lambda a: a[0]),
        (lambda a: pd.Index(a[0], copy=False), lambda a: a[0]),
        (lambda a: pd.DataFrame(a, copy=False), lambda a: a),
        (lambda a: pd.DataFrame(a, copy=False).T, lambda a: a.T),
        (lambda a: pd.DataFrame(a, copy=False)[2], lambda a: a[:, 2]),
    ],
)
@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_pandas_is_read_in_place(wrap, part, dtype):
    data = np.arange(12, dtype=dtype).reshape(3, 4)
    assert_same_memory(seen(wrap(data)), part(data))


def test_a_compiled_module_reads_pandas_in_place():
    data = np.arange(8.0)[::2]
    assert_same_memory(ir_seen.array(pd.Series(data, copy=False)), data)


def test_a_nullable_column_with_no_missing_value_is_read_in_place():
    data = np.array([2**62 + 1, 5])
    column = pd.Series(pd.arrays.IntegerArray(data, np.zeros(2, bool)), copy=False)
    assert_same_memory(seen(column), data)


def test_categorical_codes_are_read_in_place():
    labels = pd.Series(list("abca"), dtype="category")
    assert_same_memory(seen(labels.array.codes), labels.array.codes)
    assert seen(labels.cat.codes).tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize("make", [pd.Series, pd.Index, lambda a: pd.DataFrame({"a": a})["a"]])
def test_what_pandas_may_share_is_never_written(make):
    original = make(np.ones(9))
    with pytest.raises(ValueError, match="'x' is written to"):
        double(original[:])
    assert not seen(original).flags.writeable
    assert original.tolist() == [1] * 9


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "Float64", "boolean", "category"])
@pytest.mark.parametrize(
    "form", [lambda s: s, lambda s: s.array, pd.Index, lambda s: pd.DataFrame({"a": 1.0, "b": s})]
)
def test_missing_values_are_refused(dtype, form):
    with pytest.raises(ValueError, match=rf"argument 'x' has dtype {dtype} and missing values"):
        seen(form(pd.Series([1, None], dtype=dtype)))


def test_missing_values_are_refused_by_a_compiled_module():
    for function in (ir_seen.array, ir_seen.vector):
        with pytest.raises(ValueError, match="missing values"):
            function(pd.Series([1, None], dtype="Float64"))


@pytest.mark.parametrize(
    ("counted", "columns"),
    [(lambda n: n, "itercolumns"), (lambda n: lambda: n, "iter_columns")],
    ids=["arrow", "polars"],
)
def test_nulls_of_other_libraries_are_refused(counted, columns):
    class Column(SimpleNamespace):
        def __array__(self, dtype=None, copy=None):
            return np.array([np.nan])

    whole, holed = Column(null_count=counted(0)), Column(null_count=counted(1))
    assert np.isnan(seen(whole)) and np.isnan(seen(Column(**{columns: lambda: [whole]})))
    for refused in (holed, Column(**{columns: lambda: [whole, holed]})):
        with pytest.raises(ValueError, match="'x' has missing values"):
            seen(refused)


def test_nan_in_a_float_column_is_a_value():
    plain = pd.Series([1, np.nan])
    for column in (plain, plain.array, plain.astype("Sparse[float]"), plain.to_frame()):
        assert np.array_equal(seen(column).ravel(), [1, np.nan], equal_nan=True)


def test_mixed_columns_are_converted_only_if_that_is_exact():
    assert seen(pd.DataFrame({"id": [2**53], "w": [0.5]})).tolist() == [[2**53, 0.5]]
    assert seen(pd.DataFrame({"id": [1], "w": [0.5]})[:0]).shape == (0, 2)
    for ids in ([2**53 + 1], [-(2**63)], np.array([2**64 - 1], np.uint64)):
        with pytest.raises(ValueError, match="column 'id' of argument 'x' holds integers"):
            seen(pd.DataFrame({"id": ids, "other": [-1], "w": [0.5]}))


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(["a"]),
        pd.Series(["a"], dtype="category"),
        pd.to_datetime(pd.Series(["2020-01-01"]), utc=True),
        pd.MultiIndex.from_tuples([(1, 2)]),
    ],
)
def test_columns_that_hold_no_numbers_are_refused(column):
    with pytest.raises(TypeError, match="'x' has dtype"):
        seen(column)


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_the_parts_of_a_sparse_matrix_are_used_in_place(rng, index_type):
    dense, x = rng.integers(0, 2, (20, 30)) * rng.random((20, 30)), rng.random(30)
    matrix = scipy.sparse.csr_array(dense)
    matrix.indices = matrix.indices.astype(index_type)
    matrix.indptr = matrix.indptr.astype(index_type)
    for part in (matrix.indptr, matrix.indices, matrix.data, *matrix.tocoo().coords):
        assert_same_memory(seen(part), part)
    double(matrix.data)
    assert np.array_equal(matrix.toarray(), 2 * dense)
    assert np.allclose(spmv(matrix.indptr, matrix.indices, matrix.data, x), 2 * dense @ x)


def test_a_whole_sparse_matrix_gets_advice():
    with pytest.raises(TypeError, match=r"'x' is a csr_array.*pass its parts"):
        seen(scipy.sparse.csr_array(np.eye(2)))


class Producer:
    def __init__(self, data):
        self.data = data

    def __dlpack__(self, **options):
        return self.data.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.data.__dlpack_device__()


@pytest.mark.parametrize("part", [np.s_[:], np.s_[::-1, 1], np.s_[1:, ::2]])
@pytest.mark.parametrize("dtype", [np.bool_, np.uint16, np.float16, np.float64])
def test_dlpack_is_read_in_place(part, dtype):
    data = np.arange(12).reshape(3, 4).astype(dtype)[part]
    assert_same_memory(seen(Producer(data)), data)


def test_dlpack_is_written_where_numpy_may_write():
    data = np.ones(9)
    if np.from_dlpack(data).flags.writeable:
        double(Producer(data))
        assert data.tolist() == [2] * 9
        data.flags.writeable = False
    with pytest.raises(ValueError, match="'x' is written to"):
        double(Producer(data))


def test_a_result_keeps_the_producers_memory_alive():
    result = seen(Producer(np.arange(2.0**17)))
    np.ones(2**17)
    assert np.array_equal(result, np.arange(2.0**17))


def test_a_producer_that_refuses_is_named():
    with pytest.raises(TypeError, match="'x' cannot be used as an array on the CPU"):
        seen(Producer(np.ones(3, ">f8")))


def test_the_array_interface_is_read_in_place():
    class Image:
        pixels = np.arange(6, dtype=np.uint8).reshape(2, 3)
        __array_interface__ = pixels.__array_interface__

    assert_same_memory(seen(Image()), Image.pixels)
