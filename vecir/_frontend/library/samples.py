"""Binning, interpolating and averaging samples."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..registry import implements, in_python


@implements(np.digitize)
@in_python
def _digitize(x: Any, bins: Any, right: bool = False) -> Any:
    edges = np.asarray(bins)
    if np.issubdtype(np.asarray(x).dtype, np.complexfloating):
        raise TypeError("digitize takes no complex numbers")
    rises = not (edges[1:] < edges[:-1]).any()
    if not rises and (edges[1:] > edges[:-1]).any():
        raise ValueError("the bins must only rise or only fall")
    rising = edges[:: 1 if rises else -1]
    passed = np.searchsorted(rising, x, "left") if right else np.searchsorted(rising, x, "right")
    return passed if rises else len(edges) - passed


@in_python
def _even_edges(samples: Any, count: int, limits: Any) -> Any:
    if count < 1:
        raise ValueError("there must be at least one bin")
    if limits is not None:
        low, high = limits
    elif samples.size:
        low, high = samples.min(), samples.max()
    else:
        low, high = samples.dtype.type(0), samples.dtype.type(1)
    if not (np.isfinite(low) and np.isfinite(high) and float(low) <= float(high)):
        raise ValueError("a histogram's range must be finite, and must not fall")
    margin = 0.5 * bool(low == high)
    edges = np.linspace(low - margin, high + margin, count + 1)
    rounded = edges.astype((samples * 1.0).dtype)
    if (rounded[1:] <= rounded[:-1]).any():
        raise ValueError("this range is too narrow for so many bins")
    return rounded


@in_python
def _bin_totals(samples: Any, edges: Any, weights: Any) -> Any:
    # One more bin on each side takes what lies outside. The last edge belongs to the last bin.
    places = np.searchsorted(edges, samples, "right")
    if len(edges):
        places = places - (samples == edges[-1])
    if weights is None:
        return np.bincount(places, minlength=len(edges) + 1)[1:-1].copy()
    shares = np.ravel(weights)
    totals = np.zeros(len(edges) + 1, shares.dtype)
    np.add.at(totals, places, shares)
    return totals[1:-1].copy()


@implements(np.histogram)
@in_python
def _histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    if weights is not None and np.shape(weights) != np.shape(a):
        raise ValueError("the weights must have the shape of the samples")
    samples = np.ravel(a)
    edges = _even_edges(samples, bins, range) if np.ndim(bins) == 0 else np.asarray(bins)
    if (edges[1:] < edges[:-1]).any():
        raise ValueError("the bins must not fall")
    totals = _bin_totals(samples, edges, weights)
    if density:
        return totals / np.diff(edges).astype(np.float64) / totals.sum(), edges
    return totals, edges


@in_python
def _interpolate_one(x: float, xp: Any, fp: Any, left: float, right: float) -> Any:
    last = len(xp) - 1
    at = max(int(np.searchsorted(xp, x, "right")) - 1, 0)
    after = min(at + 1, last)
    x0, x1, y0, y1 = float(xp[at]), float(xp[after]), float(fp[at]), float(fp[after])
    slope = (y1 - y0) / (x1 - x0)
    y = slope * (x - x0) + y0
    # An infinite end gives NaN from its own side, and the right value from the other.
    y = y if y == y else slope * (x - x1) + y1
    y = y0 if x == x0 or (y != y and y0 == y1) else y
    y = left if x < float(xp[0]) else right if x > float(xp[last]) else y
    return x if x != x and last > 0 else y


@implements(np.interp)
@in_python
def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    places, knots, values = np.asarray(x), np.asarray(xp), np.asarray(fp)
    if len(knots) != len(values) or len(knots) == 0:
        raise ValueError("xp and fp must have the same length, and not be empty")
    below = float(values[0] if left is None else left)
    above = float(values[-1] if right is None else right)
    if places.ndim == 0:
        return np.float64(_interpolate_one(float(places), knots, values, below, above))
    result = np.empty(places.size)
    for at, place in enumerate(places.flat):
        result[at] = _interpolate_one(float(place), knots, values, below, above)
    return result.reshape(places.shape)


@implements(np.average)
@in_python
def _average(a: Any, axis: int | None = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(a, axis)
    values, given = np.asarray(np.asarray(a) * 1.0), np.asarray(weights)
    shares = given.astype(np.result_type(values.dtype, given.dtype))
    if shares.ndim == values.ndim:
        if shares.shape != values.shape:
            raise ValueError("the weights must have the shape of the array, or of its axis")
        totals, scale = np.sum(values * shares, axis), shares.sum(axis)
    elif axis is None:
        raise TypeError("weights of another shape than the array's need an axis")
    else:
        totals, scale = np.moveaxis(values, axis, -1) @ shares, shares.sum()
    if np.any(scale == 0):
        raise ZeroDivisionError("the weights add up to zero")
    return np.asarray(totals / scale).astype(totals.dtype)[()]


@partial(in_python, fastmath=True)
def _slide(signal: Any, weights: Any, full: Any) -> None:
    """A full convolution. Its ends have their own loop, so all other sums have one length."""
    last = len(weights) - 1
    for at in range(last):
        full[at] = np.dot(signal[: at + 1], weights[at::-1])
        full[-1 - at] = np.dot(signal[-1 - at :], weights[: -2 - at : -1])
    for start in range(len(signal) - last):
        total = full.dtype.type(0)
        for step in range(len(weights)):
            total += signal[start + step] * weights[last - step]
        full[start + last] = total


@implements(np.convolve)
@in_python
def _convolve(a: Any, v: Any, mode: str = "full") -> Any:
    x, y = np.atleast_1d(a), np.atleast_1d(v)
    shorter, longer = min(len(x), len(y)), max(len(x), len(y))
    if shorter == 0:
        raise ValueError("cannot convolve an empty array")
    full = np.empty(longer + shorter - 1, (x[0] * y[0]).dtype)
    if len(x) < len(y):
        _slide(y, x, full)
    else:
        _slide(x, y, full)
    if mode == "same":
        return full[(shorter - 1) // 2 :][:longer].copy()
    if mode == "valid":
        return full[shorter - 1 : longer].copy()
    if mode != "full":
        raise ValueError("mode must be 'full', 'same' or 'valid'")
    return full
