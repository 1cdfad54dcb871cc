"""Checks many random cases, and prints each failing one, shrunk. `make fuzz-random` runs it."""

import argparse
import importlib
import sys
from collections import Counter

from shrinking import Sandbox, report

# For each kind of case, its generator: see shrinking.py.
GENERATORS = {
    "kernels": "random_kernels",
    "arrays": "random_arrays",
    "programs": "random_programs",
}


def run(kind, seeds, most_failures, most_trials):
    """Gives the seeds that failed."""
    generator = importlib.import_module(GENERATORS[kind])
    failed, tally, cpu_seconds, count = [], Counter(), 0.0, 0
    with Sandbox(generator.check) as sandbox:
        for count, seed in enumerate(seeds, 1):
            case = generator.generate(seed)
            outcome = sandbox.run(case)
            tally.update(set(outcome.words))
            cpu_seconds += outcome.cpu_seconds
            if outcome.failure:
                failed.append(seed)
                print(f"==== {kind}, seed {seed}: {outcome.failure}", flush=True)
                print(report(sandbox, generator.smaller, case, outcome, most_trials), flush=True)
                sandbox.stop()  # The fault may have spoiled its memory.
                if len(failed) == most_failures:
                    break
            if count % 1000 == 0:
                print(f"{kind}: {count} run, {len(failed)} failed", flush=True)

    print(f"{kind}: {count} run from seed {seeds.start} in {cpu_seconds:.0f} s of CPU time")
    for word, times in sorted(tally.items()):
        print(f"  {times / count:6.1%}  {word}")
    print(f"{kind}: seeds that failed: {failed or 'none'}", flush=True)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GENERATORS, help="one kind of case")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20_000, help="how many cases of each kind")
    parser.add_argument("--failures", type=int, default=5, help="stop after this many")
    parser.add_argument("--trials", type=int, default=2000, help="the most runs to shrink one")
    given = parser.parse_args()
    seeds = range(given.start, given.start + given.count)
    kinds = [given.only] if given.only else GENERATORS
    failures = [run(kind, seeds, given.failures, given.trials) for kind in kinds]
    return int(any(failures))


if __name__ == "__main__":
    sys.exit(main())
