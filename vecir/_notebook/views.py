"""The HTML of modules, executables, kernels, inspections and comparisons. Code needs Pygments."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING, Any

from .._core import Key
from .._inspection.stages import Inspection, SourceLine
from . import folds, markup
from .changes import changes

if TYPE_CHECKING:
    from .._experiments.comparison import Comparison
    from .._kernels.kernel import Kernel
    from .._modules.module import Module

MOST_SPECIALIZATIONS = 3
BAR_PIXELS = 320
ARGUMENT = re.compile(r'%\w+: (.+?) \{[^}"]*vecir\.name = "(.*?)"')
CELL = "text-align:left;vertical-align:top;padding:1px 0.6em;border:none;line-height:18px"
PLAIN = "background-color:transparent"
NOTED = "background-color:rgba(48,124,212,0.09)"
LINE = f"{markup.CODE};{PLAIN};white-space:pre;margin:0;padding:0"
FOLDS = {"mlir": folds.constants, "vector IR": folds.all_but_main_loops}


def show_text(printer: Any, text: str) -> None:
    """For IPython's plain output, which a notebook saves beside the HTML."""
    lines, left_out = markup.head(text.removesuffix("\n").split("\n"))
    lines += [markup.rest_note(left_out, "print() shows all")] * bool(left_out)
    printer.text("\n".join(lines))


def _code(text: str, language: str, advice: str) -> str:
    if language not in FOLDS:
        return markup.code(text, language, advice)
    lines = text.removesuffix("\n").split("\n")
    return markup.folded(lines, FOLDS[language](lines), "mlir", advice)


def listing(text: str, language: str) -> str | None:
    if not markup.can_highlight():
        return None
    return markup.page(_code(text, language, "print() shows all"))


def executable(functions: str, module: Module) -> str | None:
    if not markup.can_highlight():
        return None
    body = _code(module.to_text(), "mlir", "the module has all")
    return markup.page(
        markup.section("Executable", body, markup.shortened(f"with {functions}"), is_open=True)
    )


def _specialization(kernel: Kernel, key: Key, is_open: bool) -> str:
    try:
        inspection = kernel._inspect(key, None)
    except Exception:
        return ""  # a global was rebound, or a pass now fails; the next call will say why
    header = next(line for line in inspection.ir.splitlines() if "func.func @" in line)
    remark = ", ".join(f"{name}: {type}" for type, name in ARGUMENT.findall(header))
    body = _code(inspection.ir, "vector IR", "inspect(...).ir has all")
    return markup.section("Vector IR", body, markup.shortened(remark), is_open)


def kernel(kernel: Kernel) -> str | None:
    """Its source, and the IR of its latest specializations."""
    if not markup.can_highlight():
        return None
    source = "".join(f"{line.text}\n" for line in kernel._definition.source_lines())
    keys = [entry.key for entry in kernel._specializations[-MOST_SPECIALIZATIONS:]]
    waiting = markup.colored("Not compiled yet; call it, or use its inspect(...).", markup.GREY)
    sections = [_specialization(kernel, key, key is keys[-1]) for key in keys]
    sections = sections or [f"<div>{waiting}</div>"]
    return markup.page(markup.code(source, "python", "its file has all"), *sections)


def _table(rows: str) -> str:
    table = f'<table style="margin:2px 0;table-layout:auto;border:none">{rows}</table>'
    return f'<div style="overflow:auto">{table}</div>'


def _source_row(line: SourceLine, marked: str) -> str:
    notes = "<br>".join(markup.escape(markup.shortened(note)) for note in line.notes[:12])
    number = f'<td style="{CELL};color:{markup.GREY}">{line.number}</td>'
    code = f'<pre style="{LINE}">{marked}</pre>'
    if not notes:  # so a long line does not push the notes of others out of sight
        return f'<tr style="{PLAIN}">{number}<td colspan="2" style="{CELL}">{code}</td></tr>'
    return (
        f'<tr style="{NOTED}">{number}<td style="{CELL};width:1px">{code}</td>'
        f'<td style="{CELL};min-width:16em">{notes}</td></tr>'
    )


def _source_table(lines: list[SourceLine], language: str) -> str:
    """Each line with the report's notes beside it."""
    texts, left_out = markup.head([line.text for line in lines])
    marked = zip(lines, markup.highlighted(texts, language), strict=False)
    rows = "".join(_source_row(*pair) for pair in marked)
    rest = markup.colored(markup.rest_note(left_out, ".report has all notes"), markup.GREY)
    return _table(rows) + rest * bool(left_out)


def _source_section(filename: str, lines: list[SourceLine], language: str) -> str:
    if not any(line.notes for line in lines):
        text = "\n".join(line.text for line in lines)
        body = markup.code(text, language, "its file has all")
        return markup.section("Source", body, filename)
    return markup.section("Source and report", _source_table(lines, language), filename, True)


def _bar_row(name: str, time: str, ratio: str, share: float) -> str:
    color = markup.BLUE if ratio == "best" else "rgba(128,128,128,0.55)"
    width = max(1, round(BAR_PIXELS * share))
    bar = f'<div style="height:14px;width:{width}px;background-color:{color}"></div>'
    middle = f"{CELL};vertical-align:middle"
    return (
        f'<tr style="{PLAIN}"><td style="{middle}">{markup.escape(markup.shortened(name))}</td>'
        f'<td style="{middle};text-align:right">{time}</td><td style="{middle}">{bar}</td>'
        f'<td style="{middle}">{markup.colored(ratio, markup.GREY)}</td></tr>'
    )


def comparison(found: Comparison) -> str:
    """A bar for each variant's time."""
    shares = (seconds / max(found.times.values()) for seconds in found.times.values())
    rows = "".join(_bar_row(*row, share) for row, share in zip(found._rows(), shares, strict=True))
    return markup.page(_table(rows))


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
        body = _code(text, language, f"print(inspection.{attribute})")
        return markup.section(title, body, f"{len(text.splitlines()):,} lines", is_open)

    diffs = changes(found.stages, ".stages has all", is_open=False)
    return markup.page(
        *sections,
        stage("Vector IR", "ir", "vector IR", is_open=True),
        stage("Hot loop", "hot_loop", "gas"),
        markup.section("What each pass changed", diffs, f"{len(found.stages) - 1} passes"),
        stage("LLVM IR", "llvm", "llvm"),
        stage("Assembly", "asm", "gas"),
    )
