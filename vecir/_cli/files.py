"""What the commands read and write, and how they report a problem."""

from __future__ import annotations

import io
import sys
from pathlib import Path

import vecir._core as _core

from .._errors import Error
from .._modules.module import Module, Source, parse_source, read_source


def read_input(file: str) -> Source:
    if file == "-":
        return read_source("<stdin>", io.BytesIO(sys.stdin.buffer.read()))
    return read_source(file, open(file, "rb"))


def read_module(source: Source) -> Module:
    module = parse_source(source)
    for filename, line, text, _ in _core.remarks_of(module._handle):
        print(f"{filename}:{line}: note: {text}", file=sys.stderr)
    return module


def write_output(file: str, text: str) -> None:
    if file == "-":
        sys.stdout.write(text)
    else:
        Path(file).write_text(text, "utf-8")


def report(problem: object) -> None:
    sys.stdout.flush()
    located = isinstance(problem, Error) and problem.filename
    print(problem if located else f"vecir: error: {problem}", file=sys.stderr)
