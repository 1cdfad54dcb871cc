"""Each kernel on one thread, beside NumPy or SciPy and Numba."""

from __future__ import annotations

from functools import partial

import numba
import numpy as np

import vecir

from .fields import FIELDS
from .moves import MOVES
from .timing import Times, fastest, with_loop
from .workloads import WORKLOADS

CASES = {**WORKLOADS, **FIELDS, **MOVES}


def measure(name: str, gather: str, seconds: float) -> Times:
    """Numba counts with the better of its default and `fastmath`."""
    kernel, args, reference = CASES[name](np.random.default_rng(0))
    plain = with_loop(kernel, range)
    compiled = {
        "vecir": vecir.jit(kernel, gather=gather),
        "vecir, unchecked": vecir.jit(kernel, gather=gather, boundscheck=False),
        "Numba": numba.njit(plain),
        "fastmath": numba.njit(plain, fastmath=True),
        "Numba, checked": numba.njit(plain, boundscheck=True),
    }
    expected = reference()
    for label, function in compiled.items():
        args[-1].fill(0)
        function(*args)
        actual = args[-1][: len(expected)]
        np.testing.assert_allclose(actual, expected, 1e-4, 1e-4, err_msg=f"{name}: {label}")
    runs = {label: partial(function, *args) for label, function in compiled.items()}
    times = fastest({"NumPy": reference, **runs}, seconds)
    times["Numba"] = min(times["Numba"], times.pop("fastmath"))
    return times
