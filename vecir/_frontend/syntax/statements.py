"""Statements, and the body of a function."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from ..arithmetic.operators import operate
from ..emitter import Condition
from ..signals import Refusal
from ..values.base import Place, Value
from ..values.constants import NONE, Constant
from ..values.tuples import Tuple
from .expressions import OPERATORS, evaluate, evaluate_all, test
from .frame import Frame
from .liveness import always_jumps, jumps_in
from .loops import Loop
from .paths import RESULT, Jump

# What follows a jump is a region inside the one before, and regions cannot nest without limit.
MOST_NESTED_JUMPS = 24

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


def run_function(frame: Frame) -> Value | None:
    """Its result, or None if it never returns."""
    path, body = frame.path, frame.tree.root.body
    run(frame, body)
    with frame.at(body[-1]):
        path.unless(
            Jump.RETURN, lambda: path.slots.update({RESULT: NONE}), frozenset(), Jump.RETURN
        )
    return path.slots.get(RESULT)


def run(frame: Frame, body: Sequence[ast.stmt]) -> None:
    jumping = [at for at, node in enumerate(body) if any(jumps_in([node]))]
    cuts = [0, *jumping[MOST_NESTED_JUMPS::MOST_NESTED_JUMPS], len(body)]
    frame.path.follow(partial(_run_statements, frame, body[: cuts[1]]))
    for start, end in pairwise(cuts[1:]):
        with frame.at(body[start]):
            _unless_jumped(frame, body[start:end])


def _unless_jumped(frame: Frame, rest: Sequence[ast.stmt]) -> None:
    # Outside a loop, the only jump is a return.
    implied = Jump.CONTINUE if frame.loop_depth else Jump.RETURN
    action = partial(_run_statements, frame, rest)
    frame.path.unless(Jump.CONTINUE, action, frame.liveness.after[rest[-1]], implied)


def _run_statements(frame: Frame, body: Sequence[ast.stmt]) -> None:
    for position, node in enumerate(body):
        rest = body[position + 1 :]
        with frame.at(node):
            if isinstance(node, ast.If) and always_jumps(node.body) != always_jumps(node.orelse):
                # What follows belongs to the branch that does not jump, and needs no flag.
                _if(frame, node, rest)
                return
            if type(node) not in RUNNERS:
                raise Refusal(ADVICE.get(type(node), "this kind of statement is not supported"))
            RUNNERS[type(node)](frame, node)
            if frame.path.has_taken(Jump.CONTINUE) is not False:
                if rest:
                    _unless_jumped(frame, rest)
                return


def _if(frame: Frame, node: ast.If, rest: Sequence[ast.stmt] = ()) -> None:
    if_true, if_false = (
        partial(run, frame, body if always_jumps(body) else [*body, *rest])
        for body in (node.body, node.orelse)
    )
    live = frame.liveness.after[rest[-1] if rest else node]
    frame.path.branch(test(frame, node.test), if_true, if_false, live, is_written=True)


def _loop(frame: Frame, node: ast.For | ast.While) -> None:
    Loop(frame, node, partial(run, frame), partial(assign, frame)).run()


# Assignment.


def _place(frame: Frame, target: ast.Subscript) -> Place:
    with frame.at(target):
        return evaluate(frame, target.value).place(frame.e, evaluate(frame, target.slice))


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    with frame.at(target):
        if isinstance(target, ast.Name):
            frame.path.slots[target.id] = value.bound_to_name(frame.e)
        elif isinstance(target, ast.Subscript):
            _place(frame, target).write(value)
        elif isinstance(target, ast.Tuple | ast.List):
            items = value.unpack(frame.e, len(target.elts))
            for part, item in zip(target.elts, items, strict=True):
                assign(frame, part, item)
        else:
            raise Refusal("a kernel can assign only to variables and array elements")


def _evaluate_for(frame: Frame, target: ast.expr, node: ast.expr) -> Value:
    """New arrays go by the names of the variables that they are made for."""
    if isinstance(target, ast.Tuple) and isinstance(node, ast.Tuple):
        calls = all(isinstance(part, ast.Call) for part in node.elts)
        if calls and len(target.elts) == len(node.elts):
            return Tuple(tuple(map(partial(_evaluate_for, frame), target.elts, node.elts)))
    is_named = isinstance(target, ast.Name) and not frame.tree.definition.options.is_library
    with frame.e.with_settings(array_name=getattr(target, "id", None) if is_named else None):
        return evaluate(frame, node)


def _assignment(frame: Frame, node: ast.Assign) -> None:
    value = _evaluate_for(frame, node.targets[0], node.value)
    for target in node.targets:
        assign(frame, target, value)


def _annotated_assignment(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value is not None:
        assign(frame, node.target, _evaluate_for(frame, node.target, node.value))


def _augmented_assignment(frame: Frame, node: ast.AugAssign) -> None:
    e, target, operator = frame.e, node.target, OPERATORS[type(node.op)]
    if isinstance(target, ast.Subscript):
        place = _place(frame, target)
    else:
        place = Place(partial(evaluate, frame, target), partial(assign, frame, target))
    with frame.at(target):
        old = place.read()
    other = evaluate(frame, node.value)
    is_changed = old.operate_in_place(e, operator, other)
    place.write(old if is_changed else operate(e, operator, [old, other]))


# Jumps.


def _jump(jump: Jump) -> Callable[[Frame, ast.stmt], None]:
    return lambda frame, node: frame.path.take(jump, frame.liveness.after[node])


def _return(frame: Frame, node: ast.Return) -> None:
    result = NONE if node.value is None else evaluate(frame, node.value)
    result.form(frame.e)  # An array expression is computed on the path that returns it.
    frame.path.take(Jump.RETURN, frozenset(), result)


# Errors.


def _raise_unless(
    frame: Frame, condition: Condition, error: type[BaseException], args: Sequence[Value]
) -> None:
    texts = [arg.value for arg in args if isinstance(arg, Constant) and isinstance(arg.value, str)]
    if len(args) > 1 or len(texts) < len(args):
        raise Refusal("an exception takes one constant string here, or nothing")
    frame.e.check(condition, error, "".join(texts), is_verbatim=True)
    if condition is False:
        frame.path.end()


def _assert(frame: Frame, node: ast.Assert) -> None:
    if __debug__:
        holds = test(frame, node.test)
        _raise_unless(frame, holds, AssertionError, [evaluate(frame, node.msg)] if node.msg else [])


def _raise(frame: Frame, node: ast.Raise) -> None:
    call = node.exc if isinstance(node.exc, ast.Call) else None
    named = call.func if call else node.exc
    error = getattr(evaluate(frame, named), "value", None) if named and not node.cause else None
    is_built_in = isinstance(error, type) and getattr(builtins, error.__name__, None) is error
    if not is_built_in or not isinstance(error, type) or not issubclass(error, BaseException):
        raise Refusal(
            'a kernel can raise only a built-in exception, as in raise ValueError("text")'
        )
    _raise_unless(frame, False, error, evaluate_all(frame, call.args) if call else [])


RUNNERS: dict[type[ast.AST], Callable[[Frame, Any], object]] = {
    ast.Pass: lambda frame, node: None,
    ast.Expr: lambda frame, node: evaluate(frame, node.value),
    ast.Assign: _assignment,
    ast.AnnAssign: _annotated_assignment,
    ast.AugAssign: _augmented_assignment,
    ast.If: _if,
    ast.For: _loop,
    ast.While: _loop,
    ast.Continue: _jump(Jump.CONTINUE),
    ast.Break: _jump(Jump.BREAK),
    ast.Return: _return,
    ast.Assert: _assert,
    ast.Raise: _raise,
}
