"""`raise` and `assert`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from inspect import isfunction

from ..emitter import Condition, Emitter, Ir
from ..kinds import FLOAT, INT, UINT64
from ..signals import Refusal
from ..values.base import Value
from ..values.choices import by_choice
from ..values.constants import NONE, Constant
from ..values.numbers import Literal, Number
from ..values.texts import RuntimeText, is_text, text_of
from ..values.tuples import Tuple
from .expressions import evaluate, evaluate_all, test
from .frame import Frame

MOST_NUMBERS = 3  # that the op `vecir.check` takes


def _listed(values: Sequence[Value]) -> Value:
    """The text of a tuple, which is how Python shows an exception with several arguments."""
    pieces: list[Value] = [Constant("(")]
    for value in values:
        shown = Constant(repr(value.value)) if isinstance(value, Constant) else value
        pieces += [Constant(", ")] * (len(pieces) > 1) + [shown]
    return text_of([*pieces, Constant(",)" if len(values) == 1 else ")")])


def _spell(e: Emitter, value: Value, operands: list[Ir]) -> str:
    if isinstance(value, Constant | Literal):
        return str(value.value)
    if isinstance(value, Tuple):
        return _spell(e, _listed(value.values), operands)
    if isinstance(value, RuntimeText):
        return "".join(_spell(e, piece, operands) for piece in value.pieces)
    if not isinstance(value, Number) or len(operands) == MOST_NUMBERS:
        raise Refusal(f"an exception takes constant strings, and up to {MOST_NUMBERS} numbers")
    if value.kind.is_float:
        operands.append(e.op("arith.bitcast", value.convert(e, FLOAT), to=INT))
        return "{f}"
    operands.append(value.convert(e, INT))
    return "{u}" if value.kind == UINT64 else "{}"


def _raise_unless(
    e: Emitter, condition: Condition, error: type[BaseException], args: Sequence[Value]
) -> None:
    def check(*given: Value) -> Value:
        operands: list[Ir] = []
        message = _spell(e, _listed(given) if len(given) > 1 else text_of(given), operands)
        e.check(condition, error, message, *operands, is_verbatim=True)
        return NONE

    by_choice(e, check, *args)


def run_assert(frame: Frame, node: ast.Assert) -> None:
    if not __debug__:
        return
    e, holds = frame.e, test(frame, node.test)

    def fail_unless(condition: Condition) -> None:
        _raise_unless(e, condition, AssertionError, [evaluate(frame, node.msg)] if node.msg else [])
        if condition is False:
            frame.path.end()

    if node.msg is None or isinstance(node.msg, ast.Constant):
        fail_unless(holds)
    else:
        live = frame.liveness.after[node]
        frame.path.branch(holds, lambda: None, lambda: fail_unless(False), live)


def run_raise(frame: Frame, node: ast.Raise) -> None:
    call = node.exc if isinstance(node.exc, ast.Call) else None
    named = call.func if call else node.exc
    error = getattr(evaluate(frame, named), "value", None) if named and not node.cause else None
    if not isinstance(error, type) or not issubclass(error, BaseException):
        raise Refusal('a kernel raises only a new exception, as in raise ValueError("text")')
    args = evaluate_all(frame, call.args) if call else ()
    is_message = all(map(is_text, args))
    if (call and call.keywords) or (isfunction(error.__init__) and (args[1:] or not is_message)):
        raise Refusal(f"in a kernel, {error.__name__} takes only a message")
    _raise_unless(frame.e, False, error, args)
    frame.path.end()
