"""How many threads a kernel may use."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .. import _core


def get_num_threads() -> int:
    """The most threads that a `prange` or a `lanes(parallel=True)` loop uses."""
    return _core.thread_count()


def set_num_threads(n: int) -> None:
    """Set the most threads that a loop uses, for all kernels and all Python threads."""
    if not 1 <= operator.index(n) <= _core.MAX_THREADS:
        raise ValueError(f"the number of threads must be from 1 to {_core.MAX_THREADS}, not {n}")
    _core.set_thread_count(n)


def _quota_in(group: Path) -> Iterator[int]:
    """In CPUs, from the files of cgroup v2 or of v1, which write no quota as "max" and as -1."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((group / name).read_text() for name in names).split())
            if quota > 0:
                yield math.ceil(quota / period)


def _cpu_quotas(root: Path) -> Iterator[int]:
    """Those of this process's cgroups and of their parents. A container may see only the top."""
    with suppress(OSError):
        for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
            controllers, _, path = line.partition(":")[2].partition(":")
            if not controllers or "cpu" in controllers.split(","):
                mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
                group = Path(path.lstrip("/"))
                for folder in (group, *group.parents):
                    yield from _quota_in(mount / folder)


def _default_count() -> int:
    limits = [len(os.sched_getaffinity(os.getpid())), _core.MAX_THREADS, *_cpu_quotas(Path("/"))]
    # joblib and Dask set this in their workers. It may list a number for each level of nesting.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if outermost.isdecimal() and int(outermost):
        limits.append(int(outermost))
    return min(limits)


def _register_with_threadpoolctl() -> None:
    """Raises ImportError without it, or with one from before 3.2."""
    from threadpoolctl import LibController, register

    class Controller(LibController):
        user_api = internal_api = "vecir"
        filename_prefixes = ("_core.",)
        check_symbols = ("vecir_core",)

        def get_num_threads(self) -> int:
            return get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            set_num_threads(min(max(num_threads, 1), _core.MAX_THREADS))

        def get_version(self) -> None:
            return None

    register(Controller)


def _set_default() -> None:
    given = os.environ.get("VECIR_NUM_THREADS")
    if not given:
        set_num_threads(_default_count())
        with suppress(ImportError):
            _register_with_threadpoolctl()
        return
    try:
        set_num_threads(int(given))
    except ValueError:
        raise ValueError(
            f"VECIR_NUM_THREADS must be from 1 to {_core.MAX_THREADS}, not {given!r}"
        ) from None


_set_default()
