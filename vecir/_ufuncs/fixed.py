"""Real `np.ufunc` objects, each with a fixed list of loops."""

from __future__ import annotations

import copyreg
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from .. import _core
from .._kernels.signatures import ANY, NONE, Declared, Signature
from .loop import Loop, Operand, result_dtype
from .recipe import Core, Recipe


@dataclass(frozen=True)
class Owner:
    """What `_core.owner_of_ufunc` gives for one of ours."""

    recipe: Recipe
    loops: tuple[Loop, ...]


def owner_of(anything: object) -> Owner | None:
    owner = _core.owner_of_ufunc(anything)
    return owner if isinstance(owner, Owner) else None


def _operand(recipe: Recipe, position: int, declared: Declared, core: Core) -> Operand:
    """An operand without core dimensions may come as an array of one element. An output must."""
    ranks: list[int | None] = [len(core)]
    if not recipe.is_generalized:
        ranks = [None]
    elif not core:
        ranks = [1, 0] if position >= recipe.nin else [None, 1, 0]
    rank = declared.rank if declared.sort == "array" else None
    if declared.dtype is None or rank not in ranks:
        needed = "a number" if ranks[0] is None else f"a {ranks[0]}-D array"
        raise TypeError(f"operand {position} of {recipe.name} must be {needed}, not {declared}")
    if declared.dtype.kind not in "biufc":
        raise TypeError(f"operand {position} of {recipe.name} must hold numbers, not {declared}")
    return Operand(np.dtype(declared.dtype.name), rank)


def loop_for(recipe: Recipe, signature: Signature) -> Loop:
    cores, given = recipe.layout.operands, signature.arguments
    needed = len(cores) if recipe.is_generalized else recipe.nin
    if len(given) != needed:
        raise TypeError(f"{recipe.name} takes {needed} arguments, which {signature} does not")
    if recipe.is_generalized and signature.result not in (ANY, NONE):
        raise TypeError(f"{recipe.name} fills its outputs, so {signature} must return void")
    if not recipe.is_generalized and signature.result != ANY:
        given += (signature.result,)
    operands = [_operand(recipe, at, declared, cores[at]) for at, declared in enumerate(given)]
    if len(operands) == len(cores):
        return Loop(recipe, tuple(operands))
    result = result_dtype(recipe, operands)
    return Loop(recipe, (*operands, Operand(result)), result)


def signature_of(loop: Loop) -> Signature:
    types = [
        Declared("number", each.dtype)
        if each.rank is None
        else Declared("array", each.dtype, each.rank)
        for each in loop.operands
    ]
    if loop.recipe.is_generalized:
        return Signature(NONE, tuple(types))
    return Signature(types[-1], tuple(types[:-1]))


def _reduce(usual: Callable[[Any], Any], ufunc: np.ufunc) -> Any:
    from .._stored import reduce

    return reduce(ufunc) if owner_of(ufunc) else usual(ufunc)


@cache
def _pickle_ours_by_value() -> None:
    """NumPy has each ufunc pickled by its name, and its class cannot be derived from."""
    usual = copyreg.dispatch_table.get(np.ufunc, np.ufunc.__reduce__)
    copyreg.pickle(np.ufunc, partial(_reduce, usual))


def make_ufunc(recipe: Recipe, loops: Sequence[Loop]) -> np.ufunc:
    """Of loops with the same dtypes, the first counts."""
    _pickle_ours_by_value()
    by_types: dict[bytes, Loop] = {}
    for loop in loops:
        by_types.setdefault(bytes(operand.dtype.num for operand in loop.operands), loop)
    owner, function = Owner(recipe, tuple(by_types.values())), recipe.kernel.py_func
    doc = (function.__doc__ or "").replace("\0", "").encode(errors="replace").decode()
    ufunc: np.ufunc = _core.make_ufunc(
        (owner, recipe.name, doc or None, b"".join(by_types), owner.loops, recipe.start),
        recipe.nin,
        recipe.nout,
        str(recipe.layout) if recipe.is_generalized else None,
        sum(1 << position for position in recipe.writable),
        recipe.identity is not None,
    )
    with suppress(TypeError):  # A ufunc has attributes of its own from NumPy 2.2 on.
        names = {name: getattr(function, name) for name in ("__module__", "__qualname__")}
        vars(ufunc).update(names, py_func=function, __wrapped__=function)
    return ufunc
