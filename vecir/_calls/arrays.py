"""The slow paths of argument binding, which the extension calls for all but plain arrays."""

from __future__ import annotations

import sys
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._kernels.advice import NO_EXTENSIONS, advice_on
from .tables import refuse_altered, with_common_dtype

Array = NDArray[Any]

BINARY_OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
OTHER_OPERATORS = "neg pos abs invert lt le gt ge eq ne getitem setitem iter len"

# A subclass that replaces one of these makes a function mean something else than its kernel does.
MEANINGFUL_METHODS = frozenset(
    [f"__{side}{name}__" for name in BINARY_OPERATORS.split() for side in ("", "r", "i")]
    + [f"__{name}__" for name in OTHER_OPERATORS.split()]
    + "__array_ufunc__ __array_function__ sum prod min max mean dot fill".split()
)

# Their indexing differs only in the class of what it gives.
PLAIN_CLASSES = (object, np.ndarray, np.memmap, np.recarray)


def _has_own_meaning(subclass: type) -> bool:
    owners = (base for base in subclass.__mro__ if base not in PLAIN_CLASSES)
    return any(not MEANINGFUL_METHODS.isdisjoint(vars(base)) for base in owners)


def _without_subclass(value: Array, name: str) -> Array:
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array; pass its .data and .mask as two arrays")
    if _has_own_meaning(type(value)):
        warnings.warn(
            f"{name} is a {type(value).__name__}, whose own indexing and arithmetic compiled code "
            "ignores; if its bare numbers are meant, pass np.asarray of it",
            stacklevel=3,
        )
    return np.asarray(value)


def _converted(value: object, name: str, dtype: np.dtype[Any] | None = None) -> Array:
    try:
        array = with_common_dtype(value, np.asarray(value, dtype))
    except (TypeError, ValueError, OverflowError) as error:
        raise type(error)(f"{name} cannot be made an array: {error}") from None
    refuse_altered(value, array, name)
    return array


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def _describes_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__array_interface__")


def _from_dlpack(value: Any, name: str) -> Array:
    """Only a producer that can promise not to copy is written to."""
    refusals = BufferError, RuntimeError, TypeError, ValueError
    try:
        array = np.from_dlpack(value, copy=False)
    except refusals:
        try:
            array = _read_only((np.asarray if _describes_array(value) else np.from_dlpack)(value))
        except refusals as error:
            raise TypeError(f"{name} cannot be used as an array on the CPU: {error}") from None
    refuse_altered(value, array, name)
    return array


def as_array(value: Any, name: str) -> Array:
    """`value`'s own memory where it offers that, and else a read-only array of its items.

    What `__array__` gives may be a copy, or be shared until it is written to, so it is only read.
    """
    if isinstance(value, np.ndarray):
        return _without_subclass(value, name)
    if isinstance(value, np.void):
        return np.asarray(value)
    if hasattr(value, "__dlpack__"):
        return _from_dlpack(value, name)
    if isinstance(value, list | tuple | range) or _describes_array(value):
        return _read_only(_converted(value, name))
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        advice = advice_on(type(value))
        if hasattr(value, "tocsr"):
            advice = "pass its parts, such as .indptr, .indices and .data"
        elif hasattr(value, "_numba_type_"):
            advice = advice or NO_EXTENSIONS
        message = f"{name} is a {type(value).__name__}, not an array or a number"
        raise TypeError(f"{message}; {advice}" if advice else message) from None


def as_vector(value: object, dtype: np.dtype[Any], name: str) -> Array:
    """A contiguous array in native byte order. Only Python numbers are converted to `dtype`."""
    if isinstance(value, np.ndarray):
        array = _without_subclass(value, name)
    else:
        array = _converted(value, name)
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


def _position_in(copy: Array, offset: int) -> Array:
    """The indices of the element that lies `offset` bytes after the first."""
    axes = [axis for axis in range(copy.ndim) if copy.shape[axis] > 1]
    offset -= sum(min(copy.strides[axis], 0) * (copy.shape[axis] - 1) for axis in axes)
    position = np.zeros(copy.ndim, int)
    for axis in sorted(axes, key=lambda axis: -abs(copy.strides[axis])):
        steps, offset = divmod(offset, abs(copy.strides[axis]))
        position[axis] = steps if copy.strides[axis] > 0 else copy.shape[axis] - 1 - steps
    return position


def place_in_original(view: Array, copy: Array, original: Array) -> tuple[int, ...] | None:
    """The offset and then the strides, in bytes, that pick from `original` what `view` picks from
    its `copy`. None if there are none, as for most reshapes of an array with gaps."""
    offset = view.ctypes.data - copy.ctypes.data
    if view.itemsize != copy.itemsize:
        return None
    if view.size == 0:
        return 0, *view.strides
    if copy.strides == original.strides:
        return offset, *view.strides
    first = _position_in(copy, offset)
    steps = np.zeros((view.ndim, copy.ndim), int)
    for axis in range(view.ndim):
        if view.shape[axis] > 1:
            steps[axis] = _position_in(copy, offset + view.strides[axis]) - first
    reach = steps.T * (np.array(view.shape, int) - 1)
    lowest, highest = first + reach.clip(max=0).sum(1), first + reach.clip(min=0).sum(1)
    if (lowest < 0).any() or (highest >= copy.shape).any():
        return None
    return tuple((np.vstack([first, steps]) @ np.array(original.strides, int)).tolist())


def refuse_overlap(first: Array, first_name: str, second: Array, second_name: str) -> None:
    if np.shares_memory(first, second):
        raise ValueError(
            f"{first_name} and {second_name} overlap and one is written to, but the byte order, "
            "alignment or layout of one of them needs a copy; pass a copy of your own"
        )
