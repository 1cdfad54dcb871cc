"""Every stage of one compilation, as text."""

from __future__ import annotations

import linecache
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile
from typing import Any, NamedTuple

from .. import _core
from .._options import Job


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

    _language = "mlir"

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        from .._notebook import views

        views.show_text(printer, self)

    def _repr_html_(self) -> str | None:
        from .._notebook import views

        return views.listing(self, self._language)


def _listing(text: str, language: str) -> Listing:
    listing = Listing(text)
    listing._language = language
    return listing


@dataclass(frozen=True, repr=False)
class Inspection:
    """What the `inspect` of a kernel, a module or an executable returns."""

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
    """For each source line, what the compiler made of it."""
    _source: Sequence[SourceLine] = field(default=(), compare=False)
    _lowered: tuple[str, int, str | None] = field(default=("", 0, None), compare=False)
    """The lowered IR, with its places; the choice of gathers; and the CPU."""

    @cached_property
    def hot_loop(self) -> str:
        """The assembly of just the loops that do the work, each under its source lines.

        The blocks that rarely run are left out. Code without such a loop is shown whole.
        """
        from .hot_loop import hot_loop

        ir, gather, cpu = self._lowered
        job = Job(_core.parse(ir.encode(), "<inspection>"), False, gather, cpu)
        lines = {line[:2]: line.text for line in self._source}
        text = hot_loop(job, lambda *place: lines.get(place) or linecache.getline(*place))
        return _listing(text, "gas")

    def __getstate__(self) -> dict[str, Any]:
        """Another machine would find the hot loop of its own CPU."""
        return vars(self) | {"hot_loop": self.hot_loop}

    def __repr__(self) -> str:
        return str(self.report or self.ir)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        Listing(repr(self))._repr_pretty_(printer, cycle)

    def _repr_html_(self) -> str | None:
        from .._notebook import views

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


def _untold(
    lowerings: list[_core.Remark], told: list[_core.Remark], is_kernel: bool
) -> list[_core.Remark]:
    """The remarks from lowering that add something to those in `told`.

    The vectorizer has described its own accesses, unless a pass has rewritten them since.
    """
    rewritten = {remark[:2] for remark in told if remark[2].startswith("rewritten by ")}
    described = {remark[:2] for remark in told}
    return [
        remark
        for remark in lowerings
        if remark[:2] in rewritten or not (is_kernel or remark[:2] in described)
    ]


def inspect_job(job: Job, source: list[SourceLine], *, is_kernel: bool) -> Inspection:
    stages, vector_stage, located, llvm, asm, remarks, lowerings = _core.inspect(*job)
    source = _annotated(source, remarks + _untold(lowerings, remarks, is_kernel))
    report = ""
    for line in sorted(line for line in source if line.notes):
        report += f"{line.filename}:{line.number}: {line.text.strip()}\n"
        report += "".join(f"    {note}\n" for note in line.notes)
    return Inspection(
        _listing(stages[vector_stage][1], "vector IR"),
        _listing(llvm, "llvm"),
        _listing(asm, "gas"),
        [(name, Listing(text)) for name, text in stages],
        _listing(report, "text"),
        source,
        (located, job.gather, job.cpu),
    )
