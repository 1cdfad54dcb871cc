"""The arrays of a random kernel: how it uses each, and arguments that are just large enough."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from kernel_expressions import TYPES, is_float
from kernel_tools import INT_TYPES

ROW = 4  # the size of a 2-D array's other axis
TABLE = 16  # an index that is computed from data lies in [-TABLE, TABLE)

# Sets of indices that give each iteration its own elements, unless they wrap.
PLAIN_FAMILIES = [*[["i"]] * 8, ["i + 1"], ["2 * i", "2 * i + 1"], ["n - 1 - i"]]
BLOCKS = ["3 * i", "3 * i + 1", "3 * i + 2"]
FAMILIES = [*PLAIN_FAMILIES, BLOCKS, ["i - 2"], ["-i"], ["i + d"], ["i - n"], ["np.int32(i)"]]
# Whether these do depends on `d`, or on the bounds of inner loops.
UNSURE_FAMILIES = [["i * d"], ["d * i", "d * i + 1"], ["4 * i + k"], ["i * d + k"], ["5 * i - k"]]
# These only just fail to.
NEAR_MISSES = [
    ["i", "i + 1"],
    ["i", "i - 3"],
    ["2 * i", "2 * i + 2"],
    ["3 * i - 6", "3 * i"],
    ["i", "2 * i"],
    ["i", "-i"],
    ["i", "i + d"],
    ["i", "i - n"],
    ["i * d", "i * d + 2"],
    ["3 * i + k"],
    ["2 * i - k"],
    ["4 * i + k", "4 * i + k + 1"],
    ["4 * i + k", "4 * i - k"],
    ["i + 1", "i"],
    ["i - 1", "i"],
    ["i", "0"],
    ["i >> 1"],
]
LINEAR = [index for family in FAMILIES + UNSURE_FAMILIES for index in family]
LINEAR += ["max(i - 1, 0)", "min(i + 2, n)", "i // 2", "i & 7"]
LINEAR += ["i - 1", "i + k", "i + k * k % 4", "i << 1", "d", "k", "0", "-1"]
DIVIDED = ["i >> 2", "i >> 4", "(i + d) // 3", "i // 11", "(i + 3) % 6", "i % (abs(d) + 4)"]
DIVIDED += ["(i + d) // (abs(d) + 2)", "(i - 1) % 7", "(i + 1) % (n + 1)"]

OPERATORS = [
    "+=",
    "+=",
    "-=",
    "max",
    "min",
    "*=",
    "^=",
    "|=",
    "&=",
    "np.maximum",
    "np.fmin",
    "if >",
    "swapped max",
]
LAYOUTS = {"plain": 14, "strided": 2, "reversed": 2, "Fortran": 2}
ODD_LAYOUTS = {"broadcast": 0.3, "swapped": 0.3, "field": 0.3}


def suited(operator, kind):
    """`operator`, or another if an accumulator of this type cannot have it."""
    if is_float(kind) and operator in ("^=", "|=", "&="):
        return "+="
    return "|=" if kind is np.bool_ and operator == "-=" else operator


@dataclass
class Array:
    name: str
    type: type
    role: str  # read, index, own, store, accumulate, update, compress, or any
    axis: int | None  # of a 2-D array, the one that the loop walks
    layout: str
    family: list[str]
    operator: str
    reached: set[str] = field(default_factory=set)  # indices that must be in range

    @property
    def may_be_shared(self):
        return self.family not in FAMILIES

    @property
    def is_reordered(self):
        return self.role == "accumulate" and is_float(self.type)

    def length(self, n, d, counters):
        ends = [*counters[:8], *counters[-8:]]  # enough for a periodic index to take each value
        places = [
            int(eval(index, {"np": np, "i": i, "k": k, "n": n, "d": d}))
            for index, i in product(self.reached, ends)
            for k in ((-1, ROW - 1) if "k" in index else (0,))
        ]
        return max((max(place + 1, -place) for place in places), default=0)

    def argument(self, length, style, seed):
        """The text that makes it."""
        shape = {None: (length,), 0: (length, ROW), 1: (ROW, length)}[self.axis]
        if self.is_reordered and self.operator in ("+=", "-=", "*="):
            style = "positive"
        values = f"sample('{np.dtype(self.type)}', {shape}, '{style}', {seed})"
        return f"arranged({values}, '{self.layout}', at_end={seed % 4 != 3})"


def declare(choices, name, roles, families):
    with choices.part(name):
        role, kind = choices.weighted(roles), choices.pick(*TYPES)
        if role == "index":
            kind = choices.pick(np.int64, np.int32, np.int32, *INT_TYPES)
        axis = choices.weighted({None: 7, 0: 2, 1: 1})
        layout = choices.weighted(LAYOUTS | ODD_LAYOUTS)
        operator = suited(choices.pick(*OPERATORS), kind)
        return Array(name, kind, role, axis, layout, choices.pick(*families), operator)


def _extremes(dtype):
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        odd = [limits.max, limits.min, limits.smallest_subnormal, limits.tiny, 1 + limits.eps]
        return np.array([0.0, -0.0, np.inf, -np.inf, np.nan, *odd], dtype)
    limits = np.iinfo(dtype)
    return np.array([limits.min, limits.max, limits.min + 1, limits.max // 2 + 1, 0], dtype)


def sample(dtype, shape, style, seed):
    """Data for an argument. Reproducers call this."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    least = 0 if dtype.kind == "u" else -TABLE // 2
    if style == "counting":
        return (np.arange(np.prod(shape)).reshape(shape) % (TABLE // 2)).astype(dtype)
    if style == "zeros" and dtype.kind == "f":
        return rng.choice([0.0, -0.0], shape).astype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    low, high = {"positive": (1, TABLE // 2), "repeating": (0, 2)}.get(style, (least, TABLE // 2))
    values = rng.integers(low, high, shape).astype(dtype)
    if style in ("rough", "extreme"):
        noise = (
            rng.normal(0, 4, shape) if dtype.kind == "f" else rng.integers(-(2**63), 2**63, shape)
        )
        values = np.where(rng.random(shape) < 0.6, noise.astype(dtype), values)
    if style in ("extreme", "stray"):
        share = 0.3 if style == "extreme" else 0.03
        values = np.where(rng.random(shape) < share, rng.choice(_extremes(dtype), shape), values)
    if style == "stray" and dtype == np.int64:
        # Python's ints would not wrap where a kernel adds to such an index.
        values = values.clip(-(2**63) + 100, 2**63 - 100)
    return values
