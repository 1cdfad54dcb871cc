"""Random kernels against the plain Python. VECIR_RANDOM_KERNELS=START:STOP runs other seeds."""

import os

import pytest
from kernel_generator import random_kernel
from kernel_tools import any_speed, assert_exact, define

import vecir

SEEDS = range(*map(int, os.environ.get("VECIR_RANDOM_KERNELS", "0:100").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_matches_python(eager_threads, seed):
    source, args = random_kernel(seed)
    print(source)
    with any_speed():
        assert_exact(vecir.jit(define(source), gather=("hardware", "scalar")[seed % 2]), *args)
