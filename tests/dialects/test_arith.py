"""Each op of arith and math on corner values: at run time, and folded, against Python's numbers.

Integers travel as i64 and floats as f64, so that one harness serves every width.
"""

import itertools
import math
import operator

import numpy as np
import pytest

import vecir

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


def width(type):
    return 64 if type == "index" else int(type[1:])


def signed(x, bits):
    return (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def corners(type):
    if type in FLOATS:
        limits = np.finfo(FLOATS[type])
        sizes = [0, 0.1, 0.5, 1, 2.5, 3, limits.max, limits.smallest_subnormal, math.inf]
        return [FLOATS[type](x) for x in [math.nan, *sizes, *(-float(x) for x in sizes)]]
    bits = width(type)
    top = 2 ** (bits - 1)
    picks = [0, 1, 2, 7, -1, -2, -7, bits - 1, top, top - 1, top + 1, 0x1234_5678_9ABC_DEF1]
    return sorted({signed(x, bits) for x in picks})


class Case:
    """`syntax` has {0}, {1}... for the operand types and then the result's, and gives %y."""

    def __init__(self, syntax, types, oracle, rows=None):
        *self.inputs, self.output = types
        self.syntax = syntax
        rows = rows or itertools.product(*map(corners, self.inputs))
        answers = [(row, oracle(*row)) for row in rows]
        self.rows = [row for row, answer in answers if answer is not None]
        self.expected = [
            float(answer) if self.output in FLOATS else signed(int(answer), width(self.output))
            for _, answer in answers
            if answer is not None
        ]

    def columns(self):
        return [
            np.array(column, np.float64 if type in FLOATS else np.int64)
            for type, column in zip(self.inputs, zip(*self.rows, strict=True), strict=True)
        ]

    def body(self, shape):
        """From %w0, %w1... to %z, which have 64 bits."""
        lines = [
            convert(f"%x{k}", f"%w{k}", wide(type), type, shape)
            for k, type in enumerate(self.inputs)
        ]
        lines.append(self.syntax.format(*map(shape.format, [*self.inputs, self.output])))
        return "\n".join([*lines, convert("%z", "%y", self.output, wide(self.output), shape)])

    def looping(self, name, lanes):
        shape, dialect = (f"vector<{lanes}x{{}}>", "vector") if lanes else ("{}", "memref")
        wides = [wide(type) for type in [*self.inputs, self.output]]
        *loads, store = (
            f"%m{k}[%i] : memref<?x{type}>" + (", " + shape.format(type) if lanes else "")
            for k, type in enumerate(wides)
        )
        parameters = "".join(f"%m{k}: memref<?x{type}>, " for k, type in enumerate(wides))
        return f"""func.func @{name}({parameters} %n: index) {{
          %c0 = arith.constant 0 : index
          %step = arith.constant {lanes or 1} : index
          scf.for %i = %c0 to %n step %step {{
            {" ".join(f"%w{k} = {dialect}.load {load}" for k, load in enumerate(loads))}
            {self.body(shape)}
            {dialect}.store %z, {store}
          }}
          return
        }}"""

    def constant(self, name):
        shape = f"vector<{len(self.rows)}x{{}}>"
        result = shape.format(wide(self.output))
        text = f"func.func @{name}() -> {result} {{\n"
        for k, column in enumerate(self.columns()):
            type = shape.format(wide(self.inputs[k]))
            text += f'%w{k} = arith.constant dense<"0x{column.tobytes().hex()}"> : {type}\n'
        return f"{text} {self.body(shape)} return %z : {result} }}"

    def verify(self, got, how):
        spelled = [repr(x) for x in got[: len(self.rows)].tolist()]
        for row, ours, theirs in zip(self.rows, spelled, self.expected, strict=True):
            assert ours == repr(theirs), f"{self.syntax} on {self.inputs} {row}, {how}"


def wide(type):
    return "f64" if type in FLOATS else "i64"


def convert(result, value, source, target, shape):
    narrows = width(target) < width(source)
    op = ("truncf" if narrows else "extf") if source in FLOATS else "trunci" if narrows else "extsi"
    op = "bitcast" if source == target else "index_cast" if "index" in (source, target) else op
    return f"{result} = arith.{op} {value} : {shape.format(source)} to {shape.format(target)}"


def check(cases, folds=True):
    cases = [case for case in cases if case.rows]
    text = "".join(
        case.looping(f"f{k}_0", 0) + case.looping(f"f{k}_4", 4) for k, case in enumerate(cases)
    )
    constants = "".join(case.constant(f"c{k}") for k, case in enumerate(cases) if folds)
    folded = vecir.parse(constants).run_passes("expand-arith,canonicalize")
    assert {op.name for op in folded.walk()} <= {"func.func", "arith.constant", "func.return"}
    exe = vecir.compile(text + str(folded))
    for k, case in enumerate(cases):
        count = -(-len(case.rows) // 4) * 4
        columns = [np.resize(column, count) for column in case.columns()]
        for lanes in 0, 4:
            out = np.zeros(count, np.float64 if case.output in FLOATS else np.int64)
            exe[f"f{k}_{lanes}"](*columns, out, count)
            case.verify(out, f"with {lanes} lanes")
        if folds:
            case.verify(exe[f"c{k}"](), "folded")


def binary(op, type, oracle, output=None):
    return Case(f"%y = {op} %x0, %x1 : {{0}}", [type, type, output or type], oracle)


def unary(op, type, oracle, output=None):
    return Case(f"%y = {op} %x0 : {{0}}", [type, output or type], oracle)


def cast(op, source, target, oracle, rows=None, mode=""):
    return Case(f"%y = arith.{op} %x0 {mode} : {{0}} to {{1}}", [source, target], oracle, rows)


def truncated(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


@pytest.mark.parametrize("type", ["i1", "i5", "i8", "i32", "i47", "i64", "index"])
def test_integers(type):
    bits = width(type)

    def unsigned(oracle):
        return lambda *args: oracle(*(x % 2**bits for x in args))

    def dividing(oracle):
        return lambda x, y: oracle(x, y) if y else None

    def shifting(oracle):
        return lambda x, y: oracle(x, y % 2**bits) if y % 2**bits < bits else None

    oracles = {
        "addi": operator.add,
        "subi": operator.sub,
        "muli": operator.mul,
        "andi": operator.and_,
        "ori": operator.or_,
        "xori": operator.xor,
        "minsi": min,
        "maxsi": max,
        "minui": unsigned(min),
        "maxui": unsigned(max),
        "shli": shifting(operator.lshift),
        "shrsi": shifting(operator.rshift),
        "shrui": unsigned(shifting(operator.rshift)),
        "divsi": dividing(truncated),
        "remsi": dividing(lambda x, y: x - y * truncated(x, y)),
        "floordivsi": dividing(operator.floordiv),
        "ceildivsi": dividing(lambda x, y: -(-x // y)),
        "divui": unsigned(dividing(operator.floordiv)),
        "remui": unsigned(dividing(operator.mod)),
        "ceildivui": unsigned(dividing(lambda x, y: -(-x // y))),
    }
    tests = {"eq": operator.eq, "ne": operator.ne}
    for name in "lt", "le", "gt", "ge":
        tests |= {
            f"s{name}": getattr(operator, name),
            f"u{name}": unsigned(getattr(operator, name)),
        }
    carry = unsigned(lambda x, y: (x + y) >> bits)
    cases = [binary(f"arith.{op}", type, oracle) for op, oracle in oracles.items()]
    cases += [binary(f"arith.cmpi {name},", type, test, "i1") for name, test in tests.items()]
    cases += [Case("%s, %y = arith.addui_extended %x0, %x1 : {0}, {2}", [type, type, "i1"], carry)]
    for sign, reading in ("s", lambda oracle: oracle), ("u", unsigned):
        syntax = f"%low, %y = arith.mul{sign}i_extended %x0, %x1 : {{0}}"
        cases.append(Case(syntax, [type] * 3, reading(lambda x, y: x * y >> bits)))
    select = "%y = arith.select %x0, %x1, %x2 : {0}, {1}"
    check([*cases, Case(select, ["i1", type, type, type], lambda c, x, y: x if c else y)])


@pytest.mark.parametrize("type", ["i1", "i5", "i32", "i64"])
def test_integer_math(type):
    bits = width(type)

    def power(x, y):
        if y < 0:
            return None if x == 0 else x ** (y % 2) if abs(x) == 1 else 0
        return pow(x, y, 2**bits)

    oracles = {
        "absi": abs,
        "ctpop": lambda x: (x % 2**bits).bit_count(),
        "ctlz": lambda x: bits - (x % 2**bits).bit_length(),
        "cttz": lambda x: (x & -x).bit_length() - 1 if x else bits,
    }
    cases = [unary(f"math.{op}", type, oracle) for op, oracle in oracles.items()]
    check([*cases, binary("math.ipowi", type, power)], folds=False)


@pytest.mark.parametrize("type", FLOATS)
def test_floats(type):
    def unless_zeros(oracle):
        return lambda x, y: None if x == y == 0 else oracle(x, y)

    def ordering_zeros(oracle, sign):
        return lambda x, y: sign * (sign * x + sign * y) if x == y == 0 else oracle(x, y)

    oracles = {
        "addf": np.add,
        "subf": np.subtract,
        "mulf": np.multiply,
        "divf": np.divide,
        "remf": np.fmod,
        "minnumf": unless_zeros(np.fmin),
        "maxnumf": unless_zeros(np.fmax),
        "minimumf": ordering_zeros(np.minimum, -1),
        "maximumf": ordering_zeros(np.maximum, 1),
    }
    tests = {"false": lambda x, y: False, "true": lambda x, y: True}
    tests |= {"ord": lambda x, y: x == x and y == y, "uno": lambda x, y: x != x or y != y}
    for name in "eq", "ne", "lt", "le", "gt", "ge":
        test = getattr(operator, name)
        tests[f"o{name}"] = lambda x, y, test=test: tests["ord"](x, y) and test(x, y)
        tests[f"u{name}"] = lambda x, y, test=test: tests["uno"](x, y) or test(x, y)
    cases = [binary(f"arith.{op}", type, oracle) for op, oracle in oracles.items()]
    cases += [binary(f"arith.cmpf {name},", type, test, "i1") for name, test in tests.items()]
    check([*cases, unary("arith.negf", type, np.negative)])


@pytest.mark.parametrize("type", FLOATS)
def test_exact_float_math(type, each_cpu):
    limits = np.finfo(FLOATS[type])
    oracles = {
        "absf": abs,
        "ceil": np.ceil,
        "floor": np.floor,
        "trunc": np.trunc,
        "roundeven": np.rint,
        "round": lambda x: np.copysign(np.ceil(abs(x)) if x % 1 == 0.5 else np.rint(x), x),
        "sqrt": np.sqrt,
        "rsqrt": lambda x: 1 / np.sqrt(x),
    }
    tests = {"isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite}
    tests["isnormal"] = lambda x: limits.smallest_normal <= abs(x) <= limits.max
    cases = [unary(f"math.{op}", type, oracle) for op, oracle in oracles.items()]
    cases += [unary(f"math.{op}", type, test, "i1") for op, test in tests.items()]
    cases.append(binary("math.copysign", type, np.copysign))
    clamps = [(x, -1, 2) for x in corners(type)]
    cases.append(Case("%y = math.clampf %x0 to [%x1, %x2] : {0}", [type] * 4, np.clip, clamps))
    powers = list(itertools.product([-2.0, 0.5, 4.0], [-4, -3, 0, 1, 2, 7]))
    cases.append(Case("%y = math.fpowi %x0, %x1 : {0}, {1}", [type, "i8", type], pow, powers))
    eps = float(limits.eps)
    fused = [(1 + eps, 1 - eps, -1)]
    cases.append(Case("%y = math.fma %x0, %x1, %x2 : {0}", [type] * 4, lambda *_: -(eps**2), fused))
    check(cases, folds=False)


def test_casts():
    cases = []
    for short, long in ("i1", "i8"), ("i5", "i47"), ("i32", "i64"), ("i8", "index"):
        widen, zero_fill, narrow = "extsi", "extui", "trunci"
        if long == "index":
            widen, zero_fill, narrow = "index_cast", "index_castui", "index_cast"
        cases += [cast(widen, short, long, int), cast(narrow, long, short, int)]
        cases += [cast(zero_fill, short, long, lambda x, short=short: x % 2 ** width(short))]
    for (type, real), bits in itertools.product(FLOATS.items(), [1, 13, 32]):
        integer = f"i{bits}"

        def to_integer(least, bits=bits):
            return lambda x: int(x) if np.isfinite(x) and 0 <= int(x) - least < 2**bits else None

        cases += [
            cast("sitofp", integer, type, real),
            cast("uitofp", integer, type, lambda x, real=real, bits=bits: real(x % 2**bits)),
            cast("fptosi", type, integer, to_integer(-(2 ** (bits - 1)))),
            cast("fptoui", type, integer, to_integer(0)),
        ]
    cases.append(cast("bitcast", "f32", "i32", lambda x: x.view(np.int32) if x == x else None))
    check([*cases, cast("truncf", "f64", "f16", np.float16), cast("extf", "f16", "f32", float)])


@pytest.mark.parametrize("target", ["f16", "f32"])
def test_rounding_modes(target):
    real = FLOATS[target]
    eps = float(np.finfo(real).eps)
    sizes = [0.0, 1.0, 1 + eps / 4, 1 + eps / 2, 1 + 1.5 * eps, 1e-300, 1e300, math.inf, math.nan]
    rows = [(sign * x,) for x in sizes for sign in (1.0, -1.0)]

    def towards(x, goal):
        near = real(x)
        overshot = float(near) != x and (float(near) < x) == (goal > x)
        return np.nextafter(near, real(goal)) if overshot else near

    oracles = {
        "to_nearest_even": real,
        "downward": lambda x: towards(x, -math.inf),
        "upward": lambda x: towards(x, math.inf),
        "toward_zero": lambda x: towards(x, 0.0),
        "to_nearest_away": lambda x: real(x * (1 + 2**-50)),
    }
    cases = [cast("truncf", "f64", target, oracle, rows, mode) for mode, oracle in oracles.items()]
    check(cases, folds=False)


def test_each_function_is_the_one_that_it_names():
    """test_math.py measures the error of those that vecir expands itself."""
    names = "acos acosh asin asinh atan atanh cos cosh erf erfc exp expm1 log log10 log1p log2"
    oracles = {name: getattr(math, name) for name in f"{names} sin sinh tan tanh".split()}
    oracles |= {"cbrt": np.cbrt, "exp2": np.exp2, "atan2": math.atan2, "powf": math.pow}
    cases = [
        (binary if name in ("atan2", "powf") else unary)(f"math.{name}", type, lambda *_: 0)
        for name in oracles
        for type in FLOATS
    ]
    exe = vecir.compile("".join(case.looping(f"f{k}", 4) for k, case in enumerate(cases)))
    for k, (name, type) in enumerate(itertools.product(oracles, FLOATS)):
        x = np.array([0.125, 0.25, 0.5, 0.75]) + (name == "acosh")
        columns, out = [x, x[::-1].copy()][: len(cases[k].inputs)], np.zeros(4)
        exe[f"f{k}"](*columns, out, 4)
        expected = list(map(oracles[name], *columns))
        np.testing.assert_allclose(out, expected, 4 * np.finfo(FLOATS[type]).eps, err_msg=name)


def test_sincos_and_constant_powers():
    exe = vecir.compile("""
        func.func @f(%x: f64, %n: i32) -> (f64, f64, f64, i32) {
          %sin, %cos = math.sincos %x : f64
          %five = arith.constant 5 : i32
          %real = math.fpowi %x, %five : f64, i32
          %whole = math.ipowi %n, %five : i32
          return %sin, %cos, %real, %whole : f64, f64, f64, i32
        }""")
    assert exe.f(1.5, -3) == pytest.approx((math.sin(1.5), math.cos(1.5), 1.5**5, -243))


def test_zero_divisors_raise():
    ops = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui"]
    ops = [f"arith.{op}" for op in ops] + ["math.ipowi"]
    template = 'func.func @"{0}"(%x: i8, %y: i8) -> i8 {{ %z = {0} %x, %y : i8 return %z : i8 }}'
    exe = vecir.compile("".join(map(template.format, ops)))
    for op in ops:
        with pytest.raises(ZeroDivisionError):
            exe[op](*((0, -1) if op == "math.ipowi" else (1, 0)))


def test_a_power_of_tensors_is_checked_too():
    f = vecir.compile("""
        func.func @f(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
          %z = math.ipowi %x, %y : tensor<?xi32>
          return %z : tensor<?xi32>
        }""").f
    assert f(np.int32([0, -1, 3]), np.int32([2, -3, 4])).tolist() == [0, -1, 81]
    with pytest.raises(ZeroDivisionError):
        f(np.int32([0, 1]), np.int32([-1, 1]))


@pytest.mark.parametrize("bits", [5, 12, 40])
def test_one_lane_of_an_odd_width_passes_into_a_loop(bits):
    """LLVM's back end gets this wrong by itself."""
    expected = {
        "remui": lambda x: x % 2**bits % 3,
        "divsi": lambda x: math.trunc(signed(x, bits) / 3),
        "shrui": lambda x: x % 2**bits >> 3,
        "minui": lambda x: min(x % 2**bits, 3),
        "maxsi": lambda x: max(signed(x, bits), 3),
    }
    narrow = f"vector<1xi{bits}>"
    text = "".join(
        f"""func.func @{name}(%a: vector<1xi64>, %n: index) -> {narrow} {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %three = arith.constant dense<3> : {narrow}
          %x = arith.trunci %a : vector<1xi64> to {narrow}
          %y = arith.{name} %x, %three : {narrow}
          %power = scf.for %i = %c0 to %n step %c1 iter_args(%p = %y) -> {narrow} {{
            %square = arith.muli %p, %p : {narrow}
            scf.yield %square : {narrow}
          }}
          return %power : {narrow}
        }}"""
        for name in expected
    )
    compiled = vecir.compile(text)
    for (name, function), x in itertools.product(expected.items(), [2**bits + 1, *corners("i64")]):
        assert compiled[name]([x], 0).tolist() == [signed(function(x), bits)], (name, x)
