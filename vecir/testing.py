"""Checks of kernels, compiled functions and passes, and inputs to check them on."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from . import _core
from ._calls.arrays import Array
from ._errors import CompileError
from ._experiments.copies import Copier, arrays_in, copies_as_given, with_copies
from ._experiments.outcomes import argument_names, attempt, difference
from ._kernels.kernel import Kernel
from ._modules.module import Executable, Module, compile, parse
from ._modules.passes import Passes, as_passes

__all__ = ["assert_matches", "assert_preserves", "index_patterns"]


def __dir__() -> list[str]:
    """Completion offers the public names, and not what this file imports."""
    return __all__


def _spaced(step: int) -> Copier:
    def copy(array: Array) -> Array:
        room = np.zeros([size * abs(step) for size in array.shape], array.dtype)
        key: tuple[Any, ...] = (..., *[slice(None, None, step)] * array.ndim)
        view: Array = room[key]
        view[...] = array
        return view

    return lambda arrays: [copy(array) for array in arrays]


_LAYOUTS: dict[str, Copier] = {
    "as given": copies_as_given,
    "C order": lambda arrays: [array.copy("C") for array in arrays],
    "Fortran order": lambda arrays: [array.copy("F") for array in arrays],
    "every second element": _spaced(2),
    "reversed": _spaced(-1),
}


def _assert_alike(
    sides: dict[str, Callable[..., Any]],
    args: tuple[Any, ...],
    rtol: float | None,
    atol: float | None,
) -> None:
    """`sides` has what is tested and what it should equal, each under its name in messages."""
    __tracebackhide__ = True
    (tested_name, tested), (other_name, _) = sides.items()
    names, arrays = argument_names(tested, len(args)), arrays_in(args)
    overlap = any(np.shares_memory(*pair) for pair in combinations(arrays, 2))

    tried: set[tuple[tuple[int, ...], ...]] = set()
    has_returned = False
    for layout, copier in _LAYOUTS.items():
        runs = [with_copies(args, copier) for _ in sides]
        strides = tuple(array.strides for array in arrays_in(runs[0]))
        if strides in tried or (tried and overlap):
            continue
        tried.add(strides)
        actual, expected = map(attempt, sides.values(), runs)
        if not actual.has_raised and not expected.has_raised:
            has_returned, failure = True, difference(actual, expected, names, rtol, atol)
        elif actual.raised_as(expected):
            failure = None
        elif isinstance(actual.result, CompileError):
            raise actual.result
        else:
            failure = f"{tested_name} {actual.told()}, but {other_name} {expected.told()}"
        if failure:
            raise AssertionError(f"{tested.__name__}, with the layout '{layout}': {failure}")
    if not has_returned:
        warnings.warn(
            f"both sides only raised, so no result of {tested.__name__} was compared: "
            f"{expected.result!r}",
            stacklevel=3,
        )


def assert_matches(
    kernel: Callable[..., Any],
    *args: Any,
    reference: Callable[..., Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Run the kernel and a reference on copies of `args`, in several layouts, and compare them.

    The reference is `kernel.py_func` unless another is given. A function of an executable may take
    the kernel's place, and needs one. The two must return the same, leave the same in each array,
    or raise the same type of exception; it warns if they only raised. Integers must be equal. For
    floats, `rtol` defaults to 1e-2, 1e-4 and 1e-10 for float16, float32 and float64, and `atol` to
    a tenth of that share of the median expected magnitude. Arrays that overlap are tried only as
    given.
    """
    __tracebackhide__ = True
    sides: dict[str, Callable[..., Any]]
    if isinstance(kernel, Kernel):
        sides = {"the kernel": kernel, "the reference": reference or kernel.py_func}
    elif not isinstance(kernel, _core.Function):
        raise TypeError(
            "expected a function with @vecir.jit, or one of an executable such as "
            f"vecir.compile(module).name, not {type(kernel).__name__}"
        )
    elif reference is None:
        raise TypeError(f"{kernel.__name__} has no Python function of its own; give a reference=")
    else:
        sides = {"the function": kernel, "the reference": reference}
    _assert_alike(sides, args, rtol, atol)


def _only_function(executable: Executable) -> str:
    names: list[str] = list(vars(executable)["_Executable__functions"])
    if len(names) != 1:
        raise TypeError(
            f"the module has {len(names)} public functions, so function= must name one of {names}"
        )
    return names[0]


def assert_preserves(
    module: Module | Kernel | str | os.PathLike[str],
    passes: Passes,
    *args: Any,
    function: str | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Run a module before and after `module.run_passes(passes)`, and compare as `assert_matches`.

    `function` says which to call, if the module has several. For a kernel, the passes run on its
    vector IR, after any that it has already.
    """
    __tracebackhide__ = True
    before: Callable[..., Any]
    after: Callable[..., Any]
    if isinstance(module, Kernel):
        all_passes = (*module._options["passes"], *as_passes(passes))
        before, after = module, module.with_options(passes=all_passes)
    else:
        module = module if isinstance(module, Module) else parse(module)
        executable = compile(module)
        function = _only_function(executable) if function is None else function
        before, after = executable[function], compile(module.run_passes(passes))[function]
    _assert_alike({"after the passes it": after, "before them it": before}, args, rtol, atol)


def index_patterns(size: int, count: int, seed: int = 0) -> dict[str, Array]:
    """Arrays of `count` int64 indices into an array of `size` elements, by name.

    in order      0, 1, 2..., starting again at `size`
    reversed      the same, from the last element down
    strided       a step of 17, or the next with which each element is reached
    sorted        random, in rising order
    random        each element is as likely as any other
    clustered     runs of 64 that each stay within 32 neighbours
    all the same  one element
    negative      random, counted from the end
    """
    if operator.index(size) < 1 or operator.index(count) < 0:
        raise ValueError(f"size must be positive and count not negative, not {size} and {count}")
    rng, positions = np.random.default_rng(seed), np.arange(count, dtype=np.int64)
    step = next(step for step in range(17, size + 18) if np.gcd(step, size) == 1)
    near = min(size, 32)
    starts = rng.integers(0, size - near + 1, count // 64 + 1)
    return {
        "in order": positions % size,
        "reversed": size - 1 - positions % size,
        "strided": positions * step % size,
        "sorted": np.sort(rng.integers(0, size, count)),
        "random": rng.integers(0, size, count),
        "clustered": starts[positions // 64] + rng.integers(0, near, count),
        "all the same": np.full(count, rng.integers(size)),
        "negative": rng.integers(-size, 0, count),
    }
