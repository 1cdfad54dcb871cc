"""The examples in the README, and on the pages that show them as plain code."""

import pytest
from doc_examples import run_examples


@pytest.mark.parametrize(
    "name",
    [
        "../README.md",
        "kernels.md",
        "notation.md",
        "dtypes.md",
        "numba.md",
        "ufuncs.md",
        "vector-features.md",
        "builder.md",
        "reading-ir.md",
        "scripting.md",
        "experiments.md",
        "tensors.md",
        "cache.md",
        "guarantees.md",
        "arrays.md",
        "pickling.md",
    ],
)
def test_the_examples_run(name):
    run_examples(name)
