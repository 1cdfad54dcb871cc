"""`vector.mask`: its terminator, its verifier, its canonicalization and its lowering."""

import numpy as np
import pytest
from mlir_tools import run_tool

import vecir
from vecir.dialects import vector

V, M = "vector<4xf32>", "vector<4xi1>"
BOTH = f"({V}, {V})"
READ = f"vector.transfer_read %base[%i], %x : memref<?xf32>, {V}"
WRITE = f"vector.transfer_write %v, %base[%i] : {V}, memref<?xf32>"
SUM = f"vector.reduction <add>, %v : {V} into f32"


def function(body):
    return f"""func.func @f(%m: {M}, %v: {V}, %w: {V}, %base: memref<?xf32>, %i: index, %x: f32) {{
      %all = vector.constant_mask [4] : {M}
      {body}
      return
    }}"""


def ops_of(module):
    return [op.name for op in module.walk() if op.name.startswith(("vector", "arith.select"))]


def yielded_types(module):
    return [op.operand_types for op in module.walk() if op.name == "vector.yield"]


@pytest.mark.parametrize(
    ("body", "types"),
    [
        (f"vector.mask %m {{ }} : {M}", ()),
        (f"vector.mask %m {{ {WRITE} }} : {M}", ()),
        (f"%r = vector.mask %m {{ {SUM} }} : {M} -> f32", ("f32",)),
        (f"%r = vector.mask %m {{ %s = {SUM}  vector.yield %s : f32 }} : {M} -> f32", ("f32",)),
        (
            f"%r:2 = vector.mask %m {{ vector.yield %x, %v : f32, {V} }} : {M} -> (f32, {V})",
            ("f32", V),
        ),
    ],
)
def test_the_region_ends_in_one_yield(body, types):
    module = vecir.parse(function(body))
    assert yielded_types(module) == [types]
    assert str(vecir.parse(str(module))) == str(module)


REFUSED = [
    ("must yield the masked op's result, not a value from outside",
     f"%r = vector.mask %m {{ %s = {READ}  vector.yield %v : {V} }} : {M} -> {V}"),
    ("cannot yield a value from outside beside the masked op's result",
     f"%r:2 = vector.mask %m {{ %s = {READ}  vector.yield %s, %v : {V}, {V} }} : {M} -> {BOTH}"),
    ("must yield the masked op's 1 result, not 2",
     f"%r:2 = vector.mask %m {{ %s = {READ}  vector.yield %s, %s : {V}, {V} }} : {M} -> {BOTH}"),
    ("must yield the masked op's 1 result, not 0",
     f"vector.mask %m {{ %s = {READ}  vector.yield }} : {M}"),
    ("can mask only one op", f"vector.mask %m {{ {WRITE}  {WRITE} }} : {M}"),
    ("holds a 'arith.addf' that is not maskable",
     f"%r = vector.mask %m {{ arith.addf %v, %v : {V} }} : {M} -> {V}"),
    ("gives 0 results, but its region yields 1", f"vector.mask %m {{ {READ} }} : {M}"),
    (r"needs results of types \(f32\), not \(f64\)",
     f"%r = vector.mask %m {{ {SUM} }} : {M} -> f64"),
    ("needs a mask of type vector<8xi1> for this 'vector.transfer_read'",
     f"%r = vector.mask %m {{ {READ.replace('<4x', '<8x')} }} : {M} -> vector<8xf32>"),
    ("needs one result, since it has a pass-through", f"vector.mask %m, %v {{ {WRITE} }} : {M}"),
    (f"needs a pass-through of type {V}, not f32",
     f'%r = "vector.mask"(%m, %x) ({{ %s = {READ}  vector.yield %s : {V} }}) : ({M}, f32) -> {V}'),
    ("takes no pass-through for a 'vector.reduction'",
     f"%r = vector.mask %m, %x {{ {SUM} }} : {M} -> f32"),
    ("needs 'vector.yield' at the end", f'"vector.mask"(%m) ({{ {WRITE} }}) : ({M}) -> ()'),
]  # fmt: skip


@pytest.mark.parametrize(("message", "body"), REFUSED, ids=[message for message, _ in REFUSED])
def test_refusals(message, body):
    with pytest.raises(vecir.VerifyError, match=f"<string>:3:.*'vector.mask' {message}"):
        vecir.parse(function(body))


def test_the_builder_ends_the_region_as_the_parser_does():
    def built(region):
        return vecir.build(M, V)(lambda m, v: vector.mask(m, lambda: region(v)))

    assert yielded_types(built(lambda v: None)) == [()]
    assert yielded_types(built(lambda v: v)) == [(V,)]
    assert yielded_types(built(lambda v: vector.reduction("add", v))) == [("f32",)]
    with pytest.raises(vecir.VerifyError, match="can mask only one op"):
        built(lambda v: [vector.reduction("add", v), vector.reduction("mul", v)][1])


@pytest.mark.parametrize(
    ("masked", "left"),
    [
        (f"%m {{ vector.yield %v : {V} }}", []),
        (f"%m, %w {{ vector.yield %v : {V} }}", ["arith.select"]),
        (f"%all, %w {{ vector.yield %v : {V} }}", []),
        (f"%all, %w {{ {READ} }}", ["vector.transfer_read"]),
        (f"%m {{ {READ} }}", ["vector.mask", "vector.transfer_read", "vector.yield"]),
    ],
)
def test_canonicalize(masked, left):
    text = function(f"%r = vector.mask {masked} : {M} -> {V}  vector.print %r : {V}")
    assert ops_of(vecir.parse(text).run_passes("canonicalize")) == [*left, "vector.print"]


def test_rewrites_stay_out_of_the_region(capsys):
    """The masked op has an unmasked twin, and would fold if it had no mask."""
    text = f"""func.func @f(%m: {M}, %v: vector<4xi32>) {{
      %ones = arith.constant dense<1> : vector<4xi32>
      %a = vector.reduction <add>, %v : vector<4xi32> into i32
      %b = vector.mask %m {{ vector.reduction <add>, %v : vector<4xi32> into i32 }} : {M} -> i32
      %c = vector.mask %m {{ vector.reduction <or>, %ones : vector<4xi32> into i32 }} : {M} -> i32
      %all = vector.from_elements %a, %b, %c : vector<3xi32>
      vector.print %all : vector<3xi32>
      return
    }}"""
    vecir.compile(vecir.parse(text).run_passes("canonicalize,cse")).f([False] * 4, [1, 2, 3, 4])
    assert capsys.readouterr().out == "( 10, 0, 0 )\n"


def lowered(text):
    module = vecir.parse(text).run_passes("lower-vector-mask")
    assert "vector.mask" not in ops_of(module)
    run_tool("mlir-opt", str(module))
    return vecir.compile(module)


LIMITS = np.iinfo(np.int32)
IDENTITIES = [
    ("f32", "add", np.add, 0),
    ("f32", "mul", np.multiply, 1),
    ("f32", "maximumf", np.maximum, -np.inf),
    ("f32", "minimumf", np.minimum, np.inf),
    ("f32", "maxnumf", np.fmax, -np.inf),
    ("f32", "minnumf", np.fmin, np.inf),
    ("i32", "maxsi", np.maximum, LIMITS.min),
    ("i32", "minsi", np.minimum, LIMITS.max),
    ("ui32", "minui", np.minimum, 2**32 - 1),
    ("si32", "and", np.bitwise_and, -1),
]


def test_reductions_use_the_true_identity():
    compiled = lowered(
        "".join(
            f"""func.func @{kind}(%m: {M}, %v: vector<4x{t}>) -> {t} {{
              %r = vector.mask %m {{ vector.reduction <{kind}>, %v : vector<4x{t}> into {t} }}
                : {M} -> {t}
              return %r : {t}
            }}"""
            for t, kind, _, _ in IDENTITIES
        )
    )
    for element, kind, ufunc, identity in IDENTITIES:
        dtype = {"f32": np.float32, "ui32": np.uint32}.get(element, np.int32)
        values = np.array([-3, -2, -5, 9]).astype(dtype)
        for mask in np.array([[1, 1, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]], bool):
            assert compiled[kind](mask, values) == ufunc.reduce(values[mask], initial=identity)
    assert np.isnan(compiled.maxnumf([True, False, False, False], [np.nan, 1, 2, 3]))
    assert np.signbit(compiled.add([True, False, False, False], [-0.0, 1, 2, 3]))


def test_a_gather_keeps_its_own_mask_too():
    compiled = lowered(f"""
    func.func @f(%base: memref<?xf32>, %at: vector<4xi32>, %own: {M}, %m: {M}, %v: {V}) -> {V} {{
      %c0 = arith.constant 0 : index
      %r = vector.mask %m {{
        vector.gather %base[%c0] [%at], %own, %v : memref<?xf32>, vector<4xi32>, {M}, {V} into {V}
      }} : {M} -> {V}
      return %r : {V}
    }}""")
    own, mask, base = [True, True, False, False], [True, False, True, False], np.float32([5, 6])
    assert compiled.f(base, [1, 99, -99, 99], own, mask, [0, 1, 2, 3]).tolist() == [6, 1, 2, 3]
    with pytest.raises(IndexError):
        compiled.f(base, [2, 0, 0, 0], own, mask, [0, 1, 2, 3])


def test_a_contraction_leaves_out_the_terms_that_are_off():
    compiled = lowered("""
    func.func @matmul(%m: vector<2x3x4xi1>, %a: vector<2x4xf32>, %b: vector<4x3xf32>,
                      %c: vector<2x3xf32>) -> vector<2x3xf32> {
      %r = vector.mask %m { vector.contract {
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c
          : vector<2x4xf32>, vector<4x3xf32> into vector<2x3xf32>
      } : vector<2x3x4xi1> -> vector<2x3xf32>
      return %r : vector<2x3xf32>
    }
    func.func @dot(%m: vector<2x4xi1>, %a: vector<4x2xi8>, %b: vector<2x4xi8>, %c: i32) -> i32 {
      %r = vector.mask %m { vector.contract {
        indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>,
                         affine_map<(i, j) -> ()>],
        iterator_types = ["reduction", "reduction"]} %a, %b, %c
          : vector<4x2xi8>, vector<2x4xi8> into i32
      } : vector<2x4xi1> -> i32
      return %r : i32
    }""")
    rng = np.random.default_rng(0)
    a, b, c = (rng.integers(-9, 9, shape).astype(np.float32) for shape in [(2, 4), (4, 3), (2, 3)])
    mask = rng.random((2, 3, 4)) < 0.6
    mask[0, :, 1], a[0, 1] = False, np.nan
    expected = c + np.sum(a[:, None, :] * b.T, axis=2, where=mask)
    np.testing.assert_array_equal(compiled.matmul(mask, a, b, c), expected)

    a, b = rng.integers(-128, 128, (2, 2, 4), np.int8)
    assert compiled.dot(mask[:, 0], a.T, b, 5) == 5 + np.sum(a.astype(int) * b, where=mask[:, 0])


def test_an_empty_region_chooses_between_its_value_and_the_pass_through():
    compiled = lowered(f"""
    func.func @f(%m: {M}, %v: {V}, %w: {V}, %x: f32, %y: f32) -> ({V}, f32) {{
      %lanes = vector.mask %m, %w {{ vector.yield %v : {V} }} : {M} -> {V}
      %scalar = vector.mask %m, %y {{ vector.yield %x : f32 }} : {M} -> f32
      return %lanes, %scalar : {V}, f32
    }}""")
    lanes, scalar = compiled.f([True, False, False, True], [1, 2, 3, 4], [5, 6, 7, 8], 1, 2)
    assert (lanes.tolist(), scalar) == ([1, 6, 7, 4], 1)
    assert compiled.f([False] * 4, [1, 2, 3, 4], [5, 6, 7, 8], 1, 2)[1] == 2


@pytest.mark.parametrize("bits", [8, 16, 32])
@pytest.mark.parametrize(("lanes", "on"), [(4, 1), (16, 1), (32, 17)])
def test_a_single_narrow_lane_leaves_its_neighbours_alone(bits, lanes, on):
    """With AVX-512, LLVM 22 by itself stores such a lane at the width that it was computed in."""
    data, mask = f"vector<{lanes}xi{bits}>", f"vector<{lanes}xi1>"
    compiled = vecir.compile(f"""func.func @f(%out: memref<?xi{bits}>, %x: {data}) {{
      %c0 = arith.constant 0 : index
      %mask = vector.constant_mask [{on}] : {mask}
      vector.compressstore %out[%c0], %mask, %x : memref<?xi{bits}>, {mask}, {data}
      return
    }}""")
    out = np.full(40, -7, f"int{bits}")
    compiled.f(out, list(range(lanes)))
    assert out.tolist() == [*range(on), *[-7] * (40 - on)]
