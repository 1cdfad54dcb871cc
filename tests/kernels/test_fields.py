"""Kernels from many fields, as their users would write them, against the plain Python."""

import math

import numpy as np
import pytest

import vecir
from vecir import jit, lanes, prange
from vecir.testing import assert_matches

WIDTH = None
N = 150
CASES = {}


def given(make_arguments):
    def register(function):
        CASES[function.__name__] = (function, make_arguments)
        return function

    return register


def ints(rng, stop, *shape, dtype=np.int64):
    return rng.integers(0, stop, shape or N).astype(dtype)


def graph(rng):
    indptr = np.concatenate([[0], np.cumsum(ints(rng, 12))]).astype(np.int32)
    return indptr, ints(rng, N, indptr[-1], dtype=np.int32)


def text(rng):
    return rng.choice(np.frombuffer("The quick brown fox, é 42\n".encode(), np.uint8), 3 * N)


# Graphs.


@given(lambda rng: (*graph(rng), rng.random(N), 0.85))
def pagerank_step(indptr, targets, rank, damping):
    n = len(rank)
    new = np.full(n, (1 - damping) / n)
    for u in lanes(n, width=WIDTH, parallel=True):
        degree = indptr[u + 1] - indptr[u]
        for edge in range(indptr[u], indptr[u + 1]):
            new[targets[edge]] += damping * rank[u] / degree
    return new


@given(lambda rng: (*graph(rng), ints(rng, 3) - 1, 1, np.zeros(N, np.int32)))
def bfs_bottom_up(indptr, sources, level, depth, frontier):
    count = 0
    for v in lanes(len(level), width=WIDTH):
        if level[v] >= 0:
            continue
        found = False
        for u in sources[indptr[v] : indptr[v + 1]]:
            if level[u] == depth:
                found = True
                break
        if found:
            frontier[count] = v
            count += 1
    return frontier[:count]


@jit
def find_root(parent, node):
    while parent[node] != node:
        node = parent[node]
    return node


@given(lambda rng: (ints(rng, np.arange(1, N + 1)) * (ints(rng, 9) > 0),))
def component_labels(parent):
    labels = np.empty_like(parent)
    for v in lanes(len(parent), width=WIDTH, parallel=True):
        labels[v] = find_root(parent, v)
    return labels


@given(lambda rng: (ints(rng, 20, N, 2), rng.random(N), rng.random(20) * 3))
def relax_edges(edges, weights, distance):
    better = distance.copy()
    for e in lanes(len(weights), width=WIDTH, parallel=True):
        u, v = edges[e]
        better[v] = min(better[v], distance[u] + weights[e])
    return better


# Particles.


@given(lambda rng: (rng.random((N, 2)) * 15, rng.random(N), np.zeros((16, 16))))
def cloud_in_cell(position, mass, grid):
    for p in lanes(len(mass), width=WIDTH, parallel=True):
        x, y = position[p, 0], position[p, 1]
        i, j = int(x), int(y)
        dx, dy = x - i, y - j
        grid[i, j] += mass[p] * (1 - dx) * (1 - dy)
        grid[i + 1, j] += mass[p] * dx * (1 - dy)
        grid[i, j + 1] += mass[p] * (1 - dx) * dy
        grid[i + 1, j + 1] += mass[p] * dx * dy


@given(lambda rng: (rng.random((40, 3)) * 9, 9.0))
def lennard_jones(position, box):
    energy = 0.0
    for i in prange(position.shape[0]):
        for j in lanes(i + 1, position.shape[0], width=WIDTH):
            r2 = 0.0
            for k in range(3):
                d = position[i, k] - position[j, k]
                d -= box * round(d / box)
                r2 += d**2
            if r2 < 6.25:
                energy += 4 * (r2**-6 - r2**-3)
    return energy


@given(
    lambda rng: (rng.random((N, 3), np.float32), rng.normal(size=(N, 3)).astype(np.float32), 0.25)
)
def bounce(position, velocity, dt):
    fastest = 0.0
    for p in lanes(len(position), width=WIDTH, parallel=True):
        x, v = position[p], velocity[p]
        for k in range(x.size):
            x[k] += v[k] * dt
            if not 0 <= x[k] <= 1:
                x[k] = min(max(x[k], 0), 1)
                v[k] = -v[k]
        fastest = max(fastest, math.sqrt(v[0] ** 2 + v[1] ** 2 + v[2] ** 2))
    return fastest


# Sparse matrices.


@given(lambda rng: (*graph(rng), rng.random(12 * N), rng.random((N, 9))))
def sparse_times_dense(indptr, indices, data, dense):
    out = np.zeros((len(indptr) - 1, dense.shape[1]), dense.dtype)
    for row in prange(out.shape[0]):
        for k in range(indptr[row], indptr[row + 1]):
            for c in lanes(out.shape[1], width=WIDTH):
                out[row, c] += data[k] * dense[indices[k], c]
    return out


@jit
def position_in(keys, wanted):
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] == wanted:
            return middle
        if keys[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return -1


@given(
    lambda rng: (
        np.arange(0, 6 * N + 1, 6),
        np.sort(ints(rng, N, N, 6) // 20 * 20).ravel(),
        rng.random(6 * N),
    )
)
def csr_block_diagonal(indptr, indices, data):
    diagonal = np.zeros(len(indptr) - 1)
    for row in lanes(len(diagonal), width=WIDTH, parallel=True):
        at = position_in(indices[indptr[row] : indptr[row + 1]], row - row % 20)
        if at != -1:
            diagonal[row] = data[indptr[row] + at]
    return diagonal


@given(
    lambda rng: (
        ints(rng, 9, dtype=np.uint16),
        ints(rng, 9, dtype=np.uint8),
        rng.random(N),
        np.zeros((9, 9), np.float32),
    )
)
def coo_to_dense(rows, cols, values, dense):
    for k in lanes(len(values), width=WIDTH):
        dense[rows[k], cols[k]] = values[k]


# Images.


@given(lambda rng: (ints(rng, 256, 12, 37, dtype=np.uint8),))
def sobel(image):
    height, width = image.shape
    out = np.zeros(image.shape, np.float32)
    for r in prange(1, height - 1):
        for c in lanes(1, width - 1, width=WIDTH):
            gx = gy = 0
            for d, weight in zip((-1, 0, 1), (1, 2, 1), strict=True):
                gx += weight * (int(image[r + d, c + 1]) - int(image[r + d, c - 1]))
                gy += weight * (int(image[r + 1, c + d]) - int(image[r - 1, c + d]))
            out[r, c] = math.hypot(gx, gy)
    return out


@given(lambda rng: (ints(rng, 200, 11, 45, dtype=np.uint8),))
def equalize(image):
    counts = np.zeros(256, np.int64)
    for row in image:
        for c in lanes(len(row), width=WIDTH):
            counts[row[c]] += 1
    table, seen = np.empty(256, np.uint8), 0
    for level, count in enumerate(counts):
        seen += count
        table[level] = 255 * seen // image.size
    for r in prange(image.shape[0]):
        for c in lanes(image.shape[1], width=WIDTH):
            image[r, c] = table[image[r, c]]


PALETTE = np.arange(48, dtype=np.uint8).reshape(16, 3) * 5


@given(lambda rng: (rng.normal(size=N).astype(np.float16), np.zeros((N, 3), np.uint8)))
def colour_map(values, rgb):
    for i in lanes(len(values), width=WIDTH, parallel=True):
        rgb[i] = PALETTE[np.int32(np.clip(values[i] * 4 + 8, 0, 15))]


@given(lambda rng: (rng.uniform(-2, 1, N), rng.uniform(-1, 1, N), 40))
def mandelbrot(real, imaginary, limit):
    steps = np.empty(len(real), np.int32)
    for i in lanes(len(real), width=WIDTH, parallel=True):
        x = y = 0.0
        for n in range(limit):  # noqa: B007
            x, y = x * x - y * y + real[i], 2 * x * y + imaginary[i]
            if x * x + y * y > 4:
                break
        else:
            n = -1
        steps[i] = n
    return steps


# Group-by.


@given(lambda rng: (ints(rng, 8) - 1, np.where(rng.random(N) < 0.1, np.nan, rng.normal(size=N)), 7))
def group_statistics(groups, values, n):
    total, count, peak = np.zeros(n), np.zeros(n, np.int32), np.full(n, -np.inf)
    for i in lanes(len(values), width=WIDTH, parallel=True):
        g, v = groups[i], values[i]
        if g < 0 or np.isnan(v):
            continue
        total[g] += v
        count[g] += 1
        peak[g] = max(peak[g], v)
    return total, count, peak


@given(lambda rng: (rng.random((N, 4), np.float32), rng.random((5, 4), np.float32)))
def kmeans_step(points, centres):
    sums, sizes = np.zeros_like(centres), np.zeros(len(centres), np.intp)
    inertia = 0.0
    for p in lanes(len(points), width=WIDTH, parallel=True):
        best, nearest = np.inf, 0
        for k, centre in enumerate(centres):
            distance = 0.0
            for a, b in zip(points[p], centre, strict=True):
                distance += (a - b) ** 2
            if distance < best:
                best, nearest = distance, k
        inertia += best
        sizes[nearest] += 1
        for d in range(points.shape[1]):
            sums[nearest, d] += points[p, d]
    return sums, sizes, inertia


@given(lambda rng: (np.sort(ints(rng, 40)), np.zeros(N, np.int64), np.zeros(N, np.uint32)))
def run_starts(keys, unique, starts):
    n = 0
    for i in lanes(len(keys), width=WIDTH):
        if i == 0 or keys[i] != keys[i - 1]:
            unique[n] = keys[i]
            starts[n] = i
            n += 1
    return n


# Hashing.


@jit
def mix(x):
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return x ^ (x >> 31)


@given(lambda rng: (ints(rng, 2**62, dtype=np.uint64), np.zeros(32, np.uint64)))
def bloom_insert(keys, words):
    for i in lanes(len(keys), width=WIDTH, parallel=True):
        for seed in range(3):
            bit = mix(keys[i] + seed) % (64 * len(words))
            words[bit // 64] |= np.uint64(1) << (bit % 64)


@given(lambda rng: (np.where(rng.random(64) < 0.3, -1, ints(rng, 99, 64)), ints(rng, 99)))
def hash_probe(slots, keys):
    found = np.empty(len(keys), np.int64)
    mask = len(slots) - 1
    for i in lanes(len(keys), width=WIDTH, parallel=True):
        slot = keys[i] * 31 & mask
        while True:
            if slots[slot] == keys[i]:
                break
            elif slots[slot] == -1:
                slot = -1
                break
            slot = (slot + 1) & mask
        found[i] = slot
    return found


# Text as bytes.


@given(lambda rng: (text(rng), np.sort(ints(rng, 3 * N, 60))))
def fnv_hashes(data, offsets):
    hashes = np.empty(len(offsets) - 1, np.uint32)
    for s in lanes(len(hashes), width=WIDTH, parallel=True):
        h = np.uint32(2166136261)
        for byte in data[offsets[s] : offsets[s + 1]]:
            h = (h ^ byte) * np.uint32(16777619)
        hashes[s] = h
    return hashes


@given(lambda rng: (text(rng),))
def word_count(data):
    lines = words = characters = 0
    for i in lanes(len(data), width=WIDTH, parallel=True):
        lines += data[i] == 10
        characters += data[i] & 0xC0 != 0x80
        if data[i] not in (32, 10) and (i == 0 or data[i - 1] in (32, 10)):
            words += 1
    return lines, words, characters


DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


@given(lambda rng: (text(rng), np.zeros(6 * N, np.uint8)))
def upper_hex(data, out):
    for i in lanes(len(data), width=WIDTH, parallel=True):
        byte = data[i] - 32 if ord("a") <= data[i] <= ord("z") else data[i]
        high, low = divmod(byte, 16)
        out[2 * i] = DIGITS[high]
        out[2 * i + 1] = DIGITS[low]


# Finance and signals.


@jit
def normal_cdf(x):
    return 0.5 * (1 + math.erf(x / math.sqrt(2)))


@given(
    lambda rng: (rng.uniform(5, 30, N), rng.uniform(5, 30, N), rng.uniform(0.3, 5, N), 0.02, 0.3)
)
def black_scholes(spot, strike, years, rate, volatility):
    call = np.empty_like(spot)
    for i in lanes(spot.size, width=WIDTH, parallel=True):
        spread = volatility * np.sqrt(years[i])
        d = (np.log(spot[i] / strike[i]) + (rate + volatility**2 / 2) * years[i]) / spread
        call[i] = spot[i] * normal_cdf(d) - strike[i] * np.exp(-rate * years[i]) * normal_cdf(
            d - spread
        )
    return call


@given(lambda rng: (rng.random(N, np.float32), rng.random(7, np.float32)))
def convolve(signal, taps):
    out = np.zeros(len(signal) - len(taps) + 1, signal.dtype)
    for i in lanes(len(out), width=WIDTH, parallel=True):
        for k, tap in enumerate(taps[::-1]):
            out[i] += tap * signal[i + k]
    return out, out.max()


@pytest.mark.parametrize("width", [1, 4, None])
@pytest.mark.parametrize("name", CASES)
def test_matches_python(rng, monkeypatch, eager_threads, name, width):
    """A PerformanceWarning fails the test, so each must run in SIMD, and on threads if it asks."""
    monkeypatch.setitem(globals(), "WIDTH", width)
    function, make_arguments = CASES[name]
    compiled, args = jit(function), make_arguments(rng)
    for count in (1, 2):
        vecir.set_num_threads(count)
        assert_matches(compiled, *args)
