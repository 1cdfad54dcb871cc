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
from functools import lru_cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from . import __version__, _options
from ._core import Function, parse
from ._errors import CompileError
from ._frontend.outer import is_fixed, outer_variables
from ._frontend.text import Text
from ._kernel import Kernel, jit
from ._module import Compilation, Executable, Module, Source

VERSION = 1


@dataclass(frozen=True)
class Record:
    kind: str
    fields: dict[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (VERSION, self.kind, self.fields)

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


def _members(
    lookup: Callable[[str, Any], Any], chains: list[Chain], callers: list[Kernel]
) -> dict[str, Any]:
    """What the chains start with. A name that is not defined stays so."""
    found, absent = {}, object()
    for name in sorted({chain[0] for chain in chains}):
        if (value := lookup(name, absent)) is not absent:
            uses = [chain[1:] for chain in chains if chain[0] == name]
            found[name] = _portable(value, uses, callers)
    return found


def _portable(value: Any, uses: list[Chain], callers: list[Kernel]) -> Any:
    """Of an object that is only asked for attributes, just those go, so its class need not."""
    if isinstance(value, tuple):
        return tuple(_portable(item, [()], callers) for item in value)
    if isinstance(value, Kernel):
        _kernel_record(value, callers)  # pickle would follow a cycle until its stack ran out
    if all(uses) and not isinstance(value, USED_WHOLE) and not is_fixed(value):
        read = _members(lambda name, absent: getattr(value, name, absent), uses, callers)
        return Record("attributes", {"values": read})
    return Record("import", {"name": value.__name__}) if isinstance(value, ModuleType) else value


def _kernel_record(kernel: Kernel, callers: list[Kernel]) -> Record:
    definition, function = kernel._definition, kernel._definition.function
    try:
        if kernel in callers:
            raise CompileError("a kernel cannot call itself")
        chains = [chain for node in definition.parse().body for chain in _chains(node)]
    except CompileError as error:
        raise pickle.PicklingError(f"cannot pickle {kernel!r}: {error.message}") from None
    outer = [chain for chain in chains if chain[0] not in definition.code.co_varnames]
    callers = [*callers, kernel]
    keywords = function.__kwdefaults__ or {}
    return Record(
        "kernel",
        {
            "source": definition.text.source,
            "filename": definition.text.filename,
            "line": definition.text.first_line,
            "name": function.__name__,
            "qualname": function.__qualname__,
            "module": function.__module__,
            "variables": _members(outer_variables(function).get, outer, callers),
            "defaults": _portable(function.__defaults__ or (), [()], callers),
            "keyword_defaults": _members(keywords.get, [(name,) for name in keywords], callers),
            "boundscheck": definition.options.boundscheck,
            "fastmath": definition.options.fastmath,
            "cache": kernel._cache,
            "gather": _options.GATHER_CHOICES[kernel._gather],
        },
    )


def record_of(value: object) -> Record:
    if isinstance(value, Kernel):
        return _kernel_record(value, [])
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
        return Record("executable", {"module": value.module, **options})
    if isinstance(value, Executable):
        return Record("part", {"executable": vars(value)["_Executable__origin"], "name": None})
    assert isinstance(value, Function)
    return Record("part", {"executable": value._origin, "name": value.__name__})


def reduce(value: object) -> tuple[Any, ...]:
    return record_of(value).__reduce__()


# Reading.


def _load_kernel(
    source: str,
    filename: str,
    line: int,
    name: str,
    qualname: str,
    module: str,
    variables: dict[str, Any],
    defaults: tuple[Any, ...],
    keyword_defaults: dict[str, Any],
    **options: Any,
) -> Kernel:
    function = Text(filename, line, source).to_function(dict(variables))
    function.__name__, function.__qualname__, function.__module__ = name, qualname, module
    function.__defaults__, function.__kwdefaults__ = defaults or None, keyword_defaults or None
    kernel: Kernel = jit(function, **options)
    kernel._shares_code = True
    return kernel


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


def _load_executable(module: Module, boundscheck: bool, gather: str) -> Executable:
    shared = _shared_executable(module, boundscheck, gather, _options.running_cpu)
    return shared or Compilation(module, boundscheck, gather).run()


LOADERS: dict[str, Callable[..., Any]] = {
    "kernel": _load_kernel,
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
