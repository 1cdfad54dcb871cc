"""Gather and scatter in NumPy's own notation. Each function is its own reference."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
import numpy as np
from numpy import ndarray
from threadpoolctl import threadpool_limits

import vecir

from .timing import Times, fastest


def scaled_lookup(table: ndarray, idx: ndarray, x: ndarray) -> Any:
    return table[idx] * x + 1


def interpolate(table: ndarray, x: ndarray) -> Any:
    k = x.astype(np.int64)
    t = x - k
    return table[k] * (1 - t) + table[k + 1] * t


def bilinear(image: ndarray, y: ndarray, x: ndarray) -> Any:
    r, c = y.astype(np.intp), x.astype(np.intp)
    ty, tx = y - r, x - c
    top = image[r, c] * (1 - tx) + image[r, c + 1] * tx
    bottom = image[r + 1, c] * (1 - tx) + image[r + 1, c + 1] * tx
    return top * (1 - ty) + bottom * ty


def edge_lengths(points: ndarray, edges: ndarray) -> Any:
    d = points[edges[:, 0]] - points[edges[:, 1]]
    return np.sqrt((d * d).sum(axis=1))


def deposit(rows: ndarray, cols: ndarray, weights: ndarray) -> Any:
    grid = np.zeros((64, 64))
    np.add.at(grid, (rows, cols), weights * weights)
    return grid


def group_means(labels: ndarray, x: ndarray) -> Any:
    return np.bincount(labels, x, 1000) / np.bincount(labels, minlength=1000)


def positive_roots(x: ndarray) -> Any:
    return np.sqrt(x[x > 0])


def replace_outliers(x: ndarray, fallback: ndarray) -> Any:
    y = x.copy()
    far = np.abs(y) > 1
    y[far] = fallback[far]
    return y


def cross_entropy(p: ndarray, labels: ndarray) -> Any:
    return -np.log(p[np.arange(len(labels)), labels]).mean()


def stencil(u: ndarray) -> Any:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def nearest(x: ndarray, centres: ndarray) -> Any:
    return ((x[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2).argmin(axis=1)


def neighbour_average(features: ndarray, neighbours: ndarray) -> Any:
    return features[neighbours].mean(axis=1)


N = 200_000
Cases = dict[Callable[..., Any], Callable[[np.random.Generator], tuple[Any, ...]]]
FUNCTIONS: Cases = {
    scaled_lookup: lambda r: (r.random(4096), r.integers(0, 4096, N), r.random(N)),
    interpolate: lambda r: (r.random(1024), r.random(N) * 1023),
    bilinear: lambda r: (r.random((256, 256)), r.random(N) * 255, r.random(N) * 255),
    edge_lengths: lambda r: (r.random((8192, 3)), r.integers(0, 8192, (N, 2))),
    deposit: lambda r: (r.integers(0, 64, N), r.integers(0, 64, N), r.random(N)),
    group_means: lambda r: (r.integers(0, 1000, N), r.random(N)),
    positive_roots: lambda r: (r.normal(size=N),),
    replace_outliers: lambda r: (r.normal(size=N), r.random(N)),
    cross_entropy: lambda r: (r.random((N // 4, 10)) + 0.01, r.integers(0, 10, N // 4)),
    stencil: lambda r: (r.random((400, 400)),),
    nearest: lambda r: (r.random((5000, 8)), r.random((10, 8))),
    neighbour_average: lambda r: (
        r.random((2000, 16), np.float32),
        r.integers(0, 2000, (10_000, 8)),
    ),
}


# Calls of the library that have nothing to be fused with.


def sort(x: ndarray) -> Any:
    return np.sort(x)


def argsort(x: ndarray) -> Any:
    return np.argsort(x)


def searchsorted(edges: ndarray, x: ndarray) -> Any:
    return np.searchsorted(edges, x)


def unique(labels: ndarray) -> Any:
    return np.unique(labels)


def median(x: ndarray) -> Any:
    return np.median(x)


def cumsum(x: ndarray) -> Any:
    return np.cumsum(x)


def nonzero(x: ndarray) -> Any:
    return np.nonzero(x)[0]


def bincount(labels: ndarray) -> Any:
    return np.bincount(labels)


def concatenate(x: ndarray, y: ndarray) -> Any:
    return np.concatenate((x, y))


def repeat(x: ndarray, counts: ndarray) -> Any:
    return np.repeat(x, counts)


def variance(x: ndarray) -> Any:
    return np.var(x)


def argmax(x: ndarray) -> Any:
    return np.argmax(x)


def norm(x: ndarray) -> Any:
    return np.linalg.norm(x)


def dot(x: ndarray, y: ndarray) -> Any:
    return np.dot(x, y)


def matrix_by_vector(a: ndarray, x: ndarray) -> Any:
    return a @ x


def matrix_by_matrix(a: ndarray, b: ndarray) -> Any:
    return a @ b


LONE_CALLS: Cases = {
    sort: lambda r: (r.random(N),),
    argsort: lambda r: (r.random(N),),
    searchsorted: lambda r: (np.sort(r.random(1000)), r.random(N)),
    unique: lambda r: (r.integers(0, 1000, N),),
    median: lambda r: (r.random(N),),
    cumsum: lambda r: (r.random(N),),
    nonzero: lambda r: (r.integers(0, 2, N),),
    bincount: lambda r: (r.integers(0, 1000, N),),
    concatenate: lambda r: (r.random(N), r.random(N)),
    repeat: lambda r: (r.random(N // 4), r.integers(0, 8, N // 4)),
    variance: lambda r: (r.random(N),),
    argmax: lambda r: (r.random(N),),
    norm: lambda r: (r.random(N),),
    dot: lambda r: (r.random(N), r.random(N)),
    matrix_by_vector: lambda r: (r.random((400, 400)), r.random(400)),
    matrix_by_matrix: lambda r: (r.random((256, 256)), r.random((256, 256))),
}


def one_case(function: Callable[..., Any], args: tuple[Any, ...], seconds: float) -> Times:
    contenders = {"vecir": vecir.jit(function), "NumPy": function}
    with suppress(numba.TypingError):
        compiled = numba.njit(function)
        compiled(*args)
        contenders["Numba"] = compiled
    for name, contender in contenders.items():
        np.testing.assert_allclose(contender(*args), function(*args), rtol=1e-5, err_msg=name)
    return fastest({name: partial(run, *args) for name, run in contenders.items()}, seconds)


def measure(cases: Cases, seconds: float) -> dict[str, Times]:
    """BLAS gets one thread, as the others have."""
    with threadpool_limits(1, "blas"):
        return {
            function.__name__: one_case(function, make(np.random.default_rng(1)), seconds / 2)
            for function, make in cases.items()
        }
