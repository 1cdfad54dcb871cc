"""Large n-D vectors. The random IR programs also run this pass, on small ones."""

import numpy as np
import pytest

import vecir

V, M = "vector<64x64xf32>", "memref<?x?xf32>"
MAPS = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in ("i, k", "k, j", "i, j"))
CONTRACT = f"""vector.contract {{indexing_maps = [{MAPS}],
    iterator_types = ["parallel", "parallel", "reduction"]}} %a, %b, %c : {V}, {V} into {V}"""
ON_ARGUMENTS = (
    f"func.func @f(%a: {V}, %b: {V}, %c: {V}) -> {V} {{\n%r = {CONTRACT}\nreturn %r : {V}\n}}"
)
ON_TILES = f"""func.func @f(%A: {M}, %B: {M}, %C: {M}) {{
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %terms = memref.dim %B, %c0 : {M}
  %first = vector.transfer_read %C[%c0, %c0], %zero : {M}, {V}
  %sum = scf.for %k = %c0 to %terms step %c64 iter_args(%c = %first) -> {V} {{
    %a = vector.transfer_read %A[%c0, %k], %zero : {M}, {V}
    %b = vector.transfer_read %B[%k, %c0], %zero : {M}, {V}
    %r = {CONTRACT}
    scf.yield %r : {V}
  }}
  vector.transfer_write %sum, %C[%c0, %c0] : {V}, {M}
  return
}}"""


def whole_numbers(rng, *shapes):
    return [rng.integers(-9, 9, shape).astype("f4") for shape in shapes]


@pytest.mark.parametrize("text", [ON_ARGUMENTS, ON_TILES], ids=["arguments", "tiles"])
def test_a_contraction_is_little_code(text):
    assert vecir.parse(text).inspect("x86-64-v3").asm.count("\n") < 4000


def test_a_contraction_of_arguments(rng):
    a, b, c = whole_numbers(rng, *[(64, 64)] * 3)
    assert (vecir.compile(ON_ARGUMENTS).f(a, b, c) == a @ b + c).all()


def test_a_loop_of_padded_tiles(rng):
    a, b, c = whole_numbers(rng, (50, 150), (150, 61), (50, 61))
    expected = a @ b + c
    vecir.compile(ON_TILES).f(a, b, c)
    assert (c == expected).all()


def test_checks_stay(rng):
    wide, at = "vector<32x16xi32>", "vector<32x16xindex>"
    f = vecir.compile(f"""func.func @f(%m: memref<?xi32>, %at: {at}) -> vector<16xi32> {{
      %c0 = arith.constant 0 : index
      %on = vector.constant_mask [31, 16] : vector<32x16xi1>
      %big = arith.constant dense<1000> : {wide}
      %g = vector.gather %m[%c0] [%at], %on, %big
          : memref<?xi32>, {at}, vector<32x16xi1>, {wide} into {wide}
      %q = arith.divsi %big, %g : {wide}
      %none = arith.constant dense<0> : vector<16xi32>
      %r = vector.multi_reduction <add>, %q, %none [0] : {wide} to vector<16xi32>
      return %r : vector<16xi32>
    }}""").f
    m, at = np.arange(9, dtype="i4"), rng.integers(1, 9, (32, 16))
    at[31] = 99
    assert (f(m, at) == (1000 // at[:31]).sum(0) + 1).all()
    for index, error in [(9, IndexError), (0, ZeroDivisionError)]:
        at[30, 15] = index
        with pytest.raises(error):
            f(m, at)


def test_printing(capsys):
    type = "vector<2x150xi32>"
    f = vecir.compile(f"func.func @f(%v: {type}) {{\nvector.print %v : {type}\nreturn\n}}").f
    rows = np.arange(-5, 295, dtype="i4").reshape(2, 150)
    f(rows)
    expected = str(rows.tolist()).replace("[", "( ").replace("]", " )")
    assert capsys.readouterr().out == f"{expected}\n"


ROW, CUBE, ON = "vector<64xf32>", "vector<64x64x64xf32>", "vector<64x64x64xi1>"
PICKS = [*range(127, 0, -2)]
CALLEE = ON_ARGUMENTS.replace("@f", "@g")
# From %a, %b, %c and %n, each makes %r.
BODIES = {
    "call": (f"%r = call @g(%a, %b, %c) : ({V}, {V}, {V}) -> {V}", lambda a, b, c: a @ b + c),
    "masked contraction": (
        f"""%on = vector.create_mask %n, %c64, %n : {ON}
        %r = vector.mask %on {{ {CONTRACT} }} : {ON} -> {V}""",
        lambda a, b, c: c + (np.arange(64)[:, None] < 3) * (a[:, :3] @ b[:3]),
    ),
    "more lanes than registers take": (
        f"""%x = vector.broadcast %a : {V} to {CUBE}
        %y = vector.transpose %x, [1, 0, 2] : {CUBE} to {CUBE}
        %z = arith.mulf %x, %y : {CUBE}
        %r = vector.multi_reduction <add>, %z, %c [2] : {CUBE} to {V}""",
        lambda a, b, c: a @ a.T + c,
    ),
    "scan": (
        f"""%first = vector.extract %b[0] : {ROW} from {V}
        %r, %last = vector.scan <add>, %a, %first {{inclusive = false, reduction_dim = 1}}
            : {V}, {ROW}""",
        lambda a, b, c: b[0][:, None] + a.cumsum(1) - a,
    ),
    "shuffle": (
        f"%r = vector.shuffle %a, %b {PICKS} : {V}, {V}",
        lambda a, b, c: np.vstack([a, b])[PICKS],
    ),
    "interleave and bit casts": (
        f"""%pairs = vector.interleave %a, %b : {V} -> vector<64x128xf32>
        %bytes = vector.bitcast %pairs : vector<64x128xf32> to vector<64x512xui8>
        %wide = vector.bitcast %bytes : vector<64x512xui8> to vector<64x64xi64>
        %back = vector.bitcast %wide : vector<64x64xi64> to vector<64x128xf32>
        %even, %odd = vector.deinterleave %back : vector<64x128xf32> -> {V}
        %r = arith.subf %even, %odd : {V}""",
        lambda a, b, c: a - b,
    ),
    "a buffer of vectors": (
        f"""%cell = memref.alloca() : memref<{V}>
        memref.store %a, %cell[] : memref<{V}>
        %x = memref.load %cell[] : memref<{V}>
        %r = arith.mulf %x, %b : {V}""",
        lambda a, b, c: a * b,
    ),
    "a loop of branches that swaps": (
        f"""cf.br ^loop(%c0, %a, %b : index, {V}, {V})
        ^loop(%i: index, %x: {V}, %y: {V}):
        %sum = arith.addf %x, %c : {V}
        %c1 = arith.constant 1 : index
        %next = arith.addi %i, %c1 : index
        %again = arith.cmpi slt, %next, %n : index
        cf.cond_br %again, ^loop(%next, %y, %sum : index, {V}, {V}), ^done
        ^done:
        %r = arith.mulf %x, %y : {V}""",
        lambda a, b, c: (a + c) * (b + c),
    ),
}


@pytest.mark.parametrize(("body", "model"), BODIES.values(), ids=BODIES)
def test_other_ops_are_loops_too(body, model, rng):
    module = vecir.parse(f"""{CALLEE}
    func.func @f(%a: {V}, %b: {V}, %c: {V}, %n: index) -> {V} {{
      %c0 = arith.constant 0 : index
      %c64 = arith.constant 64 : index
      {body}
      return %r : {V}
    }}""")
    a, b, c = whole_numbers(rng, *[(64, 64)] * 3)
    exe = vecir.compile(module)
    assert (exe.f(a, b, c, 3) == model(a, b, c)).all() and (exe.g(a, b, c) == a @ b + c).all()
    assert module.inspect("x86-64-v3").asm.count("\n") < 8000


def test_a_masked_load_of_many_lanes_is_checked(rng):
    box, on = "vector<100x100xf32>", "vector<100x100xi1>"
    f = vecir.compile(f"""func.func @f(%m: {M}, %rows: index, %columns: index) -> f32 {{
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0.0 : f32
      %on = vector.create_mask %rows, %columns : {on}
      %x = vector.transfer_read %m[%c0, %c0], %zero, %on {{in_bounds = [true, true]}} : {M}, {box}
      %r = vector.multi_reduction <add>, %x, %zero [0, 1] : {box} to f32
      return %r : f32
    }}""").f
    (m,) = whole_numbers(rng, (70, 90))
    assert f(m, 70, 81) == m[:, :81].sum()
    with pytest.raises(IndexError, match="index 90 is out of bounds for axis 1"):
        f(m, 70, 91)
