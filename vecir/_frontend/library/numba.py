"""Numba's own functions. The registry has them by name, since vecir never imports Numba."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._kernels.signatures import ANY, Declared, parse_type
from ..._kernels.threads import get_num_threads
from ..arrays.shapes import one_or_many
from ..emitter import Emitter
from ..registry import implements
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import Constant
from ..values.indices import checked_index
from ..values.merging import select
from ..values.numbers import Literal, from_index, known_int
from ..values.tuples import Tuple

# A loop over a tuple is always unrolled, and what is constant is always known.
implements("numba.literal_unroll", "numba.literally")(lambda e, value, /: value)

# Always 0, as in plain Python. So a loop that keeps a result per thread is a plain accumulation.
implements("numba.get_thread_id")(lambda e: Literal(0))

# These types only serve to declare a typed list, which infers its type from its items anyway.
implements("numba.typeof")(lambda e, value, /: Constant(ANY))
implements("numba.ListType", "numba.Array")(lambda e, /, *parts: Constant(ANY))


def _tuple_type(items: Sequence[Value]) -> Value:
    parts = (parse_type(x.value) if isinstance(x, Constant) else ANY for x in items)
    return Constant(Declared("tuple", parts=tuple(parts)))


implements("numba.Tuple")(lambda e, types: _tuple_type(one_or_many(types)))
implements("numba.UniTuple")(lambda e, dtype, count: _tuple_type([dtype] * (known_int(count) or 0)))


@implements(get_num_threads)
def _thread_count(e: Emitter) -> Value:
    return from_index(e, e.op("vecir.threads_for", e.index(2**62)))


@implements("numba.to_fixed_tuple")
def _to_fixed_tuple(e: Emitter, array: Value, length: Value) -> Value:
    count = known_int(length)
    if count is None:
        raise Refusal("a tuple's length must be a constant")
    return Tuple(tuple(array.item(e, Literal(at)) for at in range(count)))


@implements("numba.tuple_setitem")
def _tuple_setitem(e: Emitter, tup: Value, idx: Value, val: Value) -> Value:
    if not isinstance(tup, Tuple):
        raise Refusal(f"expected a tuple, not {tup.describe()}", TypeError)
    position = checked_index(e, idx, e.index(len(tup.values)), 0)
    items = (select(e, e.compare("eq", position, at), val, x) for at, x in enumerate(tup.values))
    return replace(tup, values=tuple(items))
