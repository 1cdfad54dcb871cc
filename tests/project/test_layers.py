"""Each folder of csrc/ uses only the folders above it."""

import re
from pathlib import Path

import pytest

CSRC = Path(__file__).parents[2] / "csrc"
LAYERS = [
    "support",
    "ir",
    "text",
    "rewrite",
    "dialect",
    "transform",
    "runtime",
    "codegen",
    "python",
]
FOREIGN = {"llvm-c": "codegen", "llvm": "codegen", "Python.h": "python", "numpy": "python"}


def test_every_folder_is_a_layer():
    assert sorted(path.name for path in CSRC.iterdir()) == sorted(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_point_upwards(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    files = [path for path in (CSRC / layer).rglob("*") if path.is_file()]
    assert files
    for path in files:
        for quote, first in re.findall(r'^#include (["<])([^/">]+)', path.read_text(), re.M):
            assert first in allowed if quote == '"' else FOREIGN.get(first, layer) == layer, path


def test_operands_are_asked_for_by_names_that_exist():
    """`op_named` gives NULL for an op without that operand, which would hide a misspelling."""
    known = set(re.findall(r"(\w+):", "".join(path.read_text() for path in CSRC.rglob("ops.def"))))
    text = "".join(path.read_text() for path in CSRC.rglob("*.[ch]"))
    asked = set(re.findall(r'\bop_named(?:_group)?\([^";]*, "(\w+)"\)', text))
    assert len(asked) > 20 and asked <= known
