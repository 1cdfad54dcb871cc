"""`linalg.generic`: its values, and the vector code that it becomes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import vecir

# out[i, j] = table[a, b, c], where each index is %i, %j, a loaded %y or %x, or the fixed %k.
LOOK_UP = """
#same = affine_map<(i, j) -> (i, j)>
!I = tensor<?x?xi32>
!F = tensor<?x?xf32>
func.func @f(%table: tensor<?x?x?xf32>, %ys: !I, %xs: !I, %k: index, %out: !F) -> !F {{
    %r = linalg.generic {{indexing_maps = [#same, #same, #same],
                          iterator_types = ["parallel", "parallel"]}}
            ins(%ys, %xs : !I, !I) outs(%out : !F) {{
    ^bb0(%narrow_y: i32, %narrow_x: i32, %old: f32):
        %i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %y = arith.index_cast %narrow_y : i32 to index
        %x = arith.index_cast %narrow_x : i32 to index
        %v = tensor.extract %table[%{}, %{}, %{}] : tensor<?x?x?xf32>
        linalg.yield %v : f32
    }} -> !F
    return %r : !F
}}"""


def loads_from_table(module):
    """The kinds of vector ops that read the table, each with its number of index vectors."""
    return {
        (op.name, sum(kind.startswith("vector") for kind in op.operand_types[:-2]))
        for op in module.walk()
        if op.name.startswith("vector.") and "".join(op.operand_types).startswith("memref<?x?x?x")
    }


@pytest.mark.parametrize(
    ("indices", "loads"),
    [
        ("kix", {("vector.gather", 1)}),
        ("kyx", {("vector.gather", 2)}),
        ("jyx", {("vector.gather", 3)}),
        ("kij", {("vector.load", 0)}),
        ("kii", set()),
    ],
)
def test_an_extract_becomes_the_plainest_access(always_simd, indices, loads):
    module = vecir.parse(LOOK_UP.format(*indices))
    vectorized = module.run_passes("vectorize,canonicalize")
    assert loads_from_table(vectorized) == loads
    assert loads_from_table(vecir.parse(module.inspect("x86-64-v3").ir)) == loads

    rng = np.random.default_rng(0)
    table = rng.random((45, 45, 45), np.float32)
    for f in (vecir.compile(module).f, vecir.compile(str(vectorized)).f):
        for shape in [(3, 43), (2, 1), (0, 5)]:
            y, x = rng.integers(45, size=(2, *shape), dtype=np.int32)
            i, j = np.indices(shape)
            named = {"i": i, "j": j, "y": y, "x": x, "k": np.full(shape, 7)}
            result = f(table, y, x, 7, np.zeros(shape, np.float32))
            assert_array_equal(result, table[tuple(named[name] for name in indices)])


def test_an_extract_may_not_leave_its_row(each_cpu):
    f = vecir.compile(LOOK_UP.format(*"kix")).f
    table, x = np.zeros((2, 2, 5), np.float32), np.zeros((1, 40), np.int32)
    x[0, 33] = 5
    with pytest.raises(IndexError, match="index 5 is out of bounds for axis 2 with size 5"):
        f(table, x, x, 0, np.zeros(x.shape, np.float32))


PRODUCT = """
func.func @f(%a: !A, %b: !A, %c: !A) -> (RESULT) {{
    {0} linalg.generic {{
            indexing_maps = [affine_map<({loops}) -> (i, k)>, affine_map<({loops}) -> (k, j)>,
                             affine_map<({loops}) -> (i, j)>],
            iterator_types = [{kinds}]}}
            ins(%a, %b : !A, !A) outs(%c : !A) {{
    ^bb0(%x: i32, %y: i32, %sum: i32):
        %product = arith.muli %x, %y : i32
        %more = arith.addi %sum, %product : i32
        linalg.yield %more : i32
    }} {1}
}}"""


def product(kind, loops):
    kinds = ", ".join('"reduction"' if loop == "k" else '"parallel"' for loop in loops)
    ends = ("%r =", "-> !A return %r : !A") if kind == "tensor" else ("", "return")
    text = PRODUCT.format(*ends, loops=", ".join(loops), kinds=kinds)
    return f"!A = {kind}<?x?xi32>" + text.replace("RESULT", "!A" * (kind == "tensor"))


@pytest.mark.parametrize("loops", ["ijk", "ikj", "kji"])
def test_a_reduction_loop_may_stand_anywhere(loops):
    a, b, c = np.random.default_rng(0).integers(-9, 9, (3, 37, 37), np.int32)
    module = vecir.parse(product("tensor", loops))
    assert "vector<" in str(module.run_passes("vectorize"))
    f = vecir.compile(module).f
    assert_array_equal(f(a[:5], b, c[:5]), a[:5] @ b + c[:5])
    assert_array_equal(f(a, a, a), a @ a + a)
    expected = a @ b + c
    vecir.compile(product("memref", loops)).f(a, b, c)
    assert_array_equal(c, expected)


def test_overlapping_memrefs_are_visited_in_order():
    f = vecir.compile("""#same = affine_map<(i) -> (i)>
    func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
        linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
                ins(%from : memref<?xi32>) outs(%to : memref<?xi32>) {
        ^bb0(%x: i32, %old: i32):
            %sum = arith.addi %x, %old : i32
            linalg.yield %sum : i32
        }
        return
    }""").f
    numbers = np.arange(100, dtype=np.int32)
    f(numbers[:-1], numbers[1:])
    assert_array_equal(numbers, np.arange(100).cumsum())


WINDOWS = """
!T = tensor<?xi64>
func.func @f(%signal: !T, %weights: !T, %out: !T, %total: tensor<i64>) -> (!T, tensor<i64>) {
    %r, %s = linalg.generic {iterator_types = ["parallel", "reduction"],
            indexing_maps = [affine_map<(i, k) -> (2 * i + k)>, affine_map<(i, k) -> (k)>,
                             affine_map<(i, k) -> (i)>, affine_map<(i, k) -> ()>]}
            ins(%signal, %weights : !T, !T) outs(%out, %total : !T, tensor<i64>) {
    ^bb0(%x: i64, %w: i64, %one: i64, %all: i64):
        %term = arith.muli %x, %w : i64
        %a = arith.addi %one, %term : i64
        %b = arith.addi %all, %term : i64
        linalg.yield %a, %b : i64, i64
    } -> (!T, tensor<i64>)
    return %r, %s : !T, tensor<i64>
}"""


@pytest.mark.parametrize("passes", ["", "vectorize", "convert-to-llvm"])
def test_computed_indices_and_an_output_that_all_iterations_share(passes):
    f = vecir.compile(str(vecir.parse(WINDOWS).run_passes(passes))).f
    signal, weights = np.arange(101) ** 2, np.array([1, -2, 5])
    expected = np.correlate(signal, weights)[::2]
    result, total = f(signal, weights, np.zeros(50, int), np.array(0))
    assert (result.tolist(), total) == (expected.tolist(), expected.sum())


@pytest.mark.parametrize(
    "body, stays",
    [("", False), ("scf.while : () -> () { scf.condition(%again) } do { scf.yield }", True)],
)
def test_an_unused_one_stays_only_if_it_may_never_end(body, stays):
    module = vecir.parse(
        f"""func.func @f(%t: tensor<4xf32>, %again: i1) {{
            %r = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>],
                                  iterator_types = ["parallel"]}} outs(%t : tensor<4xf32>) {{
            ^bb0(%x: f32):
                {body}
                linalg.yield %x : f32
            }} -> tensor<4xf32>
            return
        }}"""
    )
    assert ("linalg.generic" in str(module.run_passes("canonicalize"))) == stays
