"""What the decorators give without signatures: a real ufunc for each mix of dtypes.

One ufunc that gained loops would not do. NumPy would take any that the operands can be cast to, so
a result would depend on the calls before it.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._portable import Portable
from .fixed import make_ufunc
from .loop import Loop, Operand, ResultChanged, result_dtype
from .overrides import hand_over, overriders
from .recipe import Recipe

_PYTHON_NUMBERS = (bool, int, float, complex)


def _type_of(operand: Any) -> Any:
    return type(operand) if type(operand) in _PYTHON_NUMBERS else np.asarray(operand).dtype


def _outputs(keywords: dict[str, Any]) -> tuple[Any, ...]:
    out = keywords.get("out")
    return out if isinstance(out, tuple) else ()


def _apply(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if method in ("reduce", "accumulate", "reduceat"):
        # Otherwise NumPy would look for a loop of int64, if the ufunc is named `add` or `multiply`.
        keywords = keywords | {"dtype": ufunc.types[0][-1]}
    return getattr(ufunc, method)(*inputs, **keywords)


def operands_for(recipe: Recipe, types: Sequence[Any]) -> tuple[Operand, ...]:
    """An output without core dimensions comes as an array of one element."""
    ranks = [len(core) or None for core in recipe.layout.inputs]
    ranks += [len(core) or 1 for core in recipe.layout.outputs if recipe.is_generalized]
    return tuple(map(Operand, types, ranks))


class DynamicUfunc(Portable):
    """Acts as a ufunc, and compiles for the dtypes of each call."""

    __name__: str

    def __init__(self, recipe: Recipe) -> None:
        functools.update_wrapper(self, recipe.kernel.py_func, updated=())
        self.py_func = recipe.kernel.py_func
        self.nin, self.nout, self.nargs = recipe.nin, recipe.nout, recipe.nin + recipe.nout
        self.signature = str(recipe.layout) if recipe.is_generalized else None
        self.identity = recipe.start
        self._recipe = recipe
        self._ufuncs: dict[object, np.ufunc] = {}

    def __repr__(self) -> str:
        return f"<vecir ufunc {self.__name__!r}>"

    @property
    def types(self) -> list[str]:
        """Of the loops so far."""
        return list(dict.fromkeys(ufunc.types[0] for ufunc in list(self._ufuncs.values())))

    @property
    def ntypes(self) -> int:
        return len(self.types)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if not self.nin <= len(args) <= self.nargs:
            raise TypeError(
                f"{self.__name__} takes from {self.nin} to {self.nargs} arguments, not {len(args)}"
            )
        if len(args) > self.nin:
            if "out" in keywords:
                raise TypeError(f"{self.__name__} got its outputs by position and as out=")
            keywords["out"] = args[self.nin :]
        return self._run("__call__", args[: self.nin], keywords, self._elementwise)

    def outer(self, a: Any, b: Any, /, **keywords: Any) -> Any:
        return self._run("outer", (a, b), keywords, self._elementwise)

    def at(self, a: Any, indices: Any, /, *b: Any) -> None:
        self._run("at", (a, indices, *b), {}, self._indexed)

    def reduce(
        self,
        array: Any,
        axis: Any = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        **keywords: Any,
    ) -> Any:
        keywords |= {"keepdims": True} if keepdims else {}
        return self._fold("reduce", (array,), axis, dtype, out, keywords)

    def accumulate(self, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None) -> Any:
        return self._fold("accumulate", (array,), axis, dtype, out, {})

    def reduceat(
        self, array: Any, indices: Any, axis: Any = 0, dtype: Any = None, out: Any = None
    ) -> Any:
        return self._fold("reduceat", (array, indices), axis, dtype, out, {})

    def _fold(
        self,
        method: str,
        inputs: tuple[Any, ...],
        axis: Any,
        dtype: Any,
        out: Any,
        keywords: dict[str, Any],
    ) -> Any:
        if self.nin != 2 or self.signature:
            raise ValueError(f"{method} needs a function of two numbers, unlike {self.__name__}")
        keywords |= {"axis": axis, "out": out} | ({} if dtype is None else {"dtype": dtype})
        return self._run(method, inputs, keywords, self._folding)

    def _run(
        self,
        method: str,
        inputs: tuple[Any, ...],
        keywords: dict[str, Any],
        choose: Callable[[tuple[Any, ...], dict[str, Any]], np.ufunc],
    ) -> Any:
        out = keywords.pop("out", None)
        if out is not None:
            keywords["out"] = out if isinstance(out, tuple) or out is ... else (out,)
        operands = (*inputs, *_outputs(keywords), keywords.get("where"))
        if others := overriders(operands):
            return hand_over(others, self, method, inputs, keywords)
        try:
            return _apply(choose(inputs, keywords), method, inputs, keywords)
        except ResultChanged:
            self._ufuncs.clear()
        return _apply(choose(inputs, keywords), method, inputs, keywords)

    # The ufunc for a call.

    def _ufunc(self, types: tuple[Any, ...], make: Callable[..., Loop]) -> np.ufunc:
        # A dtype equals the Python type that it is made from.
        key = make.__name__, types, tuple(map(type, types))
        if (ufunc := self._ufuncs.get(key)) is None:
            for each in types:
                if np.dtype(each).kind not in "biufc":
                    raise TypeError(f"{self.__name__} takes numbers, not the dtype {each}")
            native = [each if isinstance(each, type) else np.dtype(each.name) for each in types]
            ufunc = self._ufuncs[key] = make_ufunc(self._recipe, [make(*native)])
        return ufunc

    def _loop(self, *types: Any) -> Loop:
        operands = operands_for(self._recipe, types)
        if self._recipe.is_generalized:
            return Loop(self._recipe, operands)
        result = result_dtype(self._recipe, operands)
        return Loop(self._recipe, (*operands, Operand(result)), result)

    def _elementwise(self, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> np.ufunc:
        if self.signature:
            inputs += tuple(each for each in _outputs(keywords) if each is not None)
            if len(inputs) != self.nargs:
                raise TypeError(f"{self.__name__} has no signatures, so it needs all its outputs")
        types = tuple(map(_type_of, inputs))
        if self.signature or keywords.get("dtype") is None:
            return self._ufunc(types, self._loop)
        return self._ufunc((np.dtype(keywords["dtype"]),), self._loop_in)

    def _indexed(self, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> np.ufunc:
        if len(inputs) != self.nin + 1 or self.signature:
            raise ValueError(f"{self.__name__}.at takes an array, indices and {self.nin - 1} more")
        return self._ufunc(tuple(map(_type_of, (inputs[0], *inputs[2:]))), self._loop)

    def _loop_in(self, dtype: np.dtype[Any]) -> Loop:
        return Loop(self._recipe, (Operand(dtype),) * self.nargs)

    def _loop_from(self, dtype: np.dtype[Any]) -> Loop:
        """The result is an operand of the next step, so the dtype widens until it holds that."""
        result = result_dtype(self._recipe, [Operand(dtype)] * 2)
        if np.can_cast(result, dtype):
            return Loop(self._recipe, (Operand(dtype),) * 3, result)
        return self._loop_from(np.result_type(dtype, result))

    def _folding(self, inputs: tuple[Any, ...], keywords: dict[str, Any]) -> np.ufunc:
        if "dtype" in keywords:
            return self._ufunc((np.dtype(keywords["dtype"]),), self._loop_in)
        dtypes = [np.asarray(each).dtype for each in (inputs[0], *_outputs(keywords))]
        return self._ufunc((np.result_type(*dtypes),), self._loop_from)
