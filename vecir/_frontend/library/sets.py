"""Arrays as sets, by way of sorting."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..registry import implements, in_python


@implements(np.isin)
@in_python
def _isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False
) -> Any:
    known, sought = np.sort(test_elements, None), np.asarray(element)
    if len(known) == 0:
        return np.full(sought.shape, bool(invert))
    return np.asarray(
        (np.take(known, np.searchsorted(known, sought), mode="clip") == sought) != bool(invert)
    )


@implements(np.union1d)
@in_python
def _union(ar1: Any, ar2: Any) -> Any:
    return np.unique(np.append(ar1, ar2))


@implements(np.intersect1d)
@in_python
def _intersection(ar1: Any, ar2: Any) -> Any:
    both = np.sort(np.append(np.unique(ar1), np.unique(ar2)))
    return both[:-1][both[:-1] == both[1:]]


@implements(np.setdiff1d)
@in_python
def _difference(ar1: Any, ar2: Any) -> Any:
    first = np.unique(ar1)
    return first[np.isin(first, ar2, invert=True)]
