"""Statements, and whole functions."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence
from functools import partial

from .._quoting import quoted
from . import bulk
from .arrays import at, read, subscript
from .casts import convert
from .definition import Definition
from .frame import LEAVING, RESULT, RETURNED, SKIPPING, Translation
from .liveness import always_jumps
from .loops import Loops
from .merging import Variables
from .values import (
    BOOL,
    FALSE,
    NONE,
    TRUE,
    UNBOUND,
    Array,
    Const,
    Maybe,
    Refusal,
    Scalar,
    Value,
    describe,
)

ADVICE: dict[type[ast.AST], str] = {
    ast.Try: (
        "'try' is not supported; test the condition with 'if', or catch the error around the call"
    ),
    ast.With: "'with' is not supported; put it around the call",
    ast.Match: "'match' is not supported; use 'if' and 'elif'",
    ast.Delete: "'del' is not supported; leave it out",
    **dict.fromkeys(
        [ast.Global, ast.Nonlocal],
        "a kernel cannot rebind outer variables; return the value, or store it in an array",
    ),
    **dict.fromkeys(
        [ast.Import, ast.ImportFrom], "a kernel cannot import; do that at the top of the file"
    ),
    **dict.fromkeys(
        [ast.FunctionDef, ast.ClassDef],
        "a kernel cannot hold definitions; move this one out, and give a function @vecir.jit",
    ),
}


def run_function(shared: Translation, definition: Definition, parameters: Variables) -> Value:
    e, options = shared.e, definition.options
    if definition in shared.call_stack:
        raise Refusal("a kernel cannot call itself; use a loop, with an array as its stack")
    flags = dict.fromkeys([SKIPPING, LEAVING, RETURNED], FALSE)
    frame = Statements(
        shared,
        definition,
        {**dict.fromkeys(definition.code.co_varnames, UNBOUND), **parameters, **flags},
    )
    outer = e.boundscheck, e.fastmath
    e.boundscheck, e.fastmath = options.boundscheck, options.fastmath
    shared.call_stack.append(definition)
    frame.run(frame.tree.body)
    with frame.at(frame.tree.body[-1]):
        frame.unless(RETURNED, lambda: frame.variables.update({RESULT: NONE}), frozenset())
    shared.call_stack.pop()
    e.boundscheck, e.fastmath = outer
    return frame.variables.get(RESULT, NONE)


class Statements(Loops):
    def inline(
        self, callee: Definition, args: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        signature = callee.signature
        try:
            given = signature.bind(*args, **keywords).arguments
        except TypeError as error:
            raise Refusal(f"cannot call {callee.code.co_name}: {error}") from None
        for name, parameter in signature.parameters.items():
            if name not in given:
                given[name] = (
                    ()
                    if parameter.kind is parameter.VAR_POSITIONAL
                    else self.shared.from_python(name, parameter.default)
                )
        return run_function(self.shared, callee, dict(given))

    def run(self, body: Sequence[ast.stmt]) -> None:
        with self.until_unset_read():
            self._run_statements(body)

    def _run_statements(self, body: Sequence[ast.stmt]) -> None:
        for position, node in enumerate(body):
            rest = body[position + 1 :]
            with self.at(node):
                if (
                    isinstance(node, ast.If)
                    and rest
                    and always_jumps(node.body) != always_jumps(node.orelse)
                ):
                    # What follows belongs to the branch that does not jump, and needs no flag.
                    self._run_If(node, rest)
                    return
                visit: Callable[[ast.stmt], None] | None = getattr(
                    self, f"_run_{type(node).__name__}", None
                )
                if visit is None:
                    raise Refusal(ADVICE.get(type(node), "this kind of statement is not supported"))
                visit(node)
                skipping = self.flag(SKIPPING)
                if isinstance(skipping, Scalar) and rest:
                    self.unless(SKIPPING, partial(self.run, rest), self.liveness.after[body[-1]])
                if isinstance(skipping, Scalar) or skipping.value:
                    return

    def _run_If(self, node: ast.If, rest: Sequence[ast.stmt] = ()) -> None:
        branches = [
            body if always_jumps(body) else [*body, *rest] for body in (node.body, node.orelse)
        ]
        live = self.liveness.after[rest[-1] if rest else node]
        self.branch(
            self.test(node.test),
            partial(self.run, branches[0]),
            partial(self.run, branches[1]),
            live,
            is_written=True,
        )

    def _run_Pass(self, node: ast.Pass) -> None:
        pass

    def _run_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    # Assignment.

    def _view(self, target: ast.Subscript) -> Array:
        array = self.evaluate(target.value)
        if not isinstance(array, Array):
            raise Refusal(f"cannot store into {describe(array)}; use an array")
        return subscript(self.e, array, self.key(target.slice))

    def _unpack(self, value: Value, count: int) -> Sequence[Value]:
        e = self.e
        if isinstance(value, Array) and value.spans:
            size = value.spans[0].size
            e.check(
                e.compare("eq", size, count),
                ValueError,
                f"expected {count} values to unpack, got {{}}",
                size,
            )
            return [read(e, at(e, value, [e.index(position)])) for position in range(count)]
        if not isinstance(value, tuple) or len(value) != count:
            raise Refusal(f"cannot unpack {describe(value)} into {count} variables")
        return value

    def assign(self, target: ast.expr, value: Value) -> None:
        with self.at(target):
            if isinstance(target, ast.Name):
                self.variables[target.id] = value
            elif isinstance(target, ast.Subscript):
                bulk.assign(self.e, self._view(target), value)
            elif isinstance(target, ast.Tuple | ast.List):
                for part, item in zip(
                    target.elts, self._unpack(value, len(target.elts)), strict=True
                ):
                    self.assign(part, item)
            else:
                raise Refusal("a kernel can assign only to variables and array elements")

    def _evaluate_for(self, target: ast.expr, node: ast.expr) -> Value:
        """New arrays go by the names of the variables that they are made for."""
        if isinstance(target, ast.Tuple) and isinstance(node, ast.Tuple):
            calls = all(isinstance(part, ast.Call) for part in node.elts)
            if calls and len(target.elts) == len(node.elts):
                return tuple(map(self._evaluate_for, target.elts, node.elts))
        with self.e.naming_arrays(target.id if isinstance(target, ast.Name) else None):
            return self.evaluate(node)

    def _run_Assign(self, node: ast.Assign) -> None:
        value = self._evaluate_for(node.targets[0], node.value)
        for target in node.targets:
            self.assign(target, value)

    def _run_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.assign(node.target, self.evaluate(node.value))

    def _run_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Subscript):
            with self.at(node.target):
                view = self._view(node.target)
            bulk.assign(
                self.e, view, self.operate(node.op, read(self.e, view), self.evaluate(node.value))
            )
        else:
            self.assign(
                node.target,
                self.operate(node.op, self.evaluate(node.target), self.evaluate(node.value)),
            )

    # Jumps.

    def _jump(self, node: ast.stmt, leaves: bool, result: Value | None = None) -> None:
        live = self.liveness.after[node]
        self.variables = {name: value for name, value in self.variables.items() if name in live}
        self.variables |= {SKIPPING: TRUE, LEAVING: TRUE if leaves else FALSE, RETURNED: FALSE}
        if result is not None:
            self.variables |= {RETURNED: TRUE, RESULT: result}

    def _run_Continue(self, node: ast.Continue) -> None:
        self._jump(node, leaves=False)

    def _run_Break(self, node: ast.Break) -> None:
        self._jump(node, leaves=True)

    def _run_Return(self, node: ast.Return) -> None:
        self._jump(
            node, leaves=True, result=NONE if node.value is None else self.evaluate(node.value)
        )

    # Errors.

    def _raise_unless(
        self, condition: Value, error: type[BaseException], args: Sequence[Value]
    ) -> None:
        if len(args) > 1 or not all(
            isinstance(arg, Const) and isinstance(arg.value, str) for arg in args
        ):
            raise Refusal("an exception takes one constant string here, or nothing")
        message = "".join(arg.value for arg in args if isinstance(arg, Const))
        attributes = {
            "error": quoted(error.__name__),
            "message": quoted(message),
            "verbatim": "unit",
        }
        self.e.add("vecir.check", [convert(self.e, condition, BOOL)], [], attributes)
        if isinstance(condition, Const) and not condition.value:
            # Nothing runs after this, so no flag and no unset variable matters on this path.
            self.variables = {
                name: value
                for name, value in self.variables.items()
                if name.isidentifier() and not isinstance(value, Maybe)
            }

    def _run_Assert(self, node: ast.Assert) -> None:
        if __debug__:
            self._raise_unless(
                self.test(node.test), AssertionError, [self.evaluate(node.msg)] if node.msg else []
            )

    def _run_Raise(self, node: ast.Raise) -> None:
        call = node.exc if isinstance(node.exc, ast.Call) else None
        named = call.func if call else node.exc
        error = getattr(self.evaluate(named), "value", None) if named and not node.cause else None
        is_built_in = isinstance(error, type) and getattr(builtins, error.__name__, None) is error
        if not is_built_in or not isinstance(error, type) or not issubclass(error, BaseException):
            raise Refusal(
                'a kernel can raise only a built-in exception, as in raise ValueError("text")'
            )
        self._raise_unless(FALSE, error, self.evaluate_all(call.args) if call else [])
