"""`vecir.vectorize` and `vecir.guvectorize`, which take Numba's arguments."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._kernels.kernel import Kernel, jit
from .._kernels.signatures import parse_signature
from .dynamic import DynamicUfunc
from .fixed import loop_for, make_ufunc, owner_of, signature_of
from .recipe import CoreLayout, Recipe, parse_layout


def _is_function(given: object) -> bool:
    return hasattr(given, "__code__") or hasattr(given, "py_func")


def _listed(signatures: Any) -> list[Any]:
    return list(signatures) if isinstance(signatures, list | tuple) else [signatures]


def _kernel_of(function: Any, options: dict[str, Any]) -> Kernel:
    if isinstance(function, Kernel):
        return function.with_options(**options) if options else function
    if not _is_function(function):
        raise TypeError(f"a ufunc is made from a Python function, not {type(function).__name__}")
    kernel: Kernel = jit(function, **options)
    return kernel


def _positional_names(kernel: Kernel) -> list[str]:
    parameters = kernel._definition.signature.parameters.values()
    return [part.name for part in parameters if part.kind <= part.POSITIONAL_OR_KEYWORD]


def _check_options(identity: Any, target: str) -> None:
    if target not in ("cpu", "parallel"):
        raise ValueError(f"target must be 'cpu' or 'parallel', not {target!r}")
    is_number = isinstance(identity, numbers.Number | np.bool_)
    if not is_number and identity is not None and str(identity) != "reorderable":
        raise ValueError(f"identity must be a number, None or 'reorderable', not {identity!r}")


def _written_inputs(
    kernel: Kernel, layout: CoreLayout, given: Sequence[int | str]
) -> tuple[int, ...]:
    names, positions = _positional_names(kernel)[: len(layout.operands)], set()
    for each in _listed(given):
        if each not in names and each not in range(-len(names), len(names)):
            raise ValueError(
                f"writable_args has {each!r}, which is no operand of {kernel.__name__}"
            )
        positions.add(names.index(each) if each in names else int(each) % len(names))
    return tuple(sorted(position for position in positions if position < len(layout.inputs)))


def _made(recipe: Recipe, signatures: Sequence[Any]) -> Any:
    count = recipe.nin + recipe.nout * recipe.is_generalized
    try:
        recipe.kernel._definition.signature.bind(*range(count))
    except TypeError as error:
        raise TypeError(f"cannot call {recipe.name} with {count} operands: {error}") from None
    if not signatures:
        return DynamicUfunc(recipe)
    return make_ufunc(recipe, [loop_for(recipe, parse_signature(each)) for each in signatures])


def vectorize(
    ftylist_or_function: Any = (), *, identity: Any = None, target: str = "cpu", **options: Any
) -> Any:
    """Make a function of numbers a NumPy ufunc.

    With a list of signatures, such as ["f4(f4, f4)", "f8(f8, f8)"], that is an `np.ufunc` with
    those loops. Without any, it compiles for the dtypes of each call. `identity` is the number that
    `reduce` starts from, or "reorderable". `target="parallel"` uses threads. The other options are
    those of `jit`.
    """
    _check_options(identity, target)
    if _is_function(ftylist_or_function):
        return vectorize(identity=identity, target=target, **options)(ftylist_or_function)
    signatures = [parse_signature(each) for each in _listed(ftylist_or_function)]

    def decorate(function: Callable[..., Any]) -> Any:
        kernel = _kernel_of(function, options)
        count = len(signatures[0].arguments if signatures else _positional_names(kernel))
        if not count:
            raise TypeError(f"{kernel.__name__} needs an argument to become a ufunc")
        return _made(
            Recipe(kernel, CoreLayout(((),) * count, ((),)), False, identity, target), signatures
        )

    return decorate


def guvectorize(
    *signatures_and_layout: Any,
    identity: Any = None,
    target: str = "cpu",
    writable_args: Sequence[int | str] = (),
    **options: Any,
) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that fills arrays a generalized NumPy ufunc.

    It takes a list of signatures, such as ["void(f8[:], f8[:], f8[:])"], and a layout, such as
    "(n),(n)->()". With just a layout, it compiles for the dtypes of each call, which must then pass
    the outputs. `writable_args` names inputs that must be writable. The other options are those of
    `vectorize`.
    """
    _check_options(identity, target)
    if len(signatures_and_layout) not in (1, 2):
        raise TypeError("guvectorize takes signatures and a layout, or just a layout")
    *given, text = signatures_and_layout
    layout = parse_layout(text)
    signatures = [parse_signature(each) for listed in given for each in _listed(listed)]

    def decorate(function: Callable[..., Any]) -> Any:
        kernel = _kernel_of(function, options)
        writable = _written_inputs(kernel, layout, writable_args)
        return _made(Recipe(kernel, layout, True, identity, target, writable), signatures)

    return decorate


def recipe_of(anything: object) -> Recipe | None:
    """None unless one of those decorators has made it."""
    if isinstance(anything, DynamicUfunc):
        return anything._recipe
    owner = owner_of(anything)
    return owner.recipe if owner else None


# Pickling.


def fields_of(ufunc: object) -> dict[str, Any] | None:
    """Those of its record, which `from_fields` takes. None for anything but one of our ufuncs."""
    recipe, owner = recipe_of(ufunc), owner_of(ufunc)
    if not recipe:
        return None
    return {
        "kernel": recipe.kernel,
        "signatures": tuple(str(signature_of(loop)) for loop in (owner.loops if owner else ())),
        "layout": str(recipe.layout) if recipe.is_generalized else None,
        "identity": recipe.identity,
        "target": recipe.target,
        "writable_args": recipe.writable,
    }


def from_fields(
    kernel: Kernel,
    signatures: tuple[str, ...],
    layout: str | None,
    writable_args: tuple[int, ...],
    **options: Any,
) -> Any:
    if layout is None:
        return vectorize(signatures, **options)(kernel)
    return guvectorize(signatures, layout, writable_args=writable_args, **options)(kernel)
