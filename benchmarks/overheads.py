"""What surrounds a kernel's work: the call, the compilation, and the start of a process."""

from __future__ import annotations

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from timeit import Timer

import numba
import numpy as np

import vecir

from .timing import Times, fastest, with_loop
from .workloads import WORKLOADS, take

FIRST_RESULT = """
import time

start = time.perf_counter()
import numpy as np
import {package}

@{package}.{decorator}
def take(table, idx, out):
    for i in {loop}(len(idx)):
        out[i] = table[idx[i]]

take(np.ones(4), np.arange(4), np.zeros(4))
print(time.perf_counter() - start)
"""


def warm_call(seconds: float) -> Times:
    calls, args = 10_000, (np.ones(4), np.arange(4), np.zeros(4))
    kernels = {"vecir": vecir.jit(take), "Numba": numba.njit(with_loop(take, range))}
    runs = {}
    for name, kernel in kernels.items():
        names = dict(zip("fabc", (kernel, *args), strict=True))
        runs[name] = partial(Timer("f(a, b, c)", globals=names).timeit, calls)
    return {name: time / calls for name, time in fastest(runs, seconds).items()}


def compilation(name: str) -> Times:
    """Both have compiled before."""
    kernel, args, _ = WORKLOADS[name](np.random.default_rng(0))
    types = tuple(map(numba.typeof, args))
    key = vecir.jit(kernel)._key_of(args, ("",) * len(args))
    contenders = {
        "vecir": lambda: vecir.jit(kernel)._specialize(key),
        "Numba": lambda: numba.njit(with_loop(kernel, range)).compile(types),
    }
    return fastest(contenders, 0, rounds=2)


def first_result() -> Times:
    """In a new process, from before it imports NumPy."""
    # An install has bytecode, as Numba does here, but a checkout may not.
    compileall.compile_dir(Path(vecir.__file__).parent, quiet=1)
    scripts = {
        "vecir": FIRST_RESULT.format(package="vecir", decorator="jit", loop="vecir.lanes"),
        "Numba": FIRST_RESULT.format(package="numba", decorator="njit", loop="range"),
    }
    with tempfile.TemporaryDirectory() as folder:
        script, best = Path(folder, "first_result.py"), dict.fromkeys(scripts, float("inf"))
        for name, text in [*scripts.items()] * 4:
            script.write_text(text)
            best[name] = min(best[name], float(subprocess.check_output([sys.executable, script])))
        return best


def measure(seconds: float) -> dict[str, Times]:
    results = {"warm call": warm_call(seconds), "first result": first_result()}
    return results | {
        f"compile {name}": compilation(name) for name in WORKLOADS if name != "take_dram"
    }
