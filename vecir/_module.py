"""Modules of IR: parsing, passes, and compiling to functions that take NumPy arrays."""

from __future__ import annotations

import io
import linecache
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

from . import _core, _options
from ._errors import Error, ParseError
from ._inspection import Inspection, Listing, inspect_module, numbered
from ._portable import Portable


@dataclass(frozen=True)
class Op:
    """One op of a module, to read. Types and attributes are given as MLIR spells them."""

    __module__ = "vecir"

    name: str
    operand_types: tuple[str, ...]
    result_types: tuple[str, ...]
    attributes: dict[str, str]
    filename: str
    line: int


@dataclass(frozen=True)
class Source:
    """The text that a module was parsed from, kept to show the line of a fault."""

    filename: str = ""
    text: str = ""

    def line(self, filename: str, number: int) -> str:
        if filename != self.filename:
            return linecache.getline(filename, number)
        return "".join(self.text.split("\n")[number - 1 : number])

    @contextmanager
    def shown_in_errors(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            error._show(self.line(error.filename, error.line))
            raise error.with_traceback(None) from None


class Module(Portable):
    """Verified IR that never changes. Get one from `vecir.parse`."""

    __module__ = "vecir"

    def __init__(self, handle: _core.Module, source: Source) -> None:
        self._handle = handle
        self._source = source

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        Listing(self.to_text())._repr_pretty_(printer, cycle)

    def _repr_html_(self) -> str | None:
        return Listing(self.to_text())._repr_html_()

    def to_text(self, *, generic: bool = False) -> str:
        """The module in MLIR's custom syntax, or in its generic one."""
        return self._handle.to_text(bool(generic))

    def run_passes(self, pipeline: str) -> Module:
        """A new module, after passes such as "canonicalize,cse"."""
        return self._run_passes(pipeline, None)

    def _run_passes(self, pipeline: str, stages: list[tuple[str, str]] | None) -> Module:
        with self._source.shown_in_errors():
            return Module(self._handle.run_passes(pipeline, stages), self._source)

    def walk(self) -> Iterator[Op]:
        """Every op inside the module, in the order of its text."""
        for name, operands, results, attributes, filename, line in self._handle.walk():
            yield Op(name, tuple(operands), tuple(results), dict(attributes), filename, line)

    def inspect(self, cpu: str | None = None) -> Inspection:
        """Every stage of compiling the module, with checks, for this CPU or a named one."""
        source = numbered(self._source.filename, self._source.text, "mlir")
        with self._source.shown_in_errors():
            return inspect_module(self._handle, True, _options.gather_choice("auto"), cpu, source)


class Compilation(Portable):
    """What an executable is made from, and can be made from again on another machine."""

    def __init__(self, module: Module, boundscheck: bool, gather: str) -> None:
        self.module, self.boundscheck, self.gather = module, boundscheck, gather

    def run(self) -> Executable:
        choice, cpu = _options.gather_choice(self.gather), _options.running_cpu
        with self.module._source.shown_in_errors():
            functions, _ = _core.compile(self.module._handle, self.boundscheck, choice, cpu)
        for function in functions:
            function._origin = self
        return Executable(functions, self)


class Executable(Portable):
    """The public functions of a compiled module, as `exe.name` and as `exe["name"]`."""

    __module__ = "vecir"

    def __init__(self, functions: list[_core.Function], origin: Compilation) -> None:
        self.__origin = origin
        self.__functions = {function.__name__: function for function in functions}
        vars(self).update(item for item in self.__functions.items() if not item[0].startswith("_"))

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in self.__functions:
            raise KeyError(self.__lacks(name))
        return self.__functions[name]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith(("__", "_Executable")):
            raise AttributeError(name)
        if name not in self.__functions:
            raise AttributeError(self.__lacks(name))
        return self.__functions[name]

    def __repr__(self) -> str:
        return f"<vecir.Executable with {self.__listing('no public function')}>"

    def _repr_html_(self) -> str | None:
        from ._notebook import views

        return views.executable(self.__listing("no public function"), self.__origin.module)

    def __listing(self, if_empty: str) -> str:
        return ", ".join(self.__functions) or if_empty

    def __lacks(self, name: str) -> str:
        return f"the module has no public function {name!r}; it has {self.__listing('none')}"


def read_source(filename: str, file: BinaryIO) -> Source:
    """Closes the file. As in MLIR, comments and strings may hold bytes that are not UTF-8."""
    with io.TextIOWrapper(file, "utf-8-sig", "surrogateescape") as decoded:
        return Source(filename.encode(errors="backslashreplace").decode(), decoded.read())


def parse_source(source: Source) -> Module:
    with source.shown_in_errors():
        text = source.text.encode(errors="surrogateescape")
        return Module(_core.parse(text, source.filename), source)


def parse(text: str | os.PathLike[str]) -> Module:
    """Read and verify MLIR text, or the file at a path."""
    if isinstance(text, os.PathLike):
        return parse_source(read_source(os.fspath(text), open(text, "rb")))
    if not isinstance(text, str):
        raise TypeError(f"expected MLIR text or a pathlib.Path, not {type(text).__name__}")
    try:
        return parse_source(Source("<string>", text.removeprefix("\ufeff")))
    except ParseError:
        if "\n" in text or not (text.endswith(".mlir") or os.path.isfile(text)):
            raise
    raise ParseError(f"a string is MLIR text; to read a file, pass pathlib.Path({text!r})")


def compile(
    module: Module | str | os.PathLike[str], *, boundscheck: bool = True, gather: str = "auto"
) -> Executable:
    """Compile a module, MLIR text, or the file at a path, for this CPU."""
    if not isinstance(module, Module):
        module = parse(module)
    return Compilation(module, bool(boundscheck), gather).run()


def passes() -> dict[str, str]:
    """The names that `Module.run_passes` takes, each with what its pass does."""
    return {name: summary for name, summary, _ in _core.passes()}
