"""Shuffles and poison, printing, scalable vectors, older spellings, and refusals."""

import io
import sys

import numpy as np
import pytest
from mlir_tools import run_tool

import vecir

PAIR = "vector<2xi32>"


def main(body):
    return f"func.func @main() {{\n{body}\nreturn }}"


# Shuffles and poison.


def folded_shuffle(first, second, mask, operand=PAIR, result="vector<3xi32>"):
    makers = ["ub.poison" if x is None else f"arith.constant dense<{x}>" for x in (first, second)]
    module = vecir.parse(f"""func.func @f() -> {result} {{
      %a = {makers[0]} : {operand}
      %b = {makers[1]} : {operand}
      %r = vector.shuffle %a, %b {mask} : {operand}, {operand}
      return %r : {result}
    }}""").run_passes("canonicalize")
    _, op, _ = module.walk()
    return op.attributes.get("value", op.name).split(" : ")[0]


def test_constants_fold_and_poison_takes_the_first_lane():
    assert folded_shuffle([7, 8], [1, 2], [2, -1, 1]) == "dense<[1, 7, 8]>"
    assert folded_shuffle(None, [1, 2], [3, -1, 0]) == "dense<[2, 1, 1]>"
    assert folded_shuffle([7, 8], None, [1, -1, 3]) == "dense<[8, 7, 7]>"
    assert folded_shuffle(None, None, [0, 1, 2]) == "ub.poison"
    assert folded_shuffle(7, 8, [1, 0, 1], "vector<i32>") == "dense<[8, 7, 8]>"


@pytest.mark.parametrize("pipeline", ["", "convert-to-llvm"])
def test_poison_is_fixed_and_harms_no_other_lane(pipeline):
    module = vecir.parse("""
    func.func @f(%a: vector<1x2xi32>, %b: vector<2x2xi32>) -> (vector<3x2xi32>, vector<2x2xi32>) {
      %r = vector.shuffle %a, %b [2, -1, 0] : vector<1x2xi32>, vector<2x2xi32>
      %p = ub.poison : vector<1x2xi32>
      %q = vector.shuffle %p, %a [0, 1] : vector<1x2xi32>, vector<1x2xi32>
      %zero = arith.subi %q, %q : vector<2x2xi32>
      %s = arith.addi %zero, %b : vector<2x2xi32>
      return %r, %s : vector<3x2xi32>, vector<2x2xi32>
    }""")
    function = vecir.compile(module.run_passes(pipeline)).f
    (first, total), (second, _) = (function([[1, 2]], [[3, 4], [5, 6]]) for _ in range(2))
    assert first[::2].tolist() == [[5, 6], [1, 2]]
    assert first.tolist() == second.tolist()
    assert total.tolist() == [[3, 4], [5, 6]]


def test_a_resource_is_not_folded_and_not_compiled():
    module = vecir.parse(f"""func.func @f() -> vector<1xi32> {{
      %a = arith.constant dense_resource<blob> : {PAIR}
      %r = vector.shuffle %a, %a [1] : {PAIR}, {PAIR}
      return %r : vector<1xi32>
    }}""")
    assert str(module.run_passes("canonicalize")) == str(module)
    with pytest.raises(vecir.CompileError, match="cannot compile a dense_resource"):
        vecir.compile(module)


def test_a_poison_index_is_still_checked():
    compiled = vecir.compile("""func.func @f(%m: memref<?xf32>) -> f32 {
      %i = ub.poison : index
      %x = memref.load %m[%i] : memref<?xf32>
      return %x : f32
    }""")
    with pytest.raises(IndexError):
        compiled.f(np.float32([]))


def test_rows_at_run_time_positions():
    compiled = vecir.compile("""
    func.func @swap(%v: vector<2x3x2xi8>, %i: index, %j: index) -> vector<2x3x2xi8> {
      %row = vector.extract %v[%i, %j] : vector<2xi8> from vector<2x3x2xi8>
      %r = vector.insert %row, %v [1, %i] : vector<2xi8> into vector<2x3x2xi8>
      return %r : vector<2x3x2xi8>
    }""")
    given = np.arange(12, dtype=np.int8).reshape(2, 3, 2)
    for i, j in np.ndindex(2, 3):
        expected = given.copy()
        expected[1, i] = given[i, j]
        np.testing.assert_array_equal(compiled.swap(given, i, j), expected)
    with pytest.raises(IndexError, match="lane 3 is out of range"):
        compiled.swap(given, 0, 3)


# Integers with a sign.


@pytest.mark.parametrize(("element", "dtype"), [("ui8", np.uint8), ("si8", np.int8)])
def test_signed_and_unsigned_lanes(element, dtype):
    matrix, row, base = f"vector<2x3x{element}>", f"vector<3x{element}>", f"memref<?x?x{element}>"
    module = vecir.parse(f"""
    func.func @f(%m: {base}, %pad: {element}, %acc: {row})
        -> ({row}, {matrix}, vector<3x3x{element}>) {{
      %c0 = arith.constant 0 : index
      %v = vector.transfer_read %m[%c0, %c0], %pad : {base}, {matrix}
      %sum = vector.multi_reduction <add>, %v, %acc [0] : {matrix} to {row}
      %scan:2 = vector.scan <mul>, %v, %acc {{inclusive = true, reduction_dim = 0}}
        : {matrix}, {row}
      %outer = vector.outerproduct %acc, %acc : {row}, {row}
      return %sum, %scan#0, %outer : {row}, {matrix}, vector<3x3x{element}>
    }}""")
    run_tool("mlir-opt", str(module.run_passes("lower-vector-ops")))
    assert module.inspect().stages
    padded, acc = np.array([[100, 7, 3], [90, 50, 3]], dtype), np.array([1, 20, 127], dtype)
    total, scan, outer = vecir.compile(module).f(padded[:, :2], dtype(3), acc)
    np.testing.assert_array_equal(total, padded.sum(0, dtype) + acc)
    np.testing.assert_array_equal(scan, padded.cumprod(0, dtype))
    np.testing.assert_array_equal(outer, np.outer(acc, acc))


# Printing.

PRINTS = main(r"""
  %i = arith.constant -1 : index
  %x = arith.constant dense<[[0x7F800000, 1.0e-7], [-0.0, 1234567.0]]> : vector<2x2xf32>
  %one = arith.constant dense<-3> : vector<i4>
  vector.print punctuation <open>
  vector.print %i : index punctuation <comma>
  vector.print %one : vector<i4> punctuation <no_punctuation>
  vector.print punctuation <close>
  vector.print
  %last = arith.constant 0 : i1
  vector.print str "%d dug {} é\n"
  vector.print %x : vector<2x2xf32>
""")


def test_print_writes_to_sys_stdout(capsys):
    vecir.compile(str(vecir.parse(PRINTS))).main()
    assert capsys.readouterr().out == (
        "( 18446744073709551615, ( -3 ) )\n%d dug {} é\n( ( inf, 1e-07 ), ( -0, 1.23457e+06 ) )\n"
    )


def test_a_long_vector_is_printed_whole(capsys):
    vecir.compile(
        main("%v = vector.step : vector<1500xindex>  vector.print %v : vector<1500xindex>")
    ).main()
    assert capsys.readouterr().out == f"( {', '.join(map(str, range(1500)))} )\n"


def test_an_error_of_the_stream_ends_the_call(monkeypatch):
    compiled, stream = vecir.compile(PRINTS), io.StringIO()
    stream.close()
    monkeypatch.setattr(sys, "stdout", stream)
    with pytest.raises(ValueError, match="closed file"):
        compiled.main()


# Scalable vectors.

SCALABLE = """
func.func @sum(%m: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant 99 : i32
  %zeros = arith.constant dense<0> : vector<[4]xi32>
  %vscale = vector.vscale
  %step = arith.muli %vscale, %c4 : index
  %n = memref.dim %m, %c0 : memref<?xi32>
  %sums = scf.for %i = %c0 to %n step %step iter_args(%acc = %zeros) -> vector<[4]xi32> {
    %left = arith.subi %n, %i : index
    %on = vector.create_mask %left : vector<[4]xi1>
    %v = vector.mask %on, %zeros {
      vector.transfer_read %m[%i], %pad {in_bounds = [true]} : memref<?xi32>, vector<[4]xi32>
    } : vector<[4]xi1> -> vector<[4]xi32>
    %next = arith.addi %acc, %v : vector<[4]xi32>
    scf.yield %next : vector<[4]xi32>
  }
  %total = vector.reduction <add>, %sums : vector<[4]xi32> into i32
  return %total : i32
}
func.func @parts() -> (vector<[4]xindex>, vector<1x[2]xi1>) {
  %lanes = vector.step : vector<[4]xindex>
  %half = vector.scalable.extract %lanes[2] : vector<[2]xindex> from vector<[4]xindex>
  %twice = vector.scalable.insert %half, %lanes[0] : vector<[2]xindex> into vector<[4]xindex>
  %mask = vector.constant_mask [1, 2] : vector<2x[2]xi1>
  %row = vector.extract_strided_slice %mask {offsets = [0, 0], sizes = [1, 2], strides = [1, 1]}
    : vector<2x[2]xi1> to vector<1x[2]xi1>
  return %twice, %row : vector<[4]xindex>, vector<1x[2]xi1>
}
func.func @fifth_and_sixth(%v: vector<[4]xi8>) -> vector<2xi8> {
  %r = vector.scalable.extract %v[4] : vector<2xi8> from vector<[4]xi8>
  return %r : vector<2xi8>
}
"""


@pytest.mark.parametrize(
    ("pipeline", "vscale"),
    [("", 1), ("convert-to-llvm", 1), ("canonicalize,lower-vector-mask,fix-vscale{vscale=3}", 3)],
)
def test_scalable_vectors_run_with_a_fixed_vscale(pipeline, vscale):
    compiled = vecir.compile(str(vecir.parse(SCALABLE).run_passes(pipeline)))
    assert compiled.sum(np.arange(29, dtype=np.int32)) == sum(range(29))
    twice, row = compiled.parts()
    assert twice.tolist() == 2 * list(range(2 * vscale, 4 * vscale))
    assert row.tolist() == [[True] * 2 * vscale]
    if vscale > 1:
        assert compiled.fifth_and_sixth(list(range(4 * vscale))).tolist() == [4, 5]
    else:
        with pytest.raises(IndexError, match=r"does not fit at position 4 .* when vscale is 1"):
            compiled.fifth_and_sixth([0, 1, 2, 3])


def test_llvm_ops_on_scalable_vectors_grow_too():
    module = vecir.parse("""func.func @f(%v: vector<[2]xi32>) -> vector<[2]xi32> {
      %three = llvm.mlir.constant(dense<3> : vector<2xi32>) : vector<[2]xi32>
      %first = llvm.shufflevector %v, %v [0, 0] : vector<[2]xi32>
      %sum = llvm.add %first, %three : vector<[2]xi32>
      return %sum : vector<[2]xi32>
    }""")
    compiled = vecir.compile(str(module.run_passes("fix-vscale{vscale=2}")))
    assert compiled.f([5, 6, 7, 8]).tolist() == [8] * 4


@pytest.mark.parametrize("value", ["0", "17", "two"])
def test_a_bad_vscale_is_refused(value):
    with pytest.raises(ValueError, match="vscale must be a number from 1 to 16"):
        vecir.parse(SCALABLE).run_passes(f"fix-vscale{{vscale={value}}}")


# Older spellings.


def test_older_spellings_are_read_as_todays():
    module = vecir.parse("""
    func.func @f(%x: f32, %v: vector<4xf32>, %i: i32, %j: index) -> (vector<4xf32>, f32) {
      %all = vector.splat %x : vector<4xf32>
      %one = vector.splat %x : vector<f32>
      %lane = vector.extractelement %v[%i : i32] : vector<4xf32>
      %r = vector.insertelement %lane, %all[%j : index] : vector<4xf32>
      %new = vector.insertelement %lane, %one[] : vector<f32>
      %only = vector.extractelement %new[] : vector<f32>
      return %r, %only : vector<4xf32>, f32
    }""")
    names = {op.name for op in module.walk() if op.name.startswith("vector.")}
    assert names == {"vector.broadcast", "vector.extract", "vector.insert"}
    run_tool("mlir-opt", str(module))
    lanes, only = vecir.compile(module).f(9, [1, 2, 3, 4], 2, 1)
    assert (lanes.tolist(), only) == ([9, 3, 9, 9], 3)


# Refusals.

BOX = "memref<4x4xf32>"


def read(attributes, result="vector<4xf32>", mask=""):
    return f"vector.transfer_read %m[%i, %i], %x{mask} {{{attributes}}} : {BOX}, {result}"


def mapped(results, result="vector<4xf32>"):
    return read(f"permutation_map = affine_map<(a, b) -> ({results})>", result)


def contract(maps, iterators='"reduction"', operands="%v, %v, %x", types="vector<4xf32> into f32"):
    maps = ", ".join(f"affine_map<(k) -> ({results})>" for results in maps)
    return (
        f"vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
        f" {operands} : vector<4xf32>, {types}"
    )


REFUSED = {
    "mask index -2 out of range": "vector.shuffle %v, %v [-2] : vector<4xf32>, vector<4xf32>",
    "mask index 8 out of range": "vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>",
    "cannot take a scalable": "vector.shuffle %s, %s [0] : vector<[4]xf32>, vector<[4]xf32>",
    "needs a permutation": "vector.transpose %v, [1] : vector<4xf32> to vector<4xf32>",
    "integers for 'offsets'": '"vector.extract_strided_slice"(%v) : (vector<4xf32>) -> ()',
    "results are dimensions or 0": mapped("a + b"),
    "uses no dimension twice": mapped("a, a", "vector<4x4xf32>"),
    "with 1 result for": mapped("a, b"),
    "with the dimensions of": read("permutation_map = affine_map<(a) -> (a)>"),
    "needs an affine map": read("", "vector<2x2x2xf32>"),
    "true or false in 'in_bounds'": read("in_bounds = [1]"),
    "a whole number of those": read("", "vector<3xi8>"),
    "vector<2xi1> here": read("", "vector<2xf32>", ", %k"),
    "cannot broadcast": "vector.transfer_write %v, %m[%i, %i]"
    f" {{permutation_map = affine_map<(a, b) -> (0)>}} : vector<4xf32>, {BOX}",
    "same shape of scalars": f"vector.type_cast %m : {BOX} to memref<vector<16xf32>>",
    "three indexing maps": contract(["k", "k"]),
    "one result for each dimension of 'acc'": contract(["k", "k", "k"]),
    "distinct dimensions": contract(["k", "0", ""]),
    "parallel or reduction": contract(["k", "k", ""], '"window"'),
    "needs a reduction": contract(["k", "k", ""], '"parallel"'),
    "cannot keep the reduction": contract(
        ["k", "k", "k"], operands="%v, %v, %v", types="vector<4xf32> into vector<4xf32>"
    ),
    "disagree on the size of d0": contract(
        ["k", "k", ""], operands="%v, %s, %x", types="vector<[4]xf32> into f32"
    ),
    "each once": "vector.multi_reduction <add>, %v, %x [0, 0] : vector<4xf32> to f32",
    "cannot apply <xor> to f32": "vector.outerproduct %v, %x {kind = #vector.kind<xor>}"
    " : vector<4xf32>, f32",
    "needs a scalable 'rhs'": "vector.outerproduct %s, %v : vector<[4]xf32>, vector<4xf32>",
    "of fixed length": "vector.to_elements %s : vector<[4]xf32>",
    "1-D vector with a position": "vector.extractelement %v[] : vector<4xf32>",
    "directly in a region of 'vector.mask'": "vector.yield }  func.func @g() {",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message):
    with pytest.raises((vecir.ParseError, vecir.VerifyError), match=f"<string>:3:.*{message}"):
        vecir.parse(f"""func.func @f(%x: f32, %v: vector<4xf32>, %s: vector<[4]xf32>,
                                     %m: {BOX}, %i: index, %k: vector<4xi1>) {{
          {REFUSED[message]}
          return
        }}""")


def test_too_many_lanes_are_refused():
    with pytest.raises(vecir.CompileError, match="more lanes than the limit of 4096"):
        vecir.compile("""func.func @f(%v: vector<10000xf32>) -> vector<10000x10000xf32> {
          %r = vector.outerproduct %v, %v : vector<10000xf32>, vector<10000xf32>
          return %r : vector<10000x10000xf32>
        }""")
