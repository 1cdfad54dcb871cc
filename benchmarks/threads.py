"""Threaded kernels on one thread and on two, beside Numba's `prange`."""

from __future__ import annotations

from functools import partial
from types import FunctionType

import numba
import numpy as np

import vecir
from vecir import lanes, prange

from .timing import Times, fastest
from .workloads import WORKLOADS, floats, ints, zeros


def gauss(x, y, z, neighbours, cutoff, out):
    for p in prange(len(x)):
        total = np.float32(0)
        for q in lanes(neighbours.shape[1]):
            j = neighbours[p, q]
            dx, dy, dz = x[j] - x[p], y[j] - y[p], z[j] - z[p]
            r2 = dx * dx + dy * dy + dz * dz
            if r2 < cutoff:
                total += np.exp(-r2)
        out[p] = total


def waves(x, frequencies, out):
    for i in prange(len(x)):
        total = np.float32(0)
        for k in lanes(len(frequencies)):
            total += np.sin(frequencies[k] * x[i])
        out[i] = total


def deposit(rows, cols, weights, out):
    for i in lanes(len(weights), parallel=True):
        out[rows[i], cols[i]] += weights[i]


def compare(kernel: FunctionType, args: tuple, seconds: float, races_in_numba: bool) -> Times:
    def on_threads(package, count, function):
        package.set_num_threads(count)
        function(*args)

    ours = vecir.jit(kernel)
    contenders = {
        "vecir": partial(on_threads, vecir, 2, ours),
        "vecir, 1 thread": partial(on_threads, vecir, 1, ours),
    }
    if not races_in_numba:
        loops = {**kernel.__globals__, "lanes": range, "prange": numba.prange}
        theirs = numba.njit(FunctionType(kernel.__code__, loops), parallel=True, fastmath=True)
        contenders["Numba"] = partial(
            on_threads, numba, min(2, numba.config.NUMBA_NUM_THREADS), theirs
        )
    outputs = []
    for run in contenders.values():
        args[-1].fill(0)
        run()
        outputs.append(args[-1].copy())
        np.testing.assert_allclose(outputs[-1], outputs[0], rtol=1e-3, atol=1e-3)
    # Numba's threads keep the cores busy for a while after each call, so it takes its turns alone.
    apart = {name: contenders.pop(name) for name in ["Numba"] if name in contenders}
    return fastest(contenders, seconds) | (fastest(apart, seconds / 2) if apart else {})


def measure(seconds: float) -> dict[str, Times]:
    rng, n, before = np.random.default_rng(0), 2**21, vecir.get_num_threads()
    cases = {
        gauss: WORKLOADS["gauss"](rng)[1],
        waves: (floats(rng, 2**13), floats(rng, 256) * 50, zeros(2**13)),
        deposit: (ints(rng, 256, n), ints(rng, 256, n), floats(rng, n), zeros(256, 256)),
    }
    results = {
        kernel.__name__: compare(kernel, args, seconds, kernel is deposit)
        for kernel, args in cases.items()
    }
    vecir.set_num_threads(before)
    return results
