"""Programs that break one rule each. mlir-opt must refuse them too."""

import re
import subprocess

import pytest
from mlir_tools import tool_path

import vecir

ARGUMENTS = "%c: i1, %x: i32, %i: index, %f: f32, %m: memref<4x?xf32>, %row: memref<6xf32>"
GAPS = "memref<2x3xf32, strided<[4, 1]>>"
YIELD = '"scf.yield"() : () -> ()'

# The section sign stands before the op at fault.
IN_A_FUNCTION = [
    # Dominance
    ("%a = §arith.addi %b, %b : i32 %b = arith.addi %x, %x : i32", "does not dominate"),
    ("%a = §arith.addi %a, %x : i32", "does not dominate"),
    (
        "cf.cond_br %c, ^a, ^b ^a: %y = arith.addi %x, %x : i32 cf.br ^b"
        " ^b: %z = §arith.addi %y, %y : i32",
        "does not dominate",
    ),
    (
        "%r = scf.if %c -> i32 { §scf.yield %r : i32 } else { scf.yield %x : i32 }",
        "does not dominate",
    ),
    # Blocks and terminators
    ("§return", "must be the last op"),
    ("%a = §arith.addi %x, %x : i32 ^next:", "is no terminator"),
    ("§cf.br ^a(%x : i32) ^a(%y: f32):", "needs branch arguments of types (f32)"),
    ("§scf.yield ^next:", "must stand directly in an op of the scf dialect"),
    ("§return %x : i32 ^next:", "needs operands of types ()"),
    (f'§"scf.if"(%c) ({{ {YIELD} ^b: {YIELD} }}, {{}}) : (i1) -> ()', "region of one block"),
    (
        '§"cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 1>, case_values ='
        " dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () ^a:",
        "share its operands",
    ),
    # Symbols
    ("§call @absent() : () -> ()", "names @absent"),
    ("§call @f() : () -> ()", "needs operands of types (i1"),
    ("%g = §func.constant @f : () -> ()", "needs results of types"),
    ("%g = §memref.get_global @f : memref<f32>", "no 'memref.global'"),
    ("§func.func private @g()", "directly in a module"),
    # Signatures
    ("%a = §arith.addi %f, %f : f32", "needs a signless integer"),
    ('%a = §"arith.addi"(%x, %i) : (i32, index) -> i32', "needs i32 for 'rhs'"),
    ('%a = §"arith.addi"(%x) : (i32) -> i32', "cannot take 1 operand"),
    ('%a = §"arith.cmpi"(%x, %x) : (i32, i32) -> i1', "needs the attribute 'predicate'"),
    ("%a = §arith.extsi %x : i32 to i8", "must be wider"),
    ("%a = §arith.index_cast %x : i32 to i64", "one side must be index"),
    ("%a = §arith.bitcast %f : f32 to i64", "widths must be equal"),
    ("%a = §arith.sitofp %x : i32 to vector<2xf32>", "cannot change the shape"),
    # Loops
    ("%r = §scf.if %c -> i32 { scf.yield %x : i32 }", "needs an else branch"),
    ("scf.for %k = %i to %i step %i { §scf.yield %k : index }", "needs operands of types ()"),
    ("scf.parallel (%k) = (%i) to (%i) step (%i) { §scf.reduce(%x : i32) {} }", "operands of"),
    ("§affine.for %k = 0 to 4 step -1 {}", "positive step"),
    ("%a = §affine.apply affine_map<(d) -> (d, d)>(%i)", "one result"),
    ("%a = §affine.min affine_map<(d)[s] -> (d)>(%i)", "needs 2 operands"),
    ("%a = §affine.load %m[%i] : memref<4x?xf32>", "needs 2 subscripts"),
    # Memrefs
    ("%a = §memref.load %m[%i] : memref<4x?xf32>", "one index for each"),
    ("%a = §memref.alloc() : memref<?xf32>", "needs 1 size"),
    ("%a = §memref.alloca() {alignment = 3} : memref<f32>", "power of two"),
    ("%a = §memref.cast %row : memref<6xf32> to memref<5xf32>", "disagree"),
    ("%a = §memref.cast %row : memref<6xf32> to memref<*xi32>", "element type"),
    ("§memref.copy %row, %m : memref<6xf32> to memref<4x?xf32>", "one shape"),
    ("%a = §memref.realloc %row : memref<6xf32> to memref<?xf32>", "needs a size"),
    ("%a = §memref.subview %row[1] [2] [1] : memref<6xf32> to memref<2xf32>", "offset differ"),
    ("%a = §memref.collapse_shape %m [[1, 0]] : memref<4x?xf32> into memref<?xf32>", "in order"),
    ("%a = §memref.collapse_shape %m [[0, 1]] : memref<4x?xf32> into memref<8xf32>", "product"),
    (
        f"%a = §memref.expand_shape %row [[0, 1]] output_shape [2, 3] : memref<6xf32> into {GAPS}",
        "must give memref<2x3xf32>",
    ),
    (
        "%a = §memref.expand_shape %row [[0, 1]] output_shape [3, 2]"
        " : memref<6xf32> into memref<2x3xf32>",
        "has the static sizes",
    ),
    (
        f"%g = memref.alloc() : {GAPS}"
        f" %a = §memref.collapse_shape %g [[0, 1]] : {GAPS} into memref<6xf32, strided<[1]>>",
        "gaps",
    ),
]
PROGRAMS = [(f"func.func @f({ARGUMENTS}) {{ {body} return }}", why) for body, why in IN_A_FUNCTION]
PROGRAMS += [
    ("func.func private @f() §func.func private @f()", "defines @f a second time"),
    ("§func.func @f()", "must be private"),
    ("func.func @f() { ^a: §cf.br ^a }", "first block"),
    ("func.func private @g() module { func.func @f() { §call @g() : () -> () return } }", "@g"),
    (
        "memref.global @g : memref<2xi8> func.func @f() {"
        " %g = §memref.get_global @g : memref<3xi8> return }",
        "must give the type of @g",
    ),
]


@pytest.mark.parametrize("text, reason", PROGRAMS, ids=[reason for _, reason in PROGRAMS])
def test_refused_at_the_op(text, reason):
    with pytest.raises(vecir.VerifyError, match=re.escape(reason)) as caught:
        vecir.parse(text.replace("§", ""))
    assert caught.value.column == text.index("§") + 1


def test_mlir_refuses_each_too():
    text = "\n// -----\n".join(text.replace("§", "") for text, _ in PROGRAMS)
    command = [tool_path("mlir-opt"), "--split-input-file"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.stdout.split() == ["//", "-----"] * (len(PROGRAMS) - 1)


def test_a_value_may_be_written_after_its_use():
    """What counts is dominance, and unreachable blocks are beyond it."""
    exe = vecir.compile("""
        func.func @f(%x: i32) -> i32 {
          cf.br ^first
        ^second:
          return %y : i32
        ^never:
          %loop = arith.addi %loop, %y : i32
          cf.br ^second
        ^first:
          %y = arith.muli %x, %x : i32
          cf.br ^second
        }""")
    assert exe.f(7) == 49
