"""Complex numbers, against NumPy and the plain Python function."""

import cmath
from itertools import product

import numpy as np
import pytest
from kernel_tools import kernel

import vecir
from vecir.testing import assert_matches

random = np.random.default_rng(3)
Z, W = random.normal(size=(2, 75)) + 1j * random.normal(size=(2, 75))
PARTS = [0.0, -0.0, 1e-200, 0.3, -0.9, 1.0, -1.0, 2.5, -30.0, 1e200]
GRID = np.array([complex(*pair) for pair in product(PARTS, PARTS)])


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize(
    "expression",
    [
        "z * w + 2 - 1j * z.conj(), z / w, -z, z**2, abs(z), np.angle(z), z == w, z < w",
        "z.sum(), z[:9].prod(), z.mean(), z.var(), z.max(), z.argmin(), np.cumsum(z)",
        "np.vdot(z, w), np.linalg.norm(z), z.reshape(15, 5) @ w.reshape(5, 15)",
        "np.sort(z), z[z.real > 0], z[[3, 1]], z.imag, z.reshape(3, 25).T, z.view(z.real.dtype)",
    ],
)
def test_arrays(expression, dtype):
    compiled = kernel(f"def f(z, w): return {expression}")
    args = Z.astype(dtype), W.astype(dtype)
    for actual, expected in zip(compiled(*args), compiled.py_func(*args), strict=True):
        assert type(actual) is type(expected)
        np.testing.assert_allclose(actual, expected, np.finfo(dtype).eps * 200, strict=True)


@pytest.mark.parametrize(
    "names",
    [
        "sqrt log log2 log10 sign reciprocal",
        "exp exp2 sin cos tan sinh cosh tanh",
        "arcsin arccos arctan arcsinh arccosh arctanh",
    ],
)
def test_functions_on_their_branch_cuts_and_at_extremes(names):
    calls = ", ".join(f"np.{name}(z)" for name in names.split())
    compiled = kernel(f"def f(z): return {calls}")
    with np.errstate(all="ignore"):
        results = zip(names.split(), compiled(GRID), compiled.py_func(GRID), strict=True)
    for name, actual, expected in results:
        is_defined = np.isfinite(expected) & ((abs(GRID) < 1e9) | (name != "exp2"))
        np.testing.assert_array_equal(np.isfinite(actual), np.isfinite(expected), name)
        np.testing.assert_allclose(actual[is_defined], expected[is_defined], 1e-13, err_msg=name)


def test_powers():
    assert_matches(kernel("def f(z, w): return z**w, z**-3, z**7, z**0.5, 2.0**z, 0j**w"), Z, W)


@pytest.mark.parametrize("z", [1.5 - 2j, np.complex64(1.5 - 2j), np.complex128(-1), 3, 0.5])
def test_scalars_keep_their_types(z):
    compiled = kernel(
        """
        def f(z):
            return (z * 2j, z / (1 + 1j), abs(z), z.real, z.imag, z.conjugate(), complex(z),
                    z != 3, bool(z), cmath.sqrt(z), cmath.log(z, 2), cmath.phase(z),
                    cmath.rect(2, 0.3), np.complex64(z))
        """,
        cmath=cmath,
    )
    for actual, expected in zip(compiled(z), compiled.py_func(z), strict=True):
        assert type(actual) is type(expected)
        assert actual == pytest.approx(expected)


def test_a_variable_becomes_complex_in_a_loop():
    @vecir.jit
    def escape_time(c, limit):
        z = 0
        for step in range(limit):
            z = z * z + c
            if abs(z) > 2:
                return step
        return limit

    @vecir.jit
    def mandelbrot(points):
        times = np.empty(len(points), np.int64)
        for i in vecir.lanes(len(points)):
            times[i] = escape_time(points[i], 30)
        return times

    np.testing.assert_array_equal(mandelbrot(Z), [escape_time.py_func(c, 30) for c in Z])


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = z[i] * w[i]",
        "out[k[i]] += z[i] * w[k[i]]",
        "out.real[i] = z[i].imag if z[i].real > 0 else abs(w[i])",
    ],
)
def test_loops_become_simd(body):
    compiled = kernel(f"def f(out, z, w, k):\n    for i in lanes(len(z)):\n        {body}")
    args = np.zeros_like(Z), Z, W, random.integers(0, 9, len(Z))
    assert_matches(compiled, *args)
    assert "shufflevector" in compiled.inspect(*args, cpu="skylake-avx512").llvm


def test_results_are_views_of_the_arguments():
    for z in (Z.copy(), Z.astype(">c16")):
        part = kernel("def f(z):\n    z.imag = 0\n    return z[::2]")(z)
        assert np.shares_memory(part, z)
        np.testing.assert_array_equal(part, Z.real[::2])


@pytest.mark.parametrize("expression", ["float(c)", "c < 1", "c // 2", "z[z[0]]", "range(z[0])"])
def test_what_python_refuses(expression):
    with pytest.raises(vecir.CompileError):
        kernel(f"def f(z, c): return {expression}")(Z, 1j)


def test_dropping_an_imaginary_part_warns():
    compiled, out = kernel("def f(out, z): out[0] = z[0]"), np.zeros(1)
    with pytest.warns(match="imaginary"):
        compiled(out, Z)
    assert out[0] == Z[0].real
