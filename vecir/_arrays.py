"""The slow paths of argument binding, which the extension calls for all but plain arrays."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _refuse_masked(value: object, name: str) -> None:
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array; pass its .data and .mask as two arrays")


def _refuse_altered_column(column: Any, made: np.dtype[Any], name: str) -> None:
    """pandas turns whatever has no NumPy dtype of its own into floats, without a word."""
    own, pandas = column.dtype, sys.modules["pandas"]
    is_plain_float = own.kind == "f" and getattr(own, "na_value", None) is not pandas.NA
    if not isinstance(own, np.dtype) and not is_plain_float and column.isna().any():
        raise ValueError(
            f"{name} has dtype {own} and missing values; fill or drop them, or choose what they "
            "become with .to_numpy(dtype, na_value=...)"
        )
    if own.kind in "iu" and made.kind == "f" and len(column):
        if max(int(column.max()), -int(column.min())) > 2 ** (np.finfo(made).nmant + 1):
            raise ValueError(
                f"{name} holds integers that are too large for {made}, the common dtype of the "
                "columns; pass the columns one by one"
            )


def _has_nulls(value: Any) -> bool:
    """For a table or a column of Polars or Arrow."""
    for method in ("iter_columns", "itercolumns"):
        if hasattr(value, method):
            return any(map(_has_nulls, getattr(value, method)()))
    nulls = getattr(value, "null_count", 0)  # a number in Arrow, and a method in Polars
    return bool(nulls() if callable(nulls) else nulls)


def _refuse_altered(value: Any, array: Array, name: str) -> None:
    if array.dtype.kind not in "fO":
        return
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.DataFrame):
        for position, (label, dtype) in enumerate(value.dtypes.items()):
            if dtype != array.dtype:
                column = value.iloc[:, position]
                _refuse_altered_column(column, array.dtype, f"column {label!r} of {name}")
    elif pandas and isinstance(
        value, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray
    ):
        _refuse_altered_column(value, array.dtype, name)
    elif _has_nulls(value):
        raise ValueError(f"{name} has missing values; fill or drop them")


def _converted(value: object, name: str, dtype: np.dtype[Any] | None = None) -> Array:
    try:
        array = np.asarray(value, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise type(error)(f"{name} cannot be made an array: {error}") from None
    _refuse_altered(value, array, name)
    return array


def _describes_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__array_interface__")


def as_array(value: Any, name: str) -> Array:
    """`value`'s own memory where it offers that, and else a read-only array of its items.

    What `__array__` gives may be a copy, or be shared until it is written to, so it is only read.
    """
    _refuse_masked(value, name)
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if hasattr(value, "__dlpack__"):
        try:
            return np.from_dlpack(value)
        except (BufferError, RuntimeError, TypeError) as error:
            raise TypeError(f"{name} cannot be used as an array on the CPU: {error}") from None
    if isinstance(value, list | tuple | range) or _describes_array(value):
        array = _converted(value, name).view()
        array.flags.writeable = False
        return array
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        is_sparse = hasattr(value, "tocsr")
        raise TypeError(
            f"{name} is a {type(value).__name__}, not an array or a number"
            + "; pass its parts, such as .indptr, .indices and .data" * is_sparse
        ) from None


def as_vector(value: object, dtype: np.dtype[Any], name: str) -> Array:
    """A contiguous array in native byte order. Only Python numbers are converted to `dtype`."""
    _refuse_masked(value, name)
    array = _converted(value, name)
    if not isinstance(value, np.ndarray):
        if (
            array.dtype.kind in "iu"
            and dtype.kind == "i"
            and array.max(initial=0) > np.iinfo(dtype).max
        ):
            dtype = np.dtype(f"u{dtype.itemsize}")
        if array.dtype.kind in "biu" or array.dtype.kind == dtype.kind:
            array = _converted(value, name, dtype)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def copy_with_strides(array: Array, strides: list[int | None] | None, name: str) -> Array:
    """An aligned copy in native byte order, with these strides, in elements, or in C order.

    A stride of None is free, and takes the next multiple of all that the others cover.
    """
    dtype = array.dtype.newbyteorder("=")
    if strides is None or array.size == 0:
        return np.array(array, dtype, order="C")

    steps = [0] * array.ndim
    covered = 1
    fixed = sorted(
        (abs(stride), axis, stride) for axis, stride in enumerate(strides) if stride is not None
    )
    for distance, axis, stride in fixed:
        if array.shape[axis] > 1 and distance < covered:
            raise ValueError(
                f"{name} has shape {array.shape}, which would overlap itself in its type's layout"
            )
        steps[axis] = stride
        covered += distance * (array.shape[axis] - 1)
    for axis in reversed(range(array.ndim)):
        if strides[axis] is None:
            steps[axis] = covered
            covered *= array.shape[axis]

    first = -sum(
        step * (size - 1) for step, size in zip(steps, array.shape, strict=True) if step < 0
    )
    item = dtype.itemsize
    copy = np.ndarray(
        array.shape, dtype, np.empty(covered, dtype), first * item, [step * item for step in steps]
    )
    copy[...] = array
    return copy


def refuse_overlap(first: Array, first_name: str, second: Array, second_name: str) -> None:
    if np.shares_memory(first, second):
        raise ValueError(
            f"{first_name} and {second_name} overlap and one is written to, but the byte order, "
            "alignment or layout of one of them needs a copy; pass a copy of your own"
        )
