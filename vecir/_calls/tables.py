"""Columns and tables of pandas, Polars and Arrow, which may change values to make an array."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _is_from(library: str, value: object, *classes: str) -> bool:
    """Without importing the library, since no value can be from one that is not loaded."""
    module = sys.modules.get(library)
    return any(isinstance(value, getattr(module, name, ())) for name in classes)


def _is_pandas_column(value: object) -> bool:
    return _is_from("pandas", value, "Series", "Index") or _is_from(
        "pandas.api.extensions", value, "ExtensionArray"
    )


def _columns(table: Any, made: np.dtype[Any]) -> Iterator[tuple[object, Any]] | None:
    """Those that may have changed, with their labels. None for anything but a table."""
    if _is_from("pandas", table, "DataFrame"):
        dtypes = enumerate(table.dtypes.items())
        return ((label, table.iloc[:, at]) for at, (label, dtype) in dtypes if dtype != made)
    for method, labels in (("iter_columns", "columns"), ("itercolumns", "column_names")):
        if hasattr(table, method):
            return zip(getattr(table, labels, count()), getattr(table, method)(), strict=False)
    return None


def _contents(column: Any) -> list[Any]:
    """What a nested or encoded column holds. Its own count of nulls leaves out theirs."""
    if _is_pandas_column(column) and _is_from("pandas", column.dtype, "ArrowDtype"):
        return [getattr(column, "array", column).__arrow_array__()]
    if _is_from("polars", column, "Series"):
        if _is_from("polars", column.dtype, "Struct"):
            return [column.struct.unnest()]
        return [column.arr.explode()] if _is_from("polars", column.dtype, "Array") else []
    if _is_from("pyarrow", column, "ChunkedArray"):
        return list(column.chunks)
    if _is_from("pyarrow", column, "DictionaryArray"):
        return [column.dictionary_decode()]
    if _is_from("pyarrow", column, "RunEndEncodedArray"):
        return [column.values.slice(column.find_physical_offset(), column.find_physical_length())]
    if _is_from("pyarrow", column, "ExtensionArray"):
        return [column.storage]
    return [column.flatten()] if _is_from("pyarrow", column, "FixedSizeListArray") else []


def _refuse_missing(column: Any, name: str) -> None:
    if not _is_pandas_column(column):
        nulls = getattr(column, "null_count", 0)  # a number in Arrow, and a method in Polars
        if nulls() if callable(nulls) else nulls:
            raise ValueError(f"{name} has missing values; fill or drop them")
        return
    own, missing = column.dtype, sys.modules["pandas"].NA
    is_plain_float = own.kind == "f" and getattr(own, "na_value", None) is not missing
    if not isinstance(own, np.dtype) and not is_plain_float and column.isna().any():
        raise ValueError(
            f"{name} has dtype {own} and missing values; fill or drop them, or choose what they "
            "become with .to_numpy(dtype, na_value=...)"
        )


def _largest_integer(column: Any) -> int:
    """In magnitude. It is 0 for a column of anything else."""
    if _is_from("polars", column, "Series"):
        # NumPy has no dtype for Int128, and Polars takes a time beside numbers for an integer.
        is_integer = column.dtype.is_integer() or column.dtype.is_temporal()
        column = column.to_physical()
    else:
        column = np.asarray(column)
        is_integer = column.dtype.kind in "iu"
    return max(int(column.max()), -int(column.min())) if is_integer and len(column) else 0


def refuse_altered(value: Any, array: NDArray[Any], name: str, is_part: bool = False) -> None:
    """Raises ValueError unless `array`, which was made of `value`, has the same values."""
    if not array.size:
        return
    columns = _columns(value, array.dtype)
    if columns is not None:
        for label, column in columns:
            refuse_altered(column, array, f"column {label!r} of {name}", True)
        return
    _refuse_missing(value, name)
    contents = _contents(value)
    for part in contents:
        refuse_altered(part, array, name, True)
    if is_part and not contents and array.dtype.kind == "f":
        if _largest_integer(value) > 2 ** (np.finfo(array.dtype).nmant + 1):
            raise ValueError(
                f"{name} holds integers that are too large for {array.dtype}, the common dtype of "
                "the columns; pass the columns one by one"
            )


def with_common_dtype(value: Any, array: NDArray[Any]) -> NDArray[Any]:
    """pandas makes objects of a table's numbers if a column is nullable, or holds bools."""
    if array.dtype.kind != "O" or not _is_from("pandas", value, "DataFrame"):
        return array
    columns = [np.asarray(column) for _, column in value.items()]
    are_numbers = all(column.dtype.kind in "biuf" for column in columns)
    return np.column_stack(columns) if columns and are_numbers else array
