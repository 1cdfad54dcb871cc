"""Correlations, integrals and logarithmic scales of samples."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..registry import implements, in_python


@in_python
def _variables(m: Any, are_rows: bool) -> Any:
    given = np.asarray(m)
    rows = np.atleast_2d(given).astype(np.promote_types(given.dtype, np.float64))
    return rows if are_rows or given.ndim == 1 else rows.T


@implements(np.cov)
@in_python
def _cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: Any = None) -> Any:
    """Unlike NumPy's, the result for a 2-D input with one variable stays 2-D."""
    first = _variables(m, rowvar)
    rows = first if y is None else np.concatenate((first, _variables(y, rowvar)))
    centred = rows - rows.mean(1)[:, None]
    freedom = rows.shape[1] - ((0 if bias else 1) if ddof is None else ddof)
    result = centred @ np.conj(centred).T / max(float(freedom), 0.0)
    return result.reshape(()) if y is None and np.ndim(m) == 1 else result


@implements(np.corrcoef)
@in_python
def _corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    covariances = np.cov(x, y, rowvar)
    if covariances.ndim == 0:
        return covariances / covariances
    deviations = np.sqrt(np.diag(covariances).real)
    return np.clip(covariances / deviations[:, None] / deviations, -1, 1)


@implements(np.correlate)
@in_python
def _correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    x, y = np.asarray(a), np.asarray(v)
    if len(x) >= len(y):
        return np.convolve(x, np.conj(y)[::-1], mode)
    return np.convolve(np.conj(y), x[::-1], mode)[::-1]


@implements(np.trapezoid)
@in_python
def _trapezoid(y: Any, x: Any = None, dx: Any = 1.0) -> Any:
    heights = np.asarray(y)
    widths = dx if x is None else np.diff(x)
    return (widths * (heights[..., 1:] + heights[..., :-1]) / 2.0).sum(-1)


@implements(np.logspace)
@in_python
def _logspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10.0) -> Any:
    return np.power(base, np.linspace(start, stop, num, endpoint))


@implements(np.sinc)
@in_python
def _sinc(x: Any) -> Any:
    angle = np.pi * np.where(np.asarray(x) == 0, 1e-20, x)
    return np.sin(angle) / angle
