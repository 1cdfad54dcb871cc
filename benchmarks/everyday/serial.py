"""Loops in which a step needs the steps before it."""

import numpy as np

from vecir import lanes

from .inputs import BRANCHY, counts, prose

# Dynamic programming


def edit_distance(a, b, out):
    for i in range(len(a) + 1):
        out[i, 0] = i
    for j in range(len(b) + 1):
        out[0, j] = j
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            cost = 0 if a[i - 1] == b[j - 1] else 1
            out[i, j] = min(out[i - 1, j] + 1, out[i, j - 1] + 1, out[i - 1, j - 1] + cost)


def dtw(a, b, out):
    out[:, :] = np.inf
    out[0, 0] = 0
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            out[i, j] = abs(a[i - 1] - b[j - 1]) + min(
                out[i - 1, j], out[i, j - 1], out[i - 1, j - 1]
            )


def knapsack(weight, value, out):
    for i in range(len(weight)):
        for room in lanes(out.shape[1]):
            best = out[i, room]
            if weight[i] <= room:
                best = max(best, out[i, room - weight[i]] + value[i])
            out[i + 1, room] = best


# Serial loops


def union_find(edges, out):
    for i in range(len(out)):
        out[i] = i
    for e in range(len(edges)):
        a, b = edges[e, 0], edges[e, 1]
        while out[a] != a:
            out[a] = out[out[a]]
            a = out[a]
        while out[b] != b:
            out[b] = out[out[b]]
            b = out[b]
        out[max(a, b)] = min(a, b)


def insertion_sort(x, out):
    for i in range(len(x)):
        j = i
        while j > 0 and out[j - 1] > x[i]:
            out[j] = out[j - 1]
            j -= 1
        out[j] = x[i]


def merge(a, b, out):
    i = j = 0
    while i < len(a) and j < len(b):
        if a[i] <= b[j]:
            out[i + j] = a[i]
            i += 1
        else:
            out[i + j] = b[j]
            j += 1


ARGUMENTS = {
    edit_distance: lambda r: (prose(r, 250), prose(r, 250), counts(251, 251)),
    dtw: lambda r: (r.random(250), r.random(250), np.zeros((251, 251))),
    knapsack: lambda r: (r.integers(1, 100, 80), r.integers(1, 100, 80), counts(81, 1000)),
    union_find: lambda r: (r.integers(0, 40_000, (40_000, 2)), counts(40_000)),
    insertion_sort: lambda r: (r.random(1000), np.zeros(1000)),
    merge: lambda r: (
        np.sort(r.random(BRANCHY // 2)),
        np.sort(r.random(BRANCHY // 2)),
        np.zeros(BRANCHY),
    ),
}
