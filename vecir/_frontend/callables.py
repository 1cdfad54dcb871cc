"""What it means to call a Python object in a kernel, and what to say of one that cannot be."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from types import MethodType
from typing import Any

import numpy as np

from .._core import Dispatcher
from .._kernels.advice import NO_EXTENSIONS, NO_OBJECTS, NO_STRINGS, advice_on
from .._kernels.numba import jitable_kernel, numba_name, overloads_of
from .._kernels.signatures import numba_classes
from .emitter import Emitter
from .registry import FUNCTIONS, RECOGNIZERS, call_with
from .signals import Refusal
from .values.base import Keywords, Value, all_for_numpy
from .values.texts import computed, filled
from .values.tuples import Tuple

# These take lists and None as they are. All other functions get arrays and numbers for them.
PYTHONS_OWN = ("builtins", "_heapq", "_operator", "_functools", "vecir")
JOINERS = (np.concatenate, np.stack, np.hstack, np.vstack, np.dstack, np.column_stack)


def _takes_lists(function: Any) -> bool:
    package = str(getattr(function, "__module__", None)).partition(".")[0]
    return package in PYTHONS_OWN or function in JOINERS


def bind(
    name: str, signature: inspect.Signature, args: Sequence[Value], keywords: Keywords
) -> Keywords:
    """In the order of the parameters, but without those that take their defaults."""
    try:
        given = signature.bind(*args, **keywords).arguments
    except TypeError as error:
        raise Refusal(f"cannot call {name}: {error}") from None
    return {
        name: Tuple(given.get(name, ())) if part.kind is part.VAR_POSITIONAL else given[name]
        for name, part in signature.parameters.items()
        if name in given or part.kind is part.VAR_POSITIONAL
    }


def _is_named_tuple(function: Any) -> bool:
    """Not a subclass that makes its instances in a way of its own."""
    classes = function.__mro__ if isinstance(function, type) and issubclass(function, tuple) else ()
    return "_fields" in next((vars(each) for each in classes if "__new__" in vars(each)), ())


def _named_tuple(e: Emitter, named: Any, args: Sequence[Value], keywords: Keywords) -> Value:
    signature = inspect.signature(named)
    given = bind(named.__name__, signature, args, keywords)
    items = (
        given.get(name) or e.outer.value_of(name, part.default)
        for name, part in signature.parameters.items()
    )
    return Tuple(tuple(items), named)


def _string_method(e: Emitter, method: Any, args: Sequence[Value]) -> Value:
    if result := computed(e, method, args):
        return result
    if method.__name__ != "format":
        raise Refusal(NO_STRINGS)
    return filled(method.__self__, r"\{\}", args)


def _why_not(function: Any) -> str:
    if advice := advice_on(function):
        return advice
    is_own = inspect.isfunction(function) or inspect.ismethod(function)
    if numba_classes(function) or (is_own and overloads_of(function)):
        return NO_EXTENSIONS
    if is_own:
        return "decorate it with @vecir.jit"
    return NO_OBJECTS if isinstance(function, type) else "write it as a kernel, or call it outside"


def call_object(
    e: Emitter, name: str, function: Any, args: Sequence[Value], keywords: Keywords
) -> Value:
    if isinstance(function, MethodType) and isinstance(function.__func__, Dispatcher):
        args = [e.outer.value_of("self", function.__self__), *args]
        function = function.__func__
    if isinstance(function, Dispatcher):
        return e.functions.call(vars(function)["_definition"], args, keywords)
    if type(function).__hash__ is not None and function in FUNCTIONS:
        if not _takes_lists(function):
            args, keywords = all_for_numpy(e, args, keywords)
        return call_with(e, name, FUNCTIONS[function], args, keywords)
    if implementation := FUNCTIONS.get(f"numba.{numba_name(function)}"):
        return call_with(e, name, implementation, args, keywords)
    for recognize in RECOGNIZERS:
        if implementation := recognize(function):
            return call_with(e, name, implementation, *all_for_numpy(e, args, keywords))
    if _is_named_tuple(function):
        return _named_tuple(e, function, args, keywords)
    if isinstance(getattr(function, "__self__", None), str) and not keywords:
        return _string_method(e, function, args)
    if inspect.isfunction(function) and (kernel := jitable_kernel(function)):
        return call_object(e, name, kernel, args, keywords)
    raise Refusal(f"'{name}' cannot be called in a kernel; {_why_not(function)}")
