"""The general passes: where each rule fires, where it must not, and that results stay the same."""

import itertools
import random
import re

import numpy as np
import pytest

import vecir

PRELUDE = """
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %ones = arith.constant -1 : i8
  %true = arith.constant true
  %false = arith.constant false
  %plus0 = arith.constant 0.0 : f32
  %minus0 = arith.constant -0.0 : f32
  %unit = arith.constant 1.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
"""
M = "memref<?xi8>"
LOAD, STORE = f"memref.load %m[%c0] : {M}", f"memref.store %y, %m[%c0] : {M}"
FOR = "scf.for %i = %zero to %y step %one iter_args(%a = %x) -> i8 : i8"


def function(body, type):
    return vecir.parse(
        f"func.func @f(%x: i8, %y: i8, %c: i1, %v: f32, %m: {M}) -> {type}"
        f" {{ {PRELUDE} {body} return %r : {type} }}"
    )


def outline(module):
    """The ops without their dialects, but for constants and terminators."""
    names = (op.name.split(".")[1] for op in module.walk())
    return " ".join(name for name in names if name not in ("func", "constant", "return", "yield"))


def outcomes(module):
    f = vecir.compile(module).f
    found = []
    floats = [0.0, -0.0, 1.5, np.inf, np.nan]
    for (x, y, c), v in zip(
        itertools.product([-128, -1, 0, 5], [-1, 0, 3], [False, True]), itertools.cycle(floats)
    ):
        m = np.array([9, 8], np.int8)
        try:
            found.append((repr(f(x, y, c, v, m)), m.tolist()))
        except (ZeroDivisionError, AssertionError) as error:
            found.append(type(error))
    return found


def check(pipeline, body, type, expected):
    before = function(body, type)
    after = before.run_passes(pipeline)
    assert outline(after) == expected
    assert outcomes(after) == outcomes(before)


@pytest.mark.parametrize(
    "body, type, expected",
    [
        ("%r = arith.addi %zero, %x : i8", "i8", ""),
        ("%r = arith.subi %zero, %x : i8", "i8", "subi"),
        ("%r = arith.muli %x, %zero : i8", "i8", ""),
        ("%r = arith.andi %x, %ones : i8", "i8", ""),
        ("%r = arith.minsi %x, %zero : i8", "i8", "minsi"),
        ("%r = arith.xori %x, %x : i8", "i8", ""),
        ("%r = arith.divsi %x, %x : i8", "i8", "divsi"),
        ("%d = arith.constant 4 : i8 %r = arith.floordivsi %x, %d : i8", "i8", "shrsi"),
        ("%d = arith.constant -128 : i8 %r = arith.floordivsi %x, %d : i8", "i8", "floordivsi"),
        ("%d = arith.constant 4 : i8 %r = arith.divsi %x, %d : i8", "i8", "divsi"),
        ("%r = arith.divsi %one, %zero : i8", "i8", "divsi"),
        ("%a = arith.addi %x, %y : i8 %r = arith.subi %a, %x : i8", "i8", ""),
        ("%a = arith.subi %y, %x : i8 %r = arith.addi %a, %y : i8", "i8", "subi addi"),
        ("%a = arith.addi %one, %x : i8 %r = arith.subi %a, %ones : i8", "i8", "addi"),
        ("%a = arith.extsi %x : i8 to i32 %r = arith.trunci %a : i32 to i8", "i8", ""),
        ("%a = arith.trunci %x : i8 to i3 %r = arith.extsi %a : i3 to i8", "i8", "trunci extsi"),
        ("%r = arith.cmpi ule, %x, %x : i8", "i1", ""),
        ("%r = arith.cmpf oeq, %v, %v : f32", "i1", "cmpf"),
        ("%r = arith.addf %v, %minus0 : f32", "f32", ""),
        ("%r = arith.addf %v, %plus0 : f32", "f32", "addf"),
        ("%r = arith.divf %v, %unit : f32", "f32", ""),
        ("%r = arith.mulf %v, %plus0 : f32", "f32", "mulf"),
        ("%r = arith.subf %v, %v : f32", "f32", "subf"),
        ("%a = arith.negf %v : f32 %r = arith.negf %a : f32", "f32", ""),
        ("%r = arith.select %c, %true, %false : i1", "i1", ""),
        ("%r = arith.select %c, %false, %true : i1", "i1", "select"),
        ("%a = arith.select %c, %x, %y : i8 %r = arith.select %c, %one, %a : i8", "i8", "select"),
        (f"scf.if %false {{ {STORE} }} %r = {LOAD}", "i8", "load"),
        (f"scf.if %c {{ {STORE} }} else {{}} %r = {LOAD}", "i8", "if store load"),
        ("%r = scf.if %c -> i8 { scf.yield %x : i8 } else { scf.yield %y : i8 }", "i8", "select"),
        (f"%r = {FOR} {{ scf.yield %a : i8 }}", "i8", ""),
        (f"%r = {FOR} {{ scf.yield %i : i8 }}", "i8", "for"),
        (f"%r = {FOR.replace('%y', '%ones')} {{ {STORE} scf.yield %i : i8 }}", "i8", ""),
        (f'cf.assert %true, "no" cf.assert %c, "maybe" %r = {LOAD}', "i8", "assert load"),
        (f"cf.cond_br %true, ^b, ^a ^a: {STORE} cf.br ^b ^b: %r = {LOAD}", "i8", "br load"),
        (f"memref.copy %m, %m : {M} to {M} %unused = {LOAD} %r = {LOAD}", "i8", "load"),
        (f"%a = memref.alloc(%c1) : {M} %r = memref.dim %a, %c0 : {M}", "index", ""),
        (f"%r = memref.dim %m, %c0 : {M}", "index", "dim"),
        (f"%r = memref.rank %m : {M}", "index", ""),
        ("%r = affine.max affine_map<(a)[b] -> (a - 7, b * 2)>(%c0)[%c1]", "index", ""),
        (
            "%i = arith.index_cast %x : i8 to index %r = affine.apply affine_map<(a) -> (-a)>(%i)",
            "index",
            "index_cast apply",
        ),
    ],
)
def test_canonicalize(body, type, expected):
    check("canonicalize", body, type, expected)


SUM = "%r = arith.subi %a, %b : i8"
PRODUCT = "arith.muli %x, %y : i8"


@pytest.mark.parametrize(
    "body, expected",
    [
        (f"%a = {PRODUCT} {STORE} %b = {PRODUCT} {SUM}", "muli store subi"),
        (f"%a = {LOAD} %b = {LOAD} {SUM}", "load subi"),
        (f"%a = {LOAD} {STORE} %b = {LOAD} {SUM}", "load store load subi"),
        (f"%a = {LOAD} scf.if %c {{ {STORE} }} %b = {LOAD} {SUM}", "load if store load subi"),
        (
            f"%first = {LOAD} %b = {FOR} {{ %n = {LOAD} {STORE} scf.yield %n : i8 }}"
            " %r = arith.subi %first, %b : i8",
            "load for load store subi",
        ),
        (
            f"%r = scf.if %c -> i8 {{ %a = {PRODUCT} scf.yield %a : i8 }}"
            f" else {{ %b = {PRODUCT} scf.yield %b : i8 }}",
            "if muli muli",
        ),
        (
            "%a = memref.alloc() : memref<i8> %b = memref.alloc() : memref<i8>"
            " memref.store %x, %a[] : memref<i8> %r = memref.load %b[] : memref<i8>",
            "alloc alloc store load",
        ),
    ],
)
def test_cse(body, expected):
    check("cse", body, "i8", expected)


@pytest.mark.parametrize(
    "body, expected",
    [
        (f"%p = {PRODUCT} %n = arith.addi %p, %a : i8", "muli for addi"),
        ("%n = arith.divui %x, %y : i8", "for divui"),
        ("%n = arith.divui %x, %one : i8", "divui for"),
        (f"%n = {LOAD} {STORE}", "for load store"),
        (f'cf.assert %c, "no" %n = {PRODUCT}', "muli for assert"),
    ],
)
def test_licm(body, expected):
    check(
        "loop-invariant-code-motion", f"%r = {FOR} {{ {body} scf.yield %n : i8 }}", "i8", expected
    )


def test_random_expressions_keep_their_values():
    """The rules combine freely here, and NumPy evaluates the same expressions."""
    ops = {"addi": np.add, "subi": np.subtract, "muli": np.multiply, "andi": np.bitwise_and}
    ops |= {"ori": np.bitwise_or, "xori": np.bitwise_xor, "minsi": np.minimum, "maxsi": np.maximum}
    rng, type = random.Random(0), "vector<16xi8>"
    x, y = np.random.default_rng(0).integers(-128, 128, (2, 16), np.int8)
    text, expected = "", []
    for k in range(150):
        values = {"%x": x, "%y": y}
        text += f"func.func @f{k}(%x: {type}, %y: {type}) -> {type} {{\n"
        for n in rng.sample([0, 1, -1, 3, -128], 2):
            text += f"%c{n} = arith.constant dense<{n}> : {type}\n"
            values[f"%c{n}"] = np.full(16, n, np.int8)
        last, choices = "%x", rng.sample(list(ops), 2)
        for n in range(5):
            op, (a, b) = rng.choice(choices), rng.sample([last, rng.choice(list(values))], 2)
            last, values[f"%{n}"] = f"%{n}", ops[op](values[a], values[b])
            text += f"{last} = arith.{op} {a}, {b} : {type}\n"
        text += f"return {last} : {type} }}\n"
        expected.append(values[last])
    exe = vecir.compile(text)
    np.testing.assert_array_equal([exe[f"f{k}"](x, y) for k in range(150)], expected)


def calling(name, callee, head="private", attributes=""):
    return f"""func.func {head} @{name}(%x: i8) -> i8 {attributes} {{
      %0 = call @{callee}(%x) : (i8) -> i8
      %1 = call @{callee}(%0) : (i8) -> i8
      return %1 : i8
    }}"""


LEAF = "func.func private @g0(%x: i8) -> i8 { %0 = arith.muli %x, %x : i8 return %0 : i8 }"


def test_inline():
    module = vecir.parse(calling("f", "g1", "") + calling("g1", "g0") + LEAF).run_passes("inline")
    assert outline(module) == "muli muli muli muli" and str(module).count("func.func") == 1
    assert vecir.compile(module).f(3) == np.int8(3) ** 16


@pytest.mark.parametrize(
    "callee",
    [
        calling("g", "g"),
        calling("g", "g0", attributes="attributes {no_inline}") + LEAF,
        "func.func private @g(i8) -> i8",
    ],
)
def test_inline_leaves(callee):
    module = vecir.parse(calling("f", "g", "") + callee)
    assert str(module.run_passes("inline")).count("call @g(") == str(module).count("call @g(")


def test_inline_branches_but_not_into_a_loop():
    module = vecir.parse("""
        func.func private @halve_or_negate(%x: i8) -> i8 {
          %one = arith.constant 1 : i8
          %odd = arith.trunci %x : i8 to i1
          cf.cond_br %odd, ^odd, ^even
        ^odd:
          %negated = arith.subi %one, %x : i8
          return %negated : i8
        ^even:
          %half = arith.shrsi %x, %one : i8
          return %half : i8
        }
        func.func @f(%x: i8) -> i8 {
          %0 = call @halve_or_negate(%x) : (i8) -> i8
          %1 = call @halve_or_negate(%0) : (i8) -> i8
          %one = arith.constant 1 : i8
          %2 = scf.for %i = %one to %x step %one iter_args(%y = %1) -> i8 : i8 {
            %3 = func.call @halve_or_negate(%i) : (i8) -> i8
            %4 = arith.addi %3, %y : i8
            scf.yield %4 : i8
          }
          return %2 : i8
        }""")
    inlined = module.run_passes("inline")
    assert outline(inlined).split().count("call") == 1

    def g(x):
        return 1 - x if x % 2 else x // 2

    f = vecir.compile(inlined).f
    assert all(f(x) == g(g(x)) + sum(map(g, range(1, x))) for x in range(-8, 9))


def test_inline_does_not_explode():
    chain = "".join(calling(f"g{n + 1}", f"g{n}") for n in range(40))
    module = vecir.parse(LEAF + chain + calling("f", "g40", "")).run_passes("inline")
    assert str(module).count("\n") < 300_000


def test_checks_outlive_unused_results():
    body = f"%i = arith.index_cast %x : i8 to index %a = memref.load %m[%i] : {M}"
    module = function(f"{body} %r = arith.addi %y, %y : i8", "i8")
    m = np.zeros(2, np.int8)
    checked = vecir.compile(module.run_passes("insert-checks,canonicalize"), boundscheck=False)
    assert checked.f(1, 2, True, 0.0, m) == 4
    for index in -1, 2:
        with pytest.raises(IndexError, match=f"index {index} "):
            checked.f(index, 2, True, 0.0, m)
    assert vecir.compile(module, boundscheck=False).f(2, 2, True, 0.0, m) == 4


@pytest.mark.parametrize(
    "pipeline", [" cse ,\ncanonicalize{}", "builtin.module(func.func(cse), canonicalize)"]
)
def test_pipeline_spellings(pipeline):
    module = function(f"%a = {PRODUCT} %b = {PRODUCT} {SUM}", "i8")
    assert outline(module.run_passes(pipeline)) == ""
    assert outline(module) == outline(module.run_passes("")) == "muli muli subi"


@pytest.mark.parametrize(
    "pipeline, message",
    [
        ("ces", "there is no pass 'ces'; did you mean 'cse'?"),
        ("cse canonicalize", "expected ',' at position 4"),
        ("cse)", "expected ',' at position 3"),
        ("builtin.module(cse", "expected ')'"),
        ("cse{", "no closing brace"),
        ("cse{deep=1}", "no option 'deep'; it takes none"),
    ],
)
def test_pipeline_errors(pipeline, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        vecir.parse("").run_passes(pipeline)
