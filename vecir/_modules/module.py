"""Modules of IR: parsing, passes, and compiling to functions that take NumPy arrays."""

from __future__ import annotations

import io
import linecache
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

import vecir._core as _core

from .. import _options
from .._errors import Error, ParseError
from .._inspection.stages import Inspection, Listing, inspect_job, numbered
from .._portable import Portable
from .passes import Pass, Passes, as_passes, steps_of

if TYPE_CHECKING:
    from .._builder.graph import Op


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
            raise error._without_own_frames() from error.__cause__


class Module(Portable):
    """Verified IR that never changes. Get one from `vecir.parse`."""

    __module__ = "vecir"

    def __init__(self, handle: _core.Module, source: Source) -> None:
        self._handle = handle
        self._source = source
        self._graph: Callable[[], Any] = lambda: None  # a weak reference, once it is walked

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        Listing(self.to_text())._repr_pretty_(printer, cycle)

    def _repr_html_(self) -> str | None:
        return Listing(self.to_text())._repr_html_()

    def to_text(self, *, generic: bool = False) -> str:
        """The module in MLIR's custom syntax, or in its generic one."""
        return self._handle.to_text(bool(generic))

    def run_passes(self, pipeline: Passes) -> Module:
        """A new module, after passes such as "canonicalize,cse".

        A list may mix such text, patterns, and functions that change the root op of a private copy.
        """
        return self._run_passes(pipeline, None)

    def _run_passes(self, pipeline: Passes, stages: list[tuple[str, str]] | None) -> Module:
        steps = steps_of(as_passes(pipeline))
        with self._source.shown_in_errors():
            return Module(self._handle.run_passes(steps, stages), self._source)

    def link(self, /, **functions: Callable[..., Any]) -> Module:
        """A new module, in which these functions, which it only declares, have bodies.

        Each is given as a kernel, a function of an executable, or one with `@vecir.build`.
        """
        from .._builder.linking import linker

        return self.run_passes(linker(functions))

    def walk(self) -> Iterator[Op]:
        """Every op inside the module, in the order of its text."""
        from .._builder.graph import Op, root_of

        draft = self._graph() or root_of(self._handle)._draft
        self._graph = weakref.ref(draft)
        return Op._of(draft, draft.builder.root()).walk()

    def inspect(self, cpu: str | None = None) -> Inspection:
        """Every stage of compiling the module, with checks, for this CPU or a named one."""
        return Compilation(self, True, "auto").inspect(cpu)


class Compilation(Portable):
    """What an executable is made from, and can be made from again on another machine."""

    def __init__(
        self, module: Module, boundscheck: bool, gather: str, passes: tuple[Pass, ...] = ()
    ) -> None:
        self.module = module
        self.boundscheck = boundscheck
        self.gather = gather
        self.passes = passes

    def job(self, cpu: str | None) -> _options.Job:
        return _options.Job(
            self.module._handle,
            self.boundscheck,
            _options.gather_choice(self.gather),
            cpu,
            steps=steps_of(self.passes),
            checks_edits=self.boundscheck,
        )

    def run(self) -> Executable:
        with self.module._source.shown_in_errors():
            functions, _ = _core.compile(*self.job(_options.running_cpu))
        for function in functions:
            function._origin = self
        return Executable(functions, self)

    def inspect(self, cpu: str | None) -> Inspection:
        source = self.module._source
        with source.shown_in_errors():
            lines = numbered(source.filename, source.text, "mlir")
            return inspect_job(self.job(cpu), lines, is_kernel=False)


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

    def inspect(self, cpu: str | None = None) -> Inspection:
        """Every stage of the code that runs, with the options that `vecir.compile` was given."""
        return self.__origin.inspect(cpu or _options.running_cpu)

    def __repr__(self) -> str:
        return f"<vecir.Executable with {self.__listing('no public function')}>"

    def _repr_html_(self) -> str | None:
        from .._notebook import views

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
    module: Module | str | os.PathLike[str],
    *,
    boundscheck: bool = True,
    gather: str = "auto",
    passes: Passes = (),
    cross_rows: bool = False,
) -> Executable:
    """Compile a module, MLIR text, or the file at a path, for this CPU.

    `boundscheck=False` leaves out the checks. `gather` may force the "hardware" or the "scalar"
    lowering. `passes` run on the vector IR, before it is lowered. With `cross_rows`, a vector load
    or store may run on into the next row of a contiguous memref.
    """
    if not isinstance(module, Module):
        module = parse(module)
    if cross_rows:
        module = module.run_passes("merge-rows")
    return Compilation(module, bool(boundscheck), gather, as_passes(passes)).run()


def passes() -> dict[str, str]:
    """The names that `Module.run_passes` takes, each with what its pass does."""
    return {name: summary for name, summary, _ in _core.passes()}
