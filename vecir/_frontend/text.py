"""From a function to its source text, and back."""

from __future__ import annotations

import ast
import inspect
import io
import linecache
import re
import sys
from functools import lru_cache
from tokenize import TokenError
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from .._cells import readable_name
from .bytecode import nested_code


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
        # Blank lines set the line numbers far sooner than a walk over the tree does.
        blanks = "\n" * (self.first_line - 2)
        node = ast.parse(f"{blanks}{opening}{self.source}\npass", self.filename).body[0]
        node = node.body[0] if isinstance(node, ast.If) else node
        return node if self.first_line > 1 else ast.increment_lineno(node, self.first_line - 2)

    def to_function(self, variables: dict[str, Any]) -> FunctionType:
        """Nothing is run, so decorators, annotations and defaults are left out."""
        code = _code_of(self)
        function = FunctionType(code, variables)
        vars(function)["_vecir_text"] = code, self
        return function


@lru_cache
def _code_of(text: Text) -> CodeType:
    node = text.parse()
    assert isinstance(node, ast.FunctionDef)
    module = compile(ast.Module([node], []), text.filename, "exec", dont_inherit=True)
    # A lambda among the decorators or the defaults has code too.
    return next(code for code in nested_code(module) if code.co_name == node.name)


def kept_text(function: FunctionType) -> Text | None:
    """The text that `Text.to_function` kept, since the file may be absent here, or differ."""
    code, text = vars(function).get("_vecir_text", (None, None))
    return text if code is function.__code__ else None


def split_lines(text: str) -> list[str]:
    """As Python's parser does; `str.splitlines` would also split at a form feed."""
    return io.StringIO(text, newline=None).readlines()


def _command() -> str:
    """The argument of `python -c`, which may be joined to the option."""
    arguments = iter(sys.orig_argv[1:])
    for argument in arguments:
        if option := re.fullmatch(r"-[bBdEiIOPqRsSuvx]*c(.*)", argument, re.DOTALL):
            return option[1] or next(arguments, "")
    return ""


def lines_of_file(function: FunctionType) -> list[str]:
    """Those of the file, cell or command that a function claims to be from, or none."""
    try:
        return inspect.findsource(function)[0]
    except (OSError, SyntaxError):
        return split_lines(_command()) if function.__code__.co_filename == "<string>" else []


def lines_on_disk(code: CodeType) -> list[str]:
    """`linecache` overlooks an edit that keeps a file's size and time."""
    entry: Any = linecache.cache.get(code.co_filename, ())
    is_file = len(entry) == 4 and entry[1] is not None
    return linecache.updatecache(code.co_filename) if is_file else []


def _block_at(lines: list[str], start: int) -> str:
    try:
        return "".join(inspect.getblock(lines[start:]))
    except (SyntaxError, TokenError, IndexError):
        return ""


def text_at_its_line(code: CodeType, lines: list[str]) -> Text:
    first_line = code.co_firstlineno
    return Text(readable_name(code.co_filename), first_line, _block_at(lines, first_line - 1))


def texts_by_name(code: CodeType, lines: list[str]) -> list[Text]:
    """Each def of that name, since it may have moved, or be only a part of what `exec` ran."""
    heading = re.compile(rf"\s*def\s+{re.escape(code.co_name)}\b")
    return [
        Text(readable_name(code.co_filename), start + 1, _block_at(lines, start))
        for start, line in enumerate(lines)
        if heading.match(line)
    ]
