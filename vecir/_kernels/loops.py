"""The loops that mark a kernel's iterations for SIMD and for threads."""

from __future__ import annotations

from typing import SupportsIndex

MOST_LANES = 256


def lanes(
    *bounds: SupportsIndex,
    width: int | None = None,
    parallel: bool = False,
    assume_independent: bool = False,
) -> range:
    """`lanes([start,] stop[, step])`: a `range` whose iterations a kernel runs in SIMD.

    `width` is how many run at once, and `parallel` spreads them over threads too.
    `assume_independent` is your word that no two iterations share an element.
    """
    return range(*bounds)


def prange(*bounds: SupportsIndex, assume_independent: bool = False) -> range:
    """`prange([start,] stop[, step])`: a `range` whose iterations a kernel runs on threads."""
    return range(*bounds)


# Pickles name a function by its module.
lanes.__module__ = prange.__module__ = "vecir"
