"""From the addresses in the recorder's rows to arrays and their indices."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._calls.arrays import Array
from .._experiments.copies import CACHE_LINE

# As in csrc/transform/trace.h and csrc/runtime/recorder.h.
EVENT_BUFFER = 0
ROW_FIELDS = "step", "site", "lane", "on", "address", "bytes", "buffers_so_far", "repeat"
ROW = np.dtype([(name, np.int64) for name in ROW_FIELDS])


class Site(NamedTuple):
    """See csrc/transform/trace.h."""

    op: str
    line: int
    is_store: bool
    buffer: str


class Buffer(NamedTuple):
    """An argument, a global, or one run of an allocation."""

    site: int
    address: int
    element_bytes: int
    offset: int
    shape: list[int]
    strides: list[int]


class Statistics(NamedTuple):
    """Of the accesses to one array."""

    lanes_on: float
    """The share of the lanes that touched an element."""
    cache_lines: float
    """How many lines of 64 bytes a step touched, on average."""
    collisions: int
    """How many lanes stored to an element that another lane of their step stored to."""


class Traced(NamedTuple):
    """The accesses to one array."""

    shape: tuple[int, ...]
    rows: Array
    statistics: Statistics

    def summary(self) -> str:
        on, store, duplicate = (self.rows[field] for field in ("on", "store", "duplicate"))
        counts = {
            "loaded": on & ~store,
            "stored": on & store,
            "off": ~on,
            "colliding": duplicate & store,
        }
        return ", ".join(f"{lanes.sum():,} {name}" for name, lanes in counts.items() if lanes.any())


def _buffers(events: bytes) -> list[Buffer]:
    buffers = []
    for event, site, first, second, third in struct.iter_unpack("5q", events):
        if event == EVENT_BUFFER:
            buffers.append(Buffer(site, first, second, third, [], []))
        else:
            buffers[-1].shape.append(first)
            buffers[-1].strides.append(second)
    return buffers


def _owners(rows: Array, sites: list[Site], buffers: list[Buffer]) -> Array:
    """For each row, its buffer's position in the list; -1 for the compiler's own scratch space."""
    arguments: dict[str, int] = {}
    for position, buffer in enumerate(buffers):
        if sites[buffer.site].op == "func.func":
            arguments.setdefault(sites[buffer.site].buffer, position)
    addresses = np.array([buffer.address for buffer in buffers], np.int64)

    # Addresses are used again, so a row belongs to the latest buffer before it with its address. An
    # argument that a recursive call announces again is a view of some older buffer.
    eligible = [p for p, buffer in enumerate(buffers) if sites[buffer.site].op != "func.func"]
    latest = np.array([*reversed(arguments.values()), *eligible], np.intp)
    born = np.array([0] * len(arguments) + eligible, np.int64)
    order = np.lexsort(
        (np.r_[born, rows["buffers_so_far"] - 1], np.r_[addresses[latest], rows["address"]])
    )
    last_buffer = np.maximum.accumulate(np.where(order < len(latest), np.arange(len(order)), 0))
    found = np.empty_like(order)
    found[order] = np.minimum(order[last_buffer], len(latest) - 1)
    owners = latest[found[len(latest) :]]
    owners[addresses[owners] != rows["address"]] = -1

    # Two arguments may start at one address, and a lane that is off has none.
    named = np.array([arguments.get(site.buffer, -1) for site in sites])[rows["site"]]
    owners = np.where((named >= 0) & (addresses[named] == rows["address"]), named, owners)
    of_step = np.full(rows["step"][-1] + 1, -1)
    np.maximum.at(of_step, rows["step"], owners)
    of_step = of_step[rows["step"]]
    return np.where(rows["on"], owners, np.where(of_step >= 0, of_step, named))


def _indices(buffer: Buffer, distances: Array) -> Array:
    """Where elements share an address, as in a broadcast array, the first stands for all."""
    offsets = distances // buffer.element_bytes - buffer.offset
    shape = [
        min(size, 1) if stride == 0 else size
        for size, stride in zip(buffer.shape, buffer.strides, strict=True)
    ]
    if not shape or not len(offsets) or 0 in shape:
        return np.full((len(offsets), len(shape)), -1)
    if any(n > 1 and buffer.strides[d] != math.prod(shape[d + 1 :]) for d, n in enumerate(shape)):
        axes = (np.arange(n) * stride for n, stride in zip(shape, buffer.strides, strict=True))
        table = np.ravel(sum(np.ix_(*axes)))
        order = np.argsort(table, kind="stable")
        nearest = order[np.searchsorted(table, offsets, sorter=order).clip(max=len(table) - 1)]
        offsets = np.where(table[nearest] == offsets, nearest, -1)
    inside = (offsets >= 0) & (offsets < math.prod(shape))
    indices = np.transpose(np.unravel_index(np.where(inside, offsets, 0), shape))
    return np.where(inside[:, None], indices, -1)


def _duplicates(rows: Array) -> Array:
    order = np.lexsort((rows["bytes"], rows["address"], rows["step"]))
    place = rows[["step", "address", "bytes"]][order]
    same = place[1:] == place[:-1]
    duplicates = np.empty(len(rows), bool)
    duplicates[order] = np.r_[same, False] | np.r_[False, same]
    duplicates[rows["on"] == 0] = False
    return duplicates


def _lines_in_a_step(rows: Array) -> float:
    on = rows[rows["on"] != 0]
    lines = (on["address"] + on["bytes"]) // CACHE_LINE
    order = np.lexsort((lines, on["step"]))
    repeats = (np.diff(lines[order]) == 0) & (np.diff(on["step"][order]) == 0)
    return (len(on) - int(repeats.sum())) / (1 + int(np.count_nonzero(np.diff(rows["step"]))))


def _groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each key with its positions."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def _traced(rows: Array, owners: Array, sites: list[Site], buffers: list[Buffer]) -> Traced:
    """For the rows whose buffers come from one site."""
    shapes = [buffers[owner].shape for owner in np.unique(owners)]
    shape = tuple(map(max, zip(*shapes, strict=True)))
    fields = [("step", np.intp), ("lane", np.intp), ("on", bool), ("index", np.intp, (len(shape),))]
    fields += [("store", bool), ("duplicate", bool), ("op", "U20"), ("line", np.intp)]
    record = np.empty(len(rows), fields)
    for field in "step", "lane", "on":
        record[field] = rows[field]
    for field, column in ("op", "op"), ("line", "line"), ("store", "is_store"):
        record[field] = np.array([getattr(site, column) for site in sites])[rows["site"]]
    record["duplicate"] = _duplicates(rows)
    for owner, positions in _groups(owners):
        record["index"][positions] = _indices(buffers[owner], rows["bytes"][positions])
    record["index"][~record["on"]] = -1
    collisions = int((record["duplicate"] & record["store"]).sum())
    statistics = Statistics(float(record["on"].mean()), _lines_in_a_step(rows), collisions)
    return Traced(shape, record, statistics)


def decode(
    described: list[tuple[str, int, bool, str]], row_words: bytes, buffer_words: bytes
) -> dict[str, Traced]:
    sites = [Site(*site) for site in described]
    rows = np.frombuffer(row_words, ROW)
    buffers = _buffers(buffer_words)
    if not len(rows) or not buffers:
        return {}
    owners = _owners(rows, sites, buffers)
    rows, owners = rows[owners >= 0], owners[owners >= 0]

    # A global is announced wherever it is used, but is one array.
    first_sites = {site.buffer: number for number, site in reversed(list(enumerate(sites)))}
    is_global = [site.op == "memref.get_global" for site in sites]
    origins = [first_sites[sites[b.site].buffer] if is_global[b.site] else b.site for b in buffers]
    arrays: dict[str, Traced] = {}
    for origin, positions in _groups(np.array(origins)[owners]):
        name = sites[origin].buffer
        while name in arrays:
            name += "'"
        arrays[name] = _traced(rows[positions], owners[positions], sites, buffers)
    return arrays
