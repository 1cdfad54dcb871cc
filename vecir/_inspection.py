"""Every stage of one compilation, as text."""

from __future__ import annotations

import linecache
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from . import _core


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

    def __repr__(self) -> str:
        return self.report or self.ir


def inspect_module(
    module: _core.Module,
    inserts_checks: bool,
    gather: int,
    cpu: str | None,
    source_line: Callable[[str, int], str] = linecache.getline,
) -> Inspection:
    ir, llvm, asm, stages, remarks = _core.inspect(module, inserts_checks, gather, cpu)
    notes: defaultdict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for filename, line, text, _ in remarks:
        notes[filename, line][text] = None
    report = ""
    for (filename, line), texts in sorted(notes.items()):
        report += f"{filename}:{line}: {source_line(filename, line).strip()}\n"
        report += "".join(f"    {text}\n" for text in texts)
    return Inspection(ir, llvm, asm, stages, report)
