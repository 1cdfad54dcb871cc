"""A function's syntax tree, prepared for the walk."""

from __future__ import annotations

import ast
from types import CodeType

from ..definition import Definition
from .liveness import Liveness

# Each `elif` is a region inside the one before, and regions cannot nest without limit.
LONGEST_CHAIN = 48


def _mangle_names(function: ast.FunctionDef, code: CodeType) -> None:
    """Inside a class C, Python reads `__x` as `_C__x`."""
    known = code.co_varnames + code.co_cellvars + code.co_freevars + code.co_names
    for node in ast.walk(function):
        field = {ast.Name: "id", ast.Attribute: "attr"}.get(type(node))
        name = getattr(node, field) if field else ""
        if field and name.startswith("__") and name not in known:
            mangled = (other for other in known if other[0] == "_" and other.endswith(name))
            setattr(node, field, min(mangled, key=len, default=name))


def _next_link(link: ast.If) -> ast.If | None:
    is_elif = len(link.orelse) == 1 and isinstance(link.orelse[0], ast.If)
    return link.orelse[0] if is_elif and isinstance(link.orelse[0], ast.If) else None


def _cut_chains(body: list[ast.stmt], flags: list[str]) -> None:
    """A long chain of `elif` becomes several in a row. The `else` of each enables the next."""
    for position, node in enumerate(body):
        if not isinstance(node, ast.If | ast.For | ast.While):
            continue
        link, length = node, 1
        _cut_chains(link.body, flags)
        while (
            isinstance(link, ast.If) and (following := _next_link(link)) and length < LONGEST_CHAIN
        ):
            link, length = following, length + 1
            _cut_chains(link.body, flags)
        if not isinstance(link, ast.If) or not _next_link(link):
            _cut_chains(link.orelse, flags)
            continue
        rest, flag = link.orelse, f"<no branch {len(flags)}>"
        flags.append(flag)
        clear, enable, guarded = ast.parse("f = False\nf = True\nif f: pass").body
        assert isinstance(guarded, ast.If)
        for part in (*ast.walk(clear), *ast.walk(enable), *ast.walk(guarded)):
            ast.copy_location(part, link)
            if isinstance(part, ast.Name):
                part.id = flag
        link.orelse, guarded.body = [enable], rest
        body[position : position + 1] = [clear, node, guarded]


class Tree:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.root = definition.parse()
        code, flags = definition.code, list[str]()
        _mangle_names(self.root, code)
        _cut_chains(self.root.body, flags)
        self.local_names = frozenset([*code.co_varnames, *code.co_cellvars, *flags])
        self.liveness = Liveness(self.root.body)
        self.size = sum(isinstance(node, ast.stmt | ast.expr) for node in ast.walk(self.root))
