"""What the tests of Python kernels share."""

import ctypes
import linecache
import math
import mmap
import textwrap
import warnings
from contextlib import contextmanager
from itertools import count

import numpy as np

import vecir
from vecir.testing import assert_matches

INT_TYPES = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]
FLOAT_TYPES = [np.float16, np.float32, np.float64]
DTYPES = [np.bool_, *INT_TYPES, *FLOAT_TYPES]
_numbers = count()


def define(source, **names):
    """The last function in `source`, with its text registered as IPython does for a cell."""
    source = textwrap.dedent(source).lstrip("\n")
    filename = f"<kernel {next(_numbers)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    space = {
        "np": np,
        "math": math,
        "vecir": vecir,
        "lanes": vecir.lanes,
        "prange": vecir.prange,
        **names,
    }
    exec(compile(source, filename, "exec"), space)
    return list(space.values())[-1]


def kernel(source, **names):
    return vecir.jit(define(source, **names))


@contextmanager
def any_speed():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", vecir.PerformanceWarning)
        yield


def assert_exact(compiled, *args):
    assert_matches(compiled, *args, rtol=0, atol=0)


def fenced(values, at_end=True):
    """A copy of 1-D `values` that touches a page which faults on any access."""
    page = mmap.PAGESIZE
    room = -(-max(values.nbytes, 1) // page) * page
    memory = mmap.mmap(-1, room + 2 * page)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    for fence in (start, start + page + room):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(page), 0) == 0
    offset = page + (room - values.nbytes if at_end else 0)
    copy = np.frombuffer(memory, values.dtype, len(values), offset)
    copy[:] = values
    return copy
