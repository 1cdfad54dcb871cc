"""Reductions, searches, scans and histograms."""

import numpy as np

from vecir import lanes

from .inputs import BRANCHY, N, counts, photo, twice, with_nans

# Reductions and searches


def argmin(x, out):
    best, where = np.inf, -1
    for i in lanes(len(x)):
        if x[i] < best:
            best, where = x[i], i
    out[0] = where


def mean_var(x, out):
    total = 0.0
    for i in lanes(len(x)):
        total += x[i]
    mean, squares = total / len(x), 0.0
    for i in lanes(len(x)):
        squares += (x[i] - mean) ** 2
    out[0], out[1] = mean, squares / len(x)


def nanmean(x, out):
    total, count = 0.0, 0
    for i in lanes(len(x)):
        if not np.isnan(x[i]):
            total += x[i]
            count += 1
    out[0] = total / count


def all_close(a, b, tolerance, out):
    for i in lanes(len(a)):
        if abs(a[i] - b[i]) > tolerance:
            return
    out[0] = True


def find_first(x, wanted, out):
    for i in lanes(len(x)):
        if x[i] == wanted:
            out[0] = i
            break


def row_sum5(a, out):
    for i in range(a.shape[0]):
        for j in lanes(a.shape[1]):
            out[i] += a[i, j]


# Scans


def cumsum(x, out):
    total = 0
    for i in lanes(len(x)):
        total += x[i]
        out[i] = total


def drawdown(price, out):
    peak = price[0]
    for i in lanes(len(price)):
        peak = max(peak, price[i])
        out[i] = price[i] / peak - 1


def ewma_columns(x, alpha, out):
    for t in range(1, x.shape[0]):
        for c in lanes(x.shape[1]):
            out[t, c] = alpha * x[t, c] + (1 - alpha) * out[t - 1, c]


# Group-by and histograms


def group_nanmean(labels, x, out):
    counts = np.zeros(len(out), np.int64)
    for i in lanes(len(x)):
        if not np.isnan(x[i]):
            out[labels[i]] += x[i]
            counts[labels[i]] += 1
    for g in lanes(len(out)):
        out[g] /= counts[g]


def group_max(labels, x, out):
    for i in lanes(len(x)):
        if x[i] > out[labels[i]]:
            out[labels[i]] = x[i]


def histogram(x, low, high, out):
    for i in lanes(len(x)):
        k = int((x[i] - low) / (high - low) * len(out))
        if 0 <= k < len(out):
            out[k] += 1


def image_histogram(image, out):
    for y in range(image.shape[0]):
        for x in lanes(image.shape[1]):
            for c in range(3):
                out[c, image[y, x, c]] += 1


ARGUMENTS = {
    argmin: lambda r: (r.random(2 * N), counts(1)),
    mean_var: lambda r: (r.random(2 * N), np.zeros(2)),
    nanmean: lambda r: (with_nans(r, 2 * N), np.zeros(1)),
    all_close: lambda r: (*twice(r.random(N)), 1e-9, np.zeros(1, bool)),
    find_first: lambda r: (np.arange(2 * N), 2 * N - 1000, counts(1)),
    row_sum5: lambda r: (r.random((N // 3, 5)), np.zeros(N // 3)),
    cumsum: lambda r: (r.integers(0, 100, N), counts(N)),
    drawdown: lambda r: (100 * np.exp(np.cumsum(r.normal(0, 0.01, N))), np.zeros(N)),
    ewma_columns: lambda r: (r.random((1000, 50)), 0.1, np.zeros((1000, 50))),
    group_nanmean: lambda r: (r.integers(0, 1000, BRANCHY), with_nans(r, BRANCHY), np.zeros(1000)),
    group_max: lambda r: (r.integers(0, 1000, BRANCHY), r.random(BRANCHY), np.zeros(1000)),
    histogram: lambda r: (r.normal(0, 1, BRANCHY), -3.0, 3.0, counts(100)),
    image_histogram: lambda r: (photo(r), counts(3, 256)),
}
