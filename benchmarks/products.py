"""Matrix products written in MLIR, beside NumPy's. Both get one thread."""

from __future__ import annotations

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import vecir

from .timing import fastest

MAPS = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in ("i, k", "k, j", "i, j"))
LOOPS = f'indexing_maps = [{MAPS}], iterator_types = ["parallel", "parallel", "reduction"]'
M, V = "memref<256x256xf32>", "vector<64x64xf32>"

MATMUL = f"""func.func @f(%a: {M}, %b: {M}, %c: {M}) {{
  linalg.generic {{{LOOPS}}} ins(%a, %b : {M}, {M}) outs(%c : {M}) {{
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %product = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  }}
  return
}}"""
CONTRACT = f"""func.func @f(%A: {M}, %B: {M}, %C: {M}) {{
  %c0 = arith.constant 0 : index
  %a = vector.load %A[%c0, %c0] : {M}, {V}
  %b = vector.load %B[%c0, %c0] : {M}, {V}
  %c = vector.load %C[%c0, %c0] : {M}, {V}
  %r = vector.contract {{{LOOPS}}} %a, %b, %c : {V}, {V} into {V}
  vector.store %r, %C[%c0, %c0] : {M}, {V}
  return
}}"""


def measure(seconds: float) -> dict[str, float]:
    a, b = np.random.default_rng(0).random((2, 256, 256), np.float32)
    c, corner = np.zeros_like(a), np.zeros_like(a)
    vecir.compile(CONTRACT).f(a, b, corner)
    np.testing.assert_allclose(corner[:64, :64], a[:64, :64] @ b[:64, :64], rtol=1e-4)
    matmul = vecir.compile(MATMUL).f
    matmul(a, b, c)
    np.testing.assert_allclose(c, a @ b, rtol=1e-4)

    calls = {"vecir": partial(matmul, a, b, c), "numpy": partial(np.matmul, a, b, c)}
    with threadpool_limits(1):  # This holds for vecir's threads too.
        times = fastest(calls, seconds)
    return times | fastest({"compile": partial(vecir.compile, CONTRACT)}, seconds)


def summary(times: dict[str, float]) -> str:
    ours, theirs = times["vecir"], times["numpy"]
    return (
        f"A 256x256 linalg.generic product takes {ours * 1e3:.2f} ms on one thread, which is"
        f" {ours / theirs:.1f} times NumPy's {theirs * 1e3:.2f} ms.\n"
        f"A 64x64 vector.contract compiles in {times['compile'] * 1e3:.0f} ms."
    )
