"""A kernel's function, with its options, its text and its syntax tree."""

from __future__ import annotations

import ast
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import FunctionType

from .._errors import CompileError
from .._inspection.stages import SourceLine, numbered
from .._kernels.signatures import Declared, Signature
from .bytecode import is_from_def, is_from_file
from .text import (
    Text,
    kept_text,
    lines_of_file,
    lines_on_disk,
    split_lines,
    text_at_its_line,
    texts_by_name,
)


@dataclass(frozen=True)
class Options:
    boundscheck: bool
    fastmath: bool
    is_library: bool = False
    """Whether its ops get the source location of the call, and not of its own text."""
    signatures: tuple[Signature, ...] = ()
    locals: Mapping[str, Declared] = field(default_factory=dict)
    warns_of_wrapping: bool = False


def signature_of(function: FunctionType) -> inspect.Signature:
    """Without the annotations, which Python 3.14 would evaluate."""
    bare = FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    return inspect.signature(bare)


class Definition:
    """The text is taken at once, since its file may be edited before the first call. It is compared
    with the function's code when it is first parsed."""

    def __init__(self, function: FunctionType, options: Options, source: str | None = None) -> None:
        self.function = function
        self.options = options
        self.code = function.__code__
        self.signature = signature_of(function)
        self._is_given = source is not None
        kept = None if self._is_given else kept_text(function)
        self._lines = (
            [] if kept else lines_of_file(function) if source is None else split_lines(source)
        )
        self._is_confirmed = kept is not None
        self.text = kept or text_at_its_line(self.code, self._lines)
        self.filename = self.text.filename

    def source_lines(self) -> list[SourceLine]:
        return numbered(self.filename, self.text.source, "python", self.text.first_line)

    def _refuse(self, message: str) -> CompileError:
        return CompileError(message, self.filename, self.code.co_firstlineno)

    def _candidates(self) -> Iterator[tuple[Text, list[str]]]:
        """Texts that may be the function's, each with the lines of its whole file."""
        yield self.text, self._lines
        lines = self._lines if self._is_given else lines_on_disk(self.code) or self._lines
        for text in (text_at_its_line(self.code, lines), *texts_by_name(self.code, lines)):
            yield text, lines

    def _is_source(self, text: Text, lines: list[str]) -> bool:
        try:
            node = text.parse()
        except SyntaxError:
            return False
        variables = self.function.__globals__
        return isinstance(node, ast.FunctionDef) and (
            is_from_def(self.code, node, variables)
            or is_from_file(self.code, node, "".join(lines), variables)
        )

    def _describe_missing_text(self) -> str:
        name = self.code.co_name
        if self._is_given:
            return f"source= is not the text that {name} was compiled from"
        if getattr(sys, "frozen", False):
            return (
                f"cannot find the source text of {name}, since a frozen app holds only bytecode; "
                "ship the module's .py file with the app, or give jit its source="
            )
        if os.path.isfile(self.code.co_filename):
            return (
                f"the file has changed since {name} was compiled, or never held it; reload its "
                "module, without a stale .pyc file, or give jit the source= of a function that "
                "exec made"
            )
        return (
            f"cannot find the source text of {name}, as happens with exec, with a lone .pyc file "
            "and at the plain prompt before Python 3.13; define it in a file, in IPython or in "
            "Jupyter, or give jit its source="
        )

    def _confirm_text(self) -> None:
        if self.code.co_name == "<lambda>":
            raise self._refuse("a lambda cannot be a kernel; write it with def")
        if self.code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            raise self._refuse("a kernel cannot be async; write a plain def")
        for text, lines in self._candidates():
            if self._is_source(text, lines):
                self.text, self._is_confirmed = text, True
                return
        raise self._refuse(self._describe_missing_text())

    def parse(self) -> ast.FunctionDef:
        """A new tree each time, which the caller may change."""
        if not self._is_confirmed:
            self._confirm_text()
        node = self.text.parse()
        assert isinstance(node, ast.FunctionDef)
        return node
