"""Inline vector math against oracles of higher precision."""

import functools
import re

import numpy as np
import pytest

import vecir
from benchmarks.accuracy import (
    DTYPES,
    INLINE,
    ORACLES,
    Functions,
    arity,
    loop_text,
    sample_inputs,
    spread,
    ulp_errors,
)
from vecir import _options

PROMISED_ULP = 4

each_dtype = pytest.mark.parametrize("dtype", DTYPES.values(), ids=DTYPES)
each_inline = pytest.mark.parametrize("name", INLINE)


@functools.cache
def compiled_for(cpu):
    return Functions(ORACLES, lanes=8)


@pytest.fixture
def apply(each_cpu):
    return compiled_for(_options.running_cpu)


def assert_accurate(name, inputs, results):
    errors = ulp_errors(name, inputs, results)
    worst = errors.argmax()
    assert errors[worst] <= PROMISED_ULP, ([each[worst] for each in inputs], results[worst])


def corner_values(dtype):
    """Special values and the points where a formula changes course, each with its neighbours."""
    info = np.finfo(dtype)
    exponents = np.array([info.maxexp, info.minexp, info.minexp - info.nmant - 1, info.nmant])
    limits = np.abs(np.concatenate([exponents, exponents + 1, exponents - 3, exponents * 1.5]))
    powers = np.exp2([12, 17, 20, 32, -info.nmant - 2, *range(info.nmant - 1, info.nmant + 2)])
    plain = [0, 0.5, 1, 2, 3, 4, 6, 0.5**0.5, 2**0.5, np.pi / 4, np.pi / 2, np.pi, np.inf, np.nan]
    extremes = [info.smallest_subnormal, info.smallest_normal, info.max]
    points = np.concatenate([limits, limits * np.log(2), powers, plain, extremes]).astype(dtype)
    with np.errstate(all="ignore"):
        points = np.concatenate([points, np.nextafter(points, 0), np.nextafter(points, np.inf)])
    return np.concatenate([points, -points])


def test_the_measure_of_error():
    x = np.float32([0, 0, 0, 100, 100, np.nan, np.nan, -np.inf, -np.inf, -np.inf])
    results = np.float32([1, 1 + 2**-22, np.nan, np.inf, 1, np.nan, 1, 0, -0.0, 2**-149])
    errors = ulp_errors("exp", [x], results)
    assert errors.tolist() == [0, 2, np.inf, 0, 2**24, 0, np.inf, 0, np.inf, 1]


@each_dtype
@pytest.mark.parametrize("name", ORACLES)
def test_samples(apply, name, dtype):
    inputs = sample_inputs(np.random.default_rng(1), name, dtype, 2**14)
    assert_accurate(name, inputs, apply(name, *inputs))


@each_dtype
@pytest.mark.parametrize("name", ORACLES)
def test_corner_values(apply, name, dtype):
    inputs = [grid.ravel() for grid in np.meshgrid(*[corner_values(dtype)] * arity(name))]
    assert_accurate(name, inputs, apply(name, *inputs))


@each_dtype
@each_inline
def test_special_values_are_numpys_exactly(apply, name, dtype):
    special = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1], dtype)
    inputs = [grid.ravel() for grid in np.meshgrid(*[special] * arity(name))]
    with np.errstate(all="ignore"):
        true = ORACLES[name](*(each.astype(np.longdouble) for each in inputs))
    is_exact = np.isin(true, special) | np.isnan(true) | (name in ("asin", "acos", "atan", "atan2"))
    np.testing.assert_array_equal(apply(name, *inputs)[is_exact], true[is_exact].astype(dtype))


@each_dtype
@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_angles_next_to_multiples_of_half_pi(apply, name, dtype):
    x = (np.arange(100_000) * np.arccos(np.longdouble(0))).astype(dtype)
    assert_accurate(name, [x], apply(name, x))


@each_dtype
def test_powers_of_two_and_ten_are_exact(apply, dtype):
    info = np.finfo(dtype)
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    n, powers = exponents.astype(dtype), np.ldexp(dtype(1), exponents)
    np.testing.assert_array_equal(apply("exp2", n), powers)
    np.testing.assert_array_equal(apply("log2", powers), n)
    np.testing.assert_array_equal(apply("powf", np.full_like(n, 2), n), powers)
    decades = range(1 - int(np.log10(info.max)), int(np.log10(info.max)) + 1)
    tens = np.array([f"1e{decade}" for decade in decades], dtype)
    np.testing.assert_array_equal(apply("log10", tens), decades)


@each_dtype
def test_whole_powers_are_exact(apply, dtype):
    largest = 2 ** (np.finfo(dtype).nmant + 1)
    cases = [(x, y, x**y) for x in range(-999, 1000) for y in range(34) if abs(x**y) <= largest]
    cases += [(x * x, 0.5, x) for x in range(4096)]
    x, y, expected = np.array(cases, dtype).T
    np.testing.assert_array_equal(apply("powf", x, y), expected)


@pytest.mark.parametrize("element", DTYPES)
@pytest.mark.parametrize("exponent", [2.0, 3.0, -1.0, 0.5, 4.0, -0.5])
def test_constant_exponents(element, exponent):
    text = re.sub(
        r"%y = .*, (vector<.*>)",
        rf"%y = arith.constant dense<{exponent}> : \1",
        loop_text("powf", element, 8),
    )
    is_simple = exponent in (2, 3, -1, 0.5)
    assert ("math.powf" not in vecir.parse(text).run_passes("expand-math").to_text()) == is_simple

    dtype = DTYPES[element]
    samples = spread(np.random.default_rng(3), dtype, 2**14)
    x = np.resize(np.concatenate([corner_values(dtype), samples]), 2**14)
    y, results = np.full_like(x, exponent), np.empty_like(x)
    vecir.compile(text)[f"powf_{element}"](x, y, results)
    assert_accurate("powf", [x, y], results)


@each_dtype
@each_inline
def test_a_result_does_not_depend_on_other_lanes(apply, name, dtype):
    rng = np.random.default_rng(2)
    inputs = sample_inputs(rng, name, dtype, 2**10)
    order = rng.permutation(2**10)
    shuffled = apply(name, *(each[order] for each in inputs))
    np.testing.assert_array_equal(shuffled, apply(name, *inputs)[order])


@pytest.mark.parametrize("shape", [(), (1,), (3,), (2, 3), (70,)], ids=str)
def test_hard_lanes_in_vectors_of_any_shape(each_cpu, shape):
    sizes = "".join(f"{size}x" for size in shape)
    vector = f"vector<{sizes}f32>"
    sine = vecir.compile(f"""
        func.func @sine(%x: {vector}) -> {vector} {{
          %result = math.sin %x : {vector}
          return %result : {vector}
        }}""").sine
    x = np.resize(np.float32([1e30, 0.5, -2, 3e9, 7]), shape)
    assert_accurate("sin", [x.ravel()], np.ravel(sine(x)))


def test_fastmath_does_not_reach_the_formula():
    text = loop_text("exp", "f32", 8).replace("%x :", "%x fastmath<fast> :")
    assert "fastmath" in text
    assert "fastmath" not in vecir.parse(text).run_passes("expand-math").to_text()


def types_left(name, element, lanes):
    expanded = vecir.parse(loop_text(name, element, lanes)).run_passes("expand-math")
    reparsed = vecir.parse(expanded.to_text())
    return [op.result_types[0] for op in reparsed.walk() if op.name == f"math.{name}"]


@each_inline
@pytest.mark.parametrize("element", DTYPES)
def test_only_hard_lanes_are_left_to_libm(name, element):
    has_hard_lanes = name in ("sin", "cos", "tan", "sinh", "cosh", "powf")
    expected = [element] * has_hard_lanes
    if (name, element) == ("powf", "f64"):  # `run_passes` assumes no FMA
        expected = ["vector<8xf64>"]
    assert types_left(name, element, 8) == expected


def test_what_is_not_expanded():
    assert types_left("exp", "f32", 512) == ["vector<512xf32>"]
    assert types_left("exp", "f32", None) == ["f32"]
    assert types_left("exp", "f16", 8) == ["vector<8xf16>"]
    assert types_left("cbrt", "f32", 8) == ["vector<8xf32>"]


@pytest.mark.parametrize(
    ("cpu", "has_fma"),
    [("x86-64", False), ("sandybridge", False), ("x86-64-v3", True), ("neoverse-n1", True)],
)
def test_fma_is_used_where_the_cpu_has_it(cpu, has_fma):
    inspection = vecir.parse(loop_text("exp", "f32", 8) + loop_text("powf", "f64", 8)).inspect(cpu)
    assert ("llvm.fma.v8f32" in inspection.llvm) == has_fma
    assert ("llvm.fma.v8f64" in inspection.llvm) == has_fma
    assert "expf" not in inspection.llvm
