"""The casts that signatures and `locals=` ask for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._kernels.signatures import Declared, Signature
from .arithmetic.casts import astype
from .arrays.records import Record
from .arrays.views import Array
from .emitter import Emitter, Ir
from .kinds import INT, Kind, numpy_kind
from .signals import Refusal
from .values.base import Counted, Value
from .values.choices import Choice
from .values.constants import is_none
from .values.mixed import Mixed, by_case
from .values.numbers import Number, Scalar
from .values.tuples import Tuple

# What a conversion costs, when signatures compete. Each outweighs any number of the one before.
EXACT, PROMOTED, SAFE, UNSAFE, IMPOSSIBLE = 0, 1, 2**8, 2**16, 2**24


def _cost(value: Value, type: Declared) -> int:
    if type.sort == "any" or (is_none(value) and type.sort in ("none", "optional")):
        return EXACT
    if isinstance(value, Choice):
        return _cost(value.other or value.constants[0], type)
    if type.sort == "optional":
        return PROMOTED + _cost(value, type.parts[0])
    if isinstance(value, Number) and type.sort == "number" and type.dtype is not None:
        given = value.kind.dtype
        if not np.can_cast(given, type.dtype):
            return UNSAFE + (given.kind == "f" != type.dtype.kind)
        return EXACT if given == type.dtype else PROMOTED if given.kind == type.dtype.kind else SAFE
    if isinstance(value, Record):
        is_same = (type.sort, type.dtype) == ("number", value.array.kind.dtype)
        return EXACT if is_same else IMPOSSIBLE
    if isinstance(value, Array):
        is_same = (type.sort, type.dtype, type.rank) == ("array", value.kind.dtype, value.rank)
        return EXACT if is_same else IMPOSSIBLE
    if isinstance(value, Tuple) and type.sort == "tuple" and len(value.values) == len(type.parts):
        return sum(map(_cost, value.values, type.parts))
    return EXACT if type.sort == "list" and value.is_container else IMPOSSIBLE


def best_signature(name: str, signatures: Sequence[Signature], args: Sequence[Value]) -> Signature:
    """The first of those that need the mildest conversions."""
    costs = [sum(map(_cost, args, signature.arguments)) for signature in signatures]
    if min(costs) >= IMPOSSIBLE:
        raise Refusal(
            f"{name} got ({', '.join(arg.describe() for arg in args)}), but takes only "
            f"{' or '.join(map(str, signatures))}",
            TypeError,
        )
    return signatures[costs.index(min(costs))]


def wrapped(e: Emitter, number: Number, kind: Kind) -> Scalar:
    """As `astype` converts, which never raises."""
    if number.kind.weak or isinstance(number, Mixed):
        if isinstance(number, Mixed) and not number.is_exact:
            return by_case(e, lambda x: wrapped(e, x, kind), number).number(e).cast(e, kind)
        if kind.is_integer and (
            number.kind.is_float or not kind.exact_integers.includes(number.bounds)
        ):
            return Scalar(kind, astype(e, number.convert(e, number.kind), number.kind, kind))
    return number.cast(e, kind)


def _held_as(e: Emitter, number: Number, kind: Kind) -> Number:
    """Numba computes with narrow integers in 64 bits, as the plain function does with a wide one.

    So such a cast cuts the value, but does not make the arithmetic that follows wrap early.
    """
    if number.kind == kind and not isinstance(number, Mixed):
        return number
    if not kind.is_integer or kind.bits == 64:
        return wrapped(e, number, kind)
    if number.kind == INT and kind.exact_integers.includes(number.bounds):
        return number
    return wrapped(e, number, kind).cast(e, INT)


def cast(e: Emitter, value: Value, type: Declared, subject: str, is_final: bool = False) -> Value:
    """With `is_final`, the value is about to be returned or stored, and gets exactly that type."""
    if type.sort == "optional" and isinstance(value, Choice) and value.other:
        return replace(value, other=cast(e, value.other, type.parts[0], subject, is_final))
    if type.sort == "optional":
        return value if is_none(value) else cast(e, value, type.parts[0], subject, is_final)
    if type.sort in ("number", "array"):
        value = value.for_numpy(e)
    if _cost(value, type) >= IMPOSSIBLE:
        raise Refusal(f"{subject} is {value.describe()}, but is declared as {type}", TypeError)
    if type.sort == "number" and not isinstance(value, Record):
        return (wrapped if is_final else _held_as)(e, value.number(e), numpy_kind(type.dtype))
    if type.sort == "tuple" and isinstance(value, Tuple):
        pairs = zip(value.values, type.parts, strict=True)
        return replace(value, values=tuple(cast(e, *pair, subject, is_final) for pair in pairs))
    return value


def cast_counter(e: Emitter, items: Counted, type: Declared) -> Counted:
    """A range nearly always fits its variable, which the optimizer then sees as a counter."""
    if (
        not items.is_plain
        or type.sort != "number"
        or not (kind := numpy_kind(type.dtype)).is_integer
    ):
        return items
    bounds = kind.exact_integers
    if kind.bits == 64:
        return items
    # One comparison tests both ends, since an `and` with a constant would fold and lose its hint.
    limit = e.index(bounds.high + 1)
    end = e.select(e.compare("sge", items.lower, bounds.low), items.upper, e.index(bounds.high + 2))
    fits = e.usually("arith.cmpi", end, limit, predicate="sle")

    def item(counter: Ir) -> Value:
        number = items.item(counter).number(e)
        both = (x.convert(e, INT) for x in (number, _held_as(e, number, kind)))
        return Scalar(INT, e.select(fits, *both), bounds)

    return replace(items, item=item, is_plain=False)
