"""Times the workloads beside NumPy or SciPy and Numba: `python -m benchmarks [NAME...]`."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np

import vecir
from vecir import _options

from .fields import FIELDS
from .workloads import WORKLOADS

CASES = {**WORKLOADS, **FIELDS}
Times = dict[str, float]
COLUMNS = ("NumPy", "Numba", "Numba, checked", "vecir, unchecked")


def for_numba(kernel: FunctionType) -> FunctionType:
    """The same loop, with `range` for `lanes`."""
    return FunctionType(kernel.__code__, {**kernel.__globals__, "lanes": range}, kernel.__name__)


def fastest(contenders: dict[str, Callable[[], Any]], seconds: float) -> Times:
    """The least time of each, over rounds in which all take turns."""
    best = dict.fromkeys(contenders, float("inf"))
    deadline, rounds = time.perf_counter() + seconds, 0
    while rounds < 5 or time.perf_counter() < deadline:
        for name, run in contenders.items():
            # The first run takes the caches and the vector units over from the one before.
            for _ in range(2):
                start = time.perf_counter()
                run()
                best[name] = min(best[name], time.perf_counter() - start)
        rounds += 1
    return best


def measure(name: str, gather: str, seconds: float) -> Times:
    kernel, args, reference = CASES[name](np.random.default_rng(0))
    compiled = {
        "vecir": vecir.jit(kernel, gather=gather),
        "vecir, unchecked": vecir.jit(kernel, gather=gather, boundscheck=False),
        "Numba": numba.njit(for_numba(kernel)),
        "Numba, fastmath": numba.njit(for_numba(kernel), fastmath=True),
        "Numba, checked": numba.njit(for_numba(kernel), boundscheck=True),
    }
    expected = reference()
    for label, function in compiled.items():
        args[-1].fill(0)
        function(*args)
        np.testing.assert_allclose(
            args[-1][: len(expected)], expected, rtol=1e-4, atol=1e-4, err_msg=f"{name}: {label}"
        )
    times = fastest(
        {
            "NumPy": reference,
            **{label: partial(function, *args) for label, function in compiled.items()},
        },
        seconds,
    )
    times["Numba"] = min(times["Numba"], times["Numba, fastmath"])
    return times


def table(results: dict[str, Times]) -> str:
    ratios = {
        name: [times[column] / times["vecir"] for column in COLUMNS]
        for name, times in results.items()
    }
    rows = [["Workload", "vecir, us", *COLUMNS]]
    rows += [
        [name, f"{results[name]['vecir'] * 1e6:,.0f}", *(f"{ratio:.2f}" for ratio in row)]
        for name, row in ratios.items()
    ]
    rows += [
        [
            "geometric mean",
            "",
            *(
                f"{statistics.geometric_mean(column):.2f}"
                for column in zip(*ratios.values(), strict=True)
            ),
        ]
    ]
    return "\n".join(f"{row[0]:16}" + "".join(f"{cell:>18}" for cell in row[1:]) for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"out of {', '.join(CASES)}")
    parser.add_argument("--seconds", type=float, default=2, help="how long to time each workload")
    parser.add_argument("--gather", default="auto", choices=_options.GATHER_CHOICES)
    parser.add_argument("--cpu", help="run vecir's code for an older CPU, such as x86-64-v3")
    parser.add_argument("--json", type=Path, help="also write the times, in seconds, to this file")
    options = parser.parse_args()
    for unknown in set(options.names) - set(CASES):
        parser.error(f"there is no workload '{unknown}'")
    _options.running_cpu = options.cpu

    results = {}
    names = options.names or list(CASES)
    for done, name in enumerate(names):
        print(f"[{done + 1}/{len(names)}] {name}", file=sys.stderr)
        results[name] = measure(name, options.gather, options.seconds)
    print("Each one's time over checked vecir's, so above 1 is a win. Numba is its better setting.")
    print(table(results))
    if options.json:
        options.json.write_text(json.dumps(results, indent=2))


main()
