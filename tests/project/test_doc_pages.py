"""The examples in the README, and on the pages that show them as plain code."""

import re

import pytest
from doc_examples import DOCS, run_examples
from processes import run_python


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


def test_the_tutorial_passes_its_own_tests(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.S)
    (tmp_path / "test_bonds.py").write_text("\n\n".join(blocks))
    assert "6 passed" in run_python("-m", "pytest", "-q", str(tmp_path))
