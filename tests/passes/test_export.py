"""A kernel's IR, as text that MLIR's own tools take."""

import numpy as np
import pytest
from mlir_tools import run_tool

import vecir


def take(table, keys, out):
    for i in range(len(keys)):
        out[i] = table[keys[i], keys[i] // 2]


def histogram(table, keys, out):
    for i in vecir.prange(len(keys)):
        out[keys[i]] += table[0, 1]


def search(table, keys, out):
    for i in range(len(keys)):
        row = np.zeros(2)
        row[1] = keys[i]
        if row[1] > 7:
            print(i)
            break
        out[i] = row.sum()


@pytest.mark.parametrize("function", [take, histogram, search])
def test_a_kernel_is_exported(rng, function):
    table, keys, out = rng.integers(9, size=(9, 9)) / 2, rng.integers(-3, 9, 99), np.zeros(99)
    seen = vecir.jit(function).inspect(table, keys, out, cpu="x86-64-v3")
    exported = str(vecir.parse(seen.ir).run_passes("export-to-mlir"))
    exe = vecir.compile(run_tool("mlir-opt", exported, "--canonicalize"))
    expected = out.copy()
    function(table, keys, expected)
    exe[function.__name__](table, keys, out)
    assert (out == expected).all()
    if function is not search:
        with pytest.raises(AssertionError, match="IndexError"):
            exe[function.__name__](table, keys + 99, out)
