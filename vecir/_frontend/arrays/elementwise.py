"""Functions of numbers, applied to arrays with broadcasting."""

from __future__ import annotations

import operator as operators
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arithmetic import ufuncs
from ..arithmetic.operators import UFUNCS
from ..emitter import Emitter, Ir
from ..kinds import Kind
from ..registry import FUNCTIONS
from ..signals import Refusal
from ..values.base import Value
from ..values.numbers import Literal, Number, Scalar
from ..values.tuples import Tuple
from .assignment import as_array, assign
from .expression import CHEAP, DEAR, GATHER, WORTH_STORING, Operand, lazy, unstored
from .selection import selected, selection_of
from .shapes import common_sizes, stretched
from .views import Array

_CHEAP_UFUNCS = set(
    "add subtract multiply negative positive absolute fabs square sign minimum maximum fmin fmax "
    "floor ceil trunc rint isnan isinf isfinite signbit copysign conjugate invert bitwise_and "
    "bitwise_or bitwise_xor left_shift right_shift logical_and logical_or logical_xor logical_not "
    "equal not_equal less less_equal greater greater_equal".split()
)


def _operand(e: Emitter, value: Value) -> Array | Number:
    if isinstance(value, Tuple) or (isinstance(value, Array) and value.axes):
        return as_array(e, value)
    return value.number(e)


def _is_repeated(e: Emitter, array: Array, sizes: Sequence[Ir]) -> bool:
    """Whether broadcasting is known to read each of its elements many times."""
    lengths = [1] * (len(sizes) - array.rank) + [e.known(size) for size in array.sizes]
    return any(own == 1 != e.known(size) for own, size in zip(lengths, sizes, strict=True))


def elementwise(
    e: Emitter, function: Callable[..., Value], args: Sequence[Value], cost: int = CHEAP
) -> Value:
    """`function` takes numbers, and gives one or a tuple of them."""
    operands = [_operand(e, arg) for arg in args]
    arrays = [operand for operand in operands if isinstance(operand, Array)]
    if not arrays:
        return function(*operands)

    def on_elements(elements: Sequence[Value]) -> Sequence[Value]:
        remaining = iter(elements)
        with e.with_settings(is_on_arrays=True):
            result = function(*(next(remaining) if isinstance(x, Array) else x for x in operands))
        return result.values if isinstance(result, Tuple) else [result]

    with e.trial() as errors:
        samples = on_elements([Scalar(a.kind, e.number(0, a.kind)) for a in arrays])
    kinds = [sample.number(e).kind.strong for sample in samples]

    selections = [found for array in arrays if (found := selection_of(e, array))]
    first = selections[0] if len(selections) == len(arrays) and not errors else None
    if first and all((s.mask, s.sizes) == (first.mask, first.sizes) for s in selections):
        arrays, sizes = [selection.dense for selection in selections], first.mask.sizes
        views = arrays
    else:
        first, sizes = None, common_sizes(e, arrays)
        for array in arrays:
            expression = unstored(array)
            if expression and expression.cost >= WORTH_STORING and _is_repeated(e, array, sizes):
                expression.buffer(e)
        views = [stretched(e, array, sizes) for array in arrays]

    def compute(number: int, position: Sequence[Ir]) -> Number:
        return on_elements([view.element(e, position) for view in views])[number].number(e)

    reads = [Operand(array, is_aligned=True) for array in arrays]
    results = [
        lazy(e, kind, sizes, partial(compute, number), reads, cost, frozenset(errors))
        for number, kind in enumerate(kinds)
    ]
    if first:
        results = [selected(e, result, first.mask, first.sizes[0]) for result in results]
    return results[0] if len(results) == 1 else Tuple(tuple(results))


def apply_ufunc(e: Emitter, ufunc: np.ufunc, args: Sequence[Value]) -> Value:
    name, operands = ufunc.__name__, [_operand(e, arg) for arg in args]
    if len(args) != ufunc.nin:
        raise Refusal(
            f"np.{name} takes {ufunc.nin} argument{'s' * (ufunc.nin > 1)} here", TypeError
        )
    numbers = [x for x in operands if isinstance(x, Number)]
    if len(numbers) == len(operands):
        with e.with_settings(is_on_arrays=any(isinstance(arg, Array) for arg in args)):
            return ufuncs.apply(e, ufunc, numbers, may_take_root=True)
    # A Python int that does not fit raises even if the arrays are empty.
    if name not in ufuncs.RELATIONS and not name.startswith("logical_"):
        kinds = ufuncs.loop_kinds(ufunc, [operand.kind for operand in operands])
        operands = [
            x if isinstance(x, Array) or _stays_constant(x, kind) else x.cast(e, kind)
            for x, kind in zip(operands, kinds, strict=False)
        ]
    is_power = name == "power" and isinstance(operands[-1], Literal)
    is_cheap = name in _CHEAP_UFUNCS or (is_power and getattr(operands[-1], "value", 0) == 2)
    cost = CHEAP if is_cheap else GATHER if name in ("divide", "sqrt", "reciprocal") else DEAR
    may_take_root = isinstance(operands[-1], Number)
    return elementwise(e, lambda *x: ufuncs.apply(e, ufunc, x, may_take_root), operands, cost)


def _stays_constant(number: Number, kind: Kind) -> bool:
    return isinstance(number, Literal) and (not kind.is_integer or kind.fits(number.bounds.low))


def store_result(e: Emitter, name: str, target: Value, result: Value) -> None:
    """For `out=`, and for an operator that works in place."""
    if not isinstance(target, Array):
        raise Refusal(f"out= takes an array, not {target.describe()}", TypeError)
    kind = result.kind if isinstance(result, Array) else result.number(e).kind
    if not np.can_cast(kind.dtype, target.kind.dtype, "same_kind"):
        raise Refusal(
            f"{name} gives {kind.dtype} here, which NumPy will not store in {target.kind.dtype}; "
            "convert it with astype",
            TypeError,
        )
    if isinstance(result, Array) and result.rank > target.rank:
        raise Refusal(f"cannot store {result.describe()} in {target.describe()}", ValueError)
    assign(e, target, result)


def apply_operator(e: Emitter, operator: Any, operands: Sequence[Value]) -> Value | None:
    if not all(isinstance(operand, Array | Number | Tuple) for operand in operands):
        return None
    is_numpys = any(
        not operand.has_python_items if isinstance(operand, Array) else False
        for operand in operands
    )
    if not is_numpys:
        raise Refusal("a list or a buffer has no arithmetic; convert it with np.asarray")
    if operator is operators.matmul:
        return FUNCTIONS[np.matmul](e, *operands)
    [left, *_], right = operands, operands[-1]
    # NumPy computes `a ** 2` with `np.square`, which gives int8 for booleans.
    if operator is operators.pow and isinstance(left, Array) and right == Literal(2):
        return apply_ufunc(e, np.square, [left])
    return apply_ufunc(e, UFUNCS[operator], operands)


def apply_in_place(e: Emitter, operator: Any, target: Array, other: Value) -> None:
    target = target.stored(e)
    result = apply_operator(e, operator, [target, other])
    if result is None:
        raise Refusal(f"expected a number or an array, not {other.describe()}", TypeError)
    store_result(e, "this operator", target, result)
