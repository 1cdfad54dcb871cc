"""Measures and bounds the memory and the stack of this process."""

import ctypes
import gc
import os
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

IS_SANITIZED = "libasan" in os.environ.get("LD_PRELOAD", "")


def _status_bytes(field):
    return int(Path("/proc/self/statm").read_text().split()[field]) * resource.getpagesize()


def resident_bytes():
    gc.collect()
    return _status_bytes(1)


class _HeapSummary(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def heap_bytes():
    """What malloc has handed out and not got back."""
    gc.collect()
    library = ctypes.CDLL(None)
    if IS_SANITIZED:
        allocated_bytes = library["__sanitizer_get_current_allocated_bytes"]
        allocated_bytes.restype = ctypes.c_size_t
        return allocated_bytes()
    library.mallinfo2.restype = _HeapSummary
    counts = library.mallinfo2().counts
    return counts[4] + counts[7]  # hblkhd and uordblks


@contextmanager
def address_space_to_spare(size):
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (_status_bytes(0) + size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def on_stack_of(size, function, *args):
    before = threading.stack_size(size)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *args).result()
    finally:
        threading.stack_size(before)
