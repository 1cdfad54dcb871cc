"""f16 and bf16, against exact arithmetic that is rounded once. Arrays hold their bits."""

from fractions import Fraction

import numpy as np
import pytest

import vecir

DTYPES = {"f32": "f4", "f64": "f8", "i1": "?", "i8": "i1", "i32": "i4", "i64": "i8"}
EVERY_PATTERN = np.arange(2**16, dtype=np.uint16)
LANES = 8

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.parametrize("half", ["f16", "bf16"]),
]


def decode(bits, half):
    if half == "f16":
        return bits.view(np.float16).astype(np.float64)
    return (bits.astype(np.uint32) << 16).view(np.float32).astype(np.float64)


def ladder(half):
    """The values from 0 up; the last, a step above the largest, stands for infinity."""
    values = decode(EVERY_PATTERN[:0x8000], half)
    values = values[np.isfinite(values)]
    return np.append(values, 2 * values[-1] - values[-2])


def rounded(values, half):
    """Takes floats, or an array of Python's exact numbers."""
    steps = ladder(half)
    midpoints = ((steps[1:] + steps[:-1]) / 2).astype(values.dtype)
    below, above = (np.searchsorted(midpoints, abs(values), side) for side in ("left", "right"))
    bits = np.where(below % 2 == 0, below, above).astype(np.uint16)
    floats = values.astype(np.float64)
    return np.where(np.isnan(floats), np.nan, np.copysign(decode(bits, half), floats))


def assert_identical(ours, theirs):
    np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(np.signbit(ours[theirs == 0]), np.signbit(theirs[theirs == 0]))


def mapper(name, op, inputs, output, lanes):
    """A function that applies `op` along arrays, to scalars or to vectors."""
    shape = f"vector<{lanes}x{{}}>" if lanes else "{}"
    dialect, suffix = ("vector", ", " + shape) if lanes else ("memref", "")
    params, body = [], ""
    for k, type in enumerate([*inputs, output]):
        stored = type if type in DTYPES else "i16"
        params.append(f"%m{k}: memref<?x{stored}>")
        access = f"%m{k}[%i] : memref<?x{stored}>{suffix.format(stored)}"
        raw, value = shape.format(stored), shape.format(type)
        if k < len(inputs):
            body += f"%s{k} = {dialect}.load {access}\n"
            body += f"%x{k} = arith.bitcast %s{k} : {raw} to {value}\n"
        else:
            operands = ", ".join(f"%x{j}" for j in range(k))
            types = shape.format(inputs[0]) + (f" to {value}" if "to" in op.split() else "")
            body += f"%y = {op.removesuffix(' to')} {operands} : {types}\n"
            body += f"%z = arith.bitcast %y : {value} to {raw}\n{dialect}.store %z, {access}\n"
    return f"""func.func @"{name}"({", ".join(params)}, %n: index) {{
      %c0 = arith.constant 0 : index
      %step = arith.constant {lanes or 1} : index
      scf.for %i = %c0 to %n step %step {{ {body} }}
      return
    }}"""


def check(cases):
    """Each case is an op, its operand types, its result type, the operands and the result."""
    functions = {(k, lanes): case for k, case in enumerate(cases) for lanes in (0, LANES)}
    exe = vecir.compile("".join(mapper(key, *case[:3], key[1]) for key, case in functions.items()))
    for key, (op, _, output, operands, expected) in functions.items():
        count = len(expected) // LANES * LANES
        out = np.zeros(count, DTYPES.get(output, "u2"))
        exe[str(key)](*operands, out, count)
        try:
            assert_identical(out if output in DTYPES else decode(out, output), expected[:count])
        except AssertionError as error:
            raise AssertionError(f"{op} with {key[1]} lanes") from error


def test_conversions(half, each_cpu):
    values, steps = decode(EVERY_PATTERN, half), ladder(half)
    cases = []
    for wide in "f32", "f64":
        ties = ((steps[1:] + steps[:-1]) / 2).astype(DTYPES[wide])
        near = [ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), values.astype(ties.dtype)]
        limits = np.finfo(ties.dtype)
        x = np.concatenate([[limits.max, limits.smallest_subnormal], *near, *(-a for a in near)])
        cases.append(("arith.extf to", [half], wide, [EVERY_PATTERN], values))
        cases.append(("arith.truncf to", [wide], half, [x], rounded(x.astype(np.float64), half)))
    small = abs(values) < 2**31
    cases.append(
        ("arith.fptosi to", [half], "i32", [EVERY_PATTERN[small]], values[small].astype("i4"))
    )
    check(cases)


def test_from_integers(half, each_cpu):
    digits = 11 if half == "f16" else 8
    ties = [(2**digits + odd) << shift for shift in range(64 - digits) for odd in (1, 3)]
    near = np.array([0, *(tie + error for tie in ties for error in (-1, 0, 1))], np.uint64)
    cases = []
    for type in "i8", "i32", "i64":
        for op, kind in ("arith.sitofp to", "i"), ("arith.uitofp to", "u"):
            x = np.concatenate([near, -near]).astype(kind + DTYPES[type][1])
            cases.append((op, [type], half, [x], rounded(x.astype(object), half)))
    check(cases)


def test_arithmetic(half, each_cpu):
    rng = np.random.default_rng(0)
    a = EVERY_PATTERN
    b = np.where(rng.random(a.size) < 0.5, rng.permutation(a), a ^ rng.integers(0, 4096, a.size))
    b = b.astype(np.uint16)
    x, y = decode(a, half), decode(b, half)
    binary = {"addf": x + y, "subf": x - y, "mulf": x * y, "divf": x / y, "remf": np.fmod(x, y)}
    binary["maximumf"] = np.where((x == 0) & (y == 0), x + y, np.maximum(x, y))
    unary = {"arith.negf": -x, "math.absf": abs(x), "math.sqrt": np.sqrt(x)}
    unary |= {"math.floor": np.floor(x), "math.roundeven": np.rint(x)}
    tests = {"olt": x < y, "oeq": x == y, "une": x != y, "uno": np.isnan(x) | np.isnan(y)}
    check(
        [(f"arith.{op}", [half] * 2, half, [a, b], rounded(z, half)) for op, z in binary.items()]
        + [(op, [half], half, [a], rounded(z, half)) for op, z in unary.items()]
        + [(f"arith.cmpf {op},", [half] * 2, "i1", [a, b], z) for op, z in tests.items()]
    )


def test_fma_rounds_once(half):
    """3 * (1 + ulp) lies halfway between two values, so a tiny addend decides."""
    one, ulp = (0x3C00, 2**-10) if half == "f16" else (0x3F80, 2**-7)
    three = int(np.searchsorted(ladder(half), 3))
    tiny = int(np.searchsorted(ladder(half), 2**-24))
    a, b, c = (
        np.array(bits * 4, "u2") for bits in ([one + 1] * 2, [three] * 2, [tiny, tiny | 2**15])
    )
    exact = np.array([3 * (1 + Fraction(ulp)) + Fraction(z) for z in decode(c, half)])
    assert len(set(rounded(exact, half))) == 2
    check([("math.fma", [half] * 3, half, [a, b, c], rounded(exact, half))])


def test_each_op_of_a_chain_is_rounded(half, each_cpu):
    """LLVM may merge neighbouring conversions, but must not skip a rounding."""
    rng = np.random.default_rng(2)
    a, b = rng.integers(0x3800, 0x4400, (2, 16)).astype(np.uint16)
    y = decode(b, half)
    steps = {
        "arith.addf {x}, %y : {t}": lambda x: x + y,
        "arith.mulf {x}, %y : {t}": lambda x: x * y,
        "arith.divf %y, {x} : {t}": lambda x: y / x,
        "arith.minnumf {x}, %y : {t}": lambda x: np.fmin(x, y),
        "math.sqrt {x} : {t}": np.sqrt,
        "math.ceil {x} : {t}": np.ceil,
    }
    text, expected = "", []
    t, bits, wide = (f"vector<16x{element}>" for element in (half, "i16", "f64"))
    for k in range(20):
        text += f"""func.func @f{k}(%a: {bits}, %b: {bits}) -> {wide} {{
          %0 = arith.bitcast %a : {bits} to {t}
          %y = arith.bitcast %b : {bits} to {t}\n"""
        x = decode(a, half)
        for n, step in enumerate(rng.choice(list(steps), 4)):
            text += f"%{n + 1} = {step.format(x=f'%{n}', t=t)}\n"
            x = rounded(steps[step](x), half)
        text += f"%r = arith.extf %4 : {t} to {wide}\n return %r : {wide} }}\n"
        expected.append(x)
    exe = vecir.compile(text)
    np.testing.assert_array_equal([exe[f"f{k}"](a, b) for k in range(20)], expected)


MOVES = """
func.func @f(%table: memref<?xi16>, %at: vector<5xi32>, %on: vector<5xi1>) -> (vector<5xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %table, %c0 : memref<?xi16>
  %copy = memref.alloc(%n) : memref<?xHALF>
  scf.for %i = %c0 to %n step %c1 {
    %bits = memref.load %table[%i] : memref<?xi16>
    %x = arith.bitcast %bits : i16 to HALF
    memref.store %x, %copy[%i] : memref<?xHALF>
  }
  %other = arith.constant dense<[0.5, 1.5, 2.5, 3.5, 4.5]> : vector<5xHALF>
  %got = vector.gather %copy[%c0] [%at], %on, %other
      : memref<?xHALF>, vector<5xi32>, vector<5xi1>, vector<5xHALF> into vector<5xHALF>
  vector.maskedstore %copy[%c0], %on, %other : memref<?xHALF>, vector<5xi1>, vector<5xHALF>
  %first = vector.load %copy[%c0] : memref<?xHALF>, vector<5xHALF>
  %chosen = arith.select %on, %first, %got : vector<5xi1>, vector<5xHALF>
  %sum = vector.reduction <add>, %chosen : vector<5xHALF> into HALF
  %wide = arith.extf %got : vector<5xHALF> to vector<5xf32>
  %wide_sum = arith.extf %sum : HALF to f32
  return %wide, %wide_sum : vector<5xf32>, f32
}"""


def test_memory_and_selects(half, each_cpu):
    table = np.random.default_rng(1).integers(0, 0x7000, 9).astype(np.uint16)
    at, on = np.array([8, 99, 0, 3, -1], np.int32), np.array([1, 0, 1, 1, 0], bool)
    got, total = vecir.compile(MOVES.replace("HALF", half)).f(table, at, on)
    np.testing.assert_array_equal(
        got, np.where(on, decode(table, half)[at % 9], np.arange(5) + 0.5)
    )
    assert total == 12.5


@pytest.mark.parametrize(
    "cpu", ["x86-64", "sandybridge", "haswell", "sapphirerapids", "cortex-a53"]
)
def test_no_cpu_needs_a_helper(half, cpu):
    ops = [("arith.addf", [half] * 2, half), ("arith.sitofp to", ["i8"], half)]
    ops += [("arith.truncf to", ["f64"], half), ("arith.extf to", [half], "f64")]
    text = "".join(mapper(f"f{k}_{n}", *op, n) for k, op in enumerate(ops) for n in (0, 3, 16))
    assembly = vecir.parse(text + MOVES.replace("HALF", half)).inspect(cpu).asm
    assert "f3_16" in assembly and "__" not in assembly
