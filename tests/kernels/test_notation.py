"""NumPy's notation and functions. Each expression is compared with NumPy itself."""

import numpy as np
import pytest
from kernel_tools import DTYPES, kernel

from vecir.testing import assert_matches

random = np.random.default_rng(5)
ARRAYS = {
    "x": random.normal(size=70),
    "h": np.where(random.random(70) < 0.2, np.nan, random.normal(size=70)),
    "s": random.normal(size=70).astype(np.float32),
    "k": random.integers(0, 9, 70),
    "m": random.normal(size=(21, 70)),
    "p": random.normal(size=(40, 3)),
    "t": random.integers(-5, 5, (2, 5, 21)).astype(np.int32),
    "edges": np.array([-1.0, -0.25, 0.0, 0.5, 2.0]),
}


def assert_like_numpy(body, **given):
    """`body` is an expression or some statements, on the arrays that it names."""
    given = ARRAYS | given
    names = [name for name in compile(body, "", "exec").co_names if name in given]
    lines = body.split("; ")
    lines[-1] = f"return {lines[-1]}"
    compiled = kernel(f"def f({', '.join(names)}):\n    " + "\n    ".join(lines))
    args = [given[name] for name in names]
    sides = [[np.copy(arg) for arg in args] for _ in range(2)]
    with np.errstate(all="ignore"):
        results = compiled(*sides[0]), compiled.py_func(*sides[1])
    actual, expected = (list(r) if isinstance(r, tuple) else [r] for r in results)
    for ours, theirs in zip(actual + sides[0], expected + sides[1], strict=True):
        assert type(ours) is type(theirs)
        close = 1e-5 if np.asarray(theirs).dtype == np.float32 else 1e-11
        np.testing.assert_allclose(ours, theirs, close, close, strict=True)


@pytest.mark.parametrize(
    "body",
    [
        "x @ x, m @ x, m.T @ m[:, 0], x @ m.T, np.vdot(m, m), np.inner(m, m[:2])",
        "m @ m.T, t @ m, np.dot(t, t[0].T), np.dot(m.T[:4], t.transpose(0, 2, 1)), p @ p[:3]",
        "np.add.reduceat(x, k), np.maximum.reduceat(m, k[:9] * 2), np.add.reduceat(t, (3, 1), -1)",
        "np.einsum('ij,ij->i', p, p), np.einsum('ii', m[:, :21]), np.einsum('i,j', k, s)",
        "np.einsum('...k,kj->j...', t, m), np.einsum('ba,a->', m, x[:1]), np.einsum('ji', p)",
        "m[np.ix_(k, x > 0)], np.ravel_multi_index((k, k[::-1]), (9, 11)), np.lexsort((x, k))",
        "a, b = np.meshgrid(x, k[:3]); c, d = np.meshgrid(k, p, indexing='ij'); a * b, c, d",
        "w = np.lib.stride_tricks.sliding_window_view; w(x, 5).mean(1), w(m, (2, 3)), w(t, 2, 1)",
        "np.pad(p, 2), np.pad(t, (1, 0), constant_values=(3, 4)), np.pad(k[:3], (8, 1), 'wrap')",
        "np.pad(p, ((0, 1), (7, 2)), 'reflect'), np.pad(p, 4, 'symmetric'), np.pad(m, 1, 'edge')",
        "np.putmask(x, k > 3, edges); np.select([x > 1, k < 2], [s, 2], -1)",
        "u = (-k).astype(np.uint64); x[u] += 1; np.add.at(s, u, 2); m[u, u]",
        "z = p * 1j; z.reshape(-1), z.ravel(), z.reshape(3, -1)",
        "np.cross(p, p[::-1]), np.cross(p[0], p), np.outer(k, s)",
        "np.linalg.norm(m), np.linalg.norm(p, axis=1), np.linalg.norm(k, 3), np.linalg.norm(s, 0)",
        "np.linalg.norm(m, 1), np.linalg.norm(m, -np.inf), np.linalg.norm(t, 'fro', (0, 2), True)",
        "np.take(m, k, 1), np.take(x, k - 80, mode='wrap'), np.take(x, 3), m.take(2, 0)",
        "np.put_along_axis(m, m.argmax(1)[:, None], 0, 1); np.put(p, k, x); p.flat[5] = 1; m.sum()",
        "np.unravel_index(k, (3, 4)) + np.unravel_index(m.argmax(), m.shape)",
        "np.extract(p > 0, p), x.compress(k[:5] > 3), np.where(m > 2)[1], np.argwhere(t)",
        "np.diff(k, prepend=0), np.diff(m, axis=0, append=m[:2]), np.diff(k > 3)",
        "x.view(np.int64), m.view(np.uint8), t.view(np.float32), k.view(np.int32).view(np.float64)",
        "s.view(np.uint32)[::2] &= 0x7FFFFFFF; s[0].view(np.int32), m.nbytes",
        "np.median(m, 0), np.median(k), np.nanmedian(h), np.median(h), np.median(s[1:])",
        "np.percentile(x, 30), np.quantile(m, (0.1, 0.5, 1.0), 1), np.nanpercentile(h, [5, 50])",
        "np.quantile(s, 0.3), np.percentile(k, 45), np.quantile(h, 0.5)",
        "np.unique(k[:, None] + k, True, True, True)",
        "np.searchsorted(x, s, sorter=np.argsort(x)), np.searchsorted(edges, 0.0, 'right')",
        "np.diag(x, -2), np.diag(m, 3), np.trace(p), np.tril(t), np.triu(m, 2), np.tri(3, 4, -1)",
        "np.fill_diagonal(m, 7); np.triu_indices(4, 1) + np.tril_indices(3, 0, 5)",
        "np.isclose(x, s + x * 0, 0.5), np.isclose(h, h, equal_nan=True), np.isclose(k[0], 3)",
        "np.allclose(s, s + 1e-9), np.array_equal(k, k), np.array_equal(k, t)",
        "np.array_equal(m, p), np.isposinf(x / k)",
        "np.nan_to_num(h / k), np.nan_to_num(h[0]), np.nan_to_num(s / 0, posinf=9)",
        "np.isin(t, k), np.isin(h, h[:9], invert=True), np.isin(k, k[:0]), np.delete(x, k)",
        "np.union1d(k, t), np.intersect1d(k, t), np.setdiff1d(k, t), np.flipud(m), np.fliplr(m)",
        "np.digitize(h, edges), np.digitize(edges, edges[::-1], True), np.digitize(0.5, edges)",
        "np.histogram(x) + np.histogram(k, 4) + np.histogram(s, 7) + np.histogram(h, 5, (-1, 1))",
        "np.histogram(m, edges) + np.histogram(x, edges, weights=s) + np.histogram(k[:1], 3)",
        "np.interp(h, edges, k[:5]), np.interp(0.3, edges, edges), np.interp(m, (0,), (1,))",
        "np.average(k), np.average(x, weights=k), np.average(m, 1, k), np.average(s, None, s * s)",
        "np.convolve(x, edges), np.convolve(k[:4], s, 'same'), np.convolve(k, k[:6], 'valid')",
    ],
)
def test_functions(body):
    assert_like_numpy(body)


def orders_of(values):
    rising = np.sort(values)
    return [
        values,
        rising,
        rising[::-1],
        np.append(rising[::2], rising[::-2]),
        values[:1].repeat(99),
    ]


@pytest.mark.parametrize("dtype", DTYPES)
def test_sorting_is_stable_with_nans_last(dtype):
    sort = kernel("def f(a): return np.sort(a), np.argsort(a)")
    values = random.integers(0 if dtype is np.bool_ else -99, 2 if dtype is np.bool_ else 99, 3000)
    values = values.astype(dtype)
    if values.dtype.kind == "f":
        values[::17], values[::19], values[::23] = np.nan, np.inf, -0.0
    for keys in [*orders_of(values), *(values[:count] for count in range(40))]:
        ordered, order = sort(keys.copy())
        np.testing.assert_array_equal(order, np.argsort(keys, kind="stable"))
        assert ordered.tobytes() == keys[order].tobytes()


def test_a_right_side_is_read_before_a_store_through_a_mask():
    mirror, x = kernel("def f(a): a[a == a] = a[::-1]"), ARRAYS["x"].copy()
    mirror(x)
    assert np.array_equal(x, ARRAYS["x"][::-1])


def test_partition_puts_one_key_in_its_place():
    partition = kernel("def f(a, k): return np.partition(a, k), a[np.argpartition(a, k)]")
    for keys in orders_of(np.append(random.integers(0, 200, 500), [np.nan] * 9)):
        for place in (0, 1, 50, 98, -1, -12):
            for result in partition(keys.copy(), place):
                for side in (slice(place), slice(place, None)):
                    np.testing.assert_array_equal(np.sort(result[side]), np.sort(keys)[side])
                np.testing.assert_array_equal(result[place], np.sort(keys)[place])


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("x[k + 65]; 0", IndexError),
        ("x[k + 65][:0]", IndexError),
        ("np.where(k < 0, x[k + 65], 0.0)", IndexError),
        pytest.param(
            "m[:0, k + 65]",
            IndexError,
            marks=pytest.mark.skipif(
                np.lib.NumpyVersion(np.__version__) < "2.3.0", reason="NumPy only warns"
            ),
        ),
        ("x[k + 65] + p", IndexError),
        ("m[np.array(21), k[:0]]", IndexError),
        ("m[k[:0], np.array(-71)] = 1; 0", IndexError),
        ("x + p", ValueError),
        ("np.bincount(k - 1)", ValueError),
        ("np.repeat(x, k - 1)", ValueError),
        ("np.repeat(x, 2**60)", ValueError),
        ("m @ m", ValueError),
        ("np.concatenate((m, p))", ValueError),
        ("m[:, ::2].view(np.float32)", ValueError),
        ("np.partition(x, 70)", ValueError),
        ("np.percentile(x, 101)", ValueError),
        ("m.sum(2)", np.exceptions.AxisError),
        ("k += x; k", TypeError),
    ],
)
def test_errors_are_numpys(body, error):
    lines = body.split("; ")
    lines[-1] = f"return {lines[-1]}"
    compiled = kernel("def f(x, k, m, p):\n    " + "\n    ".join(lines))
    for function in (compiled.py_func, compiled):
        with pytest.raises(error):
            function(*(ARRAYS[name].copy() for name in "xkmp"))


def test_a_duplicate_index_counts_once_except_in_ufunc_at():
    assert_like_numpy("x[k] += 1; np.add.at(s, k, 1); np.maximum.at(m, (k, k), x); 0")


def test_a_right_side_is_read_before_its_target_is_written():
    assert_like_numpy("x[1:] += x[:-1]; d = x * 2; x[:] = x[::-1]; k[k] = k; d, x[k]")


def test_a_write_through_a_view_of_another_dtype_needs_a_writable_array():
    frozen = np.ones(4)
    frozen.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        kernel("def f(a): a.view(np.int64)[0] = 0")(frozen)


def allocations(compiled, *args):
    return compiled.inspect(*args).ir.count("memref.alloc(")


def test_named_temporaries_are_fused():
    lengths = kernel("""
        def f(points, edges, scale):
            d = points[edges[:, 0]] - points[edges[:, 1]]
            squares = (d * d).sum(axis=1)
            return np.sqrt(squares) * scale[edges[:, 0] % 2] + 1
    """)
    args = ARRAYS["p"], random.integers(0, 40, (90, 2)), ARRAYS["x"]
    assert_matches(lengths, *args)
    assert allocations(lengths, *args) == 1
    assert "runs in SIMD" in lengths.inspect(*args, cpu="skylake-avx512").report


def test_arrays_of_one_length_are_loaded_as_whole_vectors():
    report = kernel("def f(x, s): return 2 * x + s").inspect(ARRAYS["x"], ARRAYS["s"]).report
    assert "x: load of consecutive elements" in report and "gather" not in report


@pytest.mark.parametrize(
    "line",
    [
        "out[i] = np.linalg.norm(p[i] - p[k[i]])",
        "out[i] = (p[i] * 2) @ p[k[i]]",
        "out[i] = np.cross(p[i], p[k[i]]).max()",
        "out[i] = (p[:3] @ p[i]).argmin()",
        "out[i] = np.searchsorted(edges, p[i, 0])",
    ],
)
def test_rows_in_lanes_allocate_nothing(line):
    rows = kernel(f"def f(p, k, edges, out):\n    for i in lanes(len(p), width=8):\n        {line}")
    args = ARRAYS["p"], ARRAYS["k"], ARRAYS["edges"], np.zeros(40)
    np.testing.assert_allclose(*(_after(f, args) for f in (rows, rows.py_func)), atol=1e-12)
    assert allocations(rows, *args) == 0
    assert "runs in SIMD at width 8" in rows.inspect(*args).report


def _after(function, args):
    out = args[-1].copy()
    function(*args[:-1], out)
    return out
