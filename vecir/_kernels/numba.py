"""The names that ported code still takes from Numba, known by their modules and classes alone."""

from __future__ import annotations

import sys
from functools import lru_cache
from types import MethodType
from typing import Any

import numpy as np

from .. import _options
from .loops import prange
from .signatures import numba_classes, parse_type
from .threads import get_num_threads

OUR_OWN = {"prange": prange, "pndindex": np.ndindex, "get_num_threads": get_num_threads}
UFUNC_CLASSES = {"DUFunc", "GUFunc"}


def numba_name(value: object) -> str | None:
    """That of a function or a class which Numba defines, or of a method of such a class."""
    is_theirs = str(getattr(value, "__module__", "")).partition(".")[0] == "numba"
    name = getattr(value, "__qualname__", None) if is_theirs else None
    return name if isinstance(name, str) else None


@lru_cache(_options.MOST_SHARED)
def _kernel_for(function: Any) -> Any:
    """For a dispatcher, or a plain function that Numba may compile."""
    from .kernel import decorator

    options = getattr(function, "targetoptions", {})
    is_closed = not getattr(function, "_can_compile", True)
    return decorator(
        boundscheck=options.get("boundscheck"),
        fastmath=options.get("fastmath"),
        signatures=function.nopython_signatures if is_closed else (),
        locals=getattr(function, "locals", None),
        warns_of_wrapping=True,
    )(function)


@lru_cache(_options.MOST_SHARED)
def _ufunc_for(ufunc: Any) -> Any:
    """For what `numba.vectorize` or `numba.guvectorize` has made."""
    from .._ufuncs import guvectorize, vectorize

    dispatcher = ufunc._dispatcher
    signatures = [loop.signature for loop in dispatcher.overloads.values()] if ufunc._frozen else []
    fastmath = dispatcher.targetoptions.get("fastmath", False)
    if ufunc.signature:
        return guvectorize(signatures, ufunc.signature, fastmath=fastmath)(dispatcher.py_func)
    return vectorize(signatures, fastmath=fastmath)(dispatcher.py_func)


def without_numba(value: Any) -> Any:
    """What means the same in vecir or NumPy; or else the value itself."""
    if "numba" not in sys.modules:
        return value
    classes = numba_classes(value)
    if "Dispatcher" in classes:
        return _kernel_for(value)
    if classes & UFUNC_CLASSES:
        return _ufunc_for(value)
    if isinstance(value, MethodType) and numba_classes(value.__self__) & UFUNC_CLASSES:
        return getattr(_ufunc_for(value.__self__), value.__name__, value)
    if classes & {"Number", "Boolean"}:
        return np.dtype(parse_type(value).dtype).type
    return OUR_OWN.get(numba_name(value) or "", value)


def overloads_of(function: object) -> list[str]:
    """The names of the functions that `numba.extending.overload` has registered for this one."""
    registry = getattr(sys.modules.get("numba.core.typing.templates"), "builtin_registry", None)
    return [
        template._overload_func.__qualname__
        for value, type in getattr(registry, "globals", ())
        if value is function
        for template in getattr(type, "templates", ())
        if hasattr(template, "_overload_func")
    ]


def jitable_kernel(function: object) -> Any:
    """For one that has `@register_jitable`, which leaves the function itself as it was."""
    is_jitable = any(name.startswith("register_jitable.") for name in overloads_of(function))
    return _kernel_for(function) if is_jitable else None
