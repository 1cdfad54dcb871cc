"""Statements, and the body of a function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from ..._kernels.advice import NO_OBJECTS
from ..arrays.views import Array
from ..lists.values import Display, place_here
from ..signals import Refusal
from ..values.base import Place, Value
from ..values.constants import NONE
from ..values.maybe import UNSET
from ..values.tuples import Tuple
from .expressions import OPERATORS, arithmetic, evaluate, owner_and_key, test
from .frame import Frame
from .liveness import always_jumps, jumps_in
from .loops import LoopStatement
from .paths import RESULT, Jump
from .raising import run_assert, run_raise

# What follows a jump is a region inside the one before, and regions cannot nest without limit.
MOST_NESTED_JUMPS = 24

ADVICE: dict[type[ast.AST], str] = {
    ast.Try: (
        "'try' is not supported; test the condition with 'if', or catch the error around the call"
    ),
    ast.With: "'with' is not supported; put it around the call",
    ast.Match: "'match' is not supported; use 'if' and 'elif'",
    **dict.fromkeys(
        [ast.Import, ast.ImportFrom], "a kernel cannot import; do that at the top of the file"
    ),
    ast.ClassDef: NO_OBJECTS,
}


def run_function(frame: Frame) -> Value | None:
    """Its result, or None if it never returns."""
    path, body = frame.path, frame.tree.root.body
    run(frame, body)
    with frame.at(body[-1]):
        path.unless(
            Jump.RETURN, lambda: path.slots.update({RESULT: NONE}), frozenset(), Jump.RETURN
        )
    frame.has_returned = True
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
    LoopStatement(frame, node, partial(run, frame), partial(assign, frame)).run()


# Assignment.


def _place(frame: Frame, target: ast.Subscript | ast.Attribute) -> Place:
    with frame.at(target):
        if isinstance(target, ast.Attribute):
            owner = evaluate(frame, target.value)
            place = owner.attribute_place(frame.e, target.attr)
        else:
            owner, key = owner_and_key(frame, target)
            place = owner.place(frame.e, key)
    if owner.is_container:
        return place
    return Place(place.read, lambda value: place.write(value.for_numpy(frame.e)))


def _unpacked(frame: Frame, targets: Sequence[ast.expr], value: Value) -> Sequence[Value]:
    """A starred target gets a list of what the others leave."""
    e, star = frame.e, next((n for n, x in enumerate(targets) if isinstance(x, ast.Starred)), None)
    if star is None:
        return value.unpack(e, len(targets))
    items = value.items(e)
    if not isinstance(items, Sequence) or len(items) < len(targets) - 1:
        raise Refusal(f"a '*' can unpack only a tuple of at least {len(targets) - 1}; use slices")
    end = len(items) - (len(targets) - star - 1)
    return [*items[:star], Display(tuple(items[star:end]), source=place_here(e)), *items[end:]]


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    with frame.at(target):
        if isinstance(target, ast.Name):
            frame.bind(target.id, value)
        elif isinstance(target, ast.Subscript | ast.Attribute):
            _place(frame, target).write(value)
        elif isinstance(target, ast.Tuple | ast.List):
            items = _unpacked(frame, target.elts, value)
            for part, item in zip(target.elts, items, strict=True):
                assign(frame, part.value if isinstance(part, ast.Starred) else part, item)
        else:
            raise Refusal("a kernel can assign only to variables and array elements")


def _evaluate_for(frame: Frame, target: ast.expr, node: ast.expr) -> Value:
    """New arrays go by the names of the variables that they are made for."""
    if isinstance(target, ast.Tuple) and isinstance(node, ast.Tuple):
        has_star = any(isinstance(part, ast.Starred) for part in (*target.elts, *node.elts))
        if not has_star and len(target.elts) == len(node.elts):
            return Tuple(tuple(map(partial(_evaluate_for, frame), target.elts, node.elts)))
    is_named = isinstance(target, ast.Name) and not frame.tree.definition.options.is_library
    with frame.e.with_settings(array_name=getattr(target, "id", None) if is_named else None):
        return evaluate(frame, node)


def _assignment(frame: Frame, node: ast.Assign) -> None:
    value = _evaluate_for(frame, node.targets[0], node.value)
    if len(node.targets) > 1:
        value = value.bound_to_name(frame.e)  # All get the same list.
    for target in node.targets:
        assign(frame, target, value)


def _annotated_assignment(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value is not None:
        assign(frame, node.target, _evaluate_for(frame, node.target, node.value))


def _augmented_assignment(frame: Frame, node: ast.AugAssign) -> None:
    e, target, operator = frame.e, node.target, OPERATORS[type(node.op)]
    if isinstance(target, ast.Subscript | ast.Attribute):
        place = _place(frame, target)
    else:
        place = Place(partial(evaluate, frame, target), partial(assign, frame, target))
    with frame.at(target):
        old = place.read()
    other = evaluate(frame, node.value)
    other = other.for_numpy(e) if isinstance(old, Array) else other
    is_changed = old.operate_in_place(e, operator, other)
    place.write(old if is_changed else arithmetic(frame, node, [old, other]))


# Jumps.


def _jump(jump: Jump) -> Callable[[Frame, ast.stmt], None]:
    return lambda frame, node: frame.path.take(jump, frame.liveness.after[node])


def _return(frame: Frame, node: ast.Return) -> None:
    result = NONE if node.value is None else evaluate(frame, node.value)
    result = result.bound_to_name(frame.e)
    result.schema(frame.e)  # An array expression is computed on the path that returns it.
    frame.path.take(Jump.RETURN, frozenset(), result)


def _declaration(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    if frame.tree.local_names.intersection(node.names):
        raise Refusal(
            "a kernel cannot rebind outer variables; return the value, or store it in an array"
        )


def _deletion(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            owner, key = owner_and_key(frame, target)
            owner.attribute(frame.e, "__delitem__").call(frame.e, "del", [key], {})
        elif isinstance(target, ast.Name):
            frame.path.slots[target.id] = UNSET
        else:
            raise Refusal("'del' takes variables, and the items of lists")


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
    ast.Assert: run_assert,
    ast.Raise: run_raise,
    ast.Global: _declaration,
    ast.Nonlocal: _declaration,
    ast.Delete: _deletion,
}
