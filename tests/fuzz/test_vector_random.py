"""Seeded random cases of every vector op print what they print under mlir-runner."""

from pathlib import Path

import pytest
import vector_cases as cases
from mlir_tools import run_tool, tool_path

import vecir

GROUPS = {
    "moves": ([cases.moves], 60),
    "makers": ([cases.bitcast, cases.masks_and_steps, cases.zero_dimensions, cases.fma], 6),
    "reductions": ([cases.reduction, cases.multi_reduction, cases.scan], 16),
    "products": ([cases.contraction, cases.outerproduct], 16),
    "transfers": ([cases.transfer], 30),
    "accesses": ([cases.masked_access, cases.masked_access, cases.type_cast], 6),
}
MLIR_PASSES = [
    "--test-vector-scan-lowering",
    "--pass-pipeline=builtin.module(func.func(lower-vector-multi-reduction))",
    "--test-lower-to-llvm",
]


def outputs_of_mlir(functions):
    calls = [
        f'call @case{n}(%yes) : (i1) -> ()  vector.print str "#"' for n in range(len(functions))
    ]
    main = ["func.func @main() {", "%yes = arith.constant true", *calls, "return }"]
    text = "\n".join(functions + main)
    for flag in MLIR_PASSES:
        text = run_tool("mlir-opt", text, flag)
    folder = Path(tool_path("mlir-runner")).resolve().parent.parent / "lib"
    library = f"--shared-libs={folder}/libmlir_c_runner_utils.so"
    return run_tool("mlir-runner", text, "--entry-point-result=void", library).split("#")[:-1]


@pytest.mark.parametrize("group", GROUPS)
def test_values_match_mlir_runner(group, capsys):
    makers, count = GROUPS[group]
    functions = cases.functions(makers, 0, count)
    expected = outputs_of_mlir(functions)

    module = vecir.parse("\n".join(functions))
    canonical = str(module.run_passes("canonicalize"))
    run_tool("mlir-opt", canonical)
    for version in [canonical, str(module.run_passes("insert-checks,convert-to-llvm"))]:
        compiled = vecir.compile(version)
        for number, (function, theirs) in enumerate(zip(functions, expected, strict=True)):
            compiled[f"case{number}"](True)
            assert capsys.readouterr().out == theirs, function
