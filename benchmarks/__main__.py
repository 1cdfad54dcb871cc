"""Times vecir beside NumPy or SciPy and Numba, after checking that their outputs agree."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from vecir import _options

from . import overheads, report, scaling, speed, threads
from .fields import FIELDS
from .moves import MOVES
from .workloads import WORKLOADS

SUITES = {"threads": threads, "overheads": overheads, "scaling": scaling}


def parse_options() -> argparse.Namespace:
    known = [*speed.CASES, *SUITES]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", default=known, help=f"out of {', '.join(known)}"
    )
    parser.add_argument("--seconds", type=float, default=2, help="how long to time each kernel")
    parser.add_argument("--gather", default="auto", choices=_options.GATHER_CHOICES)
    parser.add_argument("--cpu", help="run vecir's code for an older CPU, such as x86-64-v3")
    parser.add_argument(
        "--output", type=Path, default=Path("build"), help="the folder for the JSON and the chart"
    )
    options = parser.parse_args()
    for unknown in set(options.names) - set(known):
        parser.error(f"there is no benchmark '{unknown}'")
    return options


def main() -> None:
    options = parse_options()
    _options.running_cpu = options.cpu
    results = {}
    for done, name in enumerate(options.names):
        print(f"[{done + 1}/{len(options.names)}] {name}", file=sys.stderr)
        is_suite = name in SUITES
        results[name] = (
            SUITES[name].measure(options.seconds)
            if is_suite
            else speed.measure(name, options.gather, options.seconds)
        )

    print("Each one's time over checked vecir's, so above 1 is a win for vecir.")
    for title, group in (("Workload", WORKLOADS), ("float64, int64", FIELDS), ("Moves", MOVES)):
        if measured := {name: results[name] for name in group if name in results}:
            print(f"\n{report.ratio_table(title, measured, has_mean=True)}")
    for name, title in (("threads", "Two threads"), ("overheads", "Overhead")):
        if name in results:
            print(f"\n{report.ratio_table(title, results[name])}")
    if "scaling" in results:
        print(f"\n{report.growth_table(results['scaling'])}")

    options.output.mkdir(parents=True, exist_ok=True)
    (options.output / "benchmarks.json").write_text(json.dumps(results, indent=2))
    if kernels := {name: times for name, times in results.items() if name in speed.CASES}:
        report.draw_chart(kernels, options.output / "benchmarks.png")
    print(f"\nThe times and the chart are in {options.output}.")


main()
