"""The tensor, bufferization and linalg ops: text, rules, folds, checks and values."""

import itertools

import numpy as np
import pytest
from mlir_tools import run_tool
from numpy.testing import assert_array_equal

import vecir

ALIASES = """!T = tensor<?x4xf32>
!F = tensor<3x4xf32>
!M = memref<?x4xf32>
#same = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
"""
ARGUMENTS = "%t: !T, %f: !F, %m: !M, %i: index, %x: f32"
BODY_LINE = ALIASES.count("\n") + 2


def function(body, result=""):
    end = f"return %r : {result}" if result else "return"
    return f"{ALIASES}func.func @f({ARGUMENTS}) -> ({result}) {{\n{body}\n{end}\n}}"


def generic(
    maps="#same, #same",
    kinds='"parallel", "parallel"',
    operands="ins(%t : !T) outs(%f : !F)",
    body="^bb0(%a: f32, %b: f32): linalg.yield %a : f32",
    result="!F",
):
    return (
        f"%r = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {operands} "
        f"{{ {body} }} -> {result}"
    )


EVERY_OP = function("""
    %e = tensor.empty(%i) : !T
    %a = bufferization.alloc_tensor(%i) : !T
    %c = bufferization.alloc_tensor() copy(%t) size_hint=%i : !T
    %b = bufferization.to_buffer %t read_only : !T to !M
    %w = bufferization.to_tensor %m restrict writable : !M to !T
    %filled = linalg.fill ins(%x : f32) outs(%e : !T) -> !T
    linalg.fill {note} ins(%x : f32) outs(%m : !M)
    %d = tensor.dim %t, %i : !T
    %loose = tensor.cast %f : !F to tensor<*xf32>
    %s = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : !T to tensor<4xf32>
    %u = tensor.insert_slice %s into %t[%i, 0] [1, 4] [%i, 1] : tensor<4xf32> into !T
    %pair = tensor.from_elements %x, %x : tensor<2xf32>
    %n = tensor.insert %x into %t[%i, %i] : !T
    %g:2 = linalg.generic {doc = "sums", iterator_types = ["parallel", "reduction"],
            indexing_maps = [affine_map<(i, j) -> ()>, #same, #same]}
            ins(%x : f32) outs(%t, %f : !T, !F) attrs = {note} {
    ^bb0(%p: f32, %q: f32, %z: f32):
        %k = linalg.index 1 : index
        %v = tensor.extract %t[%k, %k] : !T
        linalg.yield %v, %p : f32, f32
    } -> (!T, !F)""")


def test_text_goes_to_mlir_and_back_in_both_forms():
    module, expected = vecir.parse(EVERY_OP), run_tool("mlir-opt", EVERY_OP)
    assert run_tool("mlir-opt", str(module)) == expected
    assert run_tool("mlir-opt", module.to_text(generic=True)) == expected
    assert str(vecir.parse(run_tool("mlir-opt", EVERY_OP, "--mlir-print-op-generic"))) == str(
        module
    )


TAKE = "%r = tensor.extract_slice %f"
INDEX = "^bb0(%a: f32, %b: f32): %k = linalg.index 2 : index linalg.yield %a : f32"
FILL = '"linalg.fill"(%x, %m) <{operandSegmentSizes = array<i32: 1, 1>}>'
REFUSED = [
    ("%r = tensor.empty() : !T", "needs 1 size for"),
    ("%r = tensor.empty() : !M", "needs a ranked tensor"),
    ("%r = tensor.from_elements %x : tensor<2xf32>", "needs 2 elements"),
    ("%r = tensor.from_elements %x : tensor<?xf32>", "needs a static shape"),
    ("%r = tensor.dim %m, %i : !M", "needs a ranked tensor"),
    ("%r = tensor.cast %f : !F to tensor<4x4xf32>", "shapes disagree"),
    ("%r = tensor.cast %f : !F to tensor<3x4xi32>", "one element type"),
    ("%r = tensor.extract %t[%i] : !T", "one index for each"),
    ("%r = tensor.insert %x into %t[%i] : !T", "one index for each"),
    (f"{TAKE}[0] [1, 4] [1, 1] : !F to tensor<4xf32>", "needs 2 offsets"),
    (f"{TAKE}[0, 0] [2, 4] [1, 1] : !F to tensor<4xf32>", "needs a slice of type tensor<2x4xf32>"),
    (f"{TAKE}[0, 0] [1, 4] [1, 1] : !F to tensor<4xi32>", "needs a slice of type"),
    (f"{TAKE}[-1, 0] [1, 4] [1, 1] : !F to tensor<4xf32>", "negative offset or size"),
    (f"{TAKE}[0, 0] [1, 3] [1, 2] : !F to tensor<3xf32>", "leaves dimension 1"),
    ("%r = tensor.insert_slice %f into %t[0, 1] [3, 4] [1, 1] : !F into !T", "leaves dimension 1"),
    ("%r = bufferization.alloc_tensor() : !T", "needs 1 size for"),
    ("%r = bufferization.alloc_tensor(%i) copy(%t) : !T", "takes no sizes"),
    ("%r = bufferization.to_buffer %f : !F to !M", "the shape and element type"),
    ("%r = bufferization.to_tensor %m : !M to !F", "the shape and element type"),
    ("%r = linalg.fill ins(%i : index) outs(%t : !T) -> !T", r"inputs of types \(f32\)"),
    ("%r = linalg.fill ins(%x : f32) outs(%t : !T) -> !F", "needs results of types"),
    ("linalg.fill ins(%x, %x : f32, f32) outs(%m : !M)", "one input and one output"),
    (
        f"{FILL} ({{ ^bb0(%a: f32, %b: f32): linalg.yield %b : f32 }}) : (f32, !M) -> ()",
        "only yields its input",
    ),
    ("%r = linalg.index 0 : index", "must stand directly in"),
    ("scf.for %k = %i to %i step %i { linalg.yield }", "needs 'scf.yield'"),
    (generic(body=INDEX), "asks for loop 2 of 2"),
    (generic(maps="#same"), "one indexing map for each"),
    (generic(maps="#rows, #same"), "from 2 loops to 2 dimensions for operand 0"),
    (generic(maps="affine_map<(i, j)[s] -> (i, s)>, #same"), "needs an affine map"),
    (generic(kinds='"parallel", "window"'), "parallel or reduction"),
    (generic(maps="affine_map<(i, j) -> (j, i)>, #same"), "needs size 4 in dimension 0"),
    (generic(maps=", ".join(["affine_map<(i, j) -> (i, 2 * j)>"] * 2)), "size of loop 1"),
    (generic(operands="ins(%m : !M) outs(%f : !F)"), "both tensors and memrefs"),
    (generic(result="!T"), "needs results of types"),
    (generic(body="^bb0(%a: f32): linalg.yield %a : f32"), "needs block arguments"),
    (generic(body="^bb0(%a: f32, %b: f32): linalg.yield %i : index"), "needs operands of types"),
]


@pytest.mark.parametrize(("body", "message"), REFUSED)
def test_a_broken_rule_is_refused_at_its_line(body, message):
    with pytest.raises(vecir.VerifyError, match=message) as refusal:
        vecir.parse(function(body))
    assert refusal.value.line == BODY_LINE


ZERO = "%0 = arith.constant 0 : index\n"
FIVE = "%5 = arith.constant 5 : index\n"
PAIR = "%p = tensor.from_elements %x, %x : tensor<2xf32>\n"
DENSE = "%p = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>\n"
ROW = "%s = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : !T to tensor<4xf32>\n"
PUT_ROW = "%r = tensor.insert_slice %s into %t[{}, 0] [1, 4] [1, 1] : tensor<4xf32> into !T"
LOOSEN = "%a = tensor.cast {} to tensor<?x?xf32>  %r = tensor.cast %a : tensor<?x?xf32> to {}"
DIM = "%r = tensor.dim %e, %0 : !T"
STORES = "^bb0(%a: f32, %b: f32): memref.store %a, %m[%i, %i] : !M linalg.yield %a : f32"

# The op that goes, the result type, a body where it does, and one where it must stay.
FOLDS = [
    ("tensor.dim", "index", ZERO + "%r = tensor.dim %f, %0 : !F", ZERO + DIM.replace("%e", "%t")),
    ("tensor.dim", "index", f"{ZERO} %e = tensor.empty(%i) : !T {DIM}",
     "%r = tensor.dim %f, %i : !F"),
    (
        "tensor.insert",
        "index",
        f"{ZERO} %e = tensor.insert %x into %t[%i, %i] : !T {DIM}",
        "%e = tensor.insert %x into %t[%i, %i] : !T  %y = tensor.extract %e[%i, %i] : !T "
        "%k = arith.fptosi %y : f32 to i64  %r = arith.index_cast %k : i64 to index",
    ),
    ("tensor.cast", "!F", LOOSEN.format("%f : !F", "!F"), LOOSEN.format("%t : !T", "!F")),
    *(
        ("tensor.extract", "f32", *(f"{base}{ZERO}{FIVE}%r = tensor.extract %p[{i}] : tensor<2xf32>"
                                    for i in ("%0", "%5")))
        for base in (PAIR, DENSE)
    ),
    (
        "tensor.extract_slice",
        "!F",
        *(f"{TAKE}[0, 0] [3, 4] [{step}, 1] : !F to !F" for step in ("1", "%i")),
    ),
    (
        "tensor.insert_slice",
        "!F",
        *(f"%r = tensor.insert_slice %f into %f[{at}, 0] [3, 4] [1, 1] : !F into !F"
          for at in ("0", "%i")),
    ),
    ("tensor.insert_slice", "!T", ROW + PUT_ROW.format("%i"), ROW + PUT_ROW.format("0")),
    ("linalg.generic", "", generic(), generic(body=STORES)),
]  # fmt: skip


@pytest.mark.parametrize(("name", "result", "fires", "stays"), FOLDS)
def test_folds(name, result, fires, stays):
    def is_left(body):
        module = vecir.parse(function(body, result)).run_passes("canonicalize")
        return name in [op.name for op in module.walk()]

    assert (is_left(fires), is_left(stays)) == (False, True)


def test_arithmetic_on_a_dynamic_shape_folds_to_no_constant():
    module = vecir.parse("""func.func @f(%t: tensor<?xi8>) -> (tensor<?xi8>, tensor<?xi1>) {
        %a = arith.subi %t, %t : tensor<?xi8>
        %c = arith.cmpi eq, %t, %t : tensor<?xi8>
        %yes = arith.cmpi sle, %t, %a : tensor<?xi8>
        %b = arith.select %c, %yes, %c : tensor<?xi1>, tensor<?xi1>
        return %a, %b : tensor<?xi8>, tensor<?xi1>
    }""")
    zeros, flags = vecir.compile(str(module.run_passes("canonicalize"))).f(np.int8([-1, 5]))
    assert (zeros.tolist(), flags.tolist()) == ([0, 0], [True, False])


# The result type, the body, an index that passes with NumPy's answer, one that fails, and how.
CHECKED = [
    ("f32", "%r = tensor.extract %t[%i, %i] : !T", 2, lambda t: t[2, 2], 3, IndexError),
    ("f32", "%r = tensor.extract %t[%i, %i] : !T", 0, lambda t: t[0, 0], -1, IndexError),
    ("!T", "%r = tensor.insert %x into %t[%i, %i] : !T", 0, lambda t: t - (t == 0), 3, IndexError),
    ("index", "%r = tensor.dim %t, %i : !T", 1, lambda t: 4, 2, IndexError),
    ("tensor<4xf32>", ROW.replace("%s", "%r"), 2, lambda t: t[2], 3, IndexError),
    ("!T", ROW + PUT_ROW.format("%i"), 2, lambda t: t, 3, IndexError),
    ("!T", "%r = tensor.extract_slice %t[2, 0] [%i, 4] [-1, 1] : !T to !T",
     3, lambda t: t[::-1], 4, IndexError),
    ("!T", "%r = tensor.insert_slice %t into %t[0, 0] [%i, 4] [1, 1] : !T into !T",
     3, lambda t: t, 2, ValueError),
    ("!T", "%e = tensor.empty(%i) : !T  %r = linalg.fill ins(%x : f32) outs(%e : !T) -> !T",
     0, lambda t: t[:0], -1, ValueError),
    *(
        (result, "%s = tensor.extract_slice %t[0, 0] [%i, 4] [1, 1] : !T to !T\n" + body,
         3, expected, 2, error)
        for result, body, expected, error in [
            ("!F", "%r = tensor.cast %s : !T to !F", lambda t: t, ValueError),
            ("!T", "%r = arith.mulf %t, %s : !T", lambda t: t * t, ValueError),
            ("!F", generic(operands="ins(%s : !T) outs(%f : !F)"), lambda t: t, ValueError),
            ("!F", generic("affine_map<(i, j) -> (2 - i, j mod 2)>, #same",
                           operands="ins(%s : !T) outs(%f : !F)"),
             lambda t: t[::-1, [0, 1, 0, 1]], IndexError),
        ]
    ),
]  # fmt: skip


@pytest.mark.parametrize(("result", "body", "good", "expected", "bad", "error"), CHECKED)
def test_checks(result, body, good, expected, bad, error):
    f = vecir.compile(function(body, result)).f
    t = np.arange(12, dtype=np.float32).reshape(3, 4)
    assert_array_equal(f(t, t + 100, t, good, -1.0), expected(t))
    with pytest.raises(error):
        f(t, t + 100, t, bad, -1.0)


def test_elementwise_ops_on_tensors():
    f = vecir.compile("""!I = tensor<?x3xi32>
    !F = tensor<?x3xf64>
    func.func @f(%a: !I, %b: !I) -> (!F, tensor<?x3xi1>) {
        %q = arith.floordivsi %a, %b : !I
        %less = arith.cmpi slt, %a, %b : !I
        %picked = arith.select %less, %b, %q : tensor<?x3xi1>, !I
        %x = arith.sitofp %picked : !I to !F
        %r = math.absf %x : !F
        return %r, %less : !F, tensor<?x3xi1>
    }""").f
    a = np.random.default_rng(0).integers(-50, 50, (37, 3), np.int32)
    b = a[::-1] | 1
    result, less = f(a, b)
    assert_array_equal(less, a < b, strict=True)
    assert_array_equal(result, np.abs(np.where(a < b, b, a // b)).astype(float), strict=True)
    with pytest.raises(ZeroDivisionError):
        f(a, b * 0)


@pytest.mark.parametrize("passes", ["", "one-shot-bufferize", "convert-to-llvm"])
@pytest.mark.parametrize("boundscheck", [True, False])
def test_elementwise_ops_that_expand_into_others(passes, boundscheck):
    module = vecir.parse("""!T = tensor<?xi32>
    func.func @f(%a: !T, %b: !T) -> !T {
        %low, %high = arith.mulsi_extended %a, %a : !T
        %r = math.ipowi %high, %b : !T
        return %r : !T
    }""")
    f = vecir.compile(module.run_passes(passes), boundscheck=boundscheck).f
    a, b = np.arange(40, dtype=np.int32) << 14, np.arange(40, dtype=np.int32) % 4
    assert_array_equal(f(a, b), (a.astype(np.int64) ** 2 >> 32) ** b)


def test_ops_outside_any_function_are_left_alone():
    module = vecir.parse("""%e = tensor.empty() : tensor<40xf32>
        %x = arith.constant 1.0 : f32
        %r = linalg.fill ins(%x : f32) outs(%e : tensor<40xf32>) -> tensor<40xf32>""")
    assert str(module.run_passes("one-shot-bufferize,vectorize")) == str(module)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%u = tensor.cast %f : !F to tensor<*xf32>  %r = math.exp %u : tensor<*xf32>", "ranked"),
        ("%r = ub.poison : !T", "size is unknown"),
        ("%r = func.constant @f : (!T, !F, !M, index, f32) -> ()", "cannot take the address"),
        ("%r = bufferization.to_buffer %f : !F to memref<3x4xf32, strided<[9, 2]>>", "the type"),
    ],
)
def test_what_cannot_be_compiled_is_refused_at_its_line(body, message):
    with pytest.raises(vecir.CompileError, match=message) as refusal:
        vecir.compile(function(body))
    assert refusal.value.line == BODY_LINE


# Gather and scatter on tensors.

ELEMENTS = {"f32": "f4", "i8": "i1", "f64": "f8", "i16": "i2", "i64": "i8"}
INDICES = {"i32": "i4", "i8": "i1", "index": "i8", "i16": "i2"}
PASSES = [
    "",
    "canonicalize",
    "one-shot-bufferize",
    "one-shot-bufferize{bufferize-function-boundaries}",
]


def move_lanes(name, rank, count, element, index):
    """Gives the base after a scatter, and a gather from the base as it was."""
    base, vector = f"tensor<{'?x' * rank}{element}>", f"vector<2x3x{element}>"
    offsets, lanes = [f"%o{d}" for d in range(rank)], [f"%l{d}" for d in range(count)]
    operands = f"%t[{', '.join(offsets)}] [{', '.join(lanes)}], %on, %v"
    types = f"{base}, vector<2x3x{index}>, vector<2x3xi1>, {vector}"
    parameters = [f"{o}: index" for o in offsets] + [f"{i}: vector<2x3x{index}>" for i in lanes]
    return f"""func.func @{name}(%t: {base}, %on: vector<2x3xi1>, %v: {vector},
            {", ".join(parameters)}) -> ({base}, {vector}) {{
        %r = vector.scatter {operands} : {types} -> {base}
        %g = vector.gather {operands} : {types} into {vector}
        return %r, %g : {base}, {vector}
    }}"""


@pytest.mark.parametrize("passes", PASSES)
def test_gather_and_scatter_match_numpy_at_each_rank(passes):
    shapes = [(rank, count) for rank in range(1, 5) for count in range(1, rank + 1)]
    cases = list(zip(shapes, itertools.cycle(ELEMENTS), itertools.cycle(INDICES)))
    text = "\n".join(move_lanes(f"f{k}", *shape, *types) for k, (shape, *types) in enumerate(cases))
    exe, rng = vecir.compile(vecir.parse(text).run_passes(passes)), np.random.default_rng(1)
    for (k, ((rank, count), element, index)), order in itertools.product(enumerate(cases), "CF"):
        base = rng.integers(0, 100, rng.integers(2, 5, rank)).astype(ELEMENTS[element], order=order)
        on, values = rng.random((2, 3)) < 0.7, -rng.integers(1, 100, (2, 3)).astype(base.dtype)
        offsets = [rng.integers(size) for size in base.shape]
        at = [np.full((2, 3), offset) for offset in offsets]
        at[-count:] = [rng.integers(size, size=(2, 3)) for size in base.shape[-count:]]
        lanes = [np.where(on, at[d] - offsets[d], 127) for d in range(-count, 0)]
        original, expected = base.copy(), base.copy()
        for lane in zip(*np.nonzero(on), strict=True):
            expected[tuple(axis[lane] for axis in at)] = values[lane]
        lanes = [vector.astype(INDICES[index]) for vector in lanes]
        result, gathered = exe[f"f{k}"](base, on, values, *offsets, *lanes)
        assert_array_equal(result, expected, strict=True)
        assert_array_equal(gathered, np.where(on, original[tuple(at)], values))
        assert_array_equal(base, original)


def test_transfers_on_tensors():
    f = vecir.compile("""func.func @f(%t: tensor<?xf32>, %i: index, %pad: f32)
            -> (tensor<?xf32>, vector<4xf32>) {
        %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
        %r = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32>
        %old = vector.transfer_read %t[%i], %pad : tensor<?xf32>, vector<4xf32>
        return %r, %old : tensor<?xf32>, vector<4xf32>
    }""").f
    result, old = f(np.float32([10, 11, 12, 13, 14]), 2, -1.0)
    assert (result.tolist(), old.tolist()) == ([10, 11, 1, 2, 3], [12, 13, 14, -1])


def test_a_scatter_with_no_lane_on_gives_its_base():
    text = """func.func @f(%t: tensor<6xf32>, %at: vector<2xi32>, %v: vector<2xf32>)
            -> tensor<6xf32> {
        %on = arith.constant dense<[false, FLAG]> : vector<2xi1>
        %0 = arith.constant 0 : index
        %r = vector.scatter %t[%0] [%at], %on, %v
            : tensor<6xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> -> tensor<6xf32>
        return %r : tensor<6xf32>
    }"""
    off, on = (vecir.parse(text.replace("FLAG", flag)) for flag in ("false", "true"))
    assert "return %arg0" in str(off.run_passes("canonicalize"))
    assert "vector.scatter" in str(on.run_passes("canonicalize"))


@pytest.mark.parametrize("passes", PASSES)
def test_unusual_element_types_and_shapes(passes):
    module = vecir.parse("""!V = tensor<?xvector<2xi16>>
    func.func @pairs(%t: !V, %i: index, %v: vector<2xi16>) -> (!V, !V) {
        %r = tensor.insert %v into %t[%i] : !V
        %all = linalg.fill ins(%v : vector<2xi16>) outs(%t : !V) -> !V
        return %r, %all : !V, !V
    }
    func.func @point(%x: f16) -> tensor<f16> {
        %t = tensor.from_elements %x : tensor<f16>
        %r = arith.mulf %t, %t : tensor<f16>
        return %r : tensor<f16>
    }
    func.func @flags(%i: index) -> (tensor<3xi1>, tensor<0xi1>, tensor<3xi1>) {
        %t = arith.constant dense<[true, false, false]> : tensor<3xi1>
        %yes = arith.constant true
        %r = tensor.insert %yes into %t[%i] : tensor<3xi1>
        %none = tensor.extract_slice %r[%i] [0] [1] : tensor<3xi1> to tensor<0xi1>
        %any = ub.poison : tensor<3xi1>
        return %r, %none, %any : tensor<3xi1>, tensor<0xi1>, tensor<3xi1>
    }
    func.func @from_stack(%x: i32) -> tensor<500xi32> {
        %m = memref.alloca() : memref<500xi32>
        linalg.fill ins(%x : i32) outs(%m : memref<500xi32>)
        %t = bufferization.to_tensor %m restrict writable : memref<500xi32> to tensor<500xi32>
        return %t : tensor<500xi32>
    }""")
    exe = vecir.compile(str(module.run_passes(passes)))
    one, every = exe.pairs(np.int16([[1, 2], [3, 4]]), 1, [7, 8])
    assert (one.tolist(), every.tolist()) == ([[1, 2], [7, 8]], [[7, 8], [7, 8]])
    assert_array_equal(exe.point(1.5), np.array(2.25, np.float16), strict=True)
    flags, none, poison = exe.flags(2)
    assert (flags.tolist(), none.shape, poison.shape) == ([True, False, True], (0,), (3,))
    assert exe.from_stack(5).tolist() == [5] * 500
