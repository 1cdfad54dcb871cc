"""How many threads a kernel may use."""

from __future__ import annotations

import operator
import os

from . import _core


def get_num_threads() -> int:
    """The most threads that a `prange` or a `lanes(parallel=True)` loop uses."""
    return _core.thread_count()


def set_num_threads(n: int) -> None:
    """Set that number, for all kernels and all Python threads."""
    if not 1 <= operator.index(n) <= _core.MAX_THREADS:
        raise ValueError(f"the number of threads must be from 1 to {_core.MAX_THREADS}, not {n}")
    _core.set_thread_count(n)


def _set_default() -> None:
    given = os.environ.get("VECIR_NUM_THREADS")
    try:
        set_num_threads(
            int(given) if given else min(len(os.sched_getaffinity(0)), _core.MAX_THREADS)
        )
    except ValueError:
        raise ValueError(
            f"VECIR_NUM_THREADS must be from 1 to {_core.MAX_THREADS}, not {given!r}"
        ) from None


_set_default()
