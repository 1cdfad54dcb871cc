"""Reading the parameters that many functions share, such as flags, dtypes, shapes and axes."""

from __future__ import annotations

from ..arrays.assignment import as_array
from ..arrays.expression import lazy_copy
from ..arrays.reshaping import flattened
from ..arrays.shapes import axis_number, axis_numbers, product, sizes_from
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import INT64, Kind, numpy_kind
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import Constant, is_none
from ..values.numbers import Literal


def constant_flag(name: str, value: Value) -> bool:
    if not isinstance(value, Constant | Literal):
        raise Refusal(f"{name} must be a constant, or a global variable")
    return bool(value.value)


def constant_word(name: str, value: Value, *choices: str) -> str:
    if not isinstance(value, Constant) or value.value not in choices:
        raise Refusal(f"{name} must be one of the constants {', '.join(map(repr, choices))}")
    return str(value.value)


def kind_from(dtype: Value, default: Kind) -> Kind:
    if not isinstance(dtype, Constant):
        raise Refusal(
            f"a dtype must be a constant, such as np.float32 or a.dtype, not {dtype.describe()}"
        )
    return default if dtype.value is None else numpy_kind(dtype.value)


def require_c_order(order: Value) -> None:
    if not isinstance(order, Constant) or order.value not in (None, "C", "K"):
        raise Refusal("this works only in C order in a kernel; leave out order=, and use .T")


def checked_sizes(e: Emitter, shape: Value) -> list[Ir]:
    sizes = sizes_from(e, shape)
    for size in sizes:
        if (e.known(size) or -1) < 0:
            e.check(e.compare("sge", size, 0), ValueError, "negative dimensions are not allowed")
    return sizes


def axes_from(axis: Value, array: Array) -> list[int]:
    return list(range(array.rank)) if is_none(axis) else sorted(axis_numbers(axis, array.rank))


def with_axis(e: Emitter, a: Value, axis: Value) -> tuple[Array, int]:
    """Without an axis, the array counts as one row."""
    array = as_array(e, a)
    if is_none(axis) or not array.axes:
        array = flattened(e, array)
    return array, 0 if is_none(axis) else axis_number(axis, array.rank)


def integer_array(e: Emitter, what: str, value: Value) -> Array:
    """A boolean counts as 0 or 1."""
    array = as_array(e, value)
    if not array.kind.is_integral and e.known(product(e, array.sizes)) != 0:
        raise Refusal(f"{what} must be integers, not {array.kind.dtype}", TypeError)
    return array if array.kind.is_integer else lazy_copy(e, array, INT64)
