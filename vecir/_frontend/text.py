"""From a function to its source text, and back."""

from __future__ import annotations
import __future__

import ast
import inspect
import linecache
import time
import warnings
from collections.abc import Iterator
from functools import lru_cache
from tokenize import TokenError
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from .._cells import readable_name

STARTED = time.time()


class Text(NamedTuple):
    """A `def` with its decorators, indented as in its file."""

    filename: str
    first_line: int
    source: str

    def line(self, number: int) -> str:
        """Empty for a line of the file that lies outside."""
        return dict(enumerate(self.source.split("\n"), self.first_line)).get(number, "")

    def parse(self) -> ast.stmt:
        """Raises SyntaxError."""
        # Dedenting would move the columns, and break lines inside strings and brackets.
        opening = "if True:\n" if self.source.lstrip("\f")[:1].isspace() else "\n"
        node = ast.parse(f"{opening}{self.source}\npass", self.filename).body[0]
        node = node.body[0] if isinstance(node, ast.If) else node
        return ast.increment_lineno(node, self.first_line - 2)

    def to_function(self, variables: dict[str, Any]) -> FunctionType:
        """Nothing is run, so decorators, annotations and defaults are left out."""
        code = _code_of(self)
        function = FunctionType(code, variables)
        vars(function)["_vecir_text"] = code, self
        return function


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested_code(constant)


@lru_cache
def _code_of(text: Text) -> CodeType:
    node = text.parse()
    assert isinstance(node, ast.FunctionDef)
    module = compile(ast.Module([node], []), text.filename, "exec", dont_inherit=True)
    # A lambda among the decorators or the defaults has code too.
    return next(code for code in _nested_code(module) if code.co_name == node.name)


@lru_cache(1)
def _code_in(file_text: str, flags: int) -> frozenset[CodeType]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return frozenset(_nested_code(compile(file_text, "", "exec", flags, True)))
    except (SyntaxError, ValueError):
        return frozenset()


def is_outdated(code: CodeType) -> bool:
    """Whether the file that was just read was saved while this process ran, with other code."""
    entry: Any = linecache.cache.get(code.co_filename, ())
    if len(entry) != 4 or entry[1] is None or entry[1] < STARTED:
        return False
    flags = code.co_flags & __future__.annotations.compiler_flag
    return code.co_filename.endswith(".py") and code not in _code_in("".join(entry[2]), flags)


def kept_text(function: FunctionType) -> Text | None:
    """That of a function from `Text.to_function`, whose file may be absent here, or another."""
    code, text = vars(function).get("_vecir_text", (None, None))
    return text if code is function.__code__ else None


def given_text(code: CodeType, source: str) -> Text:
    """`source` is all that `exec` was given, so the function starts on the line that it names."""
    lines = source.splitlines(keepends=True)[code.co_firstlineno - 1 :]
    return Text(code.co_filename, code.co_firstlineno, "".join(inspect.getblock(lines)))


def text_in_file(code: CodeType) -> Text:
    """Empty if there is none."""
    try:
        lines, first_line = inspect.getsourcelines(code)
    except (OSError, SyntaxError, TokenError):
        lines, first_line = [], code.co_firstlineno
    return Text(readable_name(code.co_filename), first_line, "".join(lines))
