"""The rows of the C op table. csrc/ir/signature.h gives the grammar of their signatures."""

from __future__ import annotations

import keyword
import re
from functools import cache
from typing import NamedTuple

import vecir._core as _core

from .conventions import has_implied_body


class Slot(NamedTuple):
    """A group of operands or results, or an attribute."""

    name: str
    kind: str  # a fixed type, classes, or same, element or mask; for an attribute, its form
    source: str  # the slot that the type derives from
    arity: str  # "", "?" or "*"


class Row(NamedTuple):
    name: str
    signature: str
    syntax: str
    infers_results: bool
    is_terminator: bool
    is_elementwise: bool
    summary: str
    operands: list[Slot]
    attributes: list[Slot]
    results: list[Slot]
    regions: list[str]
    successors: list[str]

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]


_SIGNATURE = re.compile(
    r"\((.*?)\)\s*(?:\{(.*)\})?\s*->\s*\((.*?)\)"
    r"\s*(?:regions\((.*?)\))?\s*(?:successors\((.*?)\))?"
)
_SLOT = re.compile(r"(\w+):\s*([#\w.|]+)(?:\((\w+)\)|<[^>]*>)?([?*]?)")


@cache
def _raw_rows() -> dict[str, tuple[str, str, str, bool, bool, bool, str]]:
    return {row[0]: row for row in _core.Builder.op_rows()}


@cache
def row_of(name: str) -> Row:
    raw = _raw_rows()[name]
    parts = _SIGNATURE.fullmatch(raw[1])
    assert parts, name
    operands, attributes, results = (
        [Slot(*fields) for fields in _SLOT.findall(parts[i] or "")] for i in (1, 2, 3)
    )
    regions, successors = (re.findall(r"\w+", parts[i] or "") for i in (4, 5))
    regions = [] if has_implied_body(name) else regions
    return Row(*raw, operands, attributes, results, regions, successors)


def has_op(name: str) -> bool:
    return name in _raw_rows()


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name.replace(".", "_")


def dialects() -> dict[str, dict[str, str]]:
    """For each dialect, the names of its ops by those of their functions."""
    found: dict[str, dict[str, str]] = {}
    for name in sorted(_raw_rows()):
        dialect, _, rest = name.partition(".")
        found.setdefault(dialect, {})[python_name(rest)] = name
    return found
