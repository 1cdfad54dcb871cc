"""Expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

from ..._errors import CompileError
from ..._kernels.advice import NO_DICTS, NO_GENERATORS, NO_SETS
from ..arithmetic.operators import operate
from ..arithmetic.relations import short_circuit
from ..comparing import equality, identity, membership
from ..emitter import Condition, Emitter
from ..lists.values import Display, List, new_list, place_here
from ..signals import DeadEnd, Refusal
from ..values.base import Keywords, Method, Value
from ..values.choices import present
from ..values.closures import Closure
from ..values.constants import NONE, Constant
from ..values.indices import Slice
from ..values.maybe import Maybe
from ..values.merging import choose
from ..values.numbers import from_condition
from ..values.texts import computed, text_of
from ..values.tuples import Tuple
from .frame import Frame
from .tree import Comprehension, Inner
from .widening import warn_if_numba_widens

OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.matmul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}

ADVICE: dict[type[ast.AST], str] = {
    **dict.fromkeys([ast.Dict, ast.DictComp], NO_DICTS),
    **dict.fromkeys([ast.Set, ast.SetComp], NO_SETS),
    **dict.fromkeys([ast.GeneratorExp, ast.Yield, ast.YieldFrom], NO_GENERATORS),
    ast.NamedExpr: "':=' is not supported; assign on a line of its own",
}


def evaluate(frame: Frame, node: ast.expr) -> Value:
    with frame.at(node):
        if type(node) not in EVALUATORS:
            raise Refusal(ADVICE.get(type(node), "this kind of expression is not supported"))
        return EVALUATORS[type(node)](frame, node)


def evaluate_all(frame: Frame, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
    values: list[Value] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            values.append(evaluate(frame, node))
        elif isinstance(items := evaluate(frame, node.value).items(frame.e), Sequence):
            values += items
        else:
            raise Refusal("'*' can unpack only a tuple, into a call or another tuple")
    return tuple(values)


def test(frame: Frame, node: ast.expr) -> Condition:
    """The truth of `node`, for which the operands of `and` and `or` need no common type."""
    with frame.at(node):
        if not isinstance(node, ast.BoolOp):
            return evaluate(frame, node).truth(frame.e)
        return short_circuit(
            frame.e,
            isinstance(node.op, ast.Or),
            node.values,
            lambda operand: from_condition(test(frame, operand)),
        ).truth(frame.e)


def _constant(frame: Frame, node: ast.Constant) -> Value:
    return frame.e.outer.value_of("a constant", node.value)


def _name(frame: Frame, node: ast.Name) -> Value:
    e, name = frame.e, node.id
    value = frame.lookup(name)
    if value is None:
        return e.outer.variable(frame.tree.definition.function, name)
    if isinstance(value, Maybe) and value.value is not None:
        e.check(value.is_set, UnboundLocalError, f"'{name}' is read before it is assigned")
        return value.value
    if isinstance(value, Maybe):
        message = f"'{name}' is read before it is assigned; give it a value first"
        if frame.unset_reads is None:
            raise Refusal(message)
        # A later part of the loop may still give it a type.
        frame.unset_reads.append(CompileError(message, *e.location))
        raise DeadEnd
    return value


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return from_condition(frame.e.negate(test(frame, node.operand)))
    return operate(frame.e, OPERATORS[type(node.op)], [evaluate(frame, node.operand)])


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    operands = [evaluate(frame, node.left), evaluate(frame, node.right)]
    return arithmetic(frame, node, operands)


def arithmetic(frame: Frame, node: ast.BinOp | ast.AugAssign, operands: Sequence[Value]) -> Value:
    result = operate(frame.e, OPERATORS[type(node.op)], operands)
    if frame.tree.definition.options.warns_of_wrapping:
        warn_if_numba_widens(frame, node, operands, result)
    return result


def _boolean(frame: Frame, node: ast.BoolOp) -> Value:
    is_or = isinstance(node.op, ast.Or)
    return short_circuit(frame.e, is_or, node.values, lambda operand: evaluate(frame, operand))


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    return choose(
        frame.e,
        test(frame, node.test),
        lambda: evaluate(frame, node.body),
        lambda: evaluate(frame, node.orelse),
        is_written=True,
    )


def _relate(frame: Frame, op: ast.cmpop, left: Value, right: Value) -> Value:
    e = frame.e
    if type(op) in OPERATORS:
        return operate(e, OPERATORS[type(op)], [left, right])
    if isinstance(op, ast.Eq | ast.NotEq):
        return equality(e, left, right, is_negated=isinstance(op, ast.NotEq))
    is_identity = isinstance(op, ast.Is | ast.IsNot)
    holds = (identity if is_identity else membership)(e, left, right)
    return from_condition(holds if isinstance(op, ast.Is | ast.In) else e.negate(holds))


def _comparison(frame: Frame, node: ast.Compare) -> Value:
    def chain_from(position: int, left: Value) -> Value:
        right = evaluate(frame, node.comparators[position])
        links: list[Callable[[], Value]] = [lambda: _relate(frame, node.ops[position], left, right)]
        if position + 1 < len(node.ops):
            links.append(lambda: chain_from(position + 1, right))
        return short_circuit(frame.e, False, links, lambda link: link())

    return chain_from(0, evaluate(frame, node.left))


def _slice(frame: Frame, node: ast.Slice) -> Value:
    bounds = (node.lower, node.upper, node.step)
    return Slice(*(evaluate(frame, bound) if bound else NONE for bound in bounds))


def owner_and_key(frame: Frame, node: ast.Subscript) -> tuple[Value, Value]:
    owner, key = evaluate(frame, node.value), evaluate(frame, node.slice)
    owner = present(frame.e, owner)
    return owner, key if owner.is_container else key.for_numpy(frame.e)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    owner, key = owner_and_key(frame, node)
    return owner.item(frame.e, key)


def _formatted(frame: Frame, node: ast.FormattedValue) -> Value:
    value = evaluate(frame, node.value)
    if node.format_spec is None and node.conversion in (-1, ord("s")):
        return value
    spec = evaluate(frame, node.format_spec) if node.format_spec else Constant("")
    conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
    if text := computed(frame.e, f"{{0{conversion}:{{1}}}}".format, [value, spec]):
        return text
    raise Refusal("numbers that are computed at run time are shown without a format")


def _closure(frame: Frame, node: Inner) -> Closure:
    parameters = node.tree.signature.parameters.values()
    names = tuple(part.name for part in parameters if part.default is not part.empty)
    defaults = Tuple(evaluate_all(frame, node.defaults)).bound_to_name(frame.e)
    assert isinstance(defaults, Tuple)
    return Closure(node.tree, frame, names, defaults)


def _comprehension(frame: Frame, node: Comprehension) -> Value:
    e, iterable = frame.e, evaluate(frame, node.iterable)
    made, closure = new_list(e), _closure(frame, node.function)

    def add(e: Emitter, items: List, item: Value) -> Value:
        items.add(e, item)
        return NONE

    names = closure.tree.signature.parameters
    e.functions.run_inner(
        closure, dict(zip(names, (iterable, Method(made, "add", add)), strict=True))
    )
    return made


def _spelling(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_spelling(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "(...)"


def _call(frame: Frame, node: ast.Call) -> Value:
    callee, args = evaluate(frame, node.func), evaluate_all(frame, node.args)
    if any(keyword.arg is None for keyword in node.keywords):
        raise Refusal("'**' is not supported; name each argument")
    keywords: Keywords = {str(word.arg): evaluate(frame, word.value) for word in node.keywords}
    return callee.call(frame.e, _spelling(node.func), args, keywords)


EVALUATORS: dict[type[ast.AST], Callable[[Frame, Any], Value]] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Tuple: lambda frame, node: Tuple(evaluate_all(frame, node.elts)),
    ast.List: lambda frame, node: Display(
        evaluate_all(frame, node.elts), source=place_here(frame.e)
    ),
    ast.Attribute: lambda frame, node: evaluate(frame, node.value).attribute(frame.e, node.attr),
    ast.UnaryOp: _unary,
    ast.BinOp: _binary,
    ast.BoolOp: _boolean,
    ast.IfExp: _conditional,
    ast.Compare: _comparison,
    ast.Slice: _slice,
    ast.Subscript: _subscript,
    ast.Call: _call,
    ast.JoinedStr: lambda frame, node: text_of(evaluate_all(frame, node.values)),
    ast.FormattedValue: _formatted,
    Inner: _closure,
    Comprehension: _comprehension,
}
