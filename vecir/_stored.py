"""The stored format, which docs/pickling.md describes. Users keep it, so it only ever grows.

A pickle names one function of vecir's, `vecir._stored.load`, whose name is therefore fixed. Its
arguments are a version, a kind of record, and that record's fields: text, never bytecode.
"""

from __future__ import annotations

import ast
import importlib
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from . import __version__, _options
from ._core import Function, parse
from ._errors import CompileError
from ._frontend.bytecode import nested_code
from ._frontend.definition import Definition, Options
from ._frontend.outer import is_fixed, outer_variables
from ._frontend.text import Text
from ._kernels.kernel import Kernel, decorator
from ._kernels.numba import without_numba
from ._modules.module import Compilation, Executable, Module, Source
from ._modules.passes import Pass, Pattern
from ._tuples import tuple_like
from ._ufuncs.decorators import fields_of, from_fields

VERSION = 2
NEW_IN_2 = {  # kinds and fields
    *("group", "member", "pattern", "ufunc"),
    *("passes", "width", "signatures", "locals", "warns_of_wrapping", "forceobj"),
}


@dataclass(frozen=True)
class Record:
    kind: str
    fields: dict[str, Any]

    @property
    def version(self) -> int:
        """The oldest that has all of it, so that older releases read what they can."""
        return 2 if self.kind in NEW_IN_2 or self.fields.keys() & NEW_IN_2 else 1

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.version, self.kind, self.fields)

    def __dask_tokenize__(self) -> object:
        from dask.base import normalize_token

        return "vecir", self.kind, normalize_token(self.fields)


# Writing.

# A name and the attributes that are then read, as in ("settings", "grid", "step").
Chain = tuple[str, ...]
USED_WHOLE = (np.ndarray, int, float, str, Kernel)


def _chains(node: ast.AST, attributes: Chain = ()) -> Iterator[Chain]:
    if isinstance(node, ast.Nonlocal):
        raise CompileError("a kernel cannot rebind outer variables")
    if isinstance(node, ast.Name):
        yield node.id, *attributes
    elif isinstance(node, ast.Attribute):
        yield from _chains(node.value, (node.attr, *attributes))
    else:
        for child in ast.iter_child_nodes(node):
            yield from _chains(child)


def _outer_chains(definition: Definition) -> list[Chain]:
    """Raises CompileError for a function that cannot go as text."""
    code = definition.code
    named = {name for each in (code, *nested_code(code)) for name in each.co_names}
    outer = (named - {*code.co_varnames, *code.co_cellvars}) | {*code.co_freevars}
    return [
        chain for node in definition.parse().body for chain in _chains(node) if chain[0] in outer
    ]


class _Writer:
    """Describes a value with the kernels and passes that it leads to, which are its members.

    Each member is described once, and is referred to by its number, so they may form cycles.
    """

    def __init__(self) -> None:
        self.members: list[dict[str, Any]] = []
        self.needs_group = False
        self._numbers: dict[object, int] = {}

    def _reference(self, member: Any, describe: Callable[[], dict[str, Any]]) -> Any:
        if member not in self._numbers:
            number = self._numbers[member] = len(self.members)
            self.members.append({})
            self.members[number] = describe()
        self.needs_group |= not self.members[self._numbers[member]]
        return Record("member", {"number": self._numbers[member]})

    def _named(
        self, lookup: Callable[[str, Any], Any], chains: list[Chain], home: object
    ) -> dict[str, Any]:
        """The values of the names that the chains start with. Undefined names are left out."""
        found, absent = {}, object()
        for name in sorted({chain[0] for chain in chains}):
            if (value := lookup(name, absent)) is not absent:
                uses = [chain[1:] for chain in chains if chain[0] == name]
                found[name] = self.portable(value, uses, home)
        return found

    def portable(self, value: Any, uses: list[Chain], home: object = None) -> Any:
        """An object that is only read for attributes is stored as those, without its class.

        Functions whose globals are `home` help a pass, and go as text with it.
        """
        value = without_numba(value)
        if isinstance(value, tuple) and not (hasattr(value, "_fields") and all(uses)):
            return tuple_like(value, (self.portable(item, [()], home) for item in value))
        if isinstance(value, Kernel):
            return self.callee(value)
        if fields := fields_of(value):
            return Record("ufunc", fields | {"kernel": self.callee(fields["kernel"])})
        if isinstance(value, Pattern) or getattr(value, "__globals__", self) is home:
            return self.portable_pass(value)
        if all(uses) and not isinstance(value, USED_WHOLE) and not is_fixed(value):
            read = self._named(lambda name, absent: getattr(value, name, absent), uses, home)
            return Record("attributes", {"values": read})
        return (
            Record("import", {"name": value.__name__}) if isinstance(value, ModuleType) else value
        )

    def portable_pass(self, value: Pass) -> Any:
        """What has no text of its own, such as a lambda, is left to the pickler."""
        if isinstance(value, Pattern):
            function = self.portable_pass(value._function)
            return Record("pattern", {"function": function, "names": value._names})
        if not isinstance(value, FunctionType):
            return value
        definition = Definition(value, Options(True, False))
        try:
            chains = _outer_chains(definition)
        except CompileError:
            return value
        self.needs_group = True
        return self._reference(value, lambda: self._function(definition, chains, value.__globals__))

    def callee(self, kernel: Kernel) -> Any:
        return self._reference(kernel, lambda: self.kernel(kernel))

    def kernel(self, kernel: Kernel) -> dict[str, Any]:
        try:
            chains = _outer_chains(kernel._definition)
        except CompileError as error:
            raise pickle.PicklingError(f"cannot pickle {kernel!r}: {error.message}") from None
        fields = self._function(kernel._definition, chains, None) | kernel._options
        if passes := fields.pop("passes"):
            fields["passes"] = tuple(map(self.portable_pass, passes))
        return fields | ({"width": kernel._width} if kernel._width else {})

    def _function(
        self, definition: Definition, chains: list[Chain], home: object
    ) -> dict[str, Any]:
        function = definition.function
        keywords = function.__kwdefaults__ or {}
        return {
            "source": definition.text.source,
            "filename": definition.text.filename,
            "line": definition.text.first_line,
            "name": function.__name__,
            "qualname": function.__qualname__,
            "module": function.__module__,
            "variables": self._named(outer_variables(function).get, chains, home),
            "defaults": self.portable(function.__defaults__ or (), [()], home),
            "keyword_defaults": self._named(keywords.get, [(name,) for name in keywords], home),
        }


class _LoneWriter(_Writer):
    """For a kernel that needs no group. The pickler comes to its callees by itself."""

    def callee(self, kernel: Kernel) -> Any:
        return kernel


def _group_record(value: Any) -> Record:
    writer = _Writer()
    described = (
        tuple(map(writer.portable_pass, value))
        if isinstance(value, tuple)
        else writer.portable(value, [()])
    )
    if isinstance(value, Kernel) and not writer.needs_group:
        return Record("kernel", _LoneWriter().kernel(value))
    return Record("group", {"members": writer.members, "value": described})


def record_of(value: object) -> Record:
    if isinstance(value, Kernel | Pattern):
        return _group_record(value)
    if fields := fields_of(value):
        return Record("ufunc", fields)
    if isinstance(value, Module):
        return Record(
            "module",
            {
                "ir": value._handle.to_located_text(),
                "filename": value._source.filename,
                "source": value._source.text,
                "main": getattr(value, "_name", None),
            },
        )
    if isinstance(value, Compilation):
        options = {"boundscheck": value.boundscheck, "gather": value.gather}
        options |= {"passes": _group_record(value.passes)} if value.passes else {}
        return Record("executable", {"module": value.module, **options})
    if isinstance(value, Executable):
        return Record("part", {"executable": vars(value)["_Executable__origin"], "name": None})
    assert isinstance(value, Function)
    return Record("part", {"executable": value._origin, "name": value.__name__})


def reduce(value: object) -> tuple[Any, ...]:
    return record_of(value).__reduce__()


# Reading.


@dataclass(frozen=True)
class _Member:
    """Stands for a kernel or a function until its group is loaded."""

    number: int


@dataclass(frozen=True)
class _UfuncOfMember:
    fields: dict[str, Any]


def _load_ufunc(**fields: Any) -> Any:
    return (
        _UfuncOfMember(fields) if isinstance(fields["kernel"], _Member) else from_fields(**fields)
    )


def _resolved(value: Any, member: Callable[[int], Any]) -> Any:
    if isinstance(value, _Member):
        return member(value.number)
    if isinstance(value, _UfuncOfMember):
        return from_fields(**_all_resolved(value.fields, member))
    if isinstance(value, tuple):
        return tuple_like(value, (_resolved(item, member) for item in value))
    if type(value) is SimpleNamespace:
        return SimpleNamespace(**_all_resolved(vars(value), member))
    if isinstance(value, Pattern):
        return Pattern(_resolved(value._function, member), value._names)
    return value


def _all_resolved(values: dict[str, Any], member: Callable[[int], Any]) -> dict[str, Any]:
    return {name: _resolved(value, member) for name, value in values.items()}


def _load_function(
    source: str,
    filename: str,
    line: int,
    name: str,
    qualname: str,
    module: str,
    variables: dict[str, Any],
    defaults: tuple[Any, ...],
    keyword_defaults: dict[str, Any],
    width: int | None = None,
    **options: Any,
) -> Any:
    """A kernel, if it has options."""
    function = Text(filename, line, source).to_function(dict(variables))
    function.__name__, function.__qualname__, function.__module__ = name, qualname, module
    function.__defaults__, function.__kwdefaults__ = defaults or None, keyword_defaults or None
    if not options:
        return function
    kernel = decorator(**options)(function)
    kernel._shares_code, kernel._width = True, width
    return kernel


def _load_group(members: list[dict[str, Any]], value: Any) -> Any:
    """Only variables can close a cycle, so they are filled in once all members exist."""

    @cache
    def member(number: int) -> Any:
        fields: dict[str, Any] = _all_resolved(members[number], member) | {"variables": {}}
        fields["keyword_defaults"] = _all_resolved(fields["keyword_defaults"], member)
        return _load_function(**fields)

    for number, fields in enumerate(members):
        function = getattr(member(number), "py_func", member(number))
        function.__globals__.update(_all_resolved(fields["variables"], member))
    return _resolved(value, member)


@lru_cache(_options.MOST_SHARED)
def _load_module(ir: str, filename: str, source: str, main: str | None) -> Module:
    parts = parse(ir.encode(), "<pickle>"), Source(filename, source)
    if main is None:
        return Module(*parts)
    from ._builder.functions import _Built

    built = _Built(*parts)
    built._name = main
    return built


@lru_cache(_options.MOST_SHARED)
def _shared_executable(
    module: Module, boundscheck: bool, gather: str, cpu: str | None
) -> Executable | None:
    """None if the module has variables, of which each copy needs its own."""
    ops = module.walk()
    has_state = any(op.name.endswith(".global") and "constant" not in op.attributes for op in ops)
    return None if has_state else Compilation(module, boundscheck, gather).run()


def _load_executable(
    module: Module, boundscheck: bool, gather: str, passes: tuple[Pass, ...] = ()
) -> Executable:
    shared = not passes and _shared_executable(module, boundscheck, gather, _options.running_cpu)
    return shared or Compilation(module, boundscheck, gather, passes).run()


LOADERS: dict[str, Callable[..., Any]] = {
    "kernel": _load_function,
    "group": _load_group,
    "member": _Member,
    "pattern": Pattern,
    "ufunc": _load_ufunc,
    "module": _load_module,
    "executable": _load_executable,
    "part": lambda executable, name: executable if name is None else executable[name],
    "attributes": lambda values: SimpleNamespace(**values),
    "import": importlib.import_module,
}


def load(version: int, *record: Any) -> Any:
    if version > VERSION:
        raise pickle.UnpicklingError(
            f"this pickle has version {version} of vecir's format, and vecir {__version__} reads "
            f"versions up to {VERSION}; upgrade vecir"
        )
    kind, fields = record
    return LOADERS[kind](**fields)
