"""A kernel's function, with its options, its text and its syntax tree."""

from __future__ import annotations

import ast
import inspect
from dataclasses import dataclass
from types import FunctionType

from .._errors import CompileError
from .._inspection import SourceLine, numbered
from .text import given_text, is_outdated, kept_text, text_in_file


@dataclass(frozen=True)
class Options:
    boundscheck: bool
    fastmath: bool


def _signature_of(function: FunctionType) -> inspect.Signature:
    """Without the annotations, which Python 3.14 would evaluate."""
    bare = FunctionType(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    return inspect.signature(bare)


class Definition:
    """The text is taken at once, since its file may be edited before the first call."""

    def __init__(self, function: FunctionType, options: Options, source: str | None = None) -> None:
        self.function = function
        self.options = options
        self.code = function.__code__
        self.signature = _signature_of(function)
        kept = kept_text(function) if source is None else given_text(self.code, source)
        self.text = kept or text_in_file(self.code)
        self.filename = self.text.filename
        self._is_outdated = not kept and is_outdated(self.code)

    def source_lines(self) -> list[SourceLine]:
        return numbered(self.filename, self.text.source, "python", self.text.first_line)

    def _refuse(self, message: str) -> CompileError:
        return CompileError(message, self.filename, self.code.co_firstlineno)

    def parse(self) -> ast.FunctionDef:
        """A new tree each time, which the caller may change."""
        name = self.code.co_name
        if name == "<lambda>":
            raise self._refuse("a lambda cannot be a kernel; write it with def")
        if self._is_outdated:
            raise self._refuse(f"the file has changed since {name} was defined; reload its module")
        try:
            node = self.text.parse()
        except SyntaxError:
            node = ast.Pass()
        if isinstance(node, ast.AsyncFunctionDef):
            raise self._refuse("a kernel cannot be async; write a plain def")
        if not isinstance(node, ast.FunctionDef) or node.name != name:
            raise self._refuse(
                f"cannot find the source text of {name}, as happens at the plain prompt and with "
                "exec; define it in a file, in IPython or in Jupyter, or give jit its source="
            )
        return node
