"""Dense arithmetic: stencils, products, math functions and small arrays."""

import math

import numpy as np

from vecir import lanes

from .inputs import N, counts

# Dense elementwise code and stencils


def axpby(a, x, b, y, out):
    for i in lanes(len(x)):
        out[i] = a * x[i] + b * y[i]


def normalize3(v, out):
    for i in lanes(len(v)):
        norm = math.sqrt(v[i, 0] ** 2 + v[i, 1] ** 2 + v[i, 2] ** 2)
        for k in range(3):
            out[i, k] = v[i, k] / norm


def cross3(a, b, out):
    for i in lanes(len(a)):
        out[i, 0] = a[i, 1] * b[i, 2] - a[i, 2] * b[i, 1]
        out[i, 1] = a[i, 2] * b[i, 0] - a[i, 0] * b[i, 2]
        out[i, 2] = a[i, 0] * b[i, 1] - a[i, 1] * b[i, 0]


def fir(x, taps, out):
    for i in lanes(len(out)):
        total = 0.0
        for k in range(len(taps)):
            total += taps[k] * x[i + k]
        out[i] = total


def jacobi2d(u, out):
    for i in range(1, u.shape[0] - 1):
        for j in lanes(1, u.shape[1] - 1):
            out[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


def heat3d(u, c, out):
    nx, ny, nz = u.shape
    for i in range(1, nx - 1):
        for j in range(1, ny - 1):
            for k in lanes(1, nz - 1):
                around = u[i - 1, j, k] + u[i + 1, j, k] + u[i, j - 1, k] + u[i, j + 1, k]
                around += u[i, j, k - 1] + u[i, j, k + 1]
                out[i, j, k] = u[i, j, k] + c * (around - 6 * u[i, j, k])


def life_periodic(grid, out):
    n, m = grid.shape
    for i in range(n):
        up, down = (i - 1) % n, (i + 1) % n
        for j in lanes(m):
            left, right = (j - 1) % m, (j + 1) % m
            alive = grid[up, left] + grid[up, j] + grid[up, right] + grid[i, left] + grid[i, right]
            alive += grid[down, left] + grid[down, j] + grid[down, right]
            out[i, j] = alive == 3 or (alive == 2 and grid[i, j] == 1)


def transpose(a, out):
    for i in range(out.shape[0]):
        for j in lanes(out.shape[1]):
            out[i, j] = a[j, i]


# Matrix products and distances


def matvec(a, x, out):
    for i in range(a.shape[0]):
        total = 0.0
        for j in lanes(a.shape[1]):
            total += a[i, j] * x[j]
        out[i] = total


def matmul_ikj(a, b, out):
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            for j in lanes(b.shape[1]):
                out[i, j] += a[i, k] * b[k, j]


def cdist3(p, q, out):
    for i in range(len(p)):
        for j in lanes(len(q)):
            total = 0.0
            for k in range(p.shape[1]):
                total += (p[i, k] - q[j, k]) ** 2
            out[i, j] = math.sqrt(total)


def kmeans_assign(x, centres, out):
    for i in lanes(len(x)):
        best, nearest = np.inf, 0
        for c in range(len(centres)):
            total = 0.0
            for k in range(x.shape[1]):
                total += (x[i, k] - centres[c, k]) ** 2
            if total < best:
                best, nearest = total, c
        out[i] = nearest


def nbody(pos, mass, out):
    for i in range(len(pos)):
        for j in lanes(len(pos)):
            dx, dy, dz = pos[j, 0] - pos[i, 0], pos[j, 1] - pos[i, 1], pos[j, 2] - pos[i, 2]
            r2 = dx * dx + dy * dy + dz * dz + 1e-4
            pull = mass[j] / (r2 * math.sqrt(r2))
            out[i, 0] += pull * dx
            out[i, 1] += pull * dy
            out[i, 2] += pull * dz


# Math functions


def black_scholes(spot, strike, years, rate, sigma, out):
    for i in lanes(len(spot)):
        spread = sigma * math.sqrt(years[i])
        d1 = (math.log(spot[i] / strike[i]) + (rate + 0.5 * sigma**2) * years[i]) / spread
        n1 = 0.5 + 0.5 * math.erf(d1 / math.sqrt(2))
        n2 = 0.5 + 0.5 * math.erf((d1 - spread) / math.sqrt(2))
        out[i] = spot[i] * n1 - strike[i] * math.exp(-rate * years[i]) * n2


def haversine(lat, lon, lat0, lon0, out):
    for i in lanes(len(lat)):
        a = math.sin((lat[i] - lat0) / 2) ** 2
        a += math.cos(lat0) * math.cos(lat[i]) * math.sin((lon[i] - lon0) / 2) ** 2
        out[i] = 2 * 6371 * math.asin(math.sqrt(a))


def gamma_pow(x, gamma, out):
    for i in lanes(len(x)):
        out[i] = x[i] ** gamma


def gelu_tanh(x, out):
    for i in lanes(len(x)):
        out[i] = 0.5 * x[i] * (1 + math.tanh(0.7978845608 * (x[i] + 0.044715 * x[i] ** 3)))


# Small arrays


def lorenz_rhs(state, sigma, rho, beta, out):
    x, y, z = state[0], state[1], state[2]
    out[0], out[1], out[2] = sigma * (y - x), x * (rho - z) - y, x * y - beta * z


def matmul4x4(a, b, out):
    for i in range(a.shape[0]):
        for j in lanes(b.shape[1]):
            total = 0.0
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total


ARGUMENTS = {
    axpby: lambda r: (2.0, r.random(N // 2), 3.0, r.random(N // 2), np.zeros(N // 2)),
    normalize3: lambda r: (r.random((N // 4, 3)), np.zeros((N // 4, 3))),
    cross3: lambda r: (r.random((N // 5, 3)), r.random((N // 5, 3)), np.zeros((N // 5, 3))),
    fir: lambda r: (r.random(N // 2 + 30), r.random(31), np.zeros(N // 2)),
    jacobi2d: lambda r: (r.random((200, 200)), np.zeros((200, 200))),
    heat3d: lambda r: (r.random((36, 36, 36)), 0.1, np.zeros((36, 36, 36))),
    life_periodic: lambda r: (r.integers(0, 2, (200, 200)), counts(200, 200)),
    transpose: lambda r: (r.random((200, 200)), np.zeros((200, 200))),
    matvec: lambda r: (r.random((300, 300)), r.random(300), np.zeros(300)),
    matmul_ikj: lambda r: (r.random((100, 100)), r.random((100, 100)), np.zeros((100, 100))),
    cdist3: lambda r: (r.random((200, 3)), r.random((300, 3)), np.zeros((200, 300))),
    kmeans_assign: lambda r: (r.random((5000, 8)), r.random((10, 8)), counts(5000)),
    nbody: lambda r: (r.random((300, 3)), r.random(300), np.zeros((300, 3))),
    black_scholes: lambda r: (
        *r.uniform(50, 150, (2, 10_000)),
        r.uniform(0.1, 2, 10_000),
        0.03,
        0.2,
        np.zeros(10_000),
    ),
    haversine: lambda r: (
        r.uniform(-1.5, 1.5, 10_000),
        r.uniform(-3, 3, 10_000),
        0.9,
        0.1,
        np.zeros(10_000),
    ),
    gamma_pow: lambda r: (r.random(20_000), 2.2, np.zeros(20_000)),
    gelu_tanh: lambda r: (r.normal(0, 1, 20_000), np.zeros(20_000)),
    lorenz_rhs: lambda r: (r.random(3), 10.0, 28.0, 8 / 3, np.zeros(3)),
    matmul4x4: lambda r: (r.random((4, 4)), r.random((4, 4)), np.zeros((4, 4))),
}
