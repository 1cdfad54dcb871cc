"""Checks of the model against mlir-runner, on many programs at once."""

import re
import subprocess
from collections import defaultdict

import numpy as np
from mlir_tools import run_main, run_tool

import vecir

from . import accesses, arithmetic, control, lanes, views
from .block import Block
from .model import INDEX, dtype_of, listed, scalar, spell, to_numpy, types, width
from .ours import BOUNDARIES
from .program import assert_same

LINEARIZE = "linearize-gather-indices"
# LLVM cannot always pass short masks in the registers of AVX-512.
NO_AVX512 = "--mattr=-avx512f"
# MLIR's in-place analysis misses that a callee may return a tensor twice, so it then always copies.
LOWERING = [
    "func.func(lower-vector-mask)",
    "convert-elementwise-to-linalg",
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " copy-before-write}",
    "convert-bufferization-to-memref,memref-expand",
    "func.func(test-vector-scan-lowering,lower-vector-multi-reduction)",
    "convert-vector-to-scf{full-unroll}",
    "convert-linalg-to-loops,lower-affine,scf-forall-to-for,convert-scf-to-cf",
    "expand-strided-metadata,lower-affine,convert-vector-to-llvm,convert-math-to-llvm",
    "convert-math-to-libm",
    "convert-arith-to-llvm,convert-to-llvm",
    "reconcile-unrealized-casts",
]


def argument(b, type, content):
    if type.kind != "memref":
        return b.constant(type, content)
    buffer = views.blank(b, "memref.alloc", type)
    if not type.rank:
        return accesses.store_at(b, buffer, b.constant(scalar(type.element), content), [])
    at, values = [b.constant(INDEX, 0)] * type.rank, b.constant(type.static("vector"), content)
    promises = listed(["true"] * type.rank)
    text = f"vector.transfer_write {values}, {buffer}[{listed(at)}] {{in_bounds = [{promises}]}}"
    b.effect(f"{text} : {values.type}, {type}", None)
    return buffer


def show(b, x):
    """Prints the bits of each element."""
    x = control.whole_vector(b, x) if x.type.kind in ["tensor", "memref"] else x
    x = lanes.reshaped(b, x, (x.type.size,)) if x.type.kind == "vector" else x
    if x.type.is_float:
        x = arithmetic.reinterpreted("arith", b, x, x.type.of(f"i{width(x.type.element)}"), x)
    b.effect(f"vector.print {x} : {x.type}", None)


def shown(program):
    function = program.function
    return [*function.outputs, *(arg for arg in function.args if arg.type.kind == "memref")]


def caller(program, run):
    b, function = Block(program.theme), program.function
    program.theme.count += 10_000
    contents = zip(function.args, program.inputs(run), strict=True)
    args = [argument(b, arg.type, content) for arg, content in contents]
    text = f"func.call @{program.name}({listed(args)})"
    text += f" : ({types(args)}) -> ({types(function.outputs)})"
    results = b.several([output.type for output in function.outputs], text, None)
    for value in results + [arg for arg in args if arg.type.kind == "memref"]:
        show(b, value)
    return f"func.func @call_{program.name}() {{\n{spell(b.region([], []), {})}\nreturn\n}}"


def passes_for_mlir(text):
    """MLIR 22 lowers only one index vector, on contiguous memory, and its bufferization loses the
    elements of some tensors that loops carry, transfers write to or variables take. It has no
    lowering at all for a softmax, or for a gather or a scatter of the tensor dialect."""
    is_at_risk = re.search(r"(scf\.for|scf\.while|transfer_write).*tensor<|ml_program", text)
    if re.search(r"tensor\.(gather|scatter)|softmax", text):
        return f"generalize-linalg,{BOUNDARIES},export-to-mlir"
    is_indexed = re.search(r"vector\.(gather|scatter)", text)
    return f"{BOUNDARIES},{LINEARIZE}" if is_at_risk else LINEARIZE if is_indexed else ""


def in_mlir_form(texts):
    groups = defaultdict(str)
    for text in texts:
        groups[passes_for_mlir(text)] += f"{text}\n"
    for number, (passes, text) in enumerate(groups.items()):
        if passes:
            module = vecir.parse(text).run_passes(passes)
            if "vecir.check" in str(module):  # Bufferizing a reshape checks its sizes.
                module = module.run_passes("export-to-mlir")
            text = str(module).removeprefix("module {").removesuffix("}\n")
        yield text.replace("@__constant", f"@__constant{number}")


def printed_lines(text):
    pipeline = f"--pass-pipeline=builtin.module({','.join(LOWERING)})"
    if "_callee" not in text:
        pipeline = pipeline.replace(" copy-before-write", "")
    # On a few programs MLIR's bufferization crashes or never ends, as its memory happens to lie.
    lowered = run_tool("mlir-opt", text, pipeline, seconds=2 + len(text) / 200_000)
    return run_main(lowered, NO_AVX512).splitlines()


def read_back(line, type):
    numbers = [int(number) for number in re.findall(r"-?\d+", line)]
    if type.is_float:
        return np.array(numbers, f"i{width(type.element) // 8}").view(dtype_of(type.element))
    return to_numpy(np.array(numbers, object), type.element)


def check(programs, run=0):
    """Gives the seeds of the programs that MLIR takes for valid, but fails to lower."""
    callers = [program for program in programs if "_callee" in program.text]
    if 0 < len(callers) < len(programs):
        return check(callers, run) + check([p for p in programs if p not in callers], run)
    calls = "\n".join(f"call @call_{program.name}() : () -> ()" for program in programs)
    with np.errstate(all="ignore"):
        parts = [*in_mlir_form(f"{program.text}\n{caller(program, run)}" for program in programs)]
    text = "\n".join([*parts, f"func.func @main() {{\n{calls}\nreturn\n}}"])
    try:
        lines = iter(printed_lines(text))
    except (AssertionError, subprocess.TimeoutExpired):
        if len(programs) > 1:
            return check(programs[::2], run) + check(programs[1::2], run)
        run_tool("mlir-opt", text)
        return [programs[0].seed]
    for program in programs:
        inputs, results, afterwards = program.expected[run]
        function = program.function
        expected = dict(zip(function.args + function.outputs, afterwards + results, strict=True))
        for value in shown(program):
            given = [array.tolist() for array in inputs]
            what = f"under mlir-runner, given {given}: {value} of {program.name}"
            assert_same(read_back(next(lines), value.type), expected[value].ravel(), what)
    return []
