"""Comparisons of numbers, as exact as Python and NumPy make them."""

from __future__ import annotations

import math
import operator
from itertools import product

import numpy as np

from ..emitter import Condition, Emitter, Ir
from ..kinds import FLOAT, INT, UINT64, Kind, promote
from ..signals import Refusal
from ..values.mixed import Mixed, alternatives, by_case
from ..values.numbers import Literal, Number, from_condition
from . import times
from .casts import astype


def _relate_complex(e: Emitter, relation: str, word: Kind, x: Ir, y: Ir) -> Ir:
    """NumPy orders them by their real parts, and then by their imaginary ones."""
    reals, imaginaries = zip(e.words(x), e.words(y), strict=True)
    on_tie = relate(e, relation, word, *imaginaries)
    otherwise = relate(e, relation, word, *reals)
    if relation != "ne":
        otherwise = e.op("arith.andi", otherwise, e.compare("ord", *imaginaries))
    return e.select(e.compare("oeq", *reals), on_tie, otherwise)


def is_nan(e: Emitter, kind: Kind, x: Ir) -> Ir:
    if kind.is_time:
        return times.is_nat(e, x)
    words = e.words(x)
    return e.compare("uno", words[0], words[-1]) if kind.has_nan else e.bit(False)


def relate(e: Emitter, relation: str, kind: Kind, x: Ir, y: Ir) -> Ir:
    if kind.is_record:
        raise Refusal("a kernel cannot compare whole records; compare their fields")
    if kind.is_time:
        return times.relate(e, relation, x, y)
    if kind.word:
        return _relate_complex(e, relation, kind.word, x, y)
    if kind.is_float:
        return e.compare("une" if relation == "ne" else f"o{relation}", x, y)
    sign = "" if relation in ("eq", "ne") else "s" if kind.is_signed else "u"
    return e.compare(sign + relation, x, y)


def _holds(relation: str, x: float, y: float) -> bool:
    return bool(getattr(operator, relation)(x, y))


def _against_far_constant(relation: str, x: Number, y: Number) -> bool | None:
    """The answer, if an integer meets a constant that lies beyond all values of its type."""
    for constant, other in ((x, y), (y, x)):
        if isinstance(constant, Literal) and not other.kind.is_float:
            value, kind = constant.value, other.kind
            if math.isinf(value) if constant.kind.is_float else not kind.fits(int(value)):
                return _holds(relation, *((value, 0) if constant is x else (0, value)))
    return None


def _compare_integers(e: Emitter, relation: str, x: Number, y: Number) -> Ir:
    """Exact, whatever the types: signs do not mix up."""
    kinds = [x.kind, y.kind]
    for side, number in enumerate((x, y)):
        if isinstance(number, Literal) and kinds[1 - side].is_integer:
            kinds[side] = kinds[1 - side]
    common = Kind(np.promote_types(kinds[0].dtype, kinds[1].dtype))
    if not common.is_float:
        return relate(e, relation, common, x.convert(e, common), y.convert(e, common))

    wide = [x.convert(e, INT), y.convert(e, INT)]
    signed = 0 if kinds[0].is_signed else 1
    if_negative = e.bit(_holds(relation, *((-1, 0) if signed == 0 else (0, -1))))
    is_negative = e.compare("slt", wide[signed], 0)
    return e.select(is_negative, if_negative, relate(e, relation, UINT64, *wide))


def _compare_int_with_float(e: Emitter, relation: str, x: Number, y: Number) -> Ir:
    """Python compares these exactly, so a tie after rounding is decided between integers."""
    reals = [x.convert(e, FLOAT), y.convert(e, FLOAT)]
    real = 0 if x.kind.is_float else 1
    integer = (x, y)[1 - real]
    if isinstance(integer, Literal):
        rounded = float(integer.value)
        tied = e.bit(_holds(relation, *((rounded, integer.value)[:: 1 - 2 * real])))
    else:
        wholes = [integer.convert(e, INT)] * 2
        wholes[real] = astype(e, reals[real], FLOAT, INT)
        if_beyond = e.bit(_holds(relation, *((1, 0) if real == 0 else (0, 1))))
        is_beyond = e.compare("oge", reals[real], 2**63)
        tied = e.select(is_beyond, if_beyond, relate(e, relation, INT, *wholes))
    return e.select(e.compare("oeq", *reals), tied, relate(e, relation, FLOAT, *reals))


def _float_kind(x: Number, y: Number) -> Kind | None:
    """The float type in which the two are compared, if it is simply that."""
    common = promote(x.kind, y.kind)
    may_round = any(
        not v.kind.is_float and not FLOAT.exact_integers.includes(v.bounds) for v in (x, y)
    )
    are_integers = not x.kind.is_float and not y.kind.is_float
    return None if are_integers or (common.weak and may_round) else common.strong


def _compare_mixed(e: Emitter, relation: str, x: Number, y: Number) -> Condition:
    pairs = [(a, b) for (_, a), (_, b) in product(alternatives(x), alternatives(y))]
    kinds = {_float_kind(*pair) for pair in pairs}
    if len(kinds) == 1 and (kind := kinds.pop()):
        return relate(e, relation, kind, x.convert(e, kind), y.convert(e, kind))
    are_exact = all(v.is_exact for v in (x, y) if isinstance(v, Mixed))
    if are_exact and not x.kind.is_float and not y.kind.is_float:
        return compare(e, relation, *(v.common if isinstance(v, Mixed) else v for v in (x, y)))
    return by_case(e, lambda a, b: from_condition(compare(e, relation, a, b)), x, y).truth(e)


def compare(e: Emitter, relation: str, x: Number, y: Number) -> Condition:
    if not x.kind.is_real or not y.kind.is_real:
        common = promote(x.kind, y.kind)
        if common.weak and relation not in ("eq", "ne"):
            raise Refusal("Python's complex numbers have no order; compare their abs", TypeError)
        return relate(e, relation, common, x.convert(e, common), y.convert(e, common))
    if isinstance(x, Mixed) or isinstance(y, Mixed):
        return _compare_mixed(e, relation, x, y)
    if isinstance(x, Literal) and isinstance(y, Literal):
        with np.errstate(all="ignore"):
            return _holds(relation, x.value, y.value)
    if (answer := _against_far_constant(relation, x, y)) is not None:
        return e.bit(answer)
    if kind := _float_kind(x, y):
        return relate(e, relation, kind, x.convert(e, kind), y.convert(e, kind))
    if x.kind.is_float or y.kind.is_float:
        return _compare_int_with_float(e, relation, x, y)
    return _compare_integers(e, relation, x, y)
