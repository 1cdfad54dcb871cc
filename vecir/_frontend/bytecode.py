"""Whether a text is the one that a function's code was compiled from.

Nothing else tells: a file may be edited without a newer time, and `exec` may name any file.
"""

from __future__ import annotations
import __future__

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from itertools import combinations, islice
from types import CodeType, ModuleType
from typing import Any

from .._cells import cell_statements

MOST_GUESSES = 16

# The other flags depend on where a function stands.
OWN_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR

# The global under which pytest gives a module the rewriter of its asserts.
PYTEST = "@pytest_ar"


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def _essence(value: object) -> object:
    """Without positions and enclosing names. Unlike `==`, it tells 1 from 1.0, and matches NaN."""
    if isinstance(value, CodeType):
        return (
            (value.co_name, value.co_code, value.co_flags & OWN_FLAGS),
            (value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount),
            (value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars),
            getattr(value, "co_exceptiontable", None),
            _essence(value.co_consts),
        )
    if isinstance(value, tuple | frozenset):
        return type(value)(map(_essence, value))
    if isinstance(value, str):
        return str, value.rpartition(".<locals>.")[2]
    return (type(value), value) if isinstance(value, int) else repr(value)


def _is_among(code: CodeType, others: Iterable[CodeType]) -> bool:
    wanted = _essence(code)
    return any(other.co_name == code.co_name and _essence(other) == wanted for other in others)


def _future_flags(code: CodeType) -> int:
    return code.co_flags & __future__.annotations.compiler_flag


def _possible_imports(node: ast.stmt, variables: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """Python compiles `np.sqrt(x)` differently if the same text imports `np`."""
    called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    owners = (function.value for function in called if isinstance(function, ast.Attribute))
    names = {owner.id for owner in owners if isinstance(owner, ast.Name)}
    modules = sorted(name for name in names if isinstance(variables.get(name), ModuleType))
    for count in reversed(range(len(modules) + 1)):
        yield from combinations(modules, count)


def _compile_alone(node: ast.stmt, code: CodeType, imports: tuple[str, ...]) -> CodeType:
    """Inside a function that has the variables which `code` closes over, and no others."""
    lines = [f"import {name}" for name in imports] + ["def enclosing():"]
    lines += [f" {name} = None" for name in code.co_freevars]
    if code.co_name not in code.co_freevars:
        lines.append(f" global {code.co_name}")
    module = ast.parse("\n".join(lines))
    enclosing = module.body[-1]
    assert isinstance(enclosing, ast.FunctionDef)
    enclosing.body.append(node)
    compiled: CodeType = compile(module, code.co_filename, "exec", _future_flags(code), True)
    return compiled


def is_from_def(code: CodeType, node: ast.stmt, variables: dict[str, Any]) -> bool:
    """Takes no longer in a large file, but may be false where the def's surroundings matter."""
    try:
        guesses = islice(_possible_imports(node, variables), MOST_GUESSES)
        modules = (_compile_alone(node, code, imports) for imports in guesses)
        return any(_is_among(code, nested_code(module)) for module in modules)
    except (SyntaxError, RecursionError):
        return False


@lru_cache(4)
def _code_in_file(text: str, filename: str, flags: int, loader: Any, pytest: Any) -> list[CodeType]:
    """As it was compiled before: pytest, IPython and import hooks may each rewrite the tree."""
    parts: list[Any] = cell_statements(filename, text) or [text]
    if pytest:
        parts = [ast.parse(text, filename)]
        pytest.rewrite_asserts(parts[0], text.encode(), filename, getattr(loader, "config", None))
    elif isinstance(loader, SourceFileLoader) and type(loader) is not SourceFileLoader:
        return list(nested_code(loader.source_to_code(text.encode(), filename)))
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    modules = (compile(part, filename, "exec", flags, True) for part in parts)
    return [code for module in modules for code in nested_code(module)]


def is_from_file(
    code: CodeType, node: ast.FunctionDef, text: str, variables: dict[str, Any]
) -> bool:
    """Whether the def `node` becomes this code when all of its file, `text`, is compiled."""
    spec = variables.get("__spec__")
    loader = spec.loader if spec and spec.origin == code.co_filename else None
    is_rewritten = any(PYTEST in part.co_names for part in (code, *nested_code(code)))
    pytest = variables.get(PYTEST) if is_rewritten else None
    try:
        found = _code_in_file(text, code.co_filename, _future_flags(code), loader, pytest)
    except (SyntaxError, ValueError):
        return False
    lines = [node.lineno, *(decorator.lineno for decorator in node.decorator_list)]
    return _is_among(code, (part for part in found if part.co_firstlineno in lines))
