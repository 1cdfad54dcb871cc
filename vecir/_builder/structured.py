"""The ops whose functions read better than a row of the table could make them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from .draft import Scope, current_draft, invalid, users_place
from .regions import Block, arguments_of, end_region, run_region
from .values import (
    Operand,
    Operands,
    Value,
    as_list,
    as_value,
    as_values,
    emit,
    literal_text,
    own_type,
    returned,
    types_of,
)

Body = Callable[..., Any]
Target = Block | tuple[Block, Any]


def _typed_text(value: Any, type: str | None, integer: str) -> tuple[str, str]:
    type = current_draft().spelled(type) if type else own_type(value, integer)
    return literal_text(value, type), type


def constant(value: Operand, type: str | None = None) -> Value:
    """A number, nested lists or an array. With a shaped type, one number fills every element."""
    text, _ = _typed_text(value, type, "index")
    return emit("arith.constant", attributes={"value": text})[0]


def llvm_constant(value: Operand, type: str | None = None) -> Value:
    """Like `arith.constant`, but an int is an i64 by default."""
    text, type = _typed_text(value, type, "i64")
    return emit("llvm.mlir.constant", [], [type], {"value": text})[0]


class _Statement:
    """An op that waits for the body of a `for` or `with` statement."""

    def __init__(self, advice: str) -> None:
        self._draft, self._place = current_draft(), users_place()
        self._draft.unfinished[self] = invalid(advice)

    def _open(self, types: list[str]) -> Scope:
        scope = Scope(self._draft, types, self._draft.scope)
        self._draft.scopes.append(scope)
        return scope

    def _close(self, scope: Scope) -> None:
        if self._draft.scope is not scope:
            raise list(self._draft.unfinished.values())[-1]
        self._draft.scopes.pop()
        self._draft.unfinished.pop(self, None)
        end_region(scope, "scf.yield", None, place=self._place)


class _Loop(_Statement):
    def __init__(self, bounds: list[Value], inits: list[Value]) -> None:
        super().__init__("this loop's body must run to its end; `break` cannot leave scf.for_")
        self._bounds, self._inits = bounds, inits

    def _emit(self, scope: Scope) -> Any:
        operands = [*([bound] for bound in self._bounds), self._inits]
        return returned(emit("scf.for", operands, regions=[scope], place=self._place))

    def __call__(self, body: Body) -> Any:
        self._draft.unfinished.pop(self, None)
        scope, outcome = run_region(body, types_of([self._bounds[0], *self._inits]))
        end_region(scope, "scf.yield", outcome, types_of(self._inits), self._place)
        return self._emit(scope)

    def __iter__(self) -> Iterator[Value]:
        if self._inits:
            raise invalid("a loop that carries values needs a function as its body", self._place)
        scope = self._open([self._bounds[0].type])
        yield arguments_of(scope)[0]
        self._close(scope)
        self._emit(scope)


def for_(
    lower: Operand,
    upper: Operand,
    step: Operand = 1,
    inits: Operands = (),
    body: Body | None = None,
) -> Any:
    """A loop whose `body(i, *carried)` returns the next carried values. Gives the last ones.

    Without `body` it is a decorator of that function, or, without `inits`, goes in a `for`.
    """
    bounds = [lower, upper, step]
    type = next((bound.type for bound in bounds if isinstance(bound, Value)), "index")
    loop = _Loop([as_value(bound, type) for bound in bounds], as_values(inits))
    return loop(body) if body else loop


class _Branch(_Statement):
    def __init__(self, condition: Value) -> None:
        super().__init__("scf.if_ needs a function to run, or a `with` statement")
        self._condition = condition

    def __enter__(self) -> None:
        self._depth = len(self._draft.scopes)
        self._scope = self._open([])

    def __exit__(self, failure: object, *details: object) -> None:
        if failure:
            del self._draft.scopes[self._depth :]
        else:
            self._close(self._scope)
            emit("scf.if", [[self._condition]], regions=[self._scope], place=self._place)


def if_(condition: Operand, then: Body | None = None, else_: Body | None = None) -> Any:
    """Gives what the branch that is taken returns. Without functions, it goes in a `with`."""
    condition = as_value(condition, "i1")
    if then is None and else_ is None:
        return _Branch(condition)
    branches = [run_region(body or (lambda: None), []) for body in (then, else_)[: 1 + bool(else_)]]
    columns = zip(*(as_list(outcome) for _, outcome in branches), strict=False)
    types = [
        next((v.type for v in column if isinstance(v, Value)), None) or own_type(column[0])
        for column in columns
    ]
    yielded = [end_region(scope, "scf.yield", outcome, types) for scope, outcome in branches]
    regions = [scope for scope, _ in branches]
    return returned(emit("scf.if", [[condition]], types_of(yielded[0]), regions=regions))


def while_(inits: Operands, before: Body, after: Body) -> Any:
    """While `before(*carried)` holds, carries on with `after(*carried)`. Gives the last values.

    `before` may return other values after the condition, which then go to `after` or the caller.
    """
    carried = as_values(inits)
    test, outcome = run_region(before, types_of(carried))
    if not test.has_ended:
        condition, *others = as_list(outcome) or [None]
        with test.draft.filling(test):
            passed = as_values(others) or arguments_of(test)
            emit("scf.condition", [[as_value(condition, "i1")], passed])
    results = types_of(end_region(test, None, None)[1:])
    body, outcome = run_region(after, results)
    end_region(body, "scf.yield", outcome, types_of(carried))
    return returned(emit("scf.while", [carried], results, regions=[test, body]))


def reduce(values: Operands = (), *combiners: Body) -> None:
    """Ends the body of `scf.parallel`, with a function of two arguments for each value."""
    reduced, regions = as_values(values), []
    for value, combine in zip(reduced, combiners, strict=False):
        scope, outcome = run_region(combine, [value.type] * 2)
        end_region(scope, "scf.reduce.return", outcome, [value.type])
        regions.append(scope)
    emit("scf.reduce", [reduced], regions=regions)


def switch(flag: Operand, default: Target, cases: Mapping[int, Target]) -> None:
    """Branches on `flag`. Each target is a Block, or a pair of a Block and its arguments."""
    pairs = [t if isinstance(t, tuple) else (t, ()) for t in (default, *cases.values())]
    scopes = [Block._scope_of(block) for block, _ in pairs]
    first, *rest = (
        as_values(arguments, types_of(arguments_of(scope)))
        for scope, (_, arguments) in zip(scopes, pairs, strict=True)
    )
    flag = as_value(flag, "i32")
    attributes = {"case_operand_segments": str([len(group) for group in rest])}
    if cases:
        attributes["case_values"] = literal_text(list(cases), f"vector<{len(cases)}x{flag.type}>")
    operands = [[flag], first, [value for group in rest for value in group]]
    emit("cf.switch", operands, [], attributes, successors=scopes)


def mask(mask: Operand, body: Body | None = None, passthru: Operand | None = None) -> Any:
    """Masks the one op that `body()` builds. If that returns None, the op's results are yielded."""
    place = users_place()
    scope, outcome = run_region(body or (lambda: None), [])
    if outcome is None and len(scope.results) == 1 and not scope.has_ended:
        outcome = [Value._made(result, scope) for result in scope.results[0]]
    types = types_of(end_region(scope, "vector.yield", outcome, place=place))
    others = [] if passthru is None else as_values([passthru], types)
    return returned(emit("vector.mask", [[as_value(mask)], others], types, regions=[scope]))
