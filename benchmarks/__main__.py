"""Times vecir beside NumPy or SciPy and Numba, after checking that their outputs agree."""

from __future__ import annotations

import argparse
import importlib.util
import json
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from vecir import PerformanceWarning, _options

from . import notation, overheads, products, report, scaling, speed, threads, whole_arrays
from .everyday import compare as everyday
from .everyday.respellings import ORIGINAL_OF
from .fields import FIELDS
from .moves import MOVES
from .workloads import WORKLOADS

SUITES = {
    "notation": partial(notation.measure, notation.FUNCTIONS),
    "lone_calls": partial(notation.measure, notation.LONE_CALLS),
    "whole_arrays": lambda seconds: whole_arrays.measure(seconds / 2),
    "threads": threads.measure,
    "overheads": overheads.measure,
    "scaling": scaling.measure,
    "products": products.measure,
}
if importlib.util.find_spec("halide"):
    from . import halide_peer

    SUITES["halide"] = halide_peer.measure


def parse_options() -> argparse.Namespace:
    known = [*speed.CASES, "everyday", "respellings", *SUITES]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", default=known, help=f"out of {', '.join(known)}"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=2,
        help="how long to time each kernel; an everyday one gets a quarter of that",
    )
    parser.add_argument("--gather", default="auto", choices=_options.GATHER_CHOICES)
    parser.add_argument("--cpu", help="run vecir's code for an older CPU, such as x86-64-v3")
    parser.add_argument(
        "--output", type=Path, default=Path("build"), help="the folder for the JSON and the chart"
    )
    options = parser.parse_args()
    for unknown in set(options.names) - set(known):
        parser.error(f"there is no benchmark '{unknown}'")
    return options


def measure(name: str, options: argparse.Namespace) -> dict[str, Any]:
    if name == "everyday":
        return everyday.measure(options.gather, options.seconds / 4)
    if name == "respellings":
        return everyday.measure_respellings(options.gather, options.seconds / 4)
    if name in SUITES:
        return SUITES[name](options.seconds)
    return speed.measure(name, options.gather, options.seconds)


def main() -> None:
    options = parse_options()
    _options.running_cpu = options.cpu
    warnings.simplefilter("ignore", PerformanceWarning)
    results = {}
    for done, name in enumerate(options.names):
        print(f"[{done + 1}/{len(options.names)}] {name}", file=sys.stderr)
        results[name] = measure(name, options)

    print("Each one's time over checked vecir's, so above 1 is a win for vecir.")
    for title, group in (("Workload", WORKLOADS), ("float64, int64", FIELDS), ("Moves", MOVES)):
        if measured := {name: results[name] for name in group if name in results}:
            print(f"\n{report.ratio_table(title, measured, has_mean=True)}")
    if "everyday" in results:
        ratios = {name: everyday.ratios(times) for name, times in results["everyday"].items()}
        print(f"\n{report.everyday_table(results['everyday'], ratios)}")
    if "respellings" in results:
        times = results["respellings"]
        gains = {name: everyday.ratios(times[name])["lanes"] for name in times}
        print(f"\n{report.respelling_table(times, gains, ORIGINAL_OF)}")
    if "whole_arrays" in results:
        print(f"\n{report.whole_array_table(results['whole_arrays'])}")
    for name, title in (
        ("notation", "Notation"),
        ("lone_calls", "Lone call"),
        ("halide", "Halide"),
    ):
        if name in results:
            print(f"\n{report.ratio_table(title, results[name], has_mean=True)}")
    for name, title in (("threads", "Two threads"), ("overheads", "Overhead")):
        if name in results:
            print(f"\n{report.ratio_table(title, results[name])}")
    if "scaling" in results:
        print(f"\n{report.growth_table(results['scaling'])}")
    if "products" in results:
        print(f"\n{products.summary(results['products'])}")

    options.output.mkdir(parents=True, exist_ok=True)
    (options.output / "benchmarks.json").write_text(json.dumps(results, indent=2))
    if kernels := {name: times for name, times in results.items() if name in speed.CASES}:
        report.draw_chart(kernels, options.output / "benchmarks.png")
    print(f"\nThe times and the chart are in {options.output}.")


main()
