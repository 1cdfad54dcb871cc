"""Calls of these ufuncs from kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._frontend.arithmetic.ufuncs import as_results
from .._frontend.arrays.assignment import apart_from, as_array, assign, copy, writing
from .._frontend.arrays.elementwise import elementwise
from .._frontend.arrays.expression import DEAR, allocate
from .._frontend.arrays.expression import Operand as Read
from .._frontend.arrays.indexing import locate, scatter_all
from .._frontend.arrays.shapes import common_sizes, require_equal, stretched
from .._frontend.arrays.traversal import nest
from .._frontend.arrays.views import Array
from .._frontend.effects import Effects
from .._frontend.emitter import Emitter, Ir
from .._frontend.kinds import Kind, seen_by_numpy
from .._frontend.library.elementwise import into
from .._frontend.registry import Implementation, recognizes
from .._frontend.signals import DeadEnd, Refusal
from .._frontend.values.base import Value
from .._frontend.values.constants import NONE, is_none
from .._frontend.values.mixed import by_case
from .._frontend.values.numbers import Literal, Number, Scalar
from .._frontend.values.tuples import Tuple
from .decorators import recipe_of
from .dynamic import operands_for
from .fixed import owner_of
from .loop import Loop, Operand, emit_result_dtype
from .recipe import Core, Recipe


def _kind_of(e: Emitter, value: Value) -> Kind:
    return value.kind if isinstance(value, Number) else as_array(e, value).kind


@dataclass(frozen=True)
class Callee:
    ufunc: Any
    recipe: Recipe

    def loop(self, e: Emitter, kinds: Sequence[Kind | None]) -> Loop:
        """The one that a call from Python would run. None stands for a missing output."""
        recipe, owner = self.recipe, owner_of(self.ufunc)
        seen = [kind and seen_by_numpy(kind) for kind in kinds]
        types = [kind and (kind.python_type if kind.weak else kind.dtype) for kind in seen]
        if owner:
            given: Any = tuple(np.dtype(bool) if each is bool else each for each in types)
            try:
                dtypes = self.ufunc.resolve_dtypes(given)
            except TypeError:
                names = ", ".join(str(kind) for kind in kinds if kind)
                raise Refusal(f"{recipe.name} has no loop for {names}", TypeError) from None
            return next(x for x in owner.loops if tuple(o.dtype for o in x.operands) == dtypes)
        if not recipe.is_generalized:
            inputs = operands_for(recipe, types[:-1])
            return Loop(recipe, (*inputs, Operand(emit_result_dtype(e, recipe, inputs))))
        if not all(kinds):
            raise Refusal(
                f"{recipe.name} has no signatures, so it needs all its outputs", TypeError
            )
        return Loop(recipe, operands_for(recipe, types))


def _effects_of(e: Emitter, action: Callable[[], object]) -> Effects:
    effects = Effects(e.effects.plan)
    with e.with_settings(effects=effects), e.trial():
        action()
    return effects


# Functions of numbers.


def _map(e: Emitter, callee: Callee, args: Sequence[Value], out: Value) -> Value:
    name, output = callee.recipe.name, None if is_none(out) else _kind_of(e, out)

    def one_case(*numbers: Number) -> Value:
        return callee.loop(e, [*(number.kind for number in numbers), output]).apply(e, *numbers)

    def apply(*numbers: Value) -> Value:
        return by_case(e, one_case, *numbers, has_effects=True)

    given = [as_array(e, arg) if isinstance(arg, Tuple) else arg for arg in args]
    if not any(isinstance(arg, Array) and arg.axes for arg in given):
        return into(e, name, out, apply(*(arg.number(e) for arg in given)))

    def sample(arg: Value) -> Value:
        return Scalar(arg.kind, e.number(0, arg.kind)) if isinstance(arg, Array) else arg.number(e)

    try:
        effects = _effects_of(e, lambda: apply(*map(sample, given)))
    except DeadEnd:
        raise Refusal(f"{name} never returns for these types") from None
    if effects.writes or effects.prints:
        raise Refusal(
            f"{name} prints or writes to a global array, so a kernel can call it only on numbers"
        )
    result = elementwise(e, apply, given, DEAR)
    # An expression that is put off would not notice a change to the global arrays that it reads.
    if effects.parameters and isinstance(result, Array):
        result = result.stored(e)
    return into(e, name, out, result)


def _at(callee: Callee, e: Emitter, a: Value, indices: Value, b: Value | None = None, /) -> Value:
    recipe = callee.recipe
    if not isinstance(a, Array) or recipe.nin != 1 + (b is not None):
        raise Refusal(f"{recipe.name}.at takes an array, indices and {recipe.nin - 1} more")

    def combine(*numbers: Number) -> Number:
        return _map(e, callee, numbers[: recipe.nin], NONE).number(e)

    scatter_all(e, locate(e, a, indices), b or Literal(0), combine)
    return NONE


# Generalized ufuncs.


def _core_sizes(e: Emitter, recipe: Recipe, arrays: Sequence[Array | None]) -> dict[str, Ir]:
    cores = recipe.layout.operands
    sizes = {name: e.index(int(name)) for core in cores for name in core if name.isdigit()}
    for position, (array, core) in enumerate(zip(arrays, cores, strict=True)):
        if array is None:
            continue
        label = f"operand {position} of {recipe.name}"
        if array.rank < len(core):
            raise Refusal(f"{label} is {array.describe()}, with too few axes", ValueError)
        for name, size in zip(core, array.sizes[array.rank - len(core) :], strict=True):
            message = f"{label} has size {{}} for its core dimension {name}, and not {{}}"
            require_equal(e, size, sizes.setdefault(name, size), ValueError, message)
    for name in {name for core in cores for name in core} - sizes.keys():
        raise Refusal(f"no input of {recipe.name} gives the size {name}; pass out=", ValueError)
    return sizes


def _outer_part(array: Array, core: Core) -> Array:
    return array.with_axes(array.axes[: array.rank - len(core)])


def _written(e: Emitter, loop: Loop) -> list[bool]:
    """For each operand, whether it is an output or an input that the function writes to."""
    recipe = loop.recipe
    buffers: list[Ir] = []

    def fill_stand_ins() -> None:
        cores = [
            allocate(e, operand.kind.strong, [e.index(1)] * len(core))
            for operand, core in zip(loop.operands, recipe.layout.operands, strict=True)
        ]
        buffers.extend(core.source.buffer(e) for core in cores)
        with suppress(DeadEnd):
            loop.fill(e, cores)

    writes = _effects_of(e, fill_stand_ins).writes
    return [at >= recipe.nin or buffer in writes for at, buffer in enumerate(buffers)]


def _fill_all(e: Emitter, loop: Loop, arrays: Sequence[Array], outer: Sequence[Ir]) -> None:
    views = [
        stretched(e, array, [*outer, *array.sizes[array.rank - len(core) :]])
        for array, core in zip(arrays, loop.recipe.layout.operands, strict=True)
    ]

    def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
        with suppress(DeadEnd):
            loop.fill(e, [view.at(e, dict(enumerate(position))) for view in views])
        return []

    nest(e, outer, [], visit)


def _fill_apart(
    e: Emitter, loop: Loop, arrays: list[Array], outer: Sequence[Ir], written: Sequence[bool]
) -> None:
    """As in NumPy, the inputs are as they were before the call, also if an output overlaps them."""
    read = [at for at, is_written in enumerate(written) if not is_written]

    def guard(targets: Sequence[Array], *inputs: Array) -> None:
        if targets:
            with writing(e, targets[0]) as target:
                apart_from(e, target, list(map(Read, inputs)), partial(guard, targets[1:]))
        else:
            apart = dict(zip(read, inputs, strict=True))
            _fill_all(e, loop, [apart.get(at, array) for at, array in enumerate(arrays)], outer)

    targets = [array for array, is_written in zip(arrays, written, strict=True) if is_written]
    guard(targets, *(arrays[at] for at in read))


def _broadcast(e: Emitter, callee: Callee, args: Sequence[Value]) -> Value:
    recipe, cores = callee.recipe, callee.recipe.layout.operands
    for output in args[recipe.nin :]:
        if not isinstance(output, Array) and not is_none(output):
            raise Refusal(f"an output is an array, not {output.describe()}", TypeError)
    loop = callee.loop(e, [None if is_none(arg) else _kind_of(e, arg) for arg in args])
    kinds = [operand.kind.strong for operand in loop.operands]
    given = [
        None if is_none(arg) else as_array(e, arg, kind if isinstance(arg, Number) else None)
        for arg, kind in zip(args, kinds, strict=True)
    ]
    given = [array and array.stored(e) for array in given]
    sizes = _core_sizes(e, recipe, given)
    parts = [array and _outer_part(array, core) for array, core in zip(given, cores, strict=True)]
    outer = common_sizes(e, [part for part in parts if part])
    for part in filter(None, parts[recipe.nin :]):
        if part.rank != len(outer):
            raise Refusal(f"an output of {recipe.name} has too few axes", ValueError)
        for size, needed in zip(part.sizes, outer, strict=True):
            require_equal(e, size, needed, ValueError, "an output has size {} where {} is needed")

    operands = [
        array or allocate(e, kind, [*outer, *map(sizes.__getitem__, core)], will_be_filled=False)
        for array, kind, core in zip(given, kinds, cores, strict=True)
    ]
    cast = [
        a if a.kind == kind else copy(e, a, kind) for a, kind in zip(operands, kinds, strict=True)
    ]
    written = _written(e, loop)
    e.effects.check_early(e.effects.unchecked)
    _fill_apart(e, loop, cast, outer, written)
    for operand, seen, is_written in zip(operands, cast, written, strict=True):
        if is_written and seen is not operand:
            assign(e, operand, seen)
    outputs = zip(operands[recipe.nin :], args[recipe.nin :], strict=True)
    return as_results([array.as_item(e) if is_none(arg) else arg for array, arg in outputs])


def _call(callee: Callee, e: Emitter, /, *args: Value, out: Value = NONE) -> Value:
    recipe = callee.recipe
    if not is_none(out):
        args += tuple(out.values) if isinstance(out, Tuple) else (out,)
    missing = recipe.nin + recipe.nout - len(args)
    if not 0 <= missing <= recipe.nout or any(map(is_none, args[: recipe.nin])):
        raise Refusal(
            f"{recipe.name} takes {recipe.nin} inputs and {recipe.nout} outputs", TypeError
        )
    args += (NONE,) * missing
    if recipe.is_generalized:
        return _broadcast(e, callee, args)
    return _map(e, callee, args[:-1], args[-1])


# What is called.


def _as_callee(ufunc: object) -> Callee | None:
    recipe = recipe_of(ufunc)
    return Callee(ufunc, recipe) if recipe else None


@recognizes
def _ufunc(function: Any) -> Implementation | None:
    if callee := _as_callee(function):
        return partial(_call, callee)
    if not (callee := _as_callee(getattr(function, "__self__", None))):
        return None
    if function.__name__ != "at" or callee.recipe.is_generalized:
        raise Refusal(
            f"a kernel cannot call {callee.recipe.name}.{function.__name__}; write the loop, and "
            f"call {callee.recipe.name} in it"
        )
    return partial(_at, callee)
