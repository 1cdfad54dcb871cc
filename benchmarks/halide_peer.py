"""Six workloads in Halide, which is an optional peer: `pip install ".[halide]"`.

Its indices are unchecked, its sizes are constants, and it counts with its best vector width.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import halide as hl
import numpy as np

import vecir

from .timing import Times, fastest
from .workloads import WORKLOADS

WIDTHS = (8, 16, 32)


def gather(array: Any, *indices: Any) -> Any:
    """Halide lists the axes from the innermost outwards."""
    ends = [array.dim(axis).extent() - 1 for axis in range(array.dimensions())]
    pairs = zip(indices, ends, strict=True)
    return array[tuple(hl.unsafe_promise_clamped(index, 0, end) for index, end in pairs)]


def elementwise(value: Callable[[Any], Any], width: int) -> Any:
    out, i = hl.Func(), hl.Var()
    out[i] = value(i)
    return out.vectorize(i, width)


def take(width: int, table: Any, idx: Any) -> Any:
    return elementwise(lambda i: gather(table, idx[i]), width)


def lut_lerp(width: int, table: Any, x: Any, scale: Any) -> Any:
    def value(i: Any) -> Any:
        p = x[i] * scale
        k = hl.i32(p)
        t = p - hl.f32(k)
        return gather(table, k) * (1 - t) + gather(table, k + 1) * t

    return elementwise(value, width)


def warp(width: int, image: Any, ys: Any, xs: Any) -> Any:
    def value(i: Any) -> Any:
        y, x = ys[i], xs[i]
        inside = (y >= 0) & (x >= 0) & (y < image.height() - 1) & (x < image.width() - 1)
        r, c = hl.select(inside, hl.i32(y), 0), hl.select(inside, hl.i32(x), 0)
        nw, ne, sw, se = (gather(image, c + dc, r + dr) for dr in (0, 1) for dc in (0, 1))
        top, bottom = nw + (ne - nw) * (x - c), sw + (se - sw) * (x - c)
        return hl.select(inside, top + (bottom - top) * (y - r), 0)

    return elementwise(value, width)


def masked_update(width: int, table: Any, idx: Any, x: Any) -> Any:
    out, r = hl.Func(), hl.RDom([(0, x.width())])
    out[hl.Var()] = hl.undef(hl.Float(32))
    out[r.x] = hl.select(x[r.x] > 0, gather(table, idx[r.x]) * x[r.x], out[r.x])
    out.update().vectorize(r.x, width)
    return out


def searchsorted(width: int, table: Any, keys: Any) -> Any:
    def value(i: Any) -> Any:
        low, size = hl.Expr(0), table.width()
        while size > 1:
            half = size >> 1
            low += hl.select(gather(table, low + half) < keys[i], half, 0)
            size -= half
        return hl.i64(low + hl.select(gather(table, low) < keys[i], 1, 0))

    return elementwise(value, width)


def gauss(width: int, x: Any, y: Any, z: Any, neighbours: Any, cutoff: Any) -> Any:
    partial_sums, lane, p = hl.Func(), hl.Var(), hl.Var()
    chunk = hl.RDom([(0, neighbours.width() // width)])
    j = neighbours[chunk.x * width + lane, p]
    dx, dy, dz = (gather(axis, j) - axis[p] for axis in (x, y, z))
    r2 = dx * dx + dy * dy + dz * dz
    partial_sums[lane, p] = hl.f32(0)
    partial_sums[lane, p] += hl.select(r2 < cutoff, hl.exp(-r2), 0)
    out, every_lane = hl.Func(), hl.RDom([(0, width)])
    out[p] = hl.f32(0)
    out[p] += partial_sums[every_lane.x, p]
    out.update().atomic().vectorize(every_lane.x)
    partial_sums.compute_at(out, p).vectorize(lane).update().vectorize(lane)
    return out


PIPELINES: dict[str, Callable[..., Any]] = {
    "take_cache": take,
    "lut_lerp": lut_lerp,
    "warp": warp,
    "masked_update": masked_update,
    "searchsorted": searchsorted,
    "gauss": gauss,
}


def one_workload(name: str, seconds: float) -> Times:
    kernel, args, reference = WORKLOADS[name](np.random.default_rng(0))
    inputs = [hl.Buffer(arg) if np.ndim(arg) else hl.f32(float(arg)) for arg in args[:-1]]
    runs = {"vecir": partial(vecir.jit(kernel), *args)}
    for width in WIDTHS:
        compiled = PIPELINES[name](width, *inputs).compile_to_callable([])
        runs[f"width {width}"] = partial(compiled, hl.Buffer(args[-1]))
    for label, run in runs.items():
        args[-1].fill(0)
        run()
        np.testing.assert_allclose(args[-1], reference(), 1e-4, 1e-4, err_msg=f"{name}: {label}")
    times = fastest(runs, seconds)
    return {"vecir": times.pop("vecir"), "Halide": min(times.values())}


def measure(seconds: float) -> dict[str, Times]:
    return {name: one_workload(name, seconds) for name in PIPELINES}
