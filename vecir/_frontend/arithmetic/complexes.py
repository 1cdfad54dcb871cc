"""NumPy's ufuncs on complex numbers. The operands have one type already."""

from __future__ import annotations

from functools import partial

from ..emitter import Emitter, Ir
from ..kinds import COMPLEX, Kind
from ..values.numbers import Scalar
from . import complex_functions, floats
from .casts import astype
from .comparisons import is_nan, relate
from .integers import DtypeLoop


def _by_parts(name: str) -> DtypeLoop:
    return lambda e, kind, *z: e.row(list(map(partial(e.op, name), *map(e.words, z))))


def _of_parts(name: str, combine: str) -> DtypeLoop:
    return lambda e, kind, z: e.op(combine, *(e.op(name, part) for part in e.words(z)))


def _multiply(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
    (a, b), (c, d), times = e.words(x), e.words(y), partial(e.op, "arith.mulf")
    return e.row(
        [e.op("arith.subf", times(a, c), times(b, d)), e.op("arith.addf", times(a, d), times(b, c))]
    )


def _conjugate(e: Emitter, kind: Kind, z: Ir) -> Ir:
    real, imaginary = e.words(z)
    return e.row([real, e.op("arith.negf", imaginary)])


def _extreme(relation: str, skips_nan: bool) -> DtypeLoop:
    def emit(e: Emitter, kind: Kind, x: Ir, y: Ir) -> Ir:
        keeps = e.op(
            "arith.ori", is_nan(e, kind, y if skips_nan else x), relate(e, relation, kind, x, y)
        )
        return e.select(keeps, x, y)

    return emit


def _in_double(name: str) -> DtypeLoop:
    def emit(e: Emitter, kind: Kind, *operands: Ir) -> Ir:
        wide = [Scalar(COMPLEX, astype(e, z, kind, COMPLEX)) for z in operands]
        result = getattr(complex_functions, name)(e, *wide)
        return astype(e, result.number(e).convert(e, COMPLEX), COMPLEX, kind)

    return emit


_WRITTEN_AS_KERNELS = (
    "divide reciprocal sign sqrt exp exp2 expm1 log log2 log10 log1p power sin cos tan sinh cosh "
    "tanh arcsin arccos arctan arcsinh arccosh arctanh"
)

LOOPS: dict[str, DtypeLoop] = {
    "add": _by_parts("arith.addf"),
    "subtract": _by_parts("arith.subf"),
    "negative": _by_parts("arith.negf"),
    "rint": _by_parts("math.roundeven"),
    "positive": lambda e, kind, z: z,
    "multiply": _multiply,
    "square": lambda e, kind, z: _multiply(e, kind, z, z),
    "conjugate": _conjugate,
    "absolute": lambda e, kind, z: floats.LOOPS["hypot"](e, kind.word, *e.words(z)),
    "isnan": is_nan,
    "isinf": _of_parts("math.isinf", "arith.ori"),
    "isfinite": _of_parts("math.isfinite", "arith.andi"),
    "minimum": _extreme("le", skips_nan=False),
    "maximum": _extreme("ge", skips_nan=False),
    "fmin": _extreme("le", skips_nan=True),
    "fmax": _extreme("ge", skips_nan=True),
    "float_power": _in_double("power"),
    **{name: _in_double(name) for name in _WRITTEN_AS_KERNELS.split()},
}
