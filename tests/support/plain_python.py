"""Compares a kernel with its plain function, on values of any kind."""

import copy
import warnings

import numpy as np
from kernel_tools import define

import vecir


def spelled(value):
    """Equal only for values of the same structure, classes, dtypes and numbers."""
    if isinstance(value, list | tuple):
        return type(value).__name__, [spelled(item) for item in value]
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, repr(value.tolist())
    return repr(value)


def outcome(function, args):
    args = copy.deepcopy(args)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return spelled((function(*args), args))
    except vecir.Error:
        raise
    except Exception as error:
        return type(error)


def assert_as_python(source, *calls, **names):
    """Each call is a tuple of arguments. `jit` decorates the helpers, for the kernel alone."""
    compiled = vecir.jit(define(source, jit=vecir.jit, **names))
    plain = define(source, jit=lambda function: function, **names)
    for args in calls or [()]:
        assert outcome(compiled, args) == outcome(plain, args), args
