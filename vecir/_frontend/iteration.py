"""What a `for` loop runs over."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce

from .. import _loops
from .arrays import at, read, steps_between
from .casts import from_index, to_index
from .emitter import Emitter
from .expressions import Expressions, call_with
from .values import FALSE, NONE, Array, Const, Ir, Refusal, Value, describe, is_none, known_int


@dataclass(frozen=True)
class Iteration:
    """A counter from `lower` up to `upper`, and the item that each of its values stands for."""

    lower: Ir
    upper: Ir
    item: Callable[[Ir], Value]
    marks: dict[str, str] = field(default_factory=dict)

    def from_zero(self, e: Emitter) -> Iteration:
        count = steps_between(e, self.lower, self.upper, e.index(1))
        return Iteration(
            e.index(0), count, lambda t: self.item(e.op("arith.addi", self.lower, t)), self.marks
        )


def _range(
    e: Emitter, start: Value, stop: Value | None = None, step: Value | None = None, /
) -> Iteration:
    lower, upper = (
        (e.index(0), to_index(e, start))
        if stop is None
        else (to_index(e, start), to_index(e, stop))
    )
    if step is None or known_int(step) == 1:
        return Iteration(lower, upper, lambda counter: from_index(e, counter))
    stride = to_index(e, step)
    e.check(e.compare("ne", stride, 0), ValueError, "a range's step must not be zero")

    def item(counter: Ir) -> Value:
        return from_index(e, e.op("arith.addi", lower, e.op("arith.muli", counter, stride)))

    return Iteration(e.index(0), steps_between(e, lower, upper, stride), item)


def _flag(name: str, value: Value) -> bool:
    if not isinstance(value, Const):
        raise Refusal(f"{name} must be a constant, or a global variable")
    return bool(value.value)


def _marked(loop: Iteration, marks: dict[str, bool], width: Value = NONE) -> Iteration:
    chosen = {f"vecir.{name}": "unit" for name, is_on in marks.items() if is_on}
    if not is_none(width):
        if not 1 <= (known_int(width) or 0) <= _loops.MOST_LANES:
            raise Refusal(
                f"width must be a constant from 1 to {_loops.MOST_LANES}, or a global "
                "variable that holds one"
            )
        chosen["vecir.lanes"] = str(known_int(width))
    return Iteration(loop.lower, loop.upper, loop.item, chosen)


def _lanes(
    e: Emitter,
    start: Value,
    stop: Value | None = None,
    step: Value | None = None,
    /,
    *,
    width: Value = NONE,
    parallel: Value = FALSE,
    assume_independent: Value = FALSE,
) -> Iteration:
    marks = {
        "lanes": True,
        "parallel": _flag("parallel", parallel),
        "independent": _flag("assume_independent", assume_independent),
    }
    return _marked(_range(e, start, stop, step), marks, width)


def _prange(
    e: Emitter,
    start: Value,
    stop: Value | None = None,
    step: Value | None = None,
    /,
    *,
    assume_independent: Value = FALSE,
) -> Iteration:
    return _marked(
        _range(e, start, stop, step),
        {"parallel": True, "independent": _flag("assume_independent", assume_independent)},
    )


Items = Iteration | tuple[Value, ...]
"""A tuple's loop is unrolled, since its items may differ in type."""


def _loop_of(items: Items) -> Iteration:
    if isinstance(items, tuple):
        raise Refusal("a tuple can be zipped only with tuples; index it instead")
    return items


def _zip(e: Emitter, first: Items, /, *others: Items, strict: Value = FALSE) -> Items:
    tuples = [items for items in (first, *others) if isinstance(items, tuple)]
    if len(tuples) > len(others) and (
        len(set(map(len, tuples))) == 1 or not _flag("strict", strict)
    ):
        return tuple(zip(*tuples, strict=False))
    loops = [_loop_of(items).from_zero(e) for items in (first, *others)]
    for loop in loops[1:] if _flag("strict", strict) else []:
        e.check(
            e.compare("eq", loop.upper, loops[0].upper),
            ValueError,
            "zip() got lengths {} and {}",
            loops[0].upper,
            loop.upper,
        )
    count = reduce(lambda x, y: e.op("arith.minsi", x, y), (loop.upper for loop in loops))
    marks = {name: value for loop in loops for name, value in loop.marks.items()}
    return Iteration(e.index(0), count, lambda t: tuple(loop.item(t) for loop in loops), marks)


def _enumerate(e: Emitter, items: Items, /, start: Value | None = None) -> Items:
    first = Const(0) if start is None else start
    known = known_int(first)
    if isinstance(items, tuple) and known is not None:
        return tuple((Const(position), item) for position, item in enumerate(items, known))
    loop, offset = _loop_of(items).from_zero(e), to_index(e, first)
    return Iteration(
        loop.lower,
        loop.upper,
        lambda t: (from_index(e, e.op("arith.addi", t, offset)), loop.item(t)),
        loop.marks,
    )


def _reversed(e: Emitter, items: Items, /) -> Items:
    if isinstance(items, tuple):
        return items[::-1]
    loop = items.from_zero(e)
    last = e.with_int("arith.addi", loop.upper, -1)
    return Iteration(
        loop.lower, loop.upper, lambda t: loop.item(e.op("arith.subi", last, t)), loop.marks
    )


RANGES: dict[object, Callable[..., Items]] = {
    range: _range,
    _loops.lanes: _lanes,
    _loops.prange: _prange,
}


ADAPTERS: dict[object, Callable[..., Items]] = {
    zip: _zip,
    enumerate: _enumerate,
    reversed: _reversed,
}


def items_of(frame: Expressions, node: ast.expr) -> Items:
    e = frame.e
    with frame.at(node):
        is_plain_call = isinstance(node, ast.Call) and not (
            isinstance(node.func, ast.Attribute) and node.func.attr == "copy"
        )
        callee = frame.evaluate(node.func) if isinstance(node, ast.Call) and is_plain_call else None
        function = callee.value if isinstance(callee, Const) and callee.value.__hash__ else None
        if isinstance(node, ast.Call) and function in RANGES:
            args, keywords = frame.call_arguments(node)
            return call_with(ast.unparse(node.func), RANGES[function], [e, *args], keywords)
        if isinstance(node, ast.Call) and function in ADAPTERS:
            nested = len(node.args) if function is zip else 1
            inner = [
                *(items_of(frame, arg) for arg in node.args[:nested]),
                *frame.evaluate_all(node.args[nested:]),
            ]
            keywords = {
                str(keyword.arg): frame.evaluate(keyword.value) for keyword in node.keywords
            }
            adapter = ADAPTERS[function]
            return call_with(ast.unparse(node.func), adapter, [e, *inner], keywords)

        value = frame.evaluate(node)
        if isinstance(value, tuple):
            return value
        if not isinstance(value, Array) or not value.spans:
            raise Refusal(
                f"cannot loop over {describe(value)}; use range, lanes, prange, an array or a tuple"
            )
        return Iteration(e.index(0), value.spans[0].size, lambda t: read(e, at(e, value, [t])))
