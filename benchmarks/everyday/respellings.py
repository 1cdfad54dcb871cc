"""Everyday kernels in other words. A strategy that is general gives each about its original's gain.

Each names its original, and takes the same arguments unless it brings its own.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from vecir import lanes

from . import ARGUMENTS as EVERYDAY
from .inputs import BRANCHY, PHOTO, N, counts, photo, ragged_graph, with_nans

Maker = Callable[[np.random.Generator], tuple[Any, ...]]


def dequantize(codes, scale, out):
    for i in lanes(len(codes)):
        out[i] = codes[i] * scale[i >> 6]


def recolour(codes, palette, out):
    for i in lanes(len(codes)):
        out[i] = palette[codes[i] & 15]


def _codes(rng):
    return rng.integers(0, 16, 2**16, np.uint8)


# Those two stand for strategies that no everyday kernel has.
ORIGINALS: dict[Any, Maker] = {
    dequantize: lambda r: (_codes(r), r.random(2**10, np.float32), np.zeros(2**16, np.float32)),
    recolour: lambda r: (_codes(r), r.random(16, np.float32), np.zeros(2**16, np.float32)),
}
ARGUMENTS: dict[Any, Maker] = {}
ORIGINAL_OF: dict[str, str] = {}


def respells(name: str, make: Maker | None = None) -> Callable[[Any], Any]:
    known = EVERYDAY | ORIGINALS
    original = next(kernel for kernel in known if kernel.__name__ == name)
    ORIGINALS[original] = known[original]

    def register(kernel: Any) -> Any:
        ARGUMENTS[kernel], ORIGINAL_OF[kernel.__name__] = make or known[original], name
        return kernel

    return register


# Interleaved rows


@respells("cross3")
def cross3_row_views(a, b, out):
    for i in lanes(len(a)):
        u, v, w = a[i], b[i], out[i]
        w[0] = u[1] * v[2] - u[2] * v[1]
        w[1] = u[2] * v[0] - u[0] * v[2]
        w[2] = u[0] * v[1] - u[1] * v[0]


@respells("cross3", lambda r: (r.random(3 * N // 5), r.random(3 * N // 5), np.zeros(3 * N // 5)))
def cross3_flat(a, b, out):
    for i in lanes(0, len(a), 3):
        out[i] = a[i + 1] * b[i + 2] - a[i + 2] * b[i + 1]
        out[i + 1] = a[i + 2] * b[i] - a[i] * b[i + 2]
        out[i + 2] = a[i] * b[i + 1] - a[i + 1] * b[i]


@respells("cross3")
def cross3_unpacked(a, b, out):
    for i in lanes(len(a)):
        ax, ay, az = a[i]
        bx, by, bz = b[i]
        out[i] = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


# Collapsed loops, and narrow lanes


@respells(
    "brighten",
    lambda r: (photo(r)[..., [0, 1, 2, 0]].copy(), 40, np.zeros((*PHOTO[:2], 4), np.uint8)),
)
def brighten_rgba(image, amount, out):
    height, width, channels = image.shape
    for y in range(height):
        for x in lanes(width):
            for c in range(channels):
                out[y, x, c] = min(255, amount + int(image[y, x, c]))


@respells("brighten")
def brighten_row_views(image, amount, out):
    for y in range(len(image)):
        source, target = image[y], out[y]
        for x in lanes(len(source)):
            for c in range(3):
                target[x, c] = min(int(source[x, c]) + amount, 255)


@respells("brighten")
def brighten_branch(image, amount, out):
    for y in range(image.shape[0]):
        for x in lanes(image.shape[1]):
            for c in range(3):
                value = int(image[y, x, c]) + amount
                if value > 255:
                    value = 255
                out[y, x, c] = value


# Unroll and jam


@respells("dtw")
def dtw_from_zero(a, b, out):
    out.fill(np.inf)
    out[0, 0] = 0
    for i in range(len(a)):
        for j in range(len(b)):
            out[i + 1, j + 1] = min(out[i, j + 1], out[i + 1, j], out[i, j]) + abs(b[j] - a[i])


@respells("dtw")
def dtw_row_views(a, b, out):
    out[:, :] = np.inf
    out[0, 0] = 0
    for i in range(1, len(a) + 1):
        above, row = out[i - 1], out[i]
        for j in range(1, len(b) + 1):
            row[j] = abs(a[i - 1] - b[j - 1]) + min(above[j], row[j - 1], above[j - 1])


@respells("dtw")
def dtw_while(a, b, out):
    out[:, :] = np.inf
    out[0, 0] = 0
    for i in range(1, len(a) + 1):
        j = 1
        while j <= len(b):
            best = min(out[i - 1, j], out[i, j - 1], out[i - 1, j - 1])
            out[i, j] = abs(a[i - 1] - b[j - 1]) + best
            j += 1


# Early exits


@respells("find_first")
def find_first_while(x, wanted, out):
    i = 0
    while i < len(x) and x[i] != wanted:
        i += 1
    out[0] = i


@respells("find_first")
def find_first_enumerate(x, wanted, out):
    for i, value in enumerate(x):
        if wanted == value:
            out[0] = i
            return


@respells("find_first", lambda r: (np.arange(2 * N), 1000, counts(1)))
def find_last(x, wanted, out):
    for i in lanes(len(x) - 1, -1, -1):
        if x[i] == wanted:
            out[0] = i
            break


# An extreme and its position


@respells("argmin")
def argmax_last(x, out):
    best, where = -np.inf, -1
    for i in lanes(len(x)):
        if best <= x[i]:
            where = i
            best = x[i]
    out[0] = where


@respells("argmin")
def argmin_enumerate(x, out):
    best, where = x[0], 0
    for i, value in enumerate(x):
        if value < best:
            best, where = value, i
    out[0] = where


@respells("argmin")
def argmin_by_position(x, out):
    where = 0
    for i in lanes(1, len(x)):
        if x[i] < x[where]:
            where = i
    out[0] = where


# Scans


@respells("drawdown")
def drawdown_swapped(price, out):
    peak = price[0]
    for i in lanes(len(price)):
        peak = max(price[i], peak)
        out[i] = price[i] / peak - 1


@respells("drawdown")
def drawdown_branch(price, out):
    peak = -np.inf
    for i, now in enumerate(price):
        if now > peak:
            peak = now
        out[i] = now / peak - 1


@respells("cumsum", lambda r: (r.integers(0, 100, N), counts(N + 1)))
def cumsum_through_memory(x, out):
    for i in lanes(len(x)):
        out[i + 1] = out[i] + x[i]


# Masked updates


@respells("group_nanmean")
def group_nanmean_continue(labels, x, out):
    counts = np.zeros(len(out), np.int64)
    for i in lanes(len(x)):
        value = x[i]
        if value != value:
            continue
        counts[labels[i]] += 1
        out[labels[i]] = value + out[labels[i]]
    for g in lanes(len(out)):
        out[g] /= counts[g]


@respells("group_nanmean")
def group_nanmean_zip(labels, x, out):
    counts = np.zeros(len(out), np.int64)
    for label, value in zip(labels, x):  # noqa: B905, since Numba has no `strict`
        if not np.isnan(value):
            out[label] += value
            counts[label] += 1
    for g in lanes(len(out)):
        out[g] /= counts[g]


@respells(
    "group_nanmean",
    lambda r: (r.integers(0, 300, BRANCHY, np.int32), with_nans(r, BRANCHY), np.zeros(300)),
)
def group_nanmean_int32(labels, x, out):
    counts = np.zeros(len(out), np.int32)
    for i in lanes(len(x)):
        if np.isfinite(x[i]):
            out[labels[i]] += x[i]
            counts[labels[i]] += 1
    for g in lanes(len(out)):
        out[g] /= counts[g]


# Neighbouring updates


@respells("cic_deposit")
def cic_deposit_by_columns(pos, charge, out):
    for p in lanes(len(pos)):
        i, j = int(pos[p, 0]), int(pos[p, 1])
        fx, fy = pos[p, 0] - i, pos[p, 1] - j
        out[i, j] += charge[p] * (1 - fx) * (1 - fy)
        out[i + 1, j] += charge[p] * fx * (1 - fy)
        out[i, j + 1] += charge[p] * (1 - fx) * fy
        out[i + 1, j + 1] += charge[p] * fx * fy


@respells("cic_deposit")
def cic_deposit_loops(pos, charge, out):
    for p in lanes(len(pos)):
        i, j = int(pos[p, 0]), int(pos[p, 1])
        fx, fy = pos[p, 0] - i, pos[p, 1] - j
        for di in range(2):
            for dj in range(2):
                out[i + di, j + dj] += charge[p] * (fx if di else 1 - fx) * (fy if dj else 1 - fy)


@respells("cic_deposit")
def cic_deposit_from_above(pos, charge, out):
    for p in lanes(len(pos)):
        x, y = pos[p]
        i, j = int(x) + 1, int(y) + 1
        gx, gy = i - x, j - y
        out[i, j] += charge[p] * (1 - gx) * (1 - gy)
        out[i, j - 1] += charge[p] * (1 - gx) * gy
        out[i - 1, j] += charge[p] * gx * (1 - gy)
        out[i - 1, j - 1] += charge[p] * gx * gy


# Ragged rows


@respells("min_label")
def min_label_slice(indptr, indices, label, out):
    for node in lanes(len(out)):
        least = label[node]
        for other in indices[indptr[node] : indptr[node + 1]]:
            least = min(label[other], least)
        out[node] = least


@respells("min_label")
def min_label_while(indptr, indices, label, out):
    for node in range(len(out)):
        out[node], j = label[node], indptr[node]
        while j < indptr[node + 1]:
            if label[indices[j]] < out[node]:
                out[node] = label[indices[j]]
            j += 1


def _graph_of_int32(rng):
    arrays = *ragged_graph(rng, 30_000), rng.permutation(30_000), counts(30_000)
    return tuple(array.astype(np.int32) for array in arrays)


@respells("min_label", _graph_of_int32)
def max_label_int32(indptr, indices, label, out):
    for node in range(len(out)):
        start, most = indptr[node], label[node]
        for k in lanes(indptr[node + 1] - start):
            most = max(most, label[indices[start + k]])
        out[node] = most


# Periodic indices


@respells("life_periodic")
def life_wrapping_index(grid, out):
    n, m = grid.shape
    for i in range(n):
        up, down = i - 1, (i + 1) % n
        for j in lanes(m):
            left, right = j - 1, (j + 1) % m
            alive = grid[up, left] + grid[up, j] + grid[up, right] + grid[i, left] + grid[i, right]
            alive += grid[down, left] + grid[down, j] + grid[down, right]
            out[i, j] = alive == 3 or (alive == 2 and grid[i, j] == 1)


@respells("life_periodic")
def life_offset_loops(grid, out):
    n, m = grid.shape
    for i in range(n):
        for j in lanes(m):
            alive = -grid[i, j]
            for di in range(-1, 2):
                for dj in range(-1, 2):
                    alive += grid[(i + di) % n, (j + dj) % m]
            out[i, j] = alive == 3 or (alive == 2 and grid[i, j] == 1)


@respells("life_periodic")
def life_row_views(grid, out):
    n, m = grid.shape
    for i in range(n):
        up, row, down = grid[(i + n - 1) % n], grid[i], grid[(i + 1) % n]
        for j in lanes(m):
            left, right = (j + m - 1) % m, (1 + j) % m
            alive = up[left] + up[j] + up[right] + row[left] + row[right]
            alive += down[left] + down[j] + down[right]
            out[i, j] = alive == 3 or (alive == 2 and row[j] == 1)


# Indices that change slowly


@respells("dequantize")
def dequantize_quotient(codes, scale, out):
    block = len(codes) // len(scale)
    for i in lanes(len(codes)):
        out[i] = scale[i // block] * codes[i]


@respells("dequantize")
def dequantize_blocks(codes, scale, out):
    for block in range(len(scale)):
        for i in lanes(64 * block, 64 * block + 64):
            out[i] = codes[i] * scale[block]


@respells("dequantize")
def dequantize_while(codes, scale, out):
    i = 0
    while i < len(codes):
        out[i] = codes[i] * scale[i // 100]
        i += 1


# Small tables


@respells("recolour")
def recolour_remainder(codes, palette, out):
    for i, code in enumerate(codes):
        out[i] = palette[code % 16]


@respells("recolour")
def recolour_unmasked(codes, palette, out):
    for i in lanes(len(codes)):
        out[i] = palette[codes[i]]


@respells("recolour")
def recolour_clipped(codes, palette, out):
    for i in lanes(len(codes)):
        out[i] = palette[min(codes[i], 15)]
