"""A function's syntax tree, prepared for the walk."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from inspect import Parameter, Signature
from types import CodeType
from typing import Any, TypeVar

from ..definition import Definition
from .liveness import Liveness, names_in

Node = TypeVar("Node", bound=ast.AST)

# Each `elif` is a region inside the one before, and regions cannot nest without limit.
LONGEST_CHAIN = 48


def _mangle_names(nodes: list[ast.AST], code: CodeType) -> None:
    """Inside a class C, Python reads `__x` as `_C__x`."""
    known = code.co_varnames + code.co_cellvars + code.co_freevars + code.co_names
    for node in nodes:
        field = {ast.Name: "id", ast.Attribute: "attr"}.get(type(node))
        name = getattr(node, field) if field else ""
        if field and name.startswith("__") and name not in known:
            mangled = (other for other in known if other[0] == "_" and other.endswith(name))
            setattr(node, field, min(mangled, key=len, default=name))


def _next_link(link: ast.If) -> ast.If | None:
    """The `elif` that follows, if there is one."""
    return link.orelse[0] if len(link.orelse) == 1 and isinstance(link.orelse[0], ast.If) else None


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


class Inner(ast.expr):
    """Stands for an inner function, whose body has a tree of its own."""

    _fields = ("defaults", "uses")
    defaults: list[ast.expr]
    uses: list[ast.Name]
    """What it may read of the functions around it."""
    tree: Tree


class Comprehension(ast.expr):
    """`function` takes the first iterable, and then what to call with each item of the result."""

    _fields = ("iterable", "function")
    iterable: ast.expr
    function: Inner


def _at(place: ast.AST, node: Node, **fields: Any) -> Node:
    vars(node).update(fields)
    return ast.fix_missing_locations(ast.copy_location(node, place))


class _Scoping(ast.NodeTransformer):
    """Takes the inner scopes out of a function's body."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.captured: set[str] = set()
        """What they may read later than where they stand."""

    def _inner(self, place: ast.AST, name: str, args: ast.arguments, body: list[ast.stmt]) -> Inner:
        blank = ast.parse("def f(): pass").body[0]
        assert isinstance(blank, ast.FunctionDef)
        tree = Tree(self._definition, _at(place, blank, name=name, args=args, body=body), True)
        defaults = [self.visit(node) for node in (*args.defaults, *args.kw_defaults) if node]
        uses = [ast.Name(name, ast.Load()) for name in sorted(tree.free_names)]
        return _at(place, Inner(), defaults=defaults, uses=uses, tree=tree)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        inner = self._inner(node, "<lambda>", node.args, [_at(node.body, ast.Return(node.body))])
        self.captured |= inner.tree.free_names
        return inner

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        value: ast.expr = self._inner(node, node.name, node.args, node.body)
        self.captured |= names_in([value], ast.Load)
        for decorator in reversed(node.decorator_list):
            value = _at(decorator, ast.Call(self.visit(decorator), [value], []))
        return _at(node, ast.Assign([ast.Name(node.name, ast.Store())], value))

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        first, add = (ast.Name(name, ast.Load()) for name in ("_iterable_", "_add_"))
        step: ast.stmt = _at(node.elt, ast.Expr(ast.Call(add, [node.elt], [])))
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                step = _at(condition, ast.If(condition, [step], []))
            source = first if clause is node.generators[0] else clause.iter
            step = _at(clause.iter, ast.For(clause.target, source, [step], []))
        args = ast.arguments([], [ast.arg(first.id), ast.arg(add.id)], None, [], [], None, [])
        function = self._inner(node, "<listcomp>", args, [step])
        iterable = self.visit(node.generators[0].iter)
        return _at(node, Comprehension(), iterable=iterable, function=function)


def _has_scope(nodes: Iterable[ast.AST]) -> bool:
    return any(isinstance(node, ast.Lambda | ast.FunctionDef | ast.ListComp) for node in nodes)


def _signature_of(args: ast.arguments) -> Signature:
    """A default is only marked as being there."""
    plain = [*args.posonlyargs, *args.args]
    defaults = [None] * (len(plain) - len(args.defaults)) + args.defaults + args.kw_defaults
    optional = {arg for arg, given in zip(plain + args.kwonlyargs, defaults, strict=True) if given}
    groups = {
        Parameter.POSITIONAL_ONLY: args.posonlyargs,
        Parameter.POSITIONAL_OR_KEYWORD: args.args,
        Parameter.VAR_POSITIONAL: [args.vararg] if args.vararg else [],
        Parameter.KEYWORD_ONLY: args.kwonlyargs,
    }
    return Signature(
        [
            Parameter(arg.arg, kind, default=None if arg in optional else Parameter.empty)
            for kind, group in groups.items()
            for arg in group
        ]
    )


class Tree:
    def __init__(
        self, definition: Definition, root: ast.FunctionDef, is_inner: bool = False
    ) -> None:
        self.definition, self.root = definition, root
        nodes: list[ast.AST] = [x for x in ast.walk(root) if isinstance(x, ast.stmt | ast.expr)]
        if not is_inner:
            _mangle_names(nodes, definition.code)
        self.signature = _signature_of(root.args) if is_inner else definition.signature
        self.declared = {} if is_inner else definition.options.locals
        self.size = len(nodes)
        scoping = _Scoping(definition)
        if _has_scope(nodes[1:]):
            # The visitor recurses, which a very long expression could not afford.
            root.body = [scoping.visit(x) if _has_scope(ast.walk(x)) else x for x in root.body]
        _cut_chains(root.body, [])
        self.local_names = names_in(root.body, ast.Store).union(self.signature.parameters)
        self.free_names = names_in(root.body, ast.Load) - self.local_names
        self.liveness = Liveness(root.body, self.local_names & scoping.captured)

    def is_rebound(self, name: str) -> bool:
        """Whether one call may assign that variable more than once."""
        count = int(name in self.signature.parameters)
        for node in ast.walk(self.root):
            if isinstance(node, ast.For | ast.While) and name in names_in([node], ast.Store):
                return True
            count += isinstance(node, ast.Name) and name in names_in([node], ast.Store)
        return count > 1
