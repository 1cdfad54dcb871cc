"""What a type checker makes of a program that uses vecir."""

import re

from processes import start_python

PROGRAM = """\
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import vecir
from vecir.dialects import vector


@vecir.jit
def total(x: NDArray[np.float64], scale: float = 1.0) -> float:
    s = 0.0
    for i in vecir.lanes(len(x), width=8):
        s += x[i] * scale
    return s


@vecir.jit(cache=True)
def twice(n: int) -> tuple[int, int]:
    return n, n


def describe(kernel: vecir.Kernel) -> str:
    return kernel.__name__ + kernel.inspect(1).report


answer: float = total(np.ones(3), scale=2) + total.py_func(np.ones(3)) + twice(1)[0]
text: str = describe(twice) + vecir.parse(Path("a.mlir")).run_passes("cse").to_text()
vecir.compile(text, boundscheck=False).main(1)
vecir.testing.assert_matches(total, np.ones(3))
built: vecir.Module = vecir.build("vector<4xf32>")(lambda v: vector.shuffle(v, v, [0, 5]))

total("text")  # arg-type
total.py_func(np.ones(3), factor=2)  # call-arg
text = twice(1)  # assignment
vecir.jit(colour=True)  # call-overload
vecir.lanes(1.5)  # arg-type
vecir.pars  # attr-defined
vector.gathr  # attr-defined
"""


def test_mypy_accepts_right_calls_and_finds_wrong_ones(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    settings = ["--strict", "--config-file=", "--follow-imports=silent", "--cache-dir=/dev/null"]
    output, errors = start_python("-m", "mypy", *settings, program).communicate()
    found = re.findall(r":(\d+): error: .*\[([a-z-]+)\]$", output, re.M)
    lines = enumerate(PROGRAM.split("\n"), 1)
    expected = [(str(number), line.split("# ")[1]) for number, line in lines if "# " in line]
    assert found == expected, output + errors
