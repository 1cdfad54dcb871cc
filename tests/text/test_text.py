"""The parser and the printer, against mlir-opt, and on text that is wrong."""

import random
import re
from pathlib import Path

import pytest
from mlir_tools import run_tool

import vecir

SAMPLES = [
    Path(__file__).parents[1] / "programs" / f"{name}.mlir"
    for name in ("structure", "control", "spellings")
]
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)


def as_mlir_reads_it(text):
    return run_tool("mlir-opt", text, "--mlir-print-op-generic")


@each_sample
@pytest.mark.parametrize("generic", [False, True])
def test_mlir_reads_our_text_as_the_original(path, generic):
    ours = vecir.parse(path).to_text(generic=generic)
    assert as_mlir_reads_it(ours) == as_mlir_reads_it(path.read_text("utf-8"))
    assert vecir.parse(ours).to_text(generic=generic) == ours


@each_sample
@pytest.mark.parametrize("flags", ["", "--mlir-print-op-generic --mlir-print-debuginfo"])
def test_we_read_mlirs_text(path, flags):
    theirs = run_tool("mlir-opt", path.read_text("utf-8"), *flags.split())
    assert as_mlir_reads_it(str(vecir.parse(theirs))) == as_mlir_reads_it(theirs)


@each_sample
@pytest.mark.parametrize(
    "pipeline", ["canonicalize,cse", "inline", "lower-affine,lower-control-flow,expand-arith"]
)
def test_mlir_accepts_what_the_passes_make(path, pipeline):
    assert "func.func" in as_mlir_reads_it(str(vecir.parse(path).run_passes(pipeline)))


def test_locations_name_the_place_of_an_op():
    places = [(op.filename, op.line) for op in vecir.parse(SAMPLES[2]).walk()]
    assert ("kernel.py", 7) in places and ("b.py", 1) in places
    with pytest.raises(vecir.VerifyError, match=r"^late\.py:3:4: error"):
        vecir.parse('func.func @f() { scf.yield loc(#a) }\n#a = loc("late.py":3:4)')


@pytest.mark.parametrize(
    "results, layout",
    [
        ("i, j", ""),
        ("i * 4 + j", ", strided<[4, 1]>"),
        ("(i + 2) * 8 - j + 1", ", strided<[8, -1], offset: 17>"),
        ("s * i + j * 2 + s", ", strided<[?, 2], offset: ?>"),
    ],
)
def test_a_linear_map_is_a_strided_layout(results, layout):
    map = f"affine_map<(i, j){'[s]' * ('s' in results)} -> ({results})>"
    module = vecir.parse(f"func.func private @f(memref<3x4xi8, {map}>)")
    assert f"@f(memref<3x4xi8{layout}>)" in str(module)


def in_function(body):
    return f"func.func @f(%x: i32, %i: index) {{ {body}\nreturn }}"


@pytest.mark.parametrize(
    "text, message",
    [
        (in_function("§gpu.barrier"), "the op 'gpu.barrier' is not supported"),
        (in_function('§"my.op"() : () -> ()'), "the op 'my.op' is not supported"),
        (in_function("%y = arith.addi %x, §%z : i32"), "%z is not defined"),
        (in_function("%y = arith.addi %x, §%i : i32"), "%i has type index elsewhere"),
        (in_function("§%x = arith.constant 1 : i32"), "%x is defined twice"),
        (in_function("§%a, %b = arith.constant 1 : i32"), "gives 1 result here, not 2"),
        (in_function("%y = arith.constant §256 : i8"), "does not fit in i8"),
        (in_function("%y = arith.constant §1 : f32"), "needs a decimal point"),
        (in_function("%y = arith.constant §dense<[1, 2]> : vector<3xi8>"), "do not have the shape"),
        (in_function("%y = arith.cmpi §less, %x, %x : i32"), "'less' is unknown"),
        (in_function("cf.br §^nowhere"), "^nowhere is not defined"),
        (in_function("%y = affine.apply affine_map<(a) -> (a * §a)>(%i)"), "multiply a dimension"),
        (in_function("%y = affine.apply §affine_map<(a, b) -> (a)>(%i)"), "has 2 dimensions"),
        ("func.func private @f(§i65)", "integers have 1 to 64 bits"),
        ("func.func private @f(vector<4x§f8E5M2>)", "the type f8E5M2 is not supported"),
        ("func.func private @f(§complex<f32>)", "the type complex is not supported"),
        ("func.func private @f(memref<4xi8, §affine_map<(i) -> (i mod 2)>>)", "only strided"),
        ("func.func private @f(§!alias)", "!alias is not defined"),
        ("func.func private @f(vector<§?xf32>)", "must be positive constants"),
        ('module attributes {a = §"open} {}', "no closing quote"),
        ("module attributes {a, §a} {}", "given twice"),
        ("module {§", "the text ends"),
        ("module attributes {a = " + "[" * 200 + "§" + "[" * 10**5, "deeper than the limit"),
    ],
    ids=lambda value: value[:60],
)
def test_errors_point_at_the_fault(text, message):
    """The section sign marks the place."""
    with pytest.raises(vecir.ParseError, match=re.escape(message)) as caught:
        vecir.parse(text.replace("§", ""))
    assert (caught.value.line, caught.value.column) == (1, text.index("§") + 1)


@pytest.mark.parametrize(
    "line, message", [("#a{1} = [#a{0}]\n", "deeper"), ("#a{1} = [#a{0}, #a{0}]\n", "more than")]
)
def test_aliases_cannot_outgrow_the_limits(line, message):
    with pytest.raises(vecir.ParseError, match=message):
        vecir.parse("#a0 = 1\n" + "".join(line.format(n, n + 1) for n in range(1000)))


@each_sample
@pytest.mark.parametrize("generic", [False, True])
def test_damaged_text_is_refused_or_read(path, generic):
    """Whatever is accepted must survive the passes, and print as text that is accepted."""
    rng = random.Random(0)
    tokens = re.findall(r"[%@^]?[\w.]+|\s+|.", vecir.parse(path).to_text(generic=generic))
    words = [at for at, token in enumerate(tokens) if not token.isspace()]
    accepted = 0
    for _ in range(1000):
        damaged, at = tokens.copy(), rng.choice(words)
        alike = [tokens[k] for k in rng.sample(words, 60) if tokens[k][0] == tokens[at][0]]
        damaged[at] = rng.choice(["", "0", "-1", tokens[rng.choice(words)], *alike[:4]])
        try:
            module = vecir.parse("".join(damaged))
        except vecir.Error:
            continue
        vecir.parse(str(module.run_passes("inline,cse,lower-affine,lower-control-flow")))
        accepted += 1
    assert 0 < accepted < 1000


@pytest.mark.parametrize("before, value", [("", -(2**63)), ("d0 +", 1 - 2**63), ("d0 *", -(2**63))])
def test_the_least_integer_in_an_affine_map_reads_back(before, value):
    module = vecir.parse(
        f"""func.func @f(%a: index) -> index {{
            %r = affine.apply affine_map<(d0) -> ({before} (-9223372036854775807 - 1))>(%a)
            return %r : index
        }}"""
    )
    assert vecir.compile(str(module)).f(1) == value


def test_the_least_integer_prints_as_a_loop_bound():
    loop = f"affine.for %arg0 = {-(2**63)} to 4"
    printed = str(vecir.parse(f"func.func @f() {{ {loop} {{}} return }}"))
    assert loop in printed and str(vecir.parse(printed)) == printed
