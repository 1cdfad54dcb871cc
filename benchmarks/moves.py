"""Kernels that do little but move elements, which SIMD does not speed up.

MOVES has the form of WORKLOADS.
"""

import numpy as np

from vecir import lanes

from .workloads import take

N = 2**17


def put(idx, values, out):
    for i in lanes(len(idx)):
        out[idx[i]] = values[i]


def colorize(palette, pixels, out):
    for i in lanes(len(pixels)):
        for channel in range(3):
            out[i, channel] = palette[pixels[i], channel]


def random_bytes(rng, *shape):
    return rng.integers(0, 256, shape, np.uint8)


def take_case(table, idx):
    return take, (table, idx, np.zeros(N, table.dtype)), lambda: table.take(idx)


def put_case(rng):
    idx, values = rng.integers(0, 4096, N), rng.random(N)

    def expected():
        out = np.zeros(4096)
        out.put(idx, values)
        return out

    return put, (idx, values, np.zeros(4096)), expected


def colorize_case(rng):
    palette, pixels = random_bytes(rng, 256, 3), random_bytes(rng, N)
    return colorize, (palette, pixels, np.zeros((N, 3), np.uint8)), lambda: palette.take(pixels, 0)


MOVES = {
    "take_float64": lambda rng: take_case(rng.random(4096), rng.integers(0, 4096, N)),
    "take_uint8": lambda rng: take_case(random_bytes(rng, 256), random_bytes(rng, N)),
    "put_float64": put_case,
    "colorize": colorize_case,
}
