"""One loop of a ufunc: the types of its operands, and the kernel that NumPy runs for them.

csrc/python/inner_loop.c says what that kernel is given.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from .._errors import CompileError, compile_error
from .._frontend.arrays.assignment import writing
from .._frontend.arrays.shapes import with_new_axes
from .._frontend.arrays.views import Array
from .._frontend.emitter import Emitter, Ir
from .._frontend.kinds import Kind, kind_of_type, numpy_kind
from .._frontend.registry import FUNCTIONS, Implementation, recognizes
from .._frontend.signals import DeadEnd, Refusal
from .._frontend.values.base import Value
from .._frontend.values.constants import NONE, Constant, is_none
from .._frontend.values.mixed import Mixed, by_case
from .._frontend.values.numbers import Number, Scalar
from .._kernels.kernel import Kernel, jit
from .._kernels.loops import prange
from .recipe import Recipe


class Operand(NamedTuple):
    type: np.dtype[Any] | type
    """A dtype, or the type of one of Python's numbers, which stays weak."""
    rank: int | None = None
    """Of the array that the function is given; None for a number."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.type)

    @property
    def kind(self) -> Kind:
        return kind_of_type(self.type) if isinstance(self.type, type) else numpy_kind(self.type)


class ResultChanged(CompileError):
    """A global has changed the type of a result, which a loop has been made for."""


@dataclass(frozen=True)
class _Intrinsic:
    """A function that builds its own IR when a kernel calls it."""

    emit: Implementation
    run: Callable[..., Any]

    def __call__(self, *args: Any) -> Any:
        return self.run(*args)


@recognizes
def _intrinsic(callee: object) -> Implementation | None:
    return callee.emit if isinstance(callee, _Intrinsic) else None


def _at_definition(recipe: Recipe, emit: Implementation, e: Emitter, *args: Value) -> Value:
    """Reports and errors name the user's function, and not the loop around it."""
    root = e.functions.tree_of(recipe.kernel._definition).root
    place = recipe.kernel._definition.filename, root.lineno, root.col_offset + 1
    try:
        with e.with_settings(location=place):
            return emit(e, *args)
    except Refusal as refusal:
        raise compile_error(str(refusal), place, refusal.error) from None


def _kernel_around(recipe: Recipe, iterations: _Intrinsic, own_step: _Intrinsic) -> Kernel:
    step = replace(own_step, emit=partial(_at_definition, recipe, own_step.emit))

    def inner_loop(count: int, operands: tuple[Any, ...]) -> None:
        for i in iterations(count, operands):
            step(i, operands)

    options = recipe.kernel._options
    kept = options.keys() & {"cache", "gather", "passes", "forceobj"}
    kernel: Kernel = jit(inner_loop, **{name: options[name] for name in kept})
    kernel._shares_code = recipe.kernel._shares_code
    return kernel


def call_function(e: Emitter, recipe: Recipe, args: Sequence[Value]) -> Value:
    return Constant(recipe.kernel).call(e, recipe.name, args, {})


def _result_of(e: Emitter, recipe: Recipe, args: Sequence[Value]) -> Number:
    result = call_function(e, recipe, args)
    if not isinstance(result, Number) and not (isinstance(result, Array) and not result.axes):
        raise Refusal(f"{recipe.name} must return a number, not {result.describe()}", TypeError)
    return result.number(e)


def _dtype_of(number: Number) -> np.dtype[Any]:
    return (number.carrier.promoted if isinstance(number, Mixed) else number.kind).dtype


def emit_result_dtype(e: Emitter, recipe: Recipe, inputs: Sequence[Operand]) -> np.dtype[Any]:
    """A function that only raises gets float64, since any dtype will do."""
    with e.trial(), suppress(DeadEnd):
        samples = [Scalar(each.kind, e.number(0, each.kind)) for each in inputs]
        return _dtype_of(_result_of(e, recipe, samples))
    return np.dtype(float)


def result_dtype(recipe: Recipe, inputs: Sequence[Operand]) -> np.dtype[Any]:
    """Of a function of numbers. It is found by translating a call, which is never compiled."""
    found = []

    def probe(e: Emitter, *_: Value) -> Value:
        found.append(emit_result_dtype(e, recipe, inputs))
        return NONE

    iterations = _Intrinsic(lambda e, count, _: FUNCTIONS[range](e, count), range)
    kernel = _kernel_around(recipe, iterations, _Intrinsic(probe, print))
    kernel._translate(kernel._key_of((0, ())))
    return found[-1]


@dataclass(frozen=True, eq=False)
class Loop:
    recipe: Recipe
    operands: tuple[Operand, ...]
    inferred: np.dtype[Any] | None = None
    """What `result_dtype` gave, if the loop's types were chosen by that."""

    @cached_property
    def kernel(self) -> Kernel:
        iterations = _Intrinsic(self._emit_iterations, lambda count, _: range(count))
        return _kernel_around(self.recipe, iterations, _Intrinsic(self._emit_step, self._run_step))

    def apply(self, e: Emitter, *numbers: Number) -> Value:
        """For a function of numbers. Its result is converted as by `astype`."""
        *kinds, output = (operand.kind for operand in self.operands)
        args = [number.cast(e, kind) for number, kind in zip(numbers, kinds, strict=True)]
        result = _result_of(e, self.recipe, args)
        if self.inferred is not None and _dtype_of(result) != self.inferred:
            raise ResultChanged(
                f"{self.recipe.name} now returns {_dtype_of(result)}, but its loop was made for "
                f"{self.inferred}; give the result's type in its signature",
                *e.location,
            )
        return by_case(e, lambda x: x.cast(e, x.kind.strong).cast(e, output), result)

    def fill(self, e: Emitter, cores: Sequence[Array]) -> None:
        """For a generalized ufunc. Each array has the loop's dtype, and only core dimensions."""
        args = [
            core.number(e).cast(e, operand.kind)
            if operand.rank is None
            else with_new_axes(e, core, range(operand.rank - core.rank))
            for core, operand in zip(cores, self.operands, strict=True)
        ]
        call_function(e, self.recipe, args)

    def _arrays(self, e: Emitter, operands: Value) -> list[Any]:
        """An input that is also the output, as in `reduce`, comes as None."""
        given = operands.unpack(e, len(self.operands))
        return [given[-1] if is_none(each) else each for each in given]

    def _emit_iterations(self, e: Emitter, count: Value, operands: Value) -> Value:
        """Iterations that share their output, as those of `reduce` do, stay in order."""
        layout, last = self.recipe.layout, self._arrays(e, operands)[-1]
        is_spread = self.recipe.target == "parallel" and last.rank > len(layout.operands[-1])
        return FUNCTIONS[prange if is_spread else range](e, count)

    def _emit_step(self, e: Emitter, i: Value, operands: Value) -> Value:
        at: Ir = i.number(e).to_index(e)
        cores = [
            array.at(e, {0: at}) if array.rank > len(core) else array
            for array, core in zip(
                self._arrays(e, operands), self.recipe.layout.operands, strict=True
            )
        ]
        if self.recipe.is_generalized:
            self.fill(e, cores)
            return NONE
        result = self.apply(e, *(core.number(e) for core in cores[:-1]))
        with writing(e, cores[-1]) as output:
            output.store(e, [], result.number(e))
        return NONE

    def _run_step(self, i: int, operands: tuple[Any, ...]) -> None:
        """The same in plain Python, for VECIR_DISABLE_JIT and `forceobj`."""
        args = []
        for given, core, (type_, rank) in zip(
            operands, self.recipe.layout.operands, self.operands, strict=True
        ):
            view = operands[-1] if given is None else given
            view = view[i, ...] if view.ndim > len(core) else view
            if rank is None:
                args.append(view.item() if isinstance(type_, type) else view[()])
            else:
                args.append(view if view.ndim == rank else view[None])
        if self.recipe.is_generalized:
            self.recipe.kernel(*args)
        else:
            view[...] = np.asarray(self.recipe.kernel(*args[:-1]))
