"""What surrounds a kernel's work: the call, the compilation, and the start of a process."""

from __future__ import annotations

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np

import vecir

from .timing import Times, fastest, repeated, with_loop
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
    kernels: dict[str, Any] = {
        "vecir": vecir.jit(take),
        "Numba": numba.njit(with_loop(take, range)),
    }
    runs = {name: repeated(kernel, args, calls) for name, kernel in kernels.items()}
    return {name: time / calls for name, time in fastest(runs, seconds).items()}


def compile_times(
    forms: dict[str, FunctionType], args: tuple[Any, ...], rounds: int, gather: str = "auto"
) -> Times:
    """vecir's for each form of one kernel, and Numba's. Both are warm, and use no disk cache."""
    kernel = next(iter(forms.values()))
    types = tuple(map(numba.typeof, args))
    key = vecir.jit(kernel)._key_of(args)

    def by_vecir(form: FunctionType) -> None:
        vecir.jit(form, gather=gather)._specialize(key)

    def by_numba() -> None:
        numba.njit(with_loop(kernel, range)).compile(types)

    contenders = {label: partial(by_vecir, form) for label, form in forms.items()}
    return fastest({**contenders, "Numba": by_numba}, 0, rounds)


def compilation(name: str) -> Times:
    kernel, args, _ = WORKLOADS[name](np.random.default_rng(0))
    return compile_times({"vecir": kernel}, args, rounds=2)


def call_sites() -> Times:
    """Compiling a kernel that calls one large helper from 50 places, and from one."""
    steps = (
        f"    x = np.sin(x) * a[{n} % len(a)] if x > {n} else x * x + {n}\n" for n in range(40)
    )
    helper = f"def helper(a, x):\n{''.join(steps)}    return x\n"

    def compile_with(count: int) -> None:
        space: dict[str, Any] = {"np": np}
        calls = "".join(f"    x += helper(a, x * {n})\n" for n in range(count))
        for name, source in ("helper", helper), ("f", f"def f(a, x):\n{calls}    return x\n"):
            exec(source, space)
            space[name] = vecir.jit(space[name], source=source)
        space["f"](np.ones(3), 1.0)

    return fastest({"vecir": partial(compile_with, 50), "one call": partial(compile_with, 1)}, 0, 5)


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
    results["compile 50 calls"] = call_sites()
    return results | {
        f"compile {name}": compilation(name) for name in WORKLOADS if name != "take_dram"
    }
