"""A record as a row of equal words.

All its fields are then reached through one memref, so the loop optimizer can tell them apart and
can load neighbouring fields together.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

WIDEST_WORD = 8  # bytes


class Leaf(NamedTuple):
    """A run of numbers inside a record. A complex number counts as two floats."""

    dtype: np.dtype[Any]
    offset: int
    size: int


def _leaves(dtype: np.dtype[Any], offset: int = 0) -> Iterator[Leaf]:
    base = dtype.base
    if base.fields is None:
        yield Leaf(np.finfo(base).dtype if base.kind == "c" else base, offset, dtype.itemsize)
        return
    for start in range(offset, offset + dtype.itemsize, base.itemsize or 1):
        for field, within, *_ in base.fields.values():
            yield from _leaves(field, start + within)


def word_of_record(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The widest word such that no word of the record holds parts of two fields."""
    leaves = list(_leaves(dtype))
    edges = (n for leaf in leaves for n in (leaf.offset, leaf.dtype.itemsize))
    size = math.gcd(WIDEST_WORD, dtype.itemsize, *edges)
    are_floats = size > 1 and all(leaf.dtype == f"f{size}" for leaf in leaves)
    return np.dtype(f"{'f' if are_floats else 'u'}{size}")


def words_in_use(dtype: np.dtype[Any], word_size: int) -> list[int]:
    """The words that hold fields.

    The gaps must be left alone: in a view of a wider record, they hold its other fields.
    """
    spans = (range(x.offset, x.offset + x.size, word_size) for x in _leaves(dtype))
    return sorted({offset // word_size for span in spans for offset in span})
