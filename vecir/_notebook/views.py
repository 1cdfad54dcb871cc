"""The HTML of modules, executables, kernels and inspections. Without Pygments there is none."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING, Any

from .._core import Key
from .._errors import Error
from .._inspection import Inspection, SourceLine
from . import markup
from .changes import changes

if TYPE_CHECKING:
    from .._kernel import Kernel
    from .._module import Module

MOST_SPECIALIZATIONS = 3
ARGUMENT = re.compile(r'%\w+: (.+?) \{[^}"]*vecir\.name = "(.*?)"')
CELL = "text-align:left;vertical-align:top;padding:1px 0.6em;border:none;line-height:18px"
PLAIN = "background-color:transparent"
LINE = f"{markup.CODE};{PLAIN};margin:0;padding:0"


def show_text(printer: Any, text: str) -> None:
    """For IPython's plain output, which a notebook saves beside the HTML."""
    lines, left_out = markup.head(text.removesuffix("\n").split("\n"))
    lines += [markup.rest_note(left_out, "print() shows all")] * bool(left_out)
    printer.text("\n".join(lines))


def listing(text: str, language: str) -> str | None:
    return markup.page(markup.code(text, language)) if markup.can_highlight() else None


def executable(functions: str, module: Module) -> str | None:
    if not markup.can_highlight():
        return None
    body = markup.code(module.to_text(), "mlir", "the module has all")
    return markup.page(
        markup.section("Executable", body, markup.shortened(f"with {functions}"), is_open=True)
    )


def _specialization(kernel: Kernel, key: Key) -> str:
    try:
        inspection = kernel._inspect(key, None)
    except Error:
        return ""  # a global has been rebound since, and the next call will say what is wrong
    header = next(line for line in inspection.ir.splitlines() if "func.func @" in line)
    remark = ", ".join(f"{name}: {type}" for type, name in ARGUMENT.findall(header))
    body = markup.code(inspection.ir, "mlir", "inspect(...).ir has all")
    return markup.section("Vector IR", body, markup.shortened(remark))


def kernel(kernel: Kernel) -> str | None:
    """Its source, and the IR of its latest specializations."""
    if not markup.can_highlight():
        return None
    source = "".join(f"{line.text}\n" for line in kernel._definition.source_lines())
    keys = [entry.key for entry in kernel._specializations[-MOST_SPECIALIZATIONS:]]
    waiting = markup.colored("Not compiled yet; call it, or use its inspect(...).", markup.GREY)
    sections = [_specialization(kernel, key) for key in keys] or [f"<div>{waiting}</div>"]
    return markup.page(markup.code(source, "python", "its file has all"), *sections)


def _source_row(line: SourceLine, marked: str) -> str:
    notes = "<br>".join(markup.escape(markup.shortened(note)) for note in line.notes[:12])
    tint = "background-color:rgba(48,124,212,0.09)" if notes else PLAIN
    return (
        f'<tr style="{tint}"><td style="{CELL};color:{markup.GREY}">{line.number}</td>'
        f'<td style="{CELL}"><pre style="{LINE}">{marked}</pre></td>'
        f'<td style="{CELL};min-width:16em">{notes}</td></tr>'
    )


def _source_table(lines: list[SourceLine], language: str) -> str:
    """Each line with the report's notes beside it."""
    texts, left_out = markup.head([line.text for line in lines])
    marked = zip(lines, markup.highlighted(texts, language), strict=False)
    rows = "".join(_source_row(*pair) for pair in marked)
    rest = markup.colored(markup.rest_note(left_out, ".report has all notes"), markup.GREY)
    table = f'<table style="margin:2px 0;table-layout:auto;border:none">{rows}</table>'
    return f'<div style="overflow:auto">{table}</div>' + rest * bool(left_out)


def _source_section(filename: str, lines: list[SourceLine], language: str) -> str:
    if not any(line.notes for line in lines):
        text = "\n".join(line.text for line in lines)
        body = markup.code(text, language, "its file has all")
        return markup.section("Source", body, filename)
    return markup.section("Source and report", _source_table(lines, language), filename, True)


def inspection(found: Inspection) -> str | None:
    if not markup.can_highlight():
        return None
    sections = [
        _source_section(filename, list(lines), language)
        for (filename, language), lines in groupby(
            found._source, lambda line: (line.filename, line.language)
        )
    ]

    def stage(title: str, attribute: str, language: str, is_open: bool = False) -> str:
        text = getattr(found, attribute)
        body = markup.code(text, language, f"print(inspection.{attribute})")
        return markup.section(title, body, f"{len(text.splitlines()):,} lines", is_open)

    diffs = changes(found.stages, ".stages has all", is_open=False)
    return markup.page(
        *sections,
        stage("Vector IR", "ir", "mlir", is_open=not found.report),
        markup.section("What each pass changed", diffs, f"{len(found.stages) - 1} passes"),
        stage("LLVM IR", "llvm", "llvm"),
        stage("Assembly", "asm", "gas"),
    )
