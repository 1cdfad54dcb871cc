"""Kernels from other fields, on NumPy's default types: float64 data and int64 indices.

FIELDS has the form of WORKLOADS.
"""

import numpy as np
from scipy import sparse

from vecir import lanes


def pagerank(indptr, sources, share, out):
    for v in range(len(out)):
        total = 0.0
        for edge in lanes(indptr[v], indptr[v + 1]):
            total += share[sources[edge]]
        out[v] = 0.15 + 0.85 * total


def pair_energy(x, y, z, first, second, cutoff, out):
    energy = 0.0
    for k in lanes(len(first)):
        i, j = first[k], second[k]
        r2 = (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2 + (z[i] - z[j]) ** 2 + 0.5
        if r2 < cutoff:
            inverse = 1 / (r2 * r2 * r2)
            energy += 4 * inverse * (inverse - 1)
    out[0] = energy


def group_sum(groups, price, quantity, limit, out):
    for i in lanes(len(groups)):
        if quantity[i] < limit:
            out[groups[i]] += price[i] * quantity[i]


def discount(curve, currency, years, amount, out):
    for i in lanes(len(amount)):
        out[i] = amount[i] * np.exp(-curve[currency[i]] * years[i])


def hash_join(slots, values, keys, out):
    for i in lanes(len(keys)):
        slot = (keys[i] * 40503 >> 4) & (len(slots) - 1)
        out[i] = values[slot] if slots[slot] == keys[i] else 0.0


def beamform(signal, delays, gains, out):
    for t in lanes(len(out)):
        total = 0.0
        for sensor in range(len(delays)):
            total += gains[sensor] * signal[sensor, t + delays[sensor]]
        out[t] = total


def pagerank_case(rng):
    n = 2**15
    indptr = np.concatenate([[0], np.cumsum(rng.integers(3, 21, n))])
    sources, share = rng.integers(0, n, indptr[-1]), rng.random(n)
    matrix = sparse.csr_array((np.ones(len(sources)), sources, indptr), (n, n))
    return pagerank, (indptr, sources, share, np.zeros(n)), lambda: 0.15 + 0.85 * (matrix @ share)


def pair_energy_case(rng):
    points, (first, second) = rng.random((3, 1024)) * 4, rng.integers(0, 1024, (2, 2**17))

    def expected():
        r2 = ((points.take(first, 1) - points.take(second, 1)) ** 2).sum(0) + 0.5
        inverse = 1 / r2[r2 < 8] ** 3
        return (4 * inverse * (inverse - 1)).sum(keepdims=True)

    return pair_energy, (*points, first, second, 8.0, np.zeros(1)), expected


def group_sum_case(rng):
    groups, (price, quantity) = rng.integers(0, 1000, 2**18), rng.random((2, 2**18))

    def expected():
        return np.bincount(groups, price * quantity * (quantity < 0.5), 1000)

    return group_sum, (groups, price, quantity, 0.5, np.zeros(1000)), expected


def discount_case(rng):
    curve, currency = rng.random(150) / 10, rng.integers(0, 150, 2**17)
    years, amount = rng.random((2, 2**17)) * 30
    arguments = curve, currency, years, amount, np.zeros(2**17)
    return discount, arguments, lambda: amount * np.exp(-curve.take(currency) * years)


def hash_join_case(rng):
    def slot_of(keys):
        return (keys * 40503 >> 4) & (2**13 - 1)

    slots, values, keys = np.full(2**13, -1), rng.random(2**13), rng.integers(0, 2**13, 2**17)
    slots[slot_of(np.arange(2**12))] = np.arange(2**12)

    def expected():
        at = slot_of(keys)
        return np.where(slots.take(at) == keys, values.take(at), 0)

    return hash_join, (slots, values, keys, np.zeros(len(keys))), expected


def beamform_case(rng):
    n = 2**13
    signal, delays, gains = rng.random((16, n + 100)), rng.integers(0, 100, 16), rng.random(16)

    def expected():
        return sum(g * row[d : d + n] for row, d, g in zip(signal, delays, gains, strict=True))

    return beamform, (signal, delays, gains, np.zeros(n)), expected


FIELDS = {
    "pagerank": pagerank_case,
    "pair_energy": pair_energy_case,
    "group_sum": group_sum_case,
    "discount": discount_case,
    "hash_join": hash_join_case,
    "beamform": beamform_case,
}
