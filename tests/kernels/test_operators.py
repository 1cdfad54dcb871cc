"""Every operator, ufunc, cast and function on each dtype's corner values, against NumPy."""

import math
import warnings
from itertools import product

import numpy as np
import pytest
from kernel_tools import DTYPES, INT_TYPES, define, kernel

import vecir

BINARY = "+ - * / // % ** << >> & | ^ == != < <= > >=".split()
UFUNCS = sorted(
    {
        ufunc.__name__: ufunc
        for ufunc in vars(np).values()
        if isinstance(ufunc, np.ufunc) and not ufunc.signature and ufunc.__name__ != "isnat"
    }.items()
)
# These are held to 4 ULP in test_math.py, where NumPy's own error does not add to ours.
INEXACT = "exp log sin cos tan cbrt pow ** hypot erf deg rad".split()
PYTHON_NUMBERS = [
    True,
    0,
    1,
    -1,
    3,
    200,
    -200,
    2**31,
    2**53 + 1,
    -(2**63),
    0.5,
    -2.5,
    300.0,
    2.0**53,
    1e30,
    math.inf,
    math.nan,
]


def corners(dtype):
    if dtype is np.bool_:
        return np.array([False, True])
    if np.dtype(dtype).kind == "f":
        info = np.finfo(dtype)
        sizes = np.array(
            [0, 0.5, 1, 1.5, 2.5, 3, 100.25, info.max, info.tiny, info.smallest_subnormal, np.inf],
            dtype,
        )
        return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])
    info = np.iinfo(dtype)
    values = [0, 1, 2, 7, info.bits - 1, info.bits, info.max - 1, info.max]
    return np.array(values + ([-1, -2, -7, info.min, info.min + 1] if info.min else []), dtype)


def outcome(function, *args):
    """The result, or the type of the exception. NumPy only warns of an integer's division by 0."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args)
        except (ArithmeticError, TypeError, ValueError) as error:
            return type(error)
    first = result[0] if isinstance(result, tuple) else result
    divides_by_zero = any("divide by zero" in str(warning.message) for warning in caught)
    return ZeroDivisionError if divides_by_zero and isinstance(first, np.integer) else result


def assert_same(actual, expected, expression, context):
    actual, expected = np.asarray(actual), np.asarray(expected)
    same = (actual == expected) | ((actual != actual) & (expected != expected))
    if expected.dtype.kind == "f" and any(part in expression for part in INEXACT):
        with np.errstate(all="ignore"):
            # logaddexp is a sum, which may cancel.
            size = np.maximum(np.abs(expected), "logadd" in expression)
            same |= np.abs(actual - expected) <= 6 * np.spacing(size)
    elif expected.dtype.kind == "f" and not any(
        part in expression for part in ("min", "max", "clip")
    ):
        same &= (np.signbit(actual) == np.signbit(expected)) | np.isnan(expected)
    if "nextafter" in expression and expected.dtype == np.float16:
        # NumPy's releases differ on which zero follows the other.
        same |= (actual == 0) & (expected == 0)
    wrong = [(context[i], actual.flat[i], expected.flat[i]) for i in np.flatnonzero(~same)]
    assert not wrong, f"{expression}: {wrong[:3]}"


def check_lanes(expressions, *dtypes):
    """One kernel computes all the expressions, in SIMD, for each mix of corner values."""
    columns = [np.array(column) for column in zip(*product(*map(corners, dtypes)), strict=True)]
    rows, names = list(zip(*columns, strict=True)), "xy"[: len(dtypes)]
    body, wanted, allowed = [], [], []
    for expression in expressions:
        plain = eval(f"lambda {', '.join(names)}: {expression}", {"np": np, "math": math})
        results = [outcome(plain, *row) for row in rows]
        is_valid = np.array([not isinstance(result, type) for result in results])
        values = [result for result in results if not isinstance(result, type)]
        parts = (
            [f"[{i}]" for i in range(len(values[0]))]
            if values and isinstance(values[0], tuple)
            else [""] * bool(values)
        )
        for position, part in enumerate(parts):
            expected = np.array([value[position] if part else value for value in values])
            slot = len(wanted)
            body.append(
                f"        if allowed[{slot}, i]:\n            outs[{slot}][i] = "
                f"({expression}){part}"
            )
            wanted.append((expression, expected))
            allowed.append(is_valid)
    assert body, "no expression has a value to compare"
    loads = "".join(f"        {name} = {name}s[i]\n" for name in names)
    source = (
        f"def f(allowed, outs, {', '.join(f'{name}s' for name in names)}):\n"
        "    for i in lanes(len(xs), assume_independent=True):\n" + loads + "\n".join(body)
    )
    outs = tuple(np.zeros(len(rows), expected.dtype) for _, expected in wanted)
    vecir.jit(define(source))(np.array(allowed), outs, *columns)
    for (expression, expected), out, is_valid in zip(wanted, outs, allowed, strict=True):
        assert_same(
            out[is_valid],
            expected,
            expression,
            [row for row, valid in zip(rows, is_valid, strict=True) if valid],
        )


def supports(ufunc, dtype):
    """Whether NumPy has a loop, and one that is defined for every corner."""
    try:
        result = ufunc.resolve_dtypes((np.dtype(dtype),) * ufunc.nin + (None,) * ufunc.nout)
    except TypeError:
        return False
    return not (ufunc is np.reciprocal and result[0].kind != "f")


@pytest.mark.parametrize("dtype", DTYPES)
def test_unary_ufuncs(dtype):
    names = [name for name, ufunc in UFUNCS if ufunc.nin == 1 and supports(ufunc, dtype)]
    check_lanes(
        [
            *(f"np.{name}(x)" for name in names),
            "-x",
            "+x",
            "~x",
            "not x",
            "abs(x)",
            "np.round(x)",
            "x ** 2",
            "x // 4",
            "x % 8",
            "x // 7",
        ],
        dtype,
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_binary_ufuncs(dtype):
    names = [name for name, ufunc in UFUNCS if ufunc.nin == 2 and supports(ufunc, dtype)]
    # np.power(-inf, 0.5) takes a square root and gives NaN, where ** and C's pow give inf.
    names.remove("power")
    check_lanes(
        [
            *(f"np.{name}(x, y)" for name in names),
            "x ** y",
            "min(x, y)",
            "max(x, y)",
            "x and y",
            "x or y",
            "np.where(x, x, y)",
        ],
        dtype,
        dtype,
    )


MIXES = [
    ("?", "i1"),
    ("i1", "u1"),
    ("u2", "i4"),
    ("i8", "u8"),
    ("u8", "i2"),
    ("u1", "f2"),
    ("i2", "f2"),
    ("f4", "i4"),
    ("u8", "f4"),
    ("f2", "f8"),
]


@pytest.mark.parametrize(("left", "right"), MIXES)
def test_operators_promote(left, right):
    check_lanes(
        [*(f"x {op} y" for op in BINARY), "divmod(x, y)"], np.dtype(left).type, np.dtype(right).type
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_casts(dtype):
    """A float outside an integer type has no defined result."""
    is_float = np.dtype(dtype).kind == "f"
    in_range = "min(abs(x), 127) if x == x else x.dtype.type(0)" if is_float else "x"
    casts = [f"np.{to.__name__}({in_range if to in INT_TYPES else 'x'})" for to in DTYPES]
    small = "(x if -1e9 < float(x) < 1e9 else x.dtype.type(0))"
    check_lanes(
        [
            *casts,
            "float(x)",
            "bool(x)",
            *(f"{name}{small}" for name in ("int", "round", "math.floor", "math.ceil")),
        ],
        dtype,
    )


MATH = (
    "sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh "
    "atanh erf erfc fabs degrees radians isnan isinf isfinite modf frexp"
)


@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.float64])
def test_math_module(dtype):
    check_lanes(
        [
            *(f"math.{name}(x)" for name in MATH.split()),
            "math.ldexp(x, -1070)",
            "np.ldexp(x, 9)",
            "math.log(x, 3)",
        ],
        dtype,
    )
    check_lanes(
        [
            f"math.{name}(x, y)"
            for name in "atan2 pow fmod copysign hypot nextafter gcd lcm".split()
        ],
        dtype,
        dtype,
    )


def differs_by_design(op, x, y, expected):
    """Python's floats raise where ours give inf or NaN, and its ints do not wrap."""
    if isinstance(x, np.generic) or isinstance(y, np.generic):
        return False
    if expected in (ZeroDivisionError, OverflowError):
        return op in ("/", "**") or isinstance(x, float) or isinstance(y, float)
    is_inexact_quotient = op == "/" and 2**53 + 1 in (x, y)
    is_float_power = op == "**" and isinstance(x, int) and isinstance(y, int) and y < 0
    return isinstance(expected, complex) or is_inexact_quotient or is_float_power


@pytest.mark.parametrize("op", BINARY)
def test_python_numbers_yield_to_numpy_types(op):
    plain = define(f"def f(x, y):\n    return x {op} y")
    compiled = vecir.jit(plain)
    others = [*PYTHON_NUMBERS, np.uint8(200), np.int32(-7), np.uint64(2**63), np.float32(0.1)]
    for x, y in [
        *product(others, PYTHON_NUMBERS),
        *product(PYTHON_NUMBERS[:8], [np.uint8(3), np.True_]),
    ]:
        if op in ("**", "<<") and type(x) in (int, bool) and type(y) is int and y > 200:
            continue
        expected = outcome(plain, x, y)
        if expected is TypeError:
            with pytest.raises(vecir.CompileError):
                compiled(x, y)
        elif not differs_by_design(op, x, y, expected):
            actual = outcome(compiled, x, y)
            assert type(actual) is type(expected), (x, y, actual, expected)
            if type(expected) is int:
                assert actual == (expected + 2**63) % 2**64 - 2**63, (x, y)
            elif isinstance(expected, type):
                assert actual is expected, (x, y)
            else:
                assert_same(actual, expected, op, [(x, y)])


@pytest.mark.parametrize("target", [np.uint8, np.int32, np.uint64, np.float16, np.bool_])
def test_python_numbers_must_fit_where_they_are_stored_or_cast(target):
    store = define("def f(a, x):\n    a[0] = x\n    return a[0]")
    for plain in (store, define("def f(a, x):\n    return a.dtype.type(x)")):
        compiled = vecir.jit(plain)
        for x in PYTHON_NUMBERS:
            expected, actual = (outcome(f, np.zeros(1, target), x) for f in (plain, compiled))
            assert repr(actual) == repr(expected), x


@pytest.mark.parametrize(
    ("x", "y", "quotient", "remainder"),
    [(1, -2, -1, -1), (-(2**63), -1, -(2**63), 0), (-7, 2, -4, 1)],
)
def test_division_corners_are_the_same_when_folded(x, y, quotient, remainder):
    running = vecir.jit(define("def f(x, y):\n    return x // y, x % y"))
    folded = vecir.jit(
        define(f"def f(zero):\n    x = zero * 0 + {x}\n    return x // {y}, x % {y}, {x} // {y}")
    )
    assert running(x, y) == (quotient, remainder)
    assert folded(0) == (quotient, remainder, x // y)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_remainders_in_simd_are_exact(dtype):
    random, limits = np.random.default_rng(2), np.finfo(dtype)
    y = np.ldexp(random.normal(size=6000), random.integers(limits.minexp - 30, 40, 6000))
    y, counts = y.astype(dtype), np.rint(2 ** random.uniform(-1, limits.nmant + 3, 6000))
    x = (y * counts).astype(dtype)
    x = np.concatenate([x, np.nextafter(x, 0), -np.nextafter(x, 2 * x)])
    edges = np.array([0, -0.0, 1, -3, np.inf, np.nan, limits.max, limits.smallest_subnormal], dtype)
    x, y = np.append(x, np.repeat(edges, 8)), np.append(np.tile(y, 3), np.tile(edges, 8))
    compiled = kernel("def f(x, y): return np.fmod(x, y), x % y, x // y")
    assert "runs in SIMD" in compiled.inspect(x, y).report
    with np.errstate(all="ignore"):
        for actual, expected in zip(compiled(x, y), compiled.py_func(x, y), strict=True):
            np.testing.assert_array_equal(actual, expected, strict=True)
            assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()
