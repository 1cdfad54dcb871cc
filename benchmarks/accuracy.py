"""The worst error of each math function, in units in the last place.

python -m benchmarks.accuracy [FUNCTION ...] [--samples N | --every LOW HIGH] [--cpu NAME]
"""

from __future__ import annotations

import argparse
import ctypes
import ctypes.util
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import vecir
from vecir import _options

Array = NDArray[Any]

LANES = 16
BATCH = 2**16
DTYPES = {"f32": np.float32, "f64": np.float64}
WIDER = {np.float32: np.float64, np.float64: np.longdouble}


class LongDouble(ctypes.c_longdouble):
    """ctypes rounds a result to a Python float, unless its type is a subclass."""


def from_libm(name: str) -> Callable[[Array], Array]:
    """The long double version of a function that NumPy lacks."""
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), f"{name}l")
    function.argtypes, function.restype = [ctypes.c_longdouble], LongDouble
    return lambda x: np.frombuffer(b"".join(map(function, x.astype(float).tolist())), np.longdouble)


INLINE = {
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "powf": np.power,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "erf": from_libm("erf"),
}
ORACLES = INLINE | {
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
    "cbrt": np.cbrt,
    "erfc": from_libm("erfc"),
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def arity(name: str) -> int:
    return 2 if name in ("powf", "atan2") else 1


def loop_text(name: str, element: str, lanes: int | None) -> str:
    """A function that applies `math.name` to arrays, by vectors or, for None, by scalars.

    The loop's attribute keeps the optimizer from vectorizing it.
    """
    memref = f"memref<?x{element}>"
    value = f"vector<{lanes}x{element}>" if lanes else element
    dialect, types = ("vector", f"{memref}, {value}") if lanes else ("memref", memref)
    inputs = ["x", "y"][: arity(name)]
    loads = "\n".join(f"%{each} = {dialect}.load %{each}s[%i] : {types}" for each in inputs)
    return f"""
        func.func @{name}_{element}({", ".join(f"%{a}s: {memref}" for a in [*inputs, "result"])}) {{
          %zero = arith.constant 0 : index
          %step = arith.constant {lanes or 1} : index
          %size = memref.dim %results, %zero : {memref}
          scf.for %i = %zero to %size step %step {{
            {loads}
            %result = math.{name} {", ".join(f"%{each}" for each in inputs)} : {value}
            {dialect}.store %result, %results[%i] : {types}
          }} {{vecir.final}}
          return
        }}"""


class Functions:
    """Compiled math functions for both dtypes, called as `functions("exp", x)`."""

    def __init__(self, names: Iterable[str], lanes: int | None = LANES) -> None:
        self.lanes = lanes or 1
        loops = (loop_text(name, element, lanes) for name in names for element in DTYPES)
        self.executable = vecir.compile("".join(loops))

    def __call__(self, name: str, *inputs: Array) -> Array:
        size = len(inputs[0])
        padded = [np.pad(each, (0, -size % self.lanes)) for each in inputs]
        results = np.empty_like(padded[0])
        self.executable[f"{name}_f{8 * results.itemsize}"](*padded, results)
        return results[:size]


def spread(rng: np.random.Generator, dtype: Any, count: int) -> Array:
    """Equal shares of every bit pattern and of the ranges where some function is hardest."""
    info, share = np.finfo(dtype), count // 8

    def scattered(low: float, high: float) -> Array:
        return np.exp2(rng.uniform(low, high, share))

    sizes = [
        rng.uniform(0, 1, share),
        rng.uniform(0, 2, share),
        rng.uniform(0, 8, share),
        rng.uniform(0, info.maxexp + info.nmant + 2, share),
        scattered(-34, 34),
        1 + scattered(-info.nmant, 0) * rng.choice([-1, 1], share),
        np.round(scattered(0, 34 if info.bits == 64 else 18)) * (np.pi / 2),
    ]
    signed = np.concatenate(sizes) * rng.choice([-1, 1], 7 * share)
    patterns = np.frombuffer(rng.bytes(share * info.bits // 8), dtype)
    return np.concatenate([signed.astype(dtype), patterns])


def sample_inputs(rng: np.random.Generator, name: str, dtype: Any, count: int) -> list[Array]:
    x = spread(rng, dtype, count)
    if arity(name) == 1:
        return [x]
    y = rng.permutation(spread(rng, dtype, count))
    if name == "powf":
        # Most random pairs overflow or give NaN, so aim three in four at a finite result.
        info, aimed = np.finfo(dtype), rng.random(len(x)) < 0.75
        exponents = rng.uniform(info.minexp - info.nmant - 2, info.maxexp + 1, len(x))
        with np.errstate(all="ignore"):
            y = np.where(aimed, exponents / np.log2(np.abs(x)), y).astype(dtype)
            y = np.where(aimed & (x < 0), np.round(y), y)
    return [x, y]


def ulp_errors(name: str, inputs: list[Array], results: Array) -> Array:
    """Each result's distance from the true one; infinite for a wrong sign or a wrong NaN."""
    info, wide = np.finfo(results.dtype), WIDER[results.dtype.type]
    with np.errstate(all="ignore"):
        true = ORACLES[name](*(each.astype(wide) for each in inputs))
        overflow = np.ldexp(wide(1), info.maxexp)
        bounded = np.clip(true, -overflow, overflow)
        exponent = np.frexp(np.clip(np.abs(bounded), info.smallest_normal, info.max))[1]
        distance = np.abs(np.clip(results.astype(wide), -overflow, overflow) - bounded)
        errors = np.ldexp(distance, info.nmant + 1 - exponent).astype(float)
    errors[np.isnan(errors) | (np.signbit(results) != np.signbit(true))] = np.inf
    errors[np.isnan(results) & np.isnan(true)] = 0
    return errors


def sampled(name: str, dtype: Any, samples: int) -> Iterator[list[Array]]:
    rng = np.random.default_rng(0)
    return (sample_inputs(rng, name, dtype, BATCH) for _ in range(0, samples, BATCH))


def every_f32(low: float, high: float) -> Iterator[list[Array]]:
    first, last = np.array([low, high], np.float32).view(np.int32).tolist()
    for start in range(first, last + 1, BATCH):
        x = np.arange(start, min(start + BATCH, last + 1), dtype=np.int32).view(np.float32)
        yield [np.concatenate([x, -x])]


def worst_errors(variants: list[Functions], name: str, batches: Iterable[list[Array]]) -> Array:
    worst = np.zeros(len(variants))
    for inputs in batches:
        results = np.stack([functions(name, *inputs) for functions in variants])
        worst = np.maximum(worst, ulp_errors(name, inputs, results).max(axis=1))
    return worst


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Measure the math functions' worst error in ULP.")
    parser.add_argument("names", nargs="*", metavar="FUNCTION", help="default: all")
    parser.add_argument("--samples", type=int, default=2**22, help="for each function and dtype")
    parser.add_argument("--cpu", default="x86-64", help="an older CPU to compile for as well")
    parser.add_argument(
        "--every",
        nargs=2,
        type=float,
        metavar=("LOW", "HIGH"),
        help="try every f32 whose magnitude is in this range, in place of samples",
    )
    options = parser.parse_args()
    known = [name for name in ORACLES if arity(name) == 1 or not options.every]
    if unknown := set(options.names) - set(known):
        parser.error(f"cannot measure {min(unknown)!r}; choose from {', '.join(known)}")
    if options.every and not 0 <= options.every[0] <= options.every[1]:
        parser.error("--every needs 0 <= LOW <= HIGH")
    options.names = options.names or known
    return options


def main() -> None:
    options = parse_options()
    host, scalar = Functions(options.names), Functions(options.names, None)
    _options.running_cpu = options.cpu
    variants = [host, Functions(options.names), scalar]
    elements = ["f32"] if options.every else list(DTYPES)
    columns = [f"{each} {kind}" for each in elements for kind in ("host", options.cpu, "scalar")]
    print(f"| Function | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name in options.names:
        errors: list[float] = []
        for element in elements:
            samples = sampled(name, DTYPES[element], options.samples)
            batches = every_f32(*options.every) if options.every else samples
            errors.extend(worst_errors(variants, name, batches))
        print(f"| `{name}` | {' | '.join(f'{error:.2f}' for error in errors)} |", flush=True)


if __name__ == "__main__":
    main()
