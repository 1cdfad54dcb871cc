"""Expressions."""

from __future__ import annotations

import ast
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from .. import _loops
from .._errors import CompileError
from . import library
from .arrays import Key, Slice, checked_index, read, shape_of, subscript
from .casts import cast, convert, truth
from .definition import Definition
from .frame import Frame, UnsetRead
from .operators import OPERATORS, apply_operator, apply_ufunc, fold
from .values import (
    BOOL,
    FALSE,
    NONE,
    Array,
    Const,
    Maybe,
    Refusal,
    Scalar,
    Value,
    describe,
    is_none,
    is_number,
    kind_of,
    known_int,
    numpy_kind,
    promote,
)

Result = TypeVar("Result")

MOST_TUPLE_ITEMS = 10_000
ADVICE: dict[type[ast.AST], str] = {
    ast.List: "a list is not supported; use a tuple, or an array from np.empty",
    ast.Dict: "a dict is not supported; use an array that is indexed by the key",
    ast.Set: "a set is not supported; use a tuple, or an array of flags",
    ast.Lambda: "a lambda is not supported; call another function that has @vecir.jit",
    ast.NamedExpr: "':=' is not supported; assign on a line of its own",
    ast.JoinedStr: (
        "an f-string is not supported; give print its values one by one, and raise with a "
        "constant message"
    ),
    ast.MatMult: "'@' is not supported; write the loops of the product",
    ast.Starred: "'*' can unpack only a tuple, into a call or another tuple",
    **dict.fromkeys(
        [ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp],
        "a comprehension is not supported; write a for loop",
    ),
    **dict.fromkeys([ast.Yield, ast.YieldFrom], "a kernel cannot yield; fill an array instead"),
}
ITERABLES = (range, enumerate, zip, reversed, _loops.lanes, _loops.prange)


def _is_numpys(function: object) -> bool:
    return str(getattr(function, "__module__", "")).startswith("numpy")


def _size_of(value: Value) -> int:
    return len(value) + sum(map(_size_of, value)) if isinstance(value, tuple) else 0


def call_with(
    name: str, function: Callable[..., Result], args: Sequence[Any], keywords: dict[str, Value]
) -> Result:
    try:
        return function(*args, **keywords)
    except TypeError as error:
        # One from inside the function is a fault of ours.
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        accepted = [
            part for part in inspect.signature(function).parameters.values() if part.name != "e"
        ]
        usage = ", ".join("*" * (part.kind is part.VAR_POSITIONAL) + part.name for part in accepted)
        raise Refusal(f"in a kernel, the only form of this call is {name}({usage})") from None


class Expressions(Frame, ABC):
    @abstractmethod
    def inline(
        self, callee: Definition, args: Sequence[Value], keywords: dict[str, Value]
    ) -> Value: ...

    def evaluate(self, node: ast.expr) -> Value:
        with self.at(node):
            visit: Callable[[ast.expr], Value] | None = getattr(
                self, f"_evaluate_{type(node).__name__}", None
            )
            if visit is None:
                raise Refusal(ADVICE.get(type(node), "this kind of expression is not supported"))
            return visit(node)

    def evaluate_all(self, nodes: Sequence[ast.expr]) -> tuple[Value, ...]:
        values: list[Value] = []
        for node in nodes:
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            if isinstance(node, ast.Starred) and not isinstance(value, tuple):
                raise Refusal(ADVICE[ast.Starred])
            values.extend(
                value if isinstance(node, ast.Starred) and isinstance(value, tuple) else [value]
            )
        if _size_of(tuple(values)) > MOST_TUPLE_ITEMS:
            raise Refusal(f"these tuples hold more items than the limit of {MOST_TUPLE_ITEMS}")
        return tuple(values)

    def test(self, node: ast.expr) -> Scalar | Const:
        """The truth of `node`, for which the operands of `and` and `or` need no common type."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return truth(self.e, self._short_circuit(node.op, node.values, self.test))
            return truth(self.e, self.evaluate(node))

    # Names.

    def _evaluate_Constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, complex):
            raise Refusal("complex numbers are not supported; keep the two parts apart")
        return Const(node.value)

    def _evaluate_Tuple(self, node: ast.Tuple) -> Value:
        return self.evaluate_all(node.elts)

    def _evaluate_Name(self, node: ast.Name) -> Value:
        name = node.id
        if name not in self.definition.code.co_varnames:
            try:
                return self.shared.from_python(
                    name, self.shared.resolver.variable(self.definition.function, name)
                )
            except LookupError:
                raise Refusal(f"the name '{name}' is not defined") from None
        value = self.variables.get(name)
        if isinstance(value, Maybe) and value.value is not None:
            self.e.check(
                convert(self.e, value.is_set, BOOL),
                UnboundLocalError,
                f"'{name}' is read before it is assigned",
            )
            return value.value
        if value is None or isinstance(value, Maybe):
            message = f"'{name}' is read before it is assigned; give it a value first"
            if self.unset_reads is None:
                raise Refusal(message)
            self.unset_reads.append(CompileError(message, *self.e.location))
            raise UnsetRead
        return value

    def _evaluate_Attribute(self, node: ast.Attribute) -> Value:
        return self._attribute(self.evaluate(node.value), node)

    def _attribute(self, owner: Value, node: ast.Attribute) -> Value:
        name = node.attr
        if isinstance(owner, Const) and hasattr(owner.value, name):
            return self.shared.from_python(
                ast.unparse(node), self.shared.resolver.attribute(owner.value, name)
            )
        if isinstance(owner, Array | Scalar) and name == "dtype" and not owner.kind.weak:
            return Const(owner.kind.dtype)
        if not isinstance(owner, Array):
            raise Refusal(f"{describe(owner)} has no attribute '{name}' in a kernel")
        shape = shape_of(self.e, owner)
        if name == "size":
            factors: list[Value] = [Const(1), *shape]
            return reduce(lambda x, y: self.operate(ast.Mult(), x, y), factors)
        if name not in ("shape", "ndim"):
            raise Refusal(
                f"an array has no '{name}' in a kernel; it has shape, size, ndim, dtype, "
                f"{', '.join(library.METHODS)}"
            )
        return shape if name == "shape" else Const(len(shape))

    # Operators.

    def operate(self, operator: ast.AST, *operands: Value) -> Value:
        if type(operator) not in OPERATORS:
            raise Refusal(ADVICE[type(operator)])
        tuples = [operand for operand in operands if isinstance(operand, tuple)]
        if isinstance(operator, ast.Add) and len(tuples) == 2:
            return tuples[0] + tuples[1]
        return apply_operator(self.e, *OPERATORS[type(operator)], operands)

    def _evaluate_BinOp(self, node: ast.BinOp) -> Value:
        return self.operate(node.op, self.evaluate(node.left), self.evaluate(node.right))

    def negate(self, condition: Scalar | Const) -> Scalar | Const:
        return (
            Const(not condition.value)
            if isinstance(condition, Const)
            else Scalar(BOOL, self.e.invert(condition.ir))
        )

    def _evaluate_UnaryOp(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.negate(self.test(node.operand))
        return self.operate(node.op, self.evaluate(node.operand))

    def _short_circuit(
        self, op: ast.boolop, items: Sequence[Any], evaluate: Callable[[Any], Value]
    ) -> Value:
        first = evaluate(items[0])
        if len(items) == 1:
            return first
        settled: Value = first
        if isinstance(first, Scalar) and first.kind.is_bool:
            settled = Const((bool if first.kind.weak else np.bool_)(isinstance(op, ast.Or)))
        outcomes: list[Callable[[], Value]] = [
            lambda: self._short_circuit(op, items[1:], evaluate),
            lambda: settled,
        ]
        if_true, if_false = outcomes if isinstance(op, ast.And) else outcomes[::-1]
        return self.choose(truth(self.e, first), if_true, if_false)

    def _evaluate_BoolOp(self, node: ast.BoolOp) -> Value:
        return self._short_circuit(node.op, node.values, self.evaluate)

    def _evaluate_IfExp(self, node: ast.IfExp) -> Value:
        return self.choose(
            self.test(node.test),
            lambda: self.evaluate(node.body),
            lambda: self.evaluate(node.orelse),
            is_written=True,
        )

    def _are_equal(self, left: Value, right: Value) -> Value:
        if isinstance(left, tuple) and isinstance(right, tuple):
            if len(left) != len(right) or not left:
                return Const(len(left) == len(right))
            pairs = list(zip(left, right, strict=True))
            return truth(
                self.e, self._short_circuit(ast.And(), pairs, lambda pair: self._are_equal(*pair))
            )
        if isinstance(left, Const) and isinstance(right, Const):
            return Const(left.value == right.value)
        return self.operate(ast.Eq(), left, right)

    def _relate(self, op: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(op, ast.Is | ast.IsNot):
            if not is_none(left) and not is_none(right):
                raise Refusal("'is' works only with None in a kernel; use '=='")
            return Const((is_none(left) and is_none(right)) == isinstance(op, ast.Is))
        if isinstance(op, ast.In | ast.NotIn):
            if not isinstance(right, tuple):
                raise Refusal("'in' works only with a tuple in a kernel; loop over the elements")
            found = (
                self._short_circuit(ast.Or(), right, lambda item: self._are_equal(left, item))
                if right
                else FALSE
            )
        elif isinstance(op, ast.Eq | ast.NotEq) and not (is_number(left) and is_number(right)):
            found = self._are_equal(left, right)
        else:
            return self.operate(op, left, right)
        holds = truth(self.e, found)
        return holds if isinstance(op, ast.In | ast.Eq) else self.negate(holds)

    def _evaluate_Compare(self, node: ast.Compare) -> Value:
        operands = [self.evaluate(node.left)]

        def next_link(position: int) -> Value:
            operands.append(self.evaluate(node.comparators[position]))
            return self._relate(node.ops[position], *operands[-2:])

        return self._short_circuit(ast.And(), range(len(node.ops)), next_link)

    # Subscripts.

    def key(self, node: ast.expr) -> Key:
        parts: list[Value | Slice] = []
        for part in node.elts if isinstance(node, ast.Tuple) else [node]:
            if isinstance(part, ast.Slice):
                parts.append(
                    Slice(
                        *(
                            self.evaluate(bound) if bound else NONE
                            for bound in (part.lower, part.upper, part.step)
                        )
                    )
                )
            else:
                value = self.evaluate(part)
                parts.extend(value if part is node and isinstance(value, tuple) else [value])
        return parts

    def _tuple_item(self, items: tuple[Value, ...], key: Value | Slice) -> Value:
        if isinstance(key, Slice):
            bounds = (key.start, key.stop, key.step)
            if (
                not all(is_none(bound) or known_int(bound) is not None for bound in bounds)
                or known_int(key.step) == 0
            ):
                raise Refusal("a tuple's slice needs constant integer bounds")
            return items[slice(*map(known_int, bounds))]
        known = known_int(key)
        if not items or (known is not None and not -len(items) <= known < len(items)):
            raise Refusal(f"this index is out of range for a tuple of {len(items)}")
        if known is not None:
            return items[known]
        e, kind = self.e, reduce(promote, map(kind_of, items))
        position, chosen = checked_index(e, key, e.index(len(items)), 0), convert(e, items[0], kind)
        for at, item in enumerate(items[1:], 1):
            chosen = e.select(e.compare("eq", position, at), convert(e, item, kind), chosen)
        return Scalar(kind, chosen)

    def _evaluate_Subscript(self, node: ast.Subscript) -> Value:
        owner, key = self.evaluate(node.value), self.key(node.slice)
        if isinstance(owner, Array):
            return read(self.e, subscript(self.e, owner, key))
        if not isinstance(owner, tuple) or len(key) != 1:
            raise Refusal(f"{describe(owner)} cannot be indexed in this way")
        return self._tuple_item(owner, key[0])

    # Calls.

    def call_arguments(self, node: ast.Call) -> tuple[tuple[Value, ...], dict[str, Value]]:
        if any(keyword.arg is None for keyword in node.keywords):
            raise Refusal("'**' is not supported; name each argument")
        return self.evaluate_all(node.args), {
            str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords
        }

    def _evaluate_Call(self, node: ast.Call) -> Value:
        e, name = self.e, ast.unparse(node.func)
        if isinstance(node.func, ast.Attribute):
            owner = self.evaluate(node.func.value)
            if isinstance(owner, Array) and node.func.attr in library.METHODS:
                args, keywords = self.call_arguments(node)
                return call_with(
                    node.func.attr, library.METHODS[node.func.attr], [e, owner, *args], keywords
                )
            callee = self._attribute(owner, node.func)
        else:
            callee = self.evaluate(node.func)
        if not isinstance(callee, Const) or not callable(callee.value):
            raise Refusal(f"'{name}' is {describe(callee)}, which cannot be called")
        if any(callee.value is iterable for iterable in ITERABLES):
            raise Refusal(f"{name}(...) can stand only after the 'in' of a for loop")
        return self._call(name, callee.value, *self.call_arguments(node))

    def _call(
        self, name: str, function: Any, args: tuple[Value, ...], keywords: dict[str, Value]
    ) -> Value:
        e = self.e
        definition = getattr(function, "_definition", None)
        if isinstance(definition, Definition):
            return self.inline(definition, args, keywords)
        is_cast = isinstance(function, type) and issubclass(function, np.generic)
        known = library.FUNCTIONS.get(function) if function.__hash__ else None
        if is_cast or isinstance(function, np.ufunc):
            if keywords or (is_cast and len(args) != 1):
                raise Refusal(f"in a kernel, {name} takes only its plain arguments")
            return fold(function, args) or (
                cast(e, args[0], numpy_kind(function))
                if is_cast
                else apply_ufunc(e, function, args)
            )
        if known is None:
            is_own = inspect.isfunction(function) and not _is_numpys(function)
            raise Refusal(
                f"'{name}' cannot be called in a kernel; "
                + (
                    "decorate it with @vecir.jit"
                    if is_own
                    else "call it outside, and pass its result in"
                )
            )
        is_pure = function is not print and not keywords and not _is_numpys(function)
        folded = fold(function, args) if is_pure and args else None
        return folded or call_with(name, known, [e, *args], keywords)
