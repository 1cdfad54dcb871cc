"""The passes that users give: pipelines as text, patterns, and functions of a whole module."""

from __future__ import annotations

import difflib
import functools
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeAlias

import vecir._core as _core

from .._portable import Portable

if TYPE_CHECKING:
    from .._builder.graph import Op

Pass: TypeAlias = "str | Callable[[Op], object]"
Passes: TypeAlias = "Pass | Sequence[Pass]"


def name_of(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


class Pattern(Portable):
    """A function, and the names of the ops that it is offered."""

    def __init__(self, function: Callable[[Op], object], names: tuple[str, ...]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._names = function, names

    def __call__(self, op: Op) -> Any:
        return self._function(op)

    def __repr__(self) -> str:
        return f"<vecir pattern {name_of(self._function)} for {', '.join(self._names)}>"


def pattern(*names: str) -> Callable[[Callable[[Op], object]], Pattern]:
    """Make a function a pattern, which is offered each op that has one of these names.

    The builder's functions insert before that op. The function returns the values that replace the
    op's results, an empty tuple to erase an op without any, or None if it does not match.
    """
    from .._builder.table import dialects, has_op

    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError('vecir.pattern takes the names of ops, as in @vecir.pattern("arith.addf")')
    for name in names:
        if not has_op(name):
            known = [op for ops in dialects().values() for op in ops.values()]
            [nearest] = difflib.get_close_matches(name, known, 1, cutoff=0)
            raise ValueError(f"there is no op {name!r}; did you mean {nearest!r}?")

    def decorate(function: Callable[[Op], object]) -> Pattern:
        if not callable(function):
            raise TypeError(f"a pattern is a function of an op, not {type(function).__name__}")
        return Pattern(function, names)

    return decorate


def as_passes(given: Passes) -> tuple[Pass, ...]:
    passes: tuple[Any, ...] = tuple(given) if isinstance(given, list | tuple) else (given,)
    for each in passes:
        if not isinstance(each, str) and not callable(each):
            raise TypeError(
                "a pass is the text of a pipeline, a pattern or a function, not "
                f"{type(each).__name__}"
            )
    return passes


def _python_step(group: Sequence[Any]) -> _core.Step:
    from .._builder.editor import run_pass, run_patterns

    name = ", ".join(map(name_of, group)).encode(errors="backslashreplace").decode()
    if isinstance(group[0], Pattern):
        return name, functools.partial(run_patterns, group)
    return name, functools.partial(run_pass, group[0])


def _steps(passes: Sequence[Pass]) -> Iterator[_core.Step]:
    for are_patterns, group in groupby(passes, lambda each: isinstance(each, Pattern)):
        if are_patterns:
            yield _python_step(list(group))
        else:
            yield from (each if isinstance(each, str) else _python_step([each]) for each in group)


def steps_of(passes: Sequence[Pass]) -> tuple[_core.Step, ...]:
    """What the core runs. Patterns that stand next to each other are one step."""
    return tuple(_steps(passes))
