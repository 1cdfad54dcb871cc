"""Columns and tables of Polars, Arrow and pandas arrive with their values, or not at all."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from kernel_tools import kernel

pl = pytest.importorskip("polars")

seen = kernel("def f(x):\n    return x")
ODD = 2**53 + 1

TABLES = {
    "polars": pl.DataFrame,
    "polars struct": lambda columns: pl.DataFrame(columns).to_struct(),
    "polars Int128": lambda columns: pl.DataFrame(columns, schema_overrides={"id": pl.Int128}),
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
    "arrow dictionary": lambda c: pa.table(c | {"id": pa.array(c["id"]).dictionary_encode()}),
    "pandas categorical": lambda columns: pd.DataFrame(columns).astype({"id": "category"}),
    "pandas nullable": lambda columns: pd.DataFrame(columns).astype({"id": "Int64"}),
    "pandas arrow": lambda columns: pd.DataFrame(columns).astype({"id": "int64[pyarrow]"}),
}


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_integers_beside_floats_are_never_rounded(make):
    assert seen(make({"w": [0.5, 1.5], "id": [2**53, -3]})).tolist() == [[0.5, 2**53], [1.5, -3]]
    for odd in (ODD, -ODD):
        with pytest.raises(ValueError, match="column 'id' of argument 'x' holds integers"):
            seen(make({"w": [0.5, 1.5], "id": [0, odd]}))


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_integers_of_both_signs_are_never_rounded(make):
    mixed = make({"id": np.array([ODD], np.uint64), "other": [-1]})
    try:
        np.asarray(mixed)
    except pl.exceptions.PanicException:
        pytest.skip("this release of Polars cannot convert such columns")
    with pytest.raises(ValueError, match="column 'id' of argument 'x' holds integers"):
        seen(mixed)
    assert seen(make({"id": [ODD], "other": [-1]})).tolist() == [[ODD, -1]]


def dictionary(values):
    return pa.DictionaryArray.from_arrays([0, 1], values)


COLUMNS = {
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([values[:1], values[1:]], pa.int64()),
    "arrow dictionary": dictionary,
    "arrow chunks of dictionaries": lambda values: pa.chunked_array([dictionary(values)]),
    "arrow table of dictionaries": lambda values: pa.table({"a": dictionary(values)}),
    "arrow runs": lambda values: pa.RunEndEncodedArray.from_arrays([1, 2], values),
    "arrow tensor": lambda values: pa.ExtensionArray.from_storage(
        pa.fixed_shape_tensor(pa.int64(), [2]), pa.array([values], pa.list_(pa.int64(), 2))
    ),
    "pandas of an arrow dictionary": lambda values: pd.Series(
        pd.arrays.ArrowExtensionArray(dictionary(values))
    ),
    "polars": pl.Series,
    "polars array": lambda values: pl.Series([[values]], dtype=pl.Array(pl.Int64, (1, 2))),
    "polars struct": lambda values: pl.Series([{"a": value} for value in values]),
}


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_a_null_is_refused_at_any_depth(make):
    if make is COLUMNS["arrow tensor"] and int(pa.__version__.split(".")[0]) < 27:
        pytest.skip("this release of Arrow may give a tensor's rows as objects")
    assert seen(make([ODD, 2])).ravel().tolist() == [ODD, 2]
    with pytest.raises(ValueError, match="argument 'x' has missing values"):
        seen(make([None, 2]))


def test_a_null_that_a_slice_leaves_out_does_no_harm():
    assert seen(pa.array([None, 2])[1:]).tolist() == [2]
    assert seen(pl.Series([[None], [2]], dtype=pl.Array(pl.Int64, 1))[1:]).tolist() == [[2]]


def test_arrows_packed_bools_are_read():
    got = seen(pa.array([True, False]))
    assert (got.dtype, got.tolist(), got.flags.writeable) == (bool, [True, False], False)
