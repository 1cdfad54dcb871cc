"""Random kernels against the plain Python."""

from kernel_generator import random_kernel
from kernel_tools import any_speed, assert_exact, define

import vecir


def generate(seed):
    return random_kernel(seed)


def smaller(case):
    return ()


def check(case):
    source, args = case
    with any_speed():
        assert_exact(vecir.jit(define(source)), *args)
