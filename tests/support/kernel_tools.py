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
from vecir import _core
from vecir.testing import assert_matches

INT_TYPES = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]
FLOAT_TYPES = [np.float16, np.float32, np.float64]
DTYPES = [np.bool_, *INT_TYPES, *FLOAT_TYPES]
_numbers = count()
_mprotect = ctypes.CDLL(None).mprotect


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


def runnable_cpus():
    """This CPU, as None, and the older ones whose code it can run."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    older = {"x86-64": "SSE2", "x86-64-v3": "AVX2"}
    return [None, *(cpu for cpu, feature in older.items() if features.get(feature))]


@contextmanager
def threads_at_once(threads):
    """That many threads, however little work a loop has."""
    before, work = vecir.get_num_threads(), _core.exchange_work_per_thread(1)
    vecir.set_num_threads(threads)
    try:
        yield
    finally:
        vecir.set_num_threads(before)
        _core.exchange_work_per_thread(work)


@contextmanager
def simd_at_width(width):
    """Each loop that can run in SIMD does, whatever that costs; 0 leaves it to the costs."""
    before = _core.exchange_forced_width(width)
    try:
        yield
    finally:
        _core.exchange_forced_width(before)


def assert_exact(compiled, *args):
    assert_matches(compiled, *args, rtol=0, atol=0)


def fenced(values, at_end=True):
    """A copy of 1-D `values` that touches a page which faults on any access."""
    page = mmap.PAGESIZE
    room = -(-max(values.nbytes, 1) // page) * page
    memory = mmap.mmap(-1, room + 2 * page)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    for fence in (start, start + page + room):
        assert _mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(page), 0) == 0
    offset = page + (room - values.nbytes if at_end else 0)
    copy = np.frombuffer(memory, values.dtype, len(values), offset)
    copy[:] = values
    return copy


def arranged(values, layout, at_end=True):
    """A copy of `values` in a layout, whose highest or lowest element touches such a page.

    In the layout "broadcast", the first element of each row stands for the whole row.
    """
    if layout == "Fortran":
        return arranged(values.T, "plain", at_end).T
    if layout == "reversed":
        return np.flip(arranged(np.flip(values), "plain", at_end))
    if layout == "swapped":
        return arranged(values.astype(values.dtype.newbyteorder()), "plain", at_end)
    if layout == "broadcast":
        firsts = arranged(values[..., :1], "plain", at_end)
        return np.ndarray(values.shape, values.dtype, firsts.base, 0, (*firsts.strides[:-1], 0))
    size = values.itemsize
    step = {"plain": size, "strided": 3 * size, "field": size + 1}[layout]
    memory = fenced(np.full(max(values.size * step - (step - size), 0), 0x55, np.uint8), at_end)
    strides = [step * math.prod(values.shape[axis + 1 :]) for axis in range(values.ndim)]
    copy = np.ndarray(values.shape, values.dtype, memory, 0, strides)
    copy[...] = values
    return copy


def memory_of(array):
    """The elements of an `arranged` array or of a view of it, and whatever lies between them."""
    if any(stride % array.itemsize for stride in array.strides):
        return array.ravel()
    return array.base.view(array.dtype)
