"""A kernel's function, its syntax tree, and the names that it takes from outside."""

from __future__ import annotations

import ast
import builtins
import inspect
import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import CellType, FunctionType, ModuleType
from typing import Any

from .._errors import CompileError
from .._inspection import SourceLine, numbered
from .liveness import Liveness
from .text import is_outdated, kept_text, text_in_file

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
        kept = kept_text(function)
        self.text = kept or text_in_file(self.code)
        self.filename = self.text.filename
        self._is_outdated = not kept and is_outdated(self.code)

    @cached_property
    def signature(self) -> inspect.Signature:
        """Without the annotations, which Python 3.14 would evaluate."""
        function = self.function
        bare = FunctionType(self.code, {}, None, function.__defaults__, function.__closure__)
        bare.__kwdefaults__ = function.__kwdefaults__
        return inspect.signature(bare)

    def source_lines(self) -> list[SourceLine]:
        return numbered(self.filename, self.text.source, "python", self.text.first_line)

    def _refuse(self, message: str) -> CompileError:
        return CompileError(message, self.filename, self.code.co_firstlineno)

    @cached_property
    def tree(self) -> ast.FunctionDef:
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
                "exec; define it in a file, in IPython or in Jupyter"
            )
        # Threads may get here together, and liveness knows the nodes of one tree only.
        first: ast.FunctionDef = vars(self).setdefault("tree", node)
        return first

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.tree.body)


def is_fixed(owner: object) -> bool:
    """Whether an attribute of `owner` belongs to a library, and is not worth a check per call."""
    module = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
    return owner is math or module.partition(".")[0] in ("numpy", "vecir")


def _cells(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def outer_variables(function: FunctionType) -> dict[str, Any]:
    """Its globals, and over them its closure."""
    variables = dict(function.__globals__)
    for name, cell in _cells(function).items():
        variables.pop(name, None)
        with suppress(ValueError):
            variables[name] = cell.cell_contents
    return variables


class Resolver:
    """Looks up globals, closure variables and their attributes, and remembers what it saw."""

    def __init__(self) -> None:
        self.guards: dict[tuple[int, str], Guard] = {}

    def _seen(self, owner: object, name: str, value: Any) -> Any:
        self.guards[id(owner), name] = (owner, name, value)
        return value

    def variable(self, function: FunctionType, name: str) -> Any:
        """Raises LookupError if there is none."""
        cells = _cells(function)
        if name in cells:
            try:
                return self._seen(cells[name], "cell_contents", cells[name].cell_contents)
            except ValueError:
                raise LookupError(name) from None
        value = self._seen(function.__globals__, name, function.__globals__.get(name, ABSENT))
        return vars(builtins)[name] if value is ABSENT else value

    def attribute(self, owner: object, name: str) -> Any:
        value = getattr(owner, name)
        if is_fixed(owner):
            return value
        in_module = isinstance(owner, ModuleType) and name in vars(owner)
        return self._seen(vars(owner) if in_module else owner, name, value)
