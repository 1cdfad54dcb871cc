"""Every stage of one compilation, as text."""

from __future__ import annotations

import linecache
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any, NamedTuple

from . import _core


class SourceLine(NamedTuple):
    filename: str
    number: int
    text: str
    language: str
    notes: tuple[str, ...] = ()


def numbered(filename: str, text: str, language: str, first: int = 1) -> list[SourceLine]:
    """Without the empty lines at either end."""
    lines = enumerate(text.rstrip().split("\n"), first)
    return [
        SourceLine(filename, number, line.rstrip(), language)
        for number, line in dropwhile(lambda pair: not pair[1].strip(), lines)
    ]


class Listing(str):
    """Text that IPython shows as code."""

    language = "mlir"

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        from ._notebook import views

        views.show_text(printer, self)

    def _repr_html_(self) -> str | None:
        from ._notebook import views

        return views.listing(self, self.language)


def _listing(text: str, language: str) -> Listing:
    listing = Listing(text)
    listing.language = language
    return listing


@dataclass(frozen=True, repr=False)
class Inspection:
    """What `Kernel.inspect` and `Module.inspect` return."""

    __module__ = "vecir"

    ir: str
    """The vector IR, which `vecir.compile` takes back."""
    llvm: str
    """The LLVM IR, after LLVM's optimizer."""
    asm: str
    """The assembly."""
    stages: list[tuple[str, str]]
    """The input, and then the name of each pass with the IR after it."""
    report: str
    """For each source line, what the vectorizer made of it."""
    _source: Sequence[SourceLine] = field(default=(), compare=False)

    def __repr__(self) -> str:
        return str(self.report or self.ir)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        Listing(repr(self))._repr_pretty_(printer, cycle)

    def _repr_html_(self) -> str | None:
        from ._notebook import views

        return views.inspection(self)


def _annotated(source: list[SourceLine], remarks: list[_core.Remark]) -> list[SourceLine]:
    """Lines from elsewhere, as of a kernel that is called, come in if they have notes."""
    notes: defaultdict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for filename, number, text, _ in remarks:
        notes[filename, number][text] = None
    lines = {line[:2]: line for line in source}
    for place in sorted(notes):
        other = SourceLine(*place, linecache.getline(*place).rstrip(), "python")
        lines[place] = lines.get(place, other)._replace(notes=tuple(notes[place]))
    return list(lines.values())


def inspect_module(
    module: _core.Module,
    inserts_checks: bool,
    gather: int,
    cpu: str | None,
    source: list[SourceLine],
) -> Inspection:
    ir, llvm, asm, stages, remarks = _core.inspect(module, inserts_checks, gather, cpu)
    source = _annotated(source, remarks)
    report = ""
    for line in sorted(line for line in source if line.notes):
        report += f"{line.filename}:{line.number}: {line.text.strip()}\n"
        report += "".join(f"    {note}\n" for note in line.notes)
    return Inspection(
        Listing(ir),
        _listing(llvm, "llvm"),
        _listing(asm, "gas"),
        [(name, Listing(text)) for name, text in stages],
        _listing(report, "text"),
        source,
    )
