"""A kernel's function, its syntax tree, and the names that it takes from outside."""

from __future__ import annotations

import ast
import builtins
import inspect
import math
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

from .._cells import readable_name
from .._errors import CompileError
from .._inspection import SourceLine, numbered
from .liveness import Liveness

# What the extension checks on each call: a dict or an object, a name, and the value that it had.
Guard = tuple[object, str, object]
ABSENT = ...


@dataclass(frozen=True)
class Options:
    boundscheck: bool
    fastmath: bool


class Definition:
    """The text is taken at once, since its file may be edited before the first call."""

    def __init__(self, function: FunctionType, options: Options) -> None:
        self.function = function
        self.options = options
        self.code = function.__code__
        self.filename = readable_name(self.code.co_filename)
        try:
            self._lines, self._first_line = inspect.getsourcelines(self.code)
        except (OSError, SyntaxError):
            self._lines, self._first_line = ["pass"], 1

    def source_lines(self) -> list[SourceLine]:
        return numbered(self.filename, "".join(self._lines), "python", self._first_line)

    def _refuse(self, message: str) -> CompileError:
        return CompileError(message, self.filename, self.code.co_firstlineno)

    @cached_property
    def tree(self) -> ast.FunctionDef:
        name = self.code.co_name
        if name == "<lambda>":
            raise self._refuse("a lambda cannot be a kernel; write it with def")
        # Dedenting would move the columns, and break lines inside strings and brackets.
        opening = "if True:\n" if self._lines[0][0].isspace() else "\n"
        try:
            node = ast.parse(opening + "".join(self._lines)).body[0]
        except (SyntaxError, IndexError):
            node = ast.Pass()
        node = node.body[0] if isinstance(node, ast.If) else node
        if isinstance(node, ast.AsyncFunctionDef):
            raise self._refuse("a kernel cannot be async; write a plain def")
        if not isinstance(node, ast.FunctionDef) or node.name != name:
            raise self._refuse(
                f"cannot find the source text of {name}, as happens at the plain prompt and with "
                "exec; define it in a file, in IPython or in Jupyter"
            )
        return ast.increment_lineno(node, self._first_line - 2)

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.tree.body)


def _is_fixed(owner: object) -> bool:
    """Whether an attribute of `owner` belongs to a library, and is not worth a check per call."""
    module = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
    return owner is math or module.partition(".")[0] in ("numpy", "vecir")


class Resolver:
    """Looks up globals, closure variables and their attributes, and remembers what it saw."""

    def __init__(self) -> None:
        self.guards: dict[tuple[int, str], Guard] = {}

    def _seen(self, owner: object, name: str, value: Any) -> Any:
        self.guards[id(owner), name] = (owner, name, value)
        return value

    def variable(self, function: FunctionType, name: str) -> Any:
        """Raises LookupError if there is none."""
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if name in cells:
            try:
                return self._seen(cells[name], "cell_contents", cells[name].cell_contents)
            except ValueError:
                raise LookupError(name) from None
        value = self._seen(function.__globals__, name, function.__globals__.get(name, ABSENT))
        return vars(builtins)[name] if value is ABSENT else value

    def attribute(self, owner: object, name: str) -> Any:
        value = getattr(owner, name)
        if _is_fixed(owner):
            return value
        in_module = isinstance(owner, ModuleType) and name in vars(owner)
        return self._seen(vars(owner) if in_module else owner, name, value)
