"""How many times as long the work takes at ten times the data, or at ten times the IR.

`python -m benchmarks.scaling` measures just that of a pattern in Python.
"""

from __future__ import annotations

from functools import partial

import numba
import numpy as np

import vecir
from vecir.dialects import arith

from .timing import Times, fastest, with_loop
from .workloads import floats, ints, masked_update, scatter_add, take, zeros

PASSES = "insert-checks,canonicalize,cse,loop-invariant-code-motion,vectorize,convert-to-llvm"


def growth(small, large, seconds: float) -> float:
    times = fastest({"small": small, "large": large}, seconds, rounds=2)
    return times["large"] / times["small"]


def long_function(ops: int) -> str:
    lines = ["func.func @f(%m: memref<?xi64>, %v0: index) -> index {"]
    for i in range(ops // 4):
        lines += [
            f"%c{i} = arith.constant {i} : index",
            f"%x{i} = memref.load %m[%v{i}] : memref<?xi64>",
            f"%y{i} = arith.index_cast %x{i} : i64 to index",
            f"%v{i + 1} = arith.addi %y{i}, %c{i} : index",
        ]
    return "\n".join([*lines, f"return %v{ops // 4} : index", "}"])


@vecir.pattern("arith.addi")
def subtract_negation(op):
    """x + c -> x - (-c)"""
    left, right = op.operands
    if right.constant is not None:
        return arith.subi(left, -right.constant)


def pattern_growth(seconds: float) -> float:
    modules = (vecir.parse(long_function(ops)) for ops in (10**4, 10**5))
    return growth(*(partial(module.run_passes, subtract_negation) for module in modules), seconds)


def measure(seconds: float) -> dict[str, Times]:
    rng, results = np.random.default_rng(0), {}
    makers = {
        take: lambda n: (floats(rng, 4096), ints(rng, 4096, n), zeros(n)),
        scatter_add: lambda n: (ints(rng, 4096, n), floats(rng, n), zeros(4096)),
        masked_update: lambda n: (
            floats(rng, 4096),
            ints(rng, 4096, n),
            floats(rng, n) - 0.5,
            zeros(n),
        ),
    }
    # From 2^20 elements, the arrays leave the caches; from 2^23, they were never in them.
    for kernel, power in [*((kernel, 20) for kernel in makers), (take, 23)]:
        sizes = makers[kernel](2**power), makers[kernel](10 * 2**power)
        compiled = {"vecir": vecir.jit(kernel), "Numba": numba.njit(with_loop(kernel, range))}
        results[f"{kernel.__name__}, from 2^{power}"] = {
            name: growth(*(partial(f, *args) for args in sizes), seconds / 2)
            for name, f in compiled.items()
        }

    texts = long_function(10**4), long_function(10**5)
    results["parse"] = {"vecir": growth(*(partial(vecir.parse, text) for text in texts), seconds)}
    results["passes"] = {
        "vecir": growth(
            *(partial(vecir.parse(text).run_passes, PASSES) for text in texts), 3 * seconds
        )
    }
    results["a pattern in Python"] = {"vecir": pattern_growth(seconds)}
    return results


if __name__ == "__main__":
    print(f"A pattern over 10^5 ops takes {pattern_growth(20):.1f} times as long as over 10^4.")
