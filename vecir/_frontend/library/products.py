"""Products of vectors and matrices, and norms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..._kernels import loops
from ..arrays.assignment import as_array
from ..arrays.elementwise import apply_ufunc, elementwise
from ..arrays.expression import DEAR, WORTH_STORING, Operand, allocate, lazy, lazy_copy
from ..arrays.folding import combine, fold
from ..arrays.memory_order import is_dense_along
from ..arrays.reshaping import flattened
from ..arrays.shapes import axis_numbers, common_sizes, require_equal, stretched, with_new_axes
from ..arrays.traversal import nest
from ..arrays.views import Array
from ..emitter import Emitter, Ir, Nesting
from ..kinds import FLOAT32, FLOAT64, Kind, promote
from ..registry import FUNCTIONS, implements, in_python, method
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE, Constant, is_none
from ..values.numbers import FALSE, Literal, Number, Scalar
from .elementwise import into
from .reductions import reduce_axes, squared_size, with_kept_axes

MISMATCH = "cannot multiply rows of size {} by columns of size {}"

# Up to this many terms, a sum is unrolled where it is used.
FEW_TERMS = 8

PANEL_DEPTH, PANEL_WIDTH = 128, 32
WHOLE_CHUNK = 16  # A loop with a multiple of this many iterations has no tail.


def _working_kind(kind: Kind) -> Kind:
    return FLOAT32 if kind.dtype == np.float16 else kind


def _inner_product(e: Emitter, x: Array, y: Array, kind: Kind) -> Number:
    """Of two rows of one size. Floats are fused and reordered, as BLAS does."""
    working = _working_kind(kind)

    def term(position: Sequence[Ir]) -> Number:
        factor = x.element(e, position).convert(e, working)
        return Scalar(working, combine(e, np.multiply, working, factor, y.element(e, position)))

    with e.with_settings(fastmath=True):
        size = y.sizes[0] if e.known(y.sizes[0]) else x.sizes[0]
        terms = lazy(e, working, [size], term, [Operand(x, True), Operand(y, True)])
        [total] = fold(
            e,
            terms,
            [e.number(0, working)],
            lambda old, element: [combine(e, np.add, working, old[0], element)],
        )
    return Scalar(working, total).cast(e, kind)


@partial(in_python, fastmath=True)
def _add_panel_product(a: Any, panel: Any, result: Any) -> None:
    """Four rows at a time share what they load from the panel, and keep their totals in registers.

    Rows past the end repeat the last one. Columns past the end are computed, but not stored.
    """
    last, width = len(a) - 1, result.shape[1]
    for i0 in range(0, len(a), 4):
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        for j in loops.lanes(-(-width // WHOLE_CHUNK) * WHOLE_CHUNK, assume_independent=True):
            t0 = t1 = t2 = t3 = result.dtype.type(0)
            for k in range(a.shape[1]):
                t0 += a[i0, k] * panel[k, j]
                t1 += a[i1, k] * panel[k, j]
                t2 += a[i2, k] * panel[k, j]
                t3 += a[i3, k] * panel[k, j]
            if j < width:
                t0, t1 = t0 + result[i0, j], t1 + result[i1, j]
                t2, t3 = t2 + result[i2, j], t3 + result[i3, j]
                result[i0, j], result[i1, j], result[i2, j], result[i3, j] = t0, t1, t2, t3


@in_python
def _multiply_matrices(a: Any, b: Any, result: Any) -> None:
    """Each block of `b` is copied into a panel, whose rows lie together in the first cache."""
    panel = np.zeros((min(len(b), PANEL_DEPTH), PANEL_WIDTH), b.dtype)
    for k in range(0, len(b), PANEL_DEPTH):
        for j in range(0, b.shape[1], PANEL_WIDTH):
            block = b[k : k + PANEL_DEPTH, j : j + PANEL_WIDTH]
            panel[: len(block), : block.shape[1]] = block
            _add_panel_product(a[:, k : k + PANEL_DEPTH], panel, result[:, j : j + PANEL_WIDTH])


def _as_kind(e: Emitter, array: Array, kind: Kind) -> Array:
    return array if array.kind == kind else lazy_copy(e, array, kind)


def _is_short(e: Emitter, *sizes: Ir) -> bool:
    return any(0 < (e.known(size) or 0) <= FEW_TERMS for size in sizes)


def _matrix_by_matrix(e: Emitter, a: Array, b: Array, kind: Kind) -> Array:
    """The axes before the last two broadcast."""
    batch = common_sizes(e, [x.with_axes(x.axes[:-2]) for x in (a, b)])
    sizes = [*batch, a.sizes[-2], b.sizes[-1]]

    def matrices(position: Sequence[Ir], *arrays: Array) -> list[Array]:
        at = dict(enumerate(position[: len(batch)]))
        return [stretched(e, x, [*batch, *x.sizes[-2:]]).at(e, at) for x in arrays]

    def element(position: Sequence[Ir]) -> Number:
        left, right = matrices(position, a, b)
        row, column = left.at(e, {0: position[-2]}), right.at(e, {1: position[-1]})
        return _inner_product(e, row, column, kind)

    if _is_short(e, a.sizes[-1], b.sizes[-2]) or e.is_within(Nesting.MARKED):
        return lazy(e, kind, sizes, element, [Operand(x, is_covered=False) for x in (a, b)], DEAR)

    working = _working_kind(kind)
    a, b = (_as_kind(e, x, working).stored(e) for x in (a, b))
    result = allocate(e, working, sizes, will_be_filled=False)

    def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
        _multiply_matrices(e, *matrices(position, a, b, result))
        return []

    nest(e, batch, [], visit)
    return _as_kind(e, result, kind)


def _matrix_by_vector(e: Emitter, a: Array, x: Array, kind: Kind) -> Array:
    """It goes through the matrix in its order in memory."""
    is_short = _is_short(e, a.sizes[-1], x.sizes[0])
    if is_dense_along(a, -2) and not is_short and not e.is_within(Nesting.MARKED):
        working = _working_kind(kind)
        columns = _as_kind(e, _transposed(a), working)
        factors = with_new_axes(e, x.with_axes([replace(x.axes[0], size=a.sizes[-1])]), [1])
        terms = as_array(e, apply_ufunc(e, np.multiply, [columns, factors]))
        return _as_kind(e, as_array(e, reduce_axes(e, np.add, terms, [a.rank - 2], working)), kind)
    return lazy(
        e,
        kind,
        a.sizes[:-1],
        lambda position: _inner_product(e, a.at(e, dict(enumerate(position))), x, kind),
        [Operand(a), Operand(x, is_covered=False)],
        DEAR,
    )


def _transposed(array: Array) -> Array:
    return array.with_axes([*array.axes[:-2], *array.axes[:-3:-1]])


@implements(np.matmul)
def _matmul(e: Emitter, x1: Value, x2: Value, /, out: Value = NONE) -> Value:
    a, b = as_array(e, x1), as_array(e, x2)
    if not a.axes or not b.axes:
        raise Refusal("'@' needs arrays with at least one axis; use '*' for a number", ValueError)
    require_equal(e, a.sizes[-1], b.sizes[-min(b.rank, 2)], ValueError, MISMATCH)
    if a.rank == 1 < b.rank:
        a, b = _transposed(b), a
    multiply = (
        _matrix_by_matrix if b.rank > 1 else _matrix_by_vector if a.rank > 1 else _inner_product
    )
    return into(e, "np.matmul", out, multiply(e, a, b, promote(a.kind, b.kind)))


@implements(np.dot)
@method(Array, "dot")
def _dot(e: Emitter, a: Value, b: Value, out: Value = NONE) -> Value:
    left, right = as_array(e, a), as_array(e, b)
    if not left.axes or not right.axes:
        return into(e, "np.dot", out, apply_ufunc(e, np.multiply, [left, right]))
    if left.rank == 1 or right.rank <= 2:
        return _matmul(e, left, right, out)
    rows = with_new_axes(e, left, range(left.rank - 1, left.rank + right.rank - 2))
    result = as_array(e, _matmul(e, rows, right))
    return into(e, "np.dot", out, result.at(e, {result.rank - 2: e.index(0)}))


@implements(np.vdot)
def _vdot(e: Emitter, a: Value, b: Value, /) -> Value:
    left, right = (flattened(e, as_array(e, x)) for x in (a, b))
    return _matmul(e, apply_ufunc(e, np.conjugate, [left]) if left.kind.is_complex else left, right)


@implements(np.inner)
def _inner(e: Emitter, a: Value, b: Value, /) -> Value:
    left, right = as_array(e, a), as_array(e, b)
    return _dot(e, left, _transposed(right) if left.axes and right.rank > 1 else right)


@implements(np.outer)
def _outer(e: Emitter, a: Value, b: Value) -> Value:
    return FUNCTIONS[np.multiply.outer](e, *(flattened(e, as_array(e, x)) for x in (a, b)))


@implements(np.cross)
def _cross(e: Emitter, a: Value, b: Value) -> Value:
    pair = as_array(e, a), as_array(e, b)
    if not all(x.axes for x in pair):
        raise Refusal("np.cross takes arrays with at least one axis", ValueError)
    for x in pair:
        message = "np.cross got a vector of size {}, and in a kernel it needs size {}"
        require_equal(e, x.sizes[-1], e.index(3), ValueError, message)
    kind, sizes = promote(*(x.kind for x in pair)), common_sizes(e, pair)
    left, right = (stretched(e, x, sizes) for x in pair)

    def element(position: Sequence[Ir]) -> Number:
        ahead = [e.with_int("arith.addi", position[-1], step) for step in (1, 2)]
        j, k = ([*position[:-1], e.with_int("arith.remui", at, 3)] for at in ahead)
        first, second = (
            combine(e, np.multiply, kind, left.element(e, p).convert(e, kind), right.element(e, q))
            for p, q in ((j, k), (k, j))
        )
        return Scalar(kind, combine(e, np.subtract, kind, first, Scalar(kind, second)))

    return lazy(e, kind, [*sizes[:-1], e.index(3)], element, [*map(Operand, pair)], WORTH_STORING)


@implements(np.linalg.norm)
def _norm(
    e: Emitter, x: Value, ord: Value = NONE, axis: Value = NONE, keepdims: Value = FALSE
) -> Value:
    array = as_array(e, x)
    array = array if array.kind.is_inexact else lazy_copy(e, array, FLOAT64)
    axes = list(range(array.rank)) if is_none(axis) else axis_numbers(axis, array.rank)
    if not isinstance(ord, Constant | Literal):
        raise Refusal("ord must be a constant, or a global variable")
    order, kind = "fro" if ord.value == "f" else ord.value, array.kind.word or array.kind
    if len(axes) not in (1, 2) and not (order is None and is_none(axis)):
        raise Refusal("a norm is taken over one axis or two", ValueError)

    def over(ufunc: np.ufunc, terms: Value, numbers: Sequence[int], initial: Value = NONE) -> Value:
        return reduce_axes(e, ufunc, as_array(e, terms), sorted(numbers), kind, initial)

    def extreme(is_greatest: bool, terms: Value, number: int) -> Value:
        if is_greatest:
            return over(np.maximum, terms, [number], Literal(0))
        return over(np.minimum, terms, [number])

    if order is None or order == (2 if len(axes) == 1 else "fro"):
        squares = elementwise(e, partial(squared_size, e), [array])
        norm = apply_ufunc(e, np.sqrt, [over(np.add, squares, axes)])
        return with_kept_axes(e, norm, axes, keepdims)
    sizes = apply_ufunc(e, np.absolute, [array])
    if len(axes) == 2 and order in (1, -1, np.inf, -np.inf):
        summed, other = axes if order in (1, -1) else axes[::-1]
        norm = extreme(order > 0, over(np.add, sizes, [summed]), other - (other > summed))
    elif len(axes) == 2 and order in (2, -2, "nuc"):
        raise Refusal("this norm needs singular values; take it outside the kernel")
    elif len(axes) == 2 or isinstance(order, str):
        raise Refusal(f"there is no norm of order {order!r} over these axes", ValueError)
    elif order in (np.inf, -np.inf):
        norm = extreme(order > 0, sizes, axes[0])
    elif order in (0, 1):
        norm = over(np.add, sizes if order else apply_ufunc(e, np.not_equal, [array, FALSE]), axes)
    else:
        total = over(np.add, apply_ufunc(e, np.power, [sizes, Literal(float(order))]), axes)
        norm = apply_ufunc(e, np.power, [total, Literal(1 / float(order))])
    return with_kept_axes(e, norm, axes, keepdims)
