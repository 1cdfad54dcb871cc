"""NumPy's solvers, statistics and ways to cut arrays, against NumPy."""

import numpy as np
import pytest
from kernel_tools import kernel
from plain_python import assert_as_python

import vecir
from vecir.testing import assert_matches

RANDOM = np.random.default_rng(0)
M, V = RANDOM.normal(size=(4, 4)), RANDOM.normal(size=4)
SOLVERS = (
    "np.linalg.solve(m, v), np.linalg.solve(m, m.T[:, :2]), np.linalg.inv(m), np.linalg.det(m), "
    "np.linalg.slogdet(m)[0], np.linalg.slogdet(m)[1], np.linalg.cholesky(m @ np.conj(m).T)"
)


@pytest.mark.parametrize(
    ("results", "m"),
    [
        (SOLVERS, M),
        (SOLVERS, (M + 1j * M.T).astype(np.complex64)),
        ("np.linalg.inv(m), np.linalg.det(m)", np.array([[0, 2], [3, 1]], np.int8)),
        ("np.linalg.det(m), np.linalg.slogdet(m)[0], np.linalg.det(m[:0, :0])", np.ones((3, 3))),
        ("np.kron(m, m[:2, :3]), np.kron(v, v[:3]), np.kron(v, m), np.kron(2, v)", M),
        ("np.split(m, 2), np.array_split(v, 3), np.split(m, [1, 9], axis=1)", M),
        ("np.insert(v, -1, [7, 8]), np.insert(v, [3, 0, 3], v[:3]), np.ediff1d(m, 0, v)", M),
        ("m.diagonal(1), m.trace(), np.trapezoid(m, v), np.trapezoid(v, dx=2)", M),
        ("np.hsplit(m, 2), np.vsplit(m, [1]), [np.rot90(m[:3], k) for k in range(-1, 4)]", M),
        ("np.resize(v, (3, 3)), np.resize(v[:0], 2), np.vander(v), np.diagflat(m[:1], 1)", M),
        ("np.asfortranarray(m).strides, np.ones((2, 3), order='F').strides", M),
        ("np.cov(m), np.cov(v), np.cov(m, m, False, ddof=0), np.corrcoef(m, v)", M),
        ("np.correlate(m.ravel(), v), np.correlate(v[:2], m[0], 'same')", M),
        ("np.logspace(0, 2, 5), np.sinc(m - m[0, 0])", M.astype(np.float32)),
    ],
)
def test_results_match(results, m):
    assert_matches(kernel(f"def f(m, v):\n    return {results}"), m, V)


@pytest.mark.parametrize(
    "call", ["inv(np.ones((2, 2)))", "det(np.ones((2, 3)))", "cholesky(-np.eye(2))"]
)
def test_bad_matrices_raise_numpys_error(call):
    with pytest.raises(np.linalg.LinAlgError):
        kernel(f"def f():\n    return np.linalg.{call}")()


@pytest.mark.parametrize(
    "call",
    [
        "np.kron(a[0], a)",
        "np.trace(a)",
        "a.trace()",
        "a.diagonal()",
        "np.fill_diagonal(a, 0)",
        "np.linalg.solve(a[0], b=a)",
        *(f"np.linalg.{name}(a)" for name in ("inv", "det", "slogdet", "cholesky")),
    ],
)
def test_a_stack_of_matrices_is_refused_with_advice(call):
    with pytest.raises(vecir.CompileError, match="array has 3; loop over the other axes"):
        kernel(f"def f(a):\n    return {call}")(np.ones((2, 2, 2)))


@pytest.mark.parametrize(("x", "bins"), [(V + 1j, np.sort(V)), (1j, np.sort(V))])
def test_complex_numbers_have_no_bin(x, bins):
    compiled = kernel("def f(x, bins):\n    return np.digitize(x, bins)")
    for function in compiled, compiled.py_func:
        with pytest.raises(TypeError, match="complex"):
            function(x, bins)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_searching_among_special_floats(dtype):
    tiny = np.finfo(dtype).smallest_subnormal
    row = np.array([-np.inf, -1, -tiny, -0.0, 0.0, tiny, 1, 1, np.inf, np.nan, np.nan], dtype)
    search = "np.searchsorted(a, x), np.searchsorted(a, x, 'right')"
    compiled = kernel(f"def f(a):\n    x = a\n    return {search}, [({search}) for x in a]")
    assert_matches(compiled, row)


def test_a_search_has_no_branch_on_its_data():
    compiled = kernel("def f(a, x):\n    return np.searchsorted(a, x)")
    assert "!unpredictable" in compiled.inspect(V, 0.5).llvm


def test_an_axis_may_show_only_at_run_time():
    compiled = kernel("""
        def f(m, axis):
            return m.sum(axis), np.argmax(m * 2, axis=axis), np.sort(m, axis), np.cumsum(m, axis)
    """)
    cube = RANDOM.normal(size=(2, 3, 4))
    for axis in (0, 1, 2, -1, -3):
        for ours, theirs in zip(compiled(cube, axis), compiled.py_func(cube, axis), strict=True):
            np.testing.assert_allclose(ours, theirs, strict=True)
    for axis in (3, -4):
        with pytest.raises(np.exceptions.AxisError, match=f"no axis {axis}"):
            compiled(cube, axis)


@pytest.mark.parametrize(
    "results",
    [
        "np.inner(2, m), np.linalg.norm(m, 'f'), np.isin(u, f[:0], invert=1)",
        "np.interp(0.1, f, m[0], -1, -2), np.interp(0.9 - 1e-8, f, m[0], -1, -2)",
        "np.average(u, weights=f), np.average(f, weights=u.astype(np.uint64) << 56)",
        "np.histogram(u, 3, density=True), np.histogram(f, 2, weights=[1, 2, 3, 4])",
        "np.histogram(f, f[:0]), np.insert(f, u > 150, 7)",
        "(f[0] > 0).any(), u[0].sum(), m.max().round(1), f[0].clip(0.2, 1), f[0].shape, u[0].ndim",
        "np.delete(m, [0, -1], axis=1), np.delete(u, slice(1, 3)), np.delete(u, [])",
        "np.pad(u, 1, constant_values=(-1, 300))",
    ],
)
def test_corners_of_the_library(results):
    u, f = np.array([200, 3, 100, 250], np.uint8), np.array([0.1, 0.3, 0.7, 0.9], np.float32)
    assert_matches(kernel(f"def f(m, u, f):\n    return {results}"), M, u, f)


@pytest.mark.parametrize(
    "call",
    [
        "np.histogram(m[0], 2, weights=m[:2, :2])",
        "np.histogram(m * 0 + 1e20)",
        "np.insert(m, 1.5, 0)",
        "np.add.reduceat(m[:0], [9], axis=1)",
    ],
)
def test_bad_arguments_raise_as_in_numpy(call):
    assert_as_python(f"def f(m):\n    return {call}", (M,))


@pytest.mark.parametrize("call", ["m.ravel('K')", "m.flatten(order='K')"])
def test_the_order_in_memory_is_refused(call):
    with pytest.raises(vecir.CompileError, match="depends on the layout"):
        kernel(f"def f(m):\n    return {call}")(M.T)
