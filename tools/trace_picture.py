"""Draws docs/trace.png for the README. Run it as `python -m tools.trace_picture`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

import vecir

PICTURE = Path(__file__).parent.parent / "docs" / "trace.png"


@vecir.jit
def masked_update(table: Any, idx: Any, x: Any, out: Any) -> None:
    for i in vecir.lanes(len(x), width=8):
        if x[i] > 0:
            out[i] = table[idx[i]] * x[i]


if __name__ == "__main__":
    random = np.random.default_rng(1)
    args = np.ones(24), random.integers(0, 24, 32), random.normal(0.6, size=32), np.zeros(32)
    vecir.trace(masked_update, *args).plot("table").savefig(PICTURE, facecolor="white")
