"""Loops whose indices come from data: graphs, meshes and particles."""

import numpy as np

from vecir import lanes

from .inputs import N, counts, laplacian, quad_mesh, ragged_graph, triangle_mesh

# Sparse matrices, graphs and meshes


def csr_matvec5(indptr, indices, data, x, out):
    for row in range(len(out)):
        total = 0.0
        for j in lanes(indptr[row], indptr[row + 1]):
            total += data[j] * x[indices[j]]
        out[row] = total


def min_label(indptr, indices, label, out):
    for node in lanes(len(out)):
        least = label[node]
        for j in range(indptr[node], indptr[node + 1]):
            least = min(least, label[indices[j]])
        out[node] = least


def bfs(indptr, indices, out):
    queue = np.empty(len(out), np.int64)
    out[:] = -1
    out[0], queue[0] = 0, 0
    head, tail = 0, 1
    while head < tail:
        node = queue[head]
        head += 1
        for j in range(indptr[node], indptr[node + 1]):
            other = indices[j]
            if out[other] < 0:
                out[other] = out[node] + 1
                queue[tail] = other
                tail += 1


def lumped_mass(nodes, triangles, out):
    for t in lanes(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ux, uy = nodes[b, 0] - nodes[a, 0], nodes[b, 1] - nodes[a, 1]
        vx, vy = nodes[c, 0] - nodes[a, 0], nodes[c, 1] - nodes[a, 1]
        share = abs(ux * vy - uy * vx) / 6
        out[a] += share
        out[b] += share
        out[c] += share


def element_matvec(stiffness, elements, u, out):
    for e in lanes(len(elements)):
        for a in range(4):
            total = 0.0
            for b in range(4):
                total += stiffness[e, a, b] * u[elements[e, b]]
            out[elements[e, a]] += total


# Particles and interpolation


def cic_deposit(pos, charge, out):
    for p in lanes(len(pos)):
        i, j = int(pos[p, 0]), int(pos[p, 1])
        fx, fy = pos[p, 0] - i, pos[p, 1] - j
        out[i, j] += charge[p] * (1 - fx) * (1 - fy)
        out[i, j + 1] += charge[p] * (1 - fx) * fy
        out[i + 1, j] += charge[p] * fx * (1 - fy)
        out[i + 1, j + 1] += charge[p] * fx * fy


def pic_push(field, x, dx, dt, out):
    for p in lanes(len(x)):
        cell = int(x[p] / dx)
        f = x[p] / dx - cell
        out[p] += dt * (field[cell] * (1 - f) + field[(cell + 1) % len(field)] * f)


def interp(xp, fp, x, out):
    for i in lanes(len(x)):
        low, high = 0, len(xp) - 1
        while high - low > 1:
            middle = (low + high) // 2
            if xp[middle] <= x[i]:
                low = middle
            else:
                high = middle
        out[i] = fp[low] + (fp[high] - fp[low]) * (x[i] - xp[low]) / (xp[high] - xp[low])


def trilinear(v, points, out):
    for p in lanes(len(points)):
        i, j, k = int(points[p, 0]), int(points[p, 1]), int(points[p, 2])
        x, y, z = points[p, 0] - i, points[p, 1] - j, points[p, 2] - k
        c00 = v[i, j, k] * (1 - z) + v[i, j, k + 1] * z
        c01 = v[i, j + 1, k] * (1 - z) + v[i, j + 1, k + 1] * z
        c10 = v[i + 1, j, k] * (1 - z) + v[i + 1, j, k + 1] * z
        c11 = v[i + 1, j + 1, k] * (1 - z) + v[i + 1, j + 1, k + 1] * z
        out[p] = (c00 * (1 - y) + c01 * y) * (1 - x) + (c10 * (1 - y) + c11 * y) * x


ARGUMENTS = {
    csr_matvec5: lambda r: (*laplacian(r, 150), r.random(150**2), np.zeros(150**2)),
    min_label: lambda r: (*ragged_graph(r, 30_000), r.permutation(30_000), counts(30_000)),
    bfs: lambda r: (*ragged_graph(r, 30_000), counts(30_000)),
    lumped_mass: lambda r: (*triangle_mesh(r, 120), np.zeros(120**2)),
    element_matvec: lambda r: (
        r.random((99**2, 4, 4)),
        quad_mesh(100),
        r.random(100**2),
        np.zeros(100**2),
    ),
    cic_deposit: lambda r: (r.random((N, 2)) * 63, r.random(N), np.zeros((64, 64))),
    pic_push: lambda r: (r.random(500), r.random(N) * 5, 0.01, 0.1, np.zeros(N)),
    interp: lambda r: (
        np.sort(r.random(1000)),
        r.random(1000),
        r.uniform(0.1, 0.9, 20_000),
        np.zeros(20_000),
    ),
    trilinear: lambda r: (r.random((32, 32, 32)), r.random((N // 2, 3)) * 31, np.zeros(N // 2)),
}
