"""Short runs of the random IR programs, and what longer ones have found."""

import itertools
import re
from functools import cache

import numpy as np
import pytest
import random_programs
from mlir_tools import run_tool, tool_path
from random_ir import ours, theirs
from random_ir.block import MAKER_OF, MAKERS
from random_ir.model import all_ops
from random_ir.program import Program, assert_same
from shrinking import assert_seeds_pass, shrink

import vecir


def test_programs_match_their_model():
    assert_seeds_pass(
        random_programs, [seed for seed in range(200) if seed % random_programs.BATCH]
    )


@pytest.mark.parametrize("seed", range(250, 258))
def test_every_version_of_a_program_matches_its_model(seed):
    assert ours.check(Program(seed))


def test_the_model_matches_mlir_runner():
    tool_path("mlir-runner")
    not_lowered = theirs.check(random_programs.portable(range(50, 250)))
    assert len(not_lowered) < 10  # How many of them crash mlir-opt varies from run to run.


def test_mlir_accepts_the_programs_and_what_passes_make_of_them():
    modules = [vecir.parse(program.text) for program in random_programs.portable(range(200, 260))]
    for passes in ["cse", "canonicalize", ours.BOUNDARIES]:
        changed = [module.run_passes(f"{passes},linearize-gather-indices") for module in modules]
        run_tool("mlir-opt", "\n".join(m.to_text(generic=passes == "cse") for m in changed))


@cache
def focused_programs():
    """For each op that the generator can focus on, the first program that has it."""
    found = []
    for number, op in enumerate(MAKER_OF):
        tries = (Program(10_000 + 100 * number + n, focus=op) for n in range(100))
        found.append(next(p for p in tries if re.search(rf"{op}\b", p.text)))
    return found


def test_the_generator_can_focus_on_each_named_op():
    names = {name for name, *_ in vecir._core.Builder.op_rows()}
    structured = {name for name in names if name.startswith(("linalg.", "index."))}
    assert structured - set(MAKER_OF) == {
        f"linalg.{op}" for op in ["generic", "fill", "index", "yield"]
    }


def test_each_focused_op_matches_its_model():
    programs = focused_programs()
    exe = vecir.compile("\n".join(program.text for program in programs))
    for program in programs:
        ours.assert_runs_right(program, exe[program.name], program)


def test_each_focused_op_matches_mlir_runner():
    tool_path("mlir-runner")
    assert theirs.check(focused_programs()) == []


def test_each_focused_op_goes_through_mlir_opt_and_back():
    """Generalizing shows the bodies and the maps that the custom form leaves out."""
    text = "\n".join(program.text for program in focused_programs())
    generalize, generic = "--linalg-generalize-named-ops", "--mlir-print-op-generic"
    expected = run_tool("mlir-opt", text, generalize)
    for source in [
        text,
        run_tool("mlir-opt", text),
        *(run_tool("mlir-opt", text, flag) for flag in [generic, "--mlir-print-debuginfo"]),
    ]:
        for is_generic in [False, True]:
            printed = vecir.parse(source).to_text(generic=is_generic)
            assert run_tool("mlir-opt", printed, generalize) == expected


def test_the_programs_use_every_maker():
    programs = [Program(seed) for seed in range(600)]
    assert {maker for program in programs for maker in program.theme.makers} == set(MAKERS)


def programs_with(*words):
    programs = map(Program, itertools.count())
    return (program for program in programs if all(word in program.text for word in words))


def test_a_program_shrinks_to_the_op_that_matters():
    def fails(program):
        vecir.parse(program.text)
        return "vector.transpose" in program.text

    small = shrink(next(programs_with("vector.transpose", "scf.for")), Program.smaller, fails)
    assert len(list(all_ops(small.function))) <= 2


COUNTER = """
memref.global "private" @live : memref<i64> = dense<0>
func.func @count(%change: i64) -> i64 {
    %live = memref.get_global @live : memref<i64>
    %old = memref.load %live[] : memref<i64>
    %new = arith.addi %old, %change : i64
    memref.store %new, %live[] : memref<i64>
    return %new : i64
}"""
COUNTED = "%change_NAME = arith.constant {} : i64  func.call @count(%change_NAME) : (i64) -> i64"


def spoil(release):
    buffer, type, element = release.groups()
    junk = f"%junk_NAME = arith.constant {'-7.0' if element[0] == 'f' else 1} : {element}"
    fill = f"linalg.fill ins(%junk_NAME : {element}) outs({buffer} : {type})"
    return f"{junk} {fill} {COUNTED.format(-1)}"


def with_counted_buffers(text):
    """Counts the buffers that are not freed yet, and fills a buffer with junk as it is freed."""
    text = re.sub(r"%(\w+) = memref.alloc\(.*", r"\g<0> " + COUNTED.format(1), text)
    text = re.sub(r"memref.dealloc (\S+) : (memref<[\d?x]*(\w+).*)", spoil, text)
    lines = [line.replace("NAME", str(i)) for i, line in enumerate(text.splitlines())]
    return "\n".join([*lines[:-1], COUNTER, "}"])


def test_each_buffer_is_freed_once_after_its_last_use_or_is_returned():
    programs = (
        p for p in programs_with("tensor", "scf.") if not re.search(r"memref|\bcf\.", p.text)
    )
    for program in itertools.islice(programs, 40):
        text = str(vecir.parse(program.text).run_passes(ours.BOUNDARIES))
        exe = vecir.compile(with_counted_buffers(text))
        for inputs, expected, _ in program.expected:
            given, before = [array.copy() for array in inputs], exe.count(0)
            results = ours.results_of(program, exe[program.name], given)
            for result, right in zip(results, expected, strict=True):
                assert_same(result, right, program)
            outputs = zip(results, program.function.outputs, strict=True)
            buffers = [result for result, value in outputs if value.type.kind == "tensor"]
            new = [b for b in buffers if not any(np.shares_memory(b, array) for array in given)]
            assert exe.count(0) - before == len(new), program


@pytest.mark.parametrize("lanes", [2, 4, 8])
@pytest.mark.parametrize("boundscheck", [False, True])
def test_two_indices_that_share_a_word_stay_apart(each_cpu, boundscheck, lanes):
    take = vecir.compile(
        """func.func @take(%m: memref<8xf32>, %at: vector<4xi32>) -> vector<4xf32> {
          %c0 = arith.constant 0 : index
          %one = arith.constant dense<1> : vector<4xi32>
          %three = arith.constant dense<3> : vector<4xi32>
          %four = arith.constant dense<4> : vector<4xi32>
          %on = arith.constant dense<true> : vector<4xi1>
          %zeros = arith.constant dense<0.0> : vector<4xf32>
          %rows = arith.andi %at, %one : vector<4xi32>
          %starts = arith.muli %rows, %four : vector<4xi32>
          %ends = arith.addi %starts, %three : vector<4xi32>
          %r = vector.gather %m[%c0] [%ends], %on, %zeros
            : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
          return %r : vector<4xf32>
        }""".replace("vector<4", f"vector<{lanes}"),
        boundscheck=boundscheck,
        gather="scalar",
    ).take
    table, at = np.arange(8, dtype="f4"), np.arange(lanes, dtype="i4")
    assert take(table, at).tolist() == table[(at & 1) * 4 + 3].tolist()


@pytest.mark.parametrize("passes", ["one-shot-bufferize", ours.BOUNDARIES])
def test_an_affine_loop_may_carry_a_tensor(passes):
    module = vecir.parse("""func.func @f(%t: tensor<4xindex>) -> tensor<4xindex> {
      %r = affine.for %i = 1 to 3 iter_args(%now = %t) -> tensor<4xindex> {
        %next = tensor.insert %i into %now[%i] : tensor<4xindex>
        affine.yield %next : tensor<4xindex>
      }
      return %r : tensor<4xindex>
    }""")
    assert vecir.compile(module.run_passes(passes)).f(np.full(4, 9)).tolist() == [9, 1, 2, 9]
