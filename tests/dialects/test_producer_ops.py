"""The ops that other compilers emit. tests/fuzz/random_ir has their results against mlir-runner;
here are their invalid forms, their checks, and sizes at which SIMD and threads come in."""

import re
import subprocess

import numpy as np
import pytest
from mlir_tools import run_tool, tool_path

import vecir
from vecir.dialects import arith, index, linalg, tensor

ARGUMENTS = """%t: tensor<4x4xf32>, %u: tensor<4xf32>, %d: tensor<?xf32>, %w: tensor<4x4xi32>,
    %at: tensor<3x1xindex>, %m: memref<4xf32>, %x: f32, %i: index, %k: i32"""
T, U, M = "tensor<4x4xf32>", "tensor<4xf32>", "memref<4xf32>"
VARIABLES = """ml_program.global private @fixed(5 : i32) : i32
ml_program.global private mutable @state(1 : i32) : i32
"""
ON_T = f"ins(%t : {T}) outs(%t : {T})"
TWO_ON_T = f"ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}"
MAPS = "indexing_maps = [affine_map<(m, n, k) -> ({})>, affine_map<(m, n, k) -> (k, n)>,"
MAPS += " affine_map<(m, n, k) -> ({})>]"
YIELD = "{ ^bb0(%a: index): tensor.yield %x : f32 }"
INSERT = f"tensor.parallel_insert_slice %u into {{}}[%a, 0] [1, 4] [1, 1] : {U} into {T}"

INVALID = [
    (f"tensor.gather %t[%at] gather_dims([0]) : ({T}, tensor<3x1xindex>) -> {T}", "needs slices"),
    (f"tensor.gather %t[%at] gather_dims([2]) : ({T}, tensor<3x1xindex>) -> {T}", "rising order"),
    (f"tensor.gather %t[%at] gather_dims([0, 1]) : ({T}, tensor<3x1xindex>) -> {T}", "size is 2"),
    (f"tensor.gather %t[%t] gather_dims([0]) : ({T}, {T}) -> {T}", "integers as indices"),
    (
        "%s = tensor.empty() : tensor<3x4xf32>\ntensor.scatter %s into %t[%at] scatter_dims([0])"
        f" : (tensor<3x4xf32>, {T}, tensor<3x1xindex>) -> {T}",
        "needs 'unique'",
    ),
    (f"tensor.pad %u low[1] high[1] {YIELD} : {U} to tensor<5xf32>", "gives size 6"),
    (f"tensor.pad %u low[1, 1] high[1] {YIELD} : {U} to tensor<6xf32>", "needs 1 low"),
    (f"tensor.generate {YIELD} : {T}", "block arguments"),
    (f"tensor.generate {YIELD} : tensor<4xi32>", "operands of types"),
    ("tensor.splat %x : tensor<?xf32>", "needs 1 size"),
    (f"tensor.concat dim(0) %u, %u : ({U}, {U}) -> tensor<9xf32>", "gives size 8"),
    (f"tensor.concat dim(1) %u : ({U}) -> {U}", "along dimension 1"),
    (f"tensor.concat dim(0) %u, %t : ({U}, {T}) -> {U}", "inputs of rank 1"),
    (f"tensor.collapse_shape %t [[0, 1]] : {T} into tensor<15xf32>", "product of its group"),
    (f"tensor.expand_shape %u [[1, 0]] output_shape [2, 2] : {U} into tensor<2x2xf32>", "in order"),
    (f"tensor.reshape %t(%u) : ({T}, {U}) -> {U}", "signless integers"),
    ("tensor.rank %m : memref<4xf32>", "needs a tensor"),
    (
        f"bufferization.materialize_in_destination %u in %m : ({U}, memref<4xf32>) -> ()",
        "'writable'",
    ),
    (f"bufferization.materialize_in_destination %u in %t : ({U}, {T}) -> {T}", "one shape"),
    ("bufferization.clone %m : memref<4xf32> to memref<5xf32>", "disagree"),
    ("bufferization.dealloc_tensor %m : memref<4xf32>", "needs a tensor"),
    (f"linalg.matmul {ON_T} -> {T}", "takes 2 inputs"),
    (f"linalg.matvec {TWO_ON_T}", "needs rank 1 for operand 1"),
    (f"linalg.matmul {MAPS.format('m, k + 1', 'm, n')} {TWO_ON_T}", "only pick loops"),
    (f"linalg.matmul {MAPS.format('m, k', 'm, k')} {TWO_ON_T}", "output map"),
    (f"linalg.contract {TWO_ON_T}", "'indexing_maps'"),
    (f"linalg.conv_1d_nwc_wcf {{strides = dense<1> : tensor<2xi64>}} {TWO_ON_T}", "1 positive"),
    (f"linalg.pooling_nwc_max {TWO_ON_T}", "needs rank 3"),
    (f"linalg.add ins(%t, %w : {T}, tensor<4x4xi32>) outs(%t : {T}) -> {T}", "one element type"),
    ("linalg.exp ins(%w : tensor<4x4xi32>) outs(%w : tensor<4x4xi32>) -> tensor<4x4xi32>", "i32"),
    (f"linalg.elementwise kind=#linalg.elementwise_kind<exp> {TWO_ON_T}", "takes 1 input"),
    (f"linalg.copy ins(%u : {U}) outs(%t : {T}) -> {T}", "needs rank 2"),
    (f"linalg.transpose {ON_T} permutation = [0, 0]", "each once"),
    (f"linalg.broadcast ins(%u : {U}) outs(%t : {T}) dimensions = [2]", "each once"),
    (f"linalg.reduce {{ arith.addf }} {ON_T} dimensions = [0]", "needs rank 1"),
    (f"linalg.map {{ scf.yield }} {ON_T}", "no elementwise op"),
    ("scf.forall (%a, %b) in (4) { }", "two bounds and a step"),
    (
        "scf.forall (%a) in (4) { scf.forall.in_parallel { %b = arith.addi %a, %a : index } }",
        "only",
    ),
    (
        f"scf.forall (%a) in (4) shared_outs(%o = %t) -> {T}"
        f" {{ scf.forall.in_parallel {{ {INSERT.format('%t')} }} }}",
        "shared output",
    ),
    ("%a = index.constant 0\n" + INSERT.format("%t"), "must stand directly"),
    ("scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default { }", "case 1 twice"),
    ("scf.index_switch %i -> f32 default { scf.yield %i : index }", "operands of types"),
    ("scf.execute_region -> f32 { scf.yield }", "operands of types"),
    ("affine.if affine_set<(d0) : (d0 >= 0)>() { }", "this set has 1 dimension"),
    ("affine.if affine_set<(d0) : (d0 > 0)>(%i) { }", "expected '>='"),
    ("affine.if affine_set<() : (1 >= 0)>() -> f32 { affine.yield %x : f32 }", "else branch"),
    ("affine.parallel (%a) = (0, 0) to (4) { }", "a lower bound for each"),
    (
        'affine.parallel (%a) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }',
        "does not apply to f32",
    ),
    ("affine.vector_load %m[%i] : memref<4xf32>, vector<2xi32>", "element type"),
    (
        "%v = arith.constant dense<0.0> : vector<2xf32>\n"
        "affine.vector_store %v, %m[%i, 0] : memref<4xf32>, vector<2xf32>",
        "needs 1 subscript",
    ),
    ("affine.prefetch %m[%i], read, locality<4>, data : memref<4xf32>", "from 0 to 3"),
    ("affine.delinearize_index %i into (2, 0) : index, index", "positive sizes"),
    ("affine.linearize_index [%i] by (2, 2) : index", "a coordinate for each"),
    ("index.add %i, %k", "has type i32"),
    ("index.cmp below(%i, %i)", "'pred'"),
    ("index.casts %k : i32 to i64", "between index and"),
    ("memref.atomic_rmw addi %x, %m[%i] : (f32, memref<4xf32>) -> f32", "does not apply"),
    (
        "memref.generic_atomic_rmw %m[%i] : memref<4xf32>"
        " { ^bb0(%a: f32): memref.atomic_yield %k : i32 }",
        "operands of types",
    ),
    ("memref.prefetch %m[%i], fetch, locality<1>, data : memref<4xf32>", "'read' or 'write'"),
    ('"builtin.unrealized_conversion_cast"(%x) : (f32) -> ()', "needs a result"),
    (f"memref.transpose %m (d0) -> (0) : {M} to {M}", "permutes 1 dimension"),
    (f"memref.transpose %m (d0) -> (d0) : {M} to memref<5xf32>", "not memref<5xf32>"),
    (f"memref.reshape %m(%m) : ({M}, {M}) -> {M}", "signless integers"),
    (f"memref.view %m[%i][] : {M} to {M}", "memref of i8"),
    (
        "%b = memref.alloc() : memref<9xi8>\nmemref.view %b[%i][] : memref<9xi8> to memref<?xf32>",
        "needs 1 size",
    ),
    (f"memref.memory_space_cast %m : {M} to memref<5xf32, 1>", "only the memory space"),
    ("memref.alloca_scope -> f32 { memref.alloca_scope.return %k : i32 }", "operands of types"),
    (f"linalg.softmax dimension(2) {ON_T} -> {T}", "dimension 2 of 2"),
    (f"linalg.softmax dimension(0) ins(%u : {U}) outs(%t : {T}) -> {T}", "one type and shape"),
    ("ml_program.global_load @fixed : f32", "needs the type of @fixed"),
    ("ml_program.global_load_const @state : i32", "is not mutable"),
    ("ml_program.global_store @fixed = %k : i32", "is mutable"),
    ("arith.constant 1 : ui8", "signless"),
]


def function(body, arguments=ARGUMENTS, result=""):
    end = f"return %r : {result}" if result else "return"
    return f"func.func @f({arguments}) -> ({result}) {{\n{body}\n{end}\n}}\n"


def compiled(*parts, **options):
    return vecir.compile(function(*parts), **options).f


@pytest.mark.parametrize("body, complaint", INVALID)
def test_invalid_ops_are_refused(body, complaint):
    with pytest.raises((vecir.ParseError, vecir.VerifyError)) as caught:
        vecir.parse(function(body) + VARIABLES)
    assert complaint in caught.value.message


def test_mlir_refuses_them_too():
    parts = [function(body) + VARIABLES for body, _ in INVALID] + [function("")]
    marked = [part.replace("@f(", f"@f{i}(") for i, part in enumerate(parts)]
    done = subprocess.run(
        [tool_path("mlir-opt"), "--split-input-file"],
        input="// -----\n".join(marked),
        capture_output=True,
        text=True,
    )
    accepted = [int(number) for number in re.findall(r"@f(\d+)", done.stdout)]
    assert [parts[i].splitlines()[2].partition(" ")[0] for i in accepted] == [
        "bufferization.clone",  # MLIR does not verify it.
        "linalg.matmul",  # It lets the output have the loop of the reduction.
        "",
    ]


D1, D2 = "tensor<?xf32>", "tensor<?x?xf32>"
ONE = "%one = arith.constant 1.0 : f32\n"
YIELD_ONE = "{ ^bb0(%a: index): tensor.yield %one : f32 }"
ONES = np.ones(4, "f4")


@pytest.mark.parametrize(
    "body, result, n, error",
    [
        (
            f"tensor.pad %d low[%n] high[0] {YIELD_ONE} : {D1} to {D1}",
            D1,
            -1,
            IndexError,
        ),
        (
            f"tensor.pad %d low[0] high[%n] {YIELD_ONE} : {D1} to {U}",
            U,
            1,
            ValueError,
        ),
        (f"tensor.splat %one[%n] : {D1}", D1, -1, ValueError),
        (
            f"tensor.expand_shape %d [[0, 1]] output_shape [%n, %n] : {D1} into {D2}",
            D2,
            3,
            ValueError,
        ),
        (f"tensor.reshape %d(%at) : ({D1}, tensor<1xindex>) -> {D1}", D1, 5, ValueError),
        (
            f"tensor.gather %d[%at] gather_dims([0]) : ({D1}, tensor<1xindex>) -> tensor<f32>",
            "tensor<f32>",
            4,
            IndexError,
        ),
        (
            f"tensor.gather %d[%at] gather_dims([0]) : ({D1}, tensor<1xindex>) -> tensor<f32>",
            "tensor<f32>",
            -1,
            IndexError,
        ),
        (
            f"bufferization.materialize_in_destination %d in %e : ({D1}, {D1}) -> {D1}",
            D1,
            3,
            ValueError,
        ),
        (f"linalg.conv_1d ins(%d, %d : {D1}, {D1}) outs(%e : {D1}) -> {D1}", D1, 2, IndexError),
        (f"linalg.add ins(%d, %d : {D1}, {D1}) outs(%e : {D1}) -> {D1}", D1, 2, ValueError),
        ("index.divu %n, %n", "index", 0, ZeroDivisionError),
    ],
)
def test_what_is_undefined_raises(body, result, n, error):
    start = f"{ONE}%at = tensor.from_elements %n : tensor<1xindex>\n"
    start += f"%e = tensor.empty(%n) : {D1}\n" * ("%e" in body)
    with pytest.raises(error):
        compiled(f"{start}%r = {body}", f"%d: {D1}, %n: index", result)(ONES, n)


def test_concat_checks_the_other_sizes():
    join = compiled(
        f"%r = tensor.concat dim(1) %a, %b : ({D2}, {D2}) -> {D2}", f"%a: {D2}, %b: {D2}", D2
    )
    a = np.arange(6, dtype="f4").reshape(2, 3)
    assert join(a, a[:, :1]).tolist() == np.hstack([a, a[:, :1]]).tolist()
    with pytest.raises(ValueError, match="has size 1 along axis 0, but needs size 2"):
        join(a, a[:1])


@pytest.mark.parametrize("dims, slices", [([0], D2), ([1], D2), ([0, 1], D1)])
def test_gather_and_scatter_of_many_slices(rng, dims, slices):
    at = f"tensor<?x{len(dims)}xi32>"
    text = function(
        f"""%s = tensor.gather %a[%at] gather_dims({dims}) : ({D2}, {at}) -> {slices}
        %r = tensor.scatter %s into %b[%at] scatter_dims({dims}) unique
            : ({slices}, {D2}, {at}) -> {D2}""",
        f"%a: {D2}, %b: {D2}, %at: {at}",
        D2,
    )
    lowered = vecir.parse(text).run_passes("lower-tensor-ops")
    index_vectors = [
        op.operand_types.count("vector<16xindex>")
        for op in lowered.walk()
        if op.name == "vector.scatter"
    ]
    assert index_vectors and max(index_vectors) == 2
    a, b = rng.random((2, 41, 41), "f4")
    rows = np.stack([rng.permutation(41)[:37] for _ in dims], 1).astype("i4")
    chosen = tuple(rows[:, dims.index(d)] if d in dims else slice(None) for d in range(2))
    expected = b.copy()
    expected[chosen] = a[chosen]
    assert (vecir.compile(text).f(a, b, rows) == expected).all()


def test_a_reshape_of_a_slice_is_updated_apart_from_its_whole():
    f = compiled(
        f"""{ONE}%i = index.constant 1
        %s = tensor.extract_slice %t[0, 1] [2, 2] [1, 1] : {T} to tensor<2x2xf32>
        %flat = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xf32> into {U}
        %new = tensor.insert %one into %flat[%i] : {U}
        %back = tensor.expand_shape %new [[0, 1]] output_shape [2, 2] : {U} into tensor<2x2xf32>
        %r = tensor.insert_slice %back into %t[0, 1] [2, 2] [1, 1] : tensor<2x2xf32> into {T}""",
        f"%t: {T} {{bufferization.writable = true}}",
        T,
    )
    assert np.argwhere(f(np.zeros((4, 4), "f4"))).tolist() == [[0, 2]]


M2 = "memref<?x?xf32>"
MATMUL = function(
    f"linalg.matmul ins(%a, %b : {M2}, {M2}) outs(%c : {M2})", f"%a: {M2}, %b: {M2}, %c: {M2}"
)


def test_a_product_runs_in_simd_on_threads_and_keeps_its_order(rng, eager_threads):
    report, multiply = vecir.parse(MATMUL).inspect().report, vecir.compile(MATMUL).f
    assert "runs on threads" in report and "runs in SIMD" in report
    for rows, terms, columns in [(0, 3, 5), (1, 1, 1), (5, 0, 9), (13, 7, 37), (8, 20, 16)]:
        a, b, c = (rng.random(s, "f4") for s in [(rows, terms), (terms, columns), (rows, columns)])
        expected = c.copy()
        for k in range(terms):
            expected += a[:, k, None] * b[k]
        multiply(a, b, c)
        assert (c == expected).all()

    a = rng.random((9, 9), "f4") / 20
    expected = a.copy()
    for i, j, k in np.ndindex(9, 9, 9):
        expected[i, j] += expected[i, k] * expected[k, j]
    multiply(a, a, a)
    assert (a == expected).all()


TILES = f"""%c0 = index.constant 0
%n = tensor.dim %a, %c0 : {D1}
%r = scf.forall (%i) = (0) to (%n) step (24) shared_outs(%o = %b) -> {D1} {{
  %size = affine.min affine_map<(i)[n] -> (24, n - i)>(%i)[%n]
  %x = tensor.extract_slice %a[%i] [%size] [1] : {D1} to {D1}
  %y = tensor.extract_slice %o[%i] [%size] [1] : {D1} to {D1}
  %z = linalg.mul ins(%x, %y : {D1}, {D1}) outs(%y : {D1}) -> {D1}
  scf.forall.in_parallel {{
    tensor.parallel_insert_slice %z into %o[%i] [%size] [1] : {D1} into {D1}
  }}
}}"""


def test_a_tiled_forall_runs_in_place_on_threads(rng, eager_threads):
    text = function(TILES, f"%a: {D1}, %b: {D1} {{bufferization.writable = true}}", D1)
    seen = vecir.parse(text).inspect()
    assert "vecir.launch" in seen.ir and "runs in SIMD" in seen.report
    assert "memref.alloc" not in seen.ir
    a, b = rng.random((2, 1000), "f4")
    expected = a * b
    assert (vecir.compile(text).f(a, b) == expected).all()


def parallel_loop(body, end="scf.reduce", init=""):
    return f"""%c0 = index.constant 0
    %c1 = index.constant 1
    %one = arith.constant 1 : i64
    %n = memref.dim %keys, %c0 : memref<?xindex>
    {"%r = " * bool(init)}scf.parallel (%i) = (%c0) to (%n) step (%c1) {init} {{
      %key = memref.load %keys[%i] : memref<?xindex>
      {body}
      {end}
    }}"""


COUNTS = "memref<?xi64>"
IN_A_VIEW = "memref<1xi64, strided<[1], offset: ?>>"
COUNTING = {
    "direct": (f"memref.atomic_rmw addi %one, %h[%key] : (i64, {COUNTS}) -> i64", True),
    "in a view": (
        f"""%v = memref.subview %h[%key] [1] [1] : {COUNTS} to {IN_A_VIEW}
        memref.atomic_rmw addi %one, %v[%c0] : (i64, {IN_A_VIEW}) -> i64""",
        False,
    ),
}


@pytest.mark.parametrize("body, is_threaded", COUNTING.values(), ids=COUNTING)
def test_atomic_updates_never_race(rng, eager_threads, body, is_threaded):
    text = function(parallel_loop(body), f"%keys: memref<?xindex>, %h: {COUNTS}")
    assert ("vecir.launch" in vecir.parse(text).inspect().ir) == is_threaded
    keys, counts = rng.integers(3, size=20_000), np.zeros(3, "i8")
    vecir.compile(text).f(keys, counts)
    assert counts.tolist() == np.bincount(keys).tolist()


def test_a_parallel_reduction_runs_in_simd_on_threads(rng, eager_threads):
    end = """scf.reduce(%key : index) { ^bb0(%x: index, %y: index):
      %sum = arith.addi %x, %y : index
      scf.reduce.return %sum : index }"""
    text = function(
        parallel_loop("", end, "init (%c1) -> index"), "%keys: memref<?xindex>", "index"
    )
    report = vecir.parse(text).inspect().report
    assert "runs on threads" in report and "runs in SIMD" in report
    keys = rng.integers(1000, size=1001)
    assert vecir.compile(text).f(keys) == keys.sum() + 1


def test_a_switch_with_many_cases():
    cases = "".join(
        f"case {3 * n} {{ %v = index.constant {n}\nscf.yield %v : index }}" for n in range(300)
    )
    text = function(
        f"%r = scf.index_switch %i -> index {cases} default {{ scf.yield %i : index }}",
        "%i: index",
        "index",
    )
    f = vecir.compile(str(vecir.parse(text).run_passes("lower-control-flow"))).f
    assert [f(n) for n in (0, 1, 300, 897, -3)] == [0, 1, 100, 299, -3]


def test_a_loop_around_a_region_with_blocks_keeps_its_check():
    f = compiled(
        """%r = scf.for %i = %from to %to step %by iter_args(%sum = %from) -> index {
          %next = scf.execute_region -> index {
            cf.br ^add
          ^add:
            %more = arith.addi %sum, %i : index
            scf.yield %more : index
          }
          scf.yield %next : index
        }""",
        "%from: index, %to: index, %by: index",
        "index",
    )
    assert f(0, 10, 3) == sum(range(0, 10, 3))
    with pytest.raises(ValueError, match="step must be positive"):
        f(0, 10, 0)


def test_unrealized_casts():
    cast = "%r = builtin.unrealized_conversion_cast %x : {} to {}"
    signed, unsigned = "tensor<2xi8>", "tensor<2xui8>"
    f = compiled(cast.format(signed, unsigned), f"%x: {signed}", unsigned)
    assert f(np.array([-1, 2], "i1")).tolist() == [255, 2]
    with pytest.raises(vecir.CompileError, match="unrealized_conversion_cast"):
        compiled(cast.format("f32", "i64"), "%x: f32", "i64")


def test_a_global_of_vectors():
    type = "memref<2xvector<3xi16>>"
    body = f"%g = memref.get_global @g : {type}\n%r = memref.load %g[%i] : {type}"
    text = f"memref.global @g : {type} = dense<[[1, 2, 3], [4, 5, -6]]>\n"
    module = vecir.parse(text + function(body, "%i: index", "vector<3xi16>"))
    assert vecir.compile(str(module)).f(1).tolist() == [4, 5, -6]


def test_a_variable_keeps_its_value_between_calls():
    body = """%old = ml_program.global_load @state : i32
    %step = ml_program.global_load_const @fixed : i32
    %r = arith.muli %old, %step : i32
    ml_program.global_store @state = %r : i32"""
    f = vecir.compile(VARIABLES + function(body, "", "i32")).f
    assert [f(), f(), f()] == [5, 25, 125]


@pytest.mark.parametrize("type", [D2, M2])
@pytest.mark.parametrize("axis", [0, 1])
def test_softmax(rng, type, axis):
    body = f"linalg.softmax dimension({axis}) ins(%a : {type}) outs(%b : {type})"
    arguments, a = f"%a: {type}, %b: {type}", rng.normal(500, 5, (19, 37)).astype("f4")
    powers, out = np.exp(a - a.max(axis, keepdims=True)), np.zeros_like(a)
    f = compiled(*((f"%r = {body} -> {D2}", arguments, D2) if type == D2 else (body, arguments)))
    result = f(a, out)
    expected = powers / powers.sum(axis, keepdims=True)
    np.testing.assert_allclose(out if result is None else result, expected, 1e-5)
    with pytest.raises(ValueError, match="needs size"):
        f(a, out[1:])


def test_a_view_of_bytes_stays_in_its_buffer():
    type = "memref<?x?xvector<2xi16>>"
    body = f"%r = memref.view %m[%i][%j, %k] : memref<?xi8> to {type}"
    f = compiled(body, "%m: memref<?xi8>, %i: index, %j: index, %k: index", type)
    data = np.arange(28, dtype="i1")
    assert (f(data, 4, 2, 3) == data[4:].view("i2").reshape(2, 3, 2)).all()
    assert f(data, 28, 0, 9).size == 0
    for numbers in [(8, 2, 3), (-4, 1, 1), (29, 0, 0), (0, -1, -1), (0, 2**62, 4)]:
        with pytest.raises(IndexError, match="does not fit in a buffer of 28 bytes"):
            f(data, *numbers)


def test_a_reshaped_memref_keeps_its_number_of_elements():
    body = f"%r = memref.reshape %m(%sizes) : ({M2}, memref<2xi64>) -> {M2}"
    f, a = compiled(body, f"%m: {M2}, %sizes: memref<2xi64>", M2), np.eye(2, 6, dtype="f4")
    view = f(a, np.array([4, 3]))
    assert np.shares_memory(view, a) and (view == a.reshape(4, 3)).all()
    for sizes in [(4, 4), (-4, -3), (2**62 + 3, 4)]:
        with pytest.raises(ValueError, match="the memref's 12 elements"):
            f(a, np.array(sizes))


def with_resource(text, blob):
    resources = f'dialect_resources: {{ builtin: {{ "a b": "{blob}", other: "0x01000000" }} }}'
    return f"{text}\n{{-#\n{resources},\nexternal_resources: {{ tool: {{ on: true }} }}\n#-}}\n"


@pytest.mark.parametrize("element, dtype", [("f32", "f4"), ("i1", "?"), ("ui16", "u2")])
def test_weights_in_a_resource(rng, element, dtype):
    weights, type = rng.uniform(-2, 2, (3, 5)).clip(0).astype(dtype), f"3x5x{element}"
    body = f'%r = arith.constant dense_resource<"a b"> : tensor<{type}>'
    text = function(body, "", f"tensor<{type}>")
    text += function(f"%r = memref.get_global @w : memref<{type}>", "", f"memref<{type}>").replace(
        "@f", "@g"
    )
    text += f'memref.global constant @w : memref<{type}> = dense_resource<"a b">'
    text = with_resource(text, f"0x04000000{weights.tobytes().hex()}")
    for source in [text, str(vecir.parse(text)), run_tool("mlir-opt", text)]:
        exe = vecir.compile(source)
        assert exe.f().tolist() == exe.g().tolist() == weights.tolist()


@pytest.mark.parametrize(
    "name, blob, complaint",
    [
        ("__elided__", "0x", "no elements for the resource '__elided__'"),
        ('"a b"', "0x0400", "an alignment and its bytes"),
        ('"a b"', "0x04000000zz", "an alignment and its bytes"),
        ('"a b"', "0x04000000ff", "1 bytes do not fill"),
    ],
)
def test_a_bad_resource_is_refused(name, blob, complaint):
    with pytest.raises(vecir.ParseError, match=complaint):
        vecir.parse(with_resource(function(f"arith.constant dense_resource<{name}> : {U}"), blob))


def test_the_counter_of_an_affine_loop_may_have_a_location():
    text = function("affine.for %a = 0 to 4 { affine.store %x, %m[%a] : memref<4xf32> }")
    located = run_tool("mlir-opt", text, "--mlir-print-debuginfo")
    assert str(vecir.parse(located)) == str(vecir.parse(text))


def test_the_spellings_of_mlir_21():
    body = f"""%p = linalg.matmul_transpose_b ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}
    %r = linalg.map ins(%p : {T}) outs(%p : {T}) (%x: f32) {{
      %y = arith.negf %x : f32
      linalg.yield %y : f32
    }}"""
    t = np.arange(16, dtype="f4").reshape(4, 4)
    assert (compiled(body, f"%t: {T}", T)(t) == -(t + t @ t.T)).all()


@pytest.mark.parametrize("lanes", ["vector<4xi32>", "vector<2x4xi32>"])
def test_crossing_rows(lanes):
    type = "memref<?x3xi32>"
    body = f"""%v = vector.load %m[%i, %j] : {type}, {lanes}
    vector.store %v, %out[%i, %j] : {type}, {lanes}"""
    parts = body, f"%m: {type}, %out: {type}, %i: index, %j: index"
    m, out = np.arange(1, 13, dtype="i4").reshape(4, 3), np.zeros((4, 3), "i4")
    with pytest.raises(IndexError, match="cross_rows=True"):
        compiled(*parts)(m, out, 1, 1)
    copy = compiled(*parts, cross_rows=True)
    copy(m, out, 1, 1)
    assert out[out > 0].tolist() == list(range(5, 12 if "2x" in lanes else 9))
    with pytest.raises(IndexError, match="with size 12"):
        copy(m, out, 3, 0)


def test_the_builder_writes_the_bodies():
    @vecir.build(T)
    def f(a):
        half = arith.constant(0.5, "f32")
        product = linalg.matmul([a, a], [tensor.splat(half, [], T)])
        turned = linalg.transpose(product, tensor.empty([], T), [1, 0])
        return linalg.reduce(
            [turned], [tensor.splat(half, [], U)], [1], lambda x, y: x + y
        ), index.sizeof()

    a = np.arange(16, dtype="f4").reshape(4, 4)
    sums, bits = vecir.compile(f).f(a)
    assert (sums == (a @ a + 0.5).sum(0) + 0.5).all() and bits == 64


@pytest.mark.parametrize("passes", ["", "one-shot-bufferize", "bufferize-for-python"])
def test_a_module_may_stand_inside_a_function(passes):
    module = vecir.parse("""func.func @f(%t: tensor<2xi8>) -> tensor<2xi8> {
      module @inner {
        func.func @f(%u: tensor<2xi8>) -> tensor<2xi8> {
          %square = arith.muli %u, %u : tensor<2xi8>
          return %square : tensor<2xi8>
        }
      }
      %twice = arith.addi %t, %t : tensor<2xi8>
      return %twice : tensor<2xi8>
    }""")
    compiled, x = vecir.compile(module.run_passes(passes)), np.array([3, 5], np.int8)
    assert np.array_equal(compiled.f(x), x + x) and np.array_equal(compiled["inner.f"](x), x * x)
