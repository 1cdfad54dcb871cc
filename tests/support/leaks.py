"""Measures how resident memory grows over many compiles and many calls. `make leaks` runs it."""

import argparse
import sys
from contextlib import suppress

import numpy as np
from resources import resident_bytes

import vecir

ALLOWED = 20 * 10**6


def make_kernel(scale):
    @vecir.jit
    def scaled_take(table, idx):
        out = np.empty(len(idx))
        for i in vecir.lanes(len(idx)):
            out[i] = table[idx[i]] * scale
        return out, len(idx)

    return scaled_take


def compile_and_drop(count):
    table, idx = np.arange(4.0), np.array([3, 1])
    for scale in range(count):
        assert make_kernel(scale)(table, idx)[0][0] == 3 * scale


def call(count, compiled=make_kernel(2)):  # noqa: B008
    """Of each eight calls, one fails inside the kernel, and two before it."""
    table, idx = np.arange(4.0), np.array([3, 1])
    for _ in range(count // 8):
        compiled(table, idx)
        compiled(table[::-1], idx=idx.copy())
        compiled(table.astype(">f8"), idx)
        compiled(table, [0, 1])
        assert compiled(table, idx)[1] == 2
        with suppress(IndexError):
            compiled(table, idx + 1)
        with suppress(TypeError):
            compiled(table, idx.astype(object))
        with suppress(TypeError):
            compiled(table)


def growth(action, count, measure=resident_bytes):
    action(max(count // 50, 8))
    before = measure()
    action(count)
    return measure() - before


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=5000)
    parser.add_argument("--calls", type=int, default=10**6)
    options = parser.parse_args()
    grown = {
        f"{options.kernels} kernels": growth(compile_and_drop, options.kernels),
        f"{options.calls} calls": growth(call, options.calls),
    }
    for name, size in grown.items():
        print(f"{name}: {size / 10**6:+.1f} MB")
    sys.exit(max(grown.values()) >= ALLOWED)
