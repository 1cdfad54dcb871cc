"""The LLVM dialect as users write it."""

import re

import numpy as np
import pytest
from mlir_tools import run_tool

import vecir
from vecir.dialects import func, llvm

VECTORS = """
llvm.func @pick(%v: vector<4xf32>, %at: i32) -> f32 {
  %e = llvm.extractelement %v[%at : i32] : vector<4xf32>
  llvm.return %e : f32
}
llvm.func @place(%v: vector<4xf32>, %e: f32, %at: i64) -> vector<4xf32> {
  %r = llvm.insertelement %e, %v[%at : i64] : vector<4xf32>
  llvm.return %r : vector<4xf32>
}
llvm.func @mix(%a: vector<4xi8>, %b: vector<4xi8>) -> vector<5xi8> {
  %r = llvm.shufflevector %a, %b [7, 0, -1, 4, 3] : vector<4xi8>
  llvm.return %r : vector<5xi8>
}"""

SYNTAX = r"""
llvm.mlir.global internal constant @text("hi\00")
llvm.mlir.global private unnamed_addr constant @table(dense<[1, 2]> : tensor<2xi32>)
  : !llvm.array<2 x i32>
llvm.func @sqrt(f64) -> f64
llvm.func @f(%a: i32, %v: vector<4xi32>, %p: !llvm.ptr, %x: f64, %far: vector<2x!llvm.ptr<1>>) {
  %0 = llvm.add %a, %a overflow<nsw, nuw> : i32
  %1 = llvm.mul %v, %v overflow<nuw> : vector<4xi32>
  %2 = llvm.sub %a, %a : i32
  %3 = llvm.sdiv exact %a, %a : i32
  %4 = llvm.or disjoint %a, %a : i32
  %5 = llvm.zext nneg %a : i32 to i64
  %6 = llvm.trunc %a overflow<nsw> : i32 to i8
  %7 = llvm.getelementptr inbounds|nuw %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %8 = llvm.getelementptr nusw %p[%a, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i32>
  %9 = llvm.load volatile %7 {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.store %9, %8 : i32, !llvm.ptr
  %10 = llvm.call @sqrt(%x) : (f64) -> f64
  %11 = "llvm.intr.vector.reduce.add"(%v) : (vector<4xi32>) -> i32
  %12 = llvm.intr.fshl(%a, %a, %a) : (i32, i32, i32) -> i32
  %13 = llvm.fadd %x, %x {fastmathFlags = #llvm.fastmath<fast>} : f64
  %14 = llvm.alloca %a x i32 : (i32) -> !llvm.ptr
  %15 = llvm.mlir.constant(42 : index) : i64
  %16 = llvm.mlir.constant(dense<[1.0, 2.0]> : vector<2xf32>) : vector<2xf32>
  %17 = llvm.mlir.addressof @table : !llvm.ptr
  %18 = llvm.extractelement %far[%a : i32] : vector<2x!llvm.ptr<1>>
  %19 = llvm.icmp "ult" %a, %0 : i32
  llvm.cond_br %19, ^next(%a : i32), ^never
^next(%b: i32):
  llvm.return
^never:
  llvm.unreachable
}"""


@pytest.mark.parametrize("theirs", [[], ["--mlir-print-op-generic"]])
@pytest.mark.parametrize("ours", [False, True])
def test_text_survives_the_way_from_mlir_and_back(theirs, ours):
    text = VECTORS + SYNTAX
    module = vecir.parse(run_tool("mlir-opt", text, *theirs))
    assert run_tool("mlir-opt", module.to_text(generic=ours)) == run_tool("mlir-opt", text)
    assert run_tool("mlir-opt", vecir.parse(text).to_text(generic=ours)) == run_tool(
        "mlir-opt", text
    )


def test_the_vector_ops_become_the_instructions_of_their_names():
    ours = vecir.parse(VECTORS).inspect().llvm
    converted = str(vecir.parse(VECTORS).run_passes("convert-to-llvm"))
    theirs = run_tool("mlir-translate", converted, "--mlir-to-llvmir")
    for name in "extractelement <4 x float>", "insertelement <4 x float>", "shufflevector <4 x i8>":
        assert name in theirs
        assert name in ours


def test_the_vector_dialect_lowers_through_them():
    text = """func.func @f(%v: vector<4xf32>, %at: index) -> vector<3xf32> {
      %e = vector.extract %v[%at] : f32 from vector<4xf32>
      %w = vector.insert %e, %v [0] : f32 into vector<4xf32>
      %r = vector.shuffle %w, %v [0, 7, 2] : vector<4xf32>, vector<4xf32>
      return %r : vector<3xf32>
    }"""
    module = vecir.parse(text).run_passes("convert-to-llvm")
    names = {op.name for op in module.walk()}
    assert names >= {"llvm.extractelement", "llvm.insertelement", "llvm.shufflevector"}
    assert all(name.startswith("llvm.") for name in names)
    assert "shufflevector" in run_tool("mlir-translate", str(module), "--mlir-to-llvmir")
    assert vecir.compile(str(module)).f([1, 2, 3, 4], 1).tolist() == [2, 4, 3]


@pytest.mark.parametrize("boundscheck", [True, False])
@pytest.mark.parametrize(
    "pipeline", ["", "canonicalize", "convert-to-llvm", "raise-llvm-functions"]
)
def test_python_calls_an_llvm_func(boundscheck, pipeline):
    exe = vecir.compile(str(vecir.parse(VECTORS).run_passes(pipeline)), boundscheck=boundscheck)
    assert exe.pick([1, 2, 3, 4], 2) == 3
    assert exe.place([1, 2, 3, 4], 9, 1).tolist() == [1, 9, 3, 4]
    assert exe.mix([1, 2, 3, 4], [5, 6, 7, 8])[[0, 1, 3, 4]].tolist() == [8, 1, 5, 4]


ELEMENTS = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8"}
ELEMENTS |= {"f16": "f2", "f32": "f4", "f64": "f8"}


@pytest.mark.parametrize("from_text", [False, True])
def test_random_lane_moves_match_numpy(each_cpu, from_text):
    rng = np.random.default_rng(from_text)
    cases = [
        (element, lanes, rng.integers(-1, 2 * lanes, rng.integers(1, 20)))
        for element in ELEMENTS
        for lanes in (1, 4, 7)
    ]

    @vecir.build
    def module():
        for element, lanes, picks in cases:
            types = [f"vector<{lanes}x{element}>"] * 2 + [f"i{rng.choice([8, 32, 64])}"] * 2

            @(llvm.func if from_text else func.func)(*types, name=f"{element}x{lanes}")
            def move(a, b, source, target, picks=picks):
                moved = llvm.insertelement(llvm.extractelement(b, source), a, target)
                return llvm.shufflevector(moved, b, picks)

    exe = vecir.compile(str(module) if from_text else module)
    for element, lanes, picks in cases:
        a, b = rng.integers(0, 2 if element == "i1" else 99, (2, lanes)).astype(ELEMENTS[element])
        source, target = rng.integers(lanes, size=2).tolist()
        got = exe[f"{element}x{lanes}"](a, b, source, target)
        a[target] = b[source]
        np.testing.assert_array_equal(got[picks >= 0], np.concatenate([a, b])[picks[picks >= 0]])


def test_intrinsics_match_numpy():
    a, b = np.array([[100, -100, 7, -1], [100, -100, -9, 3]], "i1")
    wide, ua, ub = a.astype(int), a.view("u1").astype(int), b.view("u1").astype(int)
    expected = {
        "sadd_sat": np.clip(wide + b, -128, 127),
        "ssub_sat": np.clip(wide - b, -128, 127),
        "uadd_sat": np.minimum(ua + ub, 255),
        "usub_sat": np.maximum(ua - ub, 0),
        "bitreverse": np.packbits(np.unpackbits(a.view("u1")), bitorder="little"),
        "fshl": (ua << 8 | ub) << ub % 8 >> 8,
        "fshr": (ua << 8 | ub) >> ub % 8,
    }
    reductions = {"add": np.add, "mul": np.multiply, "smin": np.minimum, "smax": np.maximum}
    reductions |= {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
    expected |= {f"vector_reduce_{name}": ufunc.reduce(wide) for name, ufunc in reductions.items()}
    expected |= {"vector_reduce_umin": ua.min(), "vector_reduce_umax": ua.max()}

    @vecir.build("vector<4xi8>", "vector<4xi8>")
    def f(x, y):
        counts = [3 if "fsh" in name else 2 if "sat" in name else 1 for name in expected]
        return [
            getattr(llvm, f"intr_{name}")(*[x, y, y][:count])
            for name, count in zip(expected, counts, strict=True)
        ]

    np.testing.assert_equal(vecir.compile(f).f(a, b), [e.astype("i1") for e in expected.values()])


def test_float_intrinsics_match_numpy():
    names, x = "exp exp2 log log2 log10 sin cos".split(), np.array([0.5, 1, 2, 7], "f4")

    @vecir.build("vector<4xf32>")
    def f(v):
        unary = [getattr(llvm, f"intr_{name}")(v) for name in names]
        return *unary, llvm.intr_pow(v, v), llvm.intr_fmuladd(v, v, 1)

    expected = *(getattr(np, name)(x) for name in names), x**x, x * x + 1
    np.testing.assert_allclose(vecir.compile(f).f(x), expected, rtol=1e-6)


PAIR = "!llvm.struct<(i32, array<3 x f32>)>"


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ('"llvm.extractelement"(%f, %i) : (f32, i32) -> f32', "needs a vector for 'vector'"),
        ('"llvm.extractelement"(%v, %i) : (vector<4xf32>, i32) -> i32', "needs f32 for 'result'"),
        ('"llvm.extractelement"(%v, %f) : (vector<4xf32>, f32) -> f32', "a signless integer"),
        ("llvm.extractelement %v[%n : index] : vector<4xf32>", "cannot use index"),
        ("llvm.extractelement %grid[%i : i32] : vector<2x2xf32>", "cannot use vector<2x2xf32>"),
        ('"llvm.insertelement"(%f, %f, %i) : (f32, f32, i32) -> f32', "needs a vector"),
        (
            '"llvm.insertelement"(%v, %i, %i) : (vector<4xf32>, i32, i32) -> vector<4xf32>',
            "needs f32 for 'value'",
        ),
        ("llvm.shufflevector %f, %f [0] : f32", "needs 1-D vectors"),
        ("llvm.shufflevector %grid, %grid [0] : vector<2x2xf32>", "needs 1-D vectors"),
        ("llvm.shufflevector %v, %v [] : vector<4xf32>", "at least one entry"),
        ("llvm.shufflevector %v, %v [8] : vector<4xf32>", "entry 8 out of range"),
        ("llvm.shufflevector %v, %v [-2] : vector<4xf32>", "entry -2 out of range"),
        ("llvm.shufflevector %s, %s [1] : vector<[4]xf32>", "can only splat"),
        (
            '"llvm.shufflevector"(%v, %w) <{mask = array<i32: 0>}>'
            " : (vector<4xf32>, vector<4xi32>) -> vector<1xf32>",
            "needs vector<4xf32> for 'v2'",
        ),
        (
            '"llvm.shufflevector"(%v, %v) <{mask = array<i32: 0>}>'
            " : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>",
            "needs results of types (vector<1xf32>)",
        ),
        ("llvm.add %n, %n : index", "cannot use index"),
        ("llvm.add %i, %i overflow<wrap> : i32", "expected nsw, nuw or none"),
        ("llvm.trunc %i : i32 to i64", "widths do not suit"),
        ("llvm.bitcast %v : vector<4xf32> to i64", "widths do not suit"),
        ("llvm.mlir.constant(1.0 : f32) : i32", "cannot give i32"),
        ("llvm.mlir.zero : !llvm.ptr<f32>", "pointers have no element type"),
        ("llvm.mlir.addressof @nothing : !llvm.ptr", "no LLVM global or function"),
        ("llvm.alloca %i x index : (i32) -> !llvm.ptr", "cannot use index"),
        ("llvm.call @f() : () -> ()", "which is no 'llvm.func'"),
        (f"llvm.extractvalue %pair[2] : {PAIR}", "has no member 2"),
        (f"llvm.extractvalue %pair[1, 3] : {PAIR}", "has no member 3"),
        ("llvm.extractvalue %v[0] : vector<4xf32>", "has no member 0"),
        (f"llvm.insertvalue %f, %pair[] : {PAIR}", "at least one index"),
        (f"llvm.insertvalue %f, %pair[0] : {PAIR}", "but i32 here"),
        (
            f"llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, {PAIR}",
            "no constant member",
        ),
        ("llvm.mlir.zero : !llvm.struct<packed (i8)>", "named or packed"),
        ("llvm.mlir.zero : !llvm.struct<(index)>", "cannot use"),
        ("llvm.mlir.constant(dense<1> : vector<4xi8>) : !llvm.array<3 x i8>", "cannot give"),
        ("llvm.intr.vector.reduce.fmax(%w) : (vector<4xi32>) -> i32", "vector of floats"),
    ],
)
def test_refused(op, message):
    arguments = (
        "%f: f32, %i: i32, %n: index, %v: vector<4xf32>, %w: vector<4xi32>,"
        f" %grid: vector<2x2xf32>, %s: vector<[4]xf32>, %pair: {PAIR}, %p: !llvm.ptr"
    )
    with pytest.raises(vecir.Error, match=re.escape(message)) as caught:
        vecir.parse(f"func.func @f({arguments}) {{\n {op}\n return }}")
    assert caught.value.line == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("llvm.func @f(memref<?xf32>)", "cannot use memref"),
        ("llvm.func @f() -> (i32, i32)", "at most one result"),
        ("llvm.func internal @f()", "linkage must be external"),
        ("llvm.mlir.global @g() : index", "cannot use index"),
        ("llvm.mlir.global @g(1 : i8) : i32", "does not fill i32"),
    ],
)
def test_refused_symbols(text, message):
    with pytest.raises(vecir.VerifyError, match=f":1:1: .*{message}"):
        vecir.parse(text)


PROGRAM = """
llvm.mlir.global internal constant @table(dense<[10, 20]> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.func @fmodf(f32, f32) -> f32
llvm.func @second(%p: !llvm.ptr) -> i32 {
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %x = llvm.load %q : !llvm.ptr -> i32
  %y = llvm.call @divide(%x, %x) : (i32, i32) -> i32
  %z = llvm.add %x, %y : i32
  llvm.return %z : i32
}
llvm.func @uncalled(%p: !llvm.ptr) -> i32 {
  %x = llvm.call @second(%p) : (!llvm.ptr) -> i32
  llvm.return %x : i32
}
llvm.func @divide(%a: i32, %b: i32) -> i32 {
  %q = llvm.sdiv %a, %b : i32
  llvm.return %q : i32
}
llvm.func internal @forever(%n: i32) -> i32 {
  %m = llvm.call @forever(%n) : (i32) -> i32
  %r = llvm.sdiv %n, %m : i32
  llvm.return %r : i32
}
llvm.func @positive(%n: i32) -> i32 {
  %zero = llvm.mlir.zero : i32
  %is = llvm.icmp "sgt" %n, %zero : i32
  llvm.cond_br %is, ^yes, ^no
^yes:
  llvm.return %n : i32
^no:
  llvm.unreachable
}
llvm.func @remainder(%x: f32, %y: f32) -> f32 {
  %r = llvm.call @fmodf(%x, %y) : (f32, f32) -> f32
  llvm.return %r : f32
}
func.func @lookup() -> i32 {
  %address = llvm.mlir.addressof @divide : !llvm.ptr
  %p = llvm.mlir.addressof @table : !llvm.ptr
  %ps = vector.broadcast %p : !llvm.ptr to vector<2x2x!llvm.ptr>
  %q = vector.extract %ps[1, 0] : !llvm.ptr from vector<2x2x!llvm.ptr>
  %x = llvm.call @second(%q) : (!llvm.ptr) -> i32
  return %x : i32
}
func.func @recurse(%n: i32) -> i32 {
  %r = llvm.call @forever(%n) : (i32) -> i32
  return %r : i32
}
func.func @poisoned(%m: memref<?xi32>, %x: f32) -> i32 {
  %i = llvm.fptosi %x : f32 to i64
  %p = llvm.mlir.poison : i64
  %j = llvm.add %i, %p : i64
  %at = arith.index_cast %j : i64 to index
  %r = memref.load %m[%at] : memref<?xi32>
  return %r : i32
}"""


@pytest.fixture(scope="module")
def exe():
    return vecir.compile(PROGRAM + VECTORS)


def test_pointers_globals_and_calls(exe):
    assert (exe.lookup(), exe.remainder(7.5, 2), exe.positive(3)) == (21, 1.5, 3)
    assert not any(hasattr(exe, name) for name in ("second", "uncalled", "forever"))
    assert vecir.compile(vecir.parse(PROGRAM).inspect().ir).lookup() == 21


def test_an_llvm_func_gets_the_checks(exe):
    assert exe.divide(-(2**31), -1) == -(2**31)
    for error, call in [
        (ZeroDivisionError, lambda: exe.divide(1, 0)),
        (IndexError, lambda: exe.pick([1, 2, 3, 4], 4)),
        (IndexError, lambda: exe.place([1, 2, 3, 4], 0, -1)),
        (RecursionError, lambda: exe.recurse(1)),
        (RuntimeError, lambda: exe.positive(0)),
        (IndexError, lambda: exe.poisoned(np.zeros(0, "i4"), np.nan)),
    ]:
        with pytest.raises(error):
            call()


def calling(name, type="i32"):
    return f"""llvm.func @{name}({type}) -> {type}
    llvm.func @f(%x: {type}) -> {type} {{
      %y = llvm.call @{name}(%x) : ({type}) -> {type}
      llvm.return %y : {type}
    }}"""


DIVIDES = """func.func @f(%a: i32) -> i32 {
  %q = arith.divsi %a, %a : i32
  return %q : i32
}"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (calling("abort"), "cannot call @abort, which has no body"),
        (calling("vecir.fail"), "cannot call @vecir.fail, which has no body"),
        (calling("memcpy"), "the C library's @memcpy has the type"),
        (calling("sqrt", "f32"), "the C library's @sqrt has the type !llvm.func<f64 (f64)>"),
        ("llvm.func @vecir.fail(i32)" + DIVIDES, "@vecir.fail belongs to the runtime"),
        ("func.func @vecir.fail() { return }" + DIVIDES, "@vecir.fail belongs to the runtime"),
        ("llvm.func @f() attributes {vecir.type = () -> ()} { llvm.return }", "not of their form"),
        ("llvm.mlir.global @g() : !llvm.array<99999999999 x i8>", "larger than the limit"),
        (
            "llvm.mlir.global @g() : !llvm.array<99999 x array<99999 x i64>>",
            "larger than the limit",
        ),
        ("llvm.func @f(%v: vector<9999xi8>) { llvm.return }", "more lanes than the limit"),
        (f"llvm.mlir.global @g() : {PAIR}", "only `translate --one-to-one` takes it"),
        (
            "llvm.func @f(%x: f32) -> f32 { %y = llvm.intr.tanh(%x) : (f32) -> f32"
            " llvm.return %y : f32 }",
            "cannot compile 'llvm.intr.tanh'",
        ),
    ],
)
def test_llvm_is_not_given_what_could_end_the_process(text, message):
    with pytest.raises(vecir.CompileError, match=re.escape(message)):
        vecir.compile(text)


@pytest.mark.parametrize("name", ["memcpy", "sqrt", "llvm.trap", "__udivti3"])
def test_a_function_may_have_a_name_that_llvm_knows(name):
    text = f'llvm.func @"{name}"(%x: i8) -> i8 {{ llvm.return %x : i8 }}'
    assert vecir.compile(text)[name](5) == 5


@pytest.mark.parametrize(
    "op",
    [
        "func.call @f() : () -> ()",
        "affine.for %i = 0 to 2 { func.call @f() : () -> () }",
        "%g = memref.get_global @g : memref<i8> %x = memref.load %g[] : memref<i8>"
        " vector.print %x : i8",
    ],
)
def test_a_use_of_a_symbol_outside_a_function_is_not_converted(op):
    module = vecir.parse(
        f"func.func @f() {{ return }} memref.global @g : memref<i8> = dense<1>\n{op}"
    )
    with pytest.raises(vecir.CompileError, match=r"<string>:2:.*outside a function"):
        module.run_passes("convert-to-llvm")


def test_a_terminator_cannot_end_a_module():
    with pytest.raises(vecir.VerifyError, match="cannot end a module"):
        vecir.parse("module { llvm.unreachable } func.func @f() { return }")


@pytest.mark.parametrize("start", ["undef", "poison"])
def test_any_type_may_be_undefined_in_a_func(start):
    text = f"""func.func @f(%x: i32) -> i32 {{
      %unused = llvm.mlir.{start} : TYPE
      return %x : i32
    }}"""
    assert vecir.compile(text.replace("TYPE", "!llvm.ptr")).f(-5) == -5
    raised = vecir.parse(text.replace("TYPE", "!llvm.struct<(i32)>")).run_passes(
        "raise-llvm-functions"
    )
    assert "llvm.freeze" in str(vecir.parse(str(raised)))
