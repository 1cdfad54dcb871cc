"""Sizes and data for the everyday kernels."""

import numpy as np

from ..moves import random_bytes

N = 50_000  # three float64 arrays of this size about fill an L2 cache
BRANCHY = 200_000  # more outcomes than a branch predictor learns by heart
PHOTO = (240, 320, 3)


def counts(*shape):
    return np.zeros(shape, np.int64)


def photo(rng):
    return random_bytes(rng, *PHOTO)


def with_nans(rng, n):
    return np.where(rng.random(n) < 0.1, np.nan, rng.random(n))


def prose(rng, n):
    text, draw = rng.integers(97, 123, n, dtype=np.uint8), rng.random(n)
    text[draw < 0.18] = 32
    text[draw < 0.015] = 10
    return text


def laplacian(rng, side):
    """The five-point pattern, with SciPy's int32 indices."""
    n = side * side
    indices = (np.arange(n)[:, None] + [-side, -1, 0, 1, side]).ravel() % n
    return np.arange(n + 1, dtype=np.int32) * 5, indices.astype(np.int32), rng.random(5 * n)


def ragged_graph(rng, n):
    """Degrees with a heavy tail: median 3, mean about 6."""
    indptr = np.append(0, np.cumsum(np.minimum(1 + rng.pareto(1.5, n) * 3, 300).astype(np.int64)))
    return indptr, rng.integers(0, n, indptr[-1])


def quad_mesh(side):
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    return corner + np.array([0, 1, side + 1, side])


def triangle_mesh(rng, side):
    nodes = np.indices((side, side)).reshape(2, -1).T + 0.3 * rng.random((side * side, 2))
    return np.ascontiguousarray(nodes), quad_mesh(side)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).copy()


def twice(x):
    return x, x.copy()
