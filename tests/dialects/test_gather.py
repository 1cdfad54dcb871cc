"""Gather and scatter with one index vector for each dimension: syntax, rules and execution."""

import re

import numpy as np
import pytest
from gather_cases import LAYOUTS, module_of, random_cases
from mlir_tools import run_tool

import vecir
from vecir.dialects import func, vector

EXAMPLE = """
func.func @f(%m: memref<?x10x?xf32>, %a: index, %ys: vector<2x3xi32>, %xs: vector<2x3xi32>,
             %on: vector<2x3xi1>, %v: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = vector.gather %m[%a, %a, %a] [%ys, %xs], %on, %v
    : memref<?x10x?xf32>, vector<2x3xi32>, vector<2x3xi1>, vector<2x3xf32> into vector<2x3xf32>
  vector.scatter %m[%a, %a, %a] [%ys, %xs], %on, %v
    : memref<?x10x?xf32>, vector<2x3xi32>, vector<2x3xi1>, vector<2x3xf32>
  return %r : vector<2x3xf32>
}"""


@pytest.mark.parametrize("generic", [False, True])
def test_text_reads_back(generic):
    module = module_of(random_cases(1))
    assert str(vecir.parse(module.to_text(generic=generic))) == str(module)


def test_generic_form_gives_the_group_sizes_unless_there_is_one_index_vector():
    text = vecir.parse(EXAMPLE).to_text(generic=True)
    assert text.count("operandSegmentSizes = array<i32: 1, 3, 2, 1, 1>") == 2
    single = vecir.parse(EXAMPLE.replace("%ys, %xs]", "%xs]"))
    assert "operandSegmentSizes" not in single.to_text(generic=True)
    theirs = run_tool("mlir-opt", single.to_text(generic=True), "--mlir-print-op-generic")
    assert str(vecir.parse(theirs)) == str(single)


RIGHT = {
    "base": ["memref<4x4xf32>"],
    "offsets": ["index"] * 2,
    "indices": ["vector<4xi32>"] * 2,
    "mask": ["vector<4xi1>"],
    "data": ["vector<4xf32>"],
}


def generic_access(op, alignment=4, results=None, **changes):
    groups = RIGHT | changes
    types = [type for group in groups.values() for type in group]
    sizes = ", ".join(str(len(group)) for group in groups.values())
    results = results if results is not None else groups["data"][0] * (op == "gather")
    return f"""func.func @f({", ".join(f"%{i}: {type}" for i, type in enumerate(types))}) {{
      "vector.{op}"({", ".join(f"%{i}" for i in range(len(types)))})
        <{{alignment = {alignment}, operandSegmentSizes = array<i32: {sizes}>}}>
        : ({", ".join(types)}) -> ({results})
      return
    }}"""


@pytest.mark.parametrize("op", ["gather", "scatter"])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base": ["vector<4x4xf32>"]}, "needs a ranked memref or a ranked tensor for 'base'"),
        ({"base": ["tensor<*xf32>"]}, "needs a ranked memref or a ranked tensor for 'base'"),
        ({"base": ["memref<*xf32>"]}, "needs a ranked memref or a ranked tensor for 'base'"),
        ({"offsets": ["index"]}, "one index for each of its base's 2 dimensions, not 1"),
        ({"offsets": ["index"] * 3}, "one index for each of its base's 2 dimensions, not 3"),
        ({"offsets": ["i32"] * 2}, "needs index for 'indices'"),
        ({"indices": []}, "needs at least one index vector"),
        ({"indices": ["vector<4xi32>"] * 3}, "3 index vectors, but its base has only 2"),
        ({"indices": ["vector<4xi32>", "vector<4xi64>"]}, "index vectors of one type"),
        ({"indices": ["vector<4xf32>"]}, "needs a vector of integers"),
        ({"indices": ["vector<5xi32>"]}, "index vectors of the shape of vector<4xf32>"),
        ({"indices": ["vector<[4]xi32>"]}, "index vectors of the shape of vector<4xf32>"),
        ({"mask": ["vector<2x2xi1>"]}, "needs vector<4xi1> for 'mask'"),
        ({"data": ["vector<4xf64>"]}, "the element type of its base, f32"),
        (
            {"indices": ["vector<i32>"], "mask": ["vector<i1>"], "data": ["vector<f32>"]},
            "rank 1 or more",
        ),
        ({"alignment": 0}, "positive power of two"),
        ({"alignment": -4}, "positive power of two"),
        ({"alignment": 12}, "positive power of two"),
    ],
)
def test_refused(op, changes, message):
    vecir.parse(generic_access(op))
    with pytest.raises(vecir.VerifyError, match=re.escape(message)) as caught:
        vecir.parse(generic_access(op, **changes))
    assert (caught.value.line, caught.value.column) == (2, 7)


@pytest.mark.parametrize(
    ("op", "base", "results", "message"),
    [
        ("gather", "memref<4x4xf32>", "vector<4xi32>", "'pass_thru'"),
        ("scatter", "memref<4x4xf32>", "memref<4x4xf32>", "none if it is a memref"),
        ("scatter", "tensor<4x4xf32>", "", "a result if its base is a tensor"),
        ("scatter", "tensor<4x4xf32>", "tensor<?x4xf32>", "needs tensor<4x4xf32> for 'result'"),
    ],
)
def test_refused_results(op, base, results, message):
    with pytest.raises(vecir.VerifyError, match=re.escape(message)) as caught:
        vecir.parse(generic_access(op, results=results, base=[base]))
    assert caught.value.line == 2


def test_text_matches_the_loop(each_cpu):
    cases = random_cases(2)
    exe = vecir.compile(module_of(cases))
    for case in cases:
        case.check(exe)


@pytest.mark.parametrize("gather", ["hardware", "scalar"])
def test_each_lowering_matches_the_loop_without_checks(gather):
    cases = random_cases(3, ["plain", "reversed"])
    exe = vecir.compile(module_of(cases), boundscheck=False, gather=gather)
    for case in cases:
        case.check(exe)


def test_builder_matches_the_loop():
    cases = random_cases(4, LAYOUTS)

    @vecir.build
    def module():
        for case in cases:
            case.build(func.func)

    exe = vecir.compile(module)
    for case in cases:
        case.check(exe)


def compile_take(base, r, index="i32"):
    """Returns a function of the base, its offsets, the index vectors and a mask, with 4 lanes."""
    rank = base.partition(",")[0].count("x")

    @vecir.build(base, *["index"] * rank, *[f"vector<4x{index}>"] * r, "vector<4xi1>")
    def take(m, *rest):
        return vector.gather(m, rest[:rank], rest[rank:-1], rest[-1], -1)

    return vecir.compile(take).take


ON = [True] * 4
GRID = np.arange(16, dtype="f4").reshape(4, 4)


@pytest.mark.parametrize("base", ["memref<?x?xf32>", "tensor<?x?xf32>"])
@pytest.mark.parametrize(
    ("ys", "xs", "axis"), [(4, 0, 0), (-1, 0, 0), (0, 4, 1), (1, -1, 1), (2**31 - 1, 0, 0)]
)
def test_only_a_lane_that_is_on_raises(base, ys, xs, axis):
    take = compile_take(base, 2)
    lanes = [0, 1, ys, 3], [0, 1, xs, 3]
    assert take(GRID, 0, 0, *lanes, [True, True, False, True]).tolist() == [0, 5, -1, 15]
    with pytest.raises(IndexError, match=f"index {(ys, xs)[axis]} .* axis {axis} with size 4"):
        take(GRID, 0, 0, *lanes, ON)


@pytest.mark.parametrize("base", ["memref<?x?xf32>", "tensor<?x?xf32>"])
def test_one_index_vector_runs_on_into_other_rows_but_not_out_of_the_base(base):
    take = compile_take(base, 1)
    assert take(GRID, 1, 1, [-5, 0, 3, 10], ON).tolist() == [0, 5, 8, 15]
    for index in -6, 11:
        with pytest.raises(IndexError):
            take(GRID, 1, 1, [0, 0, 0, index], ON)


def test_one_index_vector_stays_in_its_row_under_a_layout():
    take = compile_take("memref<3x3xf32, strided<[4, 1]>>", 1)
    assert take(GRID[:3, :3], 1, 0, [0, 1, 2, 2], ON).tolist() == [4, 5, 6, 6]
    with pytest.raises(IndexError, match="index 3 "):
        take(GRID[:3, :3], 0, 0, [0, 1, 2, 3], ON)


def test_an_empty_base_raises_only_if_a_lane_is_on():
    take, empty = compile_take("memref<?x?xf32>", 2), np.zeros((0, 3), "f4")
    assert take(empty, 0, 0, [0] * 4, [0] * 4, [False] * 4).tolist() == [-1] * 4
    with pytest.raises(IndexError):
        take(empty, 0, 0, [0] * 4, [0] * 4, ON)


def test_addresses_are_wider_than_the_indices(each_cpu, tmp_path):
    assert compile_take("memref<?x?xi32>", 2, "i8")(
        np.arange(10_000, dtype="i4").reshape(100, 100), 0, 0, [99] * 4, [0, 1, 98, 99], ON
    ).tolist() == [9900, 9901, 9998, 9999]

    large = np.memmap(tmp_path / "sparse", "i1", "w+", shape=(2**16 + 1, 2**16))
    large[-1, -1], large[2**15, 0] = 7, 8
    take = compile_take("memref<?x?xi8>", 2)
    assert take(large, 0, 0, [2**16, 2**15, 0, 0], [2**16 - 1, 0, 0, 0], ON).tolist() == [
        7,
        8,
        0,
        0,
    ]


def test_a_false_claim_of_a_small_base_is_ignored_under_checks():
    text = EXAMPLE.replace("%on, %v\n", "%on, %v {vecir.small_base}\n")
    assert "vecir.small_base" in str(vecir.parse(text))
    assert "vecir.small_base" not in str(vecir.parse(text).run_passes("insert-checks"))


def test_a_base_whose_reach_overflows_lowers_to_valid_ir():
    base = f"memref<{2**32}xf32, strided<[{2**32}]>>"
    module = vecir.parse(f"""
        func.func @f(%m: {base}, %at: vector<2xi32>, %on: vector<2xi1>, %x: vector<2xf32>) {{
          %c0 = arith.constant 0 : index
          vector.scatter %m[%c0] [%at], %on, %x
            : {base}, vector<2xi32>, vector<2xi1>, vector<2xf32>
          return
        }}""")
    lowered = module.run_passes("lower-vector-memory,canonicalize")
    assert "to memref<?xf32" in str(vecir.parse(str(lowered)))
